// Keeps the program's floating-point environment away from drivers, kernels and the library's own arithmetic.
//
// A driver's compiler folds constants in its caller's rounding mode, and divides by zero expecting no trap. A thread
// that it starts inherits the modes too. <fenv.h> would need libm, and takes longer than a launch does.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// Until the end of the block: rounding to nearest, with subnormals and no traps. The earlier modes then come back.
#define WITH_DEFAULT_FLOAT_MODES \
    __attribute__((cleanup(float_modes_restore), unused)) const struct saved_float_modes saved_ = float_modes_reset()

#if defined(__x86_64__)
enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f, X87_DEFAULT = 0x37f };

struct saved_float_modes {
    uint32_t mxcsr;
    bool has_x87;
    uint32_t x87[7];
};

static inline uint32_t read_mxcsr(void) {
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    return mxcsr;
}

/// A write is slow, so the flags, which only record what has happened, are no reason for one.
static inline void set_mxcsr_modes(uint32_t mxcsr) {
    if ((read_mxcsr() ^ mxcsr) & ~(uint32_t)MXCSR_FLAGS) __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
}

static inline struct saved_float_modes float_modes_reset(void) {
    struct saved_float_modes saved = {.mxcsr = read_mxcsr()};
    set_mxcsr_modes(MXCSR_DEFAULT);
    // glibc's printf and strtod take their rounding mode from the x87 unit.
    uint16_t control;
    __asm__ volatile("fnstcw %0" : "=m"(control));
    saved.has_x87 = control != X87_DEFAULT;
    if (saved.has_x87) __asm__ volatile("fnstenv %0; fninit" : "=m"(saved.x87) : : "memory");
    return saved;
}

static inline void float_modes_restore(const struct saved_float_modes *saved) {
    set_mxcsr_modes(saved->mxcsr);
    if (saved->has_x87) __asm__ volatile("fldenv %0" : : "m"(saved->x87) : "memory");
}
#elif defined(__aarch64__)
struct saved_float_modes {
    uint64_t fpcr;
};

static inline uint64_t exchange_fpcr(uint64_t fpcr) {
    uint64_t before;
    __asm__ volatile("mrs %0, fpcr" : "=r"(before));
    if (before != fpcr) __asm__ volatile("msr fpcr, %0" : : "r"(fpcr) : "memory");
    return before;
}

static inline struct saved_float_modes float_modes_reset(void) { return (struct saved_float_modes){exchange_fpcr(0)}; }

static inline void float_modes_restore(const struct saved_float_modes *saved) { exchange_fpcr(saved->fpcr); }
#else
#include <fenv.h>

struct saved_float_modes {
    fenv_t environment;
};

static inline struct saved_float_modes float_modes_reset(void) {
    struct saved_float_modes saved;
    fegetenv(&saved.environment);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void float_modes_restore(const struct saved_float_modes *saved) { fesetenv(&saved->environment); }
#endif
