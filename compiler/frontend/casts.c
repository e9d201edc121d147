// In `*(long *)(bytes + i)`, where `bytes` is a declared array, clang takes the alignment from the array and not from
// the cast. So its sanitizer tests nothing, and in IR the access looks like one to a packed field. Under --checked such
// accesses are found in the source, and then in the IR by their lines and sizes.
#include "compiler/frontend/cursor.h"
#include "compiler/ir/builder.h"

static enum CXChildVisitResult take_child(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    *(CXCursor *)data = child;
    return CXChildVisit_Break;
}

static CXCursor first_operand(CXCursor expression) {
    CXCursor operand = clang_getNullCursor();
    clang_visitChildren(expression, take_child, &operand);
    return operand;
}

/// Whether a pointer is a cast, or an offset from one.
static bool comes_from_cast(CXCursor pointer) {
    while (pointer.kind == CXCursor_ParenExpr || pointer.kind == CXCursor_BinaryOperator)
        pointer = first_operand(pointer);
    return pointer.kind == CXCursor_CStyleCastExpr;
}

/// Whether the source asks for less alignment than the type usually has, by a typedef, a packed struct or a bit-field.
static bool is_underaligned(CXCursor expression) {
    CXType type = clang_getCursorType(expression);
    long long usual = clang_Type_getAlignOf(clang_getCanonicalType(type));
    if (clang_Type_getAlignOf(type) < usual) return true;
    if (expression.kind != CXCursor_MemberRefExpr) return false;
    CXCursor field = clang_getCursorReferenced(expression);
    CXType record = clang_getCursorType(first_operand(expression)), pointee = clang_getPointeeType(record);
    if (pointee.kind == CXType_Invalid) pointee = clang_getPointeeType(clang_getCanonicalType(record));
    return clang_Cursor_isBitField(field) || clang_Cursor_hasAttrs(field) ||
           clang_Type_getAlignOf(pointee.kind == CXType_Invalid ? record : pointee) < usual ||
           (usual > 0 && clang_Cursor_getOffsetOfField(field) / 8 % usual);
}

void note_cast_access(struct source *source, CXCursor expression, CXCursor parent, const char *function) {
    bool dereferences = expression.kind == CXCursor_ArraySubscriptExpr ||
                        clang_getCursorUnaryOperatorKind(expression) == CXUnaryOperator_Deref;
    if (!dereferences && expression.kind != CXCursor_MemberRefExpr) return;
    // A store has the line of its operator.
    struct line_range lines = lines_of(clang_isExpression(parent.kind) ? parent : expression, function);
    CXType type = clang_getCursorType(expression);
    if (is_underaligned(expression))
        APPEND(source->underaligned, source->underaligned_count) = lines;
    else if (dereferences && clang_Type_getAlignOf(type) > 1 && comes_from_cast(first_operand(expression)))
        APPEND(source->casts, source->cast_count) =
            (struct cast_access){lines, (uint64_t)clang_Type_getSizeOf(type), (unsigned)clang_Type_getAlignOf(type)};
}

static bool may_be_underaligned(const struct source *source, LLVMValueRef access) {
    for (size_t i = 0; i < source->underaligned_count; i++)
        if (is_on_lines(access, source->underaligned[i])) return true;
    return false;
}

/// Then the report follows from the offset, and not from where the array happens to lie.
static void align_variable(LLVMValueRef base, unsigned alignment) {
    bool is_own = LLVMIsAAllocaInst(base) || (LLVMIsAGlobalVariable(base) && !LLVMIsDeclaration(base));
    if (is_own && LLVMGetAlignment(base) < alignment) LLVMSetAlignment(base, alignment);
}

static void check_access(const struct source *source, const struct cast_access *cast, LLVMValueRef access) {
    bool stores = LLVMIsAStoreInst(access);
    if ((!stores && !LLVMIsALoadInst(access)) || !is_on_lines(access, cast->lines)) return;
    LLVMModuleRef module = LLVMGetGlobalParent(ir_function_of(access));
    LLVMTypeRef type = LLVMTypeOf(stores ? LLVMGetOperand(access, 0) : access);
    LLVMValueRef pointer = LLVMGetOperand(access, stores);
    if (LLVMGetAlignment(access) >= cast->alignment || ir_size_of(module, type) != cast->size ||
        LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type) != cast->alignment ||
        LLVMTypeOf(pointer) != ir_pointer_type(0) || may_be_underaligned(source, access))
        return;
    align_variable(ir_base_of(pointer), cast->alignment);
    insert_before(access);
    BUILD_CALL(SYMBOL_CHECK_POINTER, ir_void_type(), pointer, pointer, ir_i64(cast->size), ir_i64(cast->alignment),
               ir_make_string(module, ir_site(access)));
}

void check_cast_accesses(const struct source *source, LLVMModuleRef module) {
    for (const struct cast_access *cast = source->casts; cast < source->casts + source->cast_count; cast++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, cast->lines.function);
        if (function)
            FOR_EACH_INSTRUCTION(instruction, function) check_access(source, cast, instruction);
    }
}
