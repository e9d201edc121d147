#include <cuda.h>
#include <stddef.h>
#include <stdint.h>

typedef CUresult vendor_result;
typedef CUlimit vendor_limit;
typedef CUjit_option vendor_load_option;
typedef CUjitInputType vendor_input_type;
typedef CUlinkState vendor_linker;
typedef CUdevice_attribute vendor_device_attribute;
typedef CUfunction_attribute vendor_function_attribute;
typedef CUpointer_attribute vendor_pointer_attribute;
typedef CUdeviceptr vendor_ptr;
typedef const void *vendor_source;
typedef CUcontext vendor_context;
typedef CUmodule vendor_module;
typedef CUfunction vendor_function;
typedef CUstream vendor_stream;
typedef CUevent vendor_event;
typedef CUuuid vendor_uuid;
typedef CUlaunchConfig vendor_launch_config;
typedef CUgraph vendor_graph;
typedef CUgraphNode vendor_node;
typedef CUgraphExec vendor_executable;
typedef CUDA_KERNEL_NODE_PARAMS_v2 vendor_launch_parameters;
typedef CUDA_MEMCPY3D vendor_copy_parameters;
typedef CUDA_MEMSET_NODE_PARAMS vendor_fill_parameters;
typedef CUgraphEdgeData vendor_edge;
typedef unsigned vendor_word;
typedef CUstreamCaptureStatus vendor_capture_status;

#include "test/host/declarations.h"

// The header turns a plain name into the one to use, so a name that changes here is a legacy one.
#define SPELL(name) #name
#define EXPANDED(name) SPELL(name)
#define REVISED(field, name, need, parameters) #name " "
#define CHECK_NAME(written, name) \
    expect(strcmp(written, EXPANDED(name)) == 0 || strstr(revised_names, EXPANDED(name) " "), written);
static const char revised_names[] = CUDA_REVISED_ENTRIES(REVISED);

#define CHECK_OWN(field, name, need, parameters) CHECK_NAME(#name, name) CHECK_TYPE(field, name, need, parameters)
#define CHECK_SHARED(field, name, hip, need, parameters) \
    CHECK_NAME(#name, name) CHECK_TYPE(field, name, need, parameters)
#define CHECK_SHARED_CONSTANT(ours, value, cuda, hip) CHECK_CONSTANT(ours, value, cuda)
#define CHECK_FIELD(ours, theirs) \
    expect(offsetof(struct cuda_launch_config, ours) == offsetof(CUlaunchConfig, theirs), #theirs);

static void check_nodes(void) {
    CHECK_MEMBER(cuda_launch_parameters, function, vendor_launch_parameters, func)
    CHECK_MEMBER(cuda_launch_parameters, grid, vendor_launch_parameters, gridDimX)
    CHECK_MEMBER(cuda_launch_parameters, block, vendor_launch_parameters, blockDimX)
    CHECK_MEMBER(cuda_launch_parameters, shared_size, vendor_launch_parameters, sharedMemBytes)
    CHECK_MEMBER(cuda_launch_parameters, pointers, vendor_launch_parameters, kernelParams)
    CHECK_MEMBER(cuda_launch_parameters, extra, vendor_launch_parameters, extra)
    CHECK_SIZE(cuda_launch_parameters, vendor_launch_parameters)
    CHECK_MEMBER(cuda_copy_parameters, from.memory, vendor_copy_parameters, srcMemoryType)
    CHECK_MEMBER(cuda_copy_parameters, from.host, vendor_copy_parameters, srcHost)
    CHECK_MEMBER(cuda_copy_parameters, from.device, vendor_copy_parameters, srcDevice)
    CHECK_MEMBER(cuda_copy_parameters, from.pitch, vendor_copy_parameters, srcPitch)
    CHECK_MEMBER(cuda_copy_parameters, from.height, vendor_copy_parameters, srcHeight)
    CHECK_MEMBER(cuda_copy_parameters, to.memory, vendor_copy_parameters, dstMemoryType)
    CHECK_MEMBER(cuda_copy_parameters, to.pitch, vendor_copy_parameters, dstPitch)
    CHECK_MEMBER(cuda_copy_parameters, width, vendor_copy_parameters, WidthInBytes)
    CHECK_MEMBER(cuda_copy_parameters, height, vendor_copy_parameters, Height)
    CHECK_MEMBER(cuda_copy_parameters, depth, vendor_copy_parameters, Depth)
    CHECK_SIZE(cuda_copy_parameters, vendor_copy_parameters)
    CHECK_MEMBER(cuda_fill_parameters, address, vendor_fill_parameters, dst)
    CHECK_MEMBER(cuda_fill_parameters, value, vendor_fill_parameters, value)
    CHECK_MEMBER(cuda_fill_parameters, unit, vendor_fill_parameters, elementSize)
    CHECK_MEMBER(cuda_fill_parameters, width, vendor_fill_parameters, width)
    CHECK_MEMBER(cuda_fill_parameters, height, vendor_fill_parameters, height)
    CHECK_SIZE(cuda_fill_parameters, vendor_fill_parameters)
    CHECK_MEMBER(cuda_edge, from_port, vendor_edge, from_port)
    CHECK_MEMBER(cuda_edge, type, vendor_edge, type)
    CHECK_SIZE(cuda_edge, vendor_edge)
}

int main(void) {
    check_nodes();
    SHARED_ENTRIES(CHECK_SHARED)
    CUDA_ENTRIES(CHECK_OWN)
#if CUDA_VERSION >= 12080
    CUDA_REVISED_ENTRIES(CHECK_OWN)
#endif
    SHARED_CONSTANTS(CHECK_SHARED_CONSTANT)
    CUDA_CONSTANTS(CHECK_CONSTANT)
#if CUDA_VERSION >= 13000
    CUDA_13_CONSTANTS(CHECK_CONSTANT)
#endif
    expect(sizeof(CUdeviceptr) == sizeof(uint64_t) && sizeof(CUuuid) == 16, "a size");
    CHECK_FIELD(grid, gridDimX)
    CHECK_FIELD(block, blockDimX)
    CHECK_FIELD(shared_size, sharedMemBytes)
    CHECK_FIELD(stream, hStream)
    CHECK_FIELD(attribute_count, numAttrs)
    expect(sizeof(CUlaunchConfig) == sizeof(struct cuda_launch_config), "CUlaunchConfig");
    return conclude();
}
