// Opens a context with all its parts, and closes it.
#pragma once

#include "host/vulkan/context.h"

gpu_status vulkan_open_context(gpu_context *context);
void vulkan_close_context(gpu_context *context);
gpu_status vulkan_wait_context(gpu_context *context);
gpu_status vulkan_wait_stream(gpu_context *context, gpu_stream *stream);
