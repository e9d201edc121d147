// Compaction.
#include "algorithms/algorithms.h"

enum { MAX_SEGMENTS = 8192 };

static gpu_status check_arguments(const gpu_algorithms *algorithms, const gpu_buffer *output, const gpu_buffer *kept,
                                  const gpu_buffer *input, const gpu_buffer *flags) {
    TRY(algorithms_check_buffer(algorithms, input, "input"));
    TRY(algorithms_check_buffer(algorithms, flags, "flags"));
    size_t count = gpu_buffer_length(input);
    TRY(algorithms_check_holds(algorithms, output, "output", gpu_buffer_element(input), count));
    TRY(algorithms_check_holds(algorithms, kept, "kept", GPU_ELEMENT(uint64_t), 1));
    TRY(algorithms_check_holds(algorithms, flags, "flags", gpu_element_make(gpu_buffer_element(flags).type, 1), count));
    TRY(algorithms_check_words(input, "input"));
    TRY(algorithms_check_words(output, "output"));
    TRY(algorithms_check_apart(output, "output", input, "input", false));
    TRY(algorithms_check_apart(output, "output", flags, "flags", false));
    TRY(algorithms_check_apart(kept, "kept", input, "input", false));
    TRY(algorithms_check_apart(kept, "kept", flags, "flags", false));
    return algorithms_check_apart(kept, "kept", output, "output", false);
}

gpu_status gpu_compact(gpu_algorithms *algorithms, gpu_buffer *output, gpu_buffer *kept, const gpu_buffer *input,
                       const gpu_buffer *flags) {
    TRY(check_arguments(algorithms, output, kept, input, flags));
    size_t count = gpu_buffer_length(input);
    uint32_t words = (uint32_t)(gpu_buffer_element(input).size / sizeof(uint32_t));
    struct segments segments = algorithms_split(count, COMPACT_TILE, MAX_SEGMENTS);
    gpu_launch_config grid = algorithms_grid(algorithms, segments.count);
    gpu_ptr offsets, flagged = gpu_buffer_ptr(flags);
    TRY(algorithms_reserve(algorithms, SCRATCH_OFFSETS, MAX_SEGMENTS * sizeof(uint64_t), &offsets));
    TRY(gpu_module_launch(algorithms->module, "compact_count", grid,
                          GPU_ARGS(offsets, flagged, count, segments.length)));
    TRY(algorithms_offsets(algorithms, offsets, segments.count));
    return gpu_module_launch(
        algorithms->module, "compact_move", grid,
        GPU_ARGS(gpu_buffer_ptr(output), kept, gpu_buffer_ptr(input), flagged, offsets, count, segments.length, words));
}
