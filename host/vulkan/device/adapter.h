// What is known of a physical device. Nothing changes it once the driver is open.
#pragma once

#include "host/backend.h"
#include "host/vulkan/device/features.h"
#include "host/vulkan/device/matrices.h"

enum { ALLOCATION_ALIGNMENT = 256 };

/// NVIDIA's driver has only about 170 queues to give. Two for transfers let an upload and a download overlap.
enum { MAX_COMPUTE_QUEUES = 2, MAX_TRANSFER_QUEUES = 2, MAX_QUEUES = MAX_COMPUTE_QUEUES + MAX_TRANSFER_QUEUES };

/// The execution modes for one width of real that make arithmetic C's.
struct float_modes {
    bool keep_specials, round_to_even, keep_subnormals;
};

struct adapter {
    const struct instance_api *vk;
    VkPhysicalDevice handle;
    bool has[EXTENSION_COUNT];
    // The pNext members of these are not kept.
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceVulkan11Properties properties11;
    VkPhysicalDeviceVulkan12Properties properties12;
    VkPhysicalDevicePCIBusInfoPropertiesEXT bus;
    VkPhysicalDeviceShaderIntegerDotProductProperties dot_products;
    VkPhysicalDeviceMemoryProperties memory;
    struct features features;

    gpu_device_kind kind;
    uint32_t queue_family, compute_queues, transfer_family, transfer_queues; ///< The counts are those to ask for.
    uint32_t timestamp_bits;
    uint32_t device_heaps; ///< A bit for each heap that device memory may come from.
    uint64_t memory_size;  ///< Of those.
    uint32_t compute_units, max_block_threads;
    uint64_t max_buffer_size;
    uint32_t subgroup_size, least_subgroup_size, greatest_subgroup_size; ///< The first is the warp size.
    bool requires_subgroup_size, subgroup_size_varies;
    bool has_widened_warps; ///< Whether a narrower subgroup would have more registers for each lane.
    struct float_modes float16, float32, float64;
    bool has_exact_halves; ///< Whether it computes with halves, and can have all three modes for them.
    struct matrix_shape matrix_shapes[SPIRV_TILE_TYPE_COUNT];
    uint32_t max_tile_products; ///< A kernel with more in its code gets plain arithmetic.
    char defect[320];           ///< Why it is refused, or empty.
};

/// `adapter` starts zeroed but for `vk` and `handle`. A device that cgpu cannot use is no error: it gets a defect.
/// Extensions that are newer than `known_version` of Vulkan's headers are left alone.
gpu_status adapter_query(struct adapter *adapter, uint32_t known_version);
/// Makes `device` stand for the adapter.
void adapter_describe(struct adapter *adapter, gpu_device *device);

static inline struct adapter *adapter_of(const gpu_device *device) { return device->backend_data; }
