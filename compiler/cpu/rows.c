// A kernel's guard, `i < n`, and a slice's checks keep the loop over a row of threads from being vectorized. Yet such a
// test holds for a whole row if it holds at both ends, as it does in every block but the last. So the ends are tested
// first, and the loop gets a second copy without the tests.
//
//     for (i = first; i <= last; i++)              if (first < n && last < n) for (...) y[i] = x[i];
//         if (i < n) y[i] = x[i];          ->      else for (...) if (i < n) y[i] = x[i];
#include "compiler/cpu/cpu.h"
#include "compiler/ir/builder.h"

/// The layer passes each thread's x through CPU_WITHIN_ROW, with these arguments.
enum { MARK_INDEX, MARK_FIRST, MARK_LAST };

/// A smaller constant is more likely to pick some of each row's threads, or to be a lower limit.
enum { LEAST_CONSTANT_BOUND = 1024 };

struct row {
    LLVMValueRef mark;
    struct value_set later_blocks; ///< What is defined anywhere else is the same for every thread.
    struct value_set tests;
    LLVMValueRef all_hold;
};

/// A value that grows by one from each thread to the next, in the first thread and in the last.
struct ends {
    LLVMValueRef first, last;
};

static struct value_set blocks_from(LLVMBasicBlockRef start) {
    struct value_set blocks = {0};
    value_set_add(&blocks, LLVMBasicBlockAsValue(start));
    for (size_t i = 0; i < blocks.count; i++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(blocks.items[i]));
        for (unsigned j = 0; j < LLVMGetNumSuccessors(end); j++)
            value_set_add(&blocks, LLVMBasicBlockAsValue(LLVMGetSuccessor(end, j)));
    }
    return blocks;
}

static bool is_same_in_row(const struct row *row, LLVMValueRef value) {
    return !LLVMIsAInstruction(value) ||
           value_set_find(&row->later_blocks, LLVMBasicBlockAsValue(LLVMGetInstructionParent(value))) < 0;
}

static LLVMValueRef other_operand(LLVMValueRef user, LLVMValueRef operand) {
    return LLVMGetOperand(user, LLVMGetOperand(user, 0) == operand);
}

static LLVMValueRef compare(const struct row *row, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    insert_before(row->mark);
    return LLVMBuildICmp(builder(), predicate, a, b, "");
}

/// Whether the value gets from one end to the other without wrapping round.
static LLVMValueRef and_ascends(const struct row *row, LLVMValueRef so_far, struct ends ends, bool is_signed) {
    LLVMValueRef ascends = compare(row, is_signed ? LLVMIntSLE : LLVMIntULE, ends.first, ends.last);
    return LLVMBuildAnd(builder(), so_far, ascends, "");
}

static bool is_less(LLVMIntPredicate predicate) {
    return predicate == LLVMIntULT || predicate == LLVMIntULE || predicate == LLVMIntSLT || predicate == LLVMIntSLE;
}

/// What a test gives while its index is below its bound.
static bool usual_outcome(const struct row *row, LLVMValueRef test) {
    return is_less(LLVMGetICmpPredicate(test)) == is_same_in_row(row, LLVMGetOperand(test, 1));
}

static void add_test(struct row *row, LLVMValueRef test, LLVMValueRef index, struct ends ends, LLVMValueRef is_linear) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    LLVMValueRef bound = other_operand(test, index);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE || !is_same_in_row(row, bound)) return;
    if (LLVMIsAConstantInt(bound) && LLVMConstIntGetSExtValue(bound) < LEAST_CONSTANT_BOUND) return;
    LLVMValueRef at_last = LLVMGetOperand(test, 0) == index ? compare(row, predicate, ends.last, bound)
                                                            : compare(row, predicate, bound, ends.last);
    LLVMValueRef holds = and_ascends(row, is_linear, ends, predicate >= LLVMIntSGT);
    holds =
        LLVMBuildAnd(builder(), holds, usual_outcome(row, test) ? at_last : LLVMBuildNot(builder(), at_last, ""), "");
    // The row may never reach the test, and then its operands may be poison.
    row->all_hold = LLVMBuildAnd(builder(), row->all_hold, LLVMBuildFreeze(builder(), holds, ""), "");
    value_set_add(&row->tests, test);
}

