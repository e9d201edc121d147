// Optimizes the user's code just enough to show where its pointers come from. A mark keeps its variable in memory, so
// the two take turns: dropping marks frees variables, whose pointers then prove more marks needless.
#include "compiler/checked/checked.h"

#include <stdlib.h>

#define SIMPLIFY "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"

/// Whether the same range has just been checked, with no call or join since.
static bool repeats_mark(LLVMValueRef mark) {
    enum { REACH = 64 };
    LLVMValueRef at = mark;
    for (int step = 0; step < REACH; step++) {
        LLVMUseRef jump = LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetInstructionParent(at)));
        if (LLVMGetPreviousInstruction(at))
            at = LLVMGetPreviousInstruction(at);
        else if (jump && !LLVMGetNextUse(jump))
            at = LLVMGetUser(jump);
        else
            return false;
        if (!is_mark(at)) {
            if (LLVMIsAtomic(at) || (LLVMIsACallInst(at) && !LLVMIsAIntrinsicInst(at)) || is_intrinsic(at, "lifetime"))
                return false;
        } else if (at != mark && LLVMGetOperand(at, MARK_POINTER) == LLVMGetOperand(mark, MARK_POINTER) &&
                   LLVMGetOperand(at, MARK_SIZE) == LLVMGetOperand(mark, MARK_SIZE)) {
            return true;
        }
    }
    return false;
}

/// Returns whether that may have freed a variable.
static bool drop_needless_marks(LLVMValueRef function) {
    struct value_set dangling = find_dangling(function);
    bool frees = false;
    FOR_EACH_INSTRUCTION(mark, function) {
        if (!is_mark(mark)) continue;
        LLVMValueRef variable = variable_holding(LLVMGetOperand(mark, MARK_POINTER), LLVMGetOperand(mark, MARK_SIZE));
        bool is_safe = variable && value_set_find(&dangling, variable) < 0;
        frees |= is_safe && LLVMIsAAllocaInst(variable);
        if (is_safe || repeats_mark(mark)) LLVMInstructionEraseFromParent(mark);
    }
    value_set_free(&dangling);
    return frees;
}

static bool steps_by(LLVMValueRef pointer, uint64_t unit) {
    if (!LLVMIsAGetElementPtrInst(pointer)) return false;
    struct offsets offsets = offsets_of(pointer);
    uint64_t bits = (uint64_t)offsets.constant;
    for (size_t i = 0; i < offsets.count; i++) bits |= (uint64_t)offsets.terms[i].scale;
    free(offsets.terms);
    return bits % unit == 0;
}

/// What the pointer is made from by steps that are all multiples of `unit`: one value, or else the pointer itself.
static LLVMValueRef without_whole_steps(LLVMValueRef pointer, uint64_t unit) {
    struct value_set seen = {0};
    value_set_add(&seen, pointer);
    LLVMValueRef root = NULL;
    for (size_t i = 0; i < seen.count && root != pointer; i++) {
        LLVMValueRef value = seen.items[i];
        if (LLVMIsAPHINode(value))
            for (int j = 0; j < LLVMGetNumOperands(value); j++) value_set_add(&seen, LLVMGetOperand(value, j));
        else if (steps_by(value, unit))
            value_set_add(&seen, LLVMGetOperand(value, 0));
        else
            root = root ? pointer : value;
    }
    value_set_free(&seen);
    return root ? root : pointer;
}

/// Tests the alignment of `p` in place of `&p[i]`, so that one test serves all the elements.
static void share_alignment_test(LLVMValueRef test) {
    if (LLVMGetInstructionOpcode(test) != LLVMAnd) return;
    LLVMValueRef bits = LLVMGetOperand(test, 0), mask = LLVMGetOperand(test, 1);
    if (!LLVMIsAPtrToIntInst(bits) || !LLVMIsAConstantInt(mask) || scalar_bits(mask) != 64) return;
    uint64_t unit = LLVMConstIntGetZExtValue(mask) + 1;
    if (__builtin_popcountll(unit) != 1) return;
    insert_before(test);
    LLVMSetOperand(test, 0, build_bits(without_whole_steps(LLVMGetOperand(bits, 0), unit)));
}

/// As eagerly as for a GPU, since a function that stays apart needs lookups for its pointer parameters.
static void inline_calls(LLVMModuleRef module) {
    LLVMValueRef mark = LLVMGetNamedFunction(module, MARK);
    if (mark) ir_set_string_attribute(mark, "call-inline-cost", "0");
    run_gpu_passes(module, SIMPLIFY ",cgscc(inline," SIMPLIFY ")");
}

void simplify_marked_code(struct job *job) {
    enum { MOST_ROUNDS = 4 };
    if (!job->manifest->checked) return;
    if (job->optimization) inline_calls(job->module);
    // Only a debugger needs unoptimized variables to stay in memory.
    bool promotes = job->optimization || !job->debug || job->target->backend == GPU_BACKEND_VULKAN;
    const char *passes = job->optimization ? SIMPLIFY : "mem2reg";
    FOR_EACH_FUNCTION(function, job->module) {
        if (!promotes || !is_user_function(function)) continue;
        FOR_EACH_INSTRUCTION(instruction, function) share_alignment_test(instruction);
        ir_run_function_passes(function, passes);
        for (int round = 0; round < MOST_ROUNDS && drop_needless_marks(function); round++)
            ir_run_function_passes(function, passes);
    }
}
