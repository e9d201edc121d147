// The portable form of a kernel's accessors, which load and store in shared memory by other units than words.
#include "compiler/spirv/emission/emit.h"

static uint32_t with(struct emitter *emitter, SpvOp opcode, uint32_t id, uint32_t constant) {
    return COMPUTE(emitter, opcode, ID_WORD, id, number(emitter, ID_WORD, constant));
}

static uint32_t load_word(struct emitter *emitter, uint32_t index) {
    return COMPUTE(emitter, SpvOpLoad, ID_WORD, shared_word(emitter, index), SpvMemoryAccessNonPrivatePointerMask);
}

/// A store leaves alone the rest of the word, which another thread may be writing.
static uint32_t access_part(struct emitter *emitter, uint32_t bytes, uint32_t index, uint32_t value) {
    uint32_t per_word = WORD_BYTES / bytes, mask = (1u << 8 * bytes) - 1;
    uint32_t word = with(emitter, SpvOpUDiv, index, per_word);
    uint32_t shift = with(emitter, SpvOpIMul, with(emitter, SpvOpBitwiseAnd, index, per_word - 1), 8 * bytes);
    if (!value) {
        uint32_t whole = load_word(emitter, word);
        return with(emitter, SpvOpBitwiseAnd, COMPUTE(emitter, SpvOpShiftRightLogical, ID_WORD, whole, shift), mask);
    }
    uint32_t ones = COMPUTE(emitter, SpvOpShiftLeftLogical, ID_WORD, value, shift);
    uint32_t zeros =
        COMPUTE(emitter, SpvOpShiftLeftLogical, ID_WORD, with(emitter, SpvOpBitwiseXor, value, mask), shift);
    uint32_t pointer = shared_word(emitter, word), scope = number(emitter, ID_WORD, SpvScopeWorkgroup);
    uint32_t relaxed = number(emitter, ID_WORD, SpvMemorySemanticsMaskNone);
    COMPUTE(emitter, SpvOpAtomicAnd, ID_WORD, pointer, scope, relaxed, COMPUTE(emitter, SpvOpNot, ID_WORD, zeros));
    COMPUTE(emitter, SpvOpAtomicOr, ID_WORD, pointer, scope, relaxed, ones);
    return 0;
}

static uint32_t access_row(struct emitter *emitter, uint32_t bytes, uint32_t index, uint32_t value) {
    uint32_t count = bytes / WORD_BYTES, first = with(emitter, SpvOpIMul, index, count), words[4];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = with(emitter, SpvOpIAdd, first, i);
        words[i] = value ? COMPUTE(emitter, SpvOpCompositeExtract, ID_WORD, value, i) : load_word(emitter, word);
        if (value)
            EMIT(emitter, SpvOpStore, shared_word(emitter, word), words[i], SpvMemoryAccessNonPrivatePointerMask);
    }
    return value ? 0 : compute_words(emitter, SpvOpCompositeConstruct, ID_WORDS2 + count - 2, words, count);
}

void emit_accessor_body(struct emitter *emitter, enum spirv_accessor accessor) {
    uint32_t bytes = spirv_accessor_bytes(accessor);
    uint32_t type = bytes < WORD_BYTES ? ID_WORD : ID_WORDS2 + bytes / WORD_BYTES - 2;
    bool stores = spirv_accessor_stores(accessor);
    struct signature_type signature = {stores ? ID_VOID : type, {ID_WORD, stores ? type : 0}};
    uint32_t index = new_id(emitter), value = stores ? new_id(emitter) : 0;
    struct section *functions = &emitter->writer->functions;
    PUT(functions, SpvOpFunction, signature.result, emitter->id, SpvFunctionControlMaskNone,
        signature_id(emitter->writer, signature));
    PUT(functions, SpvOpFunctionParameter, ID_WORD, index);
    if (stores) PUT(functions, SpvOpFunctionParameter, type, value);
    uint32_t result = (bytes < WORD_BYTES ? access_part : access_row)(emitter, bytes, index, value);
    emit_words(emitter, stores ? SpvOpReturn : SpvOpReturnValue, &result, !stores);
}
