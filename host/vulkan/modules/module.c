#include "host/vulkan/modules/module.h"

#include "host/vulkan/modules/foreign.h"
#include "host/vulkan/pipelines/branch_stack.h"
#include "host/vulkan/pipelines/dispatch.h"
#include "host/vulkan/pipelines/extract.h"
#include "host/vulkan/pipelines/lanes.h"
#include "host/vulkan/probes/probe.h"

#include <stdlib.h>

enum {
    SHARED_GRAIN = 16,
    SHARED_ROOM_STEP = 1024,     // Sizes of dynamic shared memory within one step share a pipeline.
    SAFE_PRIVATE_SIZE = 8 << 10, // A driver that fails with more than this has probably met a limit of its own.
    CACHE_LINE = 128,
};

static struct vulkan_module *vulkan_module(gpu_module *module) { return (struct vulkan_module *)module; }

gpu_status vulkan_rank_image(const gpu_device *device, const struct manifest *manifest, gpu_image code, int *rank) {
    *rank = 0;
    if (manifest_is_foreign(manifest)) return foreign_check_device(adapter_of(device), code);
    if (strcmp(manifest->architecture, "vulkan1.2") == 0) return GPU_SUCCESS;
    return fail(GPU_ERROR_NO_IMAGE, "the image is for %s, and this library runs vulkan1.2", manifest->architecture);
}

gpu_status vulkan_load_module(gpu_module *base, gpu_image image, struct text *log) {
    (void)log;
    struct vulkan_module *module = vulkan_module(base);
    struct vulkan_context *context = vulkan_context(base->context);
    struct spirv code;
    TRY(spirv_read(image, &code));
    gpu_status status = manifest_is_foreign(&base->manifest) ? reflect_kernels(&code, &base->manifest, &module->layouts)
                                                             : module_data_load(context, &code, &module->data);
    if (status == GPU_SUCCESS)
        status = program_open(context, code, &base->manifest, &module->program);
    else
        free(code.words);
    if (status != GPU_SUCCESS) vulkan_unload_module(base);
    return status;
}

void vulkan_unload_module(gpu_module *base) {
    struct vulkan_module *module = vulkan_module(base);
    struct vulkan_context *context = vulkan_context(base->context);
    module_data_release(context, &module->data);
    if (module->program) program_retire(context, module->program);
    free(module->layouts);
    private_buffers_free(context);
}

gpu_status vulkan_find_global(gpu_module *module, const char *name, uint64_t *address, size_t *size) {
    const struct module_data *data = &vulkan_module(module)->data;
    const struct manifest_global *global = manifest_find_global(&module->manifest, name);
    if (!global) return fail(GPU_ERROR_NOT_FOUND, "the module has no global named '%s'", name);
    if (global->offset > data->size || global->size > data->size - global->offset)
        return fail(GPU_ERROR_INVALID_IMAGE, "the global '%s' lies outside the module's data", name);
    *address = data->address + global->offset;
    *size = global->size;
    return GPU_SUCCESS;
}

// Functions

/// gpu_sync_warp needs no feature, and gpu_active_lanes no service.
static bool makes_warp_calls(const struct manifest_kernel *kernel) {
    return kernel->features & GPU_FEATURE_WARP_OPERATIONS || kernel->services & SERVICE_WARP;
}

static gpu_status limit_block(const struct adapter *adapter, struct spirv code, struct compiled_kernel *compiled) {
    if (adapter->properties12.driverID != VK_DRIVER_ID_MESA_TURNIP) return GPU_SUCCESS;
    uint32_t waves;
    TRY(branch_stack_find_most_waves(code, &waves));
    compiled->max_block_threads = (uint32_t)smaller((uint64_t)waves * adapter->least_subgroup_size, UINT32_MAX);
    return GPU_SUCCESS;
}

static gpu_status create_own_shader(struct vulkan_context *context, const struct module_index *whole,
                                    const struct manifest_kernel *kernel, struct compiled_kernel *compiled,
                                    struct shader *shader) {
    struct extraction extraction = extraction_for(context->adapter, shader->entry_point, kernel->features);
    struct callees called;
    TRY(extract_find_callees(whole, shader->entry_point, &called));
    TRY(probe_routines(context, called.routines & ~extraction.native_routines));
    if (called.tile_types && called.products <= context->adapter->max_tile_products) {
        TRY(probe_tiles(context));
        extraction.tiles = &context->tiles;
        compiled->tile_types = called.tile_types & context->tiles.types;
    }
    extraction.native_routines |= context->exact_routines;
    extraction.steps_roots = context->root_quality == ROOT_CLOSE;
    if (makes_warp_calls(kernel)) extraction.reconvergence = extraction_reconvergence(context->adapter);
    compiled->has_slow_fma = !(extraction.native_routines & ROUTINE_BIT(SPIRV_FMA32));
    compiled->has_free_width = context->adapter->requires_subgroup_size && !makes_warp_calls(kernel);
    compiled->has_varying_warps = context->adapter->subgroup_size_varies ||
                                  (context->adapter->has_widened_warps && kernel->services & SERVICE_ANY_WARP_SIZE &&
                                   makes_warp_calls(kernel) && !compiled->tile_types);

    shader->layout = context->layout;
    struct text code = {0};
    gpu_status status = extract_kernel(whole, &extraction, &code);
    if (status == GPU_SUCCESS && compiled->has_free_width)
        status = lanes_derive_from_threads(&code, context->adapter->subgroup_size);
    if (status == GPU_SUCCESS) status = limit_block(context->adapter, spirv_of(&code), compiled);
    if (status == GPU_SUCCESS) status = pipeline_create_shader(context, spirv_of(&code), shader);
    text_free(&code);
    return status;
}

