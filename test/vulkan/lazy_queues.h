// Several compute and transfer queues, played by one real queue. A submit is held back until the host waits for it, or
// for one that waits for it, so work that lacks a semaphore runs out of order.
#pragma once

#include "host/vulkan/api.h"

enum { LAZY_COMPUTE_QUEUES = 2, LAZY_TRANSFER_QUEUES = 2 };

/// The number of submits that each queue has had, compute queues first.
extern long lazy_submits[LAZY_COMPUTE_QUEUES + LAZY_TRANSFER_QUEUES];

/// While this is set, a device can be created only with one queue.
extern bool lazy_queues_are_scarce;

/// The function to use instead of `original`, which it calls in turn. One device can be open at a time.
PFN_vkVoidFunction lazy_queues_hook(PFN_vkVoidFunction original, const char *name);
