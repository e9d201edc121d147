// Faults of LLVM 22's AMDGPU back end in arithmetic. The numbers are llvm-project's pull requests, and each fault has
// the program in test/programs/cases that its comment names. control_flow.c has the faults in control flow.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"

/// The same number, of which the back end knows nothing.
static LLVMValueRef hide(LLVMValueRef value) {
    if (kind_of(value) == LLVMVectorTypeKind) {
        for (unsigned i = 0; i < member_count(LLVMTypeOf(value)); i++) {
            LLVMValueRef element = hide(LLVMBuildExtractElement(builder(), value, ir_i32(i), ""));
            value = LLVMBuildInsertElement(builder(), value, element, ir_i32(i), "");
        }
        return value;
    }
    return build_assembly(LLVMTypeOf(value), "", "=v,0", &value, 1);
}

/// least_by_minus_one (203436), divide24 (201186) and unsigned_divide_extended (196418): operands that are known to be
/// narrow get a shorter division, which is wrong at the ends of its range.
/// Up to 16 bits it is exact, but still cuts the quotient of -128 / -1 to the operands' known width.
static void divide_at_full_width(LLVMValueRef division, bool is_signed) {
    uint64_t bits = scalar_bits(division);
    bool is_short = bits <= 16;
    if ((is_short && !is_signed) || bits > 64 || LLVMIsAConstant(LLVMGetOperand(division, 1))) return;
    LLVMTypeRef type = LLVMTypeOf(division),
                full = ir_same_shape(type, ir_integer_type(bits > WORD_BITS ? 64 : WORD_BITS));
    insert_before(division);
    LLVMValueRef dividend = hide(LLVMBuildIntCast2(builder(), LLVMGetOperand(division, 0), full, is_signed, ""));
    if (is_short) {
        LLVMSetOperand(division, 0, LLVMBuildTrunc(builder(), dividend, type, ""));
        return;
    }
    LLVMValueRef divisor = LLVMBuildIntCast2(builder(), LLVMGetOperand(division, 1), full, is_signed, "");
    LLVMValueRef result = build(LLVMGetInstructionOpcode(division), dividend, divisor);
    ir_replace(division, LLVMBuildIntCast2(builder(), result, type, is_signed, ""));
}

static bool is_sum(LLVMValueRef value) {
    return LLVMIsAInstruction(value) && LLVMTypeOf(value) == word_type() &&
           (LLVMGetInstructionOpcode(value) == LLVMAdd || LLVMGetInstructionOpcode(value) == LLVMSub);
}

static bool is_carry(LLVMValueRef value) {
    return (LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)) && scalar_bits(LLVMGetOperand(value, 0)) == 1;
}

/// carry_after_sum (204362): `a + b + carry` becomes one instruction, whose carry also counts that of `a + b`.
static void keep_sums_apart(LLVMValueRef outer) {
    for (unsigned i = 0; i < 2; i++) {
        if (!is_sum(LLVMGetOperand(outer, i)) || !is_carry(LLVMGetOperand(outer, 1 - i))) continue;
        insert_before(outer);
        LLVMSetOperand(outer, i, hide(LLVMGetOperand(outer, i)));
    }
}

/// half_product_zero (214544): a product that is narrowed to a half gets +0 added, and so loses -0.
/// llvm.arithmetic.fence would stop that too, but cannot be compiled where the product is the same in every lane.
static void keep_product_apart(LLVMValueRef narrowing) {
    LLVMValueRef product = LLVMGetOperand(narrowing, 0);
    if (!LLVMIsAInstruction(product) || LLVMGetInstructionOpcode(product) != LLVMFMul) return;
    insert_before(narrowing);
    LLVMSetOperand(narrowing, 0, hide(product));
}

/// sign_of_other_format: the conversion of a sign's source is dropped, even between the two 16-bit formats, which
/// no instruction then takes.
static void hide_sign_source(LLVMValueRef call) {
    insert_before(call);
    LLVMValueRef bits = hide(build_element_bits(LLVMGetOperand(call, 1)));
    LLVMSetOperand(call, 1, LLVMBuildBitCast(builder(), bits, LLVMTypeOf(call), ""));
}

/// address_before_local: a constant that is added to a local's address is merged with its place in the frame, and the
/// carry into the high half is lost.
static void hide_local_address(LLVMValueRef instruction) {
    LLVMValueRef cast = LLVMIsAAddrSpaceCastInst(LLVMGetOperand(instruction, 0));
    if (!cast || LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(cast, 0))) != SPACE_PRIVATE) return;
    insert_before(instruction);
    LLVMSetOperand(instruction, 0, hide(cast));
}

const char *amdgcn_safe_features(const char *features) {
    // aligned_caller: where registers are allocated across calls, a callee overwrites its caller's base pointer.
    ir_set_llvm_option("-enable-ipra=false");
    // multiply_add24 (198729): a 64-bit product of 24-bit factors loses their masks.
    ir_set_llvm_option("-amdgpu-codegenprepare-mul24=false");
    // byte_products (198412, 216015): other operations on products of bytes are taken for the sums of a dot product.
    // wide_byte_swap: where gfx11 uses the halves of registers, unoptimized code copies 16 bits of a 32-bit value.
    return format_text("%s%s-dot7-insts,-real-true16", features, *features ? "," : "");
}

void amdgcn_avoid_faults(LLVMModuleRef module) {
    avoid_common_faults(module);
    FOR_EACH_IN_MODULE(instruction, module) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if (opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMUDiv || opcode == LLVMURem)
            divide_at_full_width(instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
        else if (is_sum(instruction) || is_intrinsic(instruction, "uadd.with.overflow") ||
                 is_intrinsic(instruction, "usub.with.overflow"))
            keep_sums_apart(instruction);
        else if (opcode == LLVMFPTrunc && scalar_bits(instruction) == 16)
            keep_product_apart(instruction);
        else if (is_intrinsic(instruction, "copysign") && LLVMIsACastInst(LLVMGetOperand(instruction, 1)))
            hide_sign_source(instruction);
        else if (opcode == LLVMPtrToInt || opcode == LLVMGetElementPtr)
            hide_local_address(instruction);
    }
}
