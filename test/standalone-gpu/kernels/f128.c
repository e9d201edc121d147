#include "f128.h"

#include <gpu.h>

GPU_KERNEL void calculate(GPU_SLICE(const gpu_f128) lefts, const gpu_f128 *rights, struct f128_result *results) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= lefts.length) return;
    gpu_f128 a = lefts.data[i], b = rights[i];
    struct f128_result *result = &results[i];
    result->sum = gpu_f128_add(a, b);
    result->difference = gpu_f128_subtract(a, b);
    result->product = gpu_f128_multiply(a, b);
    result->quotient = gpu_f128_divide(a, b);
    result->root = gpu_f128_sqrt(a);
    result->order = gpu_f128_compare(a, b);
    result->from_integer = gpu_f128_from_int64((int64_t)a.low);
    result->as_integer = gpu_f128_to_int64(a);
    result->as_double = gpu_f128_to_double(a);
    result->widened = gpu_f128_from_double(result->as_double);
    gpu_f128_print(result->text, PRINTED_SIZE, PRINT_FORMAT, a);
}
