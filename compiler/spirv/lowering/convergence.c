// Vulkan wants a whole block at each barrier, and gives a warp call only the lanes that happen to be there. Where that
// is not enough, each such call becomes a trip through a hub that has two more loops around it:
//
//     do {
//         for (;;) {
//             the hub, which a thread leaves at its next call, or at its end
//             if (it is at a barrier, or has ended) break;
//             the one warp call
//         }
//         the one barrier
//     } while (some thread has not ended);
#include "compiler/ir/dispatch_loop.h"
#include "compiler/ir/divergence.h"
#include "compiler/spirv/lowering/stages.h"

/// Puts a new, empty header before the hub's, and returns it. It takes over the edges that there are so far.
static LLVMBasicBlockRef add_outer_header(const struct hub *hub) {
    split_block_before(LLVMGetFirstInstruction(hub->header));
    LLVMBuildBr(builder(), hub->header);
    return LLVMGetInsertBlock(builder());
}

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

/// Starts at the place that open_hub leaves. Returns the block of the one barrier.
static LLVMBasicBlockRef add_barrier_loop(struct unit *unit, struct hub *hub) {
    LLVMValueRef tally = LLVMConstIntToPtr(ir_i32(unit->shared_size / WORD_BYTES), ir_pointer_type(SPACE_SHARED));
    unit->shared_size += WORD_BYTES;
    LLVMValueRef mark = add_variable(unit->function, word_type());
    write_variable(mark, ir_i32(FIRST_MARK));
    LLVMSetOrdering(LLVMBuildStore(builder(), ir_i32(0), tally), LLVMAtomicOrderingMonotonic);
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);

    LLVMBasicBlockRef header = add_outer_header(hub), latch = new_block();
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (!LLVMIsAReturnInst(instruction)) continue;
        insert_before(instruction);
        count_as_ended(tally, mark);
        clear_slots(hub, 0, hub->slot_count);
        go_to_place(hub, add_place(hub, latch), latch);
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
static struct warp_loop add_warp_loop(const struct unit *unit, const struct hub *hub) {
    LLVMBasicBlockRef header = add_outer_header(hub);
    struct warp_loop loop = {.latch = new_block()};
    LLVMValueRef values[MAX_WARP_ARGUMENTS];
    insert_at_end(loop.latch);
    for (size_t i = 0; i < MAX_WARP_ARGUMENTS; i++) {
        loop.arguments[i] = add_variable(unit->function, word_type());
        values[i] = read_variable(loop.arguments[i]);
    }
    for (size_t i = 0; i < WARP_CALL_KINDS; i++) {
        LLVMValueRef callee = find_builtin(unit->module, warp_calls[i]);
        if (!callee) continue;
        LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(callee));
        LLVMValueRef result = build_builtin(warp_calls[i], type, values, LLVMCountParams(callee));
        if (!LLVMTypeIsSized(type)) continue;
        loop.results[i] = add_variable(unit->function, type);
        write_variable(loop.results[i], result);
    }
    LLVMBuildBr(builder(), header);
    return loop;
}

/// Returns the call's result, if it has one.
static LLVMValueRef meet_warp(struct hub *hub, const struct warp_loop *loop, const struct crossing *crossing) {
    LLVMValueRef call = crossing->call;
    insert_before(call);
    for (unsigned i = 0; i < MAX_WARP_ARGUMENTS; i++)
        write_variable(loop->arguments[i], i < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, i) : ir_i32(0));
    go_round(hub, crossing, 0, loop->latch);
    for (size_t i = 0; i < WARP_CALL_KINDS; i++)
        if (warp_calls[i] == builtin_of(call) && loop->results[i]) return read_variable(loop->results[i]);
    return NULL;
}

static void gather(struct unit *unit, const struct value_set *calls, bool has_warp_calls) {
    struct crossings crossings = plan_crossings(unit->function, calls);
    struct hub hub = open_hub(unit->function, crossings.slot_count);
    LLVMBasicBlockRef barrier = find_builtin(unit->module, BUILTIN_BARRIER) ? add_barrier_loop(unit, &hub) : NULL;
    struct warp_loop warp_loop = has_warp_calls ? add_warp_loop(unit, &hub) : (struct warp_loop){0};
    for (size_t i = 0; i < crossings.count; i++) {
        LLVMValueRef call = crossings.items[i].call, result = NULL;
        if (is_warp_call(call))
            result = meet_warp(&hub, &warp_loop, &crossings.items[i]);
        else
            go_round(&hub, &crossings.items[i], 0, builtin_of(call) == BUILTIN_BARRIER ? barrier : hub.header);
        ir_replace(call, result);
    }
    crossings_free(&crossings);
    run_gpu_passes(unit->module, "mem2reg");
    simplify_loops(unit);
}

void arrange_meetings(struct unit *unit) {
    struct value_set calls = {0}, in_warps = {0};
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (builtin_of(instruction) == BUILTIN_BARRIER) value_set_add(&calls, instruction);
        if (is_warp_call(instruction)) value_set_add(&in_warps, instruction);
    }
    size_t barrier_count = calls.count;
    struct divergence divergence =
        calls.count || in_warps.count ? find_divergence(unit->function) : (struct divergence){0};
    if (divergence.at_barriers || divergence.at_warp_calls) {
        // Warps go round the inner loops each at its own pace, so barriers cannot stay in there. Neither can warp
        // calls, if lanes go round the hub itself.
        if (!divergence.at_warp_calls) add_yields(unit->function, &calls);
        bool gathers_warps = in_warps.count && (divergence.at_warp_calls || calls.count > barrier_count);
        for (size_t i = 0; gathers_warps && i < in_warps.count; i++) value_set_add(&calls, in_warps.items[i]);
        add_yields(unit->function, &calls);
        gather(unit, &calls, gathers_warps);
    }
    value_set_free(&calls);
    value_set_free(&in_warps);
}
