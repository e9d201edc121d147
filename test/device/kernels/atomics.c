#include "atomics.h"

#include <gpu.h>
#include <stdatomic.h>

#define UPDATE_REAL(cells, value)       \
    gpu_atomic_add(&cells->add, value); \
    gpu_atomic_sub(&cells->sub, value); \
    gpu_atomic_min(&cells->min, value); \
    gpu_atomic_max(&cells->max, value); \
    gpu_atomic_add(&cells->returned, gpu_atomic_exchange(&cells->exchanged, value))

#define UPDATE_INTEGER(cells, value)                                                             \
    UPDATE_REAL(cells, value);                                                                   \
    gpu_atomic_and(&cells->anded, value | 0x5555);                                               \
    gpu_atomic_or(&cells->ored, value & 0x5555);                                                 \
    gpu_atomic_xor(&cells->xored, value);                                                        \
    for (__typeof__(value) seen = gpu_atomic_load(&cells->squares), old = ~seen; seen != old;) { \
        old = seen;                                                                              \
        seen = gpu_atomic_cas(&cells->squares, old, old + (value & 15) * (value & 15));          \
    }

/// Every thread applies its value to the cells: where they are, or to its one block's copy in shared memory.
#define DEFINE_KERNEL(suffix, T, update)                                                      \
    GPU_KERNEL void update_##suffix(cells_##suffix *cells, const T *values, uint32_t space) { \
        GPU_SHARED cells_##suffix copy;                                                       \
        cells_##suffix *target = space == SHARED ? &copy : cells;                             \
        bool copies = space == SHARED && gpu_thread_idx(GPU_X) == 0;                          \
        T value = values[gpu_global_id(GPU_X)];                                               \
        if (copies) copy = *cells;                                                            \
        gpu_sync_threads();                                                                   \
        update(target, value);                                                                \
        gpu_sync_threads();                                                                   \
        if (copies) *cells = copy;                                                            \
    }

DEFINE_KERNEL(i32, int32_t, UPDATE_INTEGER)
DEFINE_KERNEL(u32, uint32_t, UPDATE_INTEGER)
DEFINE_KERNEL(i64, int64_t, UPDATE_INTEGER)
DEFINE_KERNEL(u64, uint64_t, UPDATE_INTEGER)
DEFINE_KERNEL(f32, float, UPDATE_REAL)
DEFINE_KERNEL(f64, double, UPDATE_REAL)

/// The index keeps the array in memory.
GPU_KERNEL void update_private(int32_t *returned, uint32_t index) {
    int32_t cells[4] = {10, 20, 30, 40}, *cell = &cells[index];
    *returned++ = gpu_atomic_add(cell, 5);
    *returned++ = gpu_atomic_min(cell, -2);
    *returned++ = gpu_atomic_cas(cell, 7, 8);
    *returned++ = gpu_atomic_cas(cell, -2, 9);
    *returned++ = gpu_atomic_exchange(cell, 11);
    gpu_atomic_store(&cells[index + 1], gpu_atomic_load(cell) + 1);
    for (int i = 0; i < 4; i++) *returned++ = cells[i];
}

static uint32_t take_ticket(uint32_t *tickets, uint32_t ordering) {
    if (ordering == BY_ORDERINGS) return gpu_atomic_add_explicit(tickets, 1, GPU_ACQ_REL);
    if (ordering == BY_STDATOMIC) return atomic_fetch_add((_Atomic uint32_t *)tickets, 1);
    gpu_fence_device();
    uint32_t ticket = gpu_atomic_add(tickets, 1);
    gpu_fence_device();
    return ticket;
}

/// Each thread writes a plain value and takes a ticket. The last one must see every value.
GPU_KERNEL void sum_in_last_thread(uint32_t *values, uint32_t *tickets, uint32_t *sum, uint32_t ordering,
                                   uint32_t salt) {
    values[gpu_global_id(GPU_X)] = salt + (uint32_t)gpu_global_id(GPU_X);
    if (take_ticket(tickets, ordering) + 1 < gpu_global_dim(GPU_X)) return;
    *sum = *tickets = 0;
    for (size_t i = 0; i < gpu_global_dim(GPU_X); i++) *sum += values[i];
}
