// Shares memory and streams with other libraries that use the same device.
#pragma once

#include <gpu/host.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A buffer over device memory that someone else allocated and keeps alive; on the cpu backend, over host memory.
/// On Vulkan the address must lie in one of this context's own buffers.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_adopt(gpu_context *context, gpu_ptr ptr, gpu_element element,
                                                   size_t length, gpu_buffer **buffer);
/// A stream over a CUstream or hipStream_t that someone else created and will destroy.
GPU_API GPU_MUST_CHECK gpu_status gpu_stream_adopt(gpu_context *context, void *native, gpu_stream **stream);

/// As dlpack.h defines them. DLPack does not reach Vulkan, where these calls fail with GPU_ERROR_UNSUPPORTED.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

/// A buffer over all the elements of a contiguous tensor on the context's device. On success the buffer owns the
/// tensor, and calls its deleter once it and its views are freed and the queued work is done.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_from_dlpack(gpu_context *context, struct DLManagedTensor *tensor,
                                                         gpu_buffer **buffer);
/// A tensor of one dimension over the buffer; elements of GPU_TYPE_OTHER become rows of bytes. The memory lives until
/// the tensor's deleter is called, even if the buffer is freed and its context closed. Synchronize before it is read.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_to_dlpack(gpu_buffer *buffer, struct DLManagedTensor **tensor);

// The same for DLPack 1.x. A read-only tensor gives a buffer that copies and fills refuse to write, that a kernel takes
// only through a pointer or slice to const, and that is exported as read-only again.
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_from_dlpack_versioned(gpu_context *context,
                                                                   struct DLManagedTensorVersioned *tensor,
                                                                   gpu_buffer **buffer);
GPU_API GPU_MUST_CHECK gpu_status gpu_buffer_to_dlpack_versioned(gpu_buffer *buffer,
                                                                 struct DLManagedTensorVersioned **tensor);
GPU_API bool gpu_buffer_is_read_only(const gpu_buffer *buffer);

// The driver's own handles, or NULL where the backend has none. They stay cgpu's to destroy.

/// A CUcontext or VkDevice.
GPU_API void *gpu_context_native(const gpu_context *context);
/// A CUstream, hipStream_t or VkQueue.
GPU_API void *gpu_stream_native(const gpu_stream *stream);
/// A CUevent or hipEvent_t.
GPU_API void *gpu_event_native(const gpu_event *event);
/// A CUmodule or hipModule_t.
GPU_API void *gpu_module_native(const gpu_module *module);
/// A CUfunction or hipFunction_t.
GPU_API void *gpu_function_native(const gpu_function *function);
/// The device's number in its vendor's API.
GPU_API int gpu_device_ordinal(const gpu_device *device);

#ifdef __cplusplus
}
#endif
