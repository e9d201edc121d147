// The cpu backend's table. Every slot does its work before it returns, so there is never anything to wait for.
#include "host/cpu/cpu.h"

#ifdef TWIN_TRIPLE
#include "host/cpu/pool.h"
#include "host/os.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUFFER_ALIGNMENT = 256,
    HUGE_PAGE_SIZE = 2 << 20,
    /// For what lies between the top of a stack and the kernel's own variables: the backend's frames, and spills.
    ENTRY_STACK_SIZE = 2 << 10,
};

struct cpu_context {
    gpu_context base;
    struct pool *pool;
};

struct cpu_event {
    gpu_event base;
    double seconds;
};

static gpu_status open_context(gpu_context *base) {
    struct cpu_context *context = (struct cpu_context *)base;
    context->pool = pool_create(base->device->properties.compute_units);
    return context->pool ? GPU_SUCCESS : fail_out_of_host_memory();
}

static void close_context(gpu_context *context) { pool_destroy(((struct cpu_context *)context)->pool); }

static gpu_status wait_context(gpu_context *context) {
    (void)context;
    return GPU_SUCCESS;
}

// Memory

/// From the C library and of the exact size, so that AddressSanitizer and Valgrind know each buffer's bounds.
static gpu_status allocate(gpu_context *context, struct allocation *allocation) {
    (void)context;
    bool huge = allocation->size >= 2 * (size_t)HUGE_PAGE_SIZE;
    void *memory;
    if (posix_memalign(&memory, huge ? HUGE_PAGE_SIZE : BUFFER_ALIGNMENT, allocation->size) != 0)
        return fail(GPU_ERROR_OUT_OF_MEMORY, "the system has no %zu bytes of memory to give", allocation->size);
    if (huge) madvise(memory, allocation->size / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    allocation->host = memory;
    allocation->address = (uintptr_t)memory;
    return GPU_SUCCESS;
}

static void release(gpu_context *context, struct allocation *allocation) {
    (void)context;
    free(allocation->host);
}

static gpu_status copy(gpu_context *context, uint64_t to, uint64_t from, size_t size, gpu_stream *stream) {
    (void)context, (void)stream;
    memmove((void *)to, (const void *)from, size);
    return GPU_SUCCESS;
}

static gpu_status copy_from_host(gpu_context *context, uint64_t to, const void *from, size_t size, gpu_stream *stream) {
    return copy(context, to, (uintptr_t)from, size, stream);
}

static gpu_status copy_to_host(gpu_context *context, void *to, uint64_t from, size_t size, gpu_stream *stream) {
    return copy(context, (uintptr_t)to, from, size, stream);
}

static gpu_status fill(gpu_context *context, const struct fill *fill, gpu_stream *stream) {
    (void)context, (void)stream;
    uint32_t *words = (uint32_t *)fill->address, word = fill->word;
    if (fills_bytes(fill))
        memset((void *)fill->address, (uint8_t)word, fill->size);
    else
        for (size_t i = 0, count = fill->size / sizeof word; i < count; i++) words[i] = word;
    return GPU_SUCCESS;
}

// Launches and events

static gpu_status launch_kernel(gpu_function *base, const struct launch *launch) {
    const struct cpu_function *function = (struct cpu_function *)base;
    const struct manifest_kernel *kernel = base->kernel;
    gpu_context *context = base->module->context;
    const struct twin_gang_kernel *gangs = function->gangs;
    if (gangs && gang_span(gangs, context->warp_size, launch->block.x) < function->least_span) gangs = NULL;
    struct job job = {
        .run = function->run,
        .declare = function->declare,
        .gangs = gangs,
        .launch = launch,
        .link = ((struct cpu_module *)base->module)->link,
        .kernel_index = (uint32_t)(kernel - base->module->manifest.kernels),
        .warp_size = context->warp_size,
        .cooperative = needs_fibers(kernel) && !gangs,
        .stack_size = ENTRY_STACK_SIZE + (size_t)kernel->private_size + context->stack_size,
        .frame_size = kernel->private_size,
        .block_count = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z,
    };
    return pool_run(((struct cpu_context *)context)->pool, &job);
}

static gpu_status record_event(gpu_event *event, gpu_stream *stream) {
    (void)stream;
    ((struct cpu_event *)event)->seconds = os_seconds();
    return GPU_SUCCESS;
}

static gpu_status wait_event(gpu_event *event) { return wait_context(event->context); }

static gpu_status query_event(gpu_event *event, bool *reached) {
    (void)event;
    *reached = true;
    return GPU_SUCCESS;
}

static gpu_status elapsed(gpu_event *start, gpu_event *end, double *seconds) {
    *seconds = ((struct cpu_event *)end)->seconds - ((struct cpu_event *)start)->seconds;
    return GPU_SUCCESS;
}

const struct backend cpu_backend = {
    .id = GPU_BACKEND_CPU,
    .driver_size = sizeof(gpu_driver),
    .context_size = sizeof(struct cpu_context),
    .module_size = sizeof(struct cpu_module),
    .function_size = sizeof(struct cpu_function),
    .stream_size = sizeof(gpu_stream),
    .event_size = sizeof(struct cpu_event),
    .open_driver = cpu_open_driver,
    .rank_image = cpu_rank_image,
    .open_context = open_context,
    .close_context = close_context,
    .free_memory_size = cpu_free_memory_size,
    .wait_context = wait_context,
    .allocate = allocate,
    .release = release,
    .copy_from_host = copy_from_host,
    .copy_to_host = copy_to_host,
    .copy = copy,
    .fill = fill,
    .load_module = cpu_load_module,
    .unload_module = cpu_unload_module,
    .find_global = cpu_find_global,
    .open_function = cpu_open_function,
    .launch = launch_kernel,
    .record_event = record_event,
    .wait_event = wait_event,
    .query_event = query_event,
    .elapsed = elapsed,
};
#else
static gpu_status open_driver(gpu_driver *driver) {
    (void)driver;
    return fail(GPU_ERROR_DRIVER_NOT_FOUND, "the twin runs only on x86-64 and AArch64 Linux");
}

const struct backend cpu_backend = {
    .id = GPU_BACKEND_CPU, .driver_size = sizeof(gpu_driver), .open_driver = open_driver};
#endif
