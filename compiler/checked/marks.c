// Marks the accesses of the user's code, and those that the library makes for it. A string function is inlined and
// marked like the user's own loop, so it is checked as far as it really reads, and under its caller's line.
#include "compiler/checked/checked.h"

#include <llvm-c/DebugInfo.h>

#define STRING_FUNCTIONS                                                                                          \
    "bcmp,memccpy,memchr,memcmp,memmem,mempcpy,memrchr,stpcpy,stpncpy,strcasecmp,strcat,strchr,strchrnul,strcmp," \
    "strcoll,strcpy,strcspn,strdup,strlcat,strlcpy,strlen,strncasecmp,strncat,strncmp,strncpy,strndup,strnlen,"   \
    "strpbrk,strrchr,strsep,strspn,strstr,strtok,strtok_r,strxfrm,atoi,atol,atoll,strtol,strtoll,strtoul,"        \
    "strtoull,strtoimax,strtoumax," SYMBOL_READ_STRING "," SYMBOL_CHECK_VSCANF "," SYMBOL_CHECK_VFSCANF           \
    "," SYMBOL_CHECK_VSSCANF

/// The library's other functions use a range that their arguments give: `bytes`, times those that `factors` has bits
/// for.
static const struct range {
    const char *functions;
    unsigned pointer;
    bool writes;
    unsigned bytes, factors;
} ranges[] = {
    {"memcpy,memmove," SYMBOL_MEMCPY "," SYMBOL_MEMMOVE, 1, false, 1, 1 << 2},
    {"memcpy,memmove,memset," SYMBOL_MEMCPY "," SYMBOL_MEMMOVE "," SYMBOL_MEMSET, 0, true, 1, 1 << 2},
    {"qsort,fread", 0, true, 1, 1 << 1 | 1 << 2},
    {"fgets", 0, true, 1, 1 << 1},
    {"fwrite", 0, false, 1, 1 << 1 | 1 << 2},
    {SYMBOL_COPY_ASYNC, 1, false, 16, 0},
    {SYMBOL_COPY_ASYNC "," SYMBOL_STORE_UINT4 "," SYMBOL_STORE_FLOAT4, 0, true, 16, 0},
    {SYMBOL_LOAD_UINT4 "," SYMBOL_LOAD_FLOAT4, 0, false, 16, 0},
    {SYMBOL_MEASURE_FSCANF "," SYMBOL_MEASURE_SSCANF, 1, false, 1, 0}, // So that the whole scanner is not inlined.
    {SYMBOL_WILL_READ, 0, false, 1, 1 << 1},
    {SYMBOL_WILL_WRITE, 0, true, 1, 1 << 1},
    {SYMBOL_ATOMIC_MIN_HALF "," SYMBOL_ATOMIC_MAX_HALF, 0, true, 2, 0},
    {SYMBOL_ATOMIC_MIN_BFLOAT "," SYMBOL_ATOMIC_MAX_BFLOAT, 0, true, 2, 0},
    {SYMBOL_ATOMIC_MIN_FLOAT "," SYMBOL_ATOMIC_MAX_FLOAT, 0, true, 4, 0},
    {SYMBOL_ATOMIC_MIN_DOUBLE "," SYMBOL_ATOMIC_MAX_DOUBLE, 0, true, 8, 0},
    {"frexp,frexpf,lgamma_r,lgammaf_r,modff,sincosf", 1, true, 4, 0},
    {"remquo,remquof,sincosf", 2, true, 4, 0},
    {"modf,sincos", 1, true, 8, 0},
    {"sincos", 2, true, 8, 0},
};

bool is_user_function(LLVMValueRef function) {
    return !LLVMIsDeclaration(function) && !LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                                          LIBRARY_ATTRIBUTE, strlen(LIBRARY_ATTRIBUTE));
}

static bool is_library_function(LLVMValueRef function) {
    return function && !LLVMIsDeclaration(function) && !is_user_function(function);
}

/// A function whose address is taken may gain a parameter, and the library's must stay as they are.
static void add_thunk(LLVMValueRef function) {
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    LLVMValueRef thunk =
        ir_add_function(LLVMGetGlobalParent(function), format_text("%s through a pointer", ir_name(function)), type);
    ir_replace_address(function, thunk);

    LLVMValueRef *arguments = new_values(LLVMCountParams(thunk));
    LLVMGetParams(thunk, arguments);
    for (unsigned index = 0; index <= LLVMCountParams(thunk); index++) ir_copy_attributes(function, thunk, index);
    insert_at_end(LLVMGetFirstBasicBlock(thunk));
    LLVMValueRef result = build_call_of(function, arguments);
    LLVMBuildRet(builder(), LLVMGetReturnType(type) == ir_void_type() ? NULL : result);
}

static bool is_from_library(const struct job *job, LLVMValueRef function) {
    return !LLVMIsDeclaration(function) && !LLVMGetSubprogram(function) &&
           !manifest_find_kernel(job->manifest, ir_name(function));
}

/// Later stages find the library's functions by name, so it must not be inlined yet. lower_marks undoes this.
static void hold_library(struct job *job) {
    // What the library's questions about the build have ruled out must not count among a kernel's needs.
    FOR_EACH_FUNCTION(function, job->module)
        if (is_from_library(job, function)) ir_run_function_passes(function, "sroa,simplifycfg");
    ir_run_passes(job->module, "globaldce", NULL, false);
    struct value_set library = {0};
    FOR_EACH_FUNCTION(function, job->module)
        if (is_from_library(job, function)) value_set_add(&library, function);
    for (size_t i = 0; i < library.count; i++) {
        LLVMValueRef function = library.items[i];
        if (ir_is_address_taken(function)) add_thunk(function);
        const char *inlining = ir_has_attribute(function, "alwaysinline") ? "alwaysinline"
                               : ir_has_attribute(function, "noinline")   ? "noinline"
                                                                          : "";
        ir_set_string_attribute(function, LIBRARY_ATTRIBUTE, inlining);
        for (const char *const *name = (const char *const[]){"alwaysinline", "optsize", "minsize", NULL}; *name; name++)
            ir_remove_attribute(function, LLVMAttributeFunctionIndex, *name);
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
    }
    value_set_free(&library);
}

