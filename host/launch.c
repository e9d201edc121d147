// Checks a launch against the kernel's signature and the device's limits. Only a checked or recorded one allocates.
#include "host/launch.h"

#include "common/element_types.h"
#include "host/graph/record.h"
#include "host/objects.h"
#include "host/services.h"

#include <inttypes.h>

enum { USUAL_BLOCK_THREADS = 256, USUAL_ARGUMENT_BYTES = 64, ARGUMENT_ALIGNMENT = 64 };

gpu_launch_config gpu_launch_linear(size_t count, uint32_t block_size) {
    size_t blocks = block_size ? count / block_size + (count % block_size != 0) : 0;
    return (gpu_launch_config){.grid = {blocks <= UINT32_MAX ? (uint32_t)blocks : 0, 1, 1},
                               .block = {block_size, 1, 1}};
}

// The shape

static gpu_dim3 without_zeros(gpu_dim3 size) { return (gpu_dim3){size.x, size.y ? size.y : 1, size.z ? size.z : 1}; }

static gpu_status check_extent(const char *what, gpu_dim3 size, gpu_dim3 limit) {
    if (size.x <= limit.x && size.y <= limit.y && size.z <= limit.z) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "a %s of %u x %u x %u exceeds the device's limit of %u x %u x %u", what,
                size.x, size.y, size.z, limit.x, limit.y, limit.z);
}

static gpu_status check_dynamic_shared_size(const gpu_function_properties *function, size_t size) {
    if (size <= function->max_dynamic_shared_size) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE,
                "%zu bytes of dynamic shared memory exceed the limit of %u, which is what %u static bytes leave", size,
                function->max_dynamic_shared_size, function->static_shared_size);
}

static gpu_status check_shape(const gpu_function *function, gpu_dim3 grid, gpu_dim3 block) {
    const gpu_device_properties *device = &function->module->context->device->properties;
    if (block.x == 0) return fail(GPU_ERROR_INVALID_VALUE, "the block has zero threads");
    if (grid.x == 0)
        return fail(GPU_ERROR_INVALID_VALUE,
                    "the grid has zero blocks (which gpu_launch_linear also gives where 2^32 would be too few)");
    gpu_dim3 fixed = function->properties.block;
    if (fixed.x) fixed = without_zeros(fixed);
    if (fixed.x && (block.x != fixed.x || block.y != fixed.y || block.z != fixed.z))
        return fail(GPU_ERROR_INVALID_VALUE, "its block size is fixed at %u x %u x %u, not %u x %u x %u", fixed.x,
                    fixed.y, fixed.z, block.x, block.y, block.z);
    TRY(check_extent("block", block, device->max_block));
    uint64_t threads = (uint64_t)block.x * block.y * block.z;
    if (threads > function->properties.max_block_threads)
        return fail(GPU_ERROR_INVALID_VALUE, "a block of %" PRIu64 " threads exceeds its limit of %u", threads,
                    function->properties.max_block_threads);
    return check_extent("grid", grid, device->max_grid);
}

// The arguments

static bool is_byte(gpu_type type) { return type == GPU_TYPE_INT8 || type == GPU_TYPE_UINT8; }

static bool can_hold(gpu_element given, const struct manifest_parameter *parameter) {
    gpu_element wanted = parameter->element;
    if (given.type == GPU_TYPE_BYTES || wanted.type == GPU_TYPE_BYTES || given.type == parameter->lane_type)
        return true;
    if (given.size != wanted.size) return false;
    return given.type == wanted.type || element_wraps_half(given, wanted) ||
           (is_byte(given.type) && is_byte(wanted.type));
}

/// Goes by the source's spelling, as in "const float *restrict" or "GPU_SLICE(float const)".
static bool points_to_const(const struct manifest_parameter *parameter) {
    const char *type = parameter->c_type;
    const char *end = strrchr(type, parameter->kind == PARAMETER_SLICE ? ')' : '*');
    if (!end) end = strchr(type, '[');
    // Back from there, as far as a star that belongs to the element's own type.
    for (const char *at = end; at && at > type && at[-1] != '*'; at--)
        if (strncmp(at - 1, "const", strlen("const")) == 0 && strchr(" *)[", at[strlen("const") - 1]) &&
            (at - 1 == type || strchr(" *(", at[-2])))
            return true;
    return false;
}

