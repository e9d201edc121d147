// C23's bit utilities, for the five standard unsigned types.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define __STDC_VERSION_STDBIT_H__ 202311L
#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __STDC_ENDIAN_LITTLE__

#define __CGPU_DEFINE_BITS(T, suffix)                                                                                 \
    static inline unsigned stdc_leading_zeros_##suffix(T x) { return __builtin_clzg(x, (int)(8 * sizeof x)); }        \
    static inline unsigned stdc_trailing_zeros_##suffix(T x) { return __builtin_ctzg(x, (int)(8 * sizeof x)); }       \
    static inline unsigned stdc_count_ones_##suffix(T x) { return __builtin_popcountg(x); }                           \
    static inline unsigned stdc_leading_ones_##suffix(T x) { return stdc_leading_zeros_##suffix((T)~x); }             \
    static inline unsigned stdc_trailing_ones_##suffix(T x) { return stdc_trailing_zeros_##suffix((T)~x); }           \
    static inline unsigned stdc_count_zeros_##suffix(T x) { return stdc_count_ones_##suffix((T)~x); }                 \
    static inline unsigned stdc_first_leading_one_##suffix(T x) { return __builtin_clzg(x, -1) + 1; }                 \
    static inline unsigned stdc_first_trailing_one_##suffix(T x) { return __builtin_ctzg(x, -1) + 1; }                \
    static inline unsigned stdc_first_leading_zero_##suffix(T x) { return stdc_first_leading_one_##suffix((T)~x); }   \
    static inline unsigned stdc_first_trailing_zero_##suffix(T x) { return stdc_first_trailing_one_##suffix((T)~x); } \
    static inline bool stdc_has_single_bit_##suffix(T x) { return stdc_count_ones_##suffix(x) == 1; }                 \
    static inline unsigned stdc_bit_width_##suffix(T x) { return 8 * sizeof x - stdc_leading_zeros_##suffix(x); }     \
    static inline T stdc_bit_floor_##suffix(T x) { return x ? (T)((T)1 << (stdc_bit_width_##suffix(x) - 1)) : 0; }    \
    static inline T stdc_bit_ceil_##suffix(T x) { return x > 1 ? (T)(2 * stdc_bit_floor_##suffix((T)(x - 1))) : 1; }

__CGPU_DEFINE_BITS(unsigned char, uc)
__CGPU_DEFINE_BITS(unsigned short, us)
__CGPU_DEFINE_BITS(unsigned, ui)
__CGPU_DEFINE_BITS(unsigned long, ul)
__CGPU_DEFINE_BITS(unsigned long long, ull)

#define __CGPU_BITS(name, x)       \
    _Generic((x),                  \
        unsigned char: name##_uc,  \
        unsigned short: name##_us, \
        unsigned: name##_ui,       \
        unsigned long: name##_ul,  \
        unsigned long long: name##_ull)(x)

#define stdc_leading_zeros(x) __CGPU_BITS(stdc_leading_zeros, x)
#define stdc_leading_ones(x) __CGPU_BITS(stdc_leading_ones, x)
#define stdc_trailing_zeros(x) __CGPU_BITS(stdc_trailing_zeros, x)
#define stdc_trailing_ones(x) __CGPU_BITS(stdc_trailing_ones, x)
#define stdc_first_leading_zero(x) __CGPU_BITS(stdc_first_leading_zero, x)
#define stdc_first_leading_one(x) __CGPU_BITS(stdc_first_leading_one, x)
#define stdc_first_trailing_zero(x) __CGPU_BITS(stdc_first_trailing_zero, x)
#define stdc_first_trailing_one(x) __CGPU_BITS(stdc_first_trailing_one, x)
#define stdc_count_zeros(x) __CGPU_BITS(stdc_count_zeros, x)
#define stdc_count_ones(x) __CGPU_BITS(stdc_count_ones, x)
#define stdc_has_single_bit(x) __CGPU_BITS(stdc_has_single_bit, x)
#define stdc_bit_width(x) __CGPU_BITS(stdc_bit_width, x)
#define stdc_bit_floor(x) __CGPU_BITS(stdc_bit_floor, x)
#define stdc_bit_ceil(x) __CGPU_BITS(stdc_bit_ceil, x)
