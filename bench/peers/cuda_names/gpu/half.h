// gpu/half.h and _Float16, as CUDA's own 16-bit types.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define _Float16 __half
#define gpu_half __half
#define gpu_half_to_float __half2float
#define gpu_half_from_float __float2half
#define gpu_bfloat16 __nv_bfloat16
#define gpu_bfloat16_to_float __bfloat162float
#define gpu_bfloat16_from_float __float2bfloat16
