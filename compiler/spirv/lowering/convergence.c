// Barrier convergence. Vulkan wants a whole block at each barrier, and gives a warp call only the lanes that happen to
// be there. Where threads part only to leave, as in `if (i >= n) return; gpu_sync_threads();`, predication.c sees to
// that. Where they may reach a call by different ways, each such call becomes a suspend point of a dispatch loop that
// has two more loops around it:
//
//     do {
//         for (;;) {
//             the dispatch loop, which a thread leaves at its next call, or at its end
//             if (it is at a barrier, or has ended) break;
//             the one warp call
//         }
//         the one barrier
//     } while (some thread has not ended);
#include "compiler/spirv/lowering/convergence.h"

#include "compiler/ir/dispatch_loop.h"

static bool is_barrier(LLVMValueRef instruction) { return builtin_of(instruction) == BUILTIN_BARRIER; }

static enum uniformity own_uniformity(LLVMValueRef instruction) {
    bool reads_private = LLVMIsALoadInst(instruction) &&
                         LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == SPACE_PRIVATE;
    if (reads_private || routine_writes_memory(routine_of(instruction))) return DIVERGENT;
    return builtin_of(instruction) == NO_BUILTIN ? UNIFORM_IN_BLOCK : builtin_uniformity(builtin_of(instruction));
}

const struct divergence_rules spirv_divergence_rules = {is_barrier, is_warp_call, own_uniformity};

static void wait_for_block(LLVMBasicBlockRef header, const struct tally *tally) {
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);
    LLVMBasicBlockRef last = new_block();
    LLVMBuildCondBr(builder(), have_all_ended(tally, pass_check(tally)), last, header);
    insert_at_end(last);
    LLVMBuildRetVoid(builder());
}

/// Starts at the insertion point that open_dispatch_loop leaves. Returns the block of the one barrier.
static LLVMBasicBlockRef add_barrier_loop(struct unit *unit, struct dispatch_loop *loop) {
    struct tally tally = start_tally(unit);
    LLVMBasicBlockRef header = add_outer_header(loop), latch = new_block();
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (!LLVMIsAReturnInst(instruction)) continue;
        insert_before(instruction);
        count_as_ended(&tally);
        clear_slots(loop, 0, loop->slot_count);
        go_to_state(loop, add_state(&loop->states, latch), latch);
        LLVMInstructionEraseFromParent(instruction);
    }
    insert_at_end(latch);
    wait_for_block(header, &tally);
    return latch;
}

enum { WARP_CALL_KINDS = 3, MAX_WARP_ARGUMENTS = 2 };

/// The variables through which warp calls give their arguments and get their results.
struct warp_loop {
    LLVMBasicBlockRef latch;
    LLVMValueRef arguments[MAX_WARP_ARGUMENTS], results[WARP_CALL_KINDS];
};

static const enum builtin warp_calls[WARP_CALL_KINDS] = {BUILTIN_WARP_BARRIER, BUILTIN_BALLOT, BUILTIN_SHUFFLE};

/// The latch makes each kind of call that the kernel has.
static struct warp_loop add_warp_loop(const struct unit *unit, const struct dispatch_loop *loop) {
    LLVMBasicBlockRef header = add_outer_header(loop);
    struct warp_loop warp_loop = {.latch = new_block()};
    LLVMValueRef values[MAX_WARP_ARGUMENTS];
    insert_at_end(warp_loop.latch);
    for (size_t i = 0; i < MAX_WARP_ARGUMENTS; i++) {
        warp_loop.arguments[i] = add_variable(unit->function, word_type());
        values[i] = read_variable(warp_loop.arguments[i]);
    }
    for (size_t i = 0; i < WARP_CALL_KINDS; i++) {
        LLVMValueRef callee = find_builtin(unit->module, warp_calls[i]);
        if (!callee) continue;
        LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(callee));
        LLVMValueRef result = build_builtin(warp_calls[i], type, values, LLVMCountParams(callee));
        if (!LLVMTypeIsSized(type)) continue;
        warp_loop.results[i] = add_variable(unit->function, type);
        write_variable(warp_loop.results[i], result);
    }
    LLVMBuildBr(builder(), header);
    return warp_loop;
}

/// Returns the call's result, if it has one.
static LLVMValueRef converge_warp(struct dispatch_loop *loop, const struct warp_loop *warp_loop,
                                  const struct suspend_point *point) {
    LLVMValueRef call = point->call;
    insert_before(call);
    for (unsigned i = 0; i < MAX_WARP_ARGUMENTS; i++)
        write_variable(warp_loop->arguments[i], i < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, i) : ir_i32(0));
    suspend_at(loop, &loop->states, point, 0, warp_loop->latch);
    for (size_t i = 0; i < WARP_CALL_KINDS; i++)
        if (warp_calls[i] == builtin_of(call) && warp_loop->results[i]) return read_variable(warp_loop->results[i]);
    return NULL;
}

