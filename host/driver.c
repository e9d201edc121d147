#include "host/driver.h"

#include "host/os.h"

#include <gpu/interop.h>
#include <stdatomic.h>
#include <stdlib.h>

#define BACKEND_TABLE(id, name, format) [id] = &name##_backend,
static const struct backend *const backends[BACKEND_LIMIT] = {BACKENDS(BACKEND_TABLE)};

struct driver_state {
    atomic_size_t references;
    uint32_t fork_generation;
};

// A driver tears itself down in an exit handler, and a call after that can crash. Handlers run in reverse order, so
// one that is registered after the driver's own tells us in time.
static atomic_bool exiting;

static void note_exit(void) { exiting = true; }

static void watch_exit(atomic_bool watched[], gpu_backend backend) {
    if (backend != GPU_BACKEND_CPU && !atomic_exchange(&watched[backend], true) && atexit(note_exit) != 0)
        watched[backend] = false;
}

void driver_note_context(const gpu_driver *driver) {
    static atomic_bool watched[BACKEND_LIMIT];
    watch_exit(watched, driver->backend->id);
}

static gpu_status check_not_exiting(gpu_backend backend) {
    if (!exiting || backend == GPU_BACKEND_CPU) return GPU_SUCCESS;
    return fail(GPU_ERROR_DEVICE_LOST, "the process is exiting, and the %s driver may be gone",
                gpu_backend_name(backend));
}

gpu_status driver_check(const gpu_driver *driver) {
    if (driver->state->fork_generation != os_fork_generation())
        return fail(GPU_ERROR_FORKED, "this %s object was made before a fork, and cannot be used in the child",
                    gpu_backend_name(driver->backend->id));
    return check_not_exiting(driver->backend->id);
}

static bool switched_off(const char *name) {
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): neither span passes the terminator.
    for (const char *list = getenv("CGPU_DISABLE"); list && *list; list += strspn(list, ", ")) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(name) && memcmp(list, name, length) == 0) return true;
        list += length;
    }
    return false;
}

static void free_driver(gpu_driver *driver) {
    free(driver->devices);
    free(driver->state);
    free(driver);
}

gpu_status gpu_driver_open(gpu_backend backend, gpu_driver **driver) {
    REQUIRE(driver);
    if (backend == GPU_BACKEND_ANY || (unsigned)backend >= BACKEND_LIMIT)
        return fail(GPU_ERROR_INVALID_VALUE, "gpu_driver_open needs one backend, and %d is none", (int)backend);
    const char *name = gpu_backend_name(backend);
    const struct backend *table = backends[backend];
    if (switched_off(name)) return fail(GPU_ERROR_DRIVER_NOT_FOUND, "%s is switched off by CGPU_DISABLE", name);
    TRY(check_not_exiting(backend));
    os_reserve_standard_descriptors();

    gpu_driver *opened = calloc(1, table->driver_size);
    if (!opened) return fail_out_of_host_memory();
    opened->backend = table;
    opened->state = calloc(1, sizeof *opened->state);
    gpu_status status = opened->state ? BACKEND_CALL(table, open_driver, opened) : fail_out_of_host_memory();
    if (status != GPU_SUCCESS) {
        free_driver(opened);
        return status;
    }
    opened->state->references = 1;
    opened->state->fork_generation = os_fork_generation();
    for (size_t i = 0; i < opened->device_count; i++) {
        opened->devices[i].driver = opened;
        opened->devices[i].properties.backend = backend;
    }
    static atomic_bool watched[BACKEND_LIMIT];
    watch_exit(watched, backend);
    *driver = opened;
    return GPU_SUCCESS;
}

void driver_retain(gpu_driver *driver) { driver->state->references++; }

void gpu_driver_close(gpu_driver *driver) {
    if (!driver || driver_check(driver) != GPU_SUCCESS || --driver->state->references > 0) return;
    if (driver->backend->close_driver) BACKEND_CALL(driver->backend, close_driver, driver);
    free_driver(driver);
}

const char *gpu_driver_version(const gpu_driver *driver) { return driver ? driver->version : ""; }

size_t gpu_driver_device_count(const gpu_driver *driver) { return driver ? driver->device_count : 0; }

gpu_status gpu_driver_device(gpu_driver *driver, size_t index, gpu_device **device) {
    REQUIRE(driver);
    REQUIRE(device);
    if (index >= driver->device_count)
        return fail(GPU_ERROR_NO_DEVICE, "there is no %s device %zu: the driver has %zu",
                    gpu_backend_name(driver->backend->id), index, driver->device_count);
    *device = &driver->devices[index];
    return GPU_SUCCESS;
}

const gpu_device_properties *gpu_device_get_properties(const gpu_device *device) {
    return device ? &device->properties : NULL;
}

int gpu_device_ordinal(const gpu_device *device) { return device ? device->ordinal : -1; }
