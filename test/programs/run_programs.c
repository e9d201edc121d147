// Runs folders of compiled programs on each device, and compares what they print with what they must.
// Opening a GPU is slow and a driver's compiler is slower, so several worker processes each run many programs.
#include "common/backends.h"
#include "test/programs/worker.h"
#include "test/support/backends.h"
#include "tools/cgpu/lavapipe.h"

#include <err.h>
#include <getopt.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, MAX_WORKERS = 256, JOBS_WORTH_A_WORKER = 8, DEFAULT_SECONDS = 120 };

static const char usage[] =
    "usage: run-programs [OPTION]... FOLDER...\n"
    "Runs each NAME.VARIANT.gpu in the folders, and compares what it prints with NAME.expected.\n\n"
    "  --backend NAME      only cuda, hip, vulkan or cpu; by default each that has a device\n"
    "  --jobs N            worker processes; by default up to one for each core\n"
    "  --seconds N         the time limit for each load and each launch; by default 120\n"
    "  --stack-size BYTES  for each thread's recursion, as in 65536 or 64K\n"
    "  --help              show this text\n\n"
    "CGPU_BACKEND and CGPU_REQUIRE apply. The exit status is 1 after a failure, and 77 if there is no device.\n";

struct options {
    gpu_backend backend;
    size_t worker_count, seconds, stack_size;
};

/// The workers of one backend. It lies in shared memory.
struct pool {
    struct queue queue;
    pid_t processes[MAX_WORKERS];
    struct progress progress[MAX_WORKERS];
};

static size_t read_number(const char *option, const char *text, size_t most) {
    char *end;
    size_t number = strtoull(text, &end, 10);
    int shift = *end == 'K' ? 10 : *end == 'M' ? 20 : 0;
    if (number == 0 || number > most >> shift || end[shift != 0])
        errx(EXIT_USAGE, "%s takes a number from 1 to %zu, and got '%s'", option, most, text);
    return number << shift;
}

static struct options read_options(int argc, char **argv) {
    static const struct option known[] = {
        {"backend", required_argument, NULL, 'b'}, {"jobs", required_argument, NULL, 'j'},
        {"seconds", required_argument, NULL, 't'}, {"stack-size", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct options options = {.seconds = DEFAULT_SECONDS};
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (letter) {
        case 'b':
            if (gpu_backend_from_name(optarg, &options.backend) != GPU_SUCCESS)
                errx(EXIT_USAGE, "%s", gpu_error_message());
            break;
        case 'j': options.worker_count = read_number("--jobs", optarg, MAX_WORKERS); break;
        case 't': options.seconds = read_number("--seconds", optarg, INT32_MAX); break;
        case 's': options.stack_size = read_number("--stack-size", optarg, INT32_MAX); break;
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: errx(EXIT_USAGE, "try --help");
        }
    }
    if (optind == argc) errx(EXIT_USAGE, "no folder was given; try --help");
    return options;
}

static bool names_warp_size(const struct bundle *bundle, uint32_t warp_size) {
    for (size_t i = 0; i < bundle->section_count; i++)
        if (bundle->sections[i].warp_size == warp_size) return true;
    return false;
}

static void add_jobs(struct queue *queue, const struct bundle *bundle) {
    if (queue->backend != GPU_BACKEND_CPU) {
        *APPEND(queue->jobs, queue->job_count) = (struct job){bundle, 0};
        return;
    }
    for (uint32_t width = TWIN_NARROWEST_WARP; width <= TWIN_WIDEST_WARP; width *= 2)
        if (width == TWIN_USUAL_WARP || names_warp_size(bundle, width))
            *APPEND(queue->jobs, queue->job_count) = (struct job){bundle, width};
}

static void start_worker(struct pool *pool, size_t index) {
    pid_t process = fork();
    if (process < 0) err(EXIT_FAILURE, "cannot start a worker");
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        work(&pool->queue, &pool->progress[index]);
    }
    pool->processes[index] = process;
}

