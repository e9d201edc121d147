#include "host/vulkan/device/adapter.h"

#include "host/os.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_QUEUE_FAMILIES = 32, VENDOR_AMD = 0x1002, VENDOR_INTEL = 0x8086, VENDOR_NVIDIA = 0x10de };
enum { MAX_WARP_SIZE = 64 }; // A warp's mask has 64 bits.

static gpu_status find_extensions(struct adapter *adapter) {
    const char *call = "vkEnumerateDeviceExtensionProperties";
    uint32_t count = 0;
    TRY(vulkan_check(call, adapter->vk->EnumerateDeviceExtensionProperties(adapter->handle, NULL, &count, NULL)));
    VkExtensionProperties *offered = calloc(count + 1, sizeof *offered);
    if (!offered) return fail_out_of_host_memory();
    gpu_status status =
        vulkan_check(call, adapter->vk->EnumerateDeviceExtensionProperties(adapter->handle, NULL, &count, offered));
    for (uint32_t i = 0; i < count; i++)
        for (size_t known = 0; known < EXTENSION_COUNT; known++)
            adapter->has[known] |= strcmp(offered[i].extensionName, extension_names[known]) == 0;
    free(offered);
    return status;
}

static void choose_subgroup_size(struct adapter *adapter,
                                 const VkPhysicalDeviceSubgroupSizeControlProperties *control) {
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    uint64_t threads = smaller(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]);
    uint64_t size = adapter->properties11.subgroupSize;
    // Requiring a subgroup size limits a block's size, so a width that cannot vary is left alone.
    bool fixed = control->minSubgroupSize == size && control->maxSubgroupSize == size;
    adapter->requires_subgroup_size = !fixed && adapter->features.subgroup_size.subgroupSizeControl &&
                                      control->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    adapter->subgroup_size_varies = !fixed && !adapter->requires_subgroup_size;
    if (adapter->requires_subgroup_size) {
        // On Intel a subgroup has a fixed number of registers, so the narrowest that allows the largest block is best.
        if (adapter->properties.vendorID == VENDOR_INTEL)
            while (size > 1 && control->maxComputeWorkgroupSubgroups * (size / 2) >= threads) size /= 2;
        size = larger(control->minSubgroupSize, smaller(smaller(size, MAX_WARP_SIZE), control->maxSubgroupSize));
        adapter->has_widened_warps = adapter->properties.vendorID == VENDOR_INTEL && size > control->minSubgroupSize;
        threads = smaller(threads, control->maxComputeWorkgroupSubgroups * size);
    }
    adapter->subgroup_size = (uint32_t)size;
    adapter->least_subgroup_size = (uint32_t)(control->minSubgroupSize ? control->minSubgroupSize : size);
    adapter->greatest_subgroup_size =
        (uint32_t)larger(size, adapter->subgroup_size_varies ? control->maxSubgroupSize : 0);
    adapter->max_block_threads = (uint32_t)threads;
}

