// What the tests of the allocators, containers and text calls share.
#pragma once

#include "simulator.h"
#include "test/libc/device.h"
#include "test/support/random.h"
#include "test/support/test.h"

#include <gpu/allocator.h>
#include <stdlib.h>

/// A copy that ends where readable memory does. The next call with the same `slot`, 0 or 1, replaces it.
void *guarded_copy(int slot, const void *bytes, size_t size);

/// An allocator over the host's malloc that checks each free's size, and refuses `percent_refused` of the requests.
struct ledger {
    gpu_custom custom;
    uint64_t seed;
    uint32_t percent_refused;
    size_t live_blocks, refusals;
};

gpu_allocator start_ledger(struct ledger *ledger, uint32_t percent_refused);
