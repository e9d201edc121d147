#pragma once

#include "device/target.h"

/// Tells the host that its next synchronize has something to drain.
static inline INLINE void call_for_attention(const struct wire_control *control) {
    *(volatile uint32_t *)control->attention = 1;
}
