#include "host/cpu/worker.h"

#ifdef TWIN_TRIPLE
#include <stdlib.h>
#include <string.h>

_Static_assert((int)TWIN_MAX_BLOCK_THREADS <= TWIN_MAX_INDEX && (int)TWIN_MAX_WARP_SIZE <= TWIN_WARP_WORDS,
               "images rely on these limits");

/// Returns the offset of `size` more bytes.
static size_t reserve(size_t *end, size_t size) {
    size_t offset = *end;
    *end += (size + TWIN_GANG_ALIGNMENT - 1) / TWIN_GANG_ALIGNMENT * TWIN_GANG_ALIGNMENT;
    return offset;
}

void gangs_free(struct gangs *gangs) {
    free(gangs->memory);
    *gangs = (struct gangs){0};
}

static gpu_status reserve_memory(struct gangs *gangs, size_t size) {
    if (size <= gangs->memory_size) return GPU_SUCCESS;
    gangs_free(gangs);
    gangs->memory = aligned_alloc(TWIN_GANG_ALIGNMENT, size);
    if (!gangs->memory) return fail(GPU_ERROR_OUT_OF_MEMORY, "a block's variables need %zu bytes of memory", size);
    gangs->memory_size = size;
    return GPU_SUCCESS;
}

static void form_gangs(struct worker *worker, char *locals) {
    const struct twin_gang_kernel *kernel = worker->job->gangs;
    const struct gangs *gangs = &worker->gangs;
    const uint32_t *size = worker->twin.block_dim, warp_size = worker->twin.warp_size;
    struct twin_gang *gang = gangs->items;
    size_t thread = 0;
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++)
            for (uint32_t x = 0; x < size[0]; x += gangs->span, thread += gangs->span, gang++)
                *gang = (struct twin_gang){.thread_idx = {x, y, z},
                                           .lane = thread & (warp_size - 1),
                                           .locals_index = thread % kernel->width,
                                           .warp = &gangs->warps[thread / warp_size].twin,
                                           .frame = gangs->frames + (size_t)(gang - gangs->items) * kernel->frame_size,
                                           .locals = locals + thread / kernel->width * kernel->locals_size};
}

void gangs_reset_warps(const struct gangs *gangs) {
    for (struct gang_warp *warp = gangs->warps; warp < gangs->warps + gangs->warp_count; warp++) {
        warp->twin = (struct twin_warp){.offers = warp->words[0], .answers = warp->words[1]};
        warp->in_warp_call = 0;
        warp->in_barrier = warp->is_running = false;
    }
}

gpu_status gangs_prepare(struct worker *worker) {
    const struct twin_gang_kernel *kernel = worker->job->gangs;
    struct gangs *gangs = &worker->gangs;
    const uint32_t *size = worker->twin.block_dim, warp_size = worker->twin.warp_size;
    size_t threads = (size_t)size[0] * size[1] * size[2], warp_count = (threads + warp_size - 1) / warp_size, end = 0;
    size_t items = reserve(&end, threads * sizeof *gangs->items);
    size_t warps = reserve(&end, warp_count * sizeof *gangs->warps);
    size_t locals = reserve(&end, (threads + kernel->width - 1) / kernel->width * kernel->locals_size);
    size_t frames = reserve(&end, threads * kernel->frame_size);
    TRY(reserve_memory(gangs, end));
    char *memory = gangs->memory;
    gangs->items = (struct twin_gang *)(memory + items);
    gangs->warps = (struct gang_warp *)(memory + warps);
    gangs->frames = memory + frames;
    gangs->warp_count = (uint32_t)warp_count;
    gangs->span = gang_span(kernel, warp_size, size[0]);
    gangs->first_count = (uint32_t)threads / gangs->span;
    form_gangs(worker, memory + locals);
    gangs_reset_warps(gangs);
    return GPU_SUCCESS;
}

struct twin_gang *gangs_split(struct twin_worker *twin, const struct twin_gang *gang) {
    struct gangs *gangs = &worker_of(twin)->gangs;
    size_t frame_size = worker_of(twin)->job->gangs->frame_size;
    struct twin_gang *copy = &gangs->items[gangs->count];
    *copy = *gang;
    copy->frame = memcpy(gangs->frames + gangs->count++ * frame_size, gang->frame, frame_size);
    return copy;
}
#endif
