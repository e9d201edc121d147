// Prefetches and, from sm_80 on, asynchronous copies into shared memory, which pass through no register.
#include "device/matrix/layer.h"
#include "device/nvptx/spaces.h"

INLINE void gpu_prefetch(const void *address) { __asm__ volatile("prefetch.L2 [%0];" : : "l"(address)); }

static inline INLINE bool copies_async(void) { return __cgpu_architecture() >= 80; }

INLINE void gpu_copy_async(void *shared, const void *global) {
    if (copies_async())
        __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                         :
                         : "r"(shared_address(shared)), "l"(global_address(global))
                         : "memory");
    else
        gpu_store_uint4(shared, gpu_load_uint4(global));
}

INLINE bool __cgpu_target_copy_part(void *shared, const void *global, uint32_t bytes) {
    if (!copies_async()) return false;
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :
                     : "r"(shared_address(shared)), "l"(global_address(global)), "r"(bytes)
                     : "memory");
    return true;
}

INLINE void gpu_copy_commit(void) {
    if (copies_async()) __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

#define WAIT(pending) __asm__ volatile("cp.async.wait_group " #pending ";" ::: "memory")

/// The instruction takes only a constant. Waiting for more batches than asked is never wrong.
INLINE void gpu_copy_wait(uint32_t pending) {
    if (!copies_async()) return;
    switch (pending) { // NOLINTNEXTLINE(bugprone-branch-clone): the assembly differs.
    case 0: WAIT(0); break;
    case 1: WAIT(1); break;
    case 2: WAIT(2); break;
    default: WAIT(3); break;
    }
}
