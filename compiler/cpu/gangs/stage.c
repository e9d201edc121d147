// The gangs' code is made in a copy of the module, where the layer's calls can have another meaning, and linked back.
#include "compiler/cpu/gangs/gangs.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

void cpu_mark_user_functions(LLVMModuleRef module) {
    // The library has no line table.
    FOR_EACH_FUNCTION(function, module)
        if (LLVMGetSubprogram(function)) ir_set_string_attribute(function, USER_FUNCTION_ATTRIBUTE, "");
}

/// Leaves the copy's functions and constants there to be inlined and folded, but the original's the ones that count.
static void refer_to_original(LLVMModuleRef copy) {
    FOR_EACH_FUNCTION(function, copy)
        if (!LLVMIsDeclaration(function)) LLVMSetLinkage(function, LLVMAvailableExternallyLinkage);
    FOR_EACH_GLOBAL(global, copy) {
        if (!LLVMIsGlobalConstant(global)) LLVMSetInitializer(global, NULL);
        LLVMSetLinkage(global, LLVMIsDeclaration(global) ? LLVMExternalLinkage : LLVMAvailableExternallyLinkage);
    }
}

/// The linker resolves no name to a local symbol, so those are external meanwhile.
static void link_back(LLVMModuleRef module, LLVMModuleRef copy) {
    struct value_set locals = {0};
    FOR_EACH_FUNCTION(function, module)
        if (ir_is_local(function)) value_set_add(&locals, function);
    FOR_EACH_GLOBAL(global, module)
        if (ir_is_local(global)) value_set_add(&locals, global);
    LLVMLinkage *linkages = allocate(locals.count, sizeof *linkages);
    for (size_t i = 0; i < locals.count; i++) {
        linkages[i] = LLVMGetLinkage(locals.items[i]);
        LLVMSetLinkage(locals.items[i], LLVMExternalLinkage);
    }
    if (LLVMLinkModules2(module, copy)) fatal("cannot link the vectorized kernels");
    for (size_t i = 0; i < locals.count; i++) LLVMSetLinkage(locals.items[i], linkages[i]);
    free(linkages);
    value_set_free(&locals);
}

/// Adds the twin_region, which loops over gangs.
static LLVMValueRef add_region_loop(const struct gang_kernel *kernel, size_t kernel_index, size_t number) {
    enum { WORKER, ARGUMENTS, FIRST, END, PARAMETER_COUNT };
    LLVMTypeRef pointer = ir_pointer_type(0), parameters[] = {pointer, pointer, pointer, pointer};
    LLVMValueRef body = vectorize_region(kernel, &kernel->regions[number]);
    LLVMValueRef loop =
        ir_add_function(LLVMGetGlobalParent(body), format_text("%s.region%zu", ir_name(kernel->function), number),
                        LLVMFunctionType(pointer, parameters, PARAMETER_COUNT, false));
    ir_add_attribute(loop, ARGUMENTS + 1, "noalias", 0);
    ir_add_attribute(loop, ARGUMENTS + 1, "readonly", 0);
    // This replaces the rows' tuning. A gang has no scalar loop to fall back on, so it keeps the processor's gathers.
    if (kernel->unit->has_avx512) ir_set_string_attribute(loop, "target-features", "-prefer-256-bit");
    insert_at_end(LLVMGetFirstBasicBlock(loop));
    LLVMBuildRet(builder(),
                 BUILD_CALL(CPU_RUN_GANGS, pointer, LLVMGetParam(loop, WORKER), LLVMGetParam(loop, ARGUMENTS),
                            LLVMGetParam(loop, FIRST), LLVMGetParam(loop, END), body, ir_i32((uint32_t)kernel_index),
                            ir_i32((uint32_t)number)));
    return loop;
}

static bool is_same_call(const struct region *a, const struct region *b) {
    return a->wait == b->wait && strcmp(ir_constant_string(a->site), ir_constant_string(b->site)) == 0;
}

/// Gives a twin_point.
static LLVMValueRef describe_point(const struct gang_kernel *kernel, size_t kernel_index, size_t number) {
    const struct region *region = &kernel->regions[number];
    uint32_t call = 0;
    if (number)
        for (call = 1; !is_same_call(&kernel->regions[call], region);) call++;
    LLVMValueRef fields[] = {add_region_loop(kernel, kernel_index, number),
                             number ? region->site : LLVMConstNull(ir_pointer_type(0)), ir_i32(region->wait),
                             ir_i32(call)};
    return LLVMConstStructInContext(ir_context(), fields, COUNT_OF(fields), false);
}

/// Exports the twin_gang_kernel.
static void export_kernel(const struct job *job, const struct gang_kernel *kernel, size_t index) {
    LLVMModuleRef module = LLVMGetGlobalParent(kernel->function);
    LLVMValueRef *points = new_values(kernel->region_count);
    for (size_t i = 0; i < kernel->region_count; i++) points[i] = describe_point(kernel, index, i);
    LLVMValueRef table = ir_make_constant(module, LLVMConstArray2(LLVMTypeOf(points[0]), points, kernel->region_count));
    LLVMValueRef fields[] = {table, ir_i32(kernel->unit->width), ir_i32((uint32_t)kernel->frame_size),
                             ir_i32((uint32_t)kernel->locals_size), ir_i32(kernel->polls)};
    LLVMValueRef contents = LLVMConstStructInContext(ir_context(), fields, COUNT_OF(fields), false);
    LLVMSetInitializer(LLVMAddGlobal(module, LLVMTypeOf(contents),
                                     format_text(TWIN_GANGS_PREFIX "%s", job->manifest->kernels[index].name)),
                       contents);
}

static void free_kernel(struct gang_kernel *kernel) {
    for (struct region *region = kernel->regions; region < kernel->regions + kernel->region_count; region++) {
        value_set_free(&region->blocks);
        value_set_free(&region->values);
        free(region->pending);
        free(region->is_join);
        free(region->shapes);
    }
    free(kernel->regions);
    free(kernel->slots);
}

void cpu_vectorize_gangs(struct job *job, const struct vector_unit *unit) {
    size_t count = job->manifest->kernel_count;
    bool is_needed = false;
    for (size_t i = 0; i < count; i++) is_needed |= needs_fibers(&job->manifest->kernels[i]);
    if (!is_needed) return;

    set_layout(job->module);
    LLVMModuleRef copy = LLVMCloneModule(job->module);
    refer_to_original(copy);
    struct gang_kernel *kernels = allocate(count, sizeof *kernels);
    for (size_t i = 0; i < count; i++) {
        if (!needs_fibers(&job->manifest->kernels[i])) continue;
        const char *name = format_text(CPU_THREAD_PREFIX "%s", job->manifest->kernels[i].name);
        kernels[i] = (struct gang_kernel){.unit = unit, .function = LLVMGetNamedFunction(copy, name)};
    }
    flatten_kernels(copy, kernels, count);
    for (size_t i = 0; i < count; i++) {
        struct gang_kernel *kernel = &kernels[i];
        if (kernel->function && cut_into_regions(kernel)) {
            find_shapes(kernel);
            lay_out_frame(kernel);
            export_kernel(job, kernel, i);
        }
        free_kernel(kernel);
    }
    free(kernels);
    link_back(job->module, copy);
}
