#include "host/cpu/pool.h"

#ifdef TWIN_TRIPLE
#include "host/cpu/watch.h"
#include "host/os.h"

#include <dlfcn.h>
#include <stdlib.h>

/// The last helper usually ends sooner after the caller than a sleeping caller could wake.
#define SPIN_SECONDS 20e-6

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_offered, helpers_done;
    struct job *job;
    uint32_t vacancies; ///< How many more helpers may join the job.
    atomic_uint busy_count;
    bool closing;

    struct worker *own_worker;
    uint32_t helper_count, helper_limit;
    struct helper {
        struct pool *pool;
        struct worker *worker;
        os_thread *thread;
    } helpers[];
};

struct pool *pool_create(uint32_t size) {
    struct pool *pool = calloc(1, sizeof *pool + (size - 1) * sizeof *pool->helpers);
    struct worker *worker = worker_create();
    if (!pool || !worker) {
        free(pool);
        worker_destroy(worker);
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_offered, NULL);
    pthread_cond_init(&pool->helpers_done, NULL);
    pool->own_worker = worker;
    pool->helper_limit = size - 1;
    return pool;
}

void pool_destroy(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_offered);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->helper_count; i++) {
        os_join_thread(pool->helpers[i].thread);
        worker_destroy(pool->helpers[i].worker);
    }
    worker_destroy(pool->own_worker);
    pthread_cond_destroy(&pool->helpers_done);
    pthread_cond_destroy(&pool->work_offered);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/// Returns when the job has no more blocks to take.
static void run_blocks(struct worker *worker) {
    fiber_adopt_thread(&worker->scheduler);
    if (worker->job->cooperative)
        run_cooperatively(worker);
    else if (worker->job->gangs)
        run_gangs(worker);
    else
        run_rows(worker);
}

static void help(void *data) {
    const struct helper *helper = data;
    struct pool *pool = helper->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->vacancies == 0) {
            pthread_cond_wait(&pool->work_offered, &pool->lock);
            continue;
        }
        struct job *job = pool->job;
        pool->vacancies--;
        pool->busy_count++;
        pthread_mutex_unlock(&pool->lock);
        if (worker_prepare(helper->worker, job) == GPU_SUCCESS) watch_run(helper->worker, run_blocks);
        pthread_mutex_lock(&pool->lock);
        pool->vacancies = 0; // No block is left, or no memory to run one with.
        if (--pool->busy_count == 0) pthread_cond_signal(&pool->helpers_done);
    }
    pthread_mutex_unlock(&pool->lock);
}

/// A program may dlclose this library with a context still open, and must not take the helpers' code from under them.
static void keep_library_loaded(void) {
    static const char in_this_library = 0;
    Dl_info library;
    if (!dladdr(&in_this_library, &library)) return;
    void *handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (handle) dlclose(handle);
}

static void start_helpers(struct pool *pool, uint32_t count) {
    for (; pool->helper_count < count; pool->helper_count++) {
        if (pool->helper_count == 0) keep_library_loaded();
        struct helper *helper = &pool->helpers[pool->helper_count];
        *helper = (struct helper){.pool = pool, .worker = worker_create()};
        if (helper->worker) helper->thread = os_start_thread(help, helper);
        if (!helper->thread) {
            worker_destroy(helper->worker);
            return;
        }
    }
}

static void offer(struct pool *pool, struct job *job, uint32_t vacancies) {
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->vacancies = vacancies;
    pthread_mutex_unlock(&pool->lock);
    if (vacancies >= pool->helper_count)
        pthread_cond_broadcast(&pool->work_offered);
    else
        for (uint32_t i = 0; i < vacancies; i++) pthread_cond_signal(&pool->work_offered);
}

/// Helpers that have not woken by now are not waited for.
static void wait_for_helpers(struct pool *pool) {
    if (pool->busy_count > 0)
        for (double end = os_seconds() + SPIN_SECONDS; pool->busy_count > 0 && os_seconds() < end;) continue;
    pthread_mutex_lock(&pool->lock);
    pool->vacancies = 0;
    while (pool->busy_count > 0) pthread_cond_wait(&pool->helpers_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

gpu_status pool_run(struct pool *pool, struct job *job) {
    uint32_t vacancies = job->block_count <= pool->helper_limit ? (uint32_t)job->block_count - 1 : pool->helper_limit;
    job->worker_count = vacancies + 1;
    watch_adjust_job(job);
    TRY(worker_prepare(pool->own_worker, job));
    start_helpers(pool, vacancies);
    if (vacancies > 0) offer(pool, job, vacancies);
    watch_run(pool->own_worker, run_blocks);
    if (vacancies > 0) wait_for_helpers(pool);
    return GPU_SUCCESS;
}
#endif
