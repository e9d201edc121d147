#include "host/vulkan/lifecycle.h"

#include "host/vulkan/device/headroom.h"
#include "host/vulkan/pipelines/program.h"

static gpu_status create_device(struct vulkan_context *context) {
    const struct adapter *adapter = context->adapter;
    const char *extensions[EXTENSION_COUNT];
    struct features features;
    features_choose(adapter, &features);
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = adapter->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features.core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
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
    TRY(create_device(context));
    base->native = context->device;
    gpu_status status = queue_open(context);
    if (status == GPU_SUCCESS)
        status = pipeline_create_layout(context, VK_NULL_HANDLE, sizeof(struct spirv_push_constants), &context->layout);
    if (status != GPU_SUCCESS) vulkan_close_context(base);
    return status;
}

void vulkan_close_context(gpu_context *base) {
    struct vulkan_context *context = vulkan_context(base);
    queue_close(context);
    programs_destroy(context, context->retired);
    timestamps_close(context);
    staging_close(context);
    block_destroy(context, context->spilled_arguments);
    memory_close(context);
    context->vk.DestroyPipelineLayout(context->device, context->layout, NULL);
    context->vk.DestroyDevice(context->device, NULL);
}

gpu_status vulkan_wait_context(gpu_context *base) {
    TRY(queue_drain(vulkan_context(base)));
    memory_trim(vulkan_context(base));
    return GPU_SUCCESS;
}

gpu_status vulkan_create_stream(gpu_stream *stream) {
    stream->native = vulkan_context(stream->context)->queue.handle;
    return GPU_SUCCESS;
}