static bool has_range(LLVMValueRef function) {
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (is_any_of(ir_name(function), ranges[i].functions)) return true;
    return false;
}

static bool takes_pointer(LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (kind_of(LLVMGetParam(function, i)) == LLVMPointerTypeKind) return true;
    return false;
}

/// With the functions that they hand their pointers to.
static struct value_set find_string_functions(LLVMModuleRef module) {
    struct value_set found = {0};
    FOR_EACH_FUNCTION(function, module)
        if (is_library_function(function) && is_any_of(ir_name(function), STRING_FUNCTIONS))
            value_set_add(&found, function);
    for (size_t i = 0; i < found.count; i++) {
        FOR_EACH_INSTRUCTION(instruction, found.items[i]) {
            LLVMValueRef callee = ir_callee(instruction);
            if (is_library_function(callee) && takes_pointer(callee) && !has_range(callee))
                value_set_add(&found, callee);
        }
    }
    return found;
}

/// Returns whether there was a call to inline.
static bool inline_string_calls(LLVMModuleRef module) {
    struct value_set functions = find_string_functions(module);
    LLVMAttributeRef always = LLVMCreateEnumAttribute(ir_context(), ir_attribute_kind("alwaysinline"), 0);
    bool found = false;
    for (size_t i = 0; i < functions.count; i++) {
        FOR_EACH_USE(use, functions.items[i]) {
            LLVMValueRef call = LLVMGetUser(use);
            if (ir_callee(call) != functions.items[i] || !is_user_function(ir_function_of(call)) ||
                LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, ir_attribute_kind("alwaysinline")))
                continue;
            LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, always);
            found = true;
        }
    }
    value_set_free(&functions);
    if (found) ir_run_passes(module, "always-inline", NULL, false);
    return found;
}

void add_mark(LLVMValueRef access, LLVMValueRef pointer, LLVMValueRef size, bool writes) {
    if (LLVMTypeOf(pointer) != ir_pointer_type(0) || LLVMTypeOf(ir_base_of(pointer)) != ir_pointer_type(0)) return;
    insert_before(access);
    LLVMValueRef site = ir_make_string(LLVMGetGlobalParent(ir_function_of(access)), ir_site(access));
    BUILD_CALL(MARK, ir_void_type(), pointer, build_resize(size, 64), ir_i32(writes), site);
}

static void mark_unless_safe(LLVMValueRef access, unsigned pointer, LLVMValueRef size, bool writes) {
    if (!variable_holding(LLVMGetOperand(access, pointer), size))
        add_mark(access, LLVMGetOperand(access, pointer), size, writes);
}

static void mark_value(LLVMValueRef access, unsigned pointer, LLVMTypeRef type, bool writes) {
    mark_unless_safe(access, pointer, ir_i64(LLVMStoreSizeOfType(layout(), type)), writes);
}

static void mark_range(LLVMValueRef call, const struct range *range) {
    insert_before(call);
    LLVMValueRef size = NULL;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (!(range->factors >> i & 1)) continue;
        LLVMValueRef factor = build_resize(LLVMGetOperand(call, i), 64);
        size = size ? build(LLVMMul, size, factor) : factor;
    }
    mark_unless_safe(call, range->pointer, size ? size : ir_i64(range->bytes), range->writes);
}

static void mark_call(LLVMValueRef call) {
    if (LLVMIsAMemIntrinsic(call)) {
        if (!LLVMIsAMemSetInst(call)) mark_unless_safe(call, 1, LLVMGetOperand(call, 2), false);
        mark_unless_safe(call, 0, LLVMGetOperand(call, 2), true);
        return;
    }
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMAttributeRef copied = LLVMGetCallSiteEnumAttribute(call, i + 1, ir_attribute_kind("byval"));
        if (copied) mark_value(call, i, LLVMGetTypeAttributeValue(copied), false);
    }
    for (size_t i = 0; is_library_function(ir_callee(call)) && i < COUNT_OF(ranges); i++)
        if (is_any_of(ir_name(ir_callee(call)), ranges[i].functions)) mark_range(call, &ranges[i]);
}

static void mark_instruction(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction))
        mark_value(instruction, 0, LLVMTypeOf(instruction), false);
    else if (LLVMIsAStoreInst(instruction))
        mark_value(instruction, 1, LLVMTypeOf(LLVMGetOperand(instruction, 0)), true);
    else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
        mark_value(instruction, 0, LLVMTypeOf(LLVMGetOperand(instruction, 1)), true);
    else if (LLVMIsACallInst(instruction))
        mark_call(instruction);
    else if (LLVMIsAGetElementPtrInst(instruction))
        LLVMGEPSetNoWrapFlags(instruction, 0); // Or the optimizer could assume what is to be checked.
}

void mark_accesses(struct job *job) {
    if (!job->manifest->checked) return;
    hold_library(job);
    while (inline_string_calls(job->module)) continue;
    FOR_EACH_FUNCTION(function, job->module)
        if (is_user_function(function))
            FOR_EACH_INSTRUCTION(instruction, function) mark_instruction(instruction);
}
