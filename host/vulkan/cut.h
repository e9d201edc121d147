// Cuts a module from cgpu-cc down to one kernel for one device, by the rules of common/spirv_interface.h.
#pragma once

#include "host/vulkan/adapter.h"
#include "host/vulkan/outline.h"

#define ROUTINE_BIT(routine) (UINT32_C(1) << (routine))

struct cut {
    const char *kernel;
    uint64_t features;        ///< The kernel's.
    uint32_t native_routines; ///< A bit for each spirv_routine whose native form is to be called.
    uint32_t promised_fmas;   ///< Of those, the ones to write with OpFmaKHR, which is always fused.
    struct float_modes float32, float64;
    bool reconverges;
};

/// A cut for the adapter, with the native forms that need no probe.
struct cut cut_for(const struct adapter *adapter, const char *kernel, uint64_t features);
/// A bit for each spirv_routine that the kernel calls.
gpu_status cut_find_routines(const struct outline *module, const char *kernel, uint32_t *routines);
/// Appends a whole module to `out`.
gpu_status cut_module(const struct outline *module, const struct cut *cut, struct text *out);
