#include "host/vulkan/device/headroom.h"

#include "host/os.h"

#include <inttypes.h>

enum {
    MIB = 1 << 20,
    /// For all the small allocations between one check and the next.
    SPARE_SIZE = 96 * MIB,
    /// The loader opens every installed driver, and several bring an LLVM of their own.
    LIBRARIES_SIZE = 448 * MIB,
    DRIVER_THREADS = 3,
    /// lavapipe also starts two pools, each with a thread for every processor, up to this many.
    MAX_POOL_THREADS = 32,
    COMPILER_BYTES_PER_CODE_BYTE = 256,
};

static gpu_status require(uint64_t size, const char *purpose) {
    os_reserve_standard_descriptors();
    size += SPARE_SIZE;
    if (os_can_map(size)) return GPU_SUCCESS;
    return fail(GPU_ERROR_OUT_OF_MEMORY,
                "Vulkan's driver needs %" PRIu64
                " MiB of address space to %s, and the process has less left (ulimit -v)",
                size / MIB, purpose);
}

gpu_status headroom_for_instance(void) { return require(LIBRARIES_SIZE, "start"); }

gpu_status headroom_for_device(const struct adapter *adapter) {
    uint64_t pool = adapter->kind == GPU_DEVICE_SOFTWARE ? smaller(adapter->compute_units, MAX_POOL_THREADS) : 0;
    return require((DRIVER_THREADS + 2 * pool) * os_thread_footprint(), "open a device");
}

gpu_status headroom_for_memory(uint64_t mapped_size) { return require(mapped_size, "allocate memory"); }

gpu_status headroom_for_pipeline(size_t code_size) {
    return require((uint64_t)code_size * COMPILER_BYTES_PER_CODE_BYTE, "compile a kernel");
}
