#include "device/target.h"
#include "support.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_SIZE = 32 << 10, MAILBOX_SIZE = 8, TURNS_PER_INTERRUPTION = 200, MOST_HOST_THREADS = 64 };

struct lane {
    ucontext_t context;
    bool is_done;
    const void *group_call; ///< Where it waits for a group, or NULL.
    uint32_t group_key;
    uint64_t group;
    uint32_t mailbox[MAILBOX_SIZE], sent, received; ///< Shuffled values.
    char stack[STACK_SIZE];
};

static struct simulation current = {.warp_size = 1};
static struct lane *lanes, *running;
static ucontext_t scheduler;
static _Thread_local uint32_t thread_number;

static void yield(void) { swapcontext(&running->context, &scheduler); }

void simulator_preempt(void) {
    if (running && random_below(&current.seed, 3) == 0) yield();
}

static void run_lane(void) {
    current.body(thread_number);
    running->is_done = true;
}

static void prepare_lane(struct lane *lane) {
    getcontext(&lane->context);
    lane->context.uc_stack = (stack_t){.ss_sp = lane->stack, .ss_size = STACK_SIZE};
    lane->context.uc_link = &scheduler;
    makecontext(&lane->context, run_lane, 0);
}

/// Gives a turn to one lane or to each lane of a warp, which then tend to meet. Returns how many finished.
static uint32_t take_turn(void) {
    uint32_t first = (uint32_t)random_below(&current.seed, current.threads), end = first + 1, finished = 0;
    if (random_below(&current.seed, 8) == 0) {
        first -= first % current.warp_size;
        end = first + current.warp_size;
    }
    for (thread_number = first; thread_number < end && thread_number < current.threads; thread_number++) {
        if (lanes[thread_number].is_done) continue;
        running = &lanes[thread_number];
        swapcontext(&scheduler, &running->context);
        finished += running->is_done;
        running = NULL;
    }
    return finished;
}

void simulate(struct simulation simulation) {
    current = simulation;
    lanes = calloc(current.threads, sizeof *lanes);
    ck_assert_ptr_nonnull(lanes);
    for (uint32_t i = 0; i < current.threads; i++) prepare_lane(&lanes[i]);
    for (uint32_t finished = 0; finished < current.threads; finished += take_turn())
        if (current.interruption && random_below(&current.seed, TURNS_PER_INTERRUPTION) == 0) current.interruption();
    free(lanes);
}

static void *run_host_thread(void *number) {
    thread_number = (uint32_t)(uintptr_t)number;
    current.body(thread_number);
    return NULL;
}

void run_on_host_threads(thread_body *body, uint32_t threads) {
    pthread_t handles[MOST_HOST_THREADS];
    ck_assert_uint_le(threads, MOST_HOST_THREADS);
    current = (struct simulation){.body = body, .threads = threads, .warp_size = 1};
    for (uintptr_t i = 0; i < threads; i++) ck_assert(!pthread_create(&handles[i], NULL, run_host_thread, (void *)i));
    for (uint32_t i = 0; i < threads; i++) pthread_join(handles[i], NULL);
}

// The target layer

uint32_t __cgpu_target_lane_id(void) { return thread_number % current.warp_size; }
uint32_t gpu_flat_thread_idx(void) { return __cgpu_target_lane_id(); }
uint32_t __cgpu_target_block_idx(uint32_t axis) { return axis == GPU_X ? thread_number / current.warp_size : 0; }
uint32_t __cgpu_target_grid_dim(uint32_t axis) { return axis == GPU_X ? current.threads : 1; }
void gpu_fence_block(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void gpu_fence_device(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

void __cgpu_sync_threads(const char *site) { ck_assert_msg(!running, "%s: simulated threads have no barrier", site); }

uint64_t __cgpu_target_group(uint32_t key) {
    uint32_t own = __cgpu_target_lane_id();
    if (!running) return UINT64_C(1) << own;
    const void *call = __builtin_return_address(0);
    running->group_call = call;
    running->group_key = key;
    yield();
    if (!running->group_call) return running->group;
    struct lane *warp = running - own;
    uint64_t group = 0;
    for (uint32_t i = 0; i < current.warp_size && warp + i < lanes + current.threads; i++)
        group |= (uint64_t)(warp[i].group_call == call && warp[i].group_key == key) << i;
    for (uint64_t rest = group; rest; rest &= rest - 1) {
        warp[__builtin_ctzll(rest)].group_call = NULL;
        warp[__builtin_ctzll(rest)].group = group;
    }
    return group;
}

uint32_t __cgpu_target_group_shuffle(uint64_t group, uint32_t value, uint32_t lane) {
    if (!running) return value;
    for (uint64_t rest = lane == __cgpu_target_lane_id() ? group : 0; rest; rest &= rest - 1) {
        struct lane *member = running - lane + __builtin_ctzll(rest);
        member->mailbox[member->sent++ % MAILBOX_SIZE] = value;
    }
    while (running->received == running->sent) yield();
    return running->mailbox[running->received++ % MAILBOX_SIZE];
}

// Failures

bool is_checked;
jmp_buf *failure_handler;
gpu_failure_kind latest_failure;

bool __cgpu_is_checked(void) { return is_checked; }
bool __cgpu_links_heap_allocator(void) { return true; }
bool __cgpu_links_custom_allocator(void) { return true; }
bool __cgpu_replaces_malloc(void) { return false; }

void __cgpu_fail(gpu_failure_kind kind, const char *site, const char *message, uint64_t index, uint64_t length) {
    (void)site, (void)index, (void)length;
    if (!failure_handler) ck_abort_msg("the library failed: %s", message);
    latest_failure = kind;
    longjmp(*failure_handler, 1);
}

// The heap

static struct wire_control control;
struct wire_link __cgpu_link;

void start_heap(size_t size, size_t offset) {
    enum { DIRTY_BYTES = 1 << 20, DIRT = 0xa5 };
    static void *mapping;
    static size_t mapped_size;
    if (mapping) munmap(mapping, mapped_size);
    mapped_size = size + offset + 1;
    mapping = mmap(NULL, mapped_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(mapping != MAP_FAILED);
    // The host zeroes the header and no more.
    size_t header = heap_header_size(size), rest = size - header;
    memset((char *)mapping + offset + header, DIRT, rest < DIRTY_BYTES ? rest : DIRTY_BYTES);
    control = (struct wire_control){.heap = (uintptr_t)mapping + offset, .heap_size = size};
    __cgpu_link.control = (uintptr_t)&control;
}

struct heap_usage heap_usage(void) { return heap_usage_of((const void *)control.heap, control.heap_size); }

bool is_in_heap(const void *block, size_t size) {
    uintptr_t start = (uintptr_t)block;
    return start >= control.heap + heap_header_size(control.heap_size) &&
           start + size <= control.heap + control.heap_size;
}
