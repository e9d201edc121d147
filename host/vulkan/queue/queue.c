#include "host/vulkan/queue/queue.h"

#include "host/vulkan/context.h"

#include <stdlib.h>

enum {
    FIRST_BATCH_COMMANDS = 8,
    BATCH_DESCRIPTORS = 4 * MAX_BATCH_COMMANDS,
    FLUSHER_IDLE_PERIODS = 200,
};

static const double BATCH_SECONDS = 0.01; // Far below the two seconds of the strictest watchdogs.
static const double FLUSHER_PERIOD_SECONDS = 200e-6;
static const double SPIN_SECONDS = 0.002;
static const uint64_t EXIT_WAIT_NANOSECONDS = 5000000000;

static const VkAccessFlags COMPUTE_ACCESS = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
static const VkAccessFlags TRANSFER_ACCESS = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
static const VkAccessFlags ALL_WRITES = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
static const VkPipelineStageFlags BOTH_STAGES = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

// Recording and submitting. These need the mutex.

static void record_barrier(struct vulkan_context *context, VkPipelineStageFlags before, VkAccessFlags writes,
                           VkPipelineStageFlags after, VkAccessFlags accesses) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = writes, .dstAccessMask = accesses};
    context->vk.CmdPipelineBarrier(context->queue.open->commands, before, after, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void order_after_the_rest(struct vulkan_context *context, enum command_kind kind) {
    if (kind == COMMAND_NONE) return;
    if (kind == COMMAND_COMPUTE && context->queue.last_kind == COMMAND_COMPUTE)
        record_barrier(context, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, COMPUTE_ACCESS);
    else
        record_barrier(context, BOTH_STAGES, ALL_WRITES, BOTH_STAGES, COMPUTE_ACCESS | TRANSFER_ACCESS);
    context->queue.last_kind = kind;
}

static bool succeeded(struct queue *queue, const char *call, VkResult result) {
    if (result != VK_SUCCESS && queue->failure == VK_SUCCESS) {
        queue->failure = result;
        queue->failed_call = call;
    }
    return result == VK_SUCCESS;
}

static gpu_status health(const struct queue *queue) {
    if (queue->failure == VK_SUCCESS) return GPU_SUCCESS;
    (void)vulkan_fail(queue->failed_call, queue->failure);
    return fail_with_code(GPU_ERROR_DEVICE_LOST, queue->failure, "the device's work is lost: %s", gpu_error_message());
}

static void submit(struct vulkan_context *context) {
    struct queue *queue = &context->queue;
    if (!queue->open) return;
    record_barrier(context, BOTH_STAGES, ALL_WRITES, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    VkCommandBuffer commands = queue->open->commands;
    queue->open = NULL;
    uint64_t serial = queue->submitted + 1;
    VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .signalSemaphoreValueCount = 1,
                                            .pSignalSemaphoreValues = &serial};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &values,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands,
                         .signalSemaphoreCount = 1,
                         .pSignalSemaphores = &queue->timeline};
    if (succeeded(queue, "vkEndCommandBuffer", context->vk.EndCommandBuffer(commands)) &&
        succeeded(queue, "vkQueueSubmit", context->vk.QueueSubmit(queue->handle, 1, &info, VK_NULL_HANDLE)))
        queue->submitted = serial;
}

// The flusher: a thread that submits a batch which the program has left open, so that work starts without a wait.
// It ends when it has had nothing to watch for a while.

static void run_flusher(void *data) {
    struct vulkan_context *context = data;
    struct queue *queue = &context->queue;
    uint64_t watched = 0;
    int idle_periods = 0;
    for (bool running = true; running;) {
        os_sleep(FLUSHER_PERIOD_SECONDS);
        os_lock(&queue->mutex);
        uint64_t open = queue->open ? queue->submitted + 1 : 0;
        if (open == watched && !queue->stopping) submit(context);
        watched = open;
        idle_periods = open ? 0 : idle_periods + 1;
        running = queue->flusher_running = !queue->stopping && idle_periods < FLUSHER_IDLE_PERIODS;
        os_unlock(&queue->mutex);
    }
}

/// Needs the mutex. A flusher that has said that it is not running never takes it again.
static bool start_flusher(struct vulkan_context *context) {
    struct queue *queue = &context->queue;
    if (queue->stopping) return false;
    if (queue->flusher_running) return true;
    if (queue->flusher) os_join_thread(queue->flusher);
    queue->flusher = os_start_thread(run_flusher, context);
    return queue->flusher_running = queue->flusher != NULL;
}

/// From here on each command is submitted at once. Gives the last serial that was.
static uint64_t stop_flusher(struct vulkan_context *context) {
    struct queue *queue = &context->queue;
    os_lock(&queue->mutex);
    queue->stopping = true;
    uint64_t serial = queue->submitted;
    struct os_thread *flusher = queue->flusher;
    queue->flusher = NULL;
    os_unlock(&queue->mutex);
    if (flusher) os_join_thread(flusher);
    return serial;
}

