// Groups of active lanes, and the questions about the target. Each device has its own answers, so the cases check what
// must hold of any.
#include "test/sweep/cases/together.h"

#ifdef __CGPU__
static inline uint32_t leader_of(gpu_warp_mask group) { return (uint32_t)__builtin_ctzll(group); }

/// One atomic for each group hands out tickets.
static inline uint32_t take_ticket(uint32_t *counter, gpu_warp_mask group) {
    uint32_t first = 0;
    if (gpu_lane_id() == leader_of(group)) first = gpu_atomic_add(counter, (uint32_t)__builtin_popcountll(group));
    return gpu_group_shfl(group, first, leader_of(group)) +
           (uint32_t)__builtin_popcountll(group & ((UINT64_C(1) << gpu_lane_id()) - 1));
}
#else
static uint32_t count_of_kind(uint32_t kind) {
    uint32_t count = 0;
    for (uint32_t thread = 0; thread < BLOCK_THREADS; thread++) count += INPUT_OF(thread, 0, uint32_t) % 4 == kind;
    return count;
}
#endif

// A quarter of the threads stay out. Each of the others must get a ticket of its kind that no other has.
TOGETHER(gpu_active_lanes_with, integers) {
    uint32_t kind = IN(0, uint32_t) % 4;
#ifdef __CGPU__
    GPU_SHARED uint32_t counters[4], holders[4][BLOCK_THREADS];
    uint32_t thread = gpu_flat_thread_idx(), ticket = 0;
    if (thread < 4) counters[thread] = 0;
    gpu_sync_threads();
    if (kind) {
        ticket = take_ticket(&counters[kind], gpu_active_lanes_with(kind));
        holders[kind][ticket] = thread;
    }
    gpu_sync_threads();
#endif
    EXPECT(counters[kind], kind ? count_of_kind(kind) : 0);
    EXPECT((bool)(!kind || (ticket < counters[kind] && holders[kind][ticket] == thread)), (bool)true);
}

// Each lane runs the loop for its own number of turns.
TOGETHER(gpu_active_lanes, integers) {
    ON_DEVICE(uint32_t faults = 0, lane = gpu_lane_id());
#ifdef __CGPU__
    for (uint32_t turn = 0; turn < IN(0, uint32_t) % 4; turn++) {
        gpu_warp_mask group = gpu_active_lanes();
        uint32_t last = 63 - (uint32_t)__builtin_clzll(group);
        faults |= !(group >> lane & 1);
        faults |= (gpu_group_shfl(group, group, last) != group) << 1;
        faults |= (gpu_group_shfl(group, (uint16_t)(lane * 1000), last) != last * 1000) << 2;
        faults |= (gpu_group_shfl(group, lane + 0.5, leader_of(group)) != leader_of(group) + 0.5) << 3;
        faults |= (gpu_group_ballot(group, lane % 2) != (group & 0xaaaaaaaaaaaaaaaa)) << 4;
    }
#endif
    EXPECT(faults, 0u);
}

TOGETHER(gpu_target_backend, integers) {
    EXPECT((bool)(gpu_target_backend() != GPU_BACKEND_ANY), (bool)true);
    EXPECT((bool)((gpu_target_backend() == GPU_BACKEND_CPU) == (gpu_target_architecture() == 0)), (bool)true);
}
