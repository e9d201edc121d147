// Histograms with bins of equal width.
#include "algorithms/algorithms.h"

#include "common/float_modes.h"

#include <math.h>

enum {
    /// A block has its bins to clear and to add up, so it takes at least this many samples.
    TILE = 16384,
    /// With this many, no block's 32-bit counts can overflow before 2^44 samples.
    MAX_SEGMENTS = 4096,
    LEADING_ARGUMENTS = 5,
    /// A copy of the table of bytes for each bank of shared memory.
    BYTE_TABLES_SIZE = 32 * sizeof(uint32_t) * BYTE_VALUES,
};

static gpu_status check_counts(const gpu_algorithms *algorithms, const gpu_buffer *counts, const gpu_buffer *samples) {
    TRY(algorithms_check_buffer(algorithms, samples, "samples"));
    TRY(algorithms_check_holds(algorithms, counts, "counts", GPU_ELEMENT(uint64_t), 1));
    return algorithms_check_apart(counts, "counts", samples, "samples", false);
}

/// `bins` are the kernel's last arguments, up to three.
static gpu_status count_samples(gpu_algorithms *algorithms, const char *name, gpu_buffer *counts,
                                const gpu_buffer *samples, const gpu_arg *bins, size_t bins_length) {
    size_t count = gpu_buffer_length(samples);
    struct segments segments = algorithms_split(count, TILE, MAX_SEGMENTS);
    const gpu_arg leading[LEADING_ARGUMENTS] = {GPU_ARG(counts), GPU_ARG(gpu_buffer_length(counts)),
                                                GPU_ARG(gpu_buffer_ptr(samples)), GPU_ARG(count),
                                                GPU_ARG(segments.length)};
    gpu_arg args[LEADING_ARGUMENTS + 3];
    memcpy(args, leading, sizeof leading);
    memcpy(&args[LEADING_ARGUMENTS], bins, bins_length * sizeof *bins);
    gpu_function *kernel;
    TRY(gpu_module_function(algorithms->module, name, &kernel));
    gpu_launch_config config = algorithms_grid(algorithms, segments.count);
    if (gpu_buffer_element(samples).size == 1) config.dynamic_shared_size = BYTE_TABLES_SIZE;
    while (config.dynamic_shared_size > gpu_function_get_properties(kernel)->max_dynamic_shared_size)
        config.dynamic_shared_size /= 2;
    TRY(gpu_buffer_zero_async(counts, algorithms->stream));
    return gpu_function_launch(kernel, config, args, LEADING_ARGUMENTS + bins_length);
}

gpu_status gpu_histogram_integers(gpu_algorithms *algorithms, gpu_buffer *counts, const gpu_buffer *samples,
                                  int64_t lowest, uint64_t width) {
    TRY(check_counts(algorithms, counts, samples));
    if (width == 0) return fail(GPU_ERROR_INVALID_VALUE, "a bin's width is at least 1");
    gpu_type type = gpu_buffer_element(samples).type;
    const char *kernel = type == GPU_TYPE_INT8 || type == GPU_TYPE_UINT8 || type == GPU_TYPE_BYTES ? "histogram_8"
                         : type == GPU_TYPE_INT32 || type == GPU_TYPE_UINT32                       ? "histogram_32"
                         : type == GPU_TYPE_INT64 || type == GPU_TYPE_UINT64                       ? "histogram_64"
                                                                                                   : NULL;
    if (!kernel)
        return fail(GPU_ERROR_INVALID_VALUE, "samples holds %s, but must hold 8-, 32- or 64-bit integers",
                    gpu_type_name(type));
    bool is_signed = type == GPU_TYPE_INT8 || type == GPU_TYPE_INT32 || type == GPU_TYPE_INT64;
    uint64_t sign = is_signed ? (uint64_t)INT64_MIN : 0;
    struct integer_bins bins = {.sign = sign, .lowest = (uint64_t)lowest ^ sign, .width = width};
    return count_samples(algorithms, kernel, counts, samples, GPU_ARGS(GPU_VALUE(bins)));
}

gpu_status gpu_histogram_reals(gpu_algorithms *algorithms, gpu_buffer *counts, const gpu_buffer *samples, double lower,
                               double upper) {
    WITH_DEFAULT_FLOAT_MODES;
    TRY(check_counts(algorithms, counts, samples));
    gpu_type type = gpu_buffer_element(samples).type;
    size_t bins = gpu_buffer_length(counts);
    if (type == GPU_TYPE_FLOAT32) {
        float scale = (float)bins / ((float)upper - (float)lower);
        if (isnormal(scale) && scale > 0)
            return count_samples(algorithms, "histogram_f32", counts, samples,
                                 GPU_ARGS((float)lower, (float)upper, scale));
    } else if (type == GPU_TYPE_FLOAT64) {
        double scale = (double)bins / (upper - lower);
        if (isnormal(scale) && scale > 0)
            return count_samples(algorithms, "histogram_f64", counts, samples, GPU_ARGS(lower, upper, scale));
    } else {
        return fail(GPU_ERROR_INVALID_VALUE, "samples holds %s, but must hold float or double", gpu_type_name(type));
    }
    return fail(GPU_ERROR_INVALID_VALUE, "%s cannot divide the range from %g to %g into %zu bins", gpu_type_name(type),
                lower, upper, bins);
}