static void choose_float_modes(struct adapter *adapter) {
    const VkPhysicalDeviceVulkan12Properties *offered = &adapter->properties12;
    struct float_modes *narrow = &adapter->float32, *wide = &adapter->float64;
    *narrow = (struct float_modes){offered->shaderSignedZeroInfNanPreserveFloat32,
                                   offered->shaderRoundingModeRTEFloat32, offered->shaderDenormPreserveFloat32};
    *wide = (struct float_modes){offered->shaderSignedZeroInfNanPreserveFloat64, offered->shaderRoundingModeRTEFloat64,
                                 offered->shaderDenormPreserveFloat64};
    if (!adapter->features.core.features.shaderFloat64) return;
    if (offered->roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        narrow->round_to_even = wide->round_to_even = narrow->round_to_even && wide->round_to_even;
    if (offered->denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        narrow->keep_subnormals = wide->keep_subnormals = narrow->keep_subnormals && wide->keep_subnormals;
}

/// Whether a mode can be on for halves, beside what the other widths have.
static bool allows_for_halves(VkShaderFloatControlsIndependence independence, bool for_floats, bool for_doubles) {
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) return true;
    return for_doubles && (for_floats || independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY);
}

static void choose_half_modes(struct adapter *adapter) {
    const VkPhysicalDeviceVulkan12Properties *offered = &adapter->properties12;
    struct float_modes narrow = adapter->float32, wide = adapter->float64, *half = &adapter->float16;
    if (!adapter->features.core.features.shaderFloat64) wide = (struct float_modes){true, true, true};
    half->keep_specials = offered->shaderSignedZeroInfNanPreserveFloat16;
    half->round_to_even =
        offered->shaderRoundingModeRTEFloat16 &&
        allows_for_halves(offered->roundingModeIndependence, narrow.round_to_even, wide.round_to_even);
    half->keep_subnormals =
        offered->shaderDenormPreserveFloat16 &&
        allows_for_halves(offered->denormBehaviorIndependence, narrow.keep_subnormals, wide.keep_subnormals);
    adapter->has_exact_halves = adapter->features.v12.shaderFloat16 && adapter->features.core.features.shaderInt16 &&
                                half->keep_specials && half->round_to_even && half->keep_subnormals;
}

static void query_properties(struct adapter *adapter) {
    const bool *has = adapter->has;
    VkPhysicalDeviceProperties2 all = {.sType = DEVICE_TYPE(PROPERTIES_2)};
    VkPhysicalDeviceSubgroupSizeControlProperties subgroups = {0};
    VkPhysicalDeviceMaintenance4Properties buffers = {.maxBufferSize = UINT64_MAX};
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {0};
    VkPhysicalDeviceShaderCorePropertiesAMD amd = {0};
    chain_if(true, &all, &adapter->properties11, DEVICE_TYPE(VULKAN_1_1_PROPERTIES));
    chain_if(true, &all, &adapter->properties12, DEVICE_TYPE(VULKAN_1_2_PROPERTIES));
    chain_if(has[EXTENSION_PCI_BUS], &all, &adapter->bus, DEVICE_TYPE(PCI_BUS_INFO_PROPERTIES_EXT));
    chain_if(has[EXTENSION_DOT_PRODUCT], &all, &adapter->dot_products,
             DEVICE_TYPE(SHADER_INTEGER_DOT_PRODUCT_PROPERTIES));
    chain_if(has[EXTENSION_SUBGROUP_SIZE], &all, &subgroups, DEVICE_TYPE(SUBGROUP_SIZE_CONTROL_PROPERTIES));
    chain_if(has[EXTENSION_MAINTENANCE4], &all, &buffers, DEVICE_TYPE(MAINTENANCE_4_PROPERTIES));
    chain_if(has[EXTENSION_NVIDIA_CORES], &all, &nvidia, DEVICE_TYPE(SHADER_SM_BUILTINS_PROPERTIES_NV));
    chain_if(has[EXTENSION_AMD_CORES], &all, &amd, DEVICE_TYPE(SHADER_CORE_PROPERTIES_AMD));
    adapter->vk->GetPhysicalDeviceProperties2(adapter->handle, &all);

    choose_subgroup_size(adapter, &subgroups);
    choose_float_modes(adapter);
    choose_half_modes(adapter);
    // A block has room to align its first allocation.
    uint64_t largest = smaller(adapter->properties11.maxMemoryAllocationSize, buffers.maxBufferSize);
    adapter->max_buffer_size = (largest / ALLOCATION_ALIGNMENT - 1) * ALLOCATION_ALIGNMENT;
    adapter->compute_units = nvidia.shaderSMCount;
    adapter->compute_units += amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray;
    if (adapter->kind == GPU_DEVICE_SOFTWARE) adapter->compute_units = os_processor_count();
}

static void query_memory(struct adapter *adapter) {
    VkPhysicalDeviceMemoryProperties2 memory = {.sType = DEVICE_TYPE(MEMORY_PROPERTIES_2)};
    adapter->vk->GetPhysicalDeviceMemoryProperties2(adapter->handle, &memory);
    adapter->memory = memory.memoryProperties;
    uint64_t largest = 0, all_heaps = 0;
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &adapter->memory.memoryHeaps[i];
        all_heaps += heap->size;
        if (!(heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) || heap->size <= largest) continue;
        adapter->memory_size = largest = heap->size;
        adapter->device_heaps = 1u << i;
    }
    if (adapter->kind != GPU_DEVICE_INTEGRATED) return;
    // Its local heap may be a small part of the same memory, which the firmware has set aside.
    adapter->memory_size = all_heaps;
    adapter->device_heaps = (1u << adapter->memory.memoryHeapCount) - 1;
}

/// A queue that cannot draw does not hold up the desktop, and its watchdog is more patient.
static bool choose_queue_families(struct adapter *adapter) {
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    adapter->vk->GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkQueueFlags abilities = families[i].queueFlags & ~(VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT);
        if (abilities == VK_QUEUE_TRANSFER_BIT && adapter->transfer_queues == 0) {
            adapter->transfer_family = i;
            adapter->transfer_queues = (uint32_t)smaller(families[i].queueCount, MAX_TRANSFER_QUEUES);
        }
        int rating = 1 + 2 * (families[i].timestampValidBits > 0) + !(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT);
        if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) || rating <= best) continue;
        best = rating;
        adapter->queue_family = i;
        adapter->compute_queues = (uint32_t)smaller(families[i].queueCount, MAX_COMPUTE_QUEUES);
        adapter->timestamp_bits = families[i].timestampValidBits;
    }
    return best > 0;
}

