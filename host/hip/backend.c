// AMD GPUs, through HIP 5, 6 or 7.
#include "host/hip/commands.h"
#include "host/hip/objects.h"

#include <stdio.h>

enum {
    /// The first that loads version 5 code objects.
    OLDEST_VERSION = 5 * MAJOR_UNIT + 2 * MINOR_UNIT,
    /// Before this, graphs were a preview.
    FIRST_WITH_GRAPHS = 6 * MAJOR_UNIT,
    FIRST_TO_DROP_NOT_READY = 7 * MAJOR_UNIT,
    NAME_SIZE = 256,
};

#define ROCM_FOLDER "/opt/rocm/lib/"

#define DECLARE_OFFSET(field, in_5, in_6) size_t field;
#define OFFSET_IN_5(field, in_5, in_6) in_5,
#define OFFSET_IN_6(field, in_5, in_6) in_6,
static const struct layout {
    HIP_PROPERTIES(DECLARE_OFFSET)
} layout_5 = {HIP_PROPERTIES(OFFSET_IN_5)}, layout_6 = {HIP_PROPERTIES(OFFSET_IN_6)};

static uint32_t int_at(const char *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static uint64_t size_at(const char *at) { return int_at(at) | (uint64_t)int_at(at + sizeof(int)) << 32; }

static gpu_dim3 extent_at(const char *at) {
    return (gpu_dim3){int_at(at), int_at(at + sizeof(int)), int_at(at + 2 * sizeof(int))};
}

/// As device/amdgcn/matrix.c chooses.
static gpu_matrix_unit matrix_unit_of(const char *architecture) {
    static const struct {
        const char *prefix;
        gpu_matrix_unit unit;
    } families[] = {{"gfx90a", GPU_MATRIX_UNIT_MFMA},
                    {"gfx94", GPU_MATRIX_UNIT_MFMA},
                    {"gfx95", GPU_MATRIX_UNIT_MFMA},
                    {"gfx11", GPU_MATRIX_UNIT_WMMA},
                    {"gfx120", GPU_MATRIX_UNIT_WMMA}};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (strncmp(architecture, families[i].prefix, strlen(families[i].prefix)) == 0) return families[i].unit;
    return GPU_MATRIX_UNIT_NONE;
}

static void read_properties(const char *bytes, const struct layout *layout, gpu_device *device) {
    snprintf(device->architecture, sizeof device->architecture, "%.*s", (int)sizeof device->architecture - 1,
             bytes + layout->gcnArchName);
    // A card that the system's list does not know has no name.
    snprintf(device->name, sizeof device->name, "%.*s", NAME_SIZE - 1,
             bytes[layout->name] ? bytes + layout->name : bytes + layout->gcnArchName);
    device->properties = (gpu_device_properties){
        .kind = int_at(bytes + layout->integrated) ? GPU_DEVICE_INTEGRATED : GPU_DEVICE_DISCRETE,
        .compute_major = int_at(bytes + layout->major),
        .compute_minor = int_at(bytes + layout->minor),
        .memory_size = size_at(bytes + layout->totalGlobalMem),
        .compute_units = int_at(bytes + layout->multiProcessorCount),
        .clock_mhz = int_at(bytes + layout->clockRate) / 1000,
        .warp_size = int_at(bytes + layout->warpSize),
        .max_block_threads = int_at(bytes + layout->maxThreadsPerBlock),
        .max_block = extent_at(bytes + layout->maxThreadsDim),
        .max_grid = extent_at(bytes + layout->maxGridSize),
        .max_shared_size = (uint32_t)size_at(bytes + layout->sharedMemPerBlock),
        .matrix_unit = matrix_unit_of(device->architecture),
    };
    if (device->properties.matrix_unit != GPU_MATRIX_UNIT_NONE) device->properties.matrix_types = ALL_MATRIX_TYPES;
}

static gpu_status describe(const struct vendor_driver *driver, gpu_device *device) {
    _Alignas(uint64_t) char bytes[HIP_6_PROPERTIES_SIZE] = {0};
    if (driver->properties_6.call)
        TRY(VENDOR_CALL(driver, properties_6, (bytes, device->ordinal)));
    else if (driver->properties_5.call && driver->version < 6 * MAJOR_UNIT)
        TRY(VENDOR_CALL(driver, properties_5, (bytes, device->ordinal)));
    else
        return fail(GPU_ERROR_DRIVER_INCOMPATIBLE, "HIP %s describes its devices in no way that cgpu knows",
                    driver->base.version);
    read_properties(bytes, driver->properties_6.call ? &layout_6 : &layout_5, device);
    if (driver->version < OLDEST_VERSION)
        device->properties.defect = "its HIP runtime is older than 5.2, and cannot load version 5 code objects";
    return GPU_SUCCESS;
}

static gpu_status enter(const gpu_context *context, struct context_guard *guard) {
    TRY(VENDOR_CALL(guard->driver, get_device, (&guard->device_before)));
    if (guard->device_before == context->device->ordinal) return GPU_SUCCESS;
    TRY(VENDOR_CALL(guard->driver, set_device, (context->device->ordinal)));
    guard->switched = true;
    return GPU_SUCCESS;
}

static void restore(const struct context_guard *guard) {
    VENDOR_ATTEMPT(guard->driver, set_device, (guard->device_before));
}

static gpu_status open_driver(gpu_driver *driver) {
#ifdef _WIN32
    static const char *const libraries[] = {"amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll", NULL};
#else
    // ROCm does not always add its folder to the system's search path.
    static const char *const libraries[] = {"libamdhip64.so.7",
                                            "libamdhip64.so.6",
                                            "libamdhip64.so.5",
                                            ROCM_FOLDER "libamdhip64.so.7",
                                            ROCM_FOLDER "libamdhip64.so.6",
                                            ROCM_FOLDER "libamdhip64.so.5",
                                            NULL};
#endif
#define SHARED_ROW(field, cuda, hip, need, parameters) ENTRY_ROW(field, hip, need, parameters)
    static const struct entry_row entries[] = {SHARED_ENTRIES(SHARED_ROW) HIP_ENTRIES(ENTRY_ROW){0}};
    static _Atomic uint32_t started_in;
    static const struct vendor hip = {
        .libraries = libraries,
        .bundled_library = "libamdhip64.so", // As in PyTorch.
        .entries = entries,
        .started_in = &started_in,
        .major_unit = MAJOR_UNIT,
        .minor_unit = MINOR_UNIT,
        // Otherwise a wait for an event need not make a copy visible to the host.
        .host_flags = HOST_PORTABLE | HOST_COHERENT,
        .describe = describe,
        .enter = enter,
        .restore = restore,
        .put_node = hip_put_node,
    };
    TRY(vendor_open_driver(driver, &hip));
    struct vendor_driver *opened = (struct vendor_driver *)driver;
    opened->lacks_graphs |= opened->version < FIRST_WITH_GRAPHS;
    opened->keeps_not_ready = opened->version < FIRST_TO_DROP_NOT_READY;
#ifdef _WIN32
    opened->fixes_stack_at_load = true;
#endif
    return GPU_SUCCESS;
}

/// HIP has no contexts to speak of. This only finds out early whether the device can be used.
static gpu_status open_context(gpu_context *context) {
    struct context_guard guard;
    TRY(vendor_enter(context, &guard));
    return vendor_leave(&guard, GPU_SUCCESS);
}

static void close_context(gpu_context *context) { (void)context; }

/// The runtime knows of memory that any library has pinned, and copies that directly.
static bool wants_staging(gpu_context *context, const void *host) {
    struct context_guard guard;
    if (!vendor_driver_of(context->device)->pointer_attribute.call || vendor_enter(context, &guard) != GPU_SUCCESS)
        return false;
    vendor_ptr on_device = 0;
    int result = VENDOR_ATTEMPT(guard.driver, pointer_attribute, (&on_device, POINTER_ON_DEVICE, (uintptr_t)host));
    vendor_leave(&guard, GPU_SUCCESS);
    return result == RESULT_INVALID_VALUE || (result == 0 && !on_device);
}

const struct backend hip_backend = {
    .id = GPU_BACKEND_HIP,
    .open_driver = open_driver,
    .rank_image = hip_rank_image,
    .open_context = open_context,
    .close_context = close_context,
    .load_module = hip_load_module,
    .function_size = sizeof(gpu_function),
    .open_function = vendor_open_function,
    .launch = hip_launch,
    .copy_rows = hip_copy_rows,
    .wants_staging = wants_staging,
    VENDOR_SLOTS,
};
