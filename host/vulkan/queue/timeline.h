// Waits for a queue's timeline semaphore, and notices if the device is lost meanwhile.
//
// Vulkan promises that a wait on a lost device ends, but after a kernel's wild access a synchronize on NVIDIA's driver
// has been seen not to. So no wait here is unbounded: between slices, the driver is asked in each other way that can
// report a loss.
#pragma once

#include "host/os.h"
#include "host/vulkan/api.h"

struct vulkan_context;

/// One for each queue. Start from zeros.
struct loss_probe {
    VkFence fence; ///< Made when a wait first grows long.
    bool is_pending;
};

struct timeline_wait {
    VkQueue queue;
    VkSemaphore timeline;
    struct loss_probe *probe;
    os_mutex *mutex; ///< What guards the queue and the probe, or NULL if the caller holds that.
};

/// As vkWaitSemaphores.
VkResult timeline_wait(struct vulkan_context *context, struct timeline_wait wait, uint64_t serial,
                       uint64_t nanoseconds);

/// The queue's work is done or lost.
void loss_probe_destroy(struct vulkan_context *context, struct loss_probe *probe);
