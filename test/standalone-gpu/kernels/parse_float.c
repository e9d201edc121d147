#include "parse_float.h"

#include <gpu.h>
#include <stdlib.h>

GPU_KERNEL void parse(GPU_SLICE(const struct number) numbers, struct parsed *results) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= numbers.length) return;
    const char *text = numbers.data[i].text;
    char *end;
    results[i].as_float = strtof(text, &end);
    results[i].float_length = (uint32_t)(end - text);
    results[i].as_double = strtod(text, &end);
    results[i].double_length = (uint32_t)(end - text);
    results[i].as_f128 = gpu_f128_parse(text, &end);
    results[i].f128_length = (uint32_t)(end - text);
}