/// Follows `index` through sums and extensions to its tests. It grows by one all the way where `is_linear` holds.
static void follow(struct row *row, LLVMValueRef index, struct ends ends, LLVMValueRef is_linear) {
    FOR_EACH_USE(use, index) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
        insert_before(row->mark);
        if (opcode == LLVMICmp && index != row->mark) {
            add_test(row, user, index, ends, is_linear);
        } else if (opcode == LLVMAdd && is_same_in_row(row, other_operand(user, index))) {
            LLVMValueRef offset = other_operand(user, index);
            struct ends sums = {LLVMBuildAdd(builder(), ends.first, offset, ""),
                                LLVMBuildAdd(builder(), ends.last, offset, "")};
            follow(row, user, sums, is_linear);
        } else if (opcode == LLVMZExt || opcode == LLVMSExt ||
                   (opcode == LLVMTrunc && LLVMGetIntTypeWidth(LLVMTypeOf(user)) >= 32)) {
            struct ends casts = {LLVMBuildCast(builder(), opcode, ends.first, LLVMTypeOf(user), ""),
                                 LLVMBuildCast(builder(), opcode, ends.last, LLVMTypeOf(user), "")};
            follow(row, user, casts,
                   opcode == LLVMTrunc ? is_linear : and_ascends(row, is_linear, ends, opcode == LLVMSExt));
        }
    }
}

static void skip_test(const struct row *row, LLVMValueRef test) {
    LLVMValueRef copy = LLVMInstructionClone(test);
    insert_before(test);
    LLVMInsertIntoBuilder(builder(), copy);
    LLVMValueRef usual = LLVMConstInt(LLVMTypeOf(test), usual_outcome(row, test), false);
    ir_replace(test, LLVMBuildSelect(builder(), row->all_hold, usual, copy, ""));
}

static void version_row(LLVMValueRef mark) {
    LLVMValueRef yes = LLVMConstAllOnes(ir_integer_type(1)), index = LLVMGetOperand(mark, MARK_INDEX);
    struct row row = {.mark = mark, .later_blocks = blocks_from(LLVMGetInstructionParent(mark)), .all_hold = yes};
    follow(&row, mark, (struct ends){LLVMGetOperand(mark, MARK_FIRST), LLVMGetOperand(mark, MARK_LAST)}, yes);
    for (size_t i = 0; i < row.tests.count; i++) skip_test(&row, row.tests.items[i]);
    // LLVM copies a loop for an invariant choice like this one, but not for a choice between truth values.
    insert_before(mark);
    ir_replace(mark, LLVMBuildSelect(builder(), row.all_hold, index, index, ""));
    value_set_free(&row.tests);
    value_set_free(&row.later_blocks);
}

void cpu_version_rows(struct job *job) {
    const struct manifest_kernel *kernels = job->manifest->kernels, *end = kernels + job->manifest->kernel_count;
    bool has_rows = false;
    for (const struct manifest_kernel *kernel = kernels; kernel < end; kernel++) has_rows |= !needs_fibers(kernel);
    bool versions = has_rows && job->optimization >= 2 && !job->manifest->checked && !job->sanitize_address;
    if (versions) ir_run_passes(job->module, "thinlto-pre-link<O1>", job->machine, false);

    LLVMValueRef function = LLVMGetNamedFunction(job->module, CPU_WITHIN_ROW);
    if (!function) return;
    FOR_EACH_USE(use, function) {
        LLVMValueRef mark = LLVMGetUser(use);
        if (versions && LLVMGetOperand(mark, MARK_FIRST) != LLVMGetOperand(mark, MARK_LAST))
            version_row(mark);
        else
            ir_replace(mark, LLVMGetOperand(mark, MARK_INDEX));
    }
    if (!versions) return;
    // Loops are vectorized only over scalars. A kernel's own vectors that gain nothing are put together again later.
    const char *passes = "loop-mssa(licm<allowspeculation>),loop-mssa(simple-loop-unswitch<nontrivial>),"
                         "scalarizer<load-store>";
    for (const struct manifest_kernel *kernel = kernels; kernel < end; kernel++)
        if (!needs_fibers(kernel))
            ir_run_function_passes(LLVMGetNamedFunction(job->module, format_text(TWIN_RUN_PREFIX "%s", kernel->name)),
                                   passes);
}
