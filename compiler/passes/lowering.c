#include "compiler/passes/lowering.h"
#include "compiler/ir/builder.h"

#include <llvm-c/Target.h>
#include <stdlib.h>

LLVMValueRef kernel_function(const struct job *job, size_t index) {
    return LLVMGetNamedFunction(job->module, job->manifest->kernels[index].name);
}

void for_each_owned_function(struct job *job, void (*action)(struct job *job, LLVMValueRef function, size_t kernel)) {
    struct value_set seen = {0};
    size_t *owners = NULL, count = 0;
    for (size_t kernel = 0; kernel < job->manifest->kernel_count; kernel++) {
        struct value_set reached = ir_reachable(kernel_function(job, kernel));
        for (size_t i = 0; i < reached.count; i++) {
            if (value_set_add(&seen, reached.items[i]))
                APPEND(owners, count) = kernel;
            else if (owners)
                owners[value_set_find(&seen, reached.items[i])] = SIZE_MAX;
        }
        value_set_free(&reached);
    }
    for (size_t i = 0; i < count; i++)
        if (owners[i] != SIZE_MAX && LLVMIsAFunction(seen.items[i])) action(job, seen.items[i], owners[i]);
    value_set_free(&seen);
    free(owners);
}

static uint64_t end_after(uint64_t end, uint64_t size, uint64_t alignment) {
    return (alignment ? round_up(end, alignment) : end) + size;
}

static uint64_t frame_size(LLVMModuleRef module, LLVMValueRef function) {
    enum { CALL_OVERHEAD = 128 };
    uint64_t size = 0;
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (LLVMIsAAllocaInst(instruction)) {
            uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
            size = end_after(size, count * ir_size_of(module, LLVMGetAllocatedType(instruction)),
                             LLVMGetAlignment(instruction));
        }
    }
    if (LLVMIsDeclaration(function) || !ir_is_local(function)) return size;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (ir_byval_type(function, i)) size += ir_size_of(module, ir_byval_type(function, i));
    return size + CALL_OVERHEAD;
}

void measure_kernels(struct job *job, unsigned shared_address_space) {
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        struct manifest_kernel *kernel = &job->manifest->kernels[i];
        struct value_set reached = ir_reachable(kernel_function(job, i));
        uint64_t shared = 0, private = 0;
        for (size_t j = 0; j < reached.count; j++) {
            LLVMValueRef value = reached.items[j];
            if (LLVMIsAFunction(value))
                private += frame_size(job->module, value);
            else if (ir_is_shared(value) ||
                     (shared_address_space && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == shared_address_space))
                shared =
                    end_after(shared, ir_size_of(job->module, LLVMGlobalGetValueType(value)), LLVMGetAlignment(value));
        }
        if (shared > INT32_MAX || private > INT32_MAX)
            fatal_at(definition_site(kernel->name), "the kernel '%s' has more than 2 GiB of %s variables", kernel->name,
                     shared > INT32_MAX ? "shared" : "local");
        kernel->shared_size = (uint32_t)shared;
        kernel->private_size = (uint32_t)private;
        value_set_free(&reached);
    }
}

static void fold_kernel_index(struct job *job, LLVMValueRef function, size_t kernel) {
    LLVMValueRef query = LLVMGetNamedFunction(job->module, SYMBOL_KERNEL_INDEX);
    FOR_EACH_INSTRUCTION(instruction, function)
        if (ir_callee(instruction) == query) ir_replace(instruction, ir_i32((uint32_t)kernel));
}

LLVMValueRef lower_kernel_index(struct job *job, unsigned address_space) {
    LLVMValueRef query = LLVMGetNamedFunction(job->module, SYMBOL_KERNEL_INDEX), variable = NULL;
    if (!query) return NULL;
    for_each_owned_function(job, fold_kernel_index);
    if (LLVMGetFirstUse(query)) {
        variable =
            LLVMAddGlobalInAddressSpace(job->module, ir_integer_type(32), "__cgpu_running_kernel", address_space);
        LLVMSetInitializer(variable, LLVMGetUndef(ir_integer_type(32)));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetAlignment(variable, sizeof(uint32_t));
    }
    // Every thread stores the same value before it reads, so no barrier is needed.
    for (size_t i = 0; variable && i < job->manifest->kernel_count; i++) {
        struct value_set reached = ir_reachable(kernel_function(job, i));
        if (value_set_find(&reached, query) >= 0) {
            insert_at_entry(kernel_function(job, i));
            LLVMBuildStore(builder(), ir_i32((uint32_t)i), variable);
        }
        value_set_free(&reached);
    }
    FOR_EACH_USE(use, query) {
        insert_before(LLVMGetUser(use));
        ir_replace(LLVMGetUser(use), LLVMBuildLoad2(builder(), ir_integer_type(32), variable, ""));
    }
    LLVMDeleteFunction(query);
    return variable;
}

static void hide(LLVMValueRef global) {
    if (!ir_is_local(global) || LLVMIsDeclaration(global)) return;
    char *name =
        format_text("%s%s", starts_with(ir_name(global), RESERVED_PREFIX) ? "" : LOCAL_PREFIX, ir_name(global));
    for (char *c = name; *c; c++)
        if (!strchr(IDENTIFIER_CHARACTERS, *c)) *c = '_';
    ir_rename(global, name);
}

void hide_internal_symbols(struct job *job) {
    FOR_EACH_FUNCTION(function, job->module) {
        if (starts_with(ir_name(function), SUPPORT_PREFIX)) LLVMSetLinkage(function, LLVMInternalLinkage);
        hide(function);
    }
    FOR_EACH_GLOBAL(global, job->module) hide(global);
}

void optimize(struct job *job, LLVMTargetMachineRef machine, bool vectorize) {
    ir_run_passes(job->module, format_text("default<O%d>", job->optimization ? job->optimization : 1), machine,
                  vectorize);
    remove_empty_assembly(job->module, true);
    lower_bfloat_conversions(job->module);
}
