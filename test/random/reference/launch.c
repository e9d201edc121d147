// usage: PROGRAM [reversed]
//
// A block's threads are coroutines. In each round every one runs until it waits, in ascending order or reversed. A
// program with no race prints the same either way.
#include "launch.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MAX_LAUNCHES = 4096, STACK_SIZE = 1 << 17, LEAST_WARP_SIZE = 8, GREATEST_WARP_SIZE = 64 };

static struct thread {
    ucontext_t context;
    enum { READY, WAITING, ENDED } state;
    enum scope scope;
    int site;
    bool took_part;
    char pending_offer[MAX_OFFER_SIZE], offer[MAX_OFFER_SIZE];
    char stack[STACK_SIZE];
} threads[MAX_BLOCK_SIZE];

struct position current;
static ucontext_t scheduler;
static const struct launch *launches[MAX_LAUNCHES], *running;
static size_t launch_count;
static bool is_reversed;

void add_launch(const struct launch *launch) {
    if (launch_count == MAX_LAUNCHES || launch->block > MAX_BLOCK_SIZE) errx(1, "no room for %s", launch->kernel);
    launches[launch_count++] = launch;
}

void rendezvous(enum scope scope, int site, const void *value, size_t size) {
    struct thread *self = &threads[current.thread];
    if (size > MAX_OFFER_SIZE) errx(1, "%s offers %zu bytes", running->kernel, size);
    memcpy(self->pending_offer, value, size);
    self->state = WAITING;
    self->scope = scope;
    self->site = site;
    swapcontext(&self->context, &scheduler);
}

bool read_offer(uint64_t thread, void *value, size_t size) {
    bool is_in_scope =
        threads[current.thread].scope == BLOCK || thread / current.warp_size == current.thread / current.warp_size;
    if (thread >= current.block_size || !is_in_scope || !threads[thread].took_part) return false;
    memcpy(value, threads[thread].offer, size);
    return true;
}

_Noreturn void end_thread(void) {
    threads[current.thread].state = ENDED;
    setcontext(&scheduler);
    abort();
}

static void *call_kernel(void *unused) {
    running->call();
    return unused;
}

static void run_thread(void) {
    pthread_t thread;
    if (!running->has_thread_locals)
        running->call();
    else if (pthread_create(&thread, NULL, call_kernel, NULL) != 0 || pthread_join(thread, NULL) != 0)
        errx(1, "cannot start a thread of %s", running->kernel);
    end_thread();
}

/// Lets `count` threads go on, if all those that live wait at one call of this scope. Returns whether it did.
static bool release(enum scope scope, uint32_t first, uint32_t count) {
    uint32_t end = first + count < current.block_size ? first + count : current.block_size;
    const struct thread *waiter = NULL;
    for (const struct thread *each = threads + first; each < threads + end; each++) {
        if (each->state == ENDED) continue;
        if (each->state != WAITING || each->scope != scope || (waiter && each->site != waiter->site)) return false;
        waiter = each;
    }
    for (struct thread *each = threads + first; each < threads + end; each++) {
        each->took_part = each->state == WAITING;
        if (each->took_part) each->state = READY;
        memcpy(each->offer, each->pending_offer, MAX_OFFER_SIZE);
    }
    return waiter;
}

/// Returns whether any thread is left.
static bool run_round(void) {
    bool any_waits = false;
    for (uint32_t i = 0; i < current.block_size; i++) {
        current.thread = is_reversed ? current.block_size - 1 - i : i;
        if (threads[current.thread].state == READY) swapcontext(&scheduler, &threads[current.thread].context);
        any_waits |= threads[current.thread].state == WAITING;
    }
    bool any_released = release(BLOCK, 0, current.block_size);
    for (uint32_t first = 0; first < current.block_size; first += current.warp_size)
        any_released |= release(WARP, first, current.warp_size);
    if (any_waits && !any_released) errx(1, "the threads of %s wait at different calls", running->kernel);
    return any_waits;
}

static void start_thread(struct thread *thread) {
    thread->state = READY;
    getcontext(&thread->context);
    thread->context.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = STACK_SIZE};
    makecontext(&thread->context, run_thread, 0);
}

static void print_heading(uint32_t warp_size) {
    printf("== %s grid=%u block=%u", running->kernel, running->grid, running->block);
    if (running->stack_size) printf(" stack=%u", running->stack_size);
    if (running->uses_warps) printf(" warp=%u", warp_size);
    for (size_t i = 0; i < MAX_ARGUMENTS && running->arguments[i].size; i++) {
        const uint8_t *bytes = running->arguments[i].bytes;
        fputs(i ? "," : " args=", stdout);
        for (size_t at = 0; at < running->arguments[i].size; at++) printf("%02x", bytes[at]);
    }
    putchar('\n');
}

static void run_grid(uint32_t warp_size) {
    print_heading(warp_size);
    current = (struct position){.block_size = running->block, .warp_size = warp_size};
    for (uint32_t i = 0; i < running->grid; i++) {
        current.block = is_reversed ? running->grid - 1 - i : i;
        for (uint32_t thread = 0; thread < running->block; thread++) start_thread(&threads[thread]);
        while (run_round()) continue;
    }
}

int main(int argc, char **argv) {
    is_reversed = argc > 1 && strcmp(argv[1], "reversed") == 0;
    for (size_t i = 0; i < launch_count; i++) {
        running = launches[i];
        uint32_t width = running->uses_warps ? LEAST_WARP_SIZE : GREATEST_WARP_SIZE;
        for (; width <= GREATEST_WARP_SIZE; width *= 2) run_grid(width);
    }
}
