#include "host/vulkan/queue/queue.h"

#include "host/vulkan/context.h"

#include <stdlib.h>

enum { FIRST_BATCH_COMMANDS = 8, FLUSHER_IDLE_PERIODS = 200 };

static const double BATCH_SECONDS = 0.01; // Far below the two seconds of the strictest watchdogs.
static const double FLUSHER_PERIOD_SECONDS = 200e-6;
static const double SPIN_SECONDS = 0.002;
static const uint64_t EXIT_WAIT_NANOSECONDS = 5000000000;

#define FOR_EACH_QUEUE(name, context) \
    for (struct queue *name = (context)->queues.all; name < (context)->queues.all + (context)->queues.count; name++)

// Submitting. These need the mutex.

static bool succeeded(struct queues *queues, const char *call, VkResult result) {
    if (result != VK_SUCCESS && queues->failure == VK_SUCCESS) {
        queues->failure = result;
        queues->failed_call = call;
    }
    return result == VK_SUCCESS;
}

static gpu_status health(const struct queues *queues) {
    if (queues->failure == VK_SUCCESS) return GPU_SUCCESS;
    (void)vulkan_fail(queues->failed_call, queues->failure);
    return fail_with_code(GPU_ERROR_DEVICE_LOST, queues->failure, "the device's work is lost: %s", gpu_error_message());
}

static void submit_commands(struct vulkan_context *context, struct queue *queue, VkCommandBuffer commands) {
    VkSemaphore timelines[MAX_QUEUES];
    VkPipelineStageFlags stages[MAX_QUEUES];
    uint64_t serials[MAX_QUEUES], serial = queue->submitted + 1;
    uint32_t count = 0;
    FOR_EACH_QUEUE(other, context) {
        uint64_t needed = queue->to_await.serials[other->index];
        if (needed > other->submitted) return; // That submit has failed, and this one would wait for ever.
        if (needed <= queue->awaited.serials[other->index]) continue;
        timelines[count] = other->timeline;
        stages[count] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        serials[count++] = needed;
    }
    queue->awaited = queue->to_await;
    VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = count,
                                            .pWaitSemaphoreValues = serials,
                                            .signalSemaphoreValueCount = 1,
                                            .pSignalSemaphoreValues = &serial};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &values,
                         .waitSemaphoreCount = count,
                         .pWaitSemaphores = timelines,
                         .pWaitDstStageMask = stages,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands,
                         .signalSemaphoreCount = 1,
                         .pSignalSemaphores = &queue->timeline};
    if (succeeded(&context->queues, "vkQueueSubmit", context->vk.QueueSubmit(queue->handle, 1, &info, VK_NULL_HANDLE)))
        queue->submitted = serial;
}

/// Submits the open batch, if there is one.
static void submit(struct vulkan_context *context, struct queue *queue) {
    const struct batch *batch = queue->open;
    queue->open = NULL;
    if (batch && succeeded(&context->queues, "vkEndCommandBuffer", batch_end(context, batch)))
        submit_commands(context, queue, batch->commands);
}

/// Makes the queue's next command wait for the other queues to reach `clock`.
static void order_after(struct vulkan_context *context, struct queue *queue, const struct clock *clock) {
    FOR_EACH_QUEUE(other, context) {
        uint64_t serial = clock->serials[other->index], *to_await = &queue->to_await.serials[other->index];
        if (other == queue || serial <= *to_await || serial <= context->queues.completed.serials[other->index])
            continue;
        if (serial > other->submitted) submit(context, other);
        submit(context, queue); // What is already recorded need not wait.
        *to_await = serial;
    }
}

// The flusher: a thread that submits a batch which the program has left open, so that work starts without a wait.
// It ends when it has had nothing to watch for a while.

static void run_flusher(void *data) {
    struct vulkan_context *context = data;
    struct queues *queues = &context->queues;
    struct clock watched = {0};
    int idle_periods = 0;
    for (bool running = true; running;) {
        os_sleep(FLUSHER_PERIOD_SECONDS);
        os_lock(&queues->mutex);
        idle_periods++;
        FOR_EACH_QUEUE(queue, context) {
            uint64_t open = queue->open ? queue->submitted + 1 : 0;
            if (open == watched.serials[queue->index] && !queues->stopping) submit(context, queue);
            watched.serials[queue->index] = open;
            if (open) idle_periods = 0;
        }
        running = queues->flusher_running = !queues->stopping && idle_periods < FLUSHER_IDLE_PERIODS;
        os_unlock(&queues->mutex);
    }
}

