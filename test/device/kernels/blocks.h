#pragma once

#include <stdint.h>

struct position {
    uint32_t thread[3], block[3], block_dim[3], grid_dim[3];
    uint64_t global_id[3], global_dim[3];
    uint32_t flat_thread, flat_dim;
};

enum { TILE_SIZE = 180, STATIC_WORDS = 2048 };
