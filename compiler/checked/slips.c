// Slips whose behaviour C leaves undefined, and which the optimizer would turn into a jump to nowhere. clang has
// already zeroed the declared variables, and has not told LLVM that loops end.
#include "compiler/checked/checked.h"
#include "compiler/ir/flow.h"

#define PRECAUTION_FLAG "cgpu.precaution"

/// clang leaves out a function's result, and a variable whose declaration a jump can pass. Neither has a marked
/// lifetime.
static bool may_stay_unset(LLVMValueRef variable) {
    if (ir_has_attribute(ir_function_of(variable), "optnone"))
        return strcmp(ir_name(variable), "retval") == 0 || !is_aggregate(LLVMGetAllocatedType(variable));
    FOR_EACH_USE(use, variable)
        if (is_intrinsic(LLVMGetUser(use), "lifetime.start")) return false;
    return LLVMIsAConstantInt(LLVMGetOperand(variable, 0));
}

bool is_precaution(LLVMValueRef instruction) {
    // clang annotates its own.
    return LLVMIsAStoreInst(instruction) && (LLVMGetMetadata(instruction, ir_metadata_kind("annotation")) ||
                                             LLVMGetMetadata(instruction, ir_metadata_kind(PRECAUTION_FLAG)));
}

static void zero_variable(LLVMValueRef variable) {
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    unsigned alignment = LLVMGetAlignment(variable);
    insert_after(variable);
    if (is_aggregate(type)) {
        LLVMBuildMemSet(builder(), variable, LLVMConstNull(ir_integer_type(8)), ir_i64(variable_size(variable)),
                        alignment);
        return;
    }
    LLVMValueRef store = LLVMBuildStore(builder(), LLVMConstNull(type), variable);
    LLVMSetAlignment(store, alignment);
    ir_set_flag(store, PRECAUTION_FLAG);
}

void define_unset_values(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module) {
        if (LLVMIsAAllocaInst(instruction) && may_stay_unset(instruction)) {
            zero_variable(instruction);
        } else if (LLVMIsAFPToSIInst(instruction) || LLVMIsAFPToUIInst(instruction)) {
            insert_after(instruction);
            LLVMValueRef frozen = LLVMBuildFreeze(builder(), instruction, "");
            LLVMReplaceAllUsesWith(instruction, frozen);
            LLVMSetOperand(frozen, 0, instruction);
        }
    }
}

static bool is_real_call(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction) && !is_mark(instruction);
}

/// A call may stop the thread, and what is atomic or volatile may be meant for another thread to see.
static bool has_effect(LLVMValueRef instruction) {
    bool is_access = LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
    return is_real_call(instruction) || LLVMIsAtomic(instruction) || (is_access && LLVMGetVolatile(instruction));
}

struct loop_summary {
    bool has_exit, has_effect, changes_state;
};

/// A failed check is no way out that the program meant.
static bool only_fails(LLVMBasicBlockRef block) {
    LLVMValueRef last = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block));
    if (!last || !ir_calls(last, SYMBOL_FAIL)) return false;
    return LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)) && LLVMIsASelectInst(LLVMGetOperand(last, 0));
}

static struct loop_summary summarize(const struct flow *flow, int header) {
    struct loop_summary loop = {.changes_state = LLVMIsAPHINode(LLVMGetFirstInstruction(flow->nodes[header].block))};
    for (int node = header; node < (int)flow->count; node++) {
        if (!flow_in_loop(flow, node, header)) continue;
        const struct list *successors = &flow->nodes[node].successors;
        for (size_t i = 0; i < successors->count; i++)
            loop.has_exit |= !flow_in_loop(flow, successors->items[i], header) &&
                             !only_fails(flow->nodes[successors->items[i]].block);
        FOR_EACH_IN_BLOCK(instruction, flow->nodes[node].block) {
            loop.has_effect |= has_effect(instruction);
            loop.changes_state |= LLVMIsAStoreInst(instruction) || LLVMIsAIntrinsicInst(instruction);
        }
    }
    return loop;
}

/// Sends the jumps that would start the loop's next turn to a failure.
static void cut_loop(const struct flow *flow, int header) {
    LLVMBasicBlockRef start = flow->nodes[header].block;
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(start));
    const struct list *sources = &flow->nodes[header].predecessors;
    for (size_t i = 0; i < sources->count; i++) {
        if (sources->items[i] < header) continue;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(flow->nodes[sources->items[i]].block);
        LLVMValueRef repeats = LLVMConstInt(ir_integer_type(1), true, false);
        if (!LLVMIsABranchInst(jump)) continue;
        insert_before(jump);
        if (LLVMIsConditional(jump) && LLVMGetSuccessor(jump, 0) != LLVMGetSuccessor(jump, 1))
            repeats = LLVMGetSuccessor(jump, 0) == start ? LLVMGetCondition(jump)
                                                         : LLVMBuildNot(builder(), LLVMGetCondition(jump), "");
        build_call_of(LLVMGetNamedFunction(module, CHECKED_ENDLESS_LOOP),
                      (LLVMValueRef[]){build_resize(repeats, WORD_BITS), ir_make_string(module, ir_site(jump))});
    }
}

void report_endless_loops(struct job *job) {
    if (!job->manifest->checked) return;
    FOR_EACH_FUNCTION(function, job->module) {
        if (!is_user_function(function)) continue;
        struct flow flow = flow_of(function);
        for (int node = 0; flow.is_reducible && node < (int)flow.count; node++) {
            if (flow.nodes[node].loop != node) continue;
            struct loop_summary loop = summarize(&flow, node);
            if (!loop.has_effect && (!loop.has_exit || !loop.changes_state)) cut_loop(&flow, node);
        }
        flow_free(&flow);
    }
}
