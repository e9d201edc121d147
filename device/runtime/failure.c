// A failure or an exit leaves a record and stops its thread. Nothing traps, since that would end the context.
#include "device/runtime/failure.h"

#include <stdlib.h>

struct wire_link __cgpu_link;

__attribute__((noreturn, cold)) NOINLINE void __cgpu_stop_with(gpu_failure_kind kind, uint32_t kernel, const char *site,
                                                               const char *message, uint64_t index, uint64_t length) {
    struct wire_control *control = control_block();
    struct wire_failure *record = kind == GPU_FAILURE_EXIT ? &control->exit : &control->failure;
    // exit(0) must not take the record from another thread's status.
    bool succeeds = kind == GPU_FAILURE_EXIT && index == 0;
    if (!succeeds && claim_record(record)) {
        fill_record(record, kind, kernel, site, message, index, length);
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
