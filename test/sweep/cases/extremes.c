// compiler-rt's minimums and maximums, through the builtins that reach them and by name, against comparisons.
#include "test/sweep/case.h"

#include <math.h>

#ifdef __CGPU__
float __cgpu_minimumf(float, float), __cgpu_maximumf(float, float);
double __cgpu_minimum(double, double), __cgpu_maximum(double, double);
#else
/// Whether `a` is below `b`, for the bits of two numbers with 15 after the sign.
static bool is_below16(uint16_t a, uint16_t b) {
    return (a >> 15 ? (uint16_t)~a : a | 0x8000) < (b >> 15 ? (uint16_t)~b : b | 0x8000);
}

static uint16_t extreme16(uint16_t held, uint16_t given, uint16_t infinity, bool is_min) {
    if ((given & 0x7fff) > infinity) return held;
    return (held & 0x7fff) > infinity || is_below16(given, held) == is_min ? given : held;
}

static void bfloat_pairs(struct draw *draw) {
    for (int i = 0; i < 2; i++) {
        encodings16(draw);
        // As a float it is the same number, and shows whether a device may flush it.
        SET_VALUE(draw->input, 2 + i, gpu_bfloat16_to_float(VALUE(draw->input, i, gpu_bfloat16)));
    }
}
#endif

#define X(T) IN(0, T)
#define Y(T) IN(1, T)

#define KEEPING_NAN(name, suffix, T, choose)                                                       \
    CASE(name##suffix, FROM(T##s, nearby_##T##s), .may_flush = true) {                             \
        UNUSED T expected = DEVICE_OR_HOST(0, isunordered(X(T), Y(T)) ? NAN : choose(X(T), Y(T))); \
        EXPECT(__builtin_elementwise_##name(X(T), Y(T)), expected);                                \
        EXPECT(__cgpu_##name##suffix(X(T), Y(T)), expected);                                       \
    }
KEEPING_NAN(minimum, f, float, LESSER)
KEEPING_NAN(maximum, f, float, GREATER)
KEEPING_NAN(minimum, , double, LESSER)
KEEPING_NAN(maximum, , double, GREATER)

/// Each call starts from X in the place of the result that shows what it left there.
#define ATOMIC_EXTREME(operation, kind, T, HostT, inputs, after)                                       \
    ON_DEVICE(T __cgpu_atomic_##operation##_##kind(T *, T);)                                           \
    CASE(atomic_##operation##_##kind, FROM inputs, .may_flush = true) {                                \
        ON_DEVICE(T * cells[] = {&VALUE(out, 1, T), &VALUE(out, 3, T)}; *cells[0] = *cells[1] = X(T)); \
        EXPECT(__atomic_fetch_##operation(cells[0], Y(T), __ATOMIC_RELAXED), X(HostT));                \
        EXPECT(*cells[0], after);                                                                      \
        EXPECT(__cgpu_atomic_##operation##_##kind(cells[1], Y(T)), X(HostT));                          \
        EXPECT(*cells[1], after);                                                                      \
    }
#define EXTREME16(T, infinity, is_min) \
    (T) { extreme16(X(uint16_t), Y(uint16_t), infinity, is_min) }
ATOMIC_EXTREME(min, half, _Float16, gpu_half, (encodings16, encodings16), EXTREME16(gpu_half, 0x7c00, true))
ATOMIC_EXTREME(max, half, _Float16, gpu_half, (encodings16, encodings16), EXTREME16(gpu_half, 0x7c00, false))
ATOMIC_EXTREME(min, bfloat, __bf16, gpu_bfloat16, (bfloat_pairs), EXTREME16(gpu_bfloat16, 0x7f80, true))
ATOMIC_EXTREME(max, bfloat, __bf16, gpu_bfloat16, (bfloat_pairs), EXTREME16(gpu_bfloat16, 0x7f80, false))
ATOMIC_EXTREME(min, float, float, float, (floats, nearby_floats), LESSER(X(float), Y(float)))
ATOMIC_EXTREME(max, float, float, float, (floats, nearby_floats), GREATER(X(float), Y(float)))
ATOMIC_EXTREME(min, double, double, double, (doubles, nearby_doubles), LESSER(X(double), Y(double)))
ATOMIC_EXTREME(max, double, double, double, (doubles, nearby_doubles), GREATER(X(double), Y(double)))
