// The back end prints a lone 16-bit real as a double, and a vector without its padding or one byte for each bit. So an
// initializer that has any of those is written again with integers and arrays, for the same bytes.
#include "compiler/ir/builder.h"
#include "compiler/nvptx/nvptx.h"

#include <llvm-c/Target.h>

static bool is_misprinted(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind) return is_misprinted(LLVMGetElementType(type));
    for (unsigned i = 0; kind == LLVMStructTypeKind && i < member_count(type); i++)
        if (is_misprinted(member_type(type, i))) return true;
    return kind == LLVMVectorTypeKind || is_short_real(type);
}

struct pieces {
    LLVMValueRef *items;
    size_t count;
    uint64_t end;
};

static void pad_to(struct pieces *pieces, uint64_t offset) {
    if (offset > pieces->end)
        APPEND(pieces->items, pieces->count) = LLVMConstNull(LLVMArrayType2(ir_integer_type(8), offset - pieces->end));
    pieces->end = offset;
}

static void add_piece(struct pieces *pieces, uint64_t offset, LLVMValueRef piece) {
    pad_to(pieces, offset);
    APPEND(pieces->items, pieces->count) = piece;
    pieces->end += LLVMABISizeOfType(layout(), LLVMTypeOf(piece));
}

static void add_constant(struct pieces *pieces, uint64_t offset, LLVMValueRef constant) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) return;
    if (!is_misprinted(type))
        add_piece(pieces, offset, constant);
    else if (!is_aggregate(type))
        add_piece(pieces, offset, LLVMConstBitCast(constant, ir_integer_type((unsigned)bits_in(type))));
    else if (is_bit_vector(constant))
        add_piece(pieces, offset, packed_bytes(constant));
    else
        for (unsigned i = 0; i < member_count(type); i++)
            add_constant(pieces, offset + member_bit_offset(type, i) / 8, LLVMGetAggregateElement(constant, i));
}

void nvptx_simplify_initializers(LLVMModuleRef module) {
    FOR_EACH_GLOBAL(global, module) {
        LLVMValueRef contents = LLVMGetInitializer(global);
        if (!contents || LLVMIsNull(contents) || LLVMIsUndef(contents) || !is_misprinted(LLVMTypeOf(contents)))
            continue;
        struct pieces pieces = {0};
        add_constant(&pieces, 0, contents);
        pad_to(&pieces, LLVMABISizeOfType(layout(), LLVMTypeOf(contents)));
        LLVMSetAlignment(global, (unsigned)alignment_of_variable(global));
        LLVMValueRef plain = LLVMConstStructInContext(ir_context(), pieces.items, (unsigned)pieces.count, true);
        ir_rebuild_global(global, plain, LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
    }
}
