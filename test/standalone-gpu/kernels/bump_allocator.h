#pragma once

#include "blocks.h"

enum { ARENA_SIZE = 8000 };

struct arena {
    uint64_t address, used;
    /// What is in use as one thread then takes two blocks, frees the first, and frees the second.
    uint64_t used_by_two, used_after_older, used_after_latest;
    bool reuses_latest;
};
