// The arithmetic probe must pass the host's arithmetic, and catch each way in which drivers are known to fall short.
#include "host/vulkan/probes/cases.h"
#include "test/support/test.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum flaw { NONE, UNFUSED, ROUNDED_TWICE, RECIPROCAL, REFINED_ONCE, FLUSHED, NO_INFINITY };

static struct probe_record records[PROBE_CASE_COUNT];

#define DEFINE_DEVICE(name, real, wider, fma, sqrt, least_normal)                                          \
    static void name(enum flaw flaw, struct probe_record *record) {                                        \
        real v[PROBE_FIELD_COUNT];                                                                         \
        for (int i = PROBE_A; i <= PROBE_C; i++) memcpy(&v[i], &record->fields[i], sizeof *v);             \
        real a = v[PROBE_A], b = v[PROBE_B], c = v[PROBE_C], root = sqrt(a), guess = 1 / root;             \
        volatile real product = a * b;                                                                     \
        v[PROBE_FMA] = flaw == UNFUSED         ? product + c                                               \
                       : flaw == ROUNDED_TWICE ? (real)((wider)a * b + c)                                  \
                                               : fma(a, b, c);                                             \
        v[PROBE_QUOTIENT] = flaw == RECIPROCAL && isnormal(1 / b) ? a * (1 / b) : a / b;                   \
        v[PROBE_ROOT] = root;                                                                              \
        if (flaw == REFINED_ONCE && a > 0.5 && a < 8) {                                                    \
            real near = a * (guess = (real)(guess * (1 + 0x1p-20)));                                       \
            v[PROBE_ROOT] = fma(fma(-near, near, a), guess / 2, near);                                     \
        }                                                                                                  \
        for (int i = PROBE_FMA; i <= PROBE_ROOT; i++) {                                                    \
            if (flaw == FLUSHED && v[i] > -(least_normal) && v[i] < (least_normal) && v[i] != 0) v[i] = 0; \
            if (flaw == NO_INFINITY && isinf(v[i])) v[i] = NAN;                                            \
            memcpy(&record->fields[i], &v[i], sizeof *v);                                                  \
        }                                                                                                  \
    }
DEFINE_DEVICE(run_floats, float, double, fmaf, sqrtf, FLT_MIN)
DEFINE_DEVICE(run_doubles, double, long double, fma, sqrt, DBL_MIN)

/// A letter for each of fma, division and square root that the probe finds exact.
static const char *judge(uint32_t width, enum flaw flaw, bool keeps_subnormals) {
    static char verdict[4];
    probe_make_cases(width, records);
    for (size_t i = 0; i < PROBE_CASE_COUNT; i++) (width == 64 ? run_doubles : run_floats)(flaw, &records[i]);
    for (int i = 0; i < 3; i++)
        verdict[i] = (probe_is_exact(width, keeps_subnormals, records, PROBE_FMA + i) ? "fds" : "---")[i];
    return verdict;
}

START_TEST(flaws_are_told_from_exact_arithmetic) {
    uint32_t width = _i ? 64 : 32;
    ck_assert_str_eq(judge(width, NONE, true), "fds");
    ck_assert_str_eq(judge(width, UNFUSED, true), "-ds");
    if (width == 32) ck_assert_str_eq(judge(width, ROUNDED_TWICE, true), "-ds");
    ck_assert_str_eq(judge(width, RECIPROCAL, true), "f-s");
    ck_assert_str_eq(judge(width, REFINED_ONCE, true), "fd-");
    ck_assert_str_eq(judge(width, NO_INFINITY, true), "f--");
    ck_assert_str_eq(judge(width, FLUSHED, true), "--s");
    ck_assert_str_eq(judge(width, FLUSHED, false), "fds");
}

/// Spoils the root of one case, and judges.
static bool seems_close(float operand, int error) {
    judge(32, NONE, true);
    struct probe_record *last = &records[PROBE_CASE_COUNT - 1];
    memcpy(&last->fields[PROBE_A], &operand, sizeof operand);
    run_floats(NONE, last);
    last->fields[PROBE_ROOT] += (uint64_t)error;
    return probe_root_is_close(true, records);
}

START_TEST(a_close_root_is_told_from_a_far_one) {
    ck_assert(seems_close(3, -1) && seems_close(3, 1));
    ck_assert(!seems_close(3, -2) && !seems_close(3, 2) && !seems_close(0, 1) && !seems_close(INFINITY, -1));
    ck_assert(seems_close(3, 0) && !probe_root_is_close(false, records));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, flaws_are_told_from_exact_arithmetic, 0, 2);
    tcase_add_test(tests, a_close_root_is_told_from_a_far_one);
}
