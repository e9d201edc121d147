// The table of backends.
#pragma once

#include <gpu/host.h>

/// X(enumerator, name, the image_format of its code), in the order that automatic selection tries them. The twin runs
/// anywhere, so it stays last. Manifests hold the names, so none may change.
#define BACKENDS(X)                            \
    X(GPU_BACKEND_CUDA, cuda, IMAGE_PTX)       \
    X(GPU_BACKEND_HIP, hip, IMAGE_ELF)         \
    X(GPU_BACKEND_VULKAN, vulkan, IMAGE_SPIRV) \
    X(GPU_BACKEND_CPU, cpu, IMAGE_ELF)

#define BACKEND_ROW(id, name, format) BACKEND_ROW_##name,
enum { BACKENDS(BACKEND_ROW) BACKEND_COUNT };
#undef BACKEND_ROW

/// The size of an array that a gpu_backend indexes, GPU_BACKEND_ANY included.
enum { BACKEND_LIMIT = BACKEND_COUNT + 1 };
