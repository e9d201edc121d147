#include "compiler/ir/ir.h"

static LLVMTargetDataRef data_layout;

LLVMTypeRef ir_pointer_type(unsigned address_space) { return LLVMPointerTypeInContext(ir_context(), address_space); }
LLVMTypeRef ir_integer_type(unsigned bits) { return LLVMIntTypeInContext(ir_context(), bits); }
LLVMTypeRef ir_void_type(void) { return LLVMVoidTypeInContext(ir_context()); }
LLVMValueRef ir_i32(uint32_t value) { return LLVMConstInt(ir_integer_type(32), value, false); }
LLVMValueRef ir_i64(uint64_t value) { return LLVMConstInt(ir_integer_type(64), value, false); }

LLVMTypeRef ir_scalar_type(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

LLVMTypeRef ir_same_shape(LLVMTypeRef type, LLVMTypeRef scalar) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMVectorType(scalar, LLVMGetVectorSize(type)) : scalar;
}

LLVMTypeRef ir_call_type(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef *types = new_types(count);
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(result, types, count, false);
}

uint64_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

bool is_short_real(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMHalfTypeKind || LLVMGetTypeKind(type) == LLVMBFloatTypeKind;
}

bool is_double(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMDoubleTypeKind; }

LLVMTypeKind kind_of(LLVMValueRef value) { return LLVMGetTypeKind(LLVMTypeOf(value)); }
LLVMTypeRef word_type(void) { return ir_integer_type(WORD_BITS); }

bool is_aggregate(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

void set_layout(LLVMModuleRef module) { data_layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(module)); }
LLVMTargetDataRef layout(void) { return data_layout; }
uint64_t bits_in(LLVMTypeRef type) { return LLVMSizeOfTypeInBits(data_layout, type); }

uint64_t scalar_bits(LLVMValueRef value) { return bits_in(ir_scalar_type(LLVMTypeOf(value))); }

unsigned member_count(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind: return (unsigned)LLVMGetArrayLength2(type);
    default: return LLVMGetVectorSize(type);
    }
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

uint64_t member_bit_offset(LLVMTypeRef type, unsigned index) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return 8 * LLVMOffsetOfElement(data_layout, type, index);
    case LLVMArrayTypeKind: return 8 * LLVMABISizeOfType(data_layout, LLVMGetElementType(type)) * index;
    default: return bits_in(LLVMGetElementType(type)) * index;
    }
}

bool is_bit_vector(LLVMValueRef value) { return kind_of(value) == LLVMVectorTypeKind && scalar_bits(value) % 8; }

LLVMValueRef packed_bytes(LLVMValueRef vector) {
    uint64_t width = scalar_bits(vector), total = bits_in(LLVMTypeOf(vector)), size = (total + 7) / 8;
    unsigned char *bytes = allocate(size, 1);
    for (uint64_t bit = 0; bit < total; bit++) {
        LLVMValueRef element = LLVMGetAggregateElement(vector, (unsigned)(bit / width));
        if (LLVMIsAConstantInt(element))
            bytes[bit / 8] |= (LLVMConstIntGetZExtValue(element) >> bit % width & 1) << bit % 8;
    }
    return LLVMConstStringInContext2(ir_context(), (const char *)bytes, size, true);
}

uint64_t alignment_of_variable(LLVMValueRef global) {
    unsigned alignment = LLVMGetAlignment(global);
    return alignment ? alignment : LLVMPreferredAlignmentOfGlobal(data_layout, global);
}

struct offsets offsets_of(LLVMValueRef address) {
    struct offsets offsets = {0};
    uint64_t constant = 0;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (int i = 1, count = LLVMGetNumOperands(address); i < count; i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            constant += LLVMOffsetOfElement(data_layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1) type = LLVMGetElementType(type);
        uint64_t scale = LLVMABISizeOfType(data_layout, type);
        if (LLVMIsAConstantInt(index))
            constant += scale * (uint64_t)LLVMConstIntGetSExtValue(index);
        else
            APPEND(offsets.terms, offsets.count) = (struct term){index, (int64_t)scale};
    }
    offsets.constant = (int64_t)constant;
    return offsets;
}
