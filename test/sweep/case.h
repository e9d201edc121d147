// A case is a few calls of the library. Its file is compiled twice: by cgpu-cc into one kernel for each case, and by
// the host's compiler, against glibc and libgcc, into the reference.
//
//     CASE(frexp, FROM(doubles)) {
//         int exponent;
//         PUT(frexp(IN(0, double), &exponent));
//         PUT(exponent);
//     }
//
// What follows the name are fields of struct sweep_case. A kernel's thread runs the body on one input.
#pragma once

#include "test/sweep/record.h"

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define QUOTE_(name) #name
#define QUOTE(name) QUOTE_(name)

#define UNUSED __attribute__((unused))
#define CASE_BODY(name)                                                                                 \
    static inline __attribute__((always_inline)) void PASTE(run_, name)(UNUSED const struct record *in, \
                                                                        UNUSED struct record *out, UNUSED int slot)

/// Value `index` of the input.
#define IN(index, T) VALUE(in, index, T const)

/// Adds a result.
#define PUT(value)                   \
    do {                             \
        SET_VALUE(out, slot, value); \
        slot++;                      \
    } while (0)

/// Adds a result, where the host has no such call and `reference` says what it must give.
#define EXPECT(call, reference) PUT(DEVICE_OR_HOST(call, reference))

/// Adds a result that the interface leaves open, so that it only has to be the same on every device.
#define PUT_UNSPECIFIED(call) DEVICE_OR_HOST(PUT(call), out->types[slot++] = UNSPECIFIED)

/// Folds many results into one.
static inline uint64_t mix(uint64_t digest, uint64_t value) {
    digest = (digest ^ value) * 0x9e3779b97f4a7c15u + 1;
    return digest ^ digest >> 29;
}

static inline int sign_of(int order) { return (order > 0) - (order < 0); }

static inline ptrdiff_t offset_in(const void *start, const void *found) {
    return found ? (const char *)found - (const char *)start : -1;
}

/// The type that has the bits of a kernel's long double.
#define LONG_DOUBLE DEVICE_OR_HOST(long double, double)

/// clang expands some calls itself. This one reaches the library's function.
#define BY_ADDRESS(function) ((__typeof__(function) *[]){function})[0]

#ifdef __CGPU__
#include <gpu.h>

#define DEVICE_OR_HOST(device, host) device
#define ON_DEVICE(...) __VA_ARGS__

#define INPUT_INDEX gpu_global_id(GPU_X)

#define CASE(name, ...)                                                                                          \
    CASE_BODY(name);                                                                                             \
    GPU_KERNEL void PASTE(LEVEL, name)(const void *inputs, void *outputs, size_t record_size) {                  \
        size_t offset = INPUT_INDEX * record_size;                                                               \
        PASTE(run_, name)((const void *)((const char *)inputs + offset), (void *)((char *)outputs + offset), 0); \
    }                                                                                                            \
    CASE_BODY(name)
#else
#include "test/sweep/inputs.h"
#include "test/sweep/sweep.h"

#define DEVICE_OR_HOST(device, host) host
#define ON_DEVICE(...)

// A number wins over a NaN, and -0 is less than +0.
#define IS_BELOW(a, b) ((a) < (b) || ((a) == (b) && __builtin_signbit((double)(a))))
#define LESSER(a, b) (IS_BELOW(b, a) || (a) != (a) ? (b) : (a))
#define GREATER(a, b) (IS_BELOW(a, b) || (a) != (a) ? (b) : (a))

#define FROM(...) .generators = {__VA_ARGS__}

#define CASE(case_name, ...)                                                                                    \
    CASE_BODY(case_name);                                                                                       \
    __attribute__((constructor)) static void PASTE(add_, case_name)(void) {                                     \
        static struct sweep_case added = {                                                                      \
            .name = QUOTE(case_name), .file = __BASE_FILE__, .reference = PASTE(run_, case_name), __VA_ARGS__}; \
        add_case(&added);                                                                                       \
    }                                                                                                           \
    CASE_BODY(case_name)
#endif
