// clang's own header, but with the types of 64-bit Linux. There int64_t is `long`, which code mixes with size_t, and
// the fast types of over 8 bits are `long` too, so that a struct that holds one is laid out as the host's.
#pragma once
#pragma clang system_header

#undef __INT64_TYPE__
#undef __UINT64_TYPE__
#undef __INT64_C
#undef __UINT64_C
#define __INT64_TYPE__ long
#define __UINT64_TYPE__ unsigned long
#define __INT64_C(value) value##L
#define __UINT64_C(value) value##UL

#define int_fast16_t __cgpu_unused_int16
#define uint_fast16_t __cgpu_unused_uint16
#define int_fast32_t __cgpu_unused_int32
#define uint_fast32_t __cgpu_unused_uint32
#include_next <stdint.h>
#undef int_fast16_t
#undef uint_fast16_t
#undef int_fast32_t
#undef uint_fast32_t

typedef int64_t int_fast16_t, int_fast32_t;
typedef uint64_t uint_fast16_t, uint_fast32_t;

#undef INT_FAST16_MIN
#define INT_FAST16_MIN INT_FAST64_MIN
#undef INT_FAST16_MAX
#define INT_FAST16_MAX INT_FAST64_MAX
#undef UINT_FAST16_MAX
#define UINT_FAST16_MAX UINT_FAST64_MAX
#undef INT_FAST32_MIN
#define INT_FAST32_MIN INT_FAST64_MIN
#undef INT_FAST32_MAX
#define INT_FAST32_MAX INT_FAST64_MAX
#undef UINT_FAST32_MAX
#define UINT_FAST32_MAX UINT_FAST64_MAX
#ifdef UINT_FAST64_WIDTH
#undef UINT_FAST16_WIDTH
#define UINT_FAST16_WIDTH UINT_FAST64_WIDTH
#undef UINT_FAST32_WIDTH
#define UINT_FAST32_WIDTH UINT_FAST64_WIDTH
#endif
