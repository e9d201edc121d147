// Runs a kernel that has been cut into regions. A block advances in rounds: each gang that is ready runs to its next
// barrier or warp call, and then the calls that all their threads have reached are completed.
#include "host/cpu/report.h"

#ifdef TWIN_TRIPLE
#include <string.h>

static struct gang_warp *warp_of(const struct twin_gang *gang) { return (struct gang_warp *)gang->warp; }

static const struct twin_point *point_of(const struct worker *worker, const struct twin_gang *gang) {
    return &worker->job->gangs->points[gang->state & ~TWIN_WAITING];
}

// Divergence

/// Starts a rendezvous or joins it. Returns false, after a report, if it is of another call.
static bool join(struct worker *worker, struct rendezvous *rendezvous, struct rendezvous own) {
    if (!rendezvous->site) *rendezvous = own;
    if (rendezvous->kind == own.kind && strcmp(rendezvous->site, own.site) == 0) return true;
    report_divergence(worker, own, *rendezvous);
    return false;
}

/// Where each lane of a warp waits, or NULL.
static void locate_lanes(const struct worker *worker, uint32_t warp, const struct twin_point **points) {
    const struct gangs *gangs = &worker->gangs;
    for (const struct twin_gang *gang = gangs->items; gang < gangs->items + gangs->count; gang++) {
        if (gang->state == TWIN_ENDED || warp_of(gang) != &gangs->warps[warp]) continue;
        for (uint32_t left = gang->mask; left; left &= left - 1)
            points[gang->lane + (uint32_t)__builtin_ctz(left)] = point_of(worker, gang);
    }
}

/// Some threads wait for each other in different calls. Going through them in order names the two that fibers would.
static void explain_divergence(struct worker *worker) {
    struct rendezvous barrier = {0};
    for (uint32_t warp = 0; warp < worker->gangs.warp_count; warp++) {
        const struct twin_point *points[TWIN_MAX_WARP_SIZE] = {0};
        locate_lanes(worker, warp, points);
        struct rendezvous warp_call = {0}, first_in_barrier = {0};
        for (uint32_t lane = 0; lane < worker->twin.warp_size; lane++) {
            if (!points[lane] || points[lane]->wait == TWIN_YIELD) continue;
            struct rendezvous own = {points[lane]->site, points[lane]->wait, warp * worker->twin.warp_size + lane};
            if (!join(worker, own.kind == TWIN_BARRIER ? &barrier : &warp_call, own)) return;
            if (own.kind == TWIN_BARRIER && !first_in_barrier.site) first_in_barrier = own;
        }
        if (warp_call.site && first_in_barrier.site) {
            report_divergence(worker, warp_call, first_in_barrier);
            return;
        }
    }
}

// Rounds

/// Notes in each warp what its gangs wait for. Returns false if some can never go on.
static bool survey_gangs(struct worker *worker) {
    const struct gangs *gangs = &worker->gangs;
    const struct twin_point *barrier = NULL;
    for (const struct twin_gang *gang = gangs->items, *end = gang + gangs->count; gang < end; gang++) {
        if (gang->state == TWIN_ENDED) continue;
        const struct twin_point *point = point_of(worker, gang);
        struct gang_warp *warp = warp_of(gang);
        if (point->wait == TWIN_YIELD) {
            warp->is_running = true;
        } else if (point->wait == TWIN_BARRIER) {
            if (warp->in_warp_call || (barrier && barrier->call != point->call)) return false;
            barrier = point;
            warp->in_barrier = true;
        } else {
            if (warp->in_barrier || (warp->in_warp_call && warp->call != point->call)) return false;
            warp->call = point->call;
            warp->in_warp_call |= (uint64_t)gang->mask << gang->lane;
        }
    }
    return true;
}

static void complete_warp_call(struct gang_warp *warp) {
    struct twin_warp *twin = &warp->twin;
    *twin = (struct twin_warp){.offers = warp->words[twin->offers == warp->words[0]],
                               .ballot = twin->votes,
                               .answers = twin->offers,
                               .present = warp->in_warp_call};
}

