// Vulkan wants a whole block at each barrier, and gives a warp call only the lanes that happen to be there. Where that
// is not enough, each such call becomes a jump through a hub, whose latch makes the one real call for all of them.
//
// A thread that has ended keeps going round the barriers' hub, until all have. The warp calls' hub is inside that one.
#include "tools/cgpu-cc/spirv/carry.h"
#include "tools/cgpu-cc/spirv/divergence.h"
#include "tools/cgpu-cc/spirv/hub.h"
#include "tools/cgpu-cc/spirv/stages.h"

#include <stdlib.h>

/// Sends the thread from a call to the latch, and back. Leaves the place before the call, which is still there.
static void go_round(struct hub *hub, const struct crossing *crossing) {
    carry_in_variables(crossing, hub->slots, hub->slot_count);
    cut_before(crossing->call);
    go_to_place(hub, add_place(hub, LLVMGetInstructionParent(crossing->call)));
    place_before(crossing->call);
}

static void finish(struct unit *unit, struct hub *hub, struct crossings *crossings) {
    crossings_free(crossings);
    free((void *)hub->slots);
    run_passes(unit->module, "mem2reg");
    simplify_loops(unit);
}

// One word of shared memory counts the threads that have ended. The last of them adds a mark, which alternates from
// round to round: a slow thread may see the word as it will be in the next round, and must not leave early.
enum { COUNT_MASK = UINT16_MAX, FIRST_MARK = 1 << 16, BOTH_MARKS = 3 << 16 };

static LLVMValueRef add_to_tally(LLVMValueRef tally, LLVMValueRef value) {
    return LLVMBuildAtomicRMW(here(), LLVMAtomicRMWBinOpAdd, tally, value, LLVMAtomicOrderingMonotonic, false);
}

static void count_as_ended(LLVMValueRef tally, LLVMValueRef mark) {
    LLVMValueRef which = ir_i32(SPIRV_CONSTANT_THREADS),
                 threads = build_builtin(BUILTIN_CONSTANT, word_type(), &which, 1);
    LLVMValueRef ended = build_with(LLVMAdd, build_with(LLVMAnd, add_to_tally(tally, ir_i32(1)), COUNT_MASK), 1);
    add_to_tally(tally, build_select(build_compare(LLVMIntEQ, ended, threads), read_variable(mark), ir_i32(0)));
}

static void wait_for_block(const struct hub *hub, LLVMValueRef tally, LLVMValueRef mark) {
    place_at_end(hub->latch);
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);
    LLVMValueRef seen = LLVMBuildLoad2(here(), word_type(), tally, ""), own = read_variable(mark);
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    write_variable(mark, build_with(LLVMXor, own, BOTH_MARKS));
    LLVMBasicBlockRef last = new_block();
    LLVMBuildCondBr(here(), build_compare_with(LLVMIntEQ, build(LLVMAnd, seen, own), 0), hub->header, last);
    place_at_end(last);
    LLVMBuildRetVoid(here());
}

/// Returns the hub's header.
static LLVMBasicBlockRef gather_barriers(struct unit *unit, const struct value_set *barriers) {
    LLVMValueRef tally = LLVMConstIntToPtr(ir_i32(unit->shared_size / WORD_BYTES), ir_pointer_type(SPACE_SHARED));
    unit->shared_size += WORD_BYTES;
    struct crossings crossings = plan_crossings(unit->function, barriers);
    struct hub hub = open_hub(LLVMGetEntryBasicBlock(unit->function), crossings.slot_count);
    LLVMValueRef mark = add_variable(unit->function, word_type());
    write_variable(mark, ir_i32(FIRST_MARK));
    LLVMSetOrdering(LLVMBuildStore(here(), ir_i32(0), tally), LLVMAtomicOrderingMonotonic);
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);

    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (!LLVMIsAReturnInst(instruction)) continue;
        place_before(instruction);
        count_as_ended(tally, mark);
        clear_slots(&hub, 0, hub.slot_count);
        go_to_place(&hub, add_place(&hub, hub.latch));
        LLVMInstructionEraseFromParent(instruction);
    }
    for (size_t i = 0; i < barriers->count; i++) {
        go_round(&hub, &crossings.items[i]);
        LLVMInstructionEraseFromParent(barriers->items[i]);
    }
    wait_for_block(&hub, tally, mark);
    finish(unit, &hub, &crossings);
    return hub.header;
}

enum { MAX_WARP_ARGUMENTS = 2 };

struct warp_call {
    enum builtin builtin;
    unsigned argument_count;
    LLVMTypeRef type;
    LLVMValueRef result; ///< A variable, if there is a result.
    bool is_used;
};

static void gather_warp_calls(struct unit *unit, LLVMBasicBlockRef start, const struct value_set *calls) {
    struct warp_call kinds[] = {{.builtin = BUILTIN_WARP_BARRIER, .type = ir_void_type()},
                                {.builtin = BUILTIN_BALLOT, .argument_count = 1, .type = ir_integer_type(64)},
                                {.builtin = BUILTIN_SHUFFLE, .argument_count = 2, .type = word_type()}};
    struct crossings crossings = plan_crossings(unit->function, calls);
    struct hub hub = open_hub(start, crossings.slot_count);
    LLVMValueRef *arguments = add_slot_variables(unit->function, MAX_WARP_ARGUMENTS);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!LLVMTypeIsSized(kinds[i].type)) continue;
        kinds[i].result = add_variable(unit->function, kinds[i].type);
        write_variable(kinds[i].result, LLVMGetUndef(kinds[i].type));
    }
    for (size_t i = 0; i < calls->count; i++) {
        LLVMValueRef call = calls->items[i];
        struct warp_call *kind = kinds;
        while (kind->builtin != builtin_of(call)) kind++;
        kind->is_used = true;
        place_before(call);
        for (unsigned j = 0; j < MAX_WARP_ARGUMENTS; j++)
            write_variable(arguments[j], j < kind->argument_count ? LLVMGetOperand(call, j) : ir_i32(0));
        go_round(&hub, &crossings.items[i]);
        ir_replace(call, kind->result ? read_variable(kind->result) : NULL);
    }
    place_at_end(hub.latch);
    LLVMValueRef values[MAX_WARP_ARGUMENTS] = {read_variable(arguments[0]), read_variable(arguments[1])};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i].is_used) continue;
        LLVMValueRef result = build_builtin(kinds[i].builtin, kinds[i].type, values, kinds[i].argument_count);
        if (kinds[i].result) write_variable(kinds[i].result, result);
    }
    LLVMBuildBr(here(), hub.header);
    free((void *)arguments);
    finish(unit, &hub, &crossings);
}

void arrange_meetings(struct unit *unit) {
    struct value_set barriers = {0}, warp_calls = {0};
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (builtin_of(instruction) == BUILTIN_BARRIER) value_set_add(&barriers, instruction);
        if (is_warp_call(instruction)) value_set_add(&warp_calls, instruction);
    }
    if (!barriers.count && !warp_calls.count) return;
    struct divergence divergence = find_divergence(unit->function);
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(unit->function);
    // Warps would go round the inner hub each at its own pace, so a barrier cannot stay in there.
    if (barriers.count && (divergence.at_barriers || divergence.at_warp_calls)) {
        start = gather_barriers(unit, &barriers);
        // Entering loops in the middle has changed them.
        if (warp_calls.count && !divergence.at_warp_calls) divergence = find_divergence(unit->function);
    }
    if (divergence.at_warp_calls) gather_warp_calls(unit, start, &warp_calls);
    value_set_free(&barriers);
    value_set_free(&warp_calls);
}
