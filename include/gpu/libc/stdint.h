// clang's own header, but with int64_t as `long`. That is what it is on 64-bit Linux, where code mixes it with size_t.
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

#include_next <stdint.h>