/// After a survey. Readies the gangs that have yielded, or whose warp call is complete; or if there are none, those at
/// the barrier. Returns whether any is left.
static bool release_gangs(struct worker *worker) {
    const struct gangs *gangs = &worker->gangs;
    struct gang_warp *warps_end = gangs->warps + gangs->warp_count;
    bool delays_barrier = false, is_any_left = false;
    for (struct gang_warp *warp = gangs->warps; warp < warps_end; warp++) {
        delays_barrier |= warp->in_warp_call || warp->is_running;
        if (warp->in_warp_call && !warp->is_running) complete_warp_call(warp);
    }
    for (struct twin_gang *gang = gangs->items, *end = gang + gangs->count; gang < end; gang++) {
        if (gang->state == TWIN_ENDED) continue;
        uint32_t wait = point_of(worker, gang)->wait;
        bool stays = wait == TWIN_BARRIER ? delays_barrier : wait != TWIN_YIELD && warp_of(gang)->is_running;
        if (!stays) gang->state &= ~TWIN_WAITING;
        is_any_left = true;
    }
    for (struct gang_warp *warp = gangs->warps; warp < warps_end; warp++) {
        warp->in_warp_call = 0;
        warp->in_barrier = warp->is_running = false;
    }
    return is_any_left;
}

/// The usual end of a round, when all the gangs have one state.
static bool release_together(struct worker *worker) {
    const struct gangs *gangs = &worker->gangs;
    if (gangs->items->state == TWIN_ENDED) return false;
    struct twin_gang *end = gangs->items + gangs->count;
    uint32_t wait = point_of(worker, gangs->items)->wait, state = gangs->items->state & ~TWIN_WAITING;
    for (struct twin_gang *gang = gangs->items; gang < end; gang++) gang->state = state;
    if (wait == TWIN_BARRIER || wait == TWIN_YIELD) return true;
    for (struct twin_gang *gang = gangs->items; gang < end; gang++)
        warp_of(gang)->in_warp_call |= (uint64_t)gang->mask << gang->lane;
    for (struct gang_warp *warp = gangs->warps; warp < gangs->warps + gangs->warp_count; warp++) {
        complete_warp_call(warp);
        warp->in_warp_call = 0;
    }
    return true;
}

/// Returns whether the block goes on.
static bool end_round(struct worker *worker) {
    const struct gangs *gangs = &worker->gangs;
    uint32_t differences = 0;
    for (uint32_t i = 1; i < gangs->count; i++) differences |= gangs->items[i].state ^ gangs->items->state;
    if (!differences) return release_together(worker);
    if (survey_gangs(worker)) return release_gangs(worker);
    explain_divergence(worker);
    gangs_reset_warps(gangs);
    return false;
}

static void run_block(struct worker *worker) {
    struct gangs *gangs = &worker->gangs;
    const struct twin_point *points = worker->job->gangs->points;
    const void *arguments = worker->job->launch->arguments;
    uint32_t whole = (uint32_t)((UINT64_C(1) << gangs->span) - 1);
    gangs->count = gangs->first_count;
    for (struct twin_gang *gang = gangs->items, *end = gang + gangs->count; gang < end; gang++) {
        gang->state = 0;
        gang->mask = whole;
    }
    do {
        for (struct twin_gang *gang = gangs->items, *end = gang + gangs->count; gang < end;)
            gang = gang->state & TWIN_WAITING ? gang + 1 : points[gang->state].run(&worker->twin, arguments, gang, end);
    } while (end_round(worker));
}

/// This runs in a fiber, which has a stack of a known size and the default rounding.
static void run_blocks(struct worker *worker) {
    while (worker_next_block(worker)) run_block(worker);
    worker->threads[0].finished = true;
    fiber_switch(&worker->threads[0].fiber, &worker->scheduler, 0);
}

void run_gangs(struct worker *worker) {
    static const struct twin_services services = {.split = gangs_split};
    worker->body = run_blocks;
    worker->twin.services = &services;
    worker->twin.stack_limit = worker->threads[0].stack_limit;
    worker_reset_thread(worker, 0);
    fiber_switch(&worker->scheduler, &worker->threads[0].fiber, 0);
}
#endif
