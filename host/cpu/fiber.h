// Fibers: stacks that one OS thread switches between by hand. Sanitizers in the process are told of each switch.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Starts as zeros.
struct fiber {
    void *stack_pointer; ///< Where it will resume. NULL unless it has been started and not abandoned.
    const void *stack;   ///< Its lowest address.
    size_t stack_size;
    void (*run)(void *data);
    void *data;
    struct fiber *resumed_by;
    void *asan_state, *tsan_state;
};

/// Makes `fiber` stand for the calling OS thread, so that others can switch back to it.
void fiber_adopt_thread(struct fiber *fiber);
/// The next switch to `fiber` calls `run`, which must never return.
void fiber_start(struct fiber *fiber, void *stack, size_t stack_size, void (*run)(void *data), void *data);
/// Suspends `from`, the running fiber, and resumes another, whose own call of this returns `answer`.
/// It is fastest as a tail call, since the processor cannot predict a return that follows it.
uint64_t fiber_switch(struct fiber *from, struct fiber *to, uint64_t answer);
/// Gives up whatever `fiber` was in the middle of. It must not be running, and may be started again.
void fiber_abandon(struct fiber *fiber);
