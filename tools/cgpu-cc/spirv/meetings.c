// Vulkan wants a whole block at each barrier, and gives a warp call only the lanes that happen to be there. Where that
// is not enough, the kernel becomes the body of a loop, and each call a jump to the loop's end:
//
//     for (place = START;;) {
//         switch (place) { ...the kernel, which runs to its next call and notes where to go on... }
//         the one barrier, or warp call;
//     }
//
// A thread that has ended keeps going round the barriers' loop, until all have. The warp calls' loop is inside that.
#include "tools/cgpu-cc/spirv/carry.h"
#include "tools/cgpu-cc/spirv/divergence.h"
#include "tools/cgpu-cc/spirv/stages.h"

#include <stdlib.h>

enum { START = 0, ENDED = UINT16_MAX + 1 };

struct meeting {
    LLVMValueRef place;    ///< The variable.
    LLVMValueRef dispatch; ///< The switch on it.
    LLVMBasicBlockRef header, latch;
    struct crossings crossings;
    LLVMValueRef *slots;
};

/// Starts the loop before `start`, a jump that all of the calls come after. Leaves the place before the loop.
static struct meeting open_meeting(LLVMValueRef start, const struct value_set *calls) {
    LLVMValueRef function = ir_function_of(start);
    struct meeting meeting = {.crossings = plan_crossings(function, calls),
                              .place = add_variable(function, word_type())};
    meeting.slots = add_slot_variables(function, meeting.crossings.slot_count);
    cut_before(start);
    meeting.header = new_block();
    meeting.latch = new_block();
    write_variable(meeting.place, ir_i32(START));
    for (unsigned i = 0; i < meeting.crossings.slot_count; i++)
        write_variable(meeting.slots[i], LLVMGetUndef(word_type()));
    LLVMValueRef entrance = LLVMBuildBr(here(), meeting.header);
    place_at_end(meeting.header);
    meeting.dispatch = LLVMBuildSwitch(here(), read_variable(meeting.place), LLVMGetInstructionParent(start), 0);
    place_before(entrance);
    return meeting;
}

/// Sends the thread from call `index` to the latch, and back. Leaves the place before the call, which is still there.
static void go_round(const struct meeting *meeting, size_t index) {
    const struct crossing *crossing = &meeting->crossings.items[index];
    LLVMValueRef number = ir_i32(START + 1 + (uint32_t)index);
    carry_in_variables(crossing, meeting->slots, meeting->crossings.slot_count);
    write_variable(meeting->place, number);
    cut_before(crossing->call);
    LLVMBuildBr(here(), meeting->latch);
    LLVMAddCase(meeting->dispatch, number, LLVMGetInstructionParent(crossing->call));
    place_before(crossing->call);
}

static void close_meeting(struct unit *unit, struct meeting *meeting) {
    crossings_free(&meeting->crossings);
    free((void *)meeting->slots);
    run_passes(unit->module, "mem2reg");
    simplify_loops(unit);
}

/// Gives the function an entry block that does nothing, and returns its jump.
static LLVMValueRef add_start(LLVMValueRef function) {
    LLVMValueRef first = ir_first_instruction(function);
    cut_before(first);
    return LLVMBuildBr(here(), LLVMGetInstructionParent(first));
}

// One word of shared memory counts the threads that have ended. The last of them adds a mark, which alternates from
// round to round: a slow thread may see the word as it will be in the next round, and must not leave early.
enum { COUNT_MASK = UINT16_MAX, FIRST_MARK = 1 << 16, BOTH_MARKS = 3 << 16 };

static LLVMValueRef add_to_tally(LLVMValueRef tally, LLVMValueRef value) {
    return LLVMBuildAtomicRMW(here(), LLVMAtomicRMWBinOpAdd, tally, value, LLVMAtomicOrderingMonotonic, false);
}

static void end_thread(const struct meeting *meeting, LLVMValueRef tally, LLVMValueRef mark) {
    LLVMValueRef which = ir_i32(SPIRV_CONSTANT_THREADS),
                 threads = build_builtin(BUILTIN_CONSTANT, word_type(), &which, 1);
    LLVMValueRef ended = build_with(LLVMAdd, build_with(LLVMAnd, add_to_tally(tally, ir_i32(1)), COUNT_MASK), 1);
    add_to_tally(tally, build_select(build_compare(LLVMIntEQ, ended, threads), read_variable(mark), ir_i32(0)));
    write_variable(meeting->place, ir_i32(ENDED));
    for (unsigned i = 0; i < meeting->crossings.slot_count; i++)
        write_variable(meeting->slots[i], LLVMGetUndef(word_type()));
    LLVMBuildBr(here(), meeting->latch);
}

static void wait_for_block(const struct meeting *meeting, LLVMValueRef tally, LLVMValueRef mark) {
    place_at_end(meeting->latch);
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);
    LLVMValueRef seen = LLVMBuildLoad2(here(), word_type(), tally, ""), own = read_variable(mark);
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    write_variable(mark, build_with(LLVMXor, own, BOTH_MARKS));
    LLVMBasicBlockRef last = new_block();
    LLVMBuildCondBr(here(), build_compare_with(LLVMIntEQ, build(LLVMAnd, seen, own), 0), meeting->header, last);
    place_at_end(last);
    LLVMBuildRetVoid(here());
}

