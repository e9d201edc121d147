// Radix sort, from the least significant digit.
#include "algorithms/algorithms.h"

/// Keys and, where there are any, their values.
struct pairs {
    gpu_ptr keys, values;
};

/// Sets the flips that make keys sort as unsigned integers.
static void choose_flips(struct sort_pass *pass, struct number number, gpu_sort_order order) {
    uint64_t sign = number.kind == NUMBER_UNSIGNED ? 0 : number.top_bit;
    uint64_t reversal = order == GPU_DESCENDING ? number.all_bits : 0;
    pass->flip_clear = sign ^ reversal;
    pass->flip_set = (number.kind == NUMBER_REAL ? number.all_bits : sign) ^ reversal;
    pass->last_key = number.all_bits ^ (pass->flip_clear & number.top_bit ? pass->flip_clear : pass->flip_set);
}

/// Enough blocks that the last to finish leave the device idle only briefly.
static size_t max_segments(const gpu_algorithms *algorithms) {
    enum { SEGMENTS_PER_UNIT = 32, ASSUMED_UNITS = 128 };
    size_t units = gpu_device_get_properties(gpu_context_device(algorithms->context))->compute_units;
    return SEGMENTS_PER_UNIT * (units ? units : ASSUMED_UNITS);
}

static gpu_status sort(gpu_algorithms *algorithms, struct pairs sorted, struct pairs input, size_t count,
                       struct number number, size_t value_size, gpu_sort_order order) {
    if (order != GPU_ASCENDING && order != GPU_DESCENDING)
        return fail(GPU_ERROR_INVALID_VALUE, "%d is not a gpu_sort_order", (int)order);
    if (count == 0) return GPU_SUCCESS;
    bool wide = number.bits == 64;
    size_t key_size = wide ? sizeof(uint64_t) : sizeof(uint32_t);
    size_t tile = BLOCK_THREADS * SORT_THREAD_BYTES / key_size, tiles = algorithms_tiles(count, tile);
    struct segments segments = algorithms_split(count, tile, max_segments(algorithms));
    size_t totals = DIGITS * segments.count;
    struct pairs spare = {0};
    gpu_ptr offsets;
    TRY(algorithms_reserve(algorithms, SCRATCH_OFFSETS, totals * sizeof(uint64_t) + DIGITS * tiles * sizeof(uint32_t),
                           &offsets));
    gpu_ptr earlier = {offsets.address + totals * sizeof(uint64_t)};
    TRY(algorithms_reserve(algorithms, SCRATCH_KEYS, count * key_size, &spare.keys));
    if (value_size) TRY(algorithms_reserve(algorithms, SCRATCH_VALUES, count * value_size, &spare.values));

    const char *counter = wide ? "sort_count_64" : "sort_count_32";
    gpu_launch_config grid = algorithms_grid(algorithms, tiles);
    struct sort_pass pass = {.count = count,
                             .segments = (uint32_t)segments.count,
                             .segment_tiles = (uint32_t)(segments.length / tile),
                             .value_words = (uint32_t)(value_size / sizeof(uint32_t))};
    choose_flips(&pass, number, order);
    // The number of passes is even, so the last one writes to `sorted`.
    for (struct pairs from = input; pass.shift < number.bits; pass.shift += DIGIT_BITS) {
        struct pairs to = pass.shift / DIGIT_BITS % 2 ? sorted : spare;
        TRY(gpu_module_launch(algorithms->module, counter, algorithms_grid(algorithms, segments.count),
                              GPU_ARGS(offsets, earlier, from.keys, GPU_VALUE(pass))));
        TRY(algorithms_offsets(algorithms, offsets, totals));
        if (value_size)
            TRY(gpu_module_launch(
                algorithms->module, wide ? "sort_pairs_64" : "sort_pairs_32", grid,
                GPU_ARGS(to.keys, to.values, from.keys, from.values, offsets, earlier, GPU_VALUE(pass))));
        else
            TRY(gpu_module_launch(algorithms->module, wide ? "sort_keys_64" : "sort_keys_32", grid,
                                  GPU_ARGS(to.keys, from.keys, offsets, earlier, GPU_VALUE(pass))));
        from = to;
    }
    return GPU_SUCCESS;
}

static gpu_status check_keys(const gpu_algorithms *algorithms, const gpu_buffer *sorted, const char *name,
                             const gpu_buffer *keys, struct number *number) {
    TRY(algorithms_check_numbers(algorithms, keys, "keys", number));
    TRY(algorithms_check_holds(algorithms, sorted, name, gpu_buffer_element(keys), gpu_buffer_length(keys)));
    return algorithms_check_apart(sorted, name, keys, "keys", true);
}

gpu_status gpu_sort(gpu_algorithms *algorithms, gpu_buffer *sorted, const gpu_buffer *keys, gpu_sort_order order) {
    struct number number;
    TRY(check_keys(algorithms, sorted, "sorted", keys, &number));
    struct pairs to = {.keys = gpu_buffer_ptr(sorted)}, from = {.keys = gpu_buffer_ptr(keys)};
    return sort(algorithms, to, from, gpu_buffer_length(keys), number, 0, order);
}

gpu_status gpu_sort_pairs(gpu_algorithms *algorithms, gpu_buffer *sorted_keys, gpu_buffer *sorted_values,
                          const gpu_buffer *keys, const gpu_buffer *values, gpu_sort_order order) {
    struct number number;
    TRY(check_keys(algorithms, sorted_keys, "sorted_keys", keys, &number));
    TRY(algorithms_check_buffer(algorithms, values, "values"));
    size_t count = gpu_buffer_length(keys);
    gpu_element value = gpu_buffer_element(values);
    TRY(algorithms_check_holds(algorithms, values, "values", value, count));
    TRY(algorithms_check_holds(algorithms, sorted_values, "sorted_values", value, count));
    TRY(algorithms_check_words(values, "values"));
    TRY(algorithms_check_words(sorted_values, "sorted_values"));
    TRY(algorithms_check_apart(sorted_values, "sorted_values", values, "values", true));
    TRY(algorithms_check_apart(sorted_values, "sorted_values", keys, "keys", false));
    TRY(algorithms_check_apart(sorted_keys, "sorted_keys", values, "values", false));
    TRY(algorithms_check_apart(sorted_keys, "sorted_keys", sorted_values, "sorted_values", false));
    struct pairs to = {gpu_buffer_ptr(sorted_keys), gpu_buffer_ptr(sorted_values)};
    struct pairs from = {gpu_buffer_ptr(keys), gpu_buffer_ptr(values)};
    return sort(algorithms, to, from, count, number, value.size, order);
}
