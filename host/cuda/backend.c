// NVIDIA GPUs, through the driver API and each device's primary context.
#include "host/cuda/linker.h"
#include "host/cuda/nodes.h"
#include "host/cuda/ptx.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAJOR_UNIT = 1000, MINOR_UNIT = 10 };

static void describe_matrix_unit(gpu_device_properties *properties) {
    uint32_t architecture = 10 * properties->compute_major + properties->compute_minor;
    if (architecture < 75) return;
    properties->matrix_unit = architecture == 90 ? GPU_MATRIX_UNIT_WGMMA : GPU_MATRIX_UNIT_MMA;
    properties->matrix_types = ALL_MATRIX_TYPES & ~(architecture < 80 ? 1u << GPU_TYPE_BFLOAT16 : 0);
}

static gpu_status describe(const struct vendor_driver *driver, gpu_device *device) {
    gpu_device_properties *properties = &device->properties;
    uint32_t integrated, mode, clock_khz;
    const struct {
        vendor_device_attribute attribute;
        uint32_t *value;
    } numbers[] = {
        {DEVICE_MAJOR, &properties->compute_major},
        {DEVICE_MINOR, &properties->compute_minor},
        {DEVICE_COMPUTE_UNITS, &properties->compute_units},
        {DEVICE_WARP_SIZE, &properties->warp_size},
        {DEVICE_MAX_THREADS, &properties->max_block_threads},
        {DEVICE_MAX_BLOCK_X, &properties->max_block.x},
        {DEVICE_MAX_BLOCK_Y, &properties->max_block.y},
        {DEVICE_MAX_BLOCK_Z, &properties->max_block.z},
        {DEVICE_MAX_GRID_X, &properties->max_grid.x},
        {DEVICE_MAX_GRID_Y, &properties->max_grid.y},
        {DEVICE_MAX_GRID_Z, &properties->max_grid.z},
        {driver->set_function_attribute.call ? DEVICE_LARGE_SHARED_SIZE : DEVICE_USUAL_SHARED_SIZE,
         &properties->max_shared_size},
        {DEVICE_INTEGRATED, &integrated},
        {DEVICE_COMPUTE_MODE, &mode},
        {DEVICE_CLOCK_KHZ, &clock_khz},
    };
    // A device's handle is its ordinal in every driver, and serves as one from here on.
    TRY(VENDOR_CALL(driver, device_handle, (&device->ordinal, device->ordinal)));
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        TRY(VENDOR_CALL(driver, device_attribute, ((int *)numbers[i].value, numbers[i].attribute, device->ordinal)));
    size_t memory_size;
    TRY(VENDOR_CALL(driver, device_memory, (&memory_size, device->ordinal)));
    TRY(VENDOR_CALL(driver, device_name, (device->name, (int)sizeof device->name - 1, device->ordinal)));
    snprintf(device->architecture, sizeof device->architecture, "sm_%u%u", properties->compute_major,
             properties->compute_minor);
    properties->memory_size = properties->max_buffer_size = memory_size;
    properties->clock_mhz = clock_khz / 1000;
    properties->kind = integrated ? GPU_DEVICE_INTEGRATED : GPU_DEVICE_DISCRETE;
    if (mode == COMPUTE_PROHIBITED) properties->defect = "its compute mode is Prohibited";
    describe_matrix_unit(properties);
    // Before sm_70, a barrier waits for whole warps, and a warp's lanes cannot wait for one another.
    if (properties->compute_major < 7) properties->defect = "it is older than sm_70";
    return GPU_SUCCESS;
}

static inline gpu_status enter(const gpu_context *context, struct context_guard *guard) {
    TRY(VENDOR_CALL(guard->driver, get_context, (&guard->context_before)));
    if (guard->context_before == context->native) return GPU_SUCCESS;
    TRY(VENDOR_CALL(guard->driver, set_context, (context->native)));
    guard->switched = true;
    return GPU_SUCCESS;
}

static void restore(const struct context_guard *guard) { guard->driver->set_context.call(guard->context_before); }

