// Reals as their bits, for the routines that the tests also build with the host's compiler.
#pragma once

#include "device/attributes.h"

#include <stdint.h>

#define CAST(name, to_type, from_type)                   \
    static inline INLINE to_type name(from_type value) { \
        union {                                          \
            from_type from;                              \
            to_type to;                                  \
        } both = {value};                                \
        return both.to;                                  \
    }
CAST(as_float, float, uint32_t)
CAST(as_double, double, uint64_t)
CAST(float_bits, uint32_t, float)
CAST(double_bits, uint64_t, double)

static inline INLINE uint32_t high_word(uint64_t bits) { return (uint32_t)(bits >> 32); }
