#include "test/vulkan/lazy_queues.h"

#include "host/os.h"
#include "test/support/test.h"

#include <stdlib.h>

enum { QUEUES = LAZY_COMPUTE_QUEUES + LAZY_TRANSFER_QUEUES };

// clang-format off
#define LAZY_CALLS(X) \
    X(CreateBuffer) X(CreateCommandPool) X(CreateDevice) X(GetDeviceQueue) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(QueueSubmit) X(WaitSemaphores)
// clang-format on

static struct {
    LAZY_CALLS(VULKAN_MEMBER)
} next;

struct held {
    struct held *later;
    VkCommandBuffer commands;
    uint64_t serial, awaited_serials[QUEUES];
    VkSemaphore awaited[QUEUES];
    uint32_t awaited_count;
};

static struct lazy_queue {
    VkSemaphore timeline;
    uint64_t released;
    struct held *oldest;
} queues[QUEUES];

long lazy_submits[QUEUES];
bool lazy_queues_are_scarce;
static os_mutex mutex = OS_MUTEX_INITIALIZER;
static VkQueue real_queue;
static uint32_t real_family, transfer_family;

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice handle, uint32_t *count,
                                                   VkQueueFamilyProperties *families) {
    next.GetPhysicalDeviceQueueFamilyProperties(handle, count, families);
    for (uint32_t i = 0; i < *count; i++) {
        families[i].queueCount = LAZY_COMPUTE_QUEUES;
        if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)) families[i].queueFlags = 0;
    }
    families[(*count)++] =
        (VkQueueFamilyProperties){.queueFlags = VK_QUEUE_TRANSFER_BIT, .queueCount = LAZY_TRANSFER_QUEUES};
}

static VkResult CreateDevice(VkPhysicalDevice handle, const VkDeviceCreateInfo *given,
                             const VkAllocationCallbacks *callbacks, VkDevice *device) {
    if (lazy_queues_are_scarce && given->queueCreateInfoCount > 1) return VK_ERROR_INITIALIZATION_FAILED;
    VkDeviceCreateInfo info = *given;
    VkDeviceQueueCreateInfo one = given->pQueueCreateInfos[0];
    real_family = one.queueFamilyIndex;
    transfer_family = given->queueCreateInfoCount > 1 ? given->pQueueCreateInfos[1].queueFamilyIndex : UINT32_MAX;
    one.queueCount = info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &one;
    memset(queues, 0, sizeof queues);
    return next.CreateDevice(handle, &info, callbacks, device);
}

static void GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue) {
    next.GetDeviceQueue(device, real_family, 0, &real_queue);
    *queue = (VkQueue)&queues[family == transfer_family ? LAZY_COMPUTE_QUEUES + index : index];
}

static VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *given,
                                  const VkAllocationCallbacks *callbacks, VkCommandPool *pool) {
    VkCommandPoolCreateInfo info = *given;
    info.queueFamilyIndex = real_family;
    return next.CreateCommandPool(device, &info, callbacks, pool);
}

static VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo *given, const VkAllocationCallbacks *callbacks,
                             VkBuffer *buffer) {
    ck_assert((given->sharingMode == VK_SHARING_MODE_CONCURRENT) == !lazy_queues_are_scarce);
    VkBufferCreateInfo info = *given;
    info.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return next.CreateBuffer(device, &info, callbacks, buffer);
}

static VkResult QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    if (info->commandBufferCount == 0) {
        // A slow wait is asking whether the device is lost.
        os_lock(&mutex);
        VkResult result = next.QueueSubmit(real_queue, count, info, fence);
        os_unlock(&mutex);
        return result;
    }
    const VkTimelineSemaphoreSubmitInfo *values = info->pNext;
    struct lazy_queue *queue = (struct lazy_queue *)handle;
    struct held *held = calloc(1, sizeof *held), **end = &queue->oldest;
    held->commands = *info->pCommandBuffers;
    held->serial = *values->pSignalSemaphoreValues;
    held->awaited_count = info->waitSemaphoreCount;
    memcpy(held->awaited, info->pWaitSemaphores, held->awaited_count * sizeof(VkSemaphore));
    memcpy(held->awaited_serials, values->pWaitSemaphoreValues, held->awaited_count * sizeof(uint64_t));
    os_lock(&mutex);
    queue->timeline = *info->pSignalSemaphores;
    while (*end) end = &(*end)->later;
    *end = held;
    lazy_submits[queue - queues]++;
    os_unlock(&mutex);
    return VK_SUCCESS;
}

/// Hands the real queue what it takes for the timeline to reach `serial`.
static void release(VkSemaphore timeline, uint64_t serial) {
    struct lazy_queue *queue = queues;
    while (queue < queues + QUEUES && queue->timeline != timeline) queue++;
    while (serial > 0 && (queue == queues + QUEUES || queue->released < serial)) {
        if (queue == queues + QUEUES || !queue->oldest) ck_abort_msg("a wait for work that was never submitted");
        struct held *held = queue->oldest;
        queue->oldest = held->later;
        for (uint32_t i = 0; i < held->awaited_count; i++) release(held->awaited[i], held->awaited_serials[i]);
        VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                .signalSemaphoreValueCount = 1,
                                                .pSignalSemaphoreValues = &held->serial};
        VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .pNext = &values,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &held->commands,
                             .signalSemaphoreCount = 1,
                             .pSignalSemaphores = &timeline};
        if (next.QueueSubmit(real_queue, 1, &info, VK_NULL_HANDLE) != VK_SUCCESS) ck_abort_msg("a submit failed");
        queue->released = held->serial;
        free(held);
    }
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t nanoseconds) {
    os_lock(&mutex);
    release(*info->pSemaphores, *info->pValues);
    os_unlock(&mutex);
    return next.WaitSemaphores(device, info, nanoseconds);
}

#define HOOK(call)                                       \
    if (strcmp(name, "vk" #call) == 0) {                 \
        next.call = (PFN_vk##call)original;              \
        return (PFN_vkVoidFunction)(PFN_vk##call){call}; \
    }

PFN_vkVoidFunction lazy_queues_hook(PFN_vkVoidFunction original, const char *name) {
    LAZY_CALLS(HOOK)
    return original;
}
