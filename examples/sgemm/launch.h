// The host's side of the SGEMM example.
#pragma once

#include <gpu/host.h>

gpu_status sgemm_load(gpu_context *context, gpu_module **module);

/// Queues C = alpha A B for row-major floats, where A is m by k and B is k by n. Each size is under 2^31, and may be
/// zero.
gpu_status sgemm(gpu_module *module, gpu_stream *stream, gpu_buffer *c, float alpha, const gpu_buffer *a,
                 const gpu_buffer *b, uint32_t m, uint32_t n, uint32_t k);
