// Stacks whose depth the compiler cannot know: recursion, and calls through pointers.
//
// A thread that overruns its stack writes over another wave's, and HIP 5 provides only what the kernel's descriptor
// asks for. So such a kernel asks for a default stack plus some headroom, and its checks fail within the headroom of
// the end. The headroom must hold the frames between two checks, whose sizes are known only once code is generated.
#include "compiler/amdgcn/amdgcn.h"
#include "compiler/ir/builder.h"

#include <stdlib.h>

enum { FIRST_HEADROOM = 1024 };
#define RESERVER_NAME "__cgpu_reserve_stack"
#define CHAIN_SUFFIX ".private_seg_size"

/// A function that does nothing with a frame of `size` bytes. Its callers' descriptors count that frame.
static void add_reserver(LLVMModuleRef module, uint64_t size) {
    LLVMValueRef reserver = LLVMAddFunction(module, RESERVER_NAME, LLVMFunctionType(ir_void_type(), NULL, 0, false));
    LLVMSetLinkage(reserver, LLVMInternalLinkage);
    ir_add_attribute(reserver, LLVMAttributeFunctionIndex, "norecurse", 0);
    amdgcn_set_attributes(reserver);
    insert_at_end(ir_add_block(reserver));
    LLVMValueRef frame = LLVMBuildAlloca(builder(), LLVMArrayType2(ir_integer_type(8), size), "");
    LLVMSetVolatile(LLVMBuildLoad2(builder(), ir_integer_type(8), frame, ""), true);
    LLVMBuildRetVoid(builder());
}

static void provide_headroom(LLVMModuleRef module, const struct value_set *kernels, uint32_t headroom) {
    LLVMValueRef builtin = LLVMGetNamedFunction(module, AMDGCN_STACK_HEADROOM);
    if (builtin)
        FOR_EACH_USE(use, builtin) ir_replace(LLVMGetUser(use), ir_i32(headroom));
    add_reserver(module, (uint64_t)MANIFEST_HIP_STACK_SIZE + headroom);
    for (size_t i = 0; i < kernels->count; i++) {
        insert_at_entry(LLVMGetNamedFunction(module, ir_name(kernels->items[i])));
        build_call(RESERVER_NAME, ir_void_type(), NULL, 0);
    }
}

struct chains {
    LLVMModuleRef module;
    struct value_set functions; ///< Those that can run on a stack of unknown depth.
    struct value_set hidden;    ///< Calls that the code generator does not follow, and that no check follows.
    struct chain {
        uint64_t size;  ///< Bytes for a function and all that it calls by name, with no recursion.
        uint64_t depth; ///< The same with the hidden calls, once `is_measured`.
        bool is_measured;
    } *items;
};

/// The code generator has a symbol for each function's deepest chain, which is now kept in the object.
static void keep_chain_symbol(LLVMValueRef function) {
    LLVMSetLinkage(function, LLVMExternalLinkage);
    LLVMSetVisibility(function, LLVMHiddenVisibility);
    char *symbol = format_text("%s" CHAIN_SUFFIX, ir_name(function)), *directive = format_text(".hidden %s", symbol);
    if (llvm_keeps_resource_symbols_private()) directive = format_text("%s\n.set %s, .L%s", directive, symbol, symbol);
    LLVMAppendModuleInlineAsm(LLVMGetGlobalParent(function), directive, strlen(directive));
}

static void add_functions_below(struct chains *chains, LLVMValueRef kernel) {
    struct value_set reached = ir_reachable(kernel);
    for (size_t i = 0; i < reached.count; i++) {
        LLVMValueRef function = LLVMIsAFunction(reached.items[i]);
        if (!function || LLVMIsDeclaration(function)) continue;
        if (function != kernel && value_set_add(&chains->functions, function)) keep_chain_symbol(function);
    }
    value_set_free(&reached);
}

static void note_chain(void *state, const char *name, uint64_t value, const char *contents) {
    (void)contents;
    struct chains *chains = state;
    if (!ends_with(name, CHAIN_SUFFIX)) return;
    LLVMValueRef function = LLVMGetNamedFunctionWithLength(chains->module, name, strlen(name) - strlen(CHAIN_SUFFIX));
    ptrdiff_t index = value_set_find(&chains->functions, function);
    if (index >= 0) chains->items[index].size = value;
}

