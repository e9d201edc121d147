// Where the twin runs. Elsewhere this folder compiles to a driver that says so.
#pragma once

#if defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
#define TWIN_TRIPLE "x86_64-linux-gnu"
#elif defined(__linux__) && defined(__aarch64__) && defined(__LP64__)
#define TWIN_TRIPLE "aarch64-linux-gnu"
#endif

/// The limits are at least those of every GPU, so that whatever runs on one can be debugged here.
enum { TWIN_MAX_BLOCK_THREADS = 1024, TWIN_MAX_SHARED_SIZE = 256 << 10 };
enum { TWIN_MIN_WARP_SIZE = 8, TWIN_MAX_WARP_SIZE = 64, TWIN_MAX_WARPS = TWIN_MAX_BLOCK_THREADS / TWIN_MIN_WARP_SIZE };
enum { CACHE_LINE_SIZE = 64 };
