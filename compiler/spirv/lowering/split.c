// Computes each value that SPIR-V cannot hold as a row of words. The old instructions are left to die.
//
//     i96 c = a ^ b;      ->      c0 = a0 ^ b0, c1 = a1 ^ b1, c2 = a2 ^ b2;
#include "compiler/ir/flow.h"
#include "compiler/spirv/lowering/stages.h"
#include "compiler/spirv/lowering/wide.h"

struct rows {
    struct value_set values;
    LLVMValueRef **words;
};

static bool needs_row(LLVMValueRef value) {
    return is_aggregate(LLVMTypeOf(value)) ||
           (kind_of(value) == LLVMIntegerTypeKind && bits_in(LLVMTypeOf(value)) > 64);
}

/// The few composite values that SPIR-V does produce. lower_memory has only taken members of them.
static bool comes_from_memory(LLVMValueRef value) { return LLVMIsALoadInst(value) || LLVMIsAAtomicCmpXchgInst(value); }

static LLVMValueRef *row_of(const struct rows *rows, LLVMValueRef value) {
    ptrdiff_t index = value_set_find(&rows->values, value);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an empty set finds nothing.
    return index < 0 ? words_of(value) : rows->words[index];
}

static struct wide wide_operand(const struct rows *rows, LLVMValueRef instruction, unsigned index) {
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    return (struct wide){row_of(rows, operand), bits_in(LLVMTypeOf(operand))};
}

/// Where the member that an insertion or extraction names starts. Out of range it gives the first, as any will do.
static uint64_t member_offset(LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        LLVMValueRef index = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1);
        if (!LLVMIsAConstant(index)) ir_fatal(instruction, "this index of a vector cannot be built for vulkan");
        uint64_t member = LLVMIsAConstantInt(index) ? LLVMConstIntGetZExtValue(index) : 0;
        return member < member_count(type) ? member_bit_offset(type, (unsigned)member) : 0;
    }
    uint64_t offset = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        offset += member_bit_offset(type, LLVMGetIndices(instruction)[i]);
        type = member_type(type, LLVMGetIndices(instruction)[i]);
    }
    return offset;
}

static LLVMValueRef *compute_row(const struct rows *rows, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    uint64_t bits = bits_in(LLVMTypeOf(instruction));
    unsigned count = words_in(LLVMTypeOf(instruction));
    LLVMValueRef *words = zero_words(count);
    switch (opcode) {
    case LLVMPHI:
        for (unsigned i = 0; i < count; i++) words[i] = LLVMBuildPhi(builder(), word_type(), "");
        return words;
    case LLVMSelect: {
        struct wide a = wide_operand(rows, instruction, 1), b = wide_operand(rows, instruction, 2);
        for (unsigned i = 0; i < count; i++)
            words[i] = build_select(LLVMGetOperand(instruction, 0), a.words[i], b.words[i]);
        return words;
    }
    case LLVMInsertValue:
    case LLVMInsertElement: {
        struct wide member = wide_operand(rows, instruction, 1);
        copy_bits(words, 0, wide_operand(rows, instruction, 0).words, 0, (uint64_t)count * WORD_BITS);
        copy_bits(words, member_offset(instruction), member.words, 0, member.bits);
        return words;
    }
    case LLVMExtractValue:
    case LLVMExtractElement:
        copy_bits(words, 0, wide_operand(rows, instruction, 0).words, member_offset(instruction), bits);
        return words;
    default: break;
    }
    if (opcode == LLVMFreeze || opcode == LLVMBitCast) return wide_operand(rows, instruction, 0).words;
    if (is_aggregate(LLVMTypeOf(instruction))) return NULL;
    if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMPtrToInt ||
        opcode == LLVMIntToPtr)
        return wide_resize(wide_operand(rows, instruction, 0), bits, opcode == LLVMSExt);
    if (!LLVMIsABinaryOperator(instruction)) return NULL;
    return wide_compute(opcode, wide_operand(rows, instruction, 0), wide_operand(rows, instruction, 1));
}

static void split_instruction(struct rows *rows, LLVMValueRef instruction) {
    LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
    bool takes_row = first && needs_row(first) && !comes_from_memory(first);
    if (comes_from_memory(instruction) || !(takes_row || needs_row(instruction))) return;
    insert_before(instruction);
    if (LLVMIsAStoreInst(instruction)) {
        LLVMSetOperand(instruction, 0, value_in(row_of(rows, first), 0, LLVMTypeOf(first)));
    } else if (LLVMIsAICmpInst(instruction)) {
        ir_replace(instruction, wide_compare(LLVMGetICmpPredicate(instruction), wide_operand(rows, instruction, 0),
                                             wide_operand(rows, instruction, 1)));
    } else {
        LLVMValueRef *words = LLVMTypeIsSized(LLVMTypeOf(instruction)) ? compute_row(rows, instruction) : NULL;
        if (!words) ir_fatal(instruction, "this operation on a vector or on over 64 bits cannot be built for vulkan");
        size_t count = rows->values.count;
        if (!needs_row(instruction))
            ir_replace(instruction, value_in(words, 0, LLVMTypeOf(instruction)));
        else if (value_set_add(&rows->values, instruction))
            APPEND(rows->words, count) = words;
    }
}

static void finish_phi(const struct rows *rows, LLVMValueRef phi, const LLVMValueRef *phis) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        insert_at_use(phi, i);
        LLVMValueRef value = LLVMGetIncomingValue(phi, i), *words = row_of(rows, value);
        for (unsigned j = 0; j < words_in(LLVMTypeOf(phi)); j++)
            add_incoming(phis[j], LLVMIsUndef(value) ? LLVMGetUndef(word_type()) : words[j],
                         LLVMGetIncomingBlock(phi, i));
    }
}

void split_values(struct unit *unit) {
    struct flow flow = flow_of(unit->function);
    struct rows rows = {0};
    for (size_t i = 0; i < flow.count; i++)
        FOR_EACH_IN_BLOCK(instruction, flow.nodes[i].block) split_instruction(&rows, instruction);
    for (size_t i = 0; i < rows.values.count; i++)
        if (LLVMIsAPHINode(rows.values.items[i])) finish_phi(&rows, rows.values.items[i], rows.words[i]);
    value_set_free(&rows.values);
    flow_free(&flow);
    run_gpu_passes(unit->module, "adce,early-cse,instsimplify,adce");
}
