// A CPU answers a division by zero, or one that overflows, with a signal. A GPU goes on, so the twin must not crash.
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
