// Faults of LLVM 22's NVPTX back end that are avoided in the IR. The numbers are llvm-project's pull requests, and each
// fault has the program in test/programs/cases that its comment names. idioms.c, loops.c and ptxas.c have the faults of
// NVIDIA's assembler.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

/// merged_null: a choice between null and a shared or private pointer is narrowed to that memory's own addresses, and
/// the null comes back as a valid address. The back end cannot see through assembly.
static void disguise_merged_nulls(LLVMValueRef merge, LLVMValueRef *disguised) {
    for (int i = 0; i < LLVMGetNumOperands(merge); i++) {
        if (LLVMGetOperand(merge, i) != LLVMConstNull(ir_pointer_type(0))) continue;
        if (!*disguised) {
            insert_at_entry(ir_function_of(merge));
            *disguised = build_assembly(ir_pointer_type(0), "mov.u64 $0, 0;", "=l", NULL, 0);
        }
        LLVMSetOperand(merge, i, *disguised);
    }
}

/// shift_to_sign (200924): a shift into the sign bit that is then widened becomes a product with a negative factor.
static void forget_signed_range(LLVMValueRef shift) {
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    if (count == constant_like(count, (int64_t)scalar_bits(count) - 1)) LLVMSetNSW(shift, false);
}

/// guarded_shift (201165): `n < 64 ? x << n : 0` becomes PTX's shift, which saturates but reads only 32 bits of `n`.
static void mask_guarded_count(LLVMValueRef shift) {
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    uint64_t width = scalar_bits(shift);
    bool is_guarded = false;
    FOR_EACH_USE(use, shift) {
        LLVMValueRef guard = LLVMIsASelectInst(LLVMGetUser(use)) ? LLVMGetOperand(LLVMGetUser(use), 0) : NULL;
        is_guarded |= guard && LLVMIsAICmpInst(guard) && scalar_bits(LLVMGetOperand(guard, 0)) > WORD_BITS;
    }
    if (!is_guarded || LLVMIsAConstant(count) || width & (width - 1)) return;
    insert_before(shift);
    LLVMSetOperand(shift, 1, build_with(LLVMAnd, count, (int64_t)width - 1));
}

/// overlapping_vectors (201177): a large load that only feeds a store becomes a forward loop, even where they overlap.
static void part_load_from_store(LLVMValueRef store) {
    enum { LARGE_BYTES = 128 };
    LLVMValueRef value = LLVMGetOperand(store, 0);
    if (LLVMIsALoadInst(value) && bits_in(LLVMTypeOf(value)) >= 8 * (uint64_t)LARGE_BYTES) {
        insert_before(store);
        LLVMSetOperand(store, 0, LLVMBuildFreeze(builder(), value, ""));
    }
}

/// volatile_parameter: a parameter that is only read stays in a memory whose loads cannot be volatile. Nothing else can
/// write to it, so a plain load does the same.
static void read_parameter_plainly(LLVMValueRef load) {
    LLVMValueRef base = ir_base_of(LLVMGetOperand(load, 0)), function = ir_function_of(load);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (LLVMGetParam(function, i) == base && ir_byval_type(function, i)) LLVMSetVolatile(load, false);
}

/// leading_zeros_or_32: `x ? clz(x) : 32` loses its test, since the count of a long's zeros is made in a word.
static void count_zeros_in_assembly(LLVMValueRef call) {
    LLVMValueRef value = LLVMGetOperand(call, 0);
    if (LLVMTypeOf(value) != ir_integer_type(64)) return;
    insert_before(call);
    ir_replace(call, build_resize(build_assembly(word_type(), "clz.b64 $0, $1;", "=r,l", &value, 1), 64));
}

void nvptx_avoid_faults(LLVMModuleRef module) {
    avoid_common_faults(module);
    FOR_EACH_FUNCTION(function, module) {
        LLVMValueRef disguised_null = NULL;
        FOR_EACH_INSTRUCTION(instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            if (opcode == LLVMPHI || opcode == LLVMSelect) disguise_merged_nulls(instruction, &disguised_null);
            if (is_intrinsic(instruction, "ctlz")) {
                count_zeros_in_assembly(instruction);
                continue;
            }
            if (opcode == LLVMShl) forget_signed_range(instruction);
            if (opcode == LLVMShl || opcode == LLVMLShr) mask_guarded_count(instruction);
            if (opcode == LLVMLoad && LLVMGetVolatile(instruction)) read_parameter_plainly(instruction);
            if (opcode == LLVMStore) part_load_from_store(instruction);
            // nan_sign_bits (219089)
            if (changes_sign_only(instruction) && exposes_bits(instruction)) change_sign_by_bits(instruction);
        }
    }
}
