// When a variable moves to another address space, LLVM goes over each array that holds its address. For a table of
// strings that takes a time that grows with the square. So a long table becomes rows, with the same bytes:
//
//     [50000 x ptr] [...]      ->      { [256 x ptr] [...], [256 x ptr] [...], ... }
#include "compiler/passes/lowering.h"

#include <stdlib.h>

enum { LONG_TABLE = 2048, ROW_LENGTH = 256 };

static LLVMValueRef in_rows(LLVMValueRef table) {
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(table));
    LLVMValueRef *rows = NULL;
    size_t row_count = 0;
    for (unsigned next = 0, count = (unsigned)LLVMGetNumOperands(table); next < count;) {
        LLVMValueRef row[ROW_LENGTH];
        unsigned length = 0;
        while (length < ROW_LENGTH && next < count) row[length++] = LLVMGetOperand(table, next++);
        APPEND(rows, row_count) = LLVMConstArray2(element, row, length);
    }
    LLVMValueRef result = LLVMConstStructInContext(ir_context(), rows, (unsigned)row_count, false);
    free((void *)rows);
    return result;
}

/// The constant itself, unless it is a long table or a struct that holds one.
static LLVMValueRef with_short_tables(LLVMValueRef constant) {
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    if (LLVMIsAConstantArray(constant) && count > LONG_TABLE && ir_global_in(constant, NULL)) return in_rows(constant);
    if (!LLVMIsAConstantStruct(constant)) return constant;
    LLVMValueRef *members = new_values(count);
    bool is_changed = false;
    for (unsigned i = 0; i < count; i++) {
        members[i] = with_short_tables(LLVMGetOperand(constant, i));
        is_changed |= members[i] != LLVMGetOperand(constant, i);
    }
    if (!is_changed) return constant;
    return LLVMConstStructInContext(ir_context(), members, count, LLVMIsPackedStruct(LLVMTypeOf(constant)));
}

void cut_pointer_tables(LLVMModuleRef module) {
    bool is_changed = false;
    FOR_EACH_GLOBAL(global, module) {
        LLVMValueRef old = LLVMGetInitializer(global), contents = old ? with_short_tables(old) : NULL;
        if (contents == old) continue;
        ir_rebuild_global(global, contents, LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
        is_changed = true;
    }
    if (is_changed) ir_run_passes(module, "globaldce", NULL, false); // It destroys the old tables.
}
