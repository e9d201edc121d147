// Runs a kernel with barriers or warp calls: each thread of a block is a fiber, which runs until it must wait and then
// resumes the next one itself. A warp's lanes take turns, in order, until all have ended or reached a barrier.
#include "host/cpu/report.h"

#ifdef TWIN_TRIPLE
#include <string.h>

enum {
    /// A warp yields after this many warp calls, since it may be polling for what another will do.
    ROUNDS_IN_A_TURN = 64,
};

static struct warp *running_warp(struct worker *worker) {
    return &worker->warps[worker->running >> worker->warp_shift];
}

static uint32_t running_lane(const struct worker *worker) { return worker->running & (worker->twin.warp_size - 1); }

static uint32_t first_thread(const struct worker *worker, const struct warp *warp, uint64_t lanes) {
    return ((uint32_t)(warp - worker->warps) << worker->warp_shift) + (uint32_t)__builtin_ctzll(lanes);
}

// Choosing the next thread

static void answer_lanes(struct worker *worker, const struct warp *warp) {
    struct thread *lanes = &worker->threads[first_thread(worker, warp, 1)];
    for (uint64_t left = warp->in_warp_call; left; left &= left - 1) {
        struct thread *own = &lanes[__builtin_ctzll(left)];
        if (warp->rendezvous.kind == TWIN_VOTE)
            own->answer = warp->votes;
        else
            own->answer = warp->in_warp_call >> own->source_lane & 1 ? lanes[own->source_lane].offered : own->offered;
    }
}

/// No lane is ready. Returns false if some wait in a barrier, which those in the warp call can never reach.
static bool complete_warp_call(struct worker *worker, struct warp *warp) {
    if (warp->in_barrier) {
        struct rendezvous barrier = {worker->barrier.site, TWIN_BARRIER, first_thread(worker, warp, warp->in_barrier)};
        report_divergence(worker, warp->rendezvous, barrier);
        return false;
    }
    answer_lanes(worker, warp);
    warp->ready = warp->in_warp_call;
    warp->in_warp_call = warp->votes = 0;
    warp->rendezvous.site = NULL;
    warp->round++;
    if (worker->job->declare) races_note_warp_call(&worker->races, (uint32_t)(warp - worker->warps));
    return true;
}

static void complete_barrier(struct worker *worker) {
    for (struct warp *warp = worker->warps; warp < worker->warps + worker->warp_count; warp++) {
        warp->ready = warp->in_barrier;
        warp->in_barrier = 0;
    }
    worker->barrier.site = NULL;
    if (worker->job->declare) races_note_barrier(&worker->races);
}

/// The first warp that has a ready lane, going round from number `start`; or NULL.
static struct warp *find_ready_warp(struct worker *worker, uint32_t start) {
    for (uint32_t i = 0; i < worker->warp_count; i++) {
        struct warp *warp = &worker->warps[(start + i) % worker->warp_count];
        if (warp->ready) return warp;
    }
    return NULL;
}

/// No lane of `warp` is ready. Returns NULL when the block has ended or cannot go on.
static struct warp *choose_warp(struct worker *worker, struct warp *warp) {
    if (warp->in_warp_call) {
        if (!complete_warp_call(worker, warp)) return NULL;
        if (warp->round % ROUNDS_IN_A_TURN != 0) return warp;
    }
    struct warp *ready = find_ready_warp(worker, (uint32_t)(warp - worker->warps) + 1);
    if (ready || !worker->barrier.site) return ready;
    complete_barrier(worker);
    return find_ready_warp(worker, 0);
}

/// Makes the first ready lane of `warp` the running thread.
static struct thread *take_lane(struct worker *worker, struct warp *warp) {
    worker->running = first_thread(worker, warp, warp->ready);
    warp->ready &= warp->ready - 1;
    struct thread *thread = &worker->threads[worker->running];
    memcpy(worker->twin.thread_idx, thread->index, sizeof thread->index);
    worker->twin.stack_limit = thread->stack_limit;
    return thread;
}

/// This is apart from yield, whose usual case then needs no frame.
__attribute__((noinline)) static uint64_t leave_warp(struct worker *worker, struct warp *warp, struct thread *own) {
    warp = choose_warp(worker, warp);
    if (!warp) return fiber_switch(&own->fiber, &worker->scheduler, 0);
    struct thread *next = take_lane(worker, warp);
    return next == own ? own->answer : fiber_switch(&own->fiber, &next->fiber, next->answer);
}

