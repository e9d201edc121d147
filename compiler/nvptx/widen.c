// The optimizer narrows arithmetic on bytes and shorts to their own width. The hardware has only 32-bit registers, and
// the assembler then masks the operands of every comparison again. In 32 bits the back end sees which masks are idle.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

static bool is_narrow(LLVMValueRef value) {
    return kind_of(value) == LLVMIntegerTypeKind && scalar_bits(value) > 1 && scalar_bits(value) < WORD_BITS;
}

static void widen_extreme(LLVMValueRef call, const char *name) {
    bool is_signed = name[0] == 's';
    LLVMValueRef operands[2];
    insert_before(call);
    for (unsigned i = 0; i < 2; i++)
        operands[i] = LLVMBuildIntCast2(builder(), LLVMGetOperand(call, i), word_type(), is_signed, "");
    ir_replace(call, build_resize(build_intrinsic(format_text("llvm.%s", name), operands, 2), scalar_bits(call)));
}

void nvptx_widen_extremes(LLVMModuleRef module) {
    static const char *const names[] = {"smin", "smax", "umin", "umax"};
    FOR_EACH_IN_MODULE(instruction, module) {
        size_t i = is_narrow(instruction) ? 0 : COUNT_OF(names);
        while (i < COUNT_OF(names) && !is_intrinsic(instruction, names[i])) i++;
        if (i < COUNT_OF(names)) widen_extreme(instruction, names[i]);
    }
}
