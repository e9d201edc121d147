#include "host/services.h"

#include "common/heap.h"
#include "host/memory/pool.h"
#include "host/memory/transfer.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_PRINT_BUFFER_SIZE = 32 << 20, DEFAULT_HEAP_SIZE = 32 << 20 };

static gpu_status check_print_buffer_size(size_t bytes) {
    uint64_t most = WIRE_MAX_PRINT_WORDS * (uint64_t)sizeof(uint64_t);
    if (bytes >= sizeof(uint64_t) && bytes <= most) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "GPU_LIMIT_PRINT_BUFFER_SIZE must be from 8 to %" PRIu64 " bytes, not %zu",
                most, bytes);
}

static gpu_status check_heap_size(size_t bytes) {
    if (bytes >= HEAP_COUNTER_SIZE && bytes <= HEAP_MAX_SIZE) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "GPU_LIMIT_HEAP_SIZE must be from 8 to %" PRIu64 " bytes, not %zu",
                HEAP_MAX_SIZE, bytes);
}

gpu_status services_start(gpu_context *context, const gpu_context_desc *desc) {
    struct services *services = context->state->services = calloc(1, sizeof *services);
    if (!services) return fail_out_of_host_memory();
    services->print = desc->print;
    services->print_user_data = desc->print_user_data;
    services->print_buffer_size = desc->print_buffer_size ? desc->print_buffer_size : DEFAULT_PRINT_BUFFER_SIZE;
    services->heap_size = desc->heap_size ? desc->heap_size : DEFAULT_HEAP_SIZE;
    TRY(check_print_buffer_size(services->print_buffer_size));
    return check_heap_size(services->heap_size);
}

gpu_status services_read(gpu_context *context, void *to, uint64_t from, size_t size) {
    TRY(BACKEND_CALL(context->backend, copy_to_host, context, to, from, size, NULL));
    return context_wait_stream(context, NULL);
}

gpu_status services_zero(gpu_context *context, uint64_t address, size_t size) {
    TRY(transfer_fill(context, (struct fill){address, size, 0}, NULL));
    return context_wait_stream(context, NULL);
}

gpu_status services_mark_unwritten(gpu_context *context, const struct allocation *records, size_t words) {
    size_t capacity = records->size / sizeof(uint64_t), size = (words < capacity ? words : capacity) * sizeof(uint64_t);
    if (size == 0 || !context->backend->peek || context->has_one_queue) return GPU_SUCCESS;
    return transfer_fill(context, (struct fill){records->address, size, UNWRITTEN_MARK}, NULL);
}

gpu_status services_write(gpu_context *context, uint64_t to, const void *from, size_t size) {
    TRY(BACKEND_CALL(context->backend, copy_from_host, context, to, from, size, NULL));
    return context_wait_stream(context, NULL);
}

static void release(gpu_context *context, struct allocation *allocation) {
    if (allocation->size) BACKEND_CALL(context->backend, release, context, allocation);
    *allocation = (struct allocation){0};
}

void services_stop(gpu_context *context) {
    struct services *services = context->state->services;
    release(context, &services->heap);
    release(context, &services->records);
    release(context, &services->control);
    release(context, &services->doorbell);
}

/// Writes `*allocation` only on success.
static gpu_status allocate(gpu_context *context, const char *what, size_t size, size_t zeroed_size,
                           struct allocation *allocation) {
    struct allocation made = {.kind = MEMORY_DEVICE, .size = size};
    gpu_status status = BACKEND_CALL(context->backend, allocate, context, &made);
    if (status == GPU_ERROR_OUT_OF_MEMORY && pool_reclaim(context))
        status = BACKEND_CALL(context->backend, allocate, context, &made);
    if (status != GPU_SUCCESS)
        return fail_with_code(status, gpu_error_vendor_code(), "cannot allocate %zu bytes for %s: %s", size, what,
                              gpu_error_message());
    if (zeroed_size) status = services_zero(context, made.address, zeroed_size);
    if (status == GPU_SUCCESS)
        *allocation = made;
    else
        release(context, &made);
    return status;
}

static gpu_status allocate_records(gpu_context *context, size_t size, struct allocation *records) {
    TRY(allocate(context, "GPU_LIMIT_PRINT_BUFFER_SIZE", size, 0, records));
    gpu_status status = services_mark_unwritten(context, records, SIZE_MAX);
    if (status != GPU_SUCCESS) release(context, records);
    return status;
}

static gpu_status allocate_heap(gpu_context *context, size_t size, struct allocation *heap) {
    size_t zeroed_size = context->backend->zeroes_whole_heap ? size : (size_t)heap_header_size(size);
    return allocate(context, "GPU_LIMIT_HEAP_SIZE", size, zeroed_size, heap);
}

gpu_status services_publish(gpu_context *context) {
    const struct services *services = context->state->services;
    if (!services->control.size) return GPU_SUCCESS;
    struct wire_control control = {
        .doorbell = services->doorbell.address,
        .print_records = services->records.address,
        .print_capacity = (uint32_t)(services->records.size / sizeof(uint64_t)),
        .stack_size = (uint32_t)context->stack_size,
        .heap = services->heap.address,
        .heap_size = services->heap.size,
        .objects = context->state->objects.table.address,
        .object_count = context->state->objects.live_count,
    };
    return services_write(context, services->control.address, &control, offsetof(struct wire_control, unused));
}

