#include <cuda.h>
#include <stddef.h>
#include <stdint.h>

typedef CUresult vendor_result;
typedef CUlimit vendor_limit;
typedef CUjit_option vendor_load_option;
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

int main(void) {
    SHARED_ENTRIES(CHECK_SHARED)
    CUDA_ENTRIES(CHECK_OWN)
#if CUDA_VERSION >= 12080
    CUDA_REVISED_ENTRIES(CHECK_OWN)
#endif
    SHARED_CONSTANTS(CHECK_SHARED_CONSTANT)
    CUDA_CONSTANTS(CHECK_CONSTANT)
    expect(sizeof(CUdeviceptr) == sizeof(uint64_t) && sizeof(CUuuid) == 16, "a size");
    CHECK_FIELD(grid, gridDimX)
    CHECK_FIELD(block, blockDimX)
    CHECK_FIELD(shared_size, sharedMemBytes)
    CHECK_FIELD(stream, hStream)
    CHECK_FIELD(attribute_count, numAttrs)
    expect(sizeof(CUlaunchConfig) == sizeof(struct cuda_launch_config), "CUlaunchConfig");
    return conclude();
}
