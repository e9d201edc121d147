// LLVM judges each call alone, and for a GPU inlines callees of 500 instructions. That suits a kernel, but makes an
// interpreter four times its size. So a kernel has a budget for growth, as with GCC's inline-unit-growth. Where a dry
// run exceeds it, the calls that the kernel reaches get the highest threshold that does not.
#include "compiler/ir/call_graph.h"
#include "compiler/passes/lowering.h"

#include <stdlib.h>

enum {
    /// A kernel may grow by so many instructions, or by a part of its size if that is more.
    FREE_GROWTH = 16000,
    GROWTH_DIVISOR = 8,
    INSTRUCTION_COST = 5, ///< In the inliner's units.
    HINT_FACTOR = 4,      ///< For a function that is declared `inline`.
};

/// The largest callee that is inlined, in instructions. The first is LLVM's own.
static const unsigned limits[] = {500, 240, 120, 60, 30, 15, 8};
enum { LEVEL_COUNT = COUNT_OF(limits) };

/// What a dry run finds for a function, under each limit. Sizes can grow exponentially, so they are reals.
struct estimate {
    double size[LEVEL_COUNT];
    bool is_inlined[LEVEL_COUNT];
    bool is_address_taken;
    size_t level; ///< The most generous of those of the kernels that reach it.
};

struct dry_run {
    struct call_graph graph;
    struct estimate *estimates;
};

static bool is_local_address(LLVMValueRef value) { return LLVMIsAAllocaInst(ir_base_of(value)); }

static unsigned size_of_call(LLVMValueRef call) { return 2 + LLVMGetNumArgOperands(call); }

/// About what is left of an unoptimized instruction.
static unsigned size_of_instruction(LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad: return !is_local_address(LLVMGetOperand(instruction, 0));
    case LLVMStore: return !is_local_address(LLVMGetOperand(instruction, 1));
    case LLVMGetElementPtr:
        return !LLVMIsAConstant(LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1));
    case LLVMCall:
        if (is_intrinsic(instruction, "lifetime")) return 0;
        return LLVMIsAIntrinsicInst(instruction) ? 1 : size_of_call(instruction);
    case LLVMAlloca:
    case LLVMPHI: return 0;
    default:
        if (LLVMIsATerminatorInst(instruction)) return LLVMGetNumSuccessors(instruction) > 1;
        return !LLVMIsACastInst(instruction);
    }
}

static bool is_given_local(LLVMValueRef function) {
    FOR_EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        for (unsigned i = 0; ir_callee(call) == function && i < LLVMGetNumArgOperands(call); i++)
            if (is_local_address(LLVMGetOperand(call, i))) return true;
    }
    return false;
}

static unsigned limit_for(LLVMValueRef callee, size_t level) {
    unsigned limit = limits[level] * (callee && ir_has_attribute(callee, "inlinehint") ? HINT_FACTOR : 1);
    return limit < limits[0] ? limit : limits[0];
}

static void estimate_function(const struct dry_run *run, size_t index, unsigned bonus_for_locals) {
    const struct call_node *node = &run->graph.nodes[index];
    struct estimate *estimate = &run->estimates[index];
    LLVMValueRef function = node->function;
    double own = 0;
    FOR_EACH_INSTRUCTION(instruction, function) own += size_of_instruction(instruction);
    estimate->is_address_taken = ir_is_address_taken(function);
    estimate->level = LEVEL_COUNT - 1;
    LLVMUseRef use = LLVMGetFirstUse(function);
    bool is_certain = use && (ir_has_attribute(function, "alwaysinline") || !LLVMGetNextUse(use));
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        double size = own;
        for (size_t i = 0; i < node->calls.count; i++) {
            const struct estimate *callee = &run->estimates[callee_index(&run->graph, node->calls.items[i])];
            if (callee->is_inlined[level]) size += callee->size[level] - size_of_call(node->calls.items[i]);
        }
        unsigned limit = limit_for(function, level) + (level == 0 && is_given_local(function) ? bonus_for_locals : 0);
        estimate->size[level] = size;
        estimate->is_inlined[level] = use && !ir_has_attribute(function, "noinline") && (is_certain || size <= limit);
    }
}

static struct estimate *estimate_of(const struct dry_run *run, LLVMValueRef value) {
    ptrdiff_t index = value_set_find(&run->graph.functions, value);
    return index < 0 ? NULL : &run->estimates[index];
}

static size_t choose_level(const struct dry_run *run, const struct value_set *reached) {
    double totals[LEVEL_COUNT] = {0};
    for (size_t i = 0; i < reached->count; i++) {
        const struct estimate *estimate = estimate_of(run, reached->items[i]);
        for (size_t level = 0; estimate && level < LEVEL_COUNT; level++)
            if (!estimate->is_inlined[level] || estimate->is_address_taken) totals[level] += estimate->size[level];
    }
    double least = totals[LEVEL_COUNT - 1];
    size_t level = 0;
    while (totals[level] - least > FREE_GROWTH && totals[level] - least > least / GROWTH_DIVISOR) level++;
    return level;
}

static void set_thresholds(LLVMValueRef function, size_t level) {
    const char *key = "function-inline-threshold";
    FOR_EACH_INSTRUCTION(call, function) {
        if (!LLVMIsACallInst(call) || LLVMIsAIntrinsicInst(call)) continue;
        char *value = format_text("%u", INSTRUCTION_COST * limit_for(ir_callee(call), level));
        LLVMAddCallSiteAttribute(
            call, LLVMAttributeFunctionIndex,
            LLVMCreateStringAttribute(ir_context(), key, (unsigned)strlen(key), value, (unsigned)strlen(value)));
        free(value);
    }
}

void limit_inlining(struct job *job, unsigned bonus_for_locals) {
    struct dry_run run = {.graph = call_graph_of_module(job->module)};
    size_t count = run.graph.functions.count;
    run.estimates = allocate(count, sizeof *run.estimates);
    for (size_t i = 0; i < count; i++) estimate_function(&run, i, bonus_for_locals);
    for (size_t kernel = 0; kernel < job->manifest->kernel_count; kernel++) {
        struct value_set reached = ir_reachable(kernel_function(job, kernel));
        size_t level = choose_level(&run, &reached);
        for (size_t i = 0; i < reached.count; i++) {
            struct estimate *estimate = estimate_of(&run, reached.items[i]);
            if (estimate && level < estimate->level) estimate->level = level;
        }
        value_set_free(&reached);
    }
    FOR_EACH_FUNCTION(function, job->module) {
        const struct estimate *estimate = estimate_of(&run, function);
        if (estimate && estimate->level) set_thresholds(function, estimate->level);
    }
    free(run.estimates);
    call_graph_free(&run.graph);
}
