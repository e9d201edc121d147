#include "host/vulkan/driver.h"

#include "host/vulkan/device/headroom.h"
#include "host/vulkan/probes/probe.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_PHYSICAL_DEVICES = 64 };

static bool is_same_card(const struct adapter *a, const struct adapter *b) {
    // Drivers of different makers give one card different UUIDs.
    if (a->has[EXTENSION_PCI_BUS] && b->has[EXTENSION_PCI_BUS] && a->properties12.driverID != b->properties12.driverID)
        return a->bus.pciDomain == b->bus.pciDomain && a->bus.pciBus == b->bus.pciBus &&
               a->bus.pciDevice == b->bus.pciDevice && a->bus.pciFunction == b->bus.pciFunction;
    const VkPhysicalDeviceVulkan11Properties *first = &a->properties11, *second = &b->properties11;
    if (first->deviceLUIDValid && second->deviceLUIDValid)
        return memcmp(first->deviceLUID, second->deviceLUID, VK_LUID_SIZE) == 0;
    static const uint8_t unknown[VK_UUID_SIZE];
    return memcmp(first->deviceUUID, unknown, VK_UUID_SIZE) != 0 &&
           memcmp(first->deviceUUID, second->deviceUUID, VK_UUID_SIZE) == 0;
}

static bool ranks_above(const struct adapter *a, const struct adapter *b) {
    if (!*a->defect != !*b->defect) return !*a->defect;
    if (a->kind != b->kind) return a->kind < b->kind;
    // Of two drivers for one card, one that is layered over another API offers the older Vulkan.
    if (is_same_card(a, b)) return a->properties.apiVersion > b->properties.apiVersion;
    return a->memory_size > b->memory_size;
}

static bool is_shadowed(const struct adapter *adapters, size_t count, size_t index) {
    const struct adapter *adapter = &adapters[index];
    for (size_t i = 0; i < count; i++) {
        if (i == index || !is_same_card(&adapters[i], adapter)) continue;
        if (ranks_above(&adapters[i], adapter) || (i < index && !ranks_above(adapter, &adapters[i]))) return true;
    }
    return false;
}

static void list_devices(struct vulkan_driver *driver, size_t adapter_count) {
    struct adapter *order[MAX_PHYSICAL_DEVICES];
    size_t count = 0;
    for (size_t i = 0; i < adapter_count; i++) {
        if (is_shadowed(driver->adapters, adapter_count, i)) continue;
        size_t position = count++;
        for (; position > 0 && ranks_above(&driver->adapters[i], order[position - 1]); position--)
            order[position] = order[position - 1];
        order[position] = &driver->adapters[i];
    }
    for (size_t i = 0; i < count; i++) {
        adapter_describe(order[i], &driver->base.devices[i]);
        driver->base.devices[i].ordinal = (int)(order[i] - driver->adapters);
    }
    driver->base.device_count = count;
}

/// Only software drivers are known to cap loops, and waking a GPU to ask would slow every start.
static gpu_status find_defects(struct adapter *adapter) {
    const char *insisted = getenv("CGPU_VULKAN_ALLOW_DEFECTIVE");
    if (*adapter->defect || adapter->kind != GPU_DEVICE_SOFTWARE || (insisted && strcmp(insisted, "1") == 0))
        return GPU_SUCCESS;
    uint32_t cap = 0;
    gpu_status status = probe_loop_cap(adapter, &cap);
    if (status != GPU_SUCCESS)
        snprintf(adapter->defect, sizeof adapter->defect, "it failed to run a test kernel: %.200s",
                 gpu_error_message());
    else if (cap)
        snprintf(adapter->defect, sizeof adapter->defect,
                 "its driver (%.60s) silently stops loops after %u iterations, which gives wrong results; use a newer "
                 "driver, or set CGPU_VULKAN_ALLOW_DEFECTIVE=1 to insist",
                 adapter->properties12.driverInfo, cap);
    return status;
}

static gpu_status find_devices(struct vulkan_driver *driver) {
    const struct instance *instance = &driver->instance;
    VkPhysicalDevice handles[MAX_PHYSICAL_DEVICES];
    uint32_t count = MAX_PHYSICAL_DEVICES;
    VkResult result = instance->vk.EnumeratePhysicalDevices(instance->handle, &count, handles);
    // Loaders say this when drivers are installed but none has its hardware.
    if (result == VK_ERROR_INITIALIZATION_FAILED) return GPU_SUCCESS;
    if (result != VK_INCOMPLETE) TRY(vulkan_check("vkEnumeratePhysicalDevices", result));
    driver->adapters = calloc(count + 1, sizeof *driver->adapters);
    driver->base.devices = calloc(count + 1, sizeof *driver->base.devices);
    if (!driver->adapters || !driver->base.devices) return fail_out_of_host_memory();
    bool any_usable = false, ran_short = false;
    for (uint32_t i = 0; i < count; i++) {
        struct adapter *adapter = &driver->adapters[i];
        adapter->vk = &instance->vk;
        adapter->handle = handles[i];
        TRY(adapter_query(adapter, instance->known_version));
        ran_short |= find_defects(adapter) == GPU_ERROR_OUT_OF_MEMORY;
        any_usable |= !*adapter->defect;
    }
    // A lack of memory is no defect, and must not pass for a lack of devices.
    if (ran_short && !any_usable) return GPU_ERROR_OUT_OF_MEMORY;
    list_devices(driver, count);
    return GPU_SUCCESS;
}

// While an instance lives, its drivers have threads and locks, which a fork leaves dead in the child. Using them there
// hangs, at the latest when Mesa joins those threads at exit.
static atomic_size_t instance_count;
static _Atomic uint32_t instance_generation;

static bool was_open_at_fork(void) { return instance_count > 0 && instance_generation != os_fork_generation(); }

/// In such a child, NVIDIA's exit handler destroys the parent's objects, which hangs the parent, and then crashes.
static void end_child_early(int status, void *unused) {
    (void)unused;
    if (!was_open_at_fork()) return;
    fflush(NULL);
    _Exit(status);
}

static void guard_forked_children(const struct vulkan_driver *driver) {
    bool has_nvidia = false;
    for (const struct adapter *adapter = driver->adapters; adapter && adapter->handle; adapter++)
        has_nvidia |= adapter->properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    if (has_nvidia) os_run_at_exit(end_child_early);
}

static gpu_status open_instance(struct instance *instance) {
    if (was_open_at_fork())
        return fail(GPU_ERROR_FORKED, "the driver was open at a fork, and cannot be used in the child");
    TRY(headroom_for_instance());
    instance_generation = os_fork_generation();
    instance_count++;
    gpu_status status = instance_open(instance);
    if (status != GPU_SUCCESS) instance_count--;
    return status;
}

void vulkan_close_driver(gpu_driver *base) {
    struct vulkan_driver *driver = (struct vulkan_driver *)base;
    instance_close(&driver->instance);
    instance_count--;
    free(driver->adapters);
}

gpu_status vulkan_open_driver(gpu_driver *base) {
    struct vulkan_driver *driver = (struct vulkan_driver *)base;
    TRY(open_instance(&driver->instance));
    uint32_t version = driver->instance.version;
    snprintf(base->version, sizeof base->version, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
             VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    gpu_status status = find_devices(driver);
    if (status == GPU_SUCCESS)
        guard_forked_children(driver);
    else
        vulkan_close_driver(base);
    return status;
}
