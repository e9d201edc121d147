#include "dynamic.h"

#include <assert.h>
#include <gpu.h>
#include <gpu/list.h>
#include <stdio.h>

/// Lists the Collatz path from each start, and then folds it from the far end.
GPU_KERNEL void fold_paths(GPU_SLICE(uint64_t) starts_then_folds) {
    if (gpu_global_id(GPU_X) >= starts_then_folds.length) return;
    uint64_t *cell = &starts_then_folds.data[gpu_global_id(GPU_X)], fold = 0;
    GPU_LIST(uint64_t) path = GPU_LIST_ON(gpu_heap_allocator());
    for (uint64_t n = *cell; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) {
        bool pushed = gpu_list_push(&path, n);
        assert(pushed);
    }
    while (path.length) fold = fold * 31 + gpu_list_pop(&path);
    gpu_list_free(&path);
    *cell = fold;
}

GPU_KERNEL void format_lines(GPU_SLICE(const struct line_case) cases, struct line *lines) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= cases.length) return;
    lines[i].length = snprintf(lines[i].text, cases.data[i].capacity, LINE_FORMAT, LINE_ARGUMENTS(cases.data[i]));
}
