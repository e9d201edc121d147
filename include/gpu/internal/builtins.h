// The calls that the macros of the device headers expand to. They are not part of the API: do not call them.
#pragma once

#include <gpu/types.h>

#define __CGPU_TEXT(x) #x
#define __CGPU_EXPANDED_TEXT(x) __CGPU_TEXT(x)
#define __CGPU_SITE __FILE__ ":" __CGPU_EXPANDED_TEXT(__LINE__)

#ifdef __CGPU__
#define __CGPU_ANNOTATE(...) __attribute__((annotate(__VA_ARGS__)))
#else
#define __CGPU_ANNOTATE(...)
#endif

__attribute__((noreturn, cold)) void __cgpu_fail(gpu_failure_kind kind, const char *site, const char *message,
                                                 uint64_t index, uint64_t length);

void __cgpu_sync_threads(const char *site);
void __cgpu_sync_warp(const char *site);
uint64_t __cgpu_ballot(bool vote, const char *site);
bool __cgpu_uniform(const void *value, size_t size, const char *site);

enum { __CGPU_SHUFFLE_DOWN, __CGPU_SHUFFLE_UP, __CGPU_SHUFFLE_XOR, __CGPU_SHUFFLE_BROADCAST };
void __cgpu_shuffle(void *value, size_t size, int pattern, uint32_t distance, const char *site);
#define __CGPU_SHUFFLE(value, pattern, distance)                                            \
    __extension__({                                                                         \
        __auto_type __cgpu_moved = (value);                                                 \
        __cgpu_shuffle(&__cgpu_moved, sizeof __cgpu_moved, pattern, distance, __CGPU_SITE); \
        __cgpu_moved;                                                                       \
    })

void __cgpu_group_shuffle(uint64_t group, void *value, size_t size, uint32_t lane);

enum { __CGPU_SUM, __CGPU_MIN, __CGPU_MAX };
int32_t __cgpu_warp_reduce_i32(int32_t value, int operation, const char *site);
uint32_t __cgpu_warp_reduce_u32(uint32_t value, int operation, const char *site);
int64_t __cgpu_warp_reduce_i64(int64_t value, int operation, const char *site);
uint64_t __cgpu_warp_reduce_u64(uint64_t value, int operation, const char *site);
float __cgpu_warp_reduce_f32(float value, int operation, const char *site);
double __cgpu_warp_reduce_f64(double value, int operation, const char *site);

/// Chooses the form of `name` for the promoted type of `value`.
#define __CGPU_BY_TYPE(name, value)     \
    _Generic(+(value),                  \
        int: name##_i32,                \
        unsigned: name##_u32,           \
        long: name##_i64,               \
        unsigned long: name##_u64,      \
        long long: name##_i64,          \
        unsigned long long: name##_u64, \
        float: name##_f32,              \
        double: name##_f64,             \
        long double: name##_f64)
#define __CGPU_WARP_REDUCE(value, operation) __CGPU_BY_TYPE(__cgpu_warp_reduce, value)(value, operation, __CGPU_SITE)

/// The type that `pointer` points to, without its qualifiers.
#define __CGPU_POINTEE(pointer) __typeof__(((void)0, *(pointer)))

#ifdef __clang__
#define __CGPU_FETCH(operation, pointer, value, order) __atomic_fetch_##operation(pointer, value, order)
#else
// gcc may read a kernel file too. It has no atomic minimum or maximum, and no atomic arithmetic on reals.
#define __CGPU_FETCH_add(held, given) ((held) + (given))
#define __CGPU_FETCH_sub(held, given) ((held) - (given))
#define __CGPU_FETCH_min(held, given) ((given) < (held) || (held) != (held) ? (given) : (held))
#define __CGPU_FETCH_max(held, given) ((given) > (held) || (held) != (held) ? (given) : (held))
#define __CGPU_FETCH(operation, pointer, value, order)                                                                \
    __extension__({                                                                                                   \
        __auto_type __cgpu_place = (pointer);                                                                         \
        __CGPU_POINTEE(__cgpu_place) __cgpu_given = (value), __cgpu_held, __cgpu_updated;                             \
        __atomic_load(__cgpu_place, &__cgpu_held, __ATOMIC_RELAXED);                                                  \
        do __cgpu_updated = __CGPU_FETCH_##operation(__cgpu_held, __cgpu_given);                                      \
        while (                                                                                                       \
            !__atomic_compare_exchange(__cgpu_place, &__cgpu_held, &__cgpu_updated, false, order, __ATOMIC_RELAXED)); \
        __cgpu_held;                                                                                                  \
    })
#endif
