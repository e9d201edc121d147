// Stands between the library and the real Vulkan loader, to change what a device says, to make calls fail, and to
// watch what is asked of it. The linker puts it in place of os_find_function.
#pragma once

#include "test/support/test.h"

#include "host/vulkan/api.h"

#include <stdatomic.h>

/// The best real device, under another identity.
struct fake_device {
    const char *name;
    VkPhysicalDeviceType type;
    uint8_t uuid;
    uint32_t version; ///< By default the real one.
    uint32_t pci_bus; ///< Not zero: the device has VK_EXT_pci_bus_info.
    uint32_t driver;  ///< A VkDriverId.
};

enum fake_memory_type { FAKE_LOCAL, FAKE_UNCACHED, FAKE_CACHED_INCOHERENT, FAKE_TYPE_COUNT };

/// Zero leaves each thing as it is. Set these before the driver is opened, but for the last eight.
extern struct forced {
    const struct fake_device *devices;
    uint32_t device_count;
    bool discrete; ///< So that a software device is treated as a GPU.
    uint32_t group_count[3];
    bool small_limits;        ///< The least that Vulkan allows of push constants and allocations.
    bool wrong_subgroup_size; ///< The device claims four times its width, or half of a large one.
    struct fake_subgroups {
        uint32_t usual, least, greatest, most_in_block;
    } subgroups;
    uint32_t vendor;
    const char *hidden_extension;
    bool no_subgroup_control, no_float64, no_optional_features, no_buffer_addresses, no_timestamps;
    bool fake_memory_types;
    uint64_t local_heap_size; ///< With fake types, FAKE_LOCAL has a heap of its own, from which nothing is given back.
    bool lazy_queues;         ///< See lazy_queues.h.
    bool as_nvk;              ///< Pipelines get SPIRV_CONSTANT_NVK.
    uint32_t largest_stack;   ///< A pipeline with more fails, for no stated reason.

    uint64_t largest_allocation; ///< A larger one runs out of memory.
    bool no_barriers;
    bool only_single_blocks;  ///< Every larger dispatch is dropped.
    atomic_long failing_call; ///< Counts down at each call that can fail, and the one that takes it to 0 fails.
    atomic_bool lost;
    const char *only_witness; ///< If set, only this call reports the loss, and waits for a semaphore time out.
    atomic_long timeouts;     ///< How many more of those waits time out at once.
    atomic_bool stalled;      ///< A wait does not return while this is set.
} forced;

extern struct observed {
    atomic_long loader_openings, live_objects, live_allocations, submits, dispatches, largest_submit;
    atomic_long pipelines, pinned_pipelines, warm_caches, flushes, invalidations, last_memory_type, waits;
    const char *_Atomic failed_call;
    atomic_bool capabilities[1 << 13]; ///< Whether any shader has declared each.
    atomic_bool execution_modes[1 << 13];
} observed;
