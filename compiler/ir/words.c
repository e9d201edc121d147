#include "compiler/ir/words.h"

unsigned words_in(LLVMTypeRef type) { return (unsigned)(round_up(bits_in(type), WORD_BITS) / WORD_BITS); }

LLVMValueRef *zero_words(unsigned count) {
    LLVMValueRef *words = new_values(count + 1);
    for (unsigned i = 0; i <= count; i++) words[i] = ir_i32(0);
    return words;
}

static LLVMValueRef merge(LLVMValueRef a, LLVMValueRef b) { return LLVMIsNull(a) ? b : build(LLVMOr, a, b); }

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static void put_value(LLVMValueRef *words, uint64_t offset, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMIsUndef(value)) return;
    if (is_aggregate(type)) {
        for (unsigned i = 0; i < member_count(type); i++) {
            LLVMValueRef member = LLVMGetTypeKind(type) == LLVMVectorTypeKind
                                      ? LLVMBuildExtractElement(builder(), value, ir_i32(i), "")
                                      : LLVMBuildExtractValue(builder(), value, i, "");
            put_value(words, offset + member_bit_offset(type, i), member);
        }
        return;
    }
    LLVMValueRef bits = build_bits(value);
    for (uint64_t done = 0; done < bits_in(type); done += WORD_BITS - (offset + done) % WORD_BITS) {
        LLVMValueRef *word = &words[(offset + done) / WORD_BITS];
        LLVMValueRef piece = build_resize(build_with(LLVMLShr, bits, (int64_t)done), WORD_BITS);
        *word = merge(*word, build_with(LLVMShl, piece, (int64_t)((offset + done) % WORD_BITS)));
    }
}

LLVMValueRef *words_of(LLVMValueRef value) {
    LLVMValueRef *words = zero_words(words_in(LLVMTypeOf(value)));
    put_value(words, 0, value);
    return words;
}

LLVMValueRef value_in(const LLVMValueRef *words, uint64_t offset, LLVMTypeRef type) {
    if (is_aggregate(type)) {
        LLVMValueRef value = LLVMGetUndef(type);
        for (unsigned i = 0; i < member_count(type); i++) {
            LLVMValueRef member = value_in(words, offset + member_bit_offset(type, i), member_type(type, i));
            value = LLVMGetTypeKind(type) == LLVMVectorTypeKind
                        ? LLVMBuildInsertElement(builder(), value, member, ir_i32(i), "")
                        : LLVMBuildInsertValue(builder(), value, member, i, "");
        }
        return value;
    }
    uint64_t size = bits_in(type);
    LLVMValueRef bits = LLVMConstNull(ir_integer_type((unsigned)size));
    for (uint64_t done = 0; done < size; done += WORD_BITS - (offset + done) % WORD_BITS) {
        LLVMValueRef piece =
            build_with(LLVMLShr, words[(offset + done) / WORD_BITS], (int64_t)((offset + done) % WORD_BITS));
        bits = merge(bits, build_with(LLVMShl, build_resize(piece, size), (int64_t)done));
    }
    return build_from_bits(bits, type);
}

void copy_bits(LLVMValueRef *to, uint64_t to_offset, const LLVMValueRef *from, uint64_t from_offset, uint64_t count) {
    for (uint64_t done = 0, size; done < count; done += size) {
        uint64_t shift = (to_offset + done) % WORD_BITS;
        size = least(WORD_BITS - shift, count - done);
        LLVMValueRef *word = &to[(to_offset + done) / WORD_BITS];
        LLVMValueRef piece =
            build_resize(value_in(from, from_offset + done, ir_integer_type((unsigned)size)), WORD_BITS);
        LLVMValueRef kept =
            size == WORD_BITS ? ir_i32(0) : build_with(LLVMAnd, *word, ~(((INT64_C(1) << size) - 1) << shift));
        *word = merge(kept, build_with(LLVMShl, piece, (int64_t)shift));
    }
}
