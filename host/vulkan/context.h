// A context is a VkDevice with one queue.
#pragma once

#include "host/vulkan/adapter.h"
#include "host/vulkan/copy.h"
#include "host/vulkan/event.h"
#include "host/vulkan/memory.h"
#include "host/vulkan/queue.h"

struct vulkan_context {
    gpu_context base;
    os_mutex mutex; ///< Held by each slot. It comes before the queue's.
    const struct adapter *adapter;
    VkDevice device;
    struct device_api vk;
    VkPipelineLayout layout; ///< For every kernel from cgpu-cc.
    struct queue queue;
    struct memory memory;
    struct staging staging;
    struct timestamps timestamps;
    struct program *retired;                  ///< The newest.
    uint32_t probed_routines, exact_routines; ///< A bit for each spirv_routine.
};

static inline struct vulkan_context *vulkan_context(gpu_context *context) { return (struct vulkan_context *)context; }

gpu_status vulkan_open_context(gpu_context *context);
void vulkan_close_context(gpu_context *context);
gpu_status vulkan_wait_context(gpu_context *context);
gpu_status vulkan_create_stream(gpu_stream *stream);
