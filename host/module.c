#include "host/module.h"

#include "host/buffer.h"
#include "host/drain.h"
#include "host/graph/graph.h"
#include "host/objects.h"
#include "host/select.h"
#include "host/services.h"

#include <gpu/interop.h>
#include <stdio.h>
#include <stdlib.h>

/// An entry in a module's hash table of kernels. Only `function` changes after the load, so a lookup takes no lock.
struct kernel_slot {
    const struct manifest_kernel *kernel;
    gpu_function *_Atomic function;
};

struct module_state {
    struct registration *registration; ///< NULL if the module needs no service.
    size_t slot_mask;
    struct kernel_slot slots[];
};

/// The kernel's slot, or the empty one where it would go.
static struct kernel_slot *find_slot(struct module_state *state, const char *name) {
    uint64_t hash = 0;
    for (const char *at = name; *at; at++) hash = (hash ^ (unsigned char)*at) * 0x9e3779b97f4a7c15u;
    for (size_t index = (size_t)(hash >> 32);; index++) {
        struct kernel_slot *slot = &state->slots[index & state->slot_mask];
        if (!slot->kernel || strcmp(slot->kernel->name, name) == 0) return slot;
    }
}

static gpu_status index_kernels(gpu_module *module) {
    size_t slot_count = 2;
    while (slot_count < 2 * module->manifest.kernel_count) slot_count *= 2;
    module->state = calloc(1, sizeof *module->state + slot_count * sizeof(struct kernel_slot));
    if (!module->state) return fail_out_of_host_memory();
    module->state->slot_mask = slot_count - 1;
    for (size_t i = 0; i < module->manifest.kernel_count; i++)
        find_slot(module->state, module->manifest.kernels[i].name)->kernel = &module->manifest.kernels[i];
    return GPU_SUCCESS;
}

static void free_handle(gpu_module *module) {
    manifest_free(&module->manifest);
    free(module->state);
    free(module);
}

static void unload(gpu_module *module) {
    for (size_t i = 0; module->state && i <= module->state->slot_mask; i++) free(module->state->slots[i].function);
    if (module->state) services_unregister(module->context, module->state->registration);
    objects_note_module(module);
    BACKEND_CALL(module->context->backend, unload_module, module);
}

static gpu_status register_module(gpu_module *module) {
    TRY(index_kernels(module));
    TRY(services_register(module, &module->state->registration));
    owned_add(&module->context->state->modules, &module->owned);
    objects_note_module(module);
    return GPU_SUCCESS;
}

static gpu_status load(gpu_module *module, gpu_image image, struct text *log) {
    gpu_context *context = module->context;
    gpu_image code;
    TRY(select_image(context->device, image, &module->manifest, &code));
    os_reserve_standard_descriptors();
    // A driver's compiler can take seconds, so other threads are held up only if the backend needs that.
    TRY(context_begin(context));
    TRY(context_end(context, BACKEND_CALL(context->backend, load_module, module, code, log)));
    os_lock(&context->state->lock);
    gpu_status status = register_module(module);
    if (status != GPU_SUCCESS) unload(module);
    return context_unlock(context, status);
}

static void write_log(const gpu_module_desc *desc, const char *text) {
    if (desc && desc->log && desc->log_size) snprintf(desc->log, desc->log_size, "%s", text);
}

gpu_status gpu_module_load(gpu_context *context, gpu_image image, const gpu_module_desc *desc, gpu_module **module) {
    write_log(desc, "");
    REQUIRE(context);
    REQUIRE(module);
    TRY(context_check(context));
    gpu_module *loaded = calloc(1, context->backend->module_size);
    if (!loaded) return fail_out_of_host_memory();
    loaded->context = context;
    struct text log = {0};
    gpu_status status = load(loaded, image, &log);
    write_log(desc, log.length ? log.data : status == GPU_SUCCESS ? "" : gpu_error_message());
    text_free(&log);
    if (status == GPU_SUCCESS)
        *module = loaded;
    else
        free_handle(loaded);
    return status;
}

gpu_status gpu_module_load_file(gpu_context *context, const char *path, const gpu_module_desc *desc,
                                gpu_module **module) {
    write_log(desc, "");
    REQUIRE(path);
    struct text image = {0};
    gpu_status status = image_read_file(path, &image);
    if (status == GPU_SUCCESS) status = gpu_module_load(context, (gpu_image){image.data, image.length}, desc, module);
    text_free(&image);
    if (status == GPU_SUCCESS) return status;
    return fail_with_code(status, gpu_error_vendor_code(), "%s: %s", path, gpu_error_message());
}

void gpu_module_unload(gpu_module *module) {
    if (!module) return;
    gpu_context *context = module->context;
    context_wait(context, NULL);
    if (!context_lock_to_free(context)) return;
    // Its records can be formatted only while its formats are here.
    gpu_status status = context->state->lost ? GPU_SUCCESS : drain(context);
    graphs_forget_module(module);
    storage_release_retired(context);
    owned_remove(&module->owned);
    unload(module);
    free_handle(module);
    context_unlock(context, status);
}

