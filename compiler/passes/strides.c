// LLVM's load-store vectorizer compares two getelementptrs on one pointer by their last indexes, if both are widened
// integers, and takes the first one's stride for both (test/programs/cases/two_strides). It leaves byte offsets alone.
#include "compiler/ir/builder.h"
#include "compiler/ir/types.h"
#include "compiler/passes/lowering.h"

#include <stdlib.h>

static bool has_widened_index(LLVMValueRef instruction) {
    if (!LLVMIsAGetElementPtrInst(instruction) || kind_of(instruction) != LLVMPointerTypeKind) return false;
    LLVMValueRef last = LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1);
    return LLVMIsAZExtInst(last) || LLVMIsASExtInst(last);
}

static bool adds_constant(LLVMValueRef pointer) {
    return LLVMIsAGetElementPtrInst(pointer) && !offsets_of(pointer).count;
}

/// The vectorizer looks through these, and a code generator moves them outwards before it runs.
static LLVMValueRef without_constants(LLVMValueRef pointer) {
    while (LLVMIsAAddrSpaceCastInst(pointer) || adds_constant(pointer)) pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static LLVMValueRef base_of(LLVMValueRef address) { return without_constants(LLVMGetOperand(address, 0)); }

/// Adds what the vectorizer may compare in place of `pointer`. It goes on through a few selects.
static void add_compared(struct value_set *addresses, LLVMValueRef pointer, int selects_left) {
    pointer = without_constants(pointer);
    if (has_widened_index(pointer)) value_set_add(addresses, pointer);
    for (unsigned arm = 1; arm <= 2 && selects_left && LLVMIsASelectInst(pointer); arm++)
        add_compared(addresses, LLVMGetOperand(pointer, arm), selects_left - 1);
}

static void count_in_bytes(LLVMValueRef address) {
    struct offsets offsets = offsets_of(address);
    insert_before(address);
    LLVMValueRef bytes = ir_i64((uint64_t)offsets.constant);
    for (size_t i = 0; i < offsets.count; i++) {
        LLVMValueRef index = LLVMBuildIntCast2(builder(), offsets.terms[i].index, LLVMTypeOf(bytes), true, "");
        bytes = build(LLVMAdd, build_with(LLVMMul, index, offsets.terms[i].scale), bytes);
    }
    free(offsets.terms);
    ir_replace(address, LLVMBuildGEP2(builder(), ir_integer_type(8), LLVMGetOperand(address, 0), &bytes, 1, ""));
}

/// Only the accesses of one block are compared. Others keep their types, since bytes give worse code.
static void find_mixed(LLVMBasicBlockRef block, struct value_set *mixed) {
    enum { MOST_SELECTS = 3 };
    struct value_set addresses = {0}, bases = {0}, mixed_bases = {0};
    for (LLVMValueRef access = LLVMGetFirstInstruction(block); access; access = LLVMGetNextInstruction(access))
        if (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access))
            add_compared(&addresses, LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0), MOST_SELECTS);
    LLVMTypeRef *first_types = NULL;
    size_t type_count = 0;
    for (size_t i = 0; i < addresses.count; i++) {
        LLVMValueRef base = base_of(addresses.items[i]);
        LLVMTypeRef type = LLVMGetGEPSourceElementType(addresses.items[i]);
        if (value_set_add(&bases, base)) APPEND(first_types, type_count) = type;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each base has a type.
        if (first_types[value_set_find(&bases, base)] != type) value_set_add(&mixed_bases, base);
    }
    for (size_t i = 0; i < addresses.count; i++)
        if (value_set_find(&mixed_bases, base_of(addresses.items[i])) >= 0) value_set_add(mixed, addresses.items[i]);
    free(first_types);
    value_set_free(&addresses);
    value_set_free(&bases);
    value_set_free(&mixed_bases);
}

void expose_differing_strides(LLVMModuleRef module) {
    struct value_set mixed = {0};
    FOR_EACH_FUNCTION(function, module)
        FOR_EACH_BLOCK(block, function) find_mixed(block, &mixed);
    for (size_t i = 0; i < mixed.count; i++) count_in_bytes(mixed.items[i]);
    value_set_free(&mixed);
}