/// Reports a worker that ended in the middle of its work. True if another should take over from `progress`.
static bool recover(struct queue *queue, struct progress *progress, int status) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        report_failure(queue, progress, "no end after %u s", queue->time_limit);
    else if (WIFSIGNALED(status))
        report_failure(queue, progress, "the process crashed: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != EXIT_DEVICE_LOST)
        report_failure(queue, progress, "the process ended with status %d", WEXITSTATUS(status));
    if (!progress->job) return false;
    const struct bundle *bundle = progress->job->bundle;
    if (progress->section) progress->section++;
    if (!progress->section || progress->section == bundle->sections + bundle->section_count) progress->job = NULL;
    return true;
}

/// A worker must have enough jobs to be worth opening the GPU for.
static size_t choose_worker_count(size_t job_count) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) err(EXIT_FAILURE, "cannot count the cores");
    return MIN(MIN((size_t)CPU_COUNT(&cores), MAX_WORKERS), howmany(job_count, JOBS_WORTH_A_WORKER));
}

static void run_workers(struct pool *pool, size_t count) {
    for (size_t i = 0; i < count; i++) start_worker(pool, i);
    int status;
    for (pid_t process; (process = wait(&status)) > 0;) {
        size_t index = 0;
        while (index < count && pool->processes[index] != process) index++;
        if (index == count || status == 0) continue;
        struct progress *progress = &pool->progress[index];
        if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_DEVICE && !progress->job) {
            if (pool->queue.next_job > 0) report_failure(&pool->queue, progress, "%s", progress->device);
        } else if (recover(&pool->queue, progress, status)) {
            start_worker(pool, index);
        }
    }
}

static int summarize(const struct queue *queue, const char *device) {
    const char *backend = gpu_backend_name(queue->backend);
    if (queue->next_job == 0 && queue->failed == 0) {
        bool is_required = backend_is_required(queue->backend);
        printf("%s: %s: %s\n", is_required ? "FAILED: CGPU_REQUIRE names a missing backend" : "skipped", backend,
               device);
        return is_required ? EXIT_FAILURE : EXIT_NO_DEVICE;
    }
    if (queue->passed == 0 && queue->failed == 0) printf("FAILED: nothing ran\n");
    printf("%s: %s: %zu passed, %zu failed, %zu skipped\n", backend, device, (size_t)queue->passed,
           (size_t)queue->failed, (size_t)queue->skipped);
    return queue->passed > 0 && queue->failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_backend(gpu_backend backend, const struct options *options, const struct bundle_list *bundles) {
    struct pool *pool = mmap(NULL, sizeof *pool, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pool == MAP_FAILED) err(EXIT_FAILURE, "cannot share memory with the workers");
    struct queue *queue = &pool->queue;
    *queue = (struct queue){backend, options->stack_size, .time_limit = (unsigned)options->seconds};
    for (size_t i = 0; i < bundles->count; i++) add_jobs(queue, &bundles->items[i]);
    run_workers(pool, options->worker_count ? MIN(options->worker_count, queue->job_count)
                                            : choose_worker_count(queue->job_count));
    int status = summarize(queue, pool->progress[0].device);
    free(queue->jobs);
    munmap(pool, sizeof *pool);
    return status;
}

int main(int argc, char **argv) {
    struct options options = read_options(argc, argv);
    static struct bundle_list bundles;
    for (int i = optind; i < argc; i++) read_program_folder(argv[i], &bundles);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    lavapipe_offer(LAVAPIPE_FOLDER);

    int status = EXIT_NO_DEVICE;
    for (size_t row = 0; row < BACKEND_COUNT; row++) {
        gpu_backend backend = gpu_backend_at(row);
        if (options.backend != GPU_BACKEND_ANY && options.backend != backend) continue;
        if (!backend_is_selected(backend)) continue;
        int outcome = run_backend(backend, &options, &bundles);
        if (status == EXIT_NO_DEVICE || outcome == EXIT_FAILURE) status = outcome;
    }
    return status;
}
