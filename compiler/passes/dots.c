// Finds dot products of bytes that lie side by side in two words, which LLVM forms only for AMD:
//
//     sum += (int8_t)a * (int8_t)b + (int8_t)(a >> 8) * (int8_t)(b >> 8) + ...      ->      sum = dot(a, b, sum);
#include "compiler/passes/dots.h"

#include "compiler/ir/builder.h"

#include <stdlib.h>

enum { BYTE_BITS = 8, MAX_TERMS = 512 };

/// A factor: a byte of an integer, of a vector, or of the memory at a pointer.
struct byte {
    LLVMValueRef source;
    int64_t index;
    LLVMValueRef load; ///< For memory.
    bool is_signed;
};

struct summand {
    LLVMValueRef value; ///< NULL once a dot product has taken it.
    struct byte factors[2];
};

struct sum {
    struct summand *summands;
    size_t count;
};

static LLVMOpcode opcode_of(LLVMValueRef value) {
    return LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMUnreachable;
}

/// An instruction's second operand if that is a small constant, or else -1.
static int64_t constant_operand(LLVMValueRef value) {
    LLVMValueRef second = LLVMIsAInstruction(value) && LLVMGetNumOperands(value) == 2 ? LLVMGetOperand(value, 1) : NULL;
    if (!second || !LLVMIsAConstantInt(second) || bits_in(LLVMTypeOf(second)) > 64) return -1;
    return LLVMConstIntGetZExtValue(second) <= UINT8_MAX ? (int64_t)LLVMConstIntGetZExtValue(second) : -1;
}

static bool is_constant_step(LLVMValueRef pointer) {
    LLVMOpcode opcode = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer) : opcode_of(pointer);
    return opcode == LLVMGetElementPtr && !offsets_of(pointer).count;
}

static struct byte byte_in_memory(LLVMValueRef load) {
    struct byte byte = {.source = LLVMGetOperand(load, 0), .load = load};
    while (is_constant_step(byte.source)) {
        byte.index += offsets_of(byte.source).constant;
        byte.source = LLVMGetOperand(byte.source, 0);
    }
    return byte;
}

/// Where the eight bits from `bit` on come from.
static struct byte trace(LLVMValueRef value, int64_t bit) {
    LLVMOpcode opcode = opcode_of(value);
    int64_t bits = (int64_t)bits_in(LLVMTypeOf(value)), constant = constant_operand(value);
    if (bit < 0 || bit + BYTE_BITS > bits || bit % BYTE_BITS) return (struct byte){0};
    if (kind_of(value) == LLVMIntegerTypeKind) {
        if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt)
            return trace(LLVMGetOperand(value, 0), bit);
        if (constant >= 0 && (opcode == LLVMLShr || opcode == LLVMAShr))
            return trace(LLVMGetOperand(value, 0), bit + constant);
        if (constant >= 0 && opcode == LLVMShl) return trace(LLVMGetOperand(value, 0), bit - constant);
        if (constant >= 0 && opcode == LLVMExtractElement)
            return trace(LLVMGetOperand(value, 0), bit + constant * bits);
        if (bits == BYTE_BITS && is_plain_load(value)) return byte_in_memory(value);
    }
    return (struct byte){.source = bits % WORD_BITS ? NULL : value, .index = bit / BYTE_BITS};
}

/// Its source is NULL unless the word is a byte, extended.
static struct byte byte_of(LLVMValueRef word) {
    LLVMOpcode opcode = opcode_of(word);
    if (opcode == LLVMTrunc) return byte_of(LLVMGetOperand(word, 0));
    int64_t top = (int64_t)scalar_bits(word) - BYTE_BITS;
    bool extends = (opcode == LLVMSExt || opcode == LLVMZExt) && scalar_bits(LLVMGetOperand(word, 0)) == BYTE_BITS;
    bool masks = opcode == LLVMAnd && constant_operand(word) == UINT8_MAX;
    bool shifts = (opcode == LLVMAShr || opcode == LLVMLShr) && constant_operand(word) == top;
    if (!extends && !masks && !shifts) return (struct byte){0};
    struct byte byte = trace(LLVMGetOperand(word, 0), shifts ? top : 0);
    byte.is_signed = opcode == LLVMSExt || opcode == LLVMAShr;
    return byte;
}

static bool is_word_sum(LLVMValueRef value) { return opcode_of(value) == LLVMAdd && LLVMTypeOf(value) == word_type(); }

/// Whether a value serves only as a part of a sum in its own block.
static bool is_inner(LLVMValueRef value) {
    LLVMUseRef use = LLVMIsAInstruction(value) ? LLVMGetFirstUse(value) : NULL;
    return use && !LLVMGetNextUse(use) && is_word_sum(LLVMGetUser(use)) &&
           LLVMGetInstructionParent(LLVMGetUser(use)) == LLVMGetInstructionParent(value);
}

