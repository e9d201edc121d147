// Histograms. Each block counts its segment in shared memory where the bins fit, and adds its counts at the end.
#include "segment.h"

enum {
    BYTE_LOADS = 4,
    SHARED_BINS = 4096,
    SAMPLE_LOADS = 4,
};
_Static_assert(BYTE_VALUES == BLOCK_THREADS, "each thread looks after one byte value");

GPU_SHARED uint32_t tallies[SHARED_BINS];

/// Adds to a 64-bit count by halves, for some devices have no 64-bit atomics.
HELPER void add_count(uint64_t *count, uint32_t amount) {
    uint32_t *halves = (uint32_t *)count;
    if (amount && gpu_atomic_add(&halves[0], amount) > UINT32_MAX - amount) gpu_atomic_add(&halves[1], 1);
}

HELPER void clear(uint32_t *words, size_t count) {
    GPU_UNROLL_BY(1)
    for (uint32_t i = gpu_thread_idx(GPU_X); i < count; i += BLOCK_THREADS) words[i] = 0;
    gpu_sync_threads();
}

/// The sample's bin, which may lie past the last; UINT64_MAX is before the first.
HELPER uint64_t bin_of_integer(uint64_t sample, struct integer_bins bins) {
    uint64_t ordered = sample ^ bins.sign, distance = ordered - bins.lowest;
    if (ordered < bins.lowest) return UINT64_MAX;
    bool power_of_two = (bins.width & (bins.width - 1)) == 0;
    return power_of_two ? distance >> __builtin_ctzll(bins.width) : distance / bins.width;
}

/// Widens a sample from `bits` bits, as signed where the bins are.
HELPER uint64_t widen(uint64_t sample, uint32_t bits, struct integer_bins bins) {
    uint64_t sign = bins.sign >> (64 - bits);
    return (sample ^ sign) - sign;
}

/// Neighbouring threads count bytes in different copies of a table, which lie in different banks. The copies fill the
/// dynamic shared memory, and their number is a power of two.
HELPER uint32_t byte_copies(void) { return (uint32_t)gpu_dynamic_shared_size() / (BYTE_VALUES * sizeof(uint32_t)); }

HELPER uint32_t *byte_tally(uint32_t byte, uint32_t copy) {
    char *column = (char *)gpu_dynamic_shared() + (copy & (byte_copies() - 1)) * sizeof(uint32_t);
    return (uint32_t *)(column + byte * (byte_copies() * (uint32_t)sizeof(uint32_t)));
}

HELPER void tally_byte(uint32_t byte) { gpu_atomic_add(byte_tally(byte, gpu_thread_idx(GPU_X)), 1); }

KERNEL void histogram_8(uint64_t *counts, size_t bin_count, const uint8_t *samples, size_t count, size_t segment,
                        struct integer_bins bins) {
    enum { ROW = BLOCK_THREADS * sizeof(gpu_uint4) };
    uint32_t thread = gpu_thread_idx(GPU_X);
    size_t next = segment_start(segment), end = segment_end(segment, count);
    clear(gpu_dynamic_shared(), BYTE_VALUES * byte_copies());
    uint32_t unaligned = at_most(-(uintptr_t)(samples + next) % sizeof(gpu_uint4), next, end);
    if (thread < unaligned) tally_byte(samples[next + thread]);
    for (next += unaligned; next + BYTE_LOADS * ROW <= end; next += BYTE_LOADS * ROW) {
        gpu_uint4 loaded[BYTE_LOADS];
        GPU_UNROLL
        for (uint32_t i = 0; i < BYTE_LOADS; i++)
            loaded[i] = gpu_load_uint4(samples + next + thread * sizeof(gpu_uint4) + i * ROW);
        GPU_UNROLL
        for (uint32_t i = 0; i < BYTE_LOADS * 16; i++) tally_byte(loaded[i / 16][i / 4 % 4] >> i % 4 * 8 & UINT8_MAX);
    }
    for (next += thread; next < end; next += BLOCK_THREADS) tally_byte(samples[next]);
    gpu_sync_threads();
    uint32_t total = 0;
    for (uint32_t copy = 0; copy < byte_copies(); copy++) total += *byte_tally(thread, copy + thread);
    uint64_t bin = bin_of_integer(widen(thread, 8, bins), bins);
    if (bin < bin_count) add_count(&counts[bin], total);
}

HELPER void tally(uint64_t *counts, size_t bin_count, uint64_t bin) {
    if (bin >= bin_count) return;
    if (bin_count <= SHARED_BINS)
        gpu_atomic_add(&tallies[bin], 1);
    else
        add_count(&counts[bin], 1);
}

HELPER void add_tallies(uint64_t *counts, size_t bin_count) {
    gpu_sync_threads();
    if (bin_count > SHARED_BINS) return;
    GPU_UNROLL_BY(1)
    for (uint32_t bin = gpu_thread_idx(GPU_X); bin < bin_count; bin += BLOCK_THREADS)
        add_count(&counts[bin], tallies[bin]);
}

/// Defines a kernel for samples of type T. `bin` is an expression of `sample` and of the last parameters.
#define DEFINE_HISTOGRAM(name, T, bin, ...)                                                              \
    KERNEL void name(uint64_t *counts, size_t bin_count, const T *samples, size_t count, size_t segment, \
                     __VA_ARGS__) {                                                                      \
        size_t end = segment_end(segment, count);                                                        \
        clear(tallies, SHARED_BINS);                                                                     \
        for (size_t next = segment_start(segment) + gpu_thread_idx(GPU_X); next < end;                   \
             next += SAMPLE_LOADS * BLOCK_THREADS) {                                                     \
            T loaded[SAMPLE_LOADS];                                                                      \
            for (uint32_t i = 0; i < SAMPLE_LOADS; i++)                                                  \
                loaded[i] = samples[next + i * BLOCK_THREADS < end ? next + i * BLOCK_THREADS : next];   \
            GPU_UNROLL                                                                                   \
            for (uint32_t i = 0; i < SAMPLE_LOADS; i++) {                                                \
                T sample = loaded[i];                                                                    \
                if (next + i * BLOCK_THREADS < end) tally(counts, bin_count, bin);                       \
            }                                                                                            \
        }                                                                                                \
        add_tallies(counts, bin_count);                                                                  \
    }

/// Rounding may carry a sample just under `upper` past the last bin, where it belongs.
HELPER uint64_t clamp_bin(uint64_t bin, size_t bin_count) { return bin < bin_count ? bin : bin_count - 1; }
#define BIN_OF_REAL \
    (sample >= lower && sample < upper ? clamp_bin((uint64_t)((sample - lower) * scale), bin_count) : UINT64_MAX)

DEFINE_HISTOGRAM(histogram_32, uint32_t, bin_of_integer(widen(sample, 32, bins), bins), struct integer_bins bins)
DEFINE_HISTOGRAM(histogram_64, uint64_t, bin_of_integer(sample, bins), struct integer_bins bins)
DEFINE_HISTOGRAM(histogram_f32, float, BIN_OF_REAL, float lower, float upper, float scale)
DEFINE_HISTOGRAM(histogram_f64, double, BIN_OF_REAL, double lower, double upper, double scale)