void modules_free_all(gpu_context *context) {
    FOR_EACH_OWNED(module, &context->state->modules) {
        unload((gpu_module *)module);
        free_handle((gpu_module *)module);
    }
}

void *gpu_module_native(const gpu_module *module) { return module ? module->native : NULL; }

static gpu_status view_global(gpu_module *module, const char *name, gpu_buffer **view) {
    if (!manifest_is_foreign(&module->manifest) && !manifest_find_global(&module->manifest, name))
        return fail(GPU_ERROR_NOT_FOUND, "the module has no global named '%s'; one that is static has no name here",
                    name);
    gpu_buffer pattern = {.context = module->context, .element = GPU_BYTES, .module = module};
    TRY(BACKEND_CALL(module->context->backend, find_global, module, name, &pattern.address, &pattern.length));
    return buffer_add(pattern, view);
}

gpu_status gpu_module_global(gpu_module *module, const char *name, gpu_buffer **view) {
    REQUIRE(module);
    REQUIRE(name);
    REQUIRE(view);
    TRY(context_lock(module->context));
    return context_unlock(module->context, view_global(module, name, view));
}

// Functions

static gpu_status fail_unknown_kernel(const struct manifest *manifest, const char *name) {
    enum { MOST_NAMED = 8 };
    char known[512] = "none";
    for (size_t i = 0, length = 0; i < manifest->kernel_count && i <= MOST_NAMED; i++, length = strlen(known))
        snprintf(known + length, sizeof known - length, "%s%s", i ? ", " : "",
                 i < MOST_NAMED ? manifest->kernels[i].name : "...");
    return fail(GPU_ERROR_NOT_FOUND, "the module has no kernel named '%s'; it has %s", name, known);
}

static gpu_status check_runnable(const struct manifest_kernel *kernel, const gpu_device_properties *device) {
    uint64_t missing = manifest_device_features(kernel) & ~device->features;
    const char *feature = gpu_feature_name(missing & (~missing + 1));
    if (missing)
        return fail(GPU_ERROR_UNSUPPORTED, "kernel '%s' needs the feature %s, which %s lacks", kernel->name,
                    feature ? feature : "of a newer cgpu", device->name);
    if (kernel->shared_size > device->max_shared_size)
        return fail(GPU_ERROR_UNSUPPORTED, "kernel '%s' has %u bytes of static shared memory, and %s allows %u",
                    kernel->name, kernel->shared_size, device->name, device->max_shared_size);
    if (kernel->argument_size > MANIFEST_MAX_ARGUMENT_BYTES)
        return fail(GPU_ERROR_UNSUPPORTED, "kernel '%s' has %u bytes of arguments, and the limit is %d", kernel->name,
                    kernel->argument_size, MANIFEST_MAX_ARGUMENT_BYTES);
    return GPU_SUCCESS;
}

static gpu_status open_function(gpu_module *module, struct kernel_slot *slot) {
    if (slot->function) return GPU_SUCCESS; // Another thread was first.
    const struct manifest_kernel *kernel = slot->kernel;
    const gpu_device_properties *device = &module->context->device->properties;
    TRY(check_runnable(kernel, device));
    gpu_function *function = calloc(1, module->context->backend->function_size);
    if (!function) return fail_out_of_host_memory();
    bool bounded = kernel->max_block_threads && kernel->max_block_threads < device->max_block_threads;
    function->module = module;
    function->kernel = kernel;
    function->properties = (gpu_function_properties){
        .name = kernel->name,
        .parameter_count = kernel->parameter_count,
        .features = manifest_device_features(kernel),
        .block = kernel->block,
        .max_block_threads = bounded ? kernel->max_block_threads : device->max_block_threads,
        .private_size = kernel->private_size,
        .static_shared_size = kernel->shared_size,
        .max_dynamic_shared_size = device->max_shared_size - kernel->shared_size,
    };
    gpu_status status = BACKEND_CALL(module->context->backend, open_function, function);
    if (status == GPU_SUCCESS)
        slot->function = function;
    else
        free(function);
    return status;
}

gpu_status gpu_module_function(gpu_module *module, const char *name, gpu_function **function) {
    REQUIRE(module);
    REQUIRE(name);
    REQUIRE(function);
    struct kernel_slot *slot = find_slot(module->state, name);
    if (!slot->kernel) return fail_unknown_kernel(&module->manifest, name);
    if (!slot->function) {
        TRY(context_lock(module->context));
        TRY(context_unlock(module->context, open_function(module, slot)));
    }
    *function = slot->function;
    return GPU_SUCCESS;
}

const gpu_function_properties *gpu_function_get_properties(const gpu_function *function) {
    return function ? &function->properties : NULL;
}

void *gpu_function_native(const gpu_function *function) { return function ? function->native : NULL; }
