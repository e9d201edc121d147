// Lanes that reach one warp call through different calls of its function do not make "the same call together": AMD and
// Vulkan run the two sides of a branch apart. To find that, each such function gets a hash of the calls that led to it,
// as if it were a parameter, and the lanes compare theirs.
//
//     if (odd) a = sum(x);               if (odd) path = mix(own, 1), a = sum(x);
//     else b = sum(y);           ->      else path = mix(own, 2), b = sum(y);
#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/call_graph.h"

static const char *const warp_calls[] = {WARP_CALL_SYMBOLS};

static bool is_warp_function(LLVMValueRef function) {
    for (size_t i = 0; function && i < COUNT_OF(warp_calls); i++)
        if (strcmp(ir_name(function), warp_calls[i]) == 0) return true;
    return false;
}

/// The callee reads it first of all, before another fiber can run.
static LLVMValueRef add_hidden_parameter(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
    LLVMValueRef variable = LLVMAddGlobal(module, type, name);
    LLVMSetInitializer(variable, LLVMConstNull(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    return variable;
}

void cpu_check_call_paths(struct job *job) {
    if (!job->manifest->checked) return;
    const int64_t odd_multiplier = 0x2545f4914f6cdd1d;
    struct value_set warp_functions = {0};
    FOR_EACH_FUNCTION(function, job->module)
        if (is_warp_function(function)) value_set_add(&warp_functions, function);
    struct callers callers = find_callers(warp_functions);
    LLVMValueRef path = add_hidden_parameter(job->module, BUILTIN_PREFIX "call_path", ir_integer_type(64));
    LLVMValueRef report = add_hidden_parameter(job->module, BUILTIN_PREFIX "call_report", ir_pointer_type(0));
    int64_t number = 0;
    for (size_t i = 0; i < callers.functions.count; i++) {
        LLVMValueRef function = callers.functions.items[i];
        if (LLVMIsDeclaration(function)) continue;
        bool is_kernel = manifest_find_kernel(job->manifest, ir_name(function));
        insert_at_entry(function);
        LLVMValueRef own_path = is_kernel ? ir_i64(0) : LLVMBuildLoad2(builder(), ir_integer_type(64), path, "");
        LLVMValueRef own_report = is_kernel ? NULL : LLVMBuildLoad2(builder(), ir_pointer_type(0), report, "");
        FOR_EACH_INSTRUCTION(call, function) {
            if (is_warp_function(ir_callee(call))) {
                LLVMValueRef site = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
                if (!is_kernel) {
                    insert_before(call);
                    BUILD_CALL(CPU_CHECK_CALL_PATH, ir_void_type(), own_path, own_report, site);
                }
            } else if (leads_to(&callers, call)) {
                insert_before(call);
                LLVMBuildStore(builder(), build_with(LLVMAdd, build_with(LLVMMul, own_path, odd_multiplier), ++number),
                               path);
                const char *text = format_text("the lanes of a warp reach this warp call through different calls, "
                                               "and this one through %s",
                                               ir_site(call));
                LLVMBuildStore(builder(), ir_make_string(job->module, text), report);
            }
        }
    }
    value_set_free(&callers.functions);
}
