// Turns C types into gpu_elements and C values into gpu_args, in C and in C++. gpu/host.h includes this.
#pragma once

#include <gpu/host.h>
#include <string.h>

static inline gpu_element gpu_element_make(gpu_type type, size_t size) {
    gpu_element element = {type, size};
    return element;
}

/// The gpu_element of a C type, and that of untyped bytes.
#define GPU_ELEMENT(T) gpu_element_make(GPU_TYPE_OF(T), sizeof(T))
#define GPU_BYTES gpu_element_make(GPU_TYPE_BYTES, 1)

static inline gpu_arg gpu_arg_buffer(const gpu_buffer *buffer) {
    gpu_arg arg = {GPU_ARG_BUFFER, {GPU_TYPE_BYTES, 0}, {buffer}};
    return arg;
}

static inline gpu_arg gpu_arg_ptr(gpu_ptr ptr) {
    gpu_arg arg = {GPU_ARG_PTR, {GPU_TYPE_BYTES, 0}, {NULL}};
    arg.as.ptr = ptr;
    return arg;
}

/// Any value, by its bytes, which must stay in place until the launch call returns.
static inline gpu_arg gpu_arg_bytes(const void *bytes, size_t size) {
    gpu_arg arg = {GPU_ARG_BYTES, {GPU_TYPE_OTHER, size}, {NULL}};
    arg.as.bytes = bytes;
    return arg;
}

/// A variable of any type, passed by value: a struct, a union or a vector.
#define GPU_VALUE(variable) gpu_arg_bytes(&(variable), sizeof(variable))

/// `length` elements of a buffer from element `first`, and `bytes` at a gpu_ptr, as the argument of a call that takes
/// a buffer. Neither allocates.
#define GPU_PART(buffer, first, length) gpu_buffer_part(GPU_PART_ROOM_, buffer, first, length)
#define GPU_PART_AT(context, ptr, bytes) gpu_buffer_part_at(GPU_PART_ROOM_, context, ptr, bytes)

// gpu/half.h defines these.
struct gpu_half;
struct gpu_bfloat16;

// Names that end in an underscore serve the macros, and are not part of the API.
#define GPU_SCALAR_TYPES_(X)                                                       \
    X(char, char, GPU_TYPE_INT8)                                                   \
    X(signed char, schar, GPU_TYPE_INT8)                                           \
    X(unsigned char, uchar, GPU_TYPE_UINT8)                                        \
    X(short, short, GPU_TYPE_INT16)                                                \
    X(unsigned short, ushort, GPU_TYPE_UINT16)                                     \
    X(int, int, GPU_TYPE_INT32)                                                    \
    X(unsigned, uint, GPU_TYPE_UINT32)                                             \
    X(long, long, sizeof(long) == 8 ? GPU_TYPE_INT64 : GPU_TYPE_INT32)             \
    X(unsigned long, ulong, sizeof(long) == 8 ? GPU_TYPE_UINT64 : GPU_TYPE_UINT32) \
    X(long long, llong, GPU_TYPE_INT64)                                            \
    X(unsigned long long, ullong, GPU_TYPE_UINT64)                                 \
    X(float, float, GPU_TYPE_FLOAT32)                                              \
    X(double, double, GPU_TYPE_FLOAT64)                                            \
    X(bool, boolean, GPU_TYPE_BOOL)

#define GPU_DEFINE_SCALAR_ARG_(T, name, type)                      \
    static inline gpu_arg gpu_arg_##name##_(T value) {             \
        gpu_arg arg = {GPU_ARG_SCALAR, {type, sizeof(T)}, {NULL}}; \
        memcpy(arg.as.scalar, &value, sizeof value);               \
        return arg;                                                \
    }
GPU_SCALAR_TYPES_(GPU_DEFINE_SCALAR_ARG_)
static inline gpu_arg gpu_arg_same_(gpu_arg arg) { return arg; }

