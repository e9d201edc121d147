// The checks that need no lookup of their own.
#include "device/target.h"

/// cgpu-cc inlines this before a string is printed, and checks its reads. printf takes NULL.
void __cgpu_read_string(const char *text, size_t limit) {
    for (size_t i = 0; text && i < limit && text[i]; i++) continue;
}

INLINE void __cgpu_checked_endless_loop(uint32_t repeats, const char *site) {
    if (repeats) __cgpu_fail(GPU_FAILURE_PANIC, site, "this loop cannot end", 0, 0);
}
