// The shader mix.comp, and the host's reference for it.
#pragma once

#include <stdint.h>

#include "mix.spv.h"

#include "test/vulkan/harness.h"

static inline uint32_t mix_on_host(uint32_t word, uint32_t addend, uint32_t steps) {
    for (uint32_t i = 0; i < steps; i++) word = (word ^ word >> 7) * 31 + addend;
    return word;
}

/// Mixes the buffer's first word.
static inline gpu_status launch_mix_on(gpu_stream *stream, gpu_module *module, gpu_buffer *words, uint32_t addend,
                                       uint32_t steps) {
    gpu_launch_config config = ONE_THREAD;
    config.stream = stream;
    return gpu_module_launch(module, "main", config, GPU_ARGS(words, addend, steps));
}

static inline gpu_status launch_mix(gpu_module *module, gpu_buffer *words, uint32_t addend, uint32_t steps) {
    return launch_mix_on(NULL, module, words, addend, steps);
}