static gpu_status provide(gpu_context *context, uint32_t needed) {
    struct services *services = context->state->services;
    if (!services->doorbell.size) {
        struct allocation doorbell = {.kind = MEMORY_MAPPED, .size = sizeof(uint32_t)};
        TRY(BACKEND_CALL(context->backend, allocate, context, &doorbell));
        memset(doorbell.host, 0, doorbell.size);
        services->doorbell = doorbell;
    }
    size_t control_size = sizeof(struct wire_control);
    if (!services->control.size)
        TRY(allocate(context, "the control block", control_size, control_size, &services->control));
    if (needed & SERVICE_PRINT && !services->records.size)
        TRY(allocate_records(context, services->print_buffer_size, &services->records));
    if (needed & SERVICE_HEAP && !services->heap.size)
        TRY(allocate_heap(context, services->heap_size, &services->heap));
    return services_publish(context);
}

/// The first of `count` numbers that no registration has, or zero.
static uint32_t find_free_numbers(const struct tree *registrations, size_t count) {
    const struct registration *last = (struct registration *)tree_floor(registrations, UINT64_MAX);
    uint64_t first = last ? last->node.key + last->count : WIRE_FIRST_FORMAT;
    if (first + count <= WIRE_RAW_STDOUT) return (uint32_t)first;
    first = WIRE_FIRST_FORMAT;
    for (const struct registration *next; (next = (struct registration *)tree_next(registrations, first - 1));) {
        if (first + count <= next->node.key) return (uint32_t)first;
        first = next->node.key + next->count;
    }
    return 0;
}

static gpu_status add_registration(struct services *services, const struct manifest *manifest,
                                   struct registration **registration) {
    size_t count =
        1 + (manifest->format_count > manifest->kernel_count ? manifest->format_count : manifest->kernel_count);
    uint32_t first = find_free_numbers(&services->registrations, count);
    if (!first) return fail(GPU_ERROR_OUT_OF_MEMORY, "the context's modules have too many formats and kernels");
    struct registration *added = calloc(1, sizeof *added + manifest->format_count * sizeof *added->formats);
    if (!added) return fail_out_of_host_memory();
    *added = (struct registration){{.key = first}, manifest, (uint32_t)count};
    tree_insert(&services->registrations, &added->node);
    for (size_t i = 0; i < manifest->format_count; i++)
        added->formats[i] = (struct print_format){manifest->formats[i].text, manifest->formats[i].output, NULL};
    *registration = added;
    return GPU_SUCCESS;
}

gpu_status services_register(gpu_module *module, struct registration **registration) {
    gpu_context *context = module->context;
    struct services *services = context->state->services;
    const struct manifest *manifest = &module->manifest;
    if (!manifest_find_global(manifest, WIRE_LINK_SYMBOL)) return GPU_SUCCESS;
    uint64_t address;
    size_t size;
    TRY(BACKEND_CALL(context->backend, find_global, module, WIRE_LINK_SYMBOL, &address, &size));
    if (size < sizeof(struct wire_link))
        return fail(GPU_ERROR_INVALID_IMAGE, "the image is damaged: its " WIRE_LINK_SYMBOL " has %zu bytes", size);
    uint32_t needed = 0;
    for (size_t i = 0; i < manifest->kernel_count; i++) needed |= manifest->kernels[i].services;
    TRY(provide(context, needed));
    TRY(add_registration(services, manifest, registration));
    uint32_t first = (uint32_t)(*registration)->node.key;
    struct wire_link link = {services->control.address, first, first};
    return services_write(context, address, &link, sizeof link);
}

void services_unregister(gpu_context *context, struct registration *registration) {
    if (!registration) return;
    tree_remove(&context->state->services->registrations, registration->node.key);
    for (size_t i = 0; i < registration->manifest->format_count; i++) free(registration->formats[i].pieces);
    free(registration);
}

/// Puts `fresh` in the place of `*current`, or else leaves all as it was.
static gpu_status replace(gpu_context *context, struct allocation *current, struct allocation fresh) {
    struct allocation old = *current;
    *current = fresh;
    gpu_status status = services_publish(context);
    if (status != GPU_SUCCESS) {
        *current = old;
        // The write may have been queued before the failure. If it cannot be undone, kernels could use either.
        if (services_publish(context) != GPU_SUCCESS) status = GPU_ERROR_DEVICE_LOST;
    }
    release(context, status == GPU_SUCCESS ? &old : &fresh);
    return status;
}

gpu_status services_resize_print_buffer(gpu_context *context, size_t bytes) {
    struct services *services = context->state->services;
    TRY(check_print_buffer_size(bytes));
    if (services->records.size) {
        struct allocation records;
        TRY(allocate_records(context, bytes, &records));
        TRY(replace(context, &services->records, records));
    }
    services->print_buffer_size = bytes;
    return GPU_SUCCESS;
}

gpu_status services_resize_heap(gpu_context *context, size_t bytes) {
    struct services *services = context->state->services;
    TRY(check_heap_size(bytes));
    if (services->heap.size && bytes != services->heap.size) {
        gpu_context_usage usage = {0};
        TRY(services_read_heap(context, &usage));
        if (usage.heap_used)
            return fail(GPU_ERROR_INVALID_VALUE, "the heap cannot change its size while %" PRIu64 " bytes are in use",
                        usage.heap_used);
        struct allocation heap;
        TRY(allocate_heap(context, bytes, &heap));
        TRY(replace(context, &services->heap, heap));
    }
    services->heap_size = bytes;
    return GPU_SUCCESS;
}

gpu_status services_read_heap(gpu_context *context, gpu_context_usage *usage) {
    const struct allocation *heap = &context->state->services->heap;
    if (!heap->size) return GPU_SUCCESS;
    size_t size = (size_t)heap_summary_size(heap->size);
    void *summary = malloc(size);
    if (!summary) return fail_out_of_host_memory();
    gpu_status status = services_read(context, summary, heap->address, size);
    if (status == GPU_SUCCESS) {
        struct heap_usage found = heap_usage_of(summary, heap->size);
        usage->heap_used = found.used;
        usage->heap_failures = found.failures;
    }
    free(summary);
    return status;
}
