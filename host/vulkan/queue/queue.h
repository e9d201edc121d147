// A context's one queue. Commands are recorded straight into a command buffer, and go to the device in batches.
//
// Every command is ordered after all earlier ones. Batches are numbered from 1, and a timeline semaphore counts those
// that are done, so waiting for anything in a batch is waiting for its number, the serial.
#pragma once

#include "host/os.h"
#include "host/vulkan/api.h"
#include "host/vulkan/queue/timeline.h"

enum {
    QUEUE_DEPTH = 16,
    MAX_BATCH_COMMANDS = 256,
    BATCH_ARGUMENT_BYTES = 64 << 10,
    MAX_STORAGE_BINDINGS = 64, ///< For one launch of another compiler's kernel.
};

/// A batch is submitted when it holds this much work, in threads launched plus 16-byte units copied.
#define MAX_BATCH_WORK (UINT64_C(1) << 26)

/// COMMAND_NONE needs no barrier: it is a timestamp, or a further part of the command before it.
enum command_kind { COMMAND_NONE, COMMAND_COMPUTE, COMMAND_TRANSFER };

struct batch {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptors; ///< Created on first use.
    uint32_t command_count, descriptor_count, argument_bytes;
    uint64_t work;
    VkPipeline bound_pipeline;
};

struct vulkan_context;

struct queue {
    VkQueue handle;
    VkSemaphore timeline;
    struct batch batches[QUEUE_DEPTH];
    uint64_t completed; ///< The latest serial that is known to be done.
    uint32_t batch_limit;
    uint64_t measured_from; ///< Earlier batches say nothing of how long today's commands take.
    uint64_t drain_count;
    enum command_kind last_kind;
    struct os_thread *flusher;
    struct vulkan_context *next_live;

    os_mutex mutex; ///< Guards the rest, and the open batch, against the flusher.
    struct batch *open;
    uint64_t submitted;
    struct loss_probe probe;
    bool flusher_running, stopping;
    VkResult failure; ///< Work has been lost, so everything fails from here on.
    const char *failed_call;
};

gpu_status queue_open(struct vulkan_context *context);
/// Also releases a queue that failed to open.
void queue_close(struct vulkan_context *context);

/// Gives the batch to record one command into, after the barrier that it needs. Unless this fails, queue_end follows.
/// The batch has room for MAX_STORAGE_BINDINGS more descriptors, and for the largest argument block.
gpu_status queue_begin(struct vulkan_context *context, enum command_kind kind, struct batch **batch);
gpu_status queue_end(struct vulkan_context *context, uint64_t work);
/// Goes back to short batches, because the commands that follow may take any time.
void queue_expect_new_work(struct vulkan_context *context);
/// A set that lives as long as the open batch.
gpu_status queue_allocate_set(struct vulkan_context *context, VkDescriptorSetLayout layout, uint32_t binding_count,
                              VkDescriptorSet *set);

/// The serial for everything that has been recorded.
uint64_t queue_serial(struct vulkan_context *context);
gpu_status queue_flush(struct vulkan_context *context);
gpu_status queue_poll(struct vulkan_context *context, uint64_t serial, bool *done);
/// What the work wrote is then visible to the host.
gpu_status queue_wait(struct vulkan_context *context, uint64_t serial);
/// These two give up the context's mutex while they wait, so that other threads can go on.
gpu_status queue_wait_unlocked(struct vulkan_context *context, uint64_t serial);
gpu_status queue_drain(struct vulkan_context *context);
/// Before something is destroyed: returns when nothing runs, even after a failure, and leaves the error message alone.
void queue_wait_idle(struct vulkan_context *context);