static gpu_status put_address(const struct manifest_parameter *parameter, uint64_t address, unsigned char *slot) {
    uint32_t alignment = parameter->element_alignment;
    if (alignment > 1 && (address & (alignment - 1)))
        return fail(GPU_ERROR_INVALID_VALUE, "needs an address that is a multiple of %u, and got %#" PRIx64, alignment,
                    address);
    memcpy(slot, &address, sizeof address);
    return GPU_SUCCESS;
}

static gpu_status put_buffer(const gpu_module *module, const struct manifest_parameter *parameter,
                             const gpu_buffer *buffer, unsigned char *slot) {
    if (!buffer) return GPU_SUCCESS;
    if (buffer_check(buffer) != GPU_SUCCESS)
        return fail(GPU_ERROR_INVALID_VALUE, "got a part that is out of range: %s", gpu_error_message());
    if (buffer->context != module->context) return fail(GPU_ERROR_INVALID_VALUE, "got a buffer of another context");
    if (buffer->read_only && !manifest_is_foreign(&module->manifest) && !points_to_const(parameter))
        return fail(GPU_ERROR_INVALID_VALUE, "does not point to const, and got a read-only buffer");
    if (parameter->kind != PARAMETER_VALUE && !can_hold(buffer->element, parameter))
        return fail(GPU_ERROR_INVALID_VALUE, "points to %s (%zu bytes), and got a buffer of %s (%zu bytes)",
                    gpu_type_name(parameter->element.type), parameter->element.size,
                    gpu_type_name(buffer->element.type), buffer->element.size);
    if (parameter->kind == PARAMETER_SLICE) {
        size_t step = parameter->element.size ? parameter->element.size : 1;
        uint64_t length = buffer_size(buffer) / step;
        if (buffer_size(buffer) % step != 0)
            return fail(GPU_ERROR_INVALID_VALUE, "has elements of %zu bytes, and got a buffer of %zu bytes", step,
                        buffer_size(buffer));
        memcpy(slot + sizeof buffer->address, &length, sizeof length);
    }
    return put_address(parameter, buffer->address, slot);
}

/// Converts as C does: `true` is an int before C23, and a byte other than 0 and 1 would differ between devices.
static gpu_status put_bool(const void *integer, size_t size, unsigned char *slot) {
    static const unsigned char zero[sizeof(uint64_t)];
    *slot = memcmp(integer, zero, size) != 0;
    return GPU_SUCCESS;
}

static bool is_bool(const struct manifest_parameter *parameter) {
    return parameter->kind == PARAMETER_VALUE && parameter->element.type == GPU_TYPE_BOOL;
}

static gpu_status put_bytes(const struct manifest_parameter *parameter, const void *bytes, size_t size,
                            unsigned char *slot) {
    if (size != parameter->size)
        return fail(GPU_ERROR_INVALID_VALUE, "has %u bytes, and got %zu", parameter->size, size);
    if (!bytes) return fail(GPU_ERROR_INVALID_VALUE, "got its bytes at NULL");
    if (is_bool(parameter) && size == 1) return put_bool(bytes, size, slot);
    memcpy(slot, bytes, size);
    return GPU_SUCCESS;
}

static gpu_status put_scalar(const struct manifest_parameter *parameter, const gpu_arg *arg, unsigned char *slot) {
    gpu_type wanted = parameter->element.type;
    const char *given = gpu_type_name(arg->element.type);
    if (parameter->kind != PARAMETER_VALUE)
        return fail(GPU_ERROR_INVALID_VALUE, "needs a buffer, and got a scalar of type %s", given);
    if (wanted == GPU_TYPE_OTHER || arg->element.size > sizeof arg->as.scalar)
        return fail(GPU_ERROR_INVALID_VALUE, "is no scalar, and got %s: pass it with GPU_VALUE", given);
    if (is_bool(parameter) && !type_is_real(arg->element.type))
        return put_bool(arg->as.scalar, arg->element.size, slot);
    if (wanted != GPU_TYPE_BYTES &&
        (type_is_real(wanted) != type_is_real(arg->element.type) || arg->element.size != parameter->size))
        return fail(GPU_ERROR_INVALID_VALUE, "is %s (%u bytes), and got %s (%zu bytes)", gpu_type_name(wanted),
                    parameter->size, given, arg->element.size);
    return put_bytes(parameter, arg->as.scalar, arg->element.size, slot);
}

