// gpu/f128.h, against the host's binary128.
#include "test/sweep/case.h"

#define A IN(0, gpu_f128)
#define B IN(1, gpu_f128)
#define QUAD_A IN(0, quad)
#define QUAD_B IN(1, quad)

#ifndef __CGPU__
static gpu_f128_order order_of(quad a, quad b) {
    return a < b ? GPU_F128_LESS : a > b ? GPU_F128_GREATER : a == b ? GPU_F128_EQUAL : GPU_F128_UNORDERED;
}

static int128 saturate(quad value, int128 least, int128 most) {
    return value != value ? 0 : value <= (quad)least ? least : value >= (quad)most ? most : (int128)value;
}
#endif

CASE(gpu_f128_add, FROM(quads, nearby_quads)) { EXPECT(gpu_f128_add(A, B), QUAD_A + QUAD_B); }
CASE(gpu_f128_subtract, FROM(quads, nearby_quads)) { EXPECT(gpu_f128_subtract(A, B), QUAD_A - QUAD_B); }
CASE(gpu_f128_multiply, FROM(quads, quads)) { EXPECT(gpu_f128_multiply(A, B), QUAD_A * QUAD_B); }
CASE(gpu_f128_divide, FROM(quads, nearby_quads)) { EXPECT(gpu_f128_divide(A, B), QUAD_A / QUAD_B); }
CASE(gpu_f128_compare, FROM(quads, nearby_quads)) { EXPECT(gpu_f128_compare(A, B), order_of(QUAD_A, QUAD_B)); }
CASE(gpu_f128_sqrt, FROM(quads)) { EXPECT(gpu_f128_sqrt(A), host_sqrt_quad(QUAD_A)); }
CASE(gpu_f128_negate, FROM(quads)) { EXPECT(gpu_f128_negate(A), -QUAD_A); }
CASE(gpu_f128_abs, FROM(quads)) { EXPECT(gpu_f128_abs(A), QUAD_A < 0 ? -QUAD_A : QUAD_A + 0); }
CASE(gpu_f128_is_nan, FROM(quads)) { EXPECT(gpu_f128_is_nan(A), QUAD_A != QUAD_A); }

CASE(gpu_f128_from_float, FROM(floats)) { EXPECT(gpu_f128_from_float(IN(0, float)), (quad)IN(0, float)); }
CASE(gpu_f128_from_double, FROM(doubles)) { EXPECT(gpu_f128_from_double(IN(0, double)), (quad)IN(0, double)); }
CASE(gpu_f128_from_int64, FROM(integers)) { EXPECT(gpu_f128_from_int64(IN(0, int64_t)), (quad)IN(0, int64_t)); }
CASE(gpu_f128_from_uint64, FROM(integers)) { EXPECT(gpu_f128_from_uint64(IN(0, uint64_t)), (quad)IN(0, uint64_t)); }

CASE(gpu_f128_to_float, FROM(quads)) { EXPECT(gpu_f128_to_float(A), (float)QUAD_A); }
CASE(gpu_f128_to_double, FROM(quads)) { EXPECT(gpu_f128_to_double(A), (double)QUAD_A); }
CASE(gpu_f128_to_int64, FROM(quads)) { EXPECT(gpu_f128_to_int64(A), (int64_t)saturate(QUAD_A, INT64_MIN, INT64_MAX)); }
CASE(gpu_f128_to_uint64, FROM(quads)) { EXPECT(gpu_f128_to_uint64(A), (uint64_t)saturate(QUAD_A, 0, UINT64_MAX)); }
