// A failure or an exit leaves a record and stops its thread. Nothing traps, since that would end the context.
#include "device/runtime/doorbell.h"

#include <stdlib.h>

struct wire_link __cgpu_link;

/// Copies as much as fits.
static inline INLINE void copy_text(char *to, const char *from, uint32_t capacity) {
    uint32_t length = 0;
#pragma nounroll
    for (; length < capacity - 1 && from[length]; length++) to[length] = from[length];
    to[length] = '\0';
}

static inline INLINE const char *end_of(const char *site) {
    size_t length = 0;
#pragma nounroll
    while (site[length]) length++;
    return length < WIRE_SITE_SIZE ? site : site + length - (WIRE_SITE_SIZE - 1);
}

__attribute__((noreturn, cold)) NOINLINE void __cgpu_stop_with(gpu_failure_kind kind, uint32_t kernel, const char *site,
                                                               const char *message, uint64_t index, uint64_t length) {
    struct wire_control *control = control_block();
    struct wire_failure *record = kind == GPU_FAILURE_EXIT ? &control->exit : &control->failure;
    // exit(0) must not take the record from another thread's status.
    bool succeeds = kind == GPU_FAILURE_EXIT && index == 0;
    // The count stops halfway, so that it cannot wrap to zero however many threads fail.
    if (!succeeds && gpu_atomic_load(&record->thread_count) < INT32_MAX &&
        gpu_atomic_add(&record->thread_count, 1) == 0) {
        record->kind = kind;
        record->kernel = __cgpu_link.first_kernel + kernel;
#pragma unroll
        for (gpu_axis axis = GPU_X; axis <= GPU_Z; axis++) {
            record->block[axis] = gpu_block_idx(axis);
            record->thread[axis] = gpu_thread_idx(axis);
        }
        record->index = index;
        record->length = length;
        copy_text(record->site, end_of(site), WIRE_SITE_SIZE);
        copy_text(record->message, message ? message : "", WIRE_MESSAGE_SIZE);
        ring_doorbell(control);
    }
    __cgpu_target_stop();
}

// Inlined into its caller, where the kernel's index is most often a constant.
INLINE void __cgpu_fail(gpu_failure_kind kind, const char *site, const char *message, uint64_t index, uint64_t length) {
    __cgpu_stop_with(kind, __cgpu_kernel_index(), site, message, index, length);
}

INLINE void abort(void) { __cgpu_fail(GPU_FAILURE_ABORT, "", "", 0, 0); }
INLINE void exit(int status) { __cgpu_fail(GPU_FAILURE_EXIT, "", "", (uint64_t)(int64_t)status, 0); }
INLINE void _Exit(int status) { exit(status); }

INLINE void __cgpu_leave_main(int status) {
    if (status != 0) exit(status);
}

INLINE void __cgpu_check_stack(const char *site) {
    if (__cgpu_target_stack_exhausted()) __cgpu_fail(GPU_FAILURE_STACK_OVERFLOW, site, "", 0, 0);
}

/// `base` is `pointer` before any offset was added.
INLINE void __cgpu_check_pointer(const void *base, const void *pointer, size_t size, size_t alignment,
                                 const char *site) {
    if (size && (!base || (uintptr_t)pointer & (alignment - 1)))
        __cgpu_fail(base ? GPU_FAILURE_MISALIGNED : GPU_FAILURE_NULL_POINTER, site, "", 0, 0);
}
