#include "host/vulkan/lifecycle.h"

#include "host/vulkan/device/headroom.h"
#include "host/vulkan/pipelines/program.h"

static gpu_status create_device(struct vulkan_context *context, uint32_t compute_queues, uint32_t transfer_queues) {
    context->compute_queues = compute_queues;
    context->transfer_queues = transfer_queues;
    context->base.has_one_queue = compute_queues + transfer_queues == 1;
    const struct adapter *adapter = context->adapter;
    const char *extensions[EXTENSION_COUNT];
    struct features features;
    features_choose(adapter, &features);
    float priorities[MAX_QUEUES];
    for (size_t i = 0; i < MAX_QUEUES; i++) priorities[i] = 1;
    VkDeviceQueueCreateInfo compute = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = adapter->queue_family,
                                       .queueCount = context->compute_queues,
                                       .pQueuePriorities = priorities};
    VkDeviceQueueCreateInfo families[] = {compute, compute};
    families[1].queueFamilyIndex = adapter->transfer_family;
    families[1].queueCount = context->transfer_queues;
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features.core,
                               .queueCreateInfoCount = context->transfer_queues ? 2 : 1,
                               .pQueueCreateInfos = families,
                               .ppEnabledExtensionNames = extensions};
    for (size_t i = 0; i < EXTENSION_COUNT; i++)
        if (adapter->has[i]) extensions[info.enabledExtensionCount++] = extension_names[i];
    TRY(vulkan_check("vkCreateDevice", adapter->vk->CreateDevice(adapter->handle, &info, NULL, &context->device)));
    gpu_status status = vulkan_load_device_api(adapter->vk->GetDeviceProcAddr, context->device, &context->vk);
    if (status != GPU_SUCCESS && context->vk.DestroyDevice) context->vk.DestroyDevice(context->device, NULL);
    return status;
}

gpu_status vulkan_open_context(gpu_context *base) {
    struct vulkan_context *context = vulkan_context(base);
    context->mutex = (os_mutex)OS_MUTEX_INITIALIZER;
    context->adapter = adapter_of(base->device);
    TRY(headroom_for_device(context->adapter));
    gpu_status status = create_device(context, context->adapter->compute_queues, context->adapter->transfer_queues);
    // The driver may be running out of queues.
    if (status != GPU_SUCCESS && !base->has_one_queue) status = create_device(context, 1, 0);
    TRY(status);
    base->native = context->device;
    context->default_stream.home = &context->queues.all[0];
    status = queues_open(context);
    if (status == GPU_SUCCESS)
        status = pipeline_create_layout(context, VK_NULL_HANDLE, sizeof(struct spirv_push_constants), &context->layout);
    if (status != GPU_SUCCESS) vulkan_close_context(base);
    return status;
}

void vulkan_close_context(gpu_context *base) {
    struct vulkan_context *context = vulkan_context(base);
    queues_close(context);
    programs_destroy(context, context->retired);
    timestamps_close(context);
    staging_close(context);
    memory_close(context);
    context->vk.DestroyPipelineLayout(context->device, context->layout, NULL);
    context->vk.DestroyDevice(context->device, NULL);
}

gpu_status vulkan_wait_stream(gpu_context *base, gpu_stream *stream) {
    struct vulkan_context *context = vulkan_context(base);
    TRY(queues_drain(context, stream ? *stream_clock(context, stream) : context->queues.recorded));
    memory_trim(context);
    return GPU_SUCCESS;
}

gpu_status vulkan_wait_context(gpu_context *context) { return vulkan_wait_stream(context, NULL); }
