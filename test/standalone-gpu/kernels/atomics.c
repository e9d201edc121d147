#include "atomics.h"

#include <gpu.h>
#include <stdatomic.h>

/// Gives what the exchange took out.
#define APPLY_ALL(cells, S, U, R, operand)                                                 \
    __extension__({                                                                        \
        U bits = (U)(operand);                                                             \
        gpu_atomic_add(&(cells)->added, bits);                                             \
        gpu_atomic_sub_explicit(&(cells)->subtracted, bits, GPU_ACQ_REL);                  \
        gpu_atomic_max(&(cells)->unsigned_most, bits);                                     \
        gpu_atomic_and(&(cells)->anded, bits | (U)~CHANGING_BITS);                         \
        gpu_atomic_or(&(cells)->ored, bits & (U)CHANGING_BITS);                            \
        gpu_atomic_xor(&(cells)->xored, bits);                                             \
        gpu_atomic_min(&(cells)->least, (S)bits);                                          \
        gpu_atomic_max(&(cells)->most, (S)bits);                                           \
        gpu_atomic_add(&(cells)->real_sum, (R)real_operand(bits));                         \
        gpu_atomic_min(&(cells)->real_least, (R)real_operand(bits));                       \
        gpu_atomic_max(&(cells)->real_most, (R)real_operand(bits));                        \
        for (U expected = gpu_atomic_load(&(cells)->multiplied), seen;; expected = seen) { \
            seen = gpu_atomic_cas(&(cells)->multiplied, expected, expected * (bits | 1));  \
            if (seen == expected) break;                                                   \
        }                                                                                  \
        gpu_atomic_exchange(&(cells)->swapped, bits);                                      \
    })

GPU_KERNEL void apply_narrow(struct narrow_cells *cells, uint64_t *operands) {
    uint64_t *operand = &operands[gpu_global_id(GPU_X)];
    *operand = APPLY_ALL(cells, int32_t, uint32_t, float, *operand);
}

GPU_KERNEL void apply_wide(struct wide_cells *cells, uint64_t *operands) {
    uint64_t *operand = &operands[gpu_global_id(GPU_X)];
    *operand = APPLY_ALL(cells, int64_t, uint64_t, double, *operand);
}

/// For one block.
GPU_KERNEL void apply_shared(struct narrow_cells *cells, uint64_t *operands) {
    GPU_SHARED struct narrow_cells shared;
    uint32_t thread = gpu_thread_idx(GPU_X);
    if (thread == 0) shared = *cells;
    gpu_sync_threads();
    operands[thread] = APPLY_ALL(&shared, int32_t, uint32_t, float, operands[thread]);
    gpu_sync_threads();
    if (thread == 0) *cells = shared;
}

/// Each thread publishes a value and takes a ticket. Whoever gets the last ticket must see every value.
GPU_KERNEL void take_tickets(uint32_t *tickets, uint32_t *published, uint32_t *sum) {
    static atomic_uint next_ticket;
    uint32_t thread = (uint32_t)gpu_global_id(GPU_X), count = (uint32_t)gpu_global_dim(GPU_X);
    published[thread] = thread;
    tickets[thread] = atomic_fetch_add(&next_ticket, 1);
    if (tickets[thread] != count - 1) return;
    for (uint32_t i = 0; i < count; i++) *sum += published[i];
}