#ifdef __cplusplus
#define GPU_STATIC_ASSERT_ static_assert
#else
#define GPU_STATIC_ASSERT_ _Static_assert
#endif
#define GPU_ASSERT_LAYOUT_(T, size, alignment)                               \
    GPU_STATIC_ASSERT_(sizeof(T) == (size) && __alignof__(T) == (alignment), \
                       #T " must have size " #size " and alignment " #alignment ", as it has in the kernel")

// GPU_TYPE_OF(T) is the gpu_type of a C type.
// GPU_ARG(value) makes an argument of a buffer, a gpu_ptr, a scalar or a gpu_arg. A host pointer does not compile.
// GPU_ARGS(...) stands for the last two parameters of a launch, given 1 to 16 such values. For none, write `NULL, 0`.
#ifdef __cplusplus
#include <array>

template <typename T> constexpr gpu_type gpu_type_of_(const T *) { return GPU_TYPE_OTHER; }
constexpr gpu_type gpu_type_of_(const gpu_half *) { return GPU_TYPE_FLOAT16; }
constexpr gpu_type gpu_type_of_(const gpu_bfloat16 *) { return GPU_TYPE_BFLOAT16; }
#define GPU_DEFINE_OVERLOADS_(T, name, type)                    \
    constexpr gpu_type gpu_type_of_(const T *) { return type; } \
    static inline gpu_arg gpu_arg_of_(T value) { return gpu_arg_##name##_(value); }
GPU_SCALAR_TYPES_(GPU_DEFINE_OVERLOADS_)
template <typename T> gpu_arg gpu_arg_of_(const T *) = delete;
static inline gpu_arg gpu_arg_of_(const gpu_buffer *buffer) { return gpu_arg_buffer(buffer); }
static inline gpu_arg gpu_arg_of_(gpu_ptr ptr) { return gpu_arg_ptr(ptr); }
static inline gpu_arg gpu_arg_of_(gpu_arg arg) { return arg; }
template <typename... T> std::array<gpu_arg, sizeof...(T)> gpu_args_of_(T... values) {
    return {{gpu_arg_of_(values)...}};
}

static inline gpu_part *gpu_part_room_(gpu_part &&room) { return &room; }

#define GPU_PART_ROOM_ gpu_part_room_(gpu_part())
#define GPU_TYPE_OF(T) gpu_type_of_(static_cast<T const *>(nullptr))
#define GPU_ARG(value) gpu_arg_of_(value)
#define GPU_ARGS(...) gpu_args_of_(__VA_ARGS__).data(), sizeof(gpu_args_of_(__VA_ARGS__)) / sizeof(gpu_arg)

/// A typed launcher's parameter for a pointer or a slice.
struct gpu_buffer_param {
    const gpu_buffer *buffer;
    gpu_buffer_param(const gpu_buffer *given) : buffer(given) {}
};
#else
// clang-format off
#define GPU_TYPE_CASE_(T, name, type) const T *: type,
#define GPU_ARG_CASE_(T, name, type) T: gpu_arg_##name##_,
#define GPU_PART_ROOM_ (&(gpu_part){{0}})
#define GPU_TYPE_OF(T) \
    _Generic((T const *)0, GPU_SCALAR_TYPES_(GPU_TYPE_CASE_) const struct gpu_half *: GPU_TYPE_FLOAT16, \
             const struct gpu_bfloat16 *: GPU_TYPE_BFLOAT16, default: GPU_TYPE_OTHER)
#define GPU_ARG(value) \
    _Generic((value), GPU_SCALAR_TYPES_(GPU_ARG_CASE_) gpu_buffer *: gpu_arg_buffer, \
             const gpu_buffer *: gpu_arg_buffer, gpu_ptr: gpu_arg_ptr, gpu_arg: gpu_arg_same_)(value)
// clang-format on

#define GPU_ARGS(...) \
    GPU_ARGS_COUNTED_(GPU_COUNT_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0), __VA_ARGS__)
#define GPU_COUNT_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define GPU_ARGS_COUNTED_(count, ...) GPU_ARGS_LISTED_(count, __VA_ARGS__)
#define GPU_ARGS_LISTED_(count, ...) (const gpu_arg[]){GPU_ARGS_##count##_(__VA_ARGS__)}, count
#define GPU_ARGS_1_(first) GPU_ARG(first)
#define GPU_ARGS_2_(first, ...) GPU_ARG(first), GPU_ARGS_1_(__VA_ARGS__)
#define GPU_ARGS_3_(first, ...) GPU_ARG(first), GPU_ARGS_2_(__VA_ARGS__)
#define GPU_ARGS_4_(first, ...) GPU_ARG(first), GPU_ARGS_3_(__VA_ARGS__)
#define GPU_ARGS_5_(first, ...) GPU_ARG(first), GPU_ARGS_4_(__VA_ARGS__)
#define GPU_ARGS_6_(first, ...) GPU_ARG(first), GPU_ARGS_5_(__VA_ARGS__)
#define GPU_ARGS_7_(first, ...) GPU_ARG(first), GPU_ARGS_6_(__VA_ARGS__)
#define GPU_ARGS_8_(first, ...) GPU_ARG(first), GPU_ARGS_7_(__VA_ARGS__)
#define GPU_ARGS_9_(first, ...) GPU_ARG(first), GPU_ARGS_8_(__VA_ARGS__)
#define GPU_ARGS_10_(first, ...) GPU_ARG(first), GPU_ARGS_9_(__VA_ARGS__)
#define GPU_ARGS_11_(first, ...) GPU_ARG(first), GPU_ARGS_10_(__VA_ARGS__)
#define GPU_ARGS_12_(first, ...) GPU_ARG(first), GPU_ARGS_11_(__VA_ARGS__)
#define GPU_ARGS_13_(first, ...) GPU_ARG(first), GPU_ARGS_12_(__VA_ARGS__)
#define GPU_ARGS_14_(first, ...) GPU_ARG(first), GPU_ARGS_13_(__VA_ARGS__)
#define GPU_ARGS_15_(first, ...) GPU_ARG(first), GPU_ARGS_14_(__VA_ARGS__)
#define GPU_ARGS_16_(first, ...) GPU_ARG(first), GPU_ARGS_15_(__VA_ARGS__)

/// A typed launcher's parameter for a pointer or a slice. It takes a gpu_buffer pointer; as a union, it makes any other
/// pointer an error where C alone would only warn.
typedef union __attribute__((transparent_union)) gpu_buffer_param {
    const gpu_buffer *buffer;
} gpu_buffer_param;
#endif
