// Reading back what the code generator found out.
#include "compiler/amdgcn/amdgcn.h"

#include <llvm-c/Object.h>

void amdgcn_visit_symbols(const struct text *object, amdgcn_symbol_visitor *visit, void *state) {
    char *message;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(object->data, object->length, "", false);
    LLVMBinaryRef file = LLVMCreateBinary(buffer, ir_context(), &message);
    if (!file) fatal("LLVM cannot read its own AMD object: %s", message);
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(file);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(file);
    for (; symbol && !LLVMObjectFileIsSymbolIteratorAtEnd(file, symbol); LLVMMoveToNextSymbol(symbol)) {
        uint64_t value = LLVMGetSymbolAddress(symbol);
        LLVMMoveToContainingSection(section, symbol);
        bool has_bytes =
            !LLVMObjectFileIsSectionIteratorAtEnd(file, section) && starts_with(LLVMGetSectionName(section), ".rodata");
        visit(state, LLVMGetSymbolName(symbol), value, has_bytes ? LLVMGetSectionContents(section) + value : NULL);
    }
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(file);
    LLVMDisposeMemoryBuffer(buffer);
}
