// Correctly rounded division, square root and fused multiply-add, of reals that are given as bits.
#pragma once

#include <stdint.h>

// rounding.c: in integer arithmetic.
uint32_t __cgpu_support_divide32(uint32_t x, uint32_t y);
uint64_t __cgpu_support_divide64(uint64_t x, uint64_t y);
uint32_t __cgpu_support_sqrt32(uint32_t x);
uint64_t __cgpu_support_sqrt64(uint64_t x);

// refined.c: for a device whose fma is fused.
uint32_t __cgpu_support_divide32_refined(uint32_t x, uint32_t y);
uint64_t __cgpu_support_divide64_refined(uint64_t x, uint64_t y);
uint32_t __cgpu_support_sqrt32_refined(uint32_t x);
uint64_t __cgpu_support_sqrt64_refined(uint64_t x);
uint32_t __cgpu_support_sqrt32_stepped(uint32_t bits);
uint32_t __cgpu_support_invert_root(uint32_t bits);

// fused.c: for a device whose fma is not.
uint32_t __cgpu_support_fma32_widened(uint32_t x, uint32_t y, uint32_t z);
uint32_t __cgpu_support_fma32_split(uint32_t x, uint32_t y, uint32_t z);

// refined.c: division of unsigned words, which needs no fma.
uint32_t __cgpu_support_reciprocal(uint32_t divisor);
uint32_t __cgpu_support_quotient(uint32_t dividend, uint32_t divisor, uint32_t reciprocal);
uint32_t __cgpu_support_remainder(uint32_t dividend, uint32_t divisor, uint32_t reciprocal);