static gpu_status open_driver(gpu_driver *driver) {
#ifdef _WIN32
    static const char *const libraries[] = {"nvcuda.dll", NULL};
#else
    // The second is usually the toolkit's stub, and is opened to say so.
    static const char *const libraries[] = {"libcuda.so.1", "libcuda.so", NULL};
#endif
#define SHARED_ROW(field, cuda, hip, need, parameters) ENTRY_ROW(field, cuda, need, parameters)
    static const struct entry_row entries[] = {SHARED_ENTRIES(SHARED_ROW) CUDA_ENTRIES(ENTRY_ROW)
                                                   CUDA_REVISED_ENTRIES(ENTRY_ROW){0}};
    static _Atomic uint32_t started_in;
    static const struct vendor cuda = {
        .libraries = libraries,
        .entries = entries,
        .started_in = &started_in,
        .major_unit = MAJOR_UNIT,
        .minor_unit = MINOR_UNIT,
        .host_flags = HOST_PORTABLE,
        .describe = describe,
        .enter = enter,
        .restore = restore,
        .put_node = cuda_put_node,
    };
    return vendor_open_driver(driver, &cuda);
}

/// CUDA 11.0 reads PTX 7.0, and the two have kept step since, except that CUDA 12.6 added no version.
static struct ptx_header newest_ptx(int driver_version) {
    unsigned major = (unsigned)driver_version / MAJOR_UNIT, minor = (unsigned)driver_version % MAJOR_UNIT / MINOR_UNIT;
    return (struct ptx_header){.major = major > 4 ? major - 4 : 0, .minor = minor - (major == 12 && minor >= 6)};
}

static gpu_status fail_too_new(const gpu_device *device, struct ptx_header header, int vendor_code) {
    struct ptx_header newest = newest_ptx(vendor_driver_of(device)->version);
    return fail_with_code(GPU_ERROR_NO_IMAGE, vendor_code,
                          "the image for sm_%u is PTX %u.%u, and the driver, for CUDA %s, reads up to PTX %u.%u",
                          header.target, header.major, header.minor, device->driver->version, newest.major,
                          newest.minor);
}

static gpu_status rank_image(const gpu_device *device, const struct manifest *manifest, gpu_image code, int *rank) {
    (void)manifest;
    struct ptx_header header, newest = newest_ptx(vendor_driver_of(device)->version);
    TRY(ptx_read_header(code, &header));
    unsigned card = device->properties.compute_major * 10 + device->properties.compute_minor;
    if (header.target > card || (header.suffix == 'a' && header.target != card) ||
        (header.suffix == 'f' && header.target / 10 != card / 10))
        return fail(GPU_ERROR_NO_IMAGE, "there is no image that %s runs: build with --cuda-arch=%s", device->name,
                    device->architecture);
    if (header.major > newest.major || (header.major == newest.major && header.minor > newest.minor))
        return fail_too_new(device, header, 0);
    *rank = (int)(2 * header.target + (header.suffix != 0));
    return GPU_SUCCESS;
}

static gpu_status open_context(gpu_context *context) {
    return VENDOR_CALL(vendor_driver_of(context->device), retain_context, (&context->native, context->device->ordinal));
}

static void close_context(gpu_context *context) {
    vendor_driver_of(context->device)->release_context.call(context->device->ordinal);
}

/// Loads our own kernels in the form that a graph can start early, where the image and the driver allow that.
static gpu_status load_code(gpu_module *module, gpu_image code, struct text *log) {
    struct ptx_header header;
    if (manifest_is_foreign(&module->manifest) || !vendor_driver_of(module->context->device)->add_edges.call ||
        ptx_read_header(code, &header) != GPU_SUCCESS || header.target < PTX_FIRST_WITH_GRID_DEPENDENCIES)
        return cuda_load_ptx(module, code, log);
    struct text waiting = {0};
    bool *waits = calloc(module->manifest.kernel_count + 1, sizeof *waits);
    gpu_status status =
        waits ? ptx_add_grid_dependencies(code, &module->manifest, &waiting, waits) : fail_out_of_host_memory();
    if (status == GPU_SUCCESS) status = cuda_load_ptx(module, (gpu_image){waiting.data, waiting.length}, log);
    if (status == GPU_SUCCESS)
        ((struct vendor_loaded_module *)module)->waits = waits;
    else
        free(waits);
    text_free(&waiting);
    return status;
}

