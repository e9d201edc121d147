// A local array stays in memory while any index into it is unknown, and LLVM unrolls too little to make them all known.
// So where every index comes from the counters of short loops, those loops are unrolled whole:
//
//     float a[3];
//     for (i = 0; i < 3; i++) a[i] = f(i);      ->      a0 = f(0), a1 = f(1), a2 = f(2);
//     for (i = 2; i >= 0; i--) g(a[i]);                 g(a2), g(a1), g(a0);
#include "compiler/ir/call_graph.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

#include <stdlib.h>

enum {
    MAX_ARRAY_BYTES = 512, ///< Half of the registers that a thread can have.
    MAX_TURNS = 128,
    MAX_INSTRUCTIONS = 12000, ///< By an estimate that counts a triangle of loops as a square.
};
#define MARK "cgpu.unroll"

/// The loops that decide the indexes into some arrays.
struct plan {
    const struct flow *flow;
    uint64_t *turns;       ///< For the header of each such loop, the most turns that it takes; else 0.
    struct value_set seen; ///< The values that have been traced.
    bool is_checked;       ///< Then an address that becomes an integer is most likely for a check, which will fold.
};

static bool trace(struct plan *plan, LLVMValueRef value);

/// The branch that closes a loop, or NULL if there are several.
static LLVMValueRef latch_of(const struct flow *flow, int header) {
    const struct list *sources = &flow->nodes[header].predecessors;
    if (sources->count != 2) return NULL;
    return LLVMGetBasicBlockTerminator(flow->nodes[sources->items[sources->items[1] >= header]].block);
}

/// The condition that ends a loop at its latch, or NULL.
static LLVMValueRef end_of(const struct flow *flow, int header) {
    LLVMValueRef latch = latch_of(flow, header);
    return LLVMIsABranchInst(latch) && LLVMIsConditional(latch) ? LLVMGetCondition(latch) : NULL;
}

/// The loop in whose turns a phi counts, or NONE.
static int loop_counted_by(const struct flow *flow, LLVMValueRef value) {
    int node = LLVMIsAPHINode(value) ? flow_node_of(flow, value) : NONE;
    return node != NONE && flow->nodes[node].loop == node ? node : NONE;
}

/// The largest number that the counters behind a value start from or are compared with.
static uint64_t bound_of(const struct flow *flow, LLVMValueRef value, struct value_set *seen) {
    if (LLVMIsAConstantInt(value) && scalar_bits(value) <= 64) {
        int64_t number = LLVMConstIntGetSExtValue(value);
        return number < 0 ? -(uint64_t)number : (uint64_t)number;
    }
    if (!LLVMIsAInstruction(value) || !value_set_add(seen, value)) return 0;
    int loop = loop_counted_by(flow, value);
    uint64_t bound = loop == NONE ? 0 : bound_of(flow, end_of(flow, loop), seen);
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (!LLVMIsAConstant(operand) || !LLVMIsABinaryOperator(value))
            bound = larger(bound, bound_of(flow, operand, seen));
    }
    return bound;
}

/// Whether the loop is short, and only counters end it.
static bool count_turns(struct plan *plan, int header) {
    if (plan->turns[header]) return true;
    LLVMValueRef end = end_of(plan->flow, header);
    if (!end) return false;
    struct value_set seen = {0};
    plan->turns[header] = larger(bound_of(plan->flow, end, &seen), 2);
    value_set_free(&seen);
    return plan->turns[header] <= MAX_TURNS && trace(plan, end);
}

static bool is_table_lookup(LLVMValueRef value) {
    if (!is_plain_load(value)) return false;
    LLVMValueRef table = LLVMIsAGlobalVariable(ir_base_of(LLVMGetOperand(value, 0)));
    return table && LLVMIsGlobalConstant(table);
}