/// Returns the loop's header.
static LLVMBasicBlockRef gather_barriers(struct unit *unit, const struct value_set *barriers) {
    LLVMValueRef tally = LLVMConstIntToPtr(ir_i32(unit->shared_size / WORD_BYTES), ir_pointer_type(SPACE_SHARED));
    unit->shared_size += WORD_BYTES;
    struct meeting meeting = open_meeting(add_start(unit->function), barriers);
    LLVMValueRef mark = add_variable(unit->function, word_type());
    write_variable(mark, ir_i32(FIRST_MARK));
    LLVMSetOrdering(LLVMBuildStore(here(), ir_i32(0), tally), LLVMAtomicOrderingMonotonic);
    build_builtin(BUILTIN_BARRIER, ir_void_type(), NULL, 0);

    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (!LLVMIsAReturnInst(instruction)) continue;
        place_before(instruction);
        end_thread(&meeting, tally, mark);
        LLVMInstructionEraseFromParent(instruction);
    }
    LLVMAddCase(meeting.dispatch, ir_i32(ENDED), meeting.latch);
    for (size_t i = 0; i < barriers->count; i++) {
        go_round(&meeting, i);
        LLVMInstructionEraseFromParent(barriers->items[i]);
    }
    wait_for_block(&meeting, tally, mark);
    close_meeting(unit, &meeting);
    return meeting.header;
}

/// The variables through which one kind of warp call gets its arguments and gives its result.
struct warp_call {
    enum builtin builtin;
    unsigned argument_count;
    LLVMTypeRef type;
    LLVMValueRef result;
    bool is_used;
};

static void gather_warp_calls(struct unit *unit, LLVMValueRef start, const struct value_set *calls) {
    struct warp_call kinds[] = {{.builtin = BUILTIN_WARP_BARRIER, .type = ir_void_type()},
                                {.builtin = BUILTIN_BALLOT, .argument_count = 1, .type = ir_integer_type(64)},
                                {.builtin = BUILTIN_SHUFFLE, .argument_count = 2, .type = word_type()}};
    struct meeting meeting = open_meeting(start, calls);
    LLVMValueRef *arguments = add_slot_variables(unit->function, 2);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].argument_count) kinds[i].result = add_variable(unit->function, kinds[i].type);
        if (kinds[i].result) write_variable(kinds[i].result, LLVMGetUndef(kinds[i].type));
    }
    for (size_t i = 0; i < calls->count; i++) {
        LLVMValueRef call = calls->items[i];
        struct warp_call *kind = kinds;
        while (kind->builtin != builtin_of(call)) kind++;
        kind->is_used = true;
        place_before(call);
        for (unsigned j = 0; j < 2; j++)
            write_variable(arguments[j], j < kind->argument_count ? LLVMGetOperand(call, j) : ir_i32(0));
        go_round(&meeting, i);
        ir_replace(call, kind->result ? read_variable(kind->result) : NULL);
    }
    place_at_end(meeting.latch);
    LLVMValueRef values[] = {read_variable(arguments[0]), read_variable(arguments[1])};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        LLVMValueRef result =
            kinds[i].is_used ? build_builtin(kinds[i].builtin, kinds[i].type, values, kinds[i].argument_count) : NULL;
        if (result && kinds[i].result) write_variable(kinds[i].result, result);
    }
    LLVMBuildBr(here(), meeting.header);
    free((void *)arguments);
    close_meeting(unit, &meeting);
}

/// Gives the barriers' loop a header that does nothing more, and returns its jump.
static LLVMValueRef start_inside(LLVMBasicBlockRef header) {
    LLVMValueRef first = LLVMGetFirstInstruction(header);
    while (LLVMIsAPHINode(first)) first = LLVMGetNextInstruction(first);
    cut_before(first);
    return LLVMBuildBr(here(), header);
}

void arrange_meetings(struct unit *unit) {
    struct value_set barriers = {0}, warp_calls = {0};
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (builtin_of(instruction) == BUILTIN_BARRIER) value_set_add(&barriers, instruction);
        if (is_warp_call(instruction)) value_set_add(&warp_calls, instruction);
    }
    if (!barriers.count && !warp_calls.count) return;
    struct divergence divergence = find_divergence(unit->function);
    LLVMBasicBlockRef header = NULL;
    // Warps would go round the inner loop each at its own pace, so a barrier cannot stay in there.
    if (barriers.count && (divergence.at_barriers || divergence.at_warp_calls)) {
        header = gather_barriers(unit, &barriers);
        // Entering loops in the middle has changed them.
        if (warp_calls.count && !divergence.at_warp_calls) divergence = find_divergence(unit->function);
    }
    if (divergence.at_warp_calls)
        gather_warp_calls(unit, header ? start_inside(header) : add_start(unit->function), &warp_calls);
    value_set_free(&barriers);
    value_set_free(&warp_calls);
}
