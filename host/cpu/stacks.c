#include "host/cpu/stacks.h"

#include "host/cpu/platform.h"

#ifdef TWIN_TRIPLE
#include <stdatomic.h>
#include <sys/mman.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102 // Since Linux 6.13.
#endif

enum {
    GUARD_SIZE = 64 << 10, ///< A multiple of every page size.
    // Stacks whose tops lay at one offset in their pages would all compete for the same few sets of the cache.
    COLOR_STEP = 5 * CACHE_LINE_SIZE,
    COLOR_RANGE = 32 << 10,
    // Before Linux 6.13 a guard costs two of the 65,530 mappings that a process may have, so only this many get one.
    MAX_SPLITS = 8192,
    NO_SUCH_ADVICE = -1,
};

static atomic_size_t splits;

/// An emulator may accept any advice and follow none.
static bool takes_advice(char *memory) { return madvise(memory, GUARD_SIZE, NO_SUCH_ADVICE) != 0; }

static void add_guard(struct stacks *stacks, char *guard, bool by_advice) {
    if (by_advice && madvise(guard, GUARD_SIZE, MADV_GUARD_INSTALL) == 0) return;
    if (atomic_fetch_add(&splits, 1) < MAX_SPLITS && mprotect(guard, GUARD_SIZE, PROT_NONE) == 0)
        stacks->split_count++;
    else
        splits--;
}

bool stacks_map(struct stacks *stacks, size_t count, size_t size) {
    size_t stride = GUARD_SIZE + (size + COLOR_RANGE + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE;
    char *memory = mmap(NULL, count * stride, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) return false;
    madvise(memory, count * stride, MADV_NOHUGEPAGE);
    *stacks = (struct stacks){.memory = memory, .count = count, .size = size, .stride = stride};
    bool by_advice = takes_advice(memory);
    for (size_t i = 0; i < count; i++) add_guard(stacks, memory + i * stride, by_advice);
    return true;
}

void stacks_unmap(struct stacks *stacks) {
    if (stacks->memory) munmap(stacks->memory, stacks->count * stacks->stride);
    splits -= stacks->split_count;
    *stacks = (struct stacks){0};
}

char *stacks_get(const struct stacks *stacks, size_t index, size_t *size) {
    *size = stacks->stride - GUARD_SIZE - index * COLOR_STEP % COLOR_RANGE;
    return stacks->memory + index * stacks->stride + GUARD_SIZE;
}
#endif
