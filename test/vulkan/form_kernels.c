// Kernels that call each routine and accessor.
#include "forms.h"

#include <gpu.h>
#include <gpu/collective.h>
#include <gpu/half.h>
#include <math.h>
#include <string.h>

#define AS(type, value) __builtin_bit_cast(type, value)

typedef _Float16 half2 __attribute__((ext_vector_type(2)));

static void put_pair(uint16_t *to, half2 pair) { memcpy(to, &pair, sizeof pair); }

/// Its test gives it exact products, so that fusing changes nothing.
static half2 subtract_product(half2 from, half2 a, half2 b) {
#pragma clang fp contract(fast)
    return from - a * b;
}

GPU_KERNEL void compute_halves(struct halves *all) {
    struct halves *own = &all[gpu_global_id(GPU_X)];
    half2 x, y;
    memcpy(&x, own->x, sizeof x);
    memcpy(&y, own->y, sizeof y);
    own->widened = gpu_half_to_float((gpu_half){own->x[0]});
    own->narrowed = gpu_half_from_float(own->wide).bits;
    own->sum = AS(uint16_t, (_Float16)(x[0] + y[1]));
    own->difference = AS(uint16_t, (_Float16)(x[0] - y[1]));
    own->product = AS(uint16_t, (_Float16)(x[0] * y[1]));
    put_pair(own->sums, x + y);
    put_pair(own->differences, x - y);
    put_pair(own->products, x * y);
    half2 small = {(_Float16)(own->x[0] % 32), (_Float16)(own->x[1] % 32)};
    put_pair(own->fused, subtract_product(y, small, small.yx));
}

GPU_KERNEL void multiply_bytes(struct dots *all) {
    struct dots *own = &all[gpu_global_id(GPU_X)], given = *own;
    int32_t of_signed = 1, of_unsigned = 2, mixed = 3;
    for (int i = 0; i < 4; i++) {
        of_signed += given.x[i] * (int8_t)given.y[i];
        of_unsigned += (uint8_t)given.x[i] * given.y[i];
        mixed += given.y[i] * given.x[i];
    }
    own->of_signed = of_signed;
    own->of_unsigned = of_unsigned;
    own->mixed = mixed;
}

/// Reverses the block's records. Each field travels as its own type and is read back as another.
static inline __attribute__((always_inline)) void reverse(struct units *all, gpu_uint4 *rows) {
    GPU_SHARED uint64_t pairs[THREADS];
    GPU_SHARED int16_t halves[THREADS];
    GPU_SHARED int8_t bytes[THREADS];
    uint32_t own = gpu_flat_thread_idx(), other = THREADS - 1 - own;
    rows[own] = gpu_load_uint4(all[own].row);
    pairs[own] = all[own].pair;
    halves[own] = all[own].half;
    bytes[own] = all[own].byte;
    gpu_sync_threads();
    ((uint8_t *)rows)[sizeof *rows * other + own % sizeof *rows] ^= 1;
    gpu_sync_threads();
    gpu_store_uint4(all[own].row, rows[other]);
    all[own].pair = pairs[other];
    all[own].half = (int16_t)(halves[other] / 2);
    all[own].byte = (int8_t)(bytes[other] / 2);
}

GPU_KERNEL void reverse_units(struct units *all) { reverse(all, gpu_dynamic_shared()); }

/// Its shared memory has an explicit layout in the image already.
GPU_KERNEL void reverse_and_count(struct units *all) {
    GPU_SHARED uint64_t count;
    gpu_atomic_add(&count, 1);
    reverse(all, gpu_dynamic_shared());
}

#define SUM_PARTS(name, qualifier)                                                                        \
    GPU_KERNEL void name(int32_t *sums, const int8_t *qualifier bytes, const int16_t *qualifier halves) { \
        uint32_t i = gpu_flat_thread_idx();                                                               \
        sums[i] = bytes[i] + 3 * (uint8_t)bytes[i + 1] + 5 * halves[i] + 7 * (uint16_t)halves[i + 1];     \
    }
SUM_PARTS(sum_parts, )
SUM_PARTS(sum_read_only_parts, restrict)

GPU_KERNEL void invert_roots(float *all) { all[gpu_global_id(GPU_X)] = 1 / sqrtf(all[gpu_global_id(GPU_X)]); }

GPU_KERNEL void multiply_and_add(float (*all)[3]) {
    float *own = all[gpu_global_id(GPU_X)];
    own[0] = fmaf(own[0], own[1], own[2]);
}

GPU_KERNEL void take_tickets(double *counter, double *tickets) {
    tickets[gpu_global_id(GPU_X)] = gpu_atomic_add(counter, 0.5);
}

#define DIVIDE_AND_ROOT(real, sqrt)                             \
    GPU_KERNEL void divide_and_root_##real(real *all) {         \
        real *own = all + 2 * gpu_global_id(GPU_X), x = own[0]; \
        own[0] = x / own[1];                                    \
        own[1] = sqrt(x);                                       \
    }
DIVIDE_AND_ROOT(float, sqrtf)
DIVIDE_AND_ROOT(double, sqrt)

GPU_KERNEL void divide_words(struct divisions *all) {
    struct divisions *own = &all[gpu_global_id(GPU_X)];
    uint32_t x = own->dividend, y = own->divisor;
    own->quotient = x / y;
    own->remainder = ~x % y;
    own->signed_quotient = (int32_t)(x | 1) / (int32_t)y;
    own->signed_remainder = (int32_t)((x | 1) ^ 2) % (int32_t)y;
}

__attribute__((noinline)) static void start_copy(gpu_uint4 *to, const gpu_uint4 *from) { gpu_copy_async(to, from); }
__attribute__((noinline)) static void wait_for_copies(void) { gpu_copy_wait(0); }

/// Starts copies in a real call, in one arm of a branch, and in a loop, and waits here or in another real call.
GPU_KERNEL void copy_and_reverse(gpu_uint4 *all) {
    GPU_SHARED gpu_uint4 rows[THREADS][COPIES];
    uint32_t own = gpu_flat_thread_idx();
    gpu_uint4 *row = all + own * COPIES;
    start_copy(&rows[own][0], &row[0]);
    start_copy(&rows[own][1], &row[1]);
    if (own % 2) gpu_copy_async(&rows[own][2], &row[2]);
    GPU_UNROLL_BY(1)
    for (uint32_t i = 2 + own % 2; i < COPIES; i++) gpu_copy_async(&rows[own][i], &row[i]);
    gpu_copy_commit();
    if (own % 3)
        gpu_copy_wait(0);
    else
        wait_for_copies();
    gpu_sync_threads();
    for (uint32_t i = 0; i < COPIES; i++) row[i] = rows[THREADS - 1 - own][i];
    wait_for_copies();
}

GPU_KERNEL void search(uint64_t *states) {
    states[gpu_global_id(GPU_X)] = search_many_times(states[gpu_global_id(GPU_X)]);
}
