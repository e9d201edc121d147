// Launches, copies and fills in the form that CUDA's graphs and pitched copies take.
#pragma once

#include "host/vendor/vendor.h"

gpu_status cuda_put_node(const gpu_context *context, const struct node_call *call);
gpu_status cuda_copy_rows(gpu_context *context, const struct copy *copy, gpu_stream *stream);