/// Needs the mutex. A flusher that has said that it is not running never takes it again.
static bool start_flusher(struct vulkan_context *context) {
    struct queues *queues = &context->queues;
    if (queues->stopping) return false;
    if (queues->flusher_running) return true;
    if (queues->flusher) os_join_thread(queues->flusher);
    queues->flusher = os_start_thread(run_flusher, context);
    return queues->flusher_running = queues->flusher != NULL;
}

/// From here on each command is submitted at once. Gives what has been.
static struct clock stop_flusher(struct vulkan_context *context) {
    struct queues *queues = &context->queues;
    struct clock submitted = {0};
    os_lock(&queues->mutex);
    queues->stopping = true;
    FOR_EACH_QUEUE(queue, context) submitted.serials[queue->index] = queue->submitted;
    struct os_thread *flusher = queues->flusher;
    queues->flusher = NULL;
    os_unlock(&queues->mutex);
    if (flusher) os_join_thread(flusher);
    return submitted;
}

/// `mutex` is that of the queues, or NULL if the caller holds it.
static VkResult block_until(struct vulkan_context *context, struct queue *queue, uint64_t serial, uint64_t nanoseconds,
                            os_mutex *mutex) {
    return timeline_wait(context, (struct timeline_wait){queue->handle, queue->timeline, &queue->probe, mutex}, serial,
                         nanoseconds);
}

// At exit, or when this library is unloaded, no thread of ours and no work may be left inside a driver that is about
// to tear itself down. Nothing is destroyed, so a later exit handler can still use its objects.
// Drivers and layers register destructors at any time, so an atexit handler may come too late: it is the fallback.

static os_mutex live_mutex = OS_MUTEX_INITIALIZER;
static struct vulkan_context *live_contexts;
static uint32_t live_generation;
static bool exit_handler_set, first_handler_set;

static void quiesce_live_contexts(void) {
    if (live_generation != os_fork_generation()) return;
    WITH_DEFAULT_FLOAT_MODES;
    os_lock(&live_mutex);
    for (struct vulkan_context *context = live_contexts; context; context = context->queues.next_live) {
        struct clock submitted = stop_flusher(context);
        FOR_EACH_QUEUE(queue, context)
            (void)block_until(context, queue, submitted.serials[queue->index], EXIT_WAIT_NANOSECONDS,
                              &context->queues.mutex);
    }
    live_contexts = NULL;
    os_unlock(&live_mutex);
}

static void quiesce_first(void *unused) {
    (void)unused;
    quiesce_live_contexts();
}

static void add_live_context(struct vulkan_context *context) {
    os_lock(&live_mutex);
    if (live_generation != os_fork_generation()) live_contexts = NULL;
    live_generation = os_fork_generation();
    if (!exit_handler_set) exit_handler_set = os_wait_at_exit(quiesce_live_contexts);
    if (!first_handler_set) first_handler_set = os_run_first_at_exit(quiesce_first);
    context->queues.next_live = live_contexts;
    live_contexts = context;
    os_unlock(&live_mutex);
}

static void remove_live_context(struct vulkan_context *context) {
    os_lock(&live_mutex);
    struct vulkan_context **link = &live_contexts;
    while (*link && *link != context) link = &(*link)->queues.next_live;
    if (*link) *link = context->queues.next_live;
    os_unlock(&live_mutex);
}

static gpu_status add_queue(struct vulkan_context *context, uint32_t family, uint32_t index_in_family) {
    struct queue *queue = &context->queues.all[context->queues.count];
    *queue = (struct queue){.index = context->queues.count, .family = family, .batch_limit = FIRST_BATCH_COMMANDS};
    for (size_t i = 0; i < QUEUE_DEPTH; i++) queue->batches[i].ring = queue->batches;
    context->vk.GetDeviceQueue(context->device, family, index_in_family, &queue->handle);
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    TRY(DEVICE_CALL(context, CreateSemaphore, &info, NULL, &queue->timeline));
    context->queues.count++;
    return GPU_SUCCESS;
}