static void build_dispatch_loop_form(struct unit *unit, const struct value_set *calls, bool has_warp_calls) {
    struct suspend_points points = plan_suspend_points(unit->function, calls);
    struct dispatch_loop loop = open_dispatch_loop(unit->function, points.slot_count);
    LLVMBasicBlockRef barrier = find_builtin(unit->module, BUILTIN_BARRIER) ? add_barrier_loop(unit, &loop) : NULL;
    struct warp_loop warp_loop = has_warp_calls ? add_warp_loop(unit, &loop) : (struct warp_loop){0};
    for (size_t i = 0; i < points.count; i++) {
        LLVMValueRef call = points.items[i].call, result = NULL;
        if (is_warp_call(call))
            result = converge_warp(&loop, &warp_loop, &points.items[i]);
        else
            suspend_at(&loop, &loop.states, &points.items[i], 0, is_barrier(call) ? barrier : loop.header);
        ir_replace(call, result);
    }
    suspend_points_free(&points);
    run_gpu_passes(unit->module, "mem2reg");
    simplify_loops(unit);
}

/// The call at which the lanes suspend. A tile function stays where it is, after a barrier that they all resume from.
static LLVMValueRef meeting_for(LLVMValueRef call) {
    if (builtin_of(call) != BUILTIN_TILE) return call;
    insert_before(call);
    return build_builtin(BUILTIN_WARP_BARRIER, ir_void_type(), NULL, 0);
}

static void use_dispatch_loop(struct unit *unit, bool parts_warps) {
    struct value_set calls = {0}, in_warps = {0};
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (is_barrier(instruction)) value_set_add(&calls, instruction);
        if (is_warp_call(instruction)) value_set_add(&in_warps, instruction);
    }
    // Warps go round the inner loops each at its own pace, so barriers cannot stay in there. Neither can warp calls, if
    // lanes go round the dispatch loop itself.
    size_t barrier_count = calls.count;
    if (!parts_warps) add_yields(unit->function, &calls);
    bool converges_warps = in_warps.count && (parts_warps || calls.count > barrier_count);
    for (size_t i = 0; converges_warps && i < in_warps.count; i++)
        value_set_add(&calls, meeting_for(in_warps.items[i]));
    add_yields(unit->function, &calls);
    build_dispatch_loop_form(unit, &calls, converges_warps);
    value_set_free(&calls);
    value_set_free(&in_warps);
}

static bool has_convergent_call(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (is_barrier(instruction) || is_warp_call(instruction)) return true;
    return false;
}

/// Lanes that were together may take different trips through a dispatch loop, so there each is a group by itself.
static void dissolve_groups(LLVMValueRef function) {
    FOR_EACH_INSTRUCTION(call, function) {
        if (!is_group_call(call)) continue;
        insert_before(call);
        LLVMValueRef result = LLVMGetOperand(call, 0);
        if (builtin_of(call) == BUILTIN_ACTIVE_BALLOT) {
            LLVMValueRef vote = build_resize(build_compare_with(LLVMIntNE, result, 0), 64);
            result = build(LLVMShl, vote, build_resize(build_builtin(BUILTIN_LANE, word_type(), NULL, 0), 64));
        }
        ir_replace(call, result);
    }
}

void converge_barriers(struct unit *unit) {
    struct divergence divergence = {0};
    if (has_convergent_call(unit->function)) {
        flag_reports(unit->function);
        divergence = find_divergence(unit->function, &spirv_divergence_rules);
    }
    LLVMValueRef obstacle = divergence.warp_branch;
    if (!obstacle && divergence.at_barriers) obstacle = predicate_departures(unit);
    if (obstacle) {
        add_note(unit, obstacle,
                 divergence.at_warp_calls ? "dispatch-loop form, since lanes may part here before a warp call"
                                          : "dispatch-loop form, since threads may part here before a barrier");
        use_dispatch_loop(unit, divergence.at_warp_calls);
    }
    if (obstacle || unit->has_dispatch_loop) dissolve_groups(unit->function);
    FOR_EACH_INSTRUCTION(instruction, unit->function)
        if (builtin_of(instruction) == BUILTIN_REPORT) LLVMInstructionEraseFromParent(instruction);
}