static void add_summands(struct sum *sum, LLVMValueRef addition, size_t depth) {
    for (unsigned side = 0; side < 2; side++) {
        struct summand summand = {.value = LLVMGetOperand(addition, side)};
        if (is_inner(summand.value) && is_word_sum(summand.value) && depth + sum->count < MAX_TERMS) {
            add_summands(sum, summand.value, depth + 1);
            continue;
        }
        for (unsigned i = 0; i < 2 && is_inner(summand.value) && opcode_of(summand.value) == LLVMMul; i++)
            summand.factors[i] = byte_of(LLVMGetOperand(summand.value, i));
        APPEND(sum->summands, sum->count) = summand;
    }
}

static bool is_further(struct byte byte, struct byte first, int64_t lane) {
    return byte.source == first.source && byte.index == first.index + lane && byte.is_signed == first.is_signed;
}

/// Finds the product of the bytes `lane` further on, and puts its factors in the same order.
static struct summand *find_lane(const struct sum *sum, const struct summand *first, int64_t lane) {
    for (struct summand *other = sum->summands; other < sum->summands + sum->count; other++) {
        for (unsigned side = 0; other->value && side < 2; side++) {
            struct byte a = other->factors[side], b = other->factors[1 - side];
            if (!is_further(a, first->factors[0], lane) || !is_further(b, first->factors[1], lane)) continue;
            other->factors[0] = a;
            other->factors[1] = b;
            return other;
        }
    }
    return NULL;
}

static bool starts_word(struct byte byte) {
    return byte.source && (byte.load ? LLVMGetAlignment(byte.load) >= WORD_BYTES : byte.index % WORD_BYTES == 0);
}

/// Whether `to` comes after `from` in one block, with nothing between that may write.
static bool follows_quietly(LLVMValueRef from, LLVMValueRef to) {
    while (
        from && from != to &&
        (is_plain_load(from) || LLVMIsABinaryOperator(from) || LLVMIsACastInst(from) || LLVMIsAGetElementPtrInst(from)))
        from = LLVMGetNextInstruction(from);
    return from == to;
}

static bool is_read_together(struct byte a, struct byte b) {
    return !a.load || follows_quietly(a.load, b.load) || follows_quietly(b.load, a.load);
}

static LLVMValueRef word_from(struct byte first, LLVMValueRef root) {
    insert_before(first.load ? first.load : root);
    if (first.load) {
        LLVMValueRef word = LLVMBuildLoad2(builder(), word_type(), LLVMGetOperand(first.load, 0), "");
        LLVMSetAlignment(word, LLVMGetAlignment(first.load));
        if (is_invariant(first.load)) mark_invariant(word);
        return word;
    }
    if (kind_of(first.source) == LLVMIntegerTypeKind)
        return build_resize(build_with(LLVMLShr, first.source, first.index * BYTE_BITS), WORD_BITS);
    LLVMTypeRef words = LLVMVectorType(word_type(), (unsigned)bits_in(LLVMTypeOf(first.source)) / WORD_BITS);
    return LLVMBuildExtractElement(builder(), LLVMBuildBitCast(builder(), first.source, words, ""),
                                   ir_i32((uint32_t)first.index / WORD_BYTES), "");
}

/// Takes the four products that start with `first`, if the sum has them.
static bool take_dot(struct sum *sum, struct summand *first, LLVMValueRef root, struct dot *dot) {
    struct summand *lanes[WORD_BYTES] = {first};
    if (!first->value || !starts_word(first->factors[0]) || !starts_word(first->factors[1])) return false;
    for (int64_t lane = 1; lane < WORD_BYTES; lane++) {
        lanes[lane] = find_lane(sum, first, lane);
        if (!lanes[lane] || !is_read_together(first->factors[0], lanes[lane]->factors[0]) ||
            !is_read_together(first->factors[1], lanes[lane]->factors[1]))
            return false;
    }
    for (size_t lane = 0; lane < WORD_BYTES; lane++) lanes[lane]->value = NULL;
    struct byte a = first->factors[!first->factors[0].is_signed], b = first->factors[first->factors[0].is_signed];
    dot->words[0] = word_from(a, root);
    dot->words[1] = word_from(b, root);
    dot->signed_count = a.is_signed + b.is_signed;
    return true;
}

static bool form_in_sum(LLVMValueRef root, build_dot_function *build_dot) {
    struct sum sum = {0};
    struct dot dots[MAX_TERMS];
    size_t count = 0;
    add_summands(&sum, root, 0);
    for (size_t i = 0; i < sum.count; i++) count += take_dot(&sum, &sum.summands[i], root, &dots[count]);
    if (count) {
        insert_before(root);
        LLVMValueRef total = NULL;
        for (size_t i = 0; i < sum.count; i++)
            if (sum.summands[i].value)
                total = total ? build(LLVMAdd, total, sum.summands[i].value) : sum.summands[i].value;
        for (size_t i = 0; i < count; i++) total = build_dot(dots[i], total ? total : ir_i32(0));
        ir_replace(root, total);
    }
    free(sum.summands);
    return count;
}

void form_dot_products(LLVMModuleRef module, build_dot_function *build_dot) {
    FOR_EACH_FUNCTION(function, module) {
        bool changed = false;
        FOR_EACH_INSTRUCTION(instruction, function)
            if (is_word_sum(instruction) && !is_inner(instruction)) changed |= form_in_sum(instruction, build_dot);
        if (changed) ir_run_function_passes(function, "adce");
    }
}
