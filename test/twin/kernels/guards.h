// The twin's compiler drops a test of the global index from the rows where it always holds. These try to mislead it.
#pragma once

#include <stdint.h>

#define GUARDS(X)                                                                 \
    X(unsigned64, id + offset < bound)                                            \
    X(signed64, (int64_t)(id + offset) <= (int64_t)bound)                         \
    X(unsigned32, (uint32_t)bound > (uint32_t)(id + offset))                      \
    X(signed32, (int32_t)(id + offset) >= (int32_t)bound)                         \
    X(zero_extended, (uint32_t)id + (uint32_t)offset < bound)                     \
    X(sign_extended, (int32_t)((uint32_t)id + (uint32_t)offset) < (int64_t)bound) \
    X(narrow, (uint8_t)(id + offset) < bound)                                     \
    X(both, id < bound && id + offset < bound + 3)
