// An input of 2^32 + HUGE_ZEROS words whose results have closed forms: zeros, and then every word once, shuffled.
#include "huge.h"

#include <gpu.h>

GPU_KERNEL void make_huge(uint32_t *words, uint8_t *flags) {
    for (uint64_t i = gpu_global_id(GPU_X); i < HUGE_LENGTH; i += gpu_global_dim(GPU_X)) {
        words[i] = huge_expected(HUGE_INPUT, i);
        flags[i] = i >= HUGE_DROPPED;
    }
}

GPU_KERNEL void find_mistake(uint32_t *found, const uint32_t *words, uint64_t length, uint32_t form) {
    for (uint64_t i = gpu_global_id(GPU_X); i < length; i += gpu_global_dim(GPU_X))
        if (words[i] != huge_expected(form, i)) gpu_atomic_store(found, 1);
}
