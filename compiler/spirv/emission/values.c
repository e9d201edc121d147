// Ids for a function's types, constants and values.
#include "compiler/spirv/emission/emit.h"

uint32_t new_id(struct emitter *emitter) { return emitter->writer->bound++; }

void emit_words(struct emitter *emitter, SpvOp opcode, const uint32_t *operands, size_t count) {
    if (!emitter->is_open && opcode != SpvOpLabel) PUT(&emitter->body, SpvOpLabel, new_id(emitter));
    put_words(&emitter->body, opcode, operands, count);
    emitter->is_open = opcode < SpvOpBranch || opcode > SpvOpUnreachable;
}

uint32_t compute_words(struct emitter *emitter, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count) {
    uint32_t id = new_id(emitter);
    EMIT(emitter, opcode, type, id);
    for (size_t i = 0, start = emitter->body.count - 3; i < count; i++)
        extend_with_word(&emitter->body, start, operands[i]);
    return id;
}

uint32_t declare_words(struct emitter *emitter, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count) {
    struct section *section = &emitter->writer->declarations;
    size_t start = section->count;
    uint32_t id = new_id(emitter);
    put_words(section, opcode, &type, type != 0);
    extend_with_word(section, start, id);
    for (size_t i = 0; i < count; i++) extend_with_word(section, start, operands[i]);
    return id;
}

uint32_t exactly(struct emitter *emitter, uint32_t id) {
    PUT(&emitter->writer->decorations, SpvOpDecorate, id, SpvDecorationNoContraction);
    return id;
}

uint32_t type_id(const struct emitter *emitter, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind: return ID_VOID;
    case LLVMFloatTypeKind: return ID_FLOAT;
    case LLVMDoubleTypeKind: return emitter->unit->has_doubles ? SPIRV_ID_FLOAT64 : ID_LONG;
    case LLVMPointerTypeKind: return LLVMGetPointerAddressSpace(type) <= SPACE_GLOBAL ? ID_LONG : ID_WORD;
    case LLVMVectorTypeKind: return ID_WORDS2 + LLVMGetVectorSize(type) - 2;
    // Only the old value of a compare-and-swap is ever taken.
    case LLVMStructTypeKind: type = member_type(type, 0); break;
    default: break;
    }
    return bits_in(type) == 1 ? ID_BOOL : bits_in(type) <= WORD_BITS ? ID_WORD : ID_LONG;
}

uint32_t pointer_type(struct emitter *emitter, SpvStorageClass storage, uint32_t pointee) {
    for (size_t i = 0; i < emitter->pointer_type_count; i++)
        if (emitter->pointer_types[i].storage == storage && emitter->pointer_types[i].pointee == pointee)
            return emitter->pointer_types[i].id;
    uint32_t id = DECLARE(emitter, SpvOpTypePointer, 0, storage, pointee);
    APPEND(emitter->pointer_types, emitter->pointer_type_count) = (struct pointer_type){storage, pointee, id};
    return id;
}

uint32_t local_variable(struct emitter *emitter, uint32_t type) {
    uint32_t pointer = pointer_type(emitter, SpvStorageClassFunction, type), id = new_id(emitter);
    PUT(&emitter->variables, SpvOpVariable, pointer, id, SpvStorageClassFunction);
    return id;
}

struct emitted_value *entry_for(struct emitter *emitter, LLVMValueRef value) {
    size_t count = emitter->values.count;
    if (value_set_add(&emitter->values, value))
        APPEND(emitter->emitted, count) = (struct emitted_value){.scope_end = INT32_MAX};
    return &emitter->emitted[value_set_find(&emitter->values, value)];
}

uint32_t number(struct emitter *emitter, uint32_t type, uint64_t value) {
    return value_id(emitter, type == ID_LONG ? ir_i64(value) : ir_i32((uint32_t)value));
}

/// What is undefined is zero here, since LLVM may rely on its being the same at each use once it has been frozen.
static uint64_t bits_of_constant(LLVMValueRef constant) {
    if (LLVMIsUndef(constant) || LLVMIsNull(constant)) return 0;
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(constant, ir_integer_type((unsigned)bits_in(LLVMTypeOf(constant))));
    if (LLVMIsAConstantInt(constant)) return LLVMConstIntGetZExtValue(constant);
    LLVMOpcode opcode = LLVMIsAConstantExpr(constant) ? LLVMGetConstOpcode(constant) : LLVMUnreachable;
    if (opcode != LLVMIntToPtr && opcode != LLVMPtrToInt && opcode != LLVMTrunc)
        fatal("the constant '%s' cannot be built for vulkan", LLVMPrintValueToString(constant));
    return bits_of_constant(LLVMGetOperand(constant, 0)) & UINT64_MAX >> (64 - bits_in(LLVMTypeOf(constant)));
}

static uint32_t declare_constant(struct emitter *emitter, LLVMValueRef constant) {
    uint32_t type = type_id(emitter, constant), words[4];
    if (kind_of(constant) == LLVMVectorTypeKind) {
        unsigned count = member_count(LLVMTypeOf(constant));
        for (unsigned i = 0; i < count; i++) words[i] = value_id(emitter, LLVMGetAggregateElement(constant, i));
        return declare_words(emitter, SpvOpConstantComposite, type, words, count);
    }
    uint64_t bits = bits_of_constant(constant);
    if (type == ID_BOOL) return declare_words(emitter, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> WORD_BITS);
    return declare_words(emitter, SpvOpConstant, type, words, type == ID_WORD || type == ID_FLOAT ? 1 : 2);
}

uint32_t value_id(struct emitter *emitter, LLVMValueRef value) {
    struct emitted_value entry = *entry_for(emitter, value);
    if (emitter->position > entry.scope_end)
        return COMPUTE(emitter, SpvOpLoad, type_id(emitter, value), entry.variable);
    if (entry.id) return entry.id;
    if (!LLVMIsAConstant(value))
        fatal("internal error: '%s' is used before it is computed", LLVMPrintValueToString(value));
    uint32_t id = declare_constant(emitter, value);
    entry_for(emitter, value)->id = id;
    return id;
}

uint32_t operand_id(struct emitter *emitter, LLVMValueRef instruction, unsigned index) {
    return value_id(emitter, LLVMGetOperand(instruction, index));
}