static gpu_device_kind kind_of(VkPhysicalDeviceType type) {
    if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return GPU_DEVICE_DISCRETE;
    return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? GPU_DEVICE_SOFTWARE : GPU_DEVICE_INTEGRATED;
}

gpu_status adapter_query(struct adapter *adapter, uint32_t known_version) {
    adapter->vk->GetPhysicalDeviceProperties(adapter->handle, &adapter->properties);
    adapter->kind = kind_of(adapter->properties.deviceType);
    uint32_t version = adapter->properties.apiVersion;
    if (version < VK_API_VERSION_1_2) {
        snprintf(adapter->defect, sizeof adapter->defect, "its driver offers Vulkan %u.%u, and cgpu needs 1.2",
                 VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
        return GPU_SUCCESS;
    }
    TRY(find_extensions(adapter));
    adapter->has[EXTENSION_BFLOAT16] &= known_version >= BFLOAT16_VERSION;
    adapter->has[EXTENSION_COOPERATIVE_MATRIX] &= known_version >= COOPERATIVE_MATRIX_VERSION;
    adapter->has[EXTENSION_FMA] &= known_version >= FMA_VERSION;
    adapter->has[EXTENSION_MAXIMAL_RECONVERGENCE] &= known_version >= MAXIMAL_RECONVERGENCE_VERSION;
    features_link(adapter, &adapter->features);
    adapter->vk->GetPhysicalDeviceFeatures2(adapter->handle, &adapter->features.core);
    query_properties(adapter);
    query_memory(adapter);
    TRY(matrices_choose_shapes(adapter));
    const char *missing = choose_queue_families(adapter) ? features_missing(adapter) : "a compute queue";
    if (missing)
        snprintf(adapter->defect, sizeof adapter->defect, "it lacks %s, which every kernel needs", missing);
    else if (adapter->greatest_subgroup_size > MAX_WARP_SIZE)
        snprintf(adapter->defect, sizeof adapter->defect,
                 "its subgroups can have %u lanes, and its driver cannot hold them to the %d of a warp",
                 adapter->greatest_subgroup_size, MAX_WARP_SIZE);
    return GPU_SUCCESS;
}

/// Vulkan promises nothing here. These are the makers whose own libraries rely on it, and threads of the host.
static bool makes_forward_progress(const struct adapter *adapter) {
    return adapter->properties.vendorID == VENDOR_NVIDIA || adapter->properties.vendorID == VENDOR_AMD ||
           adapter->properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
}

void adapter_describe(struct adapter *adapter, gpu_device *device) {
    uint32_t major = VK_API_VERSION_MAJOR(adapter->properties.apiVersion);
    uint32_t minor = VK_API_VERSION_MINOR(adapter->properties.apiVersion);
    uint32_t threads = adapter->max_block_threads;
    uint64_t largest_heap = 0;
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++)
        if (adapter->device_heaps >> i & 1) largest_heap = larger(largest_heap, adapter->memory.memoryHeaps[i].size);
    snprintf(device->name, sizeof device->name, "%s", adapter->properties.deviceName);
    snprintf(device->architecture, sizeof device->architecture, "vulkan%u.%u", major, minor);
    device->backend_data = adapter;
    device->properties = (gpu_device_properties){
        .name = device->name,
        .architecture = device->architecture,
        .defect = *adapter->defect ? adapter->defect : NULL,
        .kind = adapter->kind,
        .compute_major = major,
        .compute_minor = minor,
        .features = features_offered(adapter),
        .memory_size = adapter->memory_size,
        .max_buffer_size = smaller(adapter->max_buffer_size, largest_heap),
        .compute_units = adapter->compute_units,
        .warp_size = adapter->subgroup_size,
        .max_block_threads = threads,
        .max_block = {threads, threads, threads},
        .max_grid = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .max_shared_size = adapter->properties.limits.maxComputeSharedMemorySize,
        .flushes_float_subnormals = !adapter->float32.keep_subnormals,
        .flushes_double_subnormals = !adapter->float64.keep_subnormals,
        .forward_progress = makes_forward_progress(adapter),
    };
    matrices_describe(adapter, &device->properties);
    memcpy(device->properties.uuid, adapter->properties11.deviceUUID, sizeof device->properties.uuid);
}
