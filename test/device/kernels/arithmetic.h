#pragma once

#include <stdint.h>

struct fast_results {
    float sin, cos, exp2, log2, sqrt, rsqrt, div;
};

struct exact_results {
    double unfused, fused, quotient, root;
    float unfused_float, fused_float, quotient_float, root_float;
};

struct subnormal_results {
    double half_double, copied_double;
    float half_float, copied_float;
};

struct helper_results {
    uint64_t quotient[2], remainder[2];
    double product[2], sine;
};