static gpu_status open_own(struct vulkan_context *context, const struct module_index *whole,
                           const struct manifest_kernel *kernel, struct compiled_kernel *compiled) {
    TRY(create_own_shader(context, whole, kernel, compiled, &compiled->shader));
    if (!(kernel->services & SERVICE_STACK)) return GPU_SUCCESS;
    struct text name = {0};
    text_printf(&name, "%s" SPIRV_BUFFER_SUFFIX, kernel->name);
    gpu_status status = name.failed ? fail_out_of_host_memory() : GPU_SUCCESS;
    if (status == GPU_SUCCESS && index_find_kernel(whole, name.data))
        compiled->buffer_shader.entry_point = compiled->buffer_entry_point = name.data;
    else
        text_free(&name);
    return status;
}

gpu_status vulkan_open_function(gpu_function *base) {
    struct vulkan_function *function = (struct vulkan_function *)base;
    struct vulkan_module *module = vulkan_module(base->module);
    struct vulkan_context *context = vulkan_context(base->module->context);
    struct program *program = module->program;
    ptrdiff_t index = base->kernel - module->base.manifest.kernels;
    function->foreign = module->layouts ? &module->layouts[index] : NULL;
    function->compiled = &program->kernels[index];
    base->properties.max_dynamic_shared_size &= function->foreign ? 0 : ~(uint32_t)(SHARED_GRAIN - 1);

    struct shader *shader = &function->compiled->shader;
    shader->entry_point = base->kernel->name; // A name from an earlier load has been freed.
    gpu_status status = GPU_SUCCESS;
    if (!shader->handle)
        status = function->foreign ? foreign_open(context, function, program->code)
                                   : open_own(context, &program->index, base->kernel, function->compiled);
    uint32_t most = function->compiled->max_block_threads;
    if (most && most < base->properties.max_block_threads) base->properties.max_block_threads = most;
    if (status == GPU_SUCCESS) return status;
    compiled_kernel_destroy(context, function->compiled);
    return fail_with_code(status, gpu_error_vendor_code(), "kernel '%s': %s", base->kernel->name, gpu_error_message());
}

// Pipelines

static gpu_status specialize(const struct vulkan_context *context, const struct vulkan_function *function,
                             const struct variant_key *key, struct specialization *specialization) {
    const struct adapter *adapter = context->adapter;
    const struct manifest_kernel *kernel = function->base.kernel;
    uint64_t private_size = (uint64_t)kernel->private_size + key->stack_size;
    if (!key->region_size && private_size > SPIRV_MAX_PRIVATE_BYTES)
        return fail(
            GPU_ERROR_UNSUPPORTED,
            "its %u bytes of local variables and %u of GPU_LIMIT_STACK_SIZE exceed the limit of %d for a thread",
            kernel->private_size, key->stack_size, SPIRV_MAX_PRIVATE_BYTES);
    uint32_t threads = key->block.x * key->block.y * key->block.z, tile_types = function->compiled->tile_types;
    if (tile_types && threads % adapter->subgroup_size)
        return fail(GPU_ERROR_INVALID_VALUE, "its tiles need whole warps of %u threads, and the block has %u threads",
                    adapter->subgroup_size, threads);
    *specialization = (struct specialization){
        .threads = function->compiled->has_free_width ? 0 : threads,
        .width_varies = function->compiled->has_varying_warps,
        .count = SPIRV_CONSTANT_COUNT,
        .values = {[SPIRV_CONSTANT_THREADS] = threads,
                   [SPIRV_CONSTANT_BLOCK_X] = key->block.x,
                   [SPIRV_CONSTANT_BLOCK_Y] = key->block.y,
                   [SPIRV_CONSTANT_BLOCK_Z] = key->block.z,
                   [SPIRV_CONSTANT_DYNAMIC_SHARED_BYTES] = key->dynamic_shared_room,
                   [SPIRV_CONSTANT_STACK_BYTES] = key->stack_size,
                   [SPIRV_CONSTANT_WARP_SIZE] = function->compiled->has_varying_warps ? 0 : adapter->subgroup_size,
                   [SPIRV_CONSTANT_LAVAPIPE] = adapter->properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE,
                   [SPIRV_CONSTANT_TILE_TYPES] = tile_types,
                   [SPIRV_CONSTANT_TILE_SHIFT] = tile_types ? context->tiles.shift : 0,
                   [SPIRV_CONSTANT_WHOLE_GRID] = key->whole_grid,
                   [SPIRV_CONSTANT_REGION_BYTES] = key->region_size,
                   [SPIRV_CONSTANT_NVK] = adapter->properties12.driverID == VK_DRIVER_ID_MESA_NVK,
                   [SPIRV_CONSTANT_SLOW_FMA32] = function->compiled->has_slow_fma}};
    for (uint32_t i = 0; i < SPIRV_CONSTANT_COUNT; i++) specialization->ids[i] = i;
    return GPU_SUCCESS;
}

