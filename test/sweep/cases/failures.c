// The calls that stop a thread, and slices, against what their headers say that the host is told.
#undef NDEBUG
#include "test/sweep/case.h"

#include <assert.h>
#include <gpu/list.h>
#include <gpu/slice.h>
#include <stdlib.h>

typedef GPU_SLICE(const int) numbers;

#ifndef __CGPU__
static void indexes(struct draw *draw) {
    static const size_t special[] = {0, 1, 4, 5, 6, (size_t)1 << 32, SIZE_MAX};
    GIVE(draw, draw->is_special ? CHOOSE(draw, special) : choose(draw, 7));
}

static size_t saturated_sum(size_t a, size_t b) { return a + b < a ? SIZE_MAX : a + b; }
#endif

#define A IN(0, size_t)
#define B IN(1, size_t)

#define FAILURE_CASE(name) CASE(name, FROM(indexes, indexes), .has_text = true, .launch = ALONE)

/// Runs `statement`, which must fail with these fields if `fails`, and otherwise give `value`.
#define CHECKED(statement, fails, value, ...) \
    DEVICE_OR_HOST(PUT(statement), if (fails) record_failure(out, (gpu_failure){__VA_ARGS__}); else PUT(value))
#define STOPS(call, ...) CHECKED(A < B ? 1 : ((call), 0), A >= B, 1, __VA_ARGS__)

// clang-format off
FAILURE_CASE(assert) { CHECKED((assert(A < B), 1), A >= B, 1, .kind = GPU_FAILURE_ASSERT, .line = __LINE__, .message = "A < B"); }
FAILURE_CASE(gpu_panic) { STOPS(gpu_panic("why"), .kind = GPU_FAILURE_PANIC, .line = __LINE__, .message = "why"); }
FAILURE_CASE(gpu_unreachable) { STOPS(gpu_unreachable(), .kind = GPU_FAILURE_UNREACHABLE, .line = __LINE__); }
FAILURE_CASE(abort) { STOPS(abort(), .kind = GPU_FAILURE_ABORT); }
FAILURE_CASE(exit) { STOPS(exit((int)A | 1), .kind = GPU_FAILURE_EXIT, .exit_status = (int)A | 1); }
FAILURE_CASE(_Exit) { STOPS(_Exit((int)A | 1), .kind = GPU_FAILURE_EXIT, .exit_status = (int)A | 1); }
// clang-format on

enum { PRIME_COUNT = 5 };
static const int primes[PRIME_COUNT] = {2, 3, 5, 7, 11};

#define OUT_OF_BOUNDS(at, of, text) \
    .kind = GPU_FAILURE_BOUNDS, .line = __LINE__, .index = (at), .length = (of), .message = text

FAILURE_CASE(gpu_at) {
    UNUSED numbers all = GPU_SLICE_OF_ARRAY(primes);
    size_t i = A;
    CHECKED(gpu_at(all, i), i >= PRIME_COUNT, primes[i], OUT_OF_BOUNDS(i, PRIME_COUNT, "all[i]"));
}

FAILURE_CASE(gpu_subslice) {
    UNUSED numbers all = GPU_SLICE_OF(primes, PRIME_COUNT);
    UNUSED size_t end = DEVICE_OR_HOST(0, saturated_sum(A, B));
#define PAST_THE_END OUT_OF_BOUNDS(end, PRIME_COUNT, "the end of a part of all")
    CHECKED(gpu_subslice(all, A, B).data - primes, end > PRIME_COUNT, A, PAST_THE_END);
}

FAILURE_CASE(gpu_list_pop) {
    int only = 7;
    UNUSED GPU_LIST(int) list = {.data = &only, .length = A % 2, .capacity = 1 };
    CHECKED(gpu_list_pop(&list), A % 2 == 0, only, OUT_OF_BOUNDS(0, 0, "the last of &list"));
}
