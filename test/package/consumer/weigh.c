#include "weight.h"

#include <digits.h>
#include <gpu.h>
#include <stdio.h>

GPU_KERNEL void weigh(uint32_t *result, uint32_t number) {
    *result = WEIGHT * digit_sum(number);
    printf("device %u\n", *result);
}
