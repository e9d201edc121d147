// The predicated form. A thread that leaves runs its tail, and then follows the others from anchor to anchor of the
// skeleton, past the segments in between:
//
//     if (id >= n) return;             is_there = id < n;
//     for (i = 0; i < n; i++) {        for (i = 0; i < n; i++) {
//         work();                ->        if (is_there) work();
//         barrier();                       barrier();
//     }                                }
//     finish();                        if (is_there) finish();
//
// A failure is reported only at the kernel's end, so that the code for it is neither copied nor within a loop.
#include "compiler/ir/liveness.h"
#include "compiler/spirv/lowering/convergence.h"
#include "compiler/spirv/lowering/skeleton.h"

#include <llvm-c/Analysis.h>
#include <stdlib.h>

struct predication {
    struct unit *unit;
    struct skeleton skeleton;
    struct checks checks;
    LLVMValueRef is_there;     ///< A variable, as is the next.
    LLVMValueRef report;       ///< One more than an index into `reports`, or zero.
    struct value_set reports;  ///< The calls at which threads that have left go on in the end.
    LLVMBasicBlockRef finish;  ///< Where those threads go from the last anchor.
    struct value_set *written; ///< For each anchor, the variables that the segments before it write.
};

// Reports

/// Marks each edge from a node to a quiet tail that reports. One of the edge's ends has no other.
static void mark_reports(const struct skeleton *skeleton, int node, struct value_set *marks) {
    const struct flow_node *source = &skeleton->flow.nodes[node];
    for (size_t i = 0; i < source->successors.count; i++) {
        int target = source->successors.items[i];
        if (!skeleton->nodes[target].is_quiet || !skeleton->nodes[target].reports) continue;
        insert_before(source->successors.count == 1 ? LLVMGetBasicBlockTerminator(source->block)
                                                    : first_after_phis(skeleton->flow.nodes[target].block));
        value_set_add(marks, build_builtin(BUILTIN_REPORT, ir_void_type(), NULL, 0));
    }
}

/// A thread is suspended as soon as it has nothing left to do but report, and so carries little more than which report.
static void defer_reports(struct predication *predication) {
    struct skeleton *skeleton = &predication->skeleton;
    struct value_set marks = {0};
    bool *is_reached = allocate(skeleton->flow.count, sizeof *is_reached);
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        bool is_source = skeleton->nodes[node].is_tail ? is_reached[node] && !skeleton->nodes[node].is_quiet
                                                       : departure_at(skeleton, node) != NONE;
        if (!is_source) continue;
        mark_reports(skeleton, node, &marks);
        const struct list *successors = &skeleton->flow.nodes[node].successors;
        for (size_t i = 0; i < successors->count; i++) is_reached[successors->items[i]] = true;
    }
    struct suspend_points points = plan_suspend_points(skeleton->function, &marks);
    LLVMValueRef *slots = add_slot_variables(skeleton->function, points.slot_count);
    for (size_t i = 0; i < points.count; i++) {
        carry_in_variables(&points.items[i], slots, points.slot_count);
        write_variable(predication->report, ir_i32((uint32_t)i + 1));
        start_block_at(points.items[i].call);
        value_set_add(&predication->reports, points.items[i].call);
    }
    suspend_points_free(&points);
    value_set_free(&marks);
    free(is_reached);
}

static void build_finish(struct predication *predication) {
    LLVMBasicBlockRef last = NULL;
    FOR_EACH_BLOCK(block, predication->unit->function)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block))) last = block;
    predication->finish = ir_add_block(predication->unit->function);
    insert_at_end(predication->finish);
    LLVMValueRef choice = LLVMBuildSwitch(builder(), read_variable(predication->report), last, 0);
    for (size_t i = 0; i < predication->reports.count; i++)
        LLVMAddCase(choice, ir_i32((uint32_t)i + 1), LLVMGetInstructionParent(predication->reports.items[i]));
}

// Edges

static void find_written_variables(struct predication *predication) {
    const struct skeleton *skeleton = &predication->skeleton;
    predication->written = allocate(skeleton->flow.count, sizeof *predication->written);
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        if (skeleton->nodes[node].is_tail || is_anchor(skeleton, node) || !skeleton->nodes[node].follows_departure)
            continue;
        FOR_EACH_IN_BLOCK(store, skeleton->flow.nodes[node].block)
        if (LLVMIsAStoreInst(store) && LLVMIsAAllocaInst(LLVMGetOperand(store, 1)))
            value_set_add(&predication->written[skeleton->nodes[node].anchor], LLVMGetOperand(store, 1));
    }
}

/// Ends the current block with a jump past a segment. What that would have written is of no use to the thread, and
/// would otherwise take a register all round the loop.
static void skip_to(const struct predication *predication, int anchor) {
    const struct value_set *written = &predication->written[anchor];
    for (size_t i = 0; i < written->count; i++)
        write_variable(written->items[i], LLVMGetUndef(LLVMGetAllocatedType(written->items[i])));
    LLVMBuildBr(builder(), predication->skeleton.flow.nodes[anchor].block);
}

