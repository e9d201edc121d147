// Addresses within one kind of memory, as PTX's instructions take them.
#pragma once

#include "device/attributes.h"

#include <stdint.h>

static inline INLINE uintptr_t global_address(const void *pointer) {
    return (uintptr_t)(__attribute__((address_space(1))) const void *)pointer;
}

static inline INLINE uint32_t shared_address(const void *pointer) {
    return (uint32_t)(uintptr_t)(__attribute__((address_space(3))) const void *)pointer;
}
