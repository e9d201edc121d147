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

int main(void) {
    SHARED_ENTRIES(CHECK_SHARED)
    HIP_ENTRIES(CHECK_TYPE)
    SHARED_CONSTANTS(CHECK_SHARED_CONSTANT)
    HIP_CONSTANTS(CHECK_CONSTANT)
    CHECK_CONSTANT(LIMIT_STACK, , hipLimitStackSize)
    HIP_PROPERTIES(CHECK_OFFSET)
    expect(sizeof(hipDeviceProp_t) == BY_VERSION(HIP_5_PROPERTIES_SIZE, HIP_6_PROPERTIES_SIZE), "the properties' size");
    return conclude();
}
