// A context's state: a VkDevice and its queues. Each part is kept by the file that declares its type.
#pragma once

#include "host/vulkan/device/adapter.h"
#include "host/vulkan/memory/copy.h"
#include "host/vulkan/memory/memory.h"
#include "host/vulkan/memory/private.h"
#include "host/vulkan/pipelines/tiles/layout.h"
#include "host/vulkan/queue/event.h"
#include "host/vulkan/queue/stream.h"

/// What the probes have found of a square root of floats that is not exact. A close one is at most one place off.
enum root_quality { ROOT_FAR, ROOT_SEEMS_CLOSE, ROOT_CLOSE };

struct vulkan_context {
    gpu_context base;
    os_mutex mutex; ///< Held by each slot. It comes before that of the queues.
    const struct adapter *adapter;
    VkDevice device;
    struct device_api vk;
    VkPipelineLayout layout; ///< For every kernel from cgpu-cc.
    uint32_t compute_queues, transfer_queues;
    struct queues queues;
    struct vulkan_stream default_stream;
    uint32_t stream_counts[MAX_COMPUTE_QUEUES];
    struct memory memory;
    struct private_buffer private_buffers[MAX_COMPUTE_QUEUES];
    struct staging staging;
    struct timestamps timestamps;
    struct program *retired;                  ///< The newest.
    uint32_t probed_routines, exact_routines; ///< A bit for each spirv_routine.
    enum root_quality root_quality;
    bool has_probed_tiles;
    struct tile_plans tiles;
};

static inline struct vulkan_context *vulkan_context(gpu_context *context) { return (struct vulkan_context *)context; }
