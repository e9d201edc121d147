// What libclang finds in a source is found again in the IR by its lines.
#include "compiler/frontend/cursor.h"

static unsigned line_of(CXSourceLocation location) {
    unsigned line;
    clang_getPresumedLocation(location, NULL, &line, NULL);
    return line;
}

struct line_range lines_of(CXCursor cursor, const char *function) {
    CXSourceRange extent = clang_getCursorExtent(cursor);
    return (struct line_range){function, line_of(clang_getRangeStart(extent)), line_of(clang_getRangeEnd(extent))};
}

bool is_on_lines(LLVMValueRef instruction, struct line_range lines) {
    unsigned line = LLVMGetDebugLocLine(instruction);
    return line >= lines.first && line <= lines.last &&
           strcmp(ir_name(ir_function_of(instruction)), lines.function) == 0;
}
