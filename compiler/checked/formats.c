// What printf, scanf and their families read and write depends on the format, and the library's own accesses are not
// checked. So the caller goes through the same memory first:
//
//     sprintf(to, "%s", name);     ->     read_string(name); mark(to, snprintf(NULL, 0, "%s", name) + 1); sprintf(...);
//     scanf("%s", to);             ->     mark(to, measure_scanf("%s", 0)); scanf(...);
#include "common/conversion.h"
#include "compiler/checked/checked.h"

enum { NO_ARGUMENT = -1 };

static const struct formatter {
    const char *name;
    int text, buffer, size; ///< The arguments that are the format or a plain string, the destination and its size.
    const char *measure;    ///< The function that gives the length of what is written.
} formatters[] = {
    {"puts", 0, NO_ARGUMENT, NO_ARGUMENT, NULL},    {"fputs", 0, NO_ARGUMENT, NO_ARGUMENT, NULL},
    {"printf", 0, NO_ARGUMENT, NO_ARGUMENT, NULL},  {"fprintf", 1, NO_ARGUMENT, NO_ARGUMENT, NULL},
    {"vprintf", 0, NO_ARGUMENT, NO_ARGUMENT, NULL}, {"vfprintf", 1, NO_ARGUMENT, NO_ARGUMENT, NULL},
    {"sprintf", 1, 0, NO_ARGUMENT, "snprintf"},     {"snprintf", 2, 0, 1, "snprintf"},
    {"vsprintf", 1, 0, NO_ARGUMENT, "vsnprintf"},   {"vsnprintf", 2, 0, 1, "vsnprintf"},
};

static const struct scanner {
    const char *name;
    unsigned fixed; ///< The arguments that come before the pointers, or before their list. The last is the format.
    /// One of these. The first takes those and a pointer's number, and the second takes what the scanner does.
    const char *measure, *check;
} scanners[] = {
    {"scanf", 1, SYMBOL_MEASURE_SCANF, NULL},   {"vscanf", 1, NULL, SYMBOL_CHECK_VSCANF},
    {"fscanf", 2, SYMBOL_MEASURE_FSCANF, NULL}, {"vfscanf", 2, NULL, SYMBOL_CHECK_VFSCANF},
    {"sscanf", 2, SYMBOL_MEASURE_SSCANF, NULL}, {"vsscanf", 2, NULL, SYMBOL_CHECK_VSSCANF},
};

/// A negative `precision` is no limit, as in printf.
static void read_string(LLVMValueRef string, LLVMValueRef precision) {
    if (LLVMTypeOf(string) != ir_pointer_type(0) || ir_constant_string(string)) return;
    BUILD_CALL(SYMBOL_READ_STRING, ir_void_type(), string, build_resize_signed(precision, 64));
}

static void read_arguments(LLVMValueRef call, const char *format, unsigned next) {
    while ((format = strchr(format, '%'))) {
        struct conversion conversion;
        format = conversion_read(format + 1, &conversion);
        bool takes_precision = conversion.precision == CONVERSION_FROM_ARGUMENT;
        next += (conversion.width == CONVERSION_FROM_ARGUMENT) + takes_precision;
        enum conversion_argument wanted = conversion_argument(&conversion);
        if (wanted == ARGUMENT_NONE) continue;
        if (next >= LLVMGetNumArgOperands(call)) return;
        LLVMValueRef precision =
            takes_precision ? LLVMGetOperand(call, next - 1) : ir_i32((uint32_t)conversion.precision);
        if (wanted == ARGUMENT_STRING && conversion.bytes != 8 && kind_of(precision) == LLVMIntegerTypeKind)
            read_string(LLVMGetOperand(call, next), precision);
        next++;
    }
}