/// The running thread is now waiting, or has ended. This gives its answer, when it is ready again and has its turn.
static inline uint64_t yield(struct worker *worker) {
    struct thread *own = &worker->threads[worker->running];
    struct warp *warp = running_warp(worker);
    if (!warp->ready) return leave_warp(worker, warp, own);
    struct thread *next = take_lane(worker, warp);
    return fiber_switch(&own->fiber, &next->fiber, next->answer);
}

// The services

/// Starts a rendezvous, or joins one whose site is an equal string at another address. If it is another call, the block
/// ends.
__attribute__((noinline)) static void check_rendezvous(struct worker *worker, struct rendezvous *rendezvous,
                                                       enum twin_wait kind, const char *site) {
    struct rendezvous own = {site, kind, worker->running};
    if (!rendezvous->site) {
        *rendezvous = own;
    } else if (rendezvous->kind != kind || strcmp(rendezvous->site, site) != 0) {
        report_divergence(worker, own, *rendezvous);
        fiber_switch(&worker->threads[worker->running].fiber, &worker->scheduler, 0);
    }
}

/// Adds the running thread to `rendezvous` and to `waiting`, and waits.
static inline uint64_t arrive(struct worker *worker, struct rendezvous *rendezvous, uint64_t *waiting,
                              enum twin_wait kind, const char *site) {
    if (rendezvous->site != site || rendezvous->kind != kind) check_rendezvous(worker, rendezvous, kind, site);
    *waiting |= UINT64_C(1) << running_lane(worker);
    return yield(worker);
}

static void barrier(struct twin_worker *twin, const char *site) {
    struct worker *worker = worker_of(twin);
    arrive(worker, &worker->barrier, &running_warp(worker)->in_barrier, TWIN_BARRIER, site);
}

static uint64_t ballot(struct twin_worker *twin, uint32_t vote, const char *site) {
    struct worker *worker = worker_of(twin);
    struct warp *warp = running_warp(worker);
    warp->votes |= (uint64_t)(vote != 0) << running_lane(worker);
    return arrive(worker, &warp->rendezvous, &warp->in_warp_call, TWIN_VOTE, site);
}

static uint64_t shuffle(struct twin_worker *twin, uint32_t value, uint32_t lane, const char *site) {
    struct worker *worker = worker_of(twin);
    struct warp *warp = running_warp(worker);
    struct thread *own = &worker->threads[worker->running];
    own->offered = value;
    own->source_lane = lane;
    return arrive(worker, &warp->rendezvous, &warp->in_warp_call, TWIN_SHUFFLE, site);
}

static void stop(struct twin_worker *twin) { yield(worker_of(twin)); }

// Blocks

static void run_thread(struct worker *worker) {
    worker->job->run(&worker->twin, worker->job->launch->arguments, 1);
    worker->threads[worker->running].finished = true;
    yield(worker);
}

static void run_block(struct worker *worker) {
    for (uint32_t i = 0; i < worker->warp_count; i++) {
        uint32_t left = worker->thread_count - (i << worker->warp_shift);
        uint32_t lanes = left < worker->twin.warp_size ? left : worker->twin.warp_size;
        worker->warps[i] = (struct warp){.ready = UINT64_MAX >> (TWIN_MAX_WARP_SIZE - lanes)};
    }
    for (uint32_t i = 0; i < worker->thread_count; i++) worker_reset_thread(worker, i);
    worker->barrier.site = NULL;
    fiber_switch(&worker->scheduler, &take_lane(worker, worker->warps)->fiber, 0);
}

void run_cooperatively(struct worker *worker) {
    static const struct twin_services services = {
        .barrier = barrier, .ballot = ballot, .shuffle = shuffle, .stop = stop, .access = races_access};
    worker->body = run_thread;
    worker->twin.services = &services;
    worker->warp_shift = (uint32_t)__builtin_ctz(worker->twin.warp_size);
    worker->warp_count = (worker->thread_count + worker->twin.warp_size - 1) >> worker->warp_shift;
    while (worker_next_block(worker)) run_block(worker);
}
#endif