/// `mutex` is the queue's, or NULL if the caller holds that.
static VkResult block_until(struct vulkan_context *context, uint64_t serial, uint64_t nanoseconds, os_mutex *mutex) {
    struct queue *queue = &context->queue;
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
    for (struct vulkan_context *context = live_contexts; context; context = context->queue.next_live)
        (void)block_until(context, stop_flusher(context), EXIT_WAIT_NANOSECONDS, &context->queue.mutex);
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
    if (!exit_handler_set) exit_handler_set = atexit(quiesce_live_contexts) == 0;
    if (!first_handler_set) first_handler_set = os_run_first_at_exit(quiesce_first);
    context->queue.next_live = live_contexts;
    live_contexts = context;
    os_unlock(&live_mutex);
}

static void remove_live_context(struct vulkan_context *context) {
    os_lock(&live_mutex);
    struct vulkan_context **link = &live_contexts;
    while (*link && *link != context) link = &(*link)->queue.next_live;
    if (*link) *link = context->queue.next_live;
    os_unlock(&live_mutex);
}

gpu_status queue_open(struct vulkan_context *context) {
    struct queue *queue = &context->queue;
    *queue = (struct queue){.mutex = OS_MUTEX_INITIALIZER, .batch_limit = FIRST_BATCH_COMMANDS};
    context->vk.GetDeviceQueue(context->device, context->adapter->queue_family, 0, &queue->handle);
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    TRY(DEVICE_CALL(context, CreateSemaphore, &info, NULL, &queue->timeline));
    add_live_context(context);
    return GPU_SUCCESS;
}

void queue_close(struct vulkan_context *context) {
    struct queue *queue = &context->queue;
    remove_live_context(context);
    stop_flusher(context);
    queue_wait_idle(context);
    for (size_t i = 0; i < QUEUE_DEPTH; i++) {
        context->vk.DestroyCommandPool(context->device, queue->batches[i].pool, NULL);
        context->vk.DestroyDescriptorPool(context->device, queue->batches[i].descriptors, NULL);
    }
    loss_probe_destroy(context, &queue->probe);
    context->vk.DestroySemaphore(context->device, queue->timeline, NULL);
}

// Waiting

uint64_t queue_serial(struct vulkan_context *context) {
    struct queue *queue = &context->queue;
    os_lock(&queue->mutex);
    uint64_t serial = queue->submitted + (queue->open != NULL);
    os_unlock(&queue->mutex);
    return serial;
}

static gpu_status submit_through(struct vulkan_context *context, uint64_t serial) {
    struct queue *queue = &context->queue;
    os_lock(&queue->mutex);
    if (serial > queue->submitted) submit(context);
    gpu_status status = health(queue);
    os_unlock(&queue->mutex);
    return status;
}

gpu_status queue_flush(struct vulkan_context *context) { return submit_through(context, UINT64_MAX); }

static gpu_status check_wait(struct queue *queue, const char *call, VkResult result) {
    if (result == VK_SUCCESS) return GPU_SUCCESS;
    os_lock(&queue->mutex);
    succeeded(queue, call, result);
    gpu_status status = health(queue);
    os_unlock(&queue->mutex);
    return status;
}

static gpu_status read_timeline(struct vulkan_context *context, uint64_t *reached) {
    struct queue *queue = &context->queue;
    VkResult result = context->vk.GetSemaphoreCounterValue(context->device, queue->timeline, reached);
    // A driver may release the waiters of a device that has faulted by raising every semaphore to the top.
    if (result == VK_SUCCESS && *reached == UINT64_MAX) result = VK_ERROR_DEVICE_LOST;
    return check_wait(queue, "vkGetSemaphoreCounterValue", result);
}

gpu_status queue_poll(struct vulkan_context *context, uint64_t serial, bool *done) {
    TRY(submit_through(context, serial));
    uint64_t reached = context->queue.completed;
    if (reached < serial) TRY(read_timeline(context, &reached));
    context->queue.completed = reached;
    *done = reached >= serial;
    return GPU_SUCCESS;
}

/// Needs neither mutex.
static gpu_status await(struct vulkan_context *context, uint64_t serial, uint64_t *reached) {
    // Waking from a sleep takes longer than a short kernel does. A software device needs the core for itself.
    if (!context->base.sleep_while_waiting && context->adapter->kind != GPU_DEVICE_SOFTWARE)
        for (double end = os_seconds() + SPIN_SECONDS; *reached < serial && os_seconds() < end;)
            TRY(read_timeline(context, reached));
    if (*reached >= serial) return GPU_SUCCESS;
    TRY(check_wait(&context->queue, "vkWaitSemaphores",
                   block_until(context, serial, UINT64_MAX, &context->queue.mutex)));
    return read_timeline(context, reached);
}

static gpu_status wait_for_serial(struct vulkan_context *context, uint64_t serial, bool unlocked) {
    struct queue *queue = &context->queue;
    TRY(submit_through(context, serial));
    uint64_t reached = queue->completed;
    if (reached >= serial) return GPU_SUCCESS;
    if (unlocked) os_unlock(&context->mutex);
    gpu_status status = await(context, serial, &reached);
    if (unlocked) os_lock(&context->mutex);
    if (status == GPU_SUCCESS) queue->completed = larger(queue->completed, reached);
    return status;
}

