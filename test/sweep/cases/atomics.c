// gpu/atomic.h on a cell of the thread's own, in each kind of memory, against plain arithmetic. blocks.c has threads
// contend.
#include "test/sweep/case.h"

#ifndef __CGPU__
#define AFTER_min LESSER
#define AFTER_max GREATER
#define AFTER_add(held, given) ((held) + (given))
#define AFTER_sub(held, given) ((held) - (given))
#define AFTER_and(held, given) ((held) & (given))
#define AFTER_or(held, given) ((held) | (given))
#define AFTER_xor(held, given) ((held) ^ (given))
#define AFTER_exchange(held, given) (given)
#define AFTER_store(held, given) (given)
#define AFTER_cas(held, given) ((held) % 3 ? (given) : (held))
#endif

// These give the rest the form of the others. The exchange succeeds for two values in three.
#define CALL_store(form, cell, given, ...) (gpu_atomic_store##form(cell, given __VA_OPT__(, GPU_RELEASE)), held)
#define CALL_cas(form, cell, given, ...) gpu_atomic_cas##form(cell, held % 3 ? held : ~held, given, ##__VA_ARGS__)
#define CALL_plain(operation, form, ...) gpu_atomic_##operation##form(__VA_ARGS__)
#define CALL_add(...) CALL_plain(add, __VA_ARGS__)
#define CALL_sub(...) CALL_plain(sub, __VA_ARGS__)
#define CALL_min(...) CALL_plain(min, __VA_ARGS__)
#define CALL_max(...) CALL_plain(max, __VA_ARGS__)
#define CALL_and(...) CALL_plain(and, __VA_ARGS__)
#define CALL_or(...) CALL_plain(or, __VA_ARGS__)
#define CALL_xor(...) CALL_plain(xor, __VA_ARGS__)
#define CALL_exchange(...) CALL_plain(exchange, __VA_ARGS__)

/// Adds the old value and the new. `...` is the ordering, for the _explicit form.
#define APPLY(operation, T, place, form, ...)                                                             \
    do {                                                                                                  \
        T held = IN(0, T), given = IN(1, T);                                                              \
        ON_DEVICE(T *cell = (place); *cell = held);                                                       \
        EXPECT(CALL_##operation(form, cell, given, ##__VA_ARGS__), held);                                 \
        EXPECT(gpu_atomic_load##form(cell __VA_OPT__(, GPU_ACQUIRE)), (T)AFTER_##operation(held, given)); \
    } while (0)

#define ATOMIC(operation, T, inputs, computes_reals, flushed_by_nvidia)                      \
    CASE(gpu_atomic_##operation##_##T##_global, FROM inputs, .may_flush = (computes_reals),  \
         .nvidia_flushes = (flushed_by_nvidia)) {                                            \
        APPLY(operation, T, &VALUE(out, 1, T), );                                            \
        APPLY(operation, T, &VALUE(out, 3, T), _explicit, GPU_SEQ_CST);                      \
    }                                                                                        \
    CASE(gpu_atomic_##operation##_##T##_local, FROM inputs, .may_flush = (computes_reals)) { \
        ON_DEVICE(GPU_SHARED T shared[LINEAR_THREADS]; T own);                               \
        APPLY(operation, T, &shared[gpu_thread_idx(GPU_X)], );                               \
        APPLY(operation, T, &shared[gpu_thread_idx(GPU_X)], _explicit, GPU_ACQ_REL);         \
        APPLY(operation, T, &own, );                                                         \
    }

#define ON_UNSIGNED(operation)                                      \
    ATOMIC(operation, uint32_t, (integers, integers), false, false) \
    ATOMIC(operation, uint64_t, (integers, integers), false, false)
#define ON_SIGNED(operation)                                       \
    ATOMIC(operation, int32_t, (integers, integers), false, false) \
    ATOMIC(operation, int64_t, (integers, integers), false, false)
#define ON_REALS(operation, computes, adds)                           \
    ATOMIC(operation, float, (floats, nearby_floats), computes, adds) \
    ATOMIC(operation, double, (doubles, nearby_doubles), computes, false)

// clang-format off
ON_UNSIGNED(store) ON_REALS(store, false, false)
ON_UNSIGNED(exchange) ON_REALS(exchange, false, false)
ON_UNSIGNED(add) ON_REALS(add, true, true)
ON_UNSIGNED(sub) ON_REALS(sub, true, true)
ON_UNSIGNED(min) ON_SIGNED(min) ON_REALS(min, true, false)
ON_UNSIGNED(max) ON_SIGNED(max) ON_REALS(max, true, false)
ON_UNSIGNED(and) ON_UNSIGNED(or) ON_UNSIGNED(xor) ON_UNSIGNED(cas)
