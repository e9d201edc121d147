// DLPack tensors. DLManagedTensor has not changed since version 0.2, and version 1 added DLManagedTensorVersioned.
#include "common/element_types.h"
#include "host/buffer.h"

#include <gpu/interop.h>
#include <inttypes.h>
#include <stdlib.h>

enum { ON_CPU = 1, ON_CUDA = 2, ON_CUDA_HOST = 3, ON_ROCM = 10, ON_ROCM_HOST = 11, ON_CUDA_MANAGED = 13 };
enum { CODE_INT = 0, CODE_UINT = 1, CODE_FLOAT = 2, CODE_BFLOAT = 4, CODE_BOOL = 6 };

struct data_type {
    uint8_t code, bits;
    uint16_t lanes;
};

struct tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t dimensions;
    struct data_type type;
    int64_t *shape, *strides;
    uint64_t byte_offset;
};

struct DLManagedTensor {
    struct tensor tensor;
    void *manager;
    void (*deleter)(struct DLManagedTensor *tensor);
};

enum { MAJOR_VERSION = 1, FLAG_READ_ONLY = 1 };

struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *tensor);
    uint64_t flags;
    struct tensor tensor;
};

/// A type with no row travels as rows of bytes.
static const struct data_type data_types[TYPE_LIMIT] = {
    [GPU_TYPE_BYTES] = {CODE_UINT, 8, 1},       [GPU_TYPE_INT8] = {CODE_INT, 8, 1},
    [GPU_TYPE_UINT8] = {CODE_UINT, 8, 1},       [GPU_TYPE_INT16] = {CODE_INT, 16, 1},
    [GPU_TYPE_UINT16] = {CODE_UINT, 16, 1},     [GPU_TYPE_INT32] = {CODE_INT, 32, 1},
    [GPU_TYPE_UINT32] = {CODE_UINT, 32, 1},     [GPU_TYPE_INT64] = {CODE_INT, 64, 1},
    [GPU_TYPE_UINT64] = {CODE_UINT, 64, 1},     [GPU_TYPE_FLOAT16] = {CODE_FLOAT, 16, 1},
    [GPU_TYPE_BFLOAT16] = {CODE_BFLOAT, 16, 1}, [GPU_TYPE_FLOAT32] = {CODE_FLOAT, 32, 1},
    [GPU_TYPE_FLOAT64] = {CODE_FLOAT, 64, 1},   [GPU_TYPE_BOOL] = {CODE_BOOL, 8, 1},
};

static gpu_status find_device_type(const gpu_context *context, int32_t *type) {
    static const int32_t types[BACKEND_LIMIT] = {
        [GPU_BACKEND_CUDA] = ON_CUDA, [GPU_BACKEND_HIP] = ON_ROCM, [GPU_BACKEND_CPU] = ON_CPU};
    *type = types[context->backend->id];
    if (*type) return GPU_SUCCESS;
    return fail(GPU_ERROR_UNSUPPORTED, "the %s backend cannot share memory through DLPack",
                gpu_backend_name(context->backend->id));
}

// Importing

static gpu_status check_device(const gpu_context *context, const struct tensor *tensor) {
    int32_t own, given = tensor->device_type;
    TRY(find_device_type(context, &own));
    bool on_device = given == own && (own == ON_CPU || tensor->device_id == context->device->ordinal);
    bool in_cuda_reach = given == ON_CUDA_HOST || given == ON_CUDA_MANAGED, in_rocm_reach = given == ON_ROCM_HOST;
    if (on_device || (in_cuda_reach && own != ON_ROCM) || (in_rocm_reach && own != ON_CUDA)) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE,
                "the tensor is on device %d of DLPack type %d, and the context on %d of type %d", tensor->device_id,
                given, context->device->ordinal, own);
}

static gpu_status read_element(struct data_type type, gpu_element *element) {
    if (type.bits == 0 || type.bits % 8 != 0 || type.lanes == 0)
        return fail(GPU_ERROR_UNSUPPORTED, "the tensor's elements have %u lanes of %u bits, and need whole bytes",
                    type.lanes, type.bits);
    *element = (gpu_element){GPU_TYPE_OTHER, (size_t)type.bits / 8 * type.lanes};
    for (gpu_type known = GPU_TYPE_INT8; (int)known < TYPE_LIMIT; known++)
        if (type.code == data_types[known].code && type.bits == data_types[known].bits && type.lanes == 1)
            element->type = known;
    return GPU_SUCCESS;
}

static gpu_status read_length(const struct tensor *tensor, size_t *length) {
    if (tensor->dimensions < 0 || (tensor->dimensions > 0 && !tensor->shape))
        return fail(GPU_ERROR_INVALID_VALUE, "the tensor has no shape");
    int64_t count = 1;
    bool contiguous = true;
    for (int32_t axis = tensor->dimensions; axis-- > 0;) {
        int64_t size = tensor->shape[axis];
        if (size < 0 || (size > 0 && count > INT64_MAX / size))
            return fail(GPU_ERROR_INVALID_VALUE, "axis %d of the tensor has the impossible size %" PRId64, axis, size);
        contiguous &= !tensor->strides || size == 1 || tensor->strides[axis] == count;
        count *= size;
    }
    *length = (size_t)count;
    if (contiguous || count == 0) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "the tensor is not contiguous in row-major order");
}