gpu_status queues_open(struct vulkan_context *context) {
    const struct adapter *adapter = context->adapter;
    context->queues.mutex = (os_mutex)OS_MUTEX_INITIALIZER;
    for (uint32_t i = 0; i < context->compute_queues; i++) TRY(add_queue(context, adapter->queue_family, i));
    for (uint32_t i = 0; i < context->transfer_queues; i++) TRY(add_queue(context, adapter->transfer_family, i));
    add_live_context(context);
    return GPU_SUCCESS;
}

void queues_close(struct vulkan_context *context) {
    remove_live_context(context);
    stop_flusher(context);
    queues_wait_idle(context);
    FOR_EACH_QUEUE(queue, context) {
        for (size_t i = 0; i < QUEUE_DEPTH; i++) batch_destroy(context, &queue->batches[i]);
        loss_probe_destroy(context, &queue->probe);
        context->vk.DestroySemaphore(context->device, queue->timeline, NULL);
    }
}

// Waiting

gpu_status queues_flush(struct vulkan_context *context, const struct clock *clock) {
    os_lock(&context->queues.mutex);
    FOR_EACH_QUEUE(queue, context)
        if (clock->serials[queue->index] > queue->submitted) submit(context, queue);
    gpu_status status = health(&context->queues);
    os_unlock(&context->queues.mutex);
    return status;
}

bool queues_have_reached(const struct vulkan_context *context, const struct clock *clock) {
    for (size_t i = 0; i < context->queues.count; i++)
        if (clock->serials[i] > context->queues.completed.serials[i]) return false;
    return true;
}

static gpu_status check_wait(struct queues *queues, const char *call, VkResult result) {
    if (result == VK_SUCCESS) return GPU_SUCCESS;
    os_lock(&queues->mutex);
    succeeded(queues, call, result);
    gpu_status status = health(queues);
    os_unlock(&queues->mutex);
    return status;
}

static gpu_status read_timeline(struct vulkan_context *context, const struct queue *queue, uint64_t *reached) {
    uint64_t value = 0;
    VkResult result = context->vk.GetSemaphoreCounterValue(context->device, queue->timeline, &value);
    // A driver may release the waiters of a device that has faulted by raising every semaphore to the top.
    if (result == VK_SUCCESS && value == UINT64_MAX) result = VK_ERROR_DEVICE_LOST;
    TRY(check_wait(&context->queues, "vkGetSemaphoreCounterValue", result));
    *reached = value;
    return GPU_SUCCESS;
}

gpu_status queues_poll(struct vulkan_context *context, const struct clock *clock, bool *done) {
    TRY(queues_flush(context, clock));
    FOR_EACH_QUEUE(queue, context) {
        uint64_t *reached = &context->queues.completed.serials[queue->index];
        if (*reached < clock->serials[queue->index]) TRY(read_timeline(context, queue, reached));
    }
    *done = queues_have_reached(context, clock);
    return GPU_SUCCESS;
}

/// Needs neither mutex.
static gpu_status await(struct vulkan_context *context, struct queue *queue, uint64_t serial, uint64_t *reached) {
    if (*reached >= serial) return GPU_SUCCESS;
    // Waking from a sleep takes longer than a short kernel does. A software device needs the core for itself.
    if (!context->base.sleep_while_waiting && context->adapter->kind != GPU_DEVICE_SOFTWARE)
        for (double end = os_seconds() + SPIN_SECONDS; *reached < serial && os_seconds() < end;)
            TRY(read_timeline(context, queue, reached));
    if (*reached >= serial) return GPU_SUCCESS;
    TRY(check_wait(&context->queues, "vkWaitSemaphores",
                   block_until(context, queue, serial, UINT64_MAX, &context->queues.mutex)));
    return read_timeline(context, queue, reached);
}

static gpu_status wait_for_clock(struct vulkan_context *context, const struct clock *clock, bool unlocked) {
    TRY(queues_flush(context, clock));
    if (queues_have_reached(context, clock)) return GPU_SUCCESS;
    struct clock reached = context->queues.completed;
    gpu_status status = GPU_SUCCESS;
    if (unlocked) os_unlock(&context->mutex);
    FOR_EACH_QUEUE(queue, context)
        if (status == GPU_SUCCESS)
            status = await(context, queue, clock->serials[queue->index], &reached.serials[queue->index]);
    if (unlocked) os_lock(&context->mutex);
    clock_merge(&context->queues.completed, &reached);
    return status;
}