static gpu_status load_module(gpu_module *module, gpu_image code, struct text *log) {
    enum { RESULT_PTX_TOO_NEW = 222 };
    struct manifest *manifest = &module->manifest;
    gpu_status status = load_code(module, code, log);
    struct ptx_header header;
    if (status != GPU_SUCCESS && gpu_error_vendor_code() == RESULT_PTX_TOO_NEW &&
        ptx_read_header(code, &header) == GPU_SUCCESS)
        return fail_too_new(module->context->device, header, RESULT_PTX_TOO_NEW);
    if (status != GPU_SUCCESS || !manifest_is_foreign(manifest)) return status;
    status = ptx_read_kernels(code, manifest);
    if (status != GPU_SUCCESS) vendor_unload_module(module);
    return status;
}

struct cuda_function {
    gpu_function base;
    const struct vendor_driver *driver;
    /// The size of its arguments without their last padding, or 0 if it must be launched by launch_by_pointers.
    size_t packed_size;
};

static gpu_status open_function(gpu_function *base) {
    struct cuda_function *function = (struct cuda_function *)base;
    const struct manifest_kernel *kernel = base->kernel;
    function->driver = vendor_driver_of(base->module->context->device);
    bool is_simple = function->driver->launch_configured.call && !manifest_is_foreign(&base->module->manifest) &&
                     !(kernel->services & SERVICE_STACK) && kernel->private_size <= VENDOR_LARGE_LOCALS;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct manifest_parameter *parameter = &kernel->parameters[i];
        is_simple &= parameter->kind != PARAMETER_VALUE || parameter->element.type != GPU_TYPE_OTHER;
        function->packed_size = is_simple ? parameter->offset + parameter->size : 0;
    }
    return vendor_open_function(base);
}

/// The driver is given each argument's address, since it does not align large types as a C struct would.
__attribute__((noinline)) static gpu_status launch_by_pointers(gpu_function *function, const struct launch *launch) {
    const struct manifest_kernel *kernel = function->kernel;
    void *pointers[kernel->parameter_count + 1];
    for (size_t i = 0; i < kernel->parameter_count; i++)
        pointers[i] = (char *)launch->arguments + kernel->parameters[i].offset;
    return vendor_launch(function, launch, kernel->parameter_count ? pointers : NULL, NULL);
}

/// This entry, given one block of arguments, costs the driver less, which makes up for much of our own checking.
static gpu_status launch(gpu_function *base, const struct launch *launch) {
    struct cuda_function *function = (struct cuda_function *)base;
    if (!function->packed_size) return launch_by_pointers(base, launch);
    struct cuda_launch_config config = {.grid = {launch->grid.x, launch->grid.y, launch->grid.z},
                                        .block = {launch->block.x, launch->block.y, launch->block.z},
                                        .shared_size = launch->dynamic_shared_size,
                                        .stream = native_stream(launch->stream)};
    void *extra[] = {(void *)LAUNCH_BLOCK, (void *)launch->arguments, (void *)LAUNCH_BLOCK_SIZE, &function->packed_size,
                     (void *)LAUNCH_END_OF_CUDA};
    struct context_guard guard = {.driver = function->driver};
    TRY(enter(base->module->context, &guard));
    return vendor_leave(&guard, VENDOR_CALL(guard.driver, launch_configured, (&config, base->native, NULL, extra)));
}

/// The driver knows the type of memory that any library has pinned, and copies that directly.
static bool wants_staging(gpu_context *context, const void *host) {
    struct context_guard guard;
    if (!vendor_driver_of(context->device)->pointer_attributes.call || vendor_enter(context, &guard) != GPU_SUCCESS)
        return false;
    vendor_pointer_attribute attribute = POINTER_MEMORY_TYPE;
    unsigned type = 0;
    int result = guard.driver->pointer_attributes.call(1, &attribute, &(void *){&type}, (uintptr_t)host);
    vendor_leave(&guard, GPU_SUCCESS);
    return result == 0 && type == 0;
}

const struct backend cuda_backend = {
    .id = GPU_BACKEND_CUDA,
    .zeroes_whole_heap = true,
    .open_driver = open_driver,
    .rank_image = rank_image,
    .open_context = open_context,
    .close_context = close_context,
    .load_module = load_module,
    .function_size = sizeof(struct cuda_function),
    .open_function = open_function,
    .launch = launch,
    .copy_rows = cuda_copy_rows,
    .wants_staging = wants_staging,
    VENDOR_SLOTS,
};
