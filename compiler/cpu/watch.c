// The twin's race detector sees only what the code tells it: each access that may be to shared memory, and each fence.
#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"

static void report(LLVMValueRef instruction, LLVMValueRef pointer, LLVMValueRef size, bool writes) {
    LLVMValueRef base = ir_base_of(pointer);
    if (LLVMIsAAllocaInst(base) || (LLVMIsAGlobalVariable(base) && !ir_is_shared(base))) return;
    LLVMValueRef site = ir_make_string(LLVMGetGlobalParent(ir_function_of(instruction)), ir_site(instruction));
    insert_before(instruction);
    BUILD_CALL(CPU_WATCH_ACCESS, ir_void_type(), pointer, size, ir_i32(writes), site);
}

/// An access of no bytes tells the twin that the thread has ordered its memory, as a lock does.
static void report_ordering(LLVMValueRef instruction) {
    report(instruction, LLVMConstNull(ir_pointer_type(0)), ir_i64(0), false);
}

static bool calls_library(LLVMValueRef call, const char *names) {
    return ir_callee(call) && LLVMIsDeclaration(ir_callee(call)) && is_any_of(ir_name(ir_callee(call)), names);
}

static void watch_call(LLVMValueRef call) {
    if (calls_library(call, SYMBOL_FENCE_BLOCK "," SYMBOL_FENCE_DEVICE)) report_ordering(call);
    bool fills = LLVMIsAMemSetInst(call) || calls_library(call, "memset," SYMBOL_MEMSET);
    bool copies =
        LLVMIsAMemIntrinsic(call) ? !fills : calls_library(call, "memcpy,memmove," SYMBOL_MEMCPY "," SYMBOL_MEMMOVE);
    if (!(copies || fills) || LLVMGetNumArgOperands(call) < 3) return;
    if (copies) report(call, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), false);
    report(call, LLVMGetOperand(call, 0), LLVMGetOperand(call, 2), true);
}

static void watch(LLVMModuleRef module, LLVMValueRef instruction) {
    if (LLVMIsAtomic(instruction)) {
        bool is_exchange = LLVMIsAAtomicCmpXchgInst(instruction);
        if ((is_exchange ? LLVMGetCmpXchgSuccessOrdering : LLVMGetOrdering)(instruction) > LLVMAtomicOrderingMonotonic)
            report_ordering(instruction);
    } else if (LLVMIsALoadInst(instruction)) {
        report(instruction, LLVMGetOperand(instruction, 0), ir_i64(ir_size_of(module, LLVMTypeOf(instruction))), false);
    } else if (LLVMIsAStoreInst(instruction)) {
        uint64_t size = ir_size_of(module, LLVMTypeOf(LLVMGetOperand(instruction, 0)));
        report(instruction, LLVMGetOperand(instruction, 1), ir_i64(size), true);
    } else if (LLVMIsACallInst(instruction)) {
        watch_call(instruction);
    }
}

void cpu_watch_accesses(struct job *job) {
    if (!job->manifest->checked) return;
    bool has_shared = LLVMGetNamedFunction(job->module, SYMBOL_DYNAMIC_SHARED);
    FOR_EACH_GLOBAL(global, job->module) has_shared |= ir_is_shared(global);
    if (!has_shared) return;
    FOR_EACH_FUNCTION(function, job->module)
        FOR_EACH_INSTRUCTION(instruction, function) watch(job->module, instruction);
}