static bool has_work_before_anchor(const struct skeleton *skeleton, int node) {
    for (; !is_anchor(skeleton, node); node = skeleton->flow.nodes[node].successors.items[0]) {
        const struct flow_node *block = &skeleton->flow.nodes[node];
        if (block->successors.count != 1 || !LLVMIsATerminatorInst(LLVMGetFirstInstruction(block->block))) return true;
    }
    return false;
}

static void guard_edges(const struct predication *predication, int anchor) {
    const struct skeleton *skeleton = &predication->skeleton;
    const struct flow_node *source = &skeleton->flow.nodes[anchor];
    for (unsigned i = 0; i < source->successors.count; i++) {
        int target = source->successors.items[i];
        if (!skeleton->nodes[target].is_tail && !has_work_before_anchor(skeleton, target)) continue;
        LLVMBasicBlockRef guard = ir_add_block(skeleton->function), past = predication->finish;
        if (!skeleton->nodes[target].is_tail) {
            insert_at_end(past = ir_add_block(skeleton->function));
            skip_to(predication, skeleton->nodes[target].anchor);
        }
        insert_at_end(guard);
        LLVMBuildCondBr(builder(), read_variable(predication->is_there), skeleton->flow.nodes[target].block, past);
        LLVMSetSuccessor(LLVMGetBasicBlockTerminator(source->block), i, guard);
    }
}

/// Points the edges of a node, or of its copy, that lead into tails at their copies, or else at `otherwise`.
static void redirect(const struct skeleton *skeleton, int node, LLVMBasicBlockRef block,
                     const LLVMBasicBlockRef *copies, LLVMBasicBlockRef otherwise) {
    const struct list *successors = &skeleton->flow.nodes[node].successors;
    for (unsigned i = 0; i < successors->count; i++) {
        int target = successors->items[i];
        if (skeleton->nodes[target].is_tail)
            LLVMSetSuccessor(LLVMGetBasicBlockTerminator(block), i, copies[target] ? copies[target] : otherwise);
    }
}

/// A thread runs its tail before the next barrier, since the others wait there until it has ended.
static void connect_departures(const struct predication *predication, int anchor) {
    const struct skeleton *skeleton = &predication->skeleton;
    LLVMBasicBlockRef leave = ir_add_block(skeleton->function);
    insert_at_end(leave);
    write_variable(predication->is_there, LLVMConstNull(ir_integer_type(1)));
    if (predication->checks.barriers.count) count_as_ended(&predication->checks.tally);
    skip_to(predication, anchor);

    struct list tails = tails_before(skeleton, anchor);
    LLVMBasicBlockRef *copies = (LLVMBasicBlockRef *)allocate(skeleton->flow.count, sizeof(LLVMBasicBlockRef));
    for (size_t i = 0; i < tails.count; i++)
        copies[tails.items[i]] = copy_block(skeleton->flow.nodes[tails.items[i]].block);
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        if (copies[node]) redirect(skeleton, node, copies[node], copies, leave);
        if (skeleton->nodes[node].anchor == anchor && departure_at(skeleton, node) != NONE)
            redirect(skeleton, node, skeleton->flow.nodes[node].block, copies, leave);
    }
    free((void *)copies);
    free(tails.items);
}

static void rewire(struct predication *predication) {
    const struct skeleton *skeleton = &predication->skeleton;
    // Once values are in variables, one that was moved too far up would only give a wrong result.
    if (LLVMVerifyFunction(skeleton->function, LLVMPrintMessageAction))
        fatal("internal error: the predicated form moved a value out of order");
    move_values_to_variables(skeleton->function);
    find_written_variables(predication);
    build_finish(predication);
    for (int node = 0; node < (int)skeleton->flow.count; node++) {
        if (!is_anchor(skeleton, node) || !skeleton->nodes[node].follows_departure) continue;
        guard_edges(predication, node);
        connect_departures(predication, node);
    }
    build_checks(&predication->checks, predication->finish);
    for (size_t i = 0; i < skeleton->flow.count; i++) value_set_free(&predication->written[i]);
    free(predication->written);
}

LLVMValueRef predicate_departures(struct unit *unit) {
    struct predication predication = {.unit = unit};
    LLVMValueRef obstacle = find_skeleton(unit->function, &predication.skeleton);
    if (!obstacle) {
        predication.is_there = add_variable(unit->function, ir_integer_type(1));
        predication.report = add_variable(unit->function, word_type());
        insert_at_entry(unit->function);
        write_variable(predication.is_there, LLVMConstAllOnes(ir_integer_type(1)));
        write_variable(predication.report, ir_i32(0));
        slice_skeleton(unit, &predication.skeleton, &predication.checks);
        lift_pure_values(&predication.skeleton);
        add_loop_checks(unit, &predication.skeleton, &predication.checks);
        defer_reports(&predication);
        update_skeleton(&predication.skeleton);
        rewire(&predication);
        run_gpu_passes(unit->module, "unreachableblockelim,mem2reg");
        simplify_loops(unit);
    }
    skeleton_free(&predication.skeleton);
    value_set_free(&predication.checks.barriers);
    value_set_free(&predication.reports);
    return obstacle;
}
