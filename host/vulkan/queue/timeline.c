#include "host/vulkan/queue/timeline.h"

#include "host/vulkan/context.h"

// The slices grow, so that a long kernel does not fill its queue with probes.
static const uint64_t FIRST_SLICE_NANOSECONDS = 500000000, LONGEST_SLICE_NANOSECONDS = 8000000000;

/// Submits no work, with the fence if that is free. Only a loss matters among the ways in which this can fail.
static bool probe_queue(struct vulkan_context *context, VkQueue queue, struct loss_probe *probe) {
    const struct device_api *vk = &context->vk;
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!probe->fence && vk->CreateFence(context->device, &info, NULL, &probe->fence) != VK_SUCCESS)
        probe->fence = VK_NULL_HANDLE;
    if (probe->is_pending) {
        VkResult status = vk->GetFenceStatus(context->device, probe->fence);
        if (status == VK_ERROR_DEVICE_LOST) return true;
        probe->is_pending = status != VK_SUCCESS || vk->ResetFences(context->device, 1, &probe->fence) != VK_SUCCESS;
    }
    VkFence fence = probe->is_pending ? VK_NULL_HANDLE : probe->fence;
    VkResult result = vk->QueueSubmit(queue, 1, &(VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO}, fence);
    probe->is_pending |= fence && result == VK_SUCCESS;
    if (probe->is_pending && result == VK_SUCCESS)
        result = vk->WaitForFences(context->device, 1, &probe->fence, true, 0);
    return result == VK_ERROR_DEVICE_LOST;
}

static bool is_lost(struct vulkan_context *context, struct timeline_wait wait) {
    uint64_t value = 0;
    VkResult result = context->vk.GetSemaphoreCounterValue(context->device, wait.timeline, &value);
    if (result == VK_ERROR_DEVICE_LOST || (result == VK_SUCCESS && value == UINT64_MAX)) return true;
    if (wait.mutex) os_lock(wait.mutex);
    bool lost = probe_queue(context, wait.queue, wait.probe);
    if (wait.mutex) os_unlock(wait.mutex);
    return lost;
}

VkResult timeline_wait(struct vulkan_context *context, struct timeline_wait wait, uint64_t serial,
                       uint64_t nanoseconds) {
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &wait.timeline,
                                .pValues = &serial};
    for (uint64_t slice = FIRST_SLICE_NANOSECONDS;; slice = smaller(2 * slice, LONGEST_SLICE_NANOSECONDS)) {
        VkResult result = context->vk.WaitSemaphores(context->device, &info, smaller(slice, nanoseconds));
        if (result != VK_TIMEOUT || nanoseconds <= slice) return result;
        if (nanoseconds != UINT64_MAX) nanoseconds -= slice;
        if (is_lost(context, wait)) return VK_ERROR_DEVICE_LOST;
    }
}

void loss_probe_destroy(struct vulkan_context *context, struct loss_probe *probe) {
    // The fence follows the last batch, and so may not have been signalled yet.
    if (probe->is_pending)
        (void)context->vk.WaitForFences(context->device, 1, &probe->fence, true, LONGEST_SLICE_NANOSECONDS);
    if (probe->fence) context->vk.DestroyFence(context->device, probe->fence, NULL);
}