static bool folds(LLVMValueRef value) {
    LLVMValueRef callee = LLVMIsACallInst(value) ? ir_callee(value) : NULL;
    if (callee) return LLVMCountParams(callee) && ir_has_attribute(callee, "speculatable");
    return LLVMIsAPHINode(value) || LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAICmpInst(value) ||
           LLVMIsASelectInst(value) || LLVMIsAGetElementPtrInst(value) || is_table_lookup(value);
}

/// Whether unrolling some loops, which join the plan, makes the value a constant.
static bool trace(struct plan *plan, LLVMValueRef value) {
    if (LLVMIsAConstant(value) || !value_set_add(&plan->seen, value)) return true;
    int loop = loop_counted_by(plan->flow, value);
    if (!folds(value) || (loop != NONE && !count_turns(plan, loop))) return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!trace(plan, LLVMGetOperand(value, i))) return false;
    return true;
}

static bool trace_uses(struct plan *plan, LLVMValueRef pointer) {
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user)) {
            for (int i = 1; i < LLVMGetNumOperands(user); i++)
                if (!trace(plan, LLVMGetOperand(user, i))) return false;
            if (!trace_uses(plan, user)) return false;
        } else if (LLVMIsAMemIntrinsic(user)) {
            if (!trace(plan, LLVMGetOperand(user, 2))) return false;
        } else if (LLVMIsAStoreInst(user)) {
            if (LLVMGetOperand(user, 0) == pointer || LLVMGetVolatile(user)) return false;
        } else if (!is_plain_load(user) && !is_intrinsic(user, "lifetime.start") &&
                   !is_intrinsic(user, "lifetime.end") && !(plan->is_checked && LLVMIsAPtrToIntInst(user))) {
            return false;
        }
    }
    return true;
}

/// The instructions that the plan's loops would become.
static uint64_t estimate_size(const struct flow *flow, const uint64_t *turns) {
    uint64_t total = 0;
    for (size_t node = 0; node < flow->count; node++) {
        uint64_t copies = 1;
        for (int loop = flow->nodes[node].loop; loop != NONE && copies <= MAX_INSTRUCTIONS;
             loop = flow->nodes[loop].outer_loop)
            copies *= larger(turns[loop], 1);
        FOR_EACH_IN_BLOCK(instruction, flow->nodes[node].block)
        if (copies > 1 && !LLVMIsAPHINode(instruction) && !LLVMIsAGetElementPtrInst(instruction) &&
            !LLVMIsATerminatorInst(instruction))
            total += copies;
    }
    return total;
}

static bool is_small_array(LLVMValueRef instruction) {
    return LLVMIsAAllocaInst(instruction) && is_aggregate(LLVMGetAllocatedType(instruction)) &&
           LLVMABISizeOfType(layout(), LLVMGetAllocatedType(instruction)) <= MAX_ARRAY_BYTES;
}

/// Adds an array's loops to `turns`, if that frees the array and the code stays small.
static void plan_array(const struct flow *flow, LLVMValueRef array, bool is_checked, uint64_t *turns) {
    struct plan plan = {.flow = flow, .turns = allocate(flow->count, sizeof *turns), .is_checked = is_checked};
    memcpy(plan.turns, turns, flow->count * sizeof *turns);
    if (trace_uses(&plan, array) && estimate_size(flow, plan.turns) <= MAX_INSTRUCTIONS)
        memcpy(turns, plan.turns, flow->count * sizeof *turns);
    value_set_free(&plan.seen);
    free(plan.turns);
}

/// Whether a loop's properties have one whose name starts so.
static bool has_property(LLVMValueRef latch, const char *prefix) {
    LLVMValueRef properties = LLVMGetMetadata(latch, ir_metadata_kind("llvm.loop"));
    for (int i = 1; properties && i < LLVMGetNumOperands(properties); i++) {
        LLVMValueRef property = LLVMGetOperand(properties, i);
        unsigned length;
        LLVMValueRef first = LLVMGetNumOperands(property) ? LLVMGetOperand(property, 0) : NULL;
        const char *name = first ? LLVMGetMDString(first, &length) : NULL;
        if (name && length >= strlen(prefix) && memcmp(name, prefix, strlen(prefix)) == 0) return true;
    }
    return false;
}