static gpu_status add_variant(struct vulkan_function *function, const struct variant_key *key) {
    struct vulkan_context *context = vulkan_context(function->base.module->context);
    struct compiled_kernel *compiled = function->compiled;
    struct specialization specialization = {0};
    TRY(function->foreign ? foreign_specialize(context->adapter, function->foreign, key->block, &specialization)
                          : specialize(context, function, key, &specialization));
    bool is_second = key->region_size && compiled->buffer_entry_point;
    struct shader *shader = is_second ? &compiled->buffer_shader : &compiled->shader;
    if (!shader->handle)
        TRY(create_own_shader(context, &vulkan_module(function->base.module)->program->index, function->base.kernel,
                              compiled, shader));
    struct variant *variants = realloc(compiled->variants, (compiled->variant_count + 1) * sizeof *variants);
    if (!variants) return fail_out_of_host_memory();
    compiled->variants = variants;
    struct variant *added = &variants[compiled->variant_count];
    *added = (struct variant){.key = *key, .drain_count = UINT64_MAX};
    gpu_status status = pipeline_create(context, shader, &specialization, &added->pipeline);
    uint32_t private_size = function->foreign ? 0 : function->base.kernel->private_size;
    if (status == GPU_ERROR_DRIVER && !key->region_size && private_size + key->stack_size > SAFE_PRIVATE_SIZE)
        return fail(GPU_ERROR_UNSUPPORTED,
                    "its %u bytes of local variables and %u of GPU_LIMIT_STACK_SIZE seem too much for this driver: %s",
                    private_size, key->stack_size, gpu_error_message());
    TRY(status);
    compiled->variant_count++;
    return GPU_SUCCESS;
}

/// An odd number of cache lines spreads the same variable of neighbouring threads over the cache's sets.
static gpu_status choose_region_size(const struct vulkan_function *function, struct variant_key *key) {
    const struct manifest_kernel *kernel = function->base.kernel;
    uint64_t size = (uint64_t)kernel->private_size + key->stack_size;
    bool needs_buffer = kernel->features & MANIFEST_FEATURE_PRIVATE_BUFFER ||
                        (function->compiled->buffer_entry_point && size > SPIRV_SMALL_PRIVATE_BYTES);
    if (!needs_buffer) return GPU_SUCCESS;
    if (kernel->private_size > SPIRV_MAX_LOCAL_BYTES)
        return fail(GPU_ERROR_INVALID_IMAGE, "its %u bytes of local variables exceed the limit of %d",
                    kernel->private_size, SPIRV_MAX_LOCAL_BYTES);
    key->region_size = (uint32_t)round_up(size, CACHE_LINE) | CACHE_LINE;
    return GPU_SUCCESS;
}

gpu_status vulkan_find_variant(struct vulkan_function *function, const struct launch *launch,
                               struct variant **variant) {
    const gpu_function *base = &function->base;
    uint64_t room = round_up(launch->dynamic_shared_size, SHARED_ROOM_STEP);
    const gpu_context *context = base->module->context;
    struct variant_key key = {.block = launch->block,
                              .dynamic_shared_room = (uint32_t)smaller(room, base->properties.max_dynamic_shared_size),
                              .stack_size = base->kernel->services & SERVICE_STACK ? (uint32_t)context->stack_size : 0};
    TRY(choose_region_size(function, &key));
    // With a private buffer, the parts depend on the memory that can be had. One pipeline serves them all.
    key.whole_grid = function->foreign || (!key.region_size && dispatch_is_whole(adapter_of(context->device), launch));
    const struct compiled_kernel *compiled = function->compiled;
    size_t index = 0;
    while (index < compiled->variant_count && memcmp(&compiled->variants[index].key, &key, sizeof key) != 0) index++;
    if (index == compiled->variant_count) TRY(add_variant(function, &key));
    *variant = &compiled->variants[index];
    return GPU_SUCCESS;
}
