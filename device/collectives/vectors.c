// Loads and stores of 16 bytes.
#include "device/attributes.h"

#include <gpu/collective.h>

typedef gpu_uint4 any_uint4 __attribute__((may_alias));
typedef gpu_float4 any_float4 __attribute__((may_alias));

INLINE gpu_uint4 gpu_load_uint4(const void *from) { return *(const any_uint4 *)from; }
INLINE gpu_float4 gpu_load_float4(const void *from) { return *(const any_float4 *)from; }
INLINE void gpu_store_uint4(void *to, gpu_uint4 value) { *(any_uint4 *)to = value; }
INLINE void gpu_store_float4(void *to, gpu_float4 value) { *(any_float4 *)to = value; }