/// The source's own wish comes first.
static bool mark_loop(LLVMValueRef latch, const char *properties) {
    if (has_property(latch, "llvm.loop.unroll.")) return false;
    LLVMSetMetadata(latch, ir_metadata_kind("llvm.loop"), ir_loop_properties(properties));
    return true;
}

static void unroll_in(LLVMValueRef function, bool is_checked) {
    struct flow flow = flow_of(function);
    uint64_t *turns = allocate(flow.count, sizeof *turns);
    FOR_EACH_INSTRUCTION(instruction, function)
        if (flow.is_reducible && is_small_array(instruction)) plan_array(&flow, instruction, is_checked, turns);
    bool is_marked = false;
    for (int header = 0; header < (int)flow.count; header++)
        if (turns[header]) is_marked |= mark_loop(latch_of(&flow, header), "llvm.loop.unroll.full," MARK);
    free(turns);
    flow_free(&flow);
    if (!is_marked) return;
    ir_run_function_passes(function, "loop(loop-unroll-full)");
    FOR_EACH_INSTRUCTION(instruction, function)
        if (has_property(instruction, MARK)) LLVMSetMetadata(instruction, ir_metadata_kind("llvm.loop"), NULL);
}

/// Whether unoptimized code takes an element of an array in this variable.
static bool may_index(LLVMValueRef pointer) {
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAGetElementPtrInst(user)) continue;
        if (LLVMGetTypeKind(LLVMGetGEPSourceElementType(user)) == LLVMArrayTypeKind || may_index(user)) return true;
    }
    return false;
}

void find_local_arrays(struct job *job) {
    FOR_EACH_IN_MODULE(instruction, job->module)
        job->has_local_arrays |= is_small_array(instruction) && may_index(instruction);
}

void unroll_over_local_arrays(struct job *job) {
    if (job->optimization < 2 || !job->has_local_arrays) return;
    // The first half of the standard pipeline inlines, and gives loops their canonical form.
    const char *passes = format_text("thinlto-pre-link<O%d>", job->optimization);
    if (job->machine)
        ir_run_passes(job->module, passes, job->machine, false);
    else
        run_gpu_passes(job->module, passes);
    FOR_EACH_FUNCTION(function, job->module)
        if (!LLVMIsDeclaration(function) && !ir_has_attribute(function, "optnone"))
            unroll_in(function, job->manifest->checked);
}

static void keep_loops_around(const struct flow *flow, LLVMValueRef call) {
    int node = flow_node_of(flow, call);
    for (int loop = node == NONE ? NONE : flow->nodes[node].loop; loop != NONE; loop = flow->nodes[loop].outer_loop) {
        const struct list *sources = &flow->nodes[loop].predecessors;
        for (size_t i = 0; i < sources->count; i++)
            if (sources->items[i] >= loop)
                mark_loop(LLVMGetBasicBlockTerminator(flow->nodes[sources->items[i]].block),
                          "llvm.loop.unroll.disable");
    }
}

void keep_recursive_loops(LLVMModuleRef module) {
    struct call_graph graph = call_graph_of_module(module);
    for (const struct call_node *node = graph.nodes; node < graph.nodes + graph.functions.count; node++) {
        if (!node->is_recursive) continue;
        struct flow flow = flow_of(node->function);
        for (size_t i = 0; i < node->calls.count; i++)
            if (flow.is_reducible && graph.nodes[callee_index(&graph, node->calls.items[i])].cycle == node->cycle)
                keep_loops_around(&flow, node->calls.items[i]);
        flow_free(&flow);
    }
    call_graph_free(&graph);
}
