#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <stddef.h>
#include <stdint.h>

typedef hipError_t vendor_result;
typedef enum hipLimit_t vendor_limit;
typedef hipJitOption vendor_load_option;
typedef hipFunction_attribute vendor_function_attribute;
typedef hipPointer_attribute vendor_pointer_attribute;
typedef hipDeviceptr_t vendor_ptr;
typedef hipModule_t vendor_module;
typedef hipFunction_t vendor_function;
typedef hipStream_t vendor_stream;
typedef hipEvent_t vendor_event;
typedef hipUUID vendor_uuid;
typedef hipDeviceProp_t vendor_properties;
typedef hipGraph_t vendor_graph;
typedef hipGraphNode_t vendor_node;
typedef hipGraphExec_t vendor_executable;
typedef hipKernelNodeParams vendor_launch_parameters;
typedef hipMemcpy3DParms vendor_copy_parameters;
typedef hipMemsetParams vendor_fill_parameters;
typedef int vendor_word;
typedef hipStreamCaptureStatus vendor_capture_status;
#if HIP_VERSION_MAJOR < 7
typedef void *vendor_source;
#else
typedef const void *vendor_source;
#endif

#include "test/host/declarations.h"

// What this version lacks cannot be compared, and stands in as itself.
#if HIP_VERSION < 50300000
hipError_t hipDeviceSetLimit(vendor_limit, size_t);
enum { hipLimitStackSize = LIMIT_STACK };
#endif
#if HIP_VERSION_MAJOR < 6
hipError_t hipGetDevicePropertiesR0600(vendor_properties *, int);
#define BY_VERSION(in_5, in_6) (in_5)
#else
#define BY_VERSION(in_5, in_6) (in_6)
#endif

#define CHECK_SHARED(field, cuda, name, need, parameters) CHECK_TYPE(field, name, need, parameters)
#define CHECK_SHARED_CONSTANT(ours, value, cuda, hip) CHECK_CONSTANT(ours, value, hip)
#define CHECK_OFFSET(field, in_5, in_6) expect(offsetof(hipDeviceProp_t, field) == BY_VERSION(in_5, in_6), #field);

static void check_nodes(void) {
    CHECK_MEMBER(hip_launch_parameters, function, vendor_launch_parameters, func)
    CHECK_MEMBER(hip_launch_parameters, grid, vendor_launch_parameters, gridDim)
    CHECK_MEMBER(hip_launch_parameters, block, vendor_launch_parameters, blockDim)
    CHECK_MEMBER(hip_launch_parameters, shared_size, vendor_launch_parameters, sharedMemBytes)
    CHECK_MEMBER(hip_launch_parameters, pointers, vendor_launch_parameters, kernelParams)
    CHECK_MEMBER(hip_launch_parameters, extra, vendor_launch_parameters, extra)
    CHECK_SIZE(hip_launch_parameters, vendor_launch_parameters)
    CHECK_MEMBER(hip_copy_parameters, from.address, vendor_copy_parameters, srcPtr.ptr)
    CHECK_MEMBER(hip_copy_parameters, from.pitch, vendor_copy_parameters, srcPtr.pitch)
    CHECK_MEMBER(hip_copy_parameters, from.width, vendor_copy_parameters, srcPtr.xsize)
    CHECK_MEMBER(hip_copy_parameters, from.height, vendor_copy_parameters, srcPtr.ysize)
    CHECK_MEMBER(hip_copy_parameters, to.address, vendor_copy_parameters, dstPtr.ptr)
    CHECK_MEMBER(hip_copy_parameters, width, vendor_copy_parameters, extent.width)
    CHECK_MEMBER(hip_copy_parameters, height, vendor_copy_parameters, extent.height)
    CHECK_MEMBER(hip_copy_parameters, depth, vendor_copy_parameters, extent.depth)
    CHECK_MEMBER(hip_copy_parameters, direction, vendor_copy_parameters, kind)
    CHECK_SIZE(hip_copy_parameters, vendor_copy_parameters)
    CHECK_MEMBER(hip_fill_parameters, address, vendor_fill_parameters, dst)
    CHECK_MEMBER(hip_fill_parameters, value, vendor_fill_parameters, value)
    CHECK_MEMBER(hip_fill_parameters, unit, vendor_fill_parameters, elementSize)
    CHECK_MEMBER(hip_fill_parameters, width, vendor_fill_parameters, width)
    CHECK_MEMBER(hip_fill_parameters, height, vendor_fill_parameters, height)
    CHECK_SIZE(hip_fill_parameters, vendor_fill_parameters)
}

int main(void) {
    check_nodes();
    SHARED_ENTRIES(CHECK_SHARED)
    HIP_ENTRIES(CHECK_TYPE)
    SHARED_CONSTANTS(CHECK_SHARED_CONSTANT)
    HIP_CONSTANTS(CHECK_CONSTANT)
    CHECK_CONSTANT(LIMIT_STACK, , hipLimitStackSize)
    HIP_PROPERTIES(CHECK_OFFSET)
    expect(sizeof(hipDeviceProp_t) == BY_VERSION(HIP_5_PROPERTIES_SIZE, HIP_6_PROPERTIES_SIZE), "the properties' size");
    return conclude();
}
