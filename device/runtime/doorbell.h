#pragma once

#include "device/target.h"

/// Tells the host that its next synchronize has something to drain.
static inline INLINE void ring_doorbell(const struct wire_control *control) {
    *(volatile uint32_t *)control->doorbell = 1;
}
