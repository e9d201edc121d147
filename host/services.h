// What the host provides to kernels: the control block, the print buffer and the heap. Each is allocated when the
// first module that needs it is loaded. The caller holds the context's lock, except where a function says otherwise.
#pragma once

#include "common/wire.h"
#include "host/context.h"
#include "host/print/printer.h"
#include "host/tree.h"

/// A kernel with any of these reads or writes the control block.
enum { SERVICES_IN_CONTROL = SERVICE_PRINT | SERVICE_HEAP | SERVICE_FAILURE | SERVICE_STACK };

/// Each half of a word of the print buffer that no kernel has written. Few programs print such a value.
#define UNWRITTEN_MARK UINT32_C(0xffa5c3e1)

/// A module's share of the numbers by which records name formats and kernels.
struct registration {
    struct tree_node node; ///< Its key is the first number.
    const struct manifest *manifest;
    uint32_t count;
    struct print_format formats[];
};

struct services {
    gpu_print_callback *print;
    void *print_user_data;
    size_t print_buffer_size, heap_size;
    struct allocation control, doorbell, records, heap; ///< Each has a size of zero until it is needed.
    struct tree registrations;                          ///< By their first number.
    size_t printed_words;                               ///< How far a flush, or a drain that failed, got.
    uint64_t prints_dropped;
    gpu_failure pending, reported;
    bool pending_printed;
};

/// Takes the descriptor's settings into `state->services`, from malloc. This uses no device memory, and needs no lock.
GPU_MUST_CHECK gpu_status services_start(gpu_context *context, const gpu_context_desc *desc);
/// Nothing is running, and every module has been unregistered.
void services_stop(gpu_context *context);

/// Provides what the module's kernels need, and tells them where it is. A module that needs nothing is not registered.
GPU_MUST_CHECK gpu_status services_register(gpu_module *module, struct registration **registration);
void services_unregister(gpu_context *context, struct registration *registration);

// For these, nothing is running and everything has been drained.
GPU_MUST_CHECK gpu_status services_publish(gpu_context *context);
GPU_MUST_CHECK gpu_status services_resize_print_buffer(gpu_context *context, size_t bytes);
GPU_MUST_CHECK gpu_status services_resize_heap(gpu_context *context, size_t bytes);

/// Fills in the heap's figures. Nothing is running.
GPU_MUST_CHECK gpu_status services_read_heap(gpu_context *context, gpu_context_usage *usage);

/// Queues a fill of a print buffer's first `words` words, or all that it has, with UNWRITTEN_MARK.
GPU_MUST_CHECK gpu_status services_mark_unwritten(gpu_context *context, const struct allocation *records, size_t words);

/// Copies on the default stream, and waits for it.
GPU_MUST_CHECK gpu_status services_read(gpu_context *context, void *to, uint64_t from, size_t size);
GPU_MUST_CHECK gpu_status services_write(gpu_context *context, uint64_t to, const void *from, size_t size);
GPU_MUST_CHECK gpu_status services_zero(gpu_context *context, uint64_t address, size_t size);
