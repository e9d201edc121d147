#pragma once

#define ASSERT_LINE 1000
#define SLICE_LINE 2000
#define PANIC_LINE 3000

enum { BLOCK_SIZE = 96, FAILS_ASSERT = -1, PANICS = -2, EXITS = -3, EXIT_STATUS = 42 };