static uint64_t measure_chain(struct chains *chains, size_t index) {
    struct chain *own = &chains->items[index];
    if (own->is_measured) return own->depth;
    own->is_measured = true;
    uint64_t counted = 0, below = 0;
    FOR_EACH_INSTRUCTION(call, chains->functions.items[index]) {
        bool is_hidden = value_set_find(&chains->hidden, call) >= 0;
        ptrdiff_t callee = value_set_find(&chains->functions, is_hidden ? amdgcn_hidden_callee(call) : ir_callee(call));
        if (callee < 0 || (size_t)callee == index) continue;
        uint64_t depth = measure_chain(chains, (size_t)callee);
        if (depth > below) below = depth;
        if (!is_hidden && chains->items[callee].size > counted) counted = chains->items[callee].size;
    }
    own->depth = own->size + (below > counted ? below - counted : 0);
    return own->depth;
}

static uint64_t deepest_chain(struct chains *chains, const struct text *object) {
    chains->items = allocate(chains->functions.count, sizeof *chains->items);
    amdgcn_visit_symbols(object, note_chain, chains);
    uint64_t deepest = 0;
    for (size_t i = 0; i < chains->functions.count; i++) {
        uint64_t depth = chains->hidden.count ? measure_chain(chains, i) : chains->items[i].size;
        if (depth > deepest) deepest = depth;
    }
    free(chains->items);
    return deepest;
}

// LLVM cannot tell that assembly calls nothing, and would have the runtime add a stack to every kernel that can fail.
static void rule_out_recursion(LLVMValueRef kernel) {
    struct value_set reached = ir_reachable(kernel);
    for (size_t i = 0; i < reached.count; i++)
        if (LLVMIsAFunction(reached.items[i]))
            ir_add_attribute(reached.items[i], LLVMAttributeFunctionIndex, "norecurse", 0);
    value_set_free(&reached);
}

static bool calls_through_pointers(LLVMValueRef kernel) {
    struct value_set reached = ir_reachable(kernel);
    bool found = false;
    for (size_t i = 0; !found && i < reached.count; i++)
        if (LLVMIsAFunction(reached.items[i]))
            FOR_EACH_INSTRUCTION(instruction, reached.items[i]) found |= ir_is_indirect_call(instruction);
    value_set_free(&reached);
    return found;
}

void amdgcn_generate(const struct job *job, const struct amdgcn_processor *processor, struct text *object) {
    struct chains chains = {.module = job->module};
    struct value_set kernels = {0}; // Those whose depth the code generator cannot tell.
    for (size_t i = 0; i < job->manifest->kernel_count; i++)
        if (!(job->manifest->kernels[i].services & SERVICE_STACK)) rule_out_recursion(kernel_function(job, i));
    chains.hidden = amdgcn_cut_call_paths(job->module);
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        LLVMValueRef kernel = kernel_function(job, i);
        if (!(job->manifest->kernels[i].services & SERVICE_STACK) &&
            !(chains.hidden.count && calls_through_pointers(kernel)))
            continue;
        add_functions_below(&chains, kernel);
        value_set_add(&kernels, kernel);
    }
    if (!kernels.count) {
        amdgcn_emit(job->module, processor, job->machine, object);
        return;
    }
    // Whatever can come back to itself has a check, so one recursive or indirect call at most lies between two. But
    // the pieces of a function that was split have none.
    uint64_t chains_between = 2;
    for (size_t i = 0; i < chains.functions.count; i++)
        if (is_outlined(chains.functions.items[i])) chains_between = 2 + OUTLINING_ROUNDS;
    for (uint64_t headroom = FIRST_HEADROOM;;) {
        LLVMModuleRef module = LLVMCloneModule(job->module);
        provide_headroom(module, &kernels, (uint32_t)headroom);
        object->length = 0;
        amdgcn_emit(module, processor, job->machine, object);
        uint64_t needed = chains_between * deepest_chain(&chains, object);
        if (needed <= headroom) break;
        headroom = needed;
    }
    value_set_free(&chains.functions);
    value_set_free(&chains.hidden);
    value_set_free(&kernels);
}
