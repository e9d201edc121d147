// What an image says about itself: its target, kernels, globals and printf formats. docs/formats.md has the text form.
#pragma once

#include "common/text.h"

#include <gpu/host.h>

enum {
    MANIFEST_VERSION = 1,
    MANIFEST_MAX_KERNELS = 65536,
    MANIFEST_MAX_ARGUMENT_BYTES = 4096,
    /// In a hip image, a kernel with SERVICE_STACK has this much for recursion within its private size.
    MANIFEST_HIP_STACK_SIZE = 4096,
};

/// Every line of the text form starts with this.
#define MANIFEST_LINE_PREFIX "//cgpu "

/// The runtime services that a kernel can reach.
enum manifest_service {
    SERVICE_PRINT = 1 << 0,
    SERVICE_HEAP = 1 << 1,
    SERVICE_FAILURE = 1 << 2,
    SERVICE_BARRIER = 1 << 3,
    SERVICE_WARP = 1 << 4,
    SERVICE_STACK = 1 << 5,         ///< Recursion, calls through pointers, or alloca.
    SERVICE_ANY_WARP_SIZE = 1 << 6, ///< It may run with warps of another size than the context's.
};

/// A bit of a kernel's `features` that it needs of the host library, and not of the device. A library that does not
/// know it refuses the kernel. common/spirv_interface.h says what it means.
#define MANIFEST_FEATURE_PRIVATE_BUFFER (UINT64_C(1) << 32)

/// A slice is a pointer followed by a 64-bit length.
enum parameter_kind { PARAMETER_VALUE, PARAMETER_POINTER, PARAMETER_SLICE };

/// A launch's arguments form one block, each at its natural alignment, as the fields of a C struct would be.
struct manifest_parameter {
    char *name;
    char *c_type; ///< As the source spells it.
    enum parameter_kind kind;
    uint32_t offset, size;
    /// The value's own type, or what a pointer or slice holds. GPU_TYPE_BYTES where anything will do.
    gpu_element element;
    gpu_type lane_type;         ///< Where the element is a vector or an array, its scalar type; else GPU_TYPE_BYTES.
    uint32_t element_alignment; ///< What a pointer's address must be a multiple of.
};

struct manifest_kernel {
    char *name;
    struct manifest_parameter *parameters;
    size_t parameter_count;
    uint32_t argument_size;
    uint32_t shared_size;       ///< Bytes of static shared memory.
    uint32_t private_size;      ///< Bytes of stack, recursion aside, where the compiler knows.
    gpu_dim3 block;             ///< From GPU_BLOCK_SIZE, or zeros.
    uint32_t max_block_threads; ///< From GPU_LAUNCH_BOUNDS, or zero.
    uint64_t features;          ///< gpu_feature bits, and MANIFEST_FEATURE_PRIVATE_BUFFER.
    uint32_t services;          ///< manifest_service bits.
};

static inline uint64_t manifest_device_features(const struct manifest_kernel *kernel) {
    return kernel->features & ~MANIFEST_FEATURE_PRIVATE_BUFFER;
}

struct manifest_global {
    char *name;
    uint64_t size;
    uint64_t offset; ///< On Vulkan, where it lies in the module's data.
};

struct manifest_format {
    char *text;
    gpu_output output;
};

/// Owns its arrays and strings, which come from malloc.
struct manifest {
    uint32_t version; ///< Zero for a foreign image.
    gpu_backend backend;
    char *architecture; ///< "sm_80", "gfx90a:xnack-", "vulkan1.2", "x86_64-linux-gnu" or "x86_64-linux-gnu+avx2".
    bool checked;
    struct manifest_kernel *kernels; ///< Sorted by name.
    size_t kernel_count;
    struct manifest_global *globals; ///< With WIRE_LINK_SYMBOL, if the image uses the control block.
    size_t global_count;
    struct manifest_format *formats;
    size_t format_count;
    void *unpacked_image; ///< The bytes of an image that came packed, which live as long as this.
};

/// Whether the image is another compiler's. It then carries no manifest, and this one holds what was found in its code.
static inline bool manifest_is_foreign(const struct manifest *manifest) { return manifest->version == 0; }

/// Appends the text form to `text`.
void manifest_write(const struct manifest *manifest, struct text *text);

/// Reads the lines at the start of `text`, through the end line, and checks that every offset and size is consistent.
/// Fails with GPU_ERROR_INVALID_IMAGE, GPU_ERROR_UNSUPPORTED (a newer version or backend) or GPU_ERROR_OUT_OF_MEMORY.
/// An element type that this release does not know becomes GPU_TYPE_OTHER.
GPU_MUST_CHECK gpu_status manifest_read(const char *text, size_t length, struct manifest *manifest);

void manifest_free(struct manifest *manifest);

/// The kernel of that name, or NULL.
const struct manifest_kernel *manifest_find_kernel(const struct manifest *manifest, const char *name);
const struct manifest_global *manifest_find_global(const struct manifest *manifest, const char *name);

/// Whether the kernel's threads wait for each other, so that the twin must run each on a stack of its own.
static inline bool needs_fibers(const struct manifest_kernel *kernel) {
    return kernel->services & (SERVICE_BARRIER | SERVICE_WARP);
}

/// As in "print", or NULL if `service` is not exactly one service.
const char *manifest_service_name(uint64_t service);
