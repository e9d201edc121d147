// The functions through which the host runs a kernel.
#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"

#include <llvm-c/DebugInfo.h>

static LLVMValueRef add_procedure(struct job *job, const char *prefix, const char *name, LLVMTypeRef *types,
                                  unsigned count) {
    return ir_add_function(job->module, format_text("%s%s", prefix, name),
                           LLVMFunctionType(ir_void_type(), types, count, false));
}

/// Runs one thread: it unpacks the argument block and calls the kernel.
static LLVMValueRef add_thread_function(struct job *job, size_t index) {
    const struct manifest_kernel *kernel = &job->manifest->kernels[index];
    LLVMValueRef body = kernel_function(job, index);
    LLVMValueRef thread = add_procedure(job, CPU_THREAD_PREFIX, kernel->name, (LLVMTypeRef[]){ir_pointer_type(0)}, 1);
    ir_add_attribute(thread, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    insert_at_end(LLVMGetFirstBasicBlock(thread));
    LLVMValueRef *arguments = new_values(kernel->parameter_count);
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        arguments[i] = build_offset(LLVMGetParam(thread, 0), kernel->parameters[i].offset);
        if (!ir_byval_type(body, i))
            arguments[i] = LLVMBuildLoad2(builder(), LLVMTypeOf(LLVMGetParam(body, i)), arguments[i], "");
    }
    build_call_of(body, arguments);
    LLVMBuildRetVoid(builder());
    return thread;
}

/// A kernel keeps its lines and variables only when it is inlined into a function that has debug information too.
static void describe_caller(LLVMValueRef caller, LLVMValueRef call, LLVMMetadataRef kernel) {
    const char *name = ir_name(caller), *producer = "cgpu-cc";
    LLVMDIBuilderRef describer = LLVMCreateDIBuilder(LLVMGetGlobalParent(caller));
    LLVMMetadataRef file = LLVMDIScopeGetFile(kernel);
    LLVMDIBuilderCreateCompileUnit(describer, LLVMDWARFSourceLanguageC11, file, producer, strlen(producer), true, "", 0,
                                   0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "", 0, "", 0);
    unsigned line = LLVMDISubprogramGetLine(kernel);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(describer, file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(describer, file, name, strlen(name), "", 0, file, line, type,
                                                        false, true, line, LLVMDIFlagArtificial, true);
    LLVMSetSubprogram(caller, scope);
    LLVMInstructionSetDebugLoc(call, LLVMDIBuilderCreateDebugLocation(ir_context(), line, 0, scope, NULL));
    LLVMDIBuilderFinalize(describer);
    LLVMDisposeDIBuilder(describer);
}

static void add_run_function(struct job *job, size_t index) {
    enum { WORKER, ARGUMENTS, COUNT };
    const struct manifest_kernel *kernel = &job->manifest->kernels[index];
    LLVMValueRef thread = add_thread_function(job, index);
    LLVMValueRef run = add_procedure(job, TWIN_RUN_PREFIX, kernel->name,
                                     (LLVMTypeRef[]){ir_pointer_type(0), ir_pointer_type(0), ir_integer_type(32)}, 3);
    LLVMSetLinkage(run, LLVMExternalLinkage);
    // These let the loads of the arguments leave the loop over the threads.
    ir_add_attribute(run, ARGUMENTS + 1, "noalias", 0);
    ir_add_attribute(run, ARGUMENTS + 1, "readonly", 0);
    ir_add_attribute(run, ARGUMENTS + 1, "align", TWIN_ARGUMENT_ALIGNMENT);
    if (kernel->argument_size) ir_add_attribute(run, ARGUMENTS + 1, "dereferenceable", kernel->argument_size);
    insert_at_end(LLVMGetFirstBasicBlock(run));
    LLVMValueRef call =
        BUILD_CALL(CPU_RUN, ir_void_type(), LLVMGetParam(run, WORKER), LLVMGetParam(run, ARGUMENTS),
                   needs_fibers(kernel) ? ir_i32(1) : LLVMGetParam(run, COUNT), thread, ir_i32((uint32_t)index));
    LLVMBuildRetVoid(builder());
    LLVMMetadataRef description = LLVMGetSubprogram(kernel_function(job, index));
    if (description) describe_caller(run, call, description);
}

static void add_declare_function(struct job *job, size_t index) {
    LLVMValueRef declare = add_procedure(job, TWIN_DECLARE_PREFIX, job->manifest->kernels[index].name,
                                         (LLVMTypeRef[]){ir_pointer_type(0)}, 1);
    LLVMSetLinkage(declare, LLVMExternalLinkage);
    insert_at_end(LLVMGetFirstBasicBlock(declare));
    struct value_set reached = ir_reachable(kernel_function(job, index));
    for (size_t i = 0; i < reached.count; i++) {
        LLVMValueRef variable = reached.items[i];
        if (ir_is_shared(variable))
            BUILD_CALL(CPU_DECLARE_SHARED, ir_void_type(), LLVMGetParam(declare, 0), variable,
                       ir_i64(ir_size_of(job->module, LLVMGlobalGetValueType(variable))),
                       ir_make_string(job->module, source_name(ir_name(variable))));
    }
    LLVMBuildRetVoid(builder());
    value_set_free(&reached);
}

void cpu_add_entry_points(struct job *job) {
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        LLVMValueRef body = kernel_function(job, i);
        add_run_function(job, i);
        if (job->manifest->checked) add_declare_function(job, i);
        LLVMSetLinkage(body, LLVMInternalLinkage);
        if (!ir_has_attribute(body, "noinline")) ir_add_attribute(body, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
}
