// The groups of gpu.h, which are the library's own unless a layer has larger ones.
#include "device/target.h"

INLINE gpu_warp_mask gpu_active_lanes(void) { return gpu_active_lanes_with(0); }
INLINE gpu_warp_mask gpu_active_lanes_with(uint32_t key) { return __cgpu_target_group(key); }

INLINE uint32_t __cgpu_group_read(uint64_t group, uint32_t word, uint32_t lane) {
    return __cgpu_target_group_shuffle(group, word, lane);
}

INLINE void __cgpu_group_shuffle(uint64_t group, void *value, size_t size, uint32_t lane) {
    unsigned char *bytes = value;
    uint32_t word;
    size_t whole = size - size % sizeof word;
    for (size_t at = 0; at < whole; at += sizeof word) {
        __builtin_memcpy(&word, bytes + at, sizeof word);
        word = __cgpu_group_read(group, word, lane);
        __builtin_memcpy(bytes + at, &word, sizeof word);
    }
    for (size_t at = whole; at < size; at++) bytes[at] = (unsigned char)__cgpu_group_read(group, bytes[at], lane);
}
