// A context's queues. Commands are recorded straight into a command buffer, and go to the device in batches.
//
// Every command of a queue is ordered after its earlier ones. Its batches are numbered from 1, and a timeline semaphore
// counts those that are done, so waiting for anything in a batch is waiting for its number, the serial. A batch waits
// for another queue only through a serial that has already been submitted, so waits cannot form a circle.
#pragma once

#include "host/os.h"
#include "host/vulkan/device/adapter.h"
#include "host/vulkan/queue/batch.h"
#include "host/vulkan/queue/timeline.h"

/// A point in the context's work: a serial of each queue.
struct clock {
    uint64_t serials[MAX_QUEUES];
};

static inline void clock_merge(struct clock *clock, const struct clock *other) {
    for (size_t i = 0; i < MAX_QUEUES; i++) clock->serials[i] = larger(clock->serials[i], other->serials[i]);
}

struct queue {
    VkQueue handle;
    VkSemaphore timeline;
    uint32_t index, family;
    struct batch batches[QUEUE_DEPTH];
    uint64_t batch_serials[QUEUE_DEPTH];
    size_t newest_batch;
    uint32_t batch_limit;
    uint64_t measured_from; ///< Earlier batches say nothing of how long today's commands take.
    enum command_kind last_kind;

    // The mutex of `struct queues` guards the rest, and the open batch, against the flusher.
    struct batch *open;
    uint64_t submitted;
    struct clock awaited, to_await; ///< By the batches that have been submitted, and by the next.
    struct loss_probe probe;
};

struct queues {
    struct queue all[MAX_QUEUES]; ///< Those that compute, and then those that only transfer.
    uint32_t count;
    struct clock recorded, completed; ///< All that there is, and what is known to be done.
    uint64_t drain_count;
    struct os_thread *flusher;
    struct vulkan_context *next_live;

    os_mutex mutex;
    bool flusher_running, stopping;
    VkResult failure; ///< Work has been lost, so everything fails from here on.
    const char *failed_call;
};

gpu_status queues_open(struct vulkan_context *context);
/// Also releases queues that failed to open.
void queues_close(struct vulkan_context *context);

/// Gives the batch to record one command into, after `after` and the barrier that it needs. Unless this fails,
/// queue_end follows.
gpu_status queue_begin(struct vulkan_context *context, struct queue *queue, const struct clock *after,
                       enum command_kind kind, struct batch **batch);
gpu_status queue_end(struct vulkan_context *context, struct queue *queue, uint64_t work);
/// Submits a batch that has been ended, and that starts with its own barrier.
gpu_status queue_submit(struct vulkan_context *context, struct queue *queue, const struct clock *after,
                        const struct batch *batch);
/// Goes back to short batches, because the commands that follow may take any time.
void queues_expect_new_work(struct vulkan_context *context);

/// Submits what is needed to reach `clock`.
gpu_status queues_flush(struct vulkan_context *context, const struct clock *clock);
/// Goes by what is known, and asks the device nothing.
bool queues_have_reached(const struct vulkan_context *context, const struct clock *clock);
gpu_status queues_poll(struct vulkan_context *context, const struct clock *clock, bool *done);
/// What the work wrote is then visible to the host.
gpu_status queues_wait(struct vulkan_context *context, struct clock clock);
/// These two give up the context's mutex while they wait, so that other threads can go on.
gpu_status queues_wait_unlocked(struct vulkan_context *context, struct clock clock);
gpu_status queues_drain(struct vulkan_context *context, struct clock clock);
/// Before something is destroyed: returns when nothing runs, even after a failure, and leaves the error message alone.
void queues_wait_idle(struct vulkan_context *context);
