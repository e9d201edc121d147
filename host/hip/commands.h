// Launches, copies and fills in the forms that HIP's streams and graphs take.
#pragma once

#include "host/vendor/vendor.h"

/// What one major and one minor version of HIP count for.
enum { MAJOR_UNIT = 10000000, MINOR_UNIT = 100000 };

gpu_status hip_launch(gpu_function *function, const struct launch *launch);
gpu_status hip_copy_rows(gpu_context *context, const struct copy *copy, gpu_stream *stream);
gpu_status hip_put_node(const gpu_context *context, const struct node_call *call);