gpu_status queues_wait(struct vulkan_context *context, struct clock clock) {
    return wait_for_clock(context, &clock, false);
}

gpu_status queues_wait_unlocked(struct vulkan_context *context, struct clock clock) {
    return wait_for_clock(context, &clock, true);
}

void queues_expect_new_work(struct vulkan_context *context) {
    FOR_EACH_QUEUE(queue, context) {
        queue->batch_limit = FIRST_BATCH_COMMANDS;
        queue->measured_from = context->queues.recorded.serials[queue->index] + 1;
    }
}

gpu_status queues_drain(struct vulkan_context *context, struct clock clock) {
    queues_expect_new_work(context);
    context->queues.drain_count++;
    return queues_wait_unlocked(context, clock);
}

void queues_wait_idle(struct vulkan_context *context) {
    struct queues *queues = &context->queues;
    os_lock(&queues->mutex);
    FOR_EACH_QUEUE(queue, context) submit(context, queue);
    FOR_EACH_QUEUE(queue, context) {
        if (queues->completed.serials[queue->index] < queue->submitted &&
            !succeeded(queues, "vkWaitSemaphores", block_until(context, queue, queue->submitted, UINT64_MAX, NULL)))
            (void)context->vk.DeviceWaitIdle(context->device);
        queues->completed.serials[queue->index] = queue->submitted;
    }
    os_unlock(&queues->mutex);
}

// Recording

/// Waits until an old batch can be reused. The length of that wait shows how many commands fit in BATCH_SECONDS.
static gpu_status retire(struct vulkan_context *context, struct queue *queue, size_t slot) {
    struct clock end = {0};
    uint64_t serial = end.serials[queue->index] = queue->batch_serials[slot];
    if (serial == 0 || serial < queue->measured_from) return queues_wait(context, end);
    double start = os_seconds();
    TRY(queues_wait(context, end));
    double waited = os_seconds() - start, budget = BATCH_SECONDS * queue->batches[slot].command_count;
    uint32_t limit = (uint32_t)smaller(2 * (uint64_t)queue->batch_limit, MAX_BATCH_COMMANDS);
    queue->batch_limit = limit * waited > budget ? (uint32_t)(budget / waited) + 1 : limit;
    return GPU_SUCCESS;
}

gpu_status queue_begin(struct vulkan_context *context, struct queue *queue, const struct clock *after,
                       enum command_kind kind, struct batch **batch) {
    struct queues *queues = &context->queues;
    os_lock(&queues->mutex);
    order_after(context, queue, after);
    if (!queue->open) {
        os_unlock(&queues->mutex);
        size_t slot = (queue->newest_batch + 1) % QUEUE_DEPTH;
        TRY(retire(context, queue, slot));
        TRY(batch_begin(context, &queue->batches[slot], queue->family, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
        queue->newest_batch = slot;
        queue->batch_serials[slot] = ++queues->recorded.serials[queue->index];
        os_lock(&queues->mutex);
        queue->open = &queue->batches[slot];
    }
    *batch = queue->open;
    if (kind == COMMAND_NONE) return GPU_SUCCESS;
    batch_order(context, *batch, kind == COMMAND_COMPUTE && queue->last_kind == COMMAND_COMPUTE);
    queue->last_kind = kind;
    return GPU_SUCCESS;
}

gpu_status queue_end(struct vulkan_context *context, struct queue *queue, uint64_t work) {
    struct batch *batch = queue->open;
    // Only long copies go to a queue that cannot compute, so none is worth holding back.
    bool has_room = batch_count(batch, work) && batch->command_count < queue->batch_limit && !batch->only_transfers;
    if (!has_room || !start_flusher(context)) submit(context, queue);
    gpu_status status = health(&context->queues);
    os_unlock(&context->queues.mutex);
    return status;
}

gpu_status queue_submit(struct vulkan_context *context, struct queue *queue, const struct clock *after,
                        const struct batch *batch) {
    os_lock(&context->queues.mutex);
    submit(context, queue);
    order_after(context, queue, after);
    context->queues.recorded.serials[queue->index]++;
    queue->last_kind = COMMAND_TRANSFER;
    submit_commands(context, queue, batch->commands);
    gpu_status status = health(&context->queues);
    os_unlock(&context->queues.mutex);
    return status;
}
