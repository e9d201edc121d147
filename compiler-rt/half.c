// The conversions of _Float16 and __bf16 that clang calls on a CPU with no instruction for them.
#include <gpu/half.h>

#define AS(type, value) __builtin_bit_cast(type, value)

float __extendhfsf2(_Float16 value) { return gpu_half_to_float(AS(gpu_half, value)); }
double __extendhfdf2(_Float16 value) { return gpu_half_to_float(AS(gpu_half, value)); }
_Float16 __truncsfhf2(float value) { return AS(_Float16, gpu_half_from_float(value)); }
_Float16 __truncdfhf2(double value) { return AS(_Float16, gpu_half_from_double(value)); }

float __extendbfsf2(__bf16 value) { return gpu_bfloat16_to_float(AS(gpu_bfloat16, value)); }
__bf16 __truncsfbf2(float value) { return AS(__bf16, gpu_bfloat16_from_float(value)); }
__bf16 __truncdfbf2(double value) { return AS(__bf16, gpu_bfloat16_from_double(value)); }
