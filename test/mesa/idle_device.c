#include "test/mesa/idle_device.h"

#include "host/vulkan/pipelines/natives.h"
#include "host/vulkan/spirv.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_STATISTICS = 64, MAX_LISTINGS = 8 };

static struct instance_api real, adapted;
static PFN_vkCreateComputePipelines create_real_pipelines;
static struct idle_options wanted;
static bool is_latest_pinned;

// Timelines

static struct timeline {
    VkSemaphore semaphore;
    uint64_t value;
} timelines[MAX_QUEUES];
static os_mutex timelines_mutex = OS_MUTEX_INITIALIZER;

/// Raises the semaphore to at least `value`, and returns what it then is.
static uint64_t raise_timeline(VkSemaphore semaphore, uint64_t value) {
    os_lock(&timelines_mutex);
    struct timeline *timeline = timelines;
    while (timeline->semaphore && timeline->semaphore != semaphore)
        if (++timeline == timelines + MAX_QUEUES) abort();
    value = larger(value, timeline->value);
    *timeline = (struct timeline){semaphore, value};
    os_unlock(&timelines_mutex);
    return value;
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    (void)queue, (void)fence;
    for (const VkSubmitInfo *submit = submits; submit < submits + count; submit++) {
        const VkTimelineSemaphoreSubmitInfo *values = submit->pNext;
        for (uint32_t i = 0; i < submit->signalSemaphoreCount; i++)
            raise_timeline(submit->pSignalSemaphores[i], values->pSignalSemaphoreValues[i]);
    }
    return VK_SUCCESS;
}

static VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    (void)device;
    *value = raise_timeline(semaphore, 0);
    return VK_SUCCESS;
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    (void)device, (void)info, (void)timeout;
    return VK_SUCCESS;
}

// Pipelines

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *given, const VkAllocationCallbacks *callbacks,
                                       VkPipeline *pipeline) {
    if (count != 1) abort();
    VkComputePipelineCreateInfo info = *given;
    info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    if (wanted.lists_code) info.flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    if (wanted.frees_width) {
        info.stage.pNext = NULL;
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
    }
    is_latest_pinned = info.stage.pNext != NULL;
    return create_real_pipelines(device, cache, 1, &info, callbacks, pipeline);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    create_real_pipelines = (PFN_vkCreateComputePipelines)real.GetDeviceProcAddr(device, "vkCreateComputePipelines");
#define REPLACE(call) \
    if (strcmp(name, "vk" #call) == 0) return (PFN_vkVoidFunction)(PFN_vk##call){call}
    REPLACE(CreateComputePipelines);
    REPLACE(GetSemaphoreCounterValue);
    REPLACE(QueueSubmit);
    REPLACE(WaitSemaphores);
    return real.GetDeviceProcAddr(device, name);
}

static VkResult CreateDevice(VkPhysicalDevice handle, const VkDeviceCreateInfo *given,
                             const VkAllocationCallbacks *callbacks, VkDevice *device) {
    const char *extensions[EXTENSION_COUNT + 1] = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME};
    for (uint32_t i = 0; i < given->enabledExtensionCount; i++) extensions[i + 1] = given->ppEnabledExtensionNames[i];
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {.pipelineExecutableInfo = true};
    VkDeviceCreateInfo info = *given;
    chain_if(true, &info, &statistics, DEVICE_TYPE(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR));
    info.enabledExtensionCount++;
    info.ppEnabledExtensionNames = extensions;
    return real.CreateDevice(handle, &info, callbacks, device);
}

void idle_device_prepare(struct adapter *adapter, struct idle_options options) {
    adapted = real = *adapter->vk;
    adapted.CreateDevice = CreateDevice;
    adapted.GetDeviceProcAddr = GetDeviceProcAddr;
    adapter->vk = &adapted;
    wanted = options;
}

// Probes

/// No element is in two lanes, and the lanes take the lowest bits of a position.
static struct layout dense_layout(uint32_t positions, uint32_t lanes) {
    struct layout layout = {0};
    for (uint32_t i = 0; positions; i++, positions &= positions - 1) {
        uint32_t lowest = positions & (~positions + 1);
        if (1u << i < lanes)
            layout.lanes[i] = lowest;
        else
            layout.elements[layout.element_bits++] = lowest;
    }
    return layout;
}

void idle_device_assume(struct vulkan_context *context, uint32_t exact_routines) {
    const struct adapter *adapter = context->adapter;
    context->probed_routines = UINT32_MAX;
    context->exact_routines = exact_routines;
    context->root_quality = exact_routines & ROUTINE_BIT(SPIRV_FMA32) ? ROOT_CLOSE : ROOT_FAR;
    struct matrix_layouts layouts[SPIRV_TILE_TYPE_COUNT] = {0};
    for (enum spirv_tile_type type = 0; type < SPIRV_TILE_TYPE_COUNT; type++) {
        struct matrix_shape shape = layouts[type].shape = adapter->matrix_shapes[type];
        for (enum matrix_use use = 0; shape.rows && use < USE_COUNT; use++)
            layouts[type].of[use] = dense_layout(positions_in(shape, use), adapter->subgroup_size);
    }
    context->tiles = tiles_plan(layouts, adapter->subgroup_size);
    context->has_probed_tiles = true;
}

// Reports

#define FIND(context, name) ((PFN_##name)real.GetDeviceProcAddr((context)->device, #name))

static void print_statistics(struct vulkan_context *context, const VkPipelineExecutableInfoKHR *executable) {
    VkPipelineExecutableStatisticKHR all[MAX_STATISTICS];
    uint32_t count = MAX_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    if (FIND(context, vkGetPipelineExecutableStatisticsKHR)(context->device, executable, &count, all) < 0) return;
    for (const VkPipelineExecutableStatisticKHR *one = all; one < all + count; one++)
        if (one->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR ||
            one->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR)
            printf("\t%s=%" PRIu64, one->name, one->value.u64);
}

static void print_listings(struct vulkan_context *context, const VkPipelineExecutableInfoKHR *executable) {
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR list =
        FIND(context, vkGetPipelineExecutableInternalRepresentationsKHR);
    VkPipelineExecutableInternalRepresentationKHR all[MAX_LISTINGS];
    uint32_t count = MAX_LISTINGS;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkPipelineExecutableInternalRepresentationKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
    if (list(context->device, executable, &count, all) < 0) return;
    for (uint32_t i = 0; i < count; i++) all[i].pData = calloc(all[i].dataSize + 1, 1);
    bool is_listed = list(context->device, executable, &count, all) >= 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_listed && all[i].pData && all[i].isText)
            fprintf(stderr, "; %s\n%s\n", all[i].name, (char *)all[i].pData);
        free(all[i].pData);
    }
}

void idle_device_report(struct vulkan_context *context, VkPipeline pipeline) {
    VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutablePropertiesKHR properties = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    uint32_t count = 1;
    if (FIND(context, vkGetPipelineExecutablePropertiesKHR)(context->device, &info, &count, &properties) >= 0)
        printf("\twidth=%u\tpinned=%d", properties.subgroupSize, is_latest_pinned);
    VkPipelineExecutableInfoKHR executable = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                              .pipeline = pipeline};
    print_statistics(context, &executable);
    if (wanted.lists_code) print_listings(context, &executable);
}
