#include "support.h"

#include <sys/mman.h>

void *guarded_copy(int slot, const void *bytes, size_t size) {
    enum { ROOM = 8 << 20, GUARD = 64 << 10 };
    static char *ends[2];
    if (!ends[slot]) {
        char *start = mmap(NULL, ROOM + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        ck_assert(start != MAP_FAILED && mprotect(start, ROOM, PROT_READ | PROT_WRITE) == 0);
        ends[slot] = start + ROOM;
    }
    REQUIRE(size <= ROOM, "%zu bytes are too many to guard", size);
    return memcpy(ends[slot] - size, bytes, size);
}

// A block has its size before it, and the same again after it.
enum { HEADER_SIZE = 64, LARGEST_BLOCK = 1 << 30, DIRT = 0xa5 };

static void *ledger_alloc(gpu_custom *self, size_t size, size_t alignment) {
    struct ledger *ledger = (struct ledger *)self;
    REQUIRE(size > 0 && alignment <= HEADER_SIZE, "a request for %zu bytes aligned to %zu", size, alignment);
    if (size > LARGEST_BLOCK || random_below(&ledger->seed, 100) < ledger->percent_refused) {
        ledger->refusals++;
        return NULL;
    }
    char *header = aligned_alloc(HEADER_SIZE, (size / HEADER_SIZE + 3) * HEADER_SIZE);
    REQUIRE(header, "out of host memory");
    memcpy(header, &size, sizeof size);
    memcpy(header + HEADER_SIZE + size, &size, sizeof size);
    ledger->live_blocks++;
    return memset(header + HEADER_SIZE, DIRT, size);
}

static void ledger_free(gpu_custom *self, void *block, size_t size) {
    char *header = (char *)block - HEADER_SIZE;
    REQUIRE(memcmp(header, &size, sizeof size) == 0, "a block was freed with the wrong size, %zu", size);
    REQUIRE(memcmp((char *)block + size, &size, sizeof size) == 0, "a block of %zu bytes was overrun", size);
    ((struct ledger *)self)->live_blocks--;
    free(header);
}

gpu_allocator start_ledger(struct ledger *ledger, uint32_t percent_refused) {
    *ledger = (struct ledger){.custom = {ledger_alloc, ledger_free}, .percent_refused = percent_refused};
    return gpu_custom_allocator(&ledger->custom);
}
