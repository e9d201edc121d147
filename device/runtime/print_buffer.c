#include "device/runtime/doorbell.h"
#include "device/runtime/print.h"

/// Up to this size a record is reserved by a blind addition. All the threads that a device runs at once cannot then add
/// enough to wrap the cursor before one of them pulls it back.
enum { SMALL_RECORD_WORDS = 1024 };

/// One atomic serves all the lanes that print a record of this size together.
static inline INLINE uint32_t reserve_small(struct wire_control *control, uint32_t words) {
    uint64_t group = __cgpu_target_group(words);
    uint32_t lane = gpu_lane_id(), leader = (uint32_t)__builtin_ctzll(group), start = 0;
    if (lane == leader) start = gpu_atomic_add(&control->print_cursor, words * (uint32_t)__builtin_popcountll(group));
    start = __cgpu_target_group_shuffle(group, start, leader);
    return start + words * (uint32_t)__builtin_popcountll(group & ((UINT64_C(1) << lane) - 1));
}

/// Leaves the cursor alone, and returns the capacity, if the record does not fit.
static inline INLINE uint32_t reserve_large(struct wire_control *control, uint64_t words) {
    uint32_t start = gpu_atomic_load(&control->print_cursor);
    while (start + words <= control->print_capacity) {
        uint32_t seen = gpu_atomic_cas(&control->print_cursor, start, start + (uint32_t)words);
        if (seen == start) return start;
        start = seen;
    }
    return control->print_capacity;
}

NOINLINE uint64_t *__cgpu_print_reserve(uint32_t format, uint64_t count) {
    struct wire_control *control = control_block();
    uint64_t *records = (uint64_t *)control->print_records, words = count + 1;
    uint32_t capacity = control->print_capacity;
    uint32_t start =
        words <= SMALL_RECORD_WORDS ? reserve_small(control, (uint32_t)words) : reserve_large(control, words);
    if (start + words <= capacity) {
        if (start == 0) ring_doorbell(control);
        records[start] = (uint64_t)format << 32 | words;
        return records + start + 1;
    }
    if (start < capacity) records[start] = 0;
    gpu_atomic_min(&control->print_cursor, capacity);
    uint32_t dropped = gpu_atomic_add(&control->prints_dropped[0], 1);
    if (dropped == 0) ring_doorbell(control);
    if (dropped == UINT32_MAX) gpu_atomic_add(&control->prints_dropped[1], 1);
    return NULL;
}

NOINLINE void __cgpu_print_pack(uint64_t *words, const char *bytes, uint64_t length) {
    uint64_t word = 0;
#pragma nounroll
    for (uint64_t i = 0; i < length; i++) {
        word |= (uint64_t)(unsigned char)bytes[i] << 8 * (i % 8);
        if (i % 8 < 7 && i + 1 < length) continue;
        words[i / 8] = word;
        word = 0;
    }
}
