#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"

static void guard_operands(LLVMValueRef division, LLVMValueRef dividend, LLVMValueRef divisor, bool is_signed) {
    if (LLVMIsAConstantInt(divisor) && LLVMConstIntGetSExtValue(divisor) > 0) return;
    LLVMTypeRef type = LLVMTypeOf(divisor);
    insert_before(division);
    LLVMValueRef overflows = LLVMConstNull(ir_integer_type(1));
    if (is_signed) {
        LLVMValueRef least = LLVMConstInt(type, UINT64_C(1) << (LLVMGetIntTypeWidth(type) - 1), false);
        overflows = LLVMBuildAnd(builder(), LLVMBuildICmp(builder(), LLVMIntEQ, dividend, least, ""),
                                 LLVMBuildICmp(builder(), LLVMIntEQ, divisor, LLVMConstAllOnes(type), ""), "");
    }
    BUILD_CALL(CPU_CHECK_DIVISION, ir_void_type(), LLVMBuildIsNull(builder(), divisor, ""), overflows,
               ir_make_string(LLVMGetGlobalParent(ir_function_of(division)), ir_site(division)));
}

static void guard_division(LLVMValueRef division, bool is_signed) {
    LLVMValueRef dividend = LLVMGetOperand(division, 0), divisor = LLVMGetOperand(division, 1);
    if (LLVMGetTypeKind(LLVMTypeOf(division)) != LLVMVectorTypeKind) {
        guard_operands(division, dividend, divisor, is_signed);
        return;
    }
    for (unsigned lane = 0; lane < LLVMGetVectorSize(LLVMTypeOf(division)); lane++) {
        insert_before(division);
        guard_operands(division, LLVMBuildExtractElement(builder(), dividend, ir_i32(lane), ""),
                       LLVMBuildExtractElement(builder(), divisor, ir_i32(lane), ""), is_signed);
    }
}

void cpu_guard_divisions(struct job *job) {
    FOR_EACH_FUNCTION(function, job->module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
            if (is_signed || opcode == LLVMUDiv || opcode == LLVMURem) guard_division(instruction, is_signed);
        }
    }
}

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
    bool has_shared = LLVMGetNamedFunction(job->module, SYMBOL_DYNAMIC_SHARED);
    FOR_EACH_GLOBAL(global, job->module) has_shared |= ir_is_shared(global);
    if (!has_shared) return;
    FOR_EACH_FUNCTION(function, job->module)
        FOR_EACH_INSTRUCTION(instruction, function) watch(job->module, instruction);
}
