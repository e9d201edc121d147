#include "compiler/spirv/lowering/wide.h"

static unsigned count_for(uint64_t bits) { return (unsigned)(round_up(bits, WORD_BITS) / WORD_BITS); }

static LLVMValueRef *trimmed(LLVMValueRef *words, uint64_t bits) {
    LLVMValueRef *top = &words[count_for(bits) - 1];
    if (bits % WORD_BITS) *top = build_with(LLVMAnd, *top, (INT64_C(1) << bits % WORD_BITS) - 1);
    return words;
}

static LLVMValueRef signed_top(struct wide a) {
    return build_resize_signed(build_resize(a.words[count_for(a.bits) - 1], (a.bits - 1) % WORD_BITS + 1), WORD_BITS);
}

LLVMValueRef *wide_resize(struct wide a, uint64_t bits, bool is_signed) {
    LLVMValueRef *words = zero_words(count_for(bits)), top = is_signed ? signed_top(a) : a.words[count_for(a.bits) - 1];
    LLVMValueRef fill = is_signed ? build_with(LLVMAShr, top, WORD_BITS - 1) : ir_i32(0);
    for (unsigned i = 0; i < count_for(bits); i++)
        words[i] = i + 1 < count_for(a.bits) ? a.words[i] : i < count_for(a.bits) ? top : fill;
    return trimmed(words, bits);
}

static LLVMValueRef plus(LLVMValueRef sum, LLVMValueRef word) {
    return LLVMIsNull(word)  ? sum
           : LLVMIsNull(sum) ? build_resize(word, 64)
                             : build(LLVMAdd, sum, build_resize(word, 64));
}

/// Takes the low word of `sum`, and leaves the carry there.
static LLVMValueRef take_word(LLVMValueRef *sum) {
    LLVMValueRef word = build_resize(*sum, WORD_BITS);
    *sum = build_with(LLVMLShr, *sum, WORD_BITS);
    return word;
}

static LLVMValueRef *add(struct wide a, struct wide b, bool subtracts) {
    LLVMValueRef *words = zero_words(count_for(a.bits)), sum = ir_i64(subtracts);
    for (unsigned i = 0; i < count_for(a.bits); i++) {
        sum = plus(plus(sum, a.words[i]), subtracts ? LLVMBuildNot(builder(), b.words[i], "") : b.words[i]);
        words[i] = take_word(&sum);
    }
    return trimmed(words, a.bits);
}

static LLVMValueRef *multiply(struct wide a, struct wide b) {
    unsigned count = count_for(a.bits);
    LLVMValueRef *words = zero_words(count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef sum = ir_i64(0);
        for (unsigned j = 0; i + j < count && !LLVMIsNull(a.words[i]); j++) {
            if (!LLVMIsNull(b.words[j]))
                sum = plus(sum, build(LLVMMul, build_resize(a.words[i], 64), build_resize(b.words[j], 64)));
            sum = plus(sum, words[i + j]);
            words[i + j] = take_word(&sum);
        }
    }
    return trimmed(words, a.bits);
}

static LLVMValueRef choose(LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b) {
    return !LLVMIsAConstantInt(condition) ? build_select(condition, a, b) : LLVMIsNull(condition) ? b : a;
}

/// Moves by whole words for each high bit of the distance, and then by the rest.
static LLVMValueRef *shift(LLVMOpcode opcode, struct wide a, LLVMValueRef distance) {
    unsigned count = count_for(a.bits);
    bool is_left = opcode == LLVMShl;
    // Reversing the row makes both directions draw on higher places. The last place holds what is shifted in.
    LLVMValueRef *extended = wide_resize(a, (uint64_t)(count + 1) * WORD_BITS, opcode == LLVMAShr),
                 *row = zero_words(count);
    for (unsigned i = 0; i <= count; i++) row[i] = extended[is_left && i < count ? count - 1 - i : i];
    for (unsigned step = 1; step < count; step *= 2) {
        LLVMValueRef moves = build_compare_with(LLVMIntNE, build_with(LLVMAnd, distance, step * WORD_BITS), 0);
        for (unsigned i = 0; i < count; i++) row[i] = choose(moves, row[i + step < count ? i + step : count], row[i]);
    }
    LLVMOpcode along = is_left ? LLVMShl : LLVMLShr, against = is_left ? LLVMLShr : LLVMShl;
    LLVMValueRef rest = build_with(LLVMAnd, distance, WORD_BITS - 1), others = build_with(LLVMXor, rest, WORD_BITS - 1);
    for (unsigned i = 0; i < count; i++)
        extended[is_left ? count - 1 - i : i] =
            LLVMIsNull(rest)
                ? row[i]
                : build(LLVMOr, build(along, row[i], rest), build(against, build_with(against, row[i + 1], 1), others));
    return trimmed(extended, a.bits);
}

static LLVMValueRef *combine(LLVMOpcode opcode, struct wide a, struct wide b) {
    LLVMValueRef *words = zero_words(count_for(a.bits));
    for (unsigned i = 0; i < count_for(a.bits); i++) {
        if (!LLVMIsNull(a.words[i]) && !LLVMIsNull(b.words[i]))
            words[i] = build(opcode, a.words[i], b.words[i]);
        else if (opcode != LLVMAnd)
            words[i] = LLVMIsNull(a.words[i]) ? b.words[i] : a.words[i];
    }
    return words;
}

LLVMValueRef *wide_compute(LLVMOpcode opcode, struct wide a, struct wide b) {
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub: return add(a, b, opcode == LLVMSub);
    case LLVMMul: return multiply(a, b);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr: return shift(opcode, a, b.words[0]);
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor: return combine(opcode, a, b);
    default: return NULL;
    }
}

LLVMValueRef wide_compare(LLVMIntPredicate predicate, struct wide a, struct wide b) {
    bool is_signed = predicate >= LLVMIntSGT;
    LLVMIntPredicate below_top = is_signed ? predicate - LLVMIntSGT + LLVMIntUGT : predicate;
    LLVMValueRef result = build_compare(below_top, a.words[0], b.words[0]);
    for (unsigned i = 1, count = count_for(a.bits); i < count; i++) {
        LLVMValueRef own = is_signed && i + 1 == count ? build_compare(predicate, signed_top(a), signed_top(b))
                                                       : build_compare(below_top, a.words[i], b.words[i]);
        result = build_select(build_compare(LLVMIntEQ, a.words[i], b.words[i]), result, own);
    }
    return result;
}
