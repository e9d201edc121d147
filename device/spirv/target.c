// The target layer for Vulkan.
#include "device/target.h"

#include "common/spirv_interface.h"
#include "device/spirv/builtins.h"

#define PUSH_WORD(field, index) \
    __cgpu_builtin_push_word(offsetof(struct spirv_push_constants, field) / sizeof(uint32_t) + (index))
/// An axis that is not a constant chooses among three builtins whose arguments are.
#define BY_AXIS(axis, x, y, z) ((axis) == GPU_X ? (x) : (axis) == GPU_Y ? (y) : (z))

INLINE uint32_t gpu_flat_thread_idx(void) { return __cgpu_builtin_thread(); }
INLINE uint32_t gpu_flat_block_dim(void) { return __cgpu_builtin_constant(SPIRV_CONSTANT_THREADS); }

INLINE uint32_t __cgpu_target_block_dim(uint32_t axis) {
    uint32_t x = __cgpu_builtin_constant(SPIRV_CONSTANT_BLOCK_X), y = __cgpu_builtin_constant(SPIRV_CONSTANT_BLOCK_Y),
             z = __cgpu_builtin_constant(SPIRV_CONSTANT_BLOCK_Z);
    return BY_AXIS(axis, x, y, z);
}

// The workgroup is flat. The driver knows the block's shape, so it folds the tests and the divisors.
INLINE uint32_t __cgpu_target_thread_idx(uint32_t axis) {
    uint32_t thread = gpu_flat_thread_idx(), threads = gpu_flat_block_dim();
    uint32_t width = __cgpu_target_block_dim(GPU_X), height = __cgpu_target_block_dim(GPU_Y);
    __builtin_assume(width != 0 && height != 0);
    uint32_t column = thread % width, row = thread / width, line = row % height;
    return BY_AXIS(axis, width == threads ? thread : column, width * height == threads ? row : line, row / height);
}

INLINE uint32_t __cgpu_target_block_idx(uint32_t axis) {
    uint32_t if_split = __cgpu_builtin_constant(SPIRV_CONSTANT_WHOLE_GRID) - 1;
    uint32_t x = __cgpu_builtin_workgroup(0) + (PUSH_WORD(base_block, 0) & if_split),
             y = __cgpu_builtin_workgroup(1) + (PUSH_WORD(base_block, 1) & if_split),
             z = __cgpu_builtin_workgroup(2) + (PUSH_WORD(base_block, 2) & if_split);
    return BY_AXIS(axis, x, y, z);
}

INLINE uint32_t __cgpu_target_grid_dim(uint32_t axis) {
    uint32_t x = PUSH_WORD(grid, 0), y = PUSH_WORD(grid, 1), z = PUSH_WORD(grid, 2);
    return BY_AXIS(axis, x, y, z);
}

INLINE uint32_t __cgpu_target_warp_size(void) {
    uint32_t pinned = __cgpu_builtin_constant(SPIRV_CONSTANT_WARP_SIZE);
    return pinned ? pinned : __cgpu_builtin_subgroup_size();
}

INLINE bool __cgpu_has_slow_fmaf(void) { return __cgpu_builtin_constant(SPIRV_CONSTANT_SLOW_FMA32); }

INLINE uint32_t __cgpu_target_lane_id(void) { return __cgpu_builtin_lane(); }
INLINE uint32_t gpu_warp_id(void) {
    return __cgpu_builtin_same_in_warp(gpu_flat_thread_idx() / __cgpu_target_warp_size());
}

INLINE void *__cgpu_target_dynamic_shared(void) { return __cgpu_builtin_shared() + __cgpu_builtin_dynamic_offset(); }
INLINE uint32_t __cgpu_target_dynamic_shared_size(void) { return PUSH_WORD(dynamic_shared_size, 0); }

#define UNUSED __attribute__((unused))

INLINE void __cgpu_target_barrier(UNUSED const char *site) { __cgpu_builtin_barrier(); }
INLINE void __cgpu_target_warp_barrier(UNUSED const char *site) { __cgpu_builtin_warp_barrier(); }
INLINE uint64_t __cgpu_target_ballot(bool vote, UNUSED const char *site) { return __cgpu_builtin_ballot(vote); }
INLINE uint32_t __cgpu_target_shuffle(uint32_t value, uint32_t lane, UNUSED const char *site) {
    return __cgpu_builtin_shuffle(value, lane);
}

// To the library each lane is a group by itself. Printing and allocating then need no warp feature, and drivers merge
// a warp's atomics on one address by themselves.
INLINE uint64_t __cgpu_target_group(UNUSED uint32_t key) { return UINT64_C(1) << __cgpu_builtin_lane(); }
INLINE uint32_t __cgpu_target_group_shuffle(UNUSED uint64_t group, uint32_t value, UNUSED uint32_t lane) {
    return value;
}

INLINE gpu_warp_mask gpu_active_lanes(void) { return __cgpu_builtin_active_ballot(true); }

// One round for each distinct key. Every lane stays for all of them, so the lanes do not part.
INLINE gpu_warp_mask gpu_active_lanes_with(uint32_t key) {
    uint64_t group = 0, remaining = gpu_active_lanes();
    do {
        bool matches = key == __cgpu_builtin_active_shuffle(key, (uint32_t)__builtin_ctzll(remaining));
        uint64_t matching = __cgpu_builtin_active_ballot(matches);
        group = matches ? matching : group;
        remaining &= ~matching;
    } while (remaining);
    return group;
}

INLINE uint32_t __cgpu_group_read(UNUSED uint64_t group, uint32_t word, uint32_t lane) {
    return __cgpu_builtin_active_shuffle(word, lane);
}

INLINE gpu_warp_mask gpu_group_ballot(gpu_warp_mask group, bool vote) {
    return __cgpu_builtin_active_ballot(vote) & group;
}

INLINE void __cgpu_target_stop(void) { __cgpu_builtin_stop(); }

INLINE bool __cgpu_target_stack_exhausted(void) {
    return __cgpu_builtin_stack_used() > __cgpu_builtin_constant(SPIRV_CONSTANT_STACK_BYTES);
}

INLINE int64_t __cgpu_target_stack_room(void) {
    return (int64_t)__cgpu_builtin_constant(SPIRV_CONSTANT_STACK_BYTES) - __cgpu_builtin_stack_used();
}

INLINE uint64_t __cgpu_target_stack_mark(void) { return __cgpu_builtin_stack_used(); }
INLINE void *__cgpu_target_stack_take(uint64_t bytes) { return __cgpu_builtin_take_stack((uint32_t)bytes); }
INLINE void __cgpu_target_stack_release(uint64_t mark) { __cgpu_builtin_set_stack_used((uint32_t)mark); }

INLINE void gpu_fence_block(void) { __cgpu_builtin_block_fence(); }
INLINE void gpu_fence_device(void) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }

INLINE float gpu_fast_sin(float x) { return __cgpu_builtin_sin(x); }
INLINE float gpu_fast_cos(float x) { return __cgpu_builtin_cos(x); }
INLINE float gpu_fast_exp2(float x) { return __cgpu_builtin_exp2(x); }
INLINE float gpu_fast_log2(float x) { return __cgpu_builtin_log2(x); }
INLINE float gpu_fast_sqrt(float x) { return __cgpu_builtin_sqrt(x); }
INLINE float gpu_fast_rsqrt(float x) { return __cgpu_builtin_rsqrt(x); }
INLINE float gpu_fast_div(float x, float y) { return __cgpu_builtin_divide(x, y); }
