// What the files of converge_barriers share.
#pragma once

#include "compiler/spirv/lowering/stages.h"

struct skeleton;

extern const struct divergence_rules spirv_divergence_rules;

static inline bool is_block_barrier(LLVMValueRef instruction) {
    return builtin_of(instruction) == BUILTIN_BARRIER || builtin_of(instruction) == BUILTIN_SHARED_BARRIER;
}

static inline bool is_group_call(LLVMValueRef instruction) {
    return builtin_of(instruction) == BUILTIN_ACTIVE_BALLOT || builtin_of(instruction) == BUILTIN_ACTIVE_SHUFFLE;
}

/// Flags the instructions that follow a BUILTIN_REPORT, for is_in_report.
void flag_reports(LLVMValueRef function);
bool is_in_report(LLVMValueRef instruction);

// The tally tells the threads that have ended when all have. Its calls build at the insertion point.

struct tally {
    LLVMValueRef word; ///< In shared memory.
    LLVMValueRef mark; ///< A variable, which alternates from check to check.
};

/// Has a barrier, which must come before any thread ends.
struct tally start_tally(struct unit *unit);
void count_as_ended(const struct tally *tally);
/// Every thread calls this after the same barriers, the *checks*. Returns the mark of the check.
LLVMValueRef pass_check(const struct tally *tally);
/// Whether every thread had ended before the check that has this mark.
LLVMValueRef have_all_ended(const struct tally *tally, LLVMValueRef mark);
/// 0 or 1, by turns: for the check that comes next, or for the one before.
LLVMValueRef parity_of_check(const struct tally *tally, bool is_next);

// The predicated form

/// The places at which a block finds out that its threads have all left.
struct checks {
    struct value_set barriers; ///< After each, they look at the tally, which is started along with the first.
    struct tally tally;
};
void add_check(struct unit *unit, struct checks *checks, LLVMValueRef barrier);
/// Adds the checks that keep an empty block out of every loop.
void add_loop_checks(struct unit *unit, struct skeleton *skeleton, struct checks *checks);
/// Sends an empty block to `finish`. The function must have no phis.
void build_checks(const struct checks *checks, LLVMBasicBlockRef finish);

/// Moves into anchors all that the anchors' branches depend on, so that threads which have left can compute it.
void slice_skeleton(struct unit *unit, struct skeleton *skeleton, struct checks *checks);

/// Moves out of a segment the pure values that later ones use, where every thread can compute them.
void lift_pure_values(const struct skeleton *skeleton);

/// Gives the kernel the predicated form and returns NULL, or else returns the instruction that is in the way.
LLVMValueRef predicate_departures(struct unit *unit);