/// Takes the commonest arguments, whose type is exactly their parameter's, and leaves all others to put_argument.
static bool put_exact(const gpu_context *context, const struct manifest_parameter *parameter, const gpu_arg *arg,
                      unsigned char *slot) {
    if (arg->kind == GPU_ARG_BUFFER && parameter->kind == PARAMETER_POINTER) {
        const gpu_buffer *buffer = arg->as.buffer;
        if (!buffer || buffer->context != context || buffer->read_only ||
            buffer->element.type != parameter->element.type || buffer->element.size != parameter->element.size ||
            buffer->address & (parameter->element_alignment - 1))
            return false;
        memcpy(slot, &buffer->address, sizeof buffer->address);
        return true;
    }
    if (arg->kind != GPU_ARG_SCALAR || parameter->kind != PARAMETER_VALUE || arg->element.type == GPU_TYPE_OTHER ||
        arg->element.type != parameter->element.type || arg->element.size != parameter->size)
        return false;
    if (parameter->size == sizeof(uint32_t)) return memcpy(slot, arg->as.scalar, sizeof(uint32_t));
    return parameter->size == sizeof(uint64_t) && memcpy(slot, arg->as.scalar, sizeof(uint64_t));
}

bool launch_takes_address(const gpu_module *module, const struct manifest_parameter *parameter) {
    // Another compiler's image does not tell a pointer from a 64-bit integer.
    return parameter->kind == PARAMETER_POINTER ||
           (manifest_is_foreign(&module->manifest) && parameter->size == 8 && !type_is_real(parameter->element.type));
}

static gpu_status put_argument(const gpu_module *module, const struct manifest_parameter *parameter, const gpu_arg *arg,
                               unsigned char *slot) {
    bool takes_address = launch_takes_address(module, parameter);
    switch (arg->kind) {
    case GPU_ARG_BUFFER:
        if (takes_address || parameter->kind == PARAMETER_SLICE)
            return put_buffer(module, parameter, arg->as.buffer, slot);
        return fail(GPU_ERROR_INVALID_VALUE, "is a value, and got a buffer");
    case GPU_ARG_PTR:
        if (takes_address) return put_address(parameter, arg->as.ptr.address, slot);
        return fail(GPU_ERROR_INVALID_VALUE, "is %s, and got a device pointer",
                    parameter->kind == PARAMETER_SLICE ? "a slice, which needs a buffer for its length" : "a value");
    case GPU_ARG_SCALAR: return put_scalar(parameter, arg, slot);
    case GPU_ARG_BYTES: return put_bytes(parameter, arg->as.bytes, arg->element.size, slot);
    }
    return fail(GPU_ERROR_INVALID_VALUE, "got a gpu_arg of no known kind");
}

__attribute__((noinline)) gpu_status launch_put_argument(const gpu_function *function, size_t index, const gpu_arg *arg,
                                                         unsigned char *slot) {
    const struct manifest_parameter *parameter = &function->kernel->parameters[index];
    gpu_status status = put_argument(function->module, parameter, arg, slot);
    if (status == GPU_SUCCESS) return status;
    return fail(status, "parameter %zu, '%s' (%s), %s", index + 1, parameter->name, parameter->c_type,
                gpu_error_message());
}

