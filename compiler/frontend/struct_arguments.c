// clang splits a struct that is passed through an ellipsis into its fields, and lower_variadics joins them by the types
// in their addresses. For a global, clang 23 folds those addresses into byte offsets, which do not show where one
// struct ends. So the call is found in the source, and the first field is made to stand for the whole:
//
//     call @f(load i8 @table, load double @table+8)    ->    call @f(load [16 x i8] @table, [0 x i8] poison)
#include "compiler/frontend/cursor.h"
#include "compiler/ir/builder.h"

#include <llvm-c/DebugInfo.h>

/// In a plan, each of a call's arguments has one of these, or else the size of the global struct that it starts.
enum { KEEP = 0, DROP = -1 };

struct search {
    LLVMValueRef call;
    int64_t *plan;
    bool is_ambiguous;
};

static uint64_t size_of(LLVMValueRef value) { return LLVMABISizeOfType(layout(), LLVMTypeOf(value)); }

static bool is_global_field(LLVMValueRef call, unsigned index) {
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(call, index));
    return load && LLVMIsAConstant(LLVMGetOperand(load, 0)) &&
           !LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("noundef"));
}

struct address {
    LLVMValueRef base;
    int64_t offset;
};

/// Where a value was loaded from. The base is NULL if it is no load.
static struct address address_of(LLVMValueRef value) {
    struct address address = {LLVMIsALoadInst(value) ? LLVMGetOperand(value, 0) : NULL, 0};
    if (LLVMIsAGetElementPtrInst(address.base))
        return (struct address){LLVMGetOperand(address.base, 0), offsets_of(address.base).constant};
    for (; LLVMIsAConstantExpr(address.base); address.base = LLVMGetOperand(address.base, 0))
        if (LLVMGetConstOpcode(address.base) == LLVMGetElementPtr) address.offset += offsets_of(address.base).constant;
    return address;
}

/// Passes over the arguments that take no room.
static unsigned next_argument(LLVMValueRef call, unsigned index) {
    while (index < LLVMGetNumArgOperands(call) && size_of(LLVMGetOperand(call, index)) == 0) index++;
    return index;
}

/// Returns the index after the fields of the struct that starts at `first`, or 0 if they do not fit the type.
static unsigned plan_struct(LLVMValueRef call, unsigned first, CXType type, int64_t *plan) {
    int64_t size = clang_Type_getSizeOf(type), end = 0;
    struct address start = address_of(LLVMGetOperand(call, first));
    unsigned index = first;
    for (; index < LLVMGetNumArgOperands(call); index = next_argument(call, index + 1)) {
        struct address field = address_of(LLVMGetOperand(call, index));
        int64_t offset = field.offset - start.offset;
        if (field.base != start.base || offset < end || offset >= size) break;
        end = offset + (int64_t)size_of(LLVMGetOperand(call, index));
        if (is_global_field(call, first)) plan[index] = index == first ? size : DROP;
    }
    return (int64_t)round_up((uint64_t)end, (uint64_t)clang_Type_getAlignOf(type)) == size ? index : 0;
}

static enum CXChildVisitResult take_first_child(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    *(CXCursor *)data = child;
    return CXChildVisit_Break;
}

/// Returns NULL if the call cannot have come from that expression.
static int64_t *plan_call(LLVMValueRef call, CXCursor expression) {
    CXCursor callee = clang_getNullCursor();
    clang_visitChildren(expression, take_first_child, &callee);
    CXType function = clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(callee)));
    if (function.kind != CXType_FunctionProto) return NULL;
    unsigned count = LLVMGetNumArgOperands(call);
    unsigned index = next_argument(call, LLVMCountParamTypes(LLVMGetCalledFunctionType(call)));
    int64_t *plan = allocate(count, sizeof *plan);
    for (int i = clang_getNumArgTypes(function); i < clang_Cursor_getNumArguments(expression); i++) {
        CXType type = clang_getCanonicalType(clang_getCursorType(clang_Cursor_getArgument(expression, (unsigned)i)));
        if (type.kind == CXType_Record && clang_Type_getSizeOf(type) == 0) continue;
        if (index >= count) return NULL;
        if (type.kind == CXType_Record)
            index = plan_struct(call, index, type, plan);
        else
            index = next_argument(call, index + (type.kind == CXType_Complex ? 2 : 1));
        if (index == 0) return NULL;
    }
    return index == count ? plan : NULL;
}

/// All the calls of one macro have the same position.
static enum CXChildVisitResult try_expression(CXCursor expression, CXCursor parent, CXClientData data) {
    (void)parent;
    if (expression.kind != CXCursor_CallExpr) return CXChildVisit_Recurse;
    struct search *search = data;
    unsigned line, column;
    clang_getPresumedLocation(clang_getRangeStart(clang_getCursorExtent(expression)), NULL, &line, &column);
    if (line != LLVMGetDebugLocLine(search->call) || column != LLVMGetDebugLocColumn(search->call))
        return CXChildVisit_Recurse;
    int64_t *plan = plan_call(search->call, expression);
    if (plan && search->plan && memcmp(plan, search->plan, LLVMGetNumArgOperands(search->call) * sizeof *plan) != 0)
        search->is_ambiguous = true;
    if (plan) search->plan = plan;
    return CXChildVisit_Recurse;
}

static void join_fields(LLVMValueRef call, CXTranslationUnit unit) {
    struct search search = {.call = call};
    if (unit) clang_visitChildren(clang_getTranslationUnitCursor(unit), try_expression, &search);
    if (!search.plan || search.is_ambiguous)
        ir_fatal(call, "with LLVM 23, this call must take its struct from a local variable, and not from a global");
    insert_before(call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (search.plan[i] == KEEP) continue;
        LLVMValueRef field = LLVMGetOperand(call, i), whole = LLVMGetPoison(LLVMArrayType2(ir_integer_type(8), 0));
        if (search.plan[i] != DROP) {
            LLVMTypeRef bytes = LLVMArrayType2(ir_integer_type(8), (uint64_t)search.plan[i]);
            whole = LLVMBuildLoad2(builder(), bytes, LLVMGetOperand(field, 0), "");
            LLVMSetAlignment(whole, LLVMGetAlignment(field));
        }
        LLVMSetOperand(call, i, whole);
    }
}

static bool passes_global_struct(LLVMValueRef call) {
    if (!LLVMIsACallInst(call)) return false;
    for (unsigned i = LLVMCountParamTypes(LLVMGetCalledFunctionType(call)); i < LLVMGetNumArgOperands(call); i++)
        if (is_global_field(call, i)) return true;
    return false;
}

void join_global_struct_arguments(const struct program *program, const struct source *source, LLVMModuleRef module) {
    if (!clang_folds_field_addresses()) return;
    set_layout(module);
    CXTranslationUnit unit = NULL;
    FOR_EACH_IN_MODULE(call, module) {
        if (!passes_global_struct(call)) continue;
        if (!unit) unit = parse_source(program, source);
        join_fields(call, unit);
    }
    clang_disposeTranslationUnit(unit);
}