gpu_status queue_wait(struct vulkan_context *context, uint64_t serial) {
    return wait_for_serial(context, serial, false);
}

gpu_status queue_wait_unlocked(struct vulkan_context *context, uint64_t serial) {
    return wait_for_serial(context, serial, true);
}

void queue_expect_new_work(struct vulkan_context *context) {
    context->queue.batch_limit = FIRST_BATCH_COMMANDS;
    context->queue.measured_from = queue_serial(context) + 1;
}

gpu_status queue_drain(struct vulkan_context *context) {
    queue_expect_new_work(context);
    context->queue.drain_count++;
    return queue_wait_unlocked(context, queue_serial(context));
}

void queue_wait_idle(struct vulkan_context *context) {
    struct queue *queue = &context->queue;
    os_lock(&queue->mutex);
    submit(context);
    if (queue->completed < queue->submitted &&
        !succeeded(queue, "vkWaitSemaphores", block_until(context, queue->submitted, UINT64_MAX, NULL)))
        (void)context->vk.DeviceWaitIdle(context->device);
    queue->completed = queue->submitted;
    os_unlock(&queue->mutex);
}

// Opening a batch

/// Waits until an old batch can be reused. The length of that wait shows how many commands fit in BATCH_SECONDS.
static gpu_status retire(struct vulkan_context *context, const struct batch *batch, uint64_t serial) {
    struct queue *queue = &context->queue;
    if (serial < queue->measured_from) return queue_wait(context, serial);
    double start = os_seconds();
    TRY(queue_wait(context, serial));
    double waited = os_seconds() - start, budget = BATCH_SECONDS * batch->command_count;
    uint32_t limit = (uint32_t)smaller(2 * (uint64_t)queue->batch_limit, MAX_BATCH_COMMANDS);
    queue->batch_limit = limit * waited > budget ? (uint32_t)(budget / waited) + 1 : limit;
    return GPU_SUCCESS;
}

static gpu_status reset_batch(struct vulkan_context *context, struct batch *batch) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = context->adapter->queue_family};
    if (!batch->pool) TRY(DEVICE_CALL(context, CreateCommandPool, &pool, NULL, &batch->pool));
    VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = batch->pool, .commandBufferCount = 1};
    if (!batch->commands) TRY(DEVICE_CALL(context, AllocateCommandBuffers, &buffer, &batch->commands));
    TRY(DEVICE_CALL(context, ResetCommandPool, batch->pool, 0));
    if (batch->descriptor_count) TRY(DEVICE_CALL(context, ResetDescriptorPool, batch->descriptors, 0));
    *batch = (struct batch){.pool = batch->pool, .commands = batch->commands, .descriptors = batch->descriptors};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return vulkan_check("vkBeginCommandBuffer", context->vk.BeginCommandBuffer(batch->commands, &begin));
}

gpu_status queue_begin(struct vulkan_context *context, enum command_kind kind, struct batch **batch) {
    struct queue *queue = &context->queue;
    os_lock(&queue->mutex);
    if (!queue->open) {
        uint64_t serial = queue->submitted + 1;
        struct batch *next = &queue->batches[serial % QUEUE_DEPTH];
        gpu_status status = health(queue);
        os_unlock(&queue->mutex);
        TRY(status);
        if (serial > QUEUE_DEPTH) TRY(retire(context, next, serial - QUEUE_DEPTH));
        TRY(reset_batch(context, next));
        os_lock(&queue->mutex);
        queue->open = next;
    }
    order_after_the_rest(context, kind);
    *batch = queue->open;
    return GPU_SUCCESS;
}

gpu_status queue_end(struct vulkan_context *context, uint64_t work) {
    struct queue *queue = &context->queue;
    struct batch *batch = queue->open;
    batch->command_count++;
    batch->work += smaller(work, MAX_BATCH_WORK);
    bool full = batch->command_count >= queue->batch_limit || batch->work >= MAX_BATCH_WORK ||
                batch->descriptor_count + MAX_STORAGE_BINDINGS > BATCH_DESCRIPTORS ||
                batch->argument_bytes + MANIFEST_MAX_ARGUMENT_BYTES > BATCH_ARGUMENT_BYTES;
    if (full || !start_flusher(context)) submit(context);
    gpu_status status = health(queue);
    os_unlock(&queue->mutex);
    return status;
}

gpu_status queue_allocate_set(struct vulkan_context *context, VkDescriptorSetLayout layout, uint32_t binding_count,
                              VkDescriptorSet *set) {
    struct batch *batch = context->queue.open;
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BATCH_DESCRIPTORS};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = BATCH_DESCRIPTORS,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    if (!batch->descriptors) TRY(DEVICE_CALL(context, CreateDescriptorPool, &pool, NULL, &batch->descriptors));
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = batch->descriptors,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    batch->descriptor_count += binding_count;
    return DEVICE_CALL(context, AllocateDescriptorSets, &info, set);
}