static void mark_output(LLVMValueRef call, const struct formatter *formatter) {
    LLVMModuleRef module = LLVMGetGlobalParent(ir_function_of(call));
    LLVMValueRef own = LLVMGetNamedFunction(module, formatter->measure);
    if (own && !LLVMIsDeclaration(own)) return;
    bool is_variadic = LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call));
    LLVMTypeRef pointer = ir_pointer_type(0), parameters[] = {pointer, ir_integer_type(64), pointer, pointer};
    LLVMTypeRef type = LLVMFunctionType(word_type(), parameters, COUNT_OF(parameters) - is_variadic, is_variadic);
    unsigned count = 0;
    LLVMValueRef *arguments = new_values(LLVMGetNumArgOperands(call) + 2);
    arguments[count++] = LLVMConstNull(pointer);
    arguments[count++] = ir_i64(0);
    for (unsigned i = (unsigned)formatter->text; i < LLVMGetNumArgOperands(call); i++)
        arguments[count++] = LLVMGetOperand(call, i);
    LLVMValueRef measure = LLVMGetOrInsertFunction(module, formatter->measure, strlen(formatter->measure), type);
    LLVMValueRef length = LLVMBuildCall2(builder(), type, measure, arguments, count, "");
    LLVMValueRef size = build_with(LLVMAdd, build_resize_signed(length, 64), 1);
    if (formatter->size != NO_ARGUMENT)
        size = build_intrinsic("llvm.umin",
                               (LLVMValueRef[]){size, build_resize(LLVMGetOperand(call, formatter->size), 64)}, 2);
    add_mark(call, LLVMGetOperand(call, formatter->buffer), size, true);
}

static bool is_known_to_fit(LLVMValueRef call, const struct formatter *formatter) {
    if (formatter->size == NO_ARGUMENT) return false;
    LLVMValueRef size = LLVMGetOperand(call, formatter->size);
    return LLVMIsNull(size) || variable_holding(LLVMGetOperand(call, formatter->buffer), size);
}

static void mark_format(LLVMValueRef call, const struct formatter *formatter) {
    if (!LLVMIsDeclaration(ir_callee(call)) || LLVMGetNumArgOperands(call) <= (unsigned)formatter->text) return;
    insert_before(call);
    LLVMValueRef text = LLVMGetOperand(call, formatter->text);
    read_string(text, ir_i32(UINT32_MAX));
    if (ir_constant_string(text) && LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call)))
        read_arguments(call, ir_constant_string(text), (unsigned)formatter->text + 1);
    if (formatter->measure && !is_known_to_fit(call, formatter)) mark_output(call, formatter);
}

static void mark_scan(LLVMValueRef call, const struct scanner *scanner) {
    unsigned fixed = scanner->fixed, count = LLVMGetNumArgOperands(call);
    if (!LLVMIsDeclaration(ir_callee(call)) || count <= fixed) return;
    LLVMValueRef *arguments = new_values(fixed + 1);
    for (unsigned i = 0; i <= fixed; i++) {
        arguments[i] = LLVMGetOperand(call, i);
        if (LLVMTypeOf(arguments[i]) != ir_pointer_type(0)) return;
    }
    insert_before(call);
    read_string(arguments[fixed - 1], ir_i32(UINT32_MAX));
    if (scanner->check) build_call(scanner->check, ir_void_type(), arguments, fixed + 1);
    for (unsigned i = fixed; scanner->measure && i < count; i++) {
        arguments[fixed] = ir_i32(i - fixed);
        LLVMValueRef size = build_call(scanner->measure, ir_integer_type(64), arguments, fixed + 1);
        add_mark(call, LLVMGetOperand(call, i), size, true);
    }
}

void mark_formats(LLVMModuleRef module) {
    FOR_EACH_IN_MODULE(instruction, module) {
        for (size_t i = 0; i < COUNT_OF(scanners); i++)
            if (ir_calls(instruction, scanners[i].name)) mark_scan(instruction, &scanners[i]);
        for (size_t i = 0; i < COUNT_OF(formatters); i++)
            if (ir_calls(instruction, formatters[i].name)) mark_format(instruction, &formatters[i]);
    }
}
