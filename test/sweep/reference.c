// Every case of the sweep on the twin, against MPFR, glibc, libgcc or plain host code.
#include "test/math/reference.h"
#include "test/support/test.h"
#include "test/sweep/compare.h"

#include "groups.h"

#include <stdlib.h>

#define GROUP_ADDRESS(name) &name##_group,
static const struct group *const groups[] = {SWEEP_GROUPS(GROUP_ADDRESS)};

static double real_at(const struct record *record, int index) {
    return record->types[index] == BINARY32 ? VALUE(record, index, const float) : VALUE(record, index, const double);
}

static bool keeps_bounds(const struct sweep_case *sweep_case, const struct record *input, const struct record *output) {
    for (int i = 0; i < (int)COUNT_OF(sweep_case->measured_as) && sweep_case->measured_as[i]; i++) {
        const math_function *function = find_function(sweep_case->measured_as[i]);
        REQUIRE(function, "test/math has no %s", sweep_case->measured_as[i]);
        arguments given = {real_at(input, 0), real_at(input, 1)};
        real_width width = input->types[0] == BINARY32 ? FLOAT : DOUBLE;
        if (error_of_result(function, width, given, real_at(output, i)) > function->bound) return false;
    }
    return true;
}

static void check_case(struct runner *twin, const struct sweep_case *sweep_case) {
    struct records inputs = make_inputs(sweep_case), outputs = make_outputs(inputs), expected = make_outputs(inputs);
    struct misses misses = {0};
    bool ran = run_case(twin, sweep_case, O2, inputs, outputs);
    for (size_t i = 0; ran && i < inputs.count; i++) {
        const struct record *input = record_at(inputs, i), *output = record_at(outputs, i);
        sweep_case->reference(input, record_at(expected, i), 0);
        bool is_right = sweep_case->measured_as[0] ? keeps_bounds(sweep_case, input, output)
                        : sweep_case->is_close     ? sweep_case->is_close(input, output)
                                                   : same_record(output, record_at(expected, i), inputs.record_size);
        if (!is_right || output->types[0] == NO_VALUE) add_miss(&misses, i);
    }
    report_misses(twin, sweep_case, O2, misses, inputs, outputs, expected);
    free(inputs.bytes);
    free(outputs.bytes);
    free(expected.bytes);
}

START_TEST(twin_meets_the_references) {
    const struct group *group = groups[_i];
    struct runner twin;
    open_on_twin(&twin, group, 0);
    ck_assert_ptr_nonnull(next_case(group, NULL));
    for (const struct sweep_case *each = NULL; (each = next_case(group, each));) check_case(&twin, each);
    gpu_context_close(twin.context);
    ck_assert_msg(twin.failures == 0, "%d cases of %s say FAIL above", twin.failures, group->name);
}
END_TEST

void add_tests(TCase *tests) { tcase_add_loop_test(tests, twin_meets_the_references, 0, COUNT_OF(groups)); }
