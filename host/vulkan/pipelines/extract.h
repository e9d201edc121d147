// Extracts one kernel from a module of cgpu-cc's, specialized for one device, by the rules of common/spirv_interface.h.
// What the kernel does not call is dropped, with the capabilities that only it needs:
//
//     OpCapability Float64
//     kernel a: calls fma32 (portable)      extracting a, where      kernel a: calls fma32 (native)
//     kernel b: uses doubles                the device's fma is      fma32 (native)
//     fma32 (portable), fma32 (native)      exact, gives
#pragma once

#include "host/vulkan/device/adapter.h"
#include "host/vulkan/pipelines/index.h"
#include "host/vulkan/pipelines/natives.h"
#include "host/vulkan/pipelines/tiles/layout.h"

struct extraction {
    const char *kernel;
    uint64_t features;         ///< The kernel's.
    uint32_t native_routines;  ///< A bit for each spirv_routine whose native form is to be called.
    uint32_t promised_fmas;    ///< Of those, the ones to write with OpFmaKHR, which is always fused.
    bool steps_roots;          ///< Whether the stepped form is right.
    bool widens_fmas;          ///< Whether the widened form is.
    bool splits_fmas;          ///< Whether the split form is.
    bool refines_double_roots; ///< Even if the native form is right.
    bool rounds_by_default;    ///< Whether the driver rounds to even without being asked, and is faster so.
    uint32_t native_accessors; ///< A bit for each spirv_accessor.
    struct float_modes float16, float32, float64;
    uint32_t reconvergence; ///< An execution mode, or zero.
    bool is_probe;
    const struct tile_plans *tiles; ///< Or NULL to leave the tile functions as they are.
};

/// With the native forms that need no probe.
struct extraction extraction_for(const struct adapter *adapter, const char *kernel, uint64_t features);
/// The strongest execution mode that the device has for keeping a warp's lanes together, or zero.
uint32_t extraction_reconvergence(const struct adapter *adapter);
/// What a kernel calls.
struct callees {
    uint32_t routines;   ///< A bit for each spirv_routine.
    uint32_t tile_types; ///< A bit for each spirv_tile_type that it has tile functions of.
    uint32_t products;   ///< How many of its calls multiply tiles.
};
gpu_status extract_find_callees(const struct module_index *module, const char *kernel, struct callees *callees);
/// Appends a whole module to `out`.
gpu_status extract_kernel(const struct module_index *module, const struct extraction *extraction, struct text *out);