static gpu_status read_tensor(const struct tensor *tensor, gpu_buffer *pattern) {
    pattern->address = (uintptr_t)tensor->data + tensor->byte_offset;
    TRY(check_device(pattern->context, tensor));
    TRY(read_element(tensor->type, &pattern->element));
    return read_length(tensor, &pattern->length);
}

static void delete_tensor(void *data) {
    struct DLManagedTensor *tensor = data;
    if (tensor->deleter) tensor->deleter(tensor);
}

gpu_status gpu_buffer_from_dlpack(gpu_context *context, struct DLManagedTensor *tensor, gpu_buffer **buffer) {
    REQUIRE(context);
    REQUIRE(tensor);
    REQUIRE(buffer);
    gpu_buffer pattern = {.context = context};
    TRY(read_tensor(&tensor->tensor, &pattern));
    return buffer_borrow(pattern, delete_tensor, tensor, buffer);
}

static void delete_versioned(void *data) {
    struct DLManagedTensorVersioned *tensor = data;
    if (tensor->deleter) tensor->deleter(tensor);
}

gpu_status gpu_buffer_from_dlpack_versioned(gpu_context *context, struct DLManagedTensorVersioned *tensor,
                                            gpu_buffer **buffer) {
    REQUIRE(context);
    REQUIRE(tensor);
    REQUIRE(buffer);
    if (tensor->major != MAJOR_VERSION)
        return fail(GPU_ERROR_UNSUPPORTED, "the tensor is of DLPack %u.%u, and this library reads %d.x", tensor->major,
                    tensor->minor, MAJOR_VERSION);
    gpu_buffer pattern = {.context = context, .read_only = tensor->flags & FLAG_READ_ONLY};
    TRY(read_tensor(&tensor->tensor, &pattern));
    return buffer_borrow(pattern, delete_versioned, tensor, buffer);
}

// Exporting

/// It has both forms, of which one is handed out.
struct exported {
    struct DLManagedTensor plain;
    struct DLManagedTensorVersioned versioned;
    int64_t shape[2], strides[2];
    gpu_buffer *retained;
};

static void free_export(struct exported *exported) {
    buffer_release(exported->retained);
    free(exported);
}

static void delete_export(struct DLManagedTensor *tensor) { free_export(tensor->manager); }

static void delete_versioned_export(struct DLManagedTensorVersioned *tensor) { free_export(tensor->manager); }

static gpu_status export_buffer(gpu_buffer *buffer, struct exported **exported) {
    int32_t device_type;
    TRY(buffer_check(buffer));
    TRY(find_device_type(buffer->context, &device_type));
    struct exported *made = malloc(sizeof *made);
    if (!made) return fail_out_of_host_memory();
    bool as_bytes = data_types[buffer->element.type].bits == 0;
    struct tensor tensor = {.data = (void *)(uintptr_t)buffer->address,
                            .device_type = device_type,
                            .device_id = buffer->context->device->ordinal,
                            .dimensions = as_bytes ? 2 : 1,
                            .type = data_types[as_bytes ? GPU_TYPE_BYTES : buffer->element.type],
                            .shape = made->shape,
                            .strides = made->strides};
    *made = (struct exported){
        .plain = {tensor, made, delete_export},
        .versioned = {MAJOR_VERSION, 0, made, delete_versioned_export, buffer->read_only ? FLAG_READ_ONLY : 0, tensor},
        .shape = {(int64_t)buffer->length, (int64_t)buffer->element.size},
        .strides = {as_bytes ? (int64_t)buffer->element.size : 1, 1},
    };
    gpu_status status = buffer_retain(buffer, &made->retained);
    if (status == GPU_SUCCESS)
        *exported = made;
    else
        free(made);
    return status;
}

gpu_status gpu_buffer_to_dlpack(gpu_buffer *buffer, struct DLManagedTensor **tensor) {
    REQUIRE(buffer);
    REQUIRE(tensor);
    if (buffer->read_only)
        return fail(GPU_ERROR_INVALID_VALUE, "only gpu_buffer_to_dlpack_versioned can export a read-only buffer");
    struct exported *exported;
    TRY(export_buffer(buffer, &exported));
    *tensor = &exported->plain;
    return GPU_SUCCESS;
}

gpu_status gpu_buffer_to_dlpack_versioned(gpu_buffer *buffer, struct DLManagedTensorVersioned **tensor) {
    REQUIRE(buffer);
    REQUIRE(tensor);
    struct exported *exported;
    TRY(export_buffer(buffer, &exported));
    *tensor = &exported->versioned;
    return GPU_SUCCESS;
}
