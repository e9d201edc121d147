// One word of shared memory counts the threads that have ended. The last of them adds a mark, which alternates from
// check to check: a slow thread may see the word as it will be at the next check, and must not leave early.
#include "compiler/spirv/lowering/convergence.h"

enum { COUNT_MASK = UINT16_MAX, MARK_SHIFT = 16, FIRST_MARK = 1 << MARK_SHIFT, BOTH_MARKS = 3 << MARK_SHIFT };

static LLVMValueRef add_shared_word(struct unit *unit) {
    unit->shared_size += WORD_BYTES;
    return LLVMConstIntToPtr(ir_i32(unit->shared_size / WORD_BYTES - 1), ir_pointer_type(SPACE_SHARED));
}

struct tally start_tally(struct unit *unit) {
    struct tally tally = {add_shared_word(unit), add_variable(unit->function, word_type())};
    write_variable(tally.mark, ir_i32(FIRST_MARK));
    LLVMSetOrdering(LLVMBuildStore(builder(), ir_i32(0), tally.word), LLVMAtomicOrderingMonotonic);
    build_builtin(BUILTIN_SHARED_BARRIER, ir_void_type(), NULL, 0);
    return tally;
}

static LLVMValueRef add_to_tally(const struct tally *tally, LLVMValueRef value) {
    return LLVMBuildAtomicRMW(builder(), LLVMAtomicRMWBinOpAdd, tally->word, value, LLVMAtomicOrderingMonotonic, false);
}

void count_as_ended(const struct tally *tally) {
    LLVMValueRef which = ir_i32(SPIRV_CONSTANT_THREADS),
                 threads = build_builtin(BUILTIN_CONSTANT, word_type(), &which, 1);
    LLVMValueRef ended = build_with(LLVMAdd, build_with(LLVMAnd, add_to_tally(tally, ir_i32(1)), COUNT_MASK), 1);
    LLVMValueRef is_last = build_compare(LLVMIntEQ, ended, threads);
    add_to_tally(tally, build_select(is_last, read_variable(tally->mark), ir_i32(0)));
}

LLVMValueRef pass_check(const struct tally *tally) {
    LLVMValueRef mark = read_variable(tally->mark);
    write_variable(tally->mark, build_with(LLVMXor, mark, BOTH_MARKS));
    return mark;
}

LLVMValueRef have_all_ended(const struct tally *tally, LLVMValueRef mark) {
    LLVMValueRef seen = LLVMBuildLoad2(builder(), word_type(), tally->word, "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    return build_compare_with(LLVMIntNE, build(LLVMAnd, seen, mark), 0);
}

LLVMValueRef parity_of_check(const struct tally *tally, bool is_next) {
    return build_with(LLVMAnd, build_with(LLVMLShr, read_variable(tally->mark), MARK_SHIFT + is_next), 1);
}
