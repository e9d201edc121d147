// Barrier convergence. Vulkan wants a whole block at each barrier, and gives a warp call only the lanes that happen to
// be there. Where threads may diverge before one, as in `if (i >= n) return; gpu_sync_threads();`, each such call
// becomes a suspend point of a dispatch loop that has two more loops around it:
//
//     do {
//         for (;;) {
//             the dispatch loop, which a thread leaves at its next call, or at its end
//             if (it is at a barrier, or has ended) break;
//             the one warp call
//         }
//         the one barrier
//     } while (some thread has not ended);
#include "compiler/ir/dispatch_loop.h"
#include "compiler/ir/divergence.h"
#include "compiler/spirv/lowering/stages.h"

static bool is_barrier(LLVMValueRef instruction) { return builtin_of(instruction) == BUILTIN_BARRIER; }

static enum uniformity own_uniformity(LLVMValueRef instruction) {
    bool reads_private = LLVMIsALoadInst(instruction) &&
                         LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == SPACE_PRIVATE;
    if (reads_private || routine_writes_memory(routine_of(instruction))) return DIVERGENT;
    return builtin_of(instruction) == NO_BUILTIN ? UNIFORM_IN_BLOCK : builtin_uniformity(builtin_of(instruction));
}

static const struct divergence_rules rules = {is_barrier, is_warp_call, own_uniformity};

// One word of shared memory counts the threads that have ended. The last of them adds a mark, which alternates from
// round to round: a slow thread may see the word as it will be in the next round, and must not leave early.
enum { COUNT_MASK = UINT16_MAX, FIRST_MARK = 1 << 16, BOTH_MARKS = 3 << 16 };

static LLVMValueRef add_to_tally(LLVMValueRef tally, LLVMValueRef value) {
    return LLVMBuildAtomicRMW(builder(), LLVMAtomicRMWBinOpAdd, tally, value, LLVMAtomicOrderingMonotonic, false);
}

static void count_as_ended(LLVMValueRef tally, LLVMValueRef mark) {
    LLVMValueRef which = ir_i32(SPIRV_CONSTANT_THREADS),
                 threads = build_builtin(BUILTIN_CONSTANT, word_type(), &which, 1);
    LLVMValueRef ended = build_with(LLVMAdd, build_with(LLVMAnd, add_to_tally(tally, ir_i32(1)), COUNT_MASK), 1);
    add_to_tally(tally, build_select(build_compare(LLVMIntEQ, ended, threads), read_variable(mark), ir_i32(0)));
}

static void wait_for_block(LLVMBasicBlockRef header, LLVMValueRef tally, LLVMValueRef mark) {
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);
    LLVMValueRef seen = LLVMBuildLoad2(builder(), word_type(), tally, ""), own = read_variable(mark);
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    write_variable(mark, build_with(LLVMXor, own, BOTH_MARKS));
    LLVMBasicBlockRef last = new_block();
    LLVMBuildCondBr(builder(), build_compare_with(LLVMIntEQ, build(LLVMAnd, seen, own), 0), header, last);
    insert_at_end(last);
    LLVMBuildRetVoid(builder());
}

/// Starts at the insertion point that open_dispatch_loop leaves. Returns the block of the one barrier.
static LLVMBasicBlockRef add_barrier_loop(struct unit *unit, struct dispatch_loop *loop) {
    LLVMValueRef tally = LLVMConstIntToPtr(ir_i32(unit->shared_size / WORD_BYTES), ir_pointer_type(SPACE_SHARED));
    unit->shared_size += WORD_BYTES;
    LLVMValueRef mark = add_variable(unit->function, word_type());
    write_variable(mark, ir_i32(FIRST_MARK));
    LLVMSetOrdering(LLVMBuildStore(builder(), ir_i32(0), tally), LLVMAtomicOrderingMonotonic);
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);

    LLVMBasicBlockRef header = add_outer_header(loop), latch = new_block();
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (!LLVMIsAReturnInst(instruction)) continue;
        insert_before(instruction);
        count_as_ended(tally, mark);
        clear_slots(loop, 0, loop->slot_count);
        go_to_state(loop, add_state(loop, latch), latch);
        LLVMInstructionEraseFromParent(instruction);
    }
    insert_at_end(latch);
    wait_for_block(header, tally, mark);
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
    suspend_at(loop, point, 0, warp_loop->latch);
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
            suspend_at(&loop, &points.items[i], 0, is_barrier(call) ? barrier : loop.header);
        ir_replace(call, result);
    }
    suspend_points_free(&points);
    run_gpu_passes(unit->module, "mem2reg");
    simplify_loops(unit);
}

void converge_barriers(struct unit *unit) {
    struct value_set calls = {0}, in_warps = {0};
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (is_barrier(instruction)) value_set_add(&calls, instruction);
        if (is_warp_call(instruction)) value_set_add(&in_warps, instruction);
    }
    size_t barrier_count = calls.count;
    struct divergence divergence =
        calls.count || in_warps.count ? find_divergence(unit->function, &rules) : (struct divergence){0};
    if (divergence.at_barriers || divergence.at_warp_calls) {
        // Warps go round the inner loops each at its own pace, so barriers cannot stay in there. Neither can warp
        // calls, if lanes go round the dispatch loop itself.
        if (!divergence.at_warp_calls) add_yields(unit->function, &calls);
        bool converges_warps = in_warps.count && (divergence.at_warp_calls || calls.count > barrier_count);
        for (size_t i = 0; converges_warps && i < in_warps.count; i++) value_set_add(&calls, in_warps.items[i]);
        add_yields(unit->function, &calls);
        build_dispatch_loop_form(unit, &calls, converges_warps);
    }
    value_set_free(&calls);
    value_set_free(&in_warps);
}
