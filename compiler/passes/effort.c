// Keeps the compiler's work in proportion to the source. Several of LLVM's passes take time that grows with the square
// of a function's size, or of its number of loops, and its inliner has no limit on either. Ordinary code is far below
// each threshold here, and stays as it is.
#include "compiler/ir/builder.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

// Sizes are in instructions of unoptimized IR, of which a line of C makes about ten.
enum {
    MAX_FUNCTION_SIZE = 500000,
    MAX_FUNCTION_BLOCKS = 100000,
    MAX_PROGRAM_SIZE = 5000000,

    /// LLVM is taken to inline a function up to this size at every call, and any function at its only call.
    SMALL_SIZE = 300,
    /// The optimizer goes over a function again for each level that it is inlined through.
    MAX_INLINED_DEPTH = 16,
    /// What `always_inline` may multiply: a function with several calls, and all that one function takes in.
    MAX_COPIED_SIZE = 20000,
    MAX_INLINED_SIZE = 150000,
    /// The calls in one function that may each bring a loop with them.
    MAX_INLINED_LOOPS = 300,
    /// A function with more of its own gets only the passes that take linear time.
    MAX_OPTIMIZED_SIZE = 150000,
    MAX_OPTIMIZED_BLOCKS = 3000,
    MAX_OPTIMIZED_LOOPS = 300,
};

size_t add_size_or_refuse(LLVMModuleRef module, size_t total) {
    FOR_EACH_FUNCTION(function, module) {
        const char *name = ir_name(function);
        size_t size = ir_instruction_count(function);
        if (size > MAX_FUNCTION_SIZE)
            fatal_at(definition_site(name), "'%s' has %zu instructions, and the limit for one function is %d: split it",
                     source_name(name), size, MAX_FUNCTION_SIZE);
        if (LLVMCountBasicBlocks(function) > MAX_FUNCTION_BLOCKS)
            fatal_at(definition_site(name), "'%s' has %u basic blocks, and the limit for one function is %d: split it",
                     source_name(name), LLVMCountBasicBlocks(function), MAX_FUNCTION_BLOCKS);
        total += size;
    }
    if (total > MAX_PROGRAM_SIZE)
        fatal("the sources have at least %zu instructions, and the limit for one bundle is %d: build several", total,
              MAX_PROGRAM_SIZE);
    return total;
}

void refuse_oversized(LLVMModuleRef module) { add_size_or_refuse(module, 0); }

/// Of a function, with all that will be inlined into it.
struct estimate {
    size_t size, depth;
    bool has_loops, is_inlined;
};

/// The library has no line table.
static bool is_users(LLVMValueRef function) { return LLVMGetSubprogram(function); }

static void forbid_inlining(LLVMValueRef function) {
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
}

static size_t count_loops(LLVMValueRef function) {
    struct flow flow = flow_of(function);
    size_t count = 0;
    for (int node = 0; flow.is_reducible && node < (int)flow.count; node++) count += flow.nodes[node].loop == node;
    flow_free(&flow);
    return count;
}

/// Where the function cannot take all of its callees, it takes them in order until it is full.
static void add_callees(const struct call_graph *graph, struct estimate *estimates, size_t index) {
    const struct call_node *node = &graph->nodes[index];
    struct estimate *own = &estimates[index];
    size_t loops = 0;
    for (size_t i = 0; i < node->calls.count; i++) {
        LLVMValueRef call = node->calls.items[i];
        const struct estimate *callee = &estimates[callee_index(graph, call)];
        if (!callee->is_inlined) continue;
        bool fits = (!callee->has_loops || loops < MAX_INLINED_LOOPS) &&
                    (callee->size <= SMALL_SIZE || own->size + callee->size <= MAX_INLINED_SIZE);
        if (!fits && is_users(node->function)) {
            LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                                     LLVMCreateEnumAttribute(ir_context(), ir_attribute_kind("noinline"), 0));
            continue;
        }
        loops += callee->has_loops;
        own->size += callee->size;
        own->has_loops |= callee->has_loops;
        if (callee->depth > own->depth) own->depth = callee->depth;
    }
}

static void decide_inlining(const struct call_node *node, struct estimate *own) {
    LLVMValueRef function = node->function;
    bool is_forced = ir_has_attribute(function, "alwaysinline");
    bool has_one_use = LLVMGetFirstUse(function) && !LLVMGetNextUse(LLVMGetFirstUse(function));
    own->is_inlined = !node->is_recursive && !ir_has_attribute(function, "noinline") &&
                      (is_forced || has_one_use || own->size <= SMALL_SIZE);
    if (!own->is_inlined || own->size <= SMALL_SIZE) return;
    if (!is_users(function)) {
        own->size = SMALL_SIZE; // The library's large ones are tables of cases, of which a call picks one.
        return;
    }
    own->depth += !is_forced;
    own->is_inlined = own->depth <= MAX_INLINED_DEPTH && (has_one_use || own->size <= MAX_COPIED_SIZE);
    if (!own->is_inlined) forbid_inlining(function);
}

void forbid_optimizing(LLVMValueRef function) {
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optsize");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "minsize");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
    forbid_inlining(function);
}

/// To guess the odds of a branch that has none, LLVM goes over every edge of the phis that it tests.
static void give_even_odds(LLVMValueRef function) {
    const char *name = "branch_weights";
    LLVMMetadataRef one = LLVMValueAsMetadata(ir_i32(1));
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(ir_context(), name, strlen(name)), one, one};
    LLVMValueRef odds = LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), parts, COUNT_OF(parts)));
    unsigned kind = ir_metadata_kind("prof");
    FOR_EACH_BLOCK(block, function) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        if (LLVMGetNumSuccessors(jump) == 2 && !LLVMGetMetadata(jump, kind)) LLVMSetMetadata(jump, kind, odds);
    }
}

static void optimize_lightly(LLVMValueRef function) {
    if (ir_has_attribute(function, "optnone")) return;
    ir_run_function_passes(function, "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,adce");
    give_even_odds(function);
    forbid_optimizing(function);
}

void limit_effort(LLVMModuleRef module) {
    // LLVM's own bound is above the largest size that it can count, so it would simplify sums of any length.
    ir_set_llvm_option("-scalar-evolution-huge-expr-threshold=256");
    struct call_graph graph = call_graph_of_module(module);
    struct estimate *estimates = allocate(graph.functions.count, sizeof *estimates);
    struct value_set huge = {0};
    for (size_t i = 0; i < graph.functions.count; i++) {
        LLVMValueRef function = graph.nodes[i].function;
        if (LLVMIsDeclaration(function)) continue;
        size_t size = ir_instruction_count(function), loops = count_loops(function);
        estimates[i] = (struct estimate){.size = size, .has_loops = loops > 0};
        add_callees(&graph, estimates, i);
        if (size > MAX_OPTIMIZED_SIZE || loops > MAX_OPTIMIZED_LOOPS ||
            LLVMCountBasicBlocks(function) > MAX_OPTIMIZED_BLOCKS)
            value_set_add(&huge, function);
        else
            decide_inlining(&graph.nodes[i], &estimates[i]);
    }
    for (size_t i = 0; i < huge.count; i++) optimize_lightly(huge.items[i]);
    value_set_free(&huge);
    free(estimates);
    call_graph_free(&graph);
}