static gpu_status put_arguments(const gpu_function *function, const gpu_arg *args, size_t count, unsigned char *block) {
    const struct manifest_kernel *kernel = function->kernel;
    if (count != kernel->parameter_count)
        return fail(GPU_ERROR_INVALID_VALUE, "it takes %zu argument%s, and got %zu%s%s", kernel->parameter_count,
                    kernel->parameter_count == 1 ? "" : "s", count,
                    count < kernel->parameter_count ? ": none for " : "",
                    count < kernel->parameter_count ? kernel->parameters[count].name : "");
    if (count > 0 && !args) return fail(GPU_ERROR_INVALID_VALUE, "`args` is NULL");
    memset(block, 0, USUAL_ARGUMENT_BYTES);
    if (kernel->argument_size > USUAL_ARGUMENT_BYTES) memset(block, 0, kernel->argument_size);
    for (size_t i = 0; i < count; i++) {
        const struct manifest_parameter *parameter = &kernel->parameters[i];
        if (put_exact(function->module->context, parameter, &args[i], block + parameter->offset)) continue;
        TRY(launch_put_argument(function, i, &args[i], block + parameter->offset));
    }
    return GPU_SUCCESS;
}

// The launch

static gpu_status launch(gpu_function *function, const gpu_launch_config *config, const gpu_arg *args, size_t count) {
    gpu_context *context = function->module->context;
    _Alignas(ARGUMENT_ALIGNMENT) unsigned char arguments[MANIFEST_MAX_ARGUMENT_BYTES];
    struct launch checked = {without_zeros(config->grid), without_zeros(config->block),
                             (uint32_t)config->dynamic_shared_size, config->stream, arguments};
    TRY(check_shape(function, checked.grid, checked.block));
    TRY(check_dynamic_shared_size(&function->properties, config->dynamic_shared_size));
    if (config->stream) TRY(context_check_stream(context, config->stream));
    TRY(put_arguments(function, args, count, arguments));
    gpu_graph *recording = NULL;
    if (config->stream) TRY(record_lock(config->stream, &recording));
    if (recording) return context_unlock(context, record_launch(function, &checked, args));
    // A kernel that uses the control block must not start while a drain holds the lock and resets it.
    // Another compiler's kernel takes the lock too, because its launch reads the context's stack size.
    if (function->kernel->services & SERVICES_IN_CONTROL || manifest_is_foreign(&function->module->manifest)) {
        TRY(context_lock(context));
        gpu_status status = function->module->manifest.checked ? objects_publish(context) : GPU_SUCCESS;
        if (status == GPU_SUCCESS) status = BACKEND_CALL(context->backend, launch, function, &checked);
        return context_unlock(context, status);
    }
    TRY(context_begin(context));
    return context_end(context, BACKEND_CALL(context->backend, launch, function, &checked));
}

static gpu_status name_kernel(const gpu_function *function, gpu_status status) {
    if (status == GPU_SUCCESS) return status;
    return fail_with_code(status, gpu_error_vendor_code(), "cannot launch kernel '%s': %s", function->kernel->name,
                          gpu_error_message());
}

gpu_status gpu_function_launch(gpu_function *function, gpu_launch_config config, const gpu_arg *args,
                               size_t arg_count) {
    REQUIRE(function);
    return name_kernel(function, launch(function, &config, args, arg_count));
}

gpu_status gpu_module_launch(gpu_module *module, const char *name, gpu_launch_config config, const gpu_arg *args,
                             size_t arg_count) {
    gpu_function *function;
    TRY(gpu_module_function(module, name, &function));
    return name_kernel(function, launch(function, &config, args, arg_count));
}

gpu_status gpu_function_suggest_block_size(gpu_function *function, size_t dynamic_shared_size, uint32_t *threads) {
    REQUIRE(function);
    REQUIRE(threads);
    gpu_context *context = function->module->context;
    TRY(name_kernel(function, check_dynamic_shared_size(&function->properties, dynamic_shared_size)));
    gpu_dim3 fixed = without_zeros(function->properties.block);
    uint32_t suggested = fixed.x ? fixed.x * fixed.y * fixed.z : USUAL_BLOCK_THREADS;
    if (!fixed.x && context->backend->suggest_block_size) {
        TRY(context_begin(context));
        TRY(context_end(context,
                        BACKEND_CALL(context->backend, suggest_block_size, function, dynamic_shared_size, &suggested)));
    }
    uint32_t most = function->properties.max_block_threads;
    *threads = suggested < most ? suggested : most;
    return GPU_SUCCESS;
}
