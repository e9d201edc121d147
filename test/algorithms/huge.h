#pragma once

#include <stdint.h>

enum { HUGE_ZEROS = 100003, HUGE_DROPPED = 5 };
#define HUGE_LENGTH ((UINT64_C(1) << 32) + HUGE_ZEROS)

enum { HUGE_INPUT, HUGE_SCANNED, HUGE_COMPACTED, HUGE_SORTED };

static inline uint32_t huge_expected(uint32_t form, uint64_t index) {
    const uint32_t odd = 0x9e3779b1u;
    if (form == HUGE_COMPACTED) index += HUGE_DROPPED;
    uint64_t step = index < HUGE_ZEROS ? 0 : index - HUGE_ZEROS;
    if (form == HUGE_SORTED) return (uint32_t)step;
    return (uint32_t)(form == HUGE_SCANNED ? step * (step + 1) / 2 : step) * odd;
}
