// The reductions and scans of docs/algorithms.md, for gcc's build of a random program.
#pragma once

#include <gpu.h>

#define gpu_warp_reduce(value, combine) REDUCE(WARP, value, combine)
#define gpu_warp_scan_inclusive(value, combine) FOLD(WARP, value, combine, current.thread + 1, 0)
#define gpu_warp_scan_exclusive(value, combine, identity) FOLD(WARP, value, combine, current.thread, identity)
#define gpu_warp_sum_inclusive(value) gpu_warp_scan_inclusive(+(value), SUM)
#define gpu_warp_sum_exclusive(value) gpu_warp_scan_exclusive(+(value), SUM, 0)

#define gpu_block_reduce(value, combine) REDUCE(BLOCK, value, combine)
#define gpu_block_reduce_sum(value) REDUCE(BLOCK, +(value), SUM)
#define gpu_block_reduce_min(value) REDUCE(BLOCK, +(value), LESSER)
#define gpu_block_reduce_max(value) REDUCE(BLOCK, +(value), GREATER)
#define gpu_block_scan_inclusive(value, combine) FOLD(BLOCK, value, combine, current.thread + 1, 0)
#define gpu_block_sum_inclusive(value) gpu_block_scan_inclusive(+(value), SUM)

// The programs pass NULL for `total`.
#define gpu_block_scan_exclusive(value, combine, identity, total) FOLD(BLOCK, value, combine, current.thread, identity)
#define gpu_block_sum_exclusive(value, total) gpu_block_scan_exclusive(+(value), SUM, 0, total)
