// Checks each side's result, and then times the two in turns, so that a change of clock or load falls on both.
#include "bench.h"
#include "bench_kernels.gpu.h"
#include "common/backends.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MIN_SAMPLES = 3, PART_SAMPLES = 5, MANY_PARTS = 16 };
enum { USUAL_SAMPLES = 21, MAX_SAMPLES = 301, MAX_REPEATS = 100000, SETTLING_MICROSECONDS = 20000 };
/// A sample repeats the work for this long, which hides the cost of the final wait. Where the host sets the pace, its
/// noise calls for many short samples instead.
#define SAMPLE_SECONDS 0.01
#define SHORT_SAMPLE_SECONDS 0.002
#define SECONDS_FOR_EACH_SIDE 1.0
/// Work that takes this long is run only once, for warming up would not show in it.
#define LONG_SECONDS 4.0

struct side {
    struct job *job;
    bool is_peer;
    gpu_function *kernels[MAX_KERNELS];
    const struct peer *peer; ///< Where the side does not run through cgpu.
    struct peer_call calls[MAX_KERNELS];

    size_t repeats, wanted, sample_count;
    double samples[MAX_SAMPLES];
};

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void peer_must(struct side *side, const char *error) {
    if (error) trial_fail(side->job->trial, "the peer: %s", error);
}

static void queue(struct side *side) {
    struct job *job = side->job;
    if (!side->peer && job->queue) {
        MUST(job, job->queue(job));
        return;
    }
    for (size_t i = 0; i < MAX_KERNELS && job->calls[i].name; i++) {
        const struct call *call = &job->calls[i];
        if (side->peer)
            peer_must(side, side->peer->queue(&side->calls[i]));
        else
            MUST(job, gpu_function_launch(side->kernels[i], call->config, call->args, call->arg_count));
    }
}

/// The seconds for each of `repeats` runs.
static double run(struct side *side, size_t repeats) {
    double start = now();
    for (size_t left = repeats; left > 0; left--) {
        queue(side);
        if (left > 1 && !side->job->waits_each_time) continue;
        if (side->peer)
            peer_must(side, side->peer->wait());
        else
            MUST(side->job, gpu_context_synchronize(side->job->context));
    }
    fflush(stdout);
    return (now() - start) / (double)repeats;
}

static void check(struct side *side) {
    if (side->job->check && !side->job->check(side->job, side->is_peer))
        trial_fail(side->job->trial, "%s result of %s is wrong", side->is_peer ? "the peer's" : "our",
                   side->job->calls[0].name);
}

/// Returns how long the run took.
static double run_and_check(struct side *side) {
    struct job *job = side->job;
    if (job->reset)
        job->reset(job);
    else
        job_fill_bits(job, job->output, OUTPUT_SEED);
    MUST(job, gpu_context_synchronize(job->context));
    double seconds = run(side, 1);
    check(side);
    return seconds;
}

/// Warms up, while finding how many repeats make a sample and how many samples there is time for.
static void plan(struct side *side, double first_seconds) {
    if (first_seconds > LONG_SECONDS) {
        side->samples[side->sample_count++] = first_seconds;
        return;
    }
    bool noisy = side->job->is_paced_by_host;
    double least = noisy ? SHORT_SAMPLE_SECONDS : SAMPLE_SECONDS, each;
    for (side->repeats = 1;; side->repeats *= 2) {
        each = run(side, side->repeats);
        // A single stall, as when the GPU turns from the peer's context to ours, must not pass for a long run.
        if (each * (double)side->repeats >= least) each = fmin(each, run(side, side->repeats));
        if (each * (double)side->repeats >= least || side->repeats >= MAX_REPEATS) break;
    }
    double affordable = side->job->trial->small ? 0 : SECONDS_FOR_EACH_SIDE / (each * (double)side->repeats);
    double most = noisy ? MAX_SAMPLES : side->job->part_count > MANY_PARTS ? PART_SAMPLES : USUAL_SAMPLES;
    side->wanted = (size_t)fmin(fmax(affordable, MIN_SAMPLES), most);
}

static void take_sample(struct side *side) {
    if (side->sample_count >= side->wanted) return;
    // The other side's threads spin for a while after their work, and this side's have gone to sleep.
    if (side->job->trial->row->backend == GPU_BACKEND_CPU) {
        usleep(SETTLING_MICROSECONDS);
        run(side, 1);
    }
    side->samples[side->sample_count++] = run(side, side->repeats);
}

static struct side own_side(struct job *job) {
    struct side side = {.job = job};
    for (size_t i = 0; i < MAX_KERNELS && job->calls[i].name && !job->queue; i++)
        MUST(job, gpu_module_function(job->kernel_module, job->calls[i].name, &side.kernels[i]));
    return side;
}

static struct job make_job(struct trial *trial, gpu_context *context, size_t part) {
    struct job job = {.trial = trial, .context = context, .part = part, .part_count = 1};
    job.module = job.kernel_module = job_load(&job, bench_kernels_image());
    trial->row->make(&job);
    return job;
}

/// Opens the trial's card again, through CUDA. Like the next two, it returns NULL or why there is no peer.
static const char *open_same_card(struct trial *trial) {
    if (trial->peer_context) return NULL;
    const uint8_t *uuid = gpu_device_get_properties(gpu_context_device(trial->context))->uuid;
    gpu_driver *driver;
    if (gpu_driver_open(GPU_BACKEND_CUDA, &driver) != GPU_SUCCESS) return gpu_error_message();
    gpu_context_desc desc = {0};
    for (size_t i = 0; !trial->peer_context && gpu_driver_device(driver, i, &desc.device) == GPU_SUCCESS; i++) {
        const gpu_device_properties *candidate = gpu_device_get_properties(desc.device);
        if (memcmp(candidate->uuid, uuid, sizeof candidate->uuid) != 0) continue;
        if (gpu_context_open(&desc, &trial->peer_context) != GPU_SUCCESS) break;
    }
    gpu_driver_close(driver);
    return trial->peer_context ? NULL : "CUDA does not run on this device";
}

static const char *load_shader(struct side *side) {
    struct job *job = side->job;
    char file[NOTE_SIZE];
    snprintf(file, sizeof file, "%s.spv", job->calls[0].name);
    if (access(peer_file(file), F_OK) != 0) return "the peer was not built";
    gpu_module *module;
    peer_open_shader_reader();
    if (gpu_module_load_file(job->context, peer_file(file), NULL, &module) != GPU_SUCCESS) return gpu_error_message();
    MUST(job, gpu_module_function(module, "main", &side->kernels[0]));
    return NULL;
}

/// `spare` becomes the side's job where that must be made again, on another backend.
static const char *enlist_peer(struct side *side, struct job *spare) {
    struct trial *trial = side->job->trial;
    enum peer_kind kind = trial->row->peer;
    const char *reason = NULL;
    if (trial->options->no_peers) return "peers are off";
    if (kind == PEER_GLSL) return load_shader(side);
    if (kind == PEER_OWN) {
        MUST(side->job, gpu_module_function(side->job->module, side->job->own_peer, &side->kernels[0]));
        return NULL;
    }
    if ((kind == PEER_CUDA || kind == PEER_CUDA_GPT2 || kind == PEER_OWN_CUDA) &&
        trial->row->backend != GPU_BACKEND_CUDA) {
        reason = open_same_card(trial);
        if (reason) return reason;
        *spare = make_job(trial, trial->peer_context, side->job->part);
        side->job = spare;
    }
    if (kind == PEER_OWN_CUDA) {
        *side = own_side(spare);
        return NULL;
    }
    side->peer = peer_open(kind, side->job->context, &reason);
    for (size_t i = 0; i < MAX_KERNELS && side->job->calls[i].name && !reason; i++) {
        side->calls[i] = peer_call_of(&side->job->calls[i]);
        reason = side->peer->prepare(&side->calls[i]);
    }
    return reason;
}

static void time_sides(struct side *ours, double our_first, struct side *theirs, double their_first) {
    if (theirs) plan(theirs, their_first);
    plan(ours, our_first);
    for (size_t round = 0; round < MAX_SAMPLES; round++) {
        if (theirs) take_sample(theirs);
        take_sample(ours);
    }
}

static gpu_status copy_by_driver(struct job *job) {
    return gpu_buffer_copy_async(job->output, job->inputs[0], job->n, NULL);
}

/// Bytes read and written in a second, by the faster of the driver's copy and a kernel's.
static double measure_bandwidth(struct trial *trial) {
    struct job by_kernel = {.trial = trial, .context = trial->context};
    by_kernel.module = by_kernel.kernel_module = job_load(&by_kernel, bench_kernels_image());
    by_kernel.n = trial->small ? 1 << 14 : 1 << 26;
    by_kernel.output = job_buffer(&by_kernel, GPU_ELEMENT(gpu_uint4), by_kernel.n);
    by_kernel.inputs[0] = job_buffer(&by_kernel, GPU_ELEMENT(gpu_uint4), by_kernel.n);
    job_fill_bits(&by_kernel, by_kernel.inputs[0], FIRST_SEED);
    job_add_call(&by_kernel, "copy_vectors", gpu_launch_linear(by_kernel.n, THREADS),
                 GPU_ARGS(by_kernel.output, by_kernel.inputs[0]));
    struct job by_driver = by_kernel;
    by_driver.queue = copy_by_driver;
    struct side first = own_side(&by_kernel), second = own_side(&by_driver);
    time_sides(&first, run(&first, 1), &second, run(&second, 1));
    double seconds = fmin(median(first.samples, first.sample_count), median(second.samples, second.sample_count));
    return 2.0 * sizeof(gpu_uint4) * by_kernel.n / seconds;
}

static void note_bandwidth(struct trial *trial, double bytes) {
    static double bandwidths[BACKEND_LIMIT];
    double *bandwidth = &bandwidths[trial->row->backend];
    if (*bandwidth == 0) {
        *bandwidth = measure_bandwidth(trial);
        trial_note(trial, "a copy moves %.0f GB/s", *bandwidth * 1e-9);
    }
    trial->bandwidth_share = bytes / trial->ours / *bandwidth;
}

/// A copy of the output. The caller frees.
static void *fetch_output(struct job *job) {
    size_t length = gpu_buffer_length(job->output);
    void *copy = malloc(length * gpu_buffer_element(job->output).size);
    if (!copy) trial_skip(job->trial, "the host is out of memory");
    gpu_status status = gpu_buffer_copy_to_host(job->output, copy, length);
    if (status == GPU_SUCCESS) return copy;
    free(copy);
    trial_give_up(job->trial, status);
}

static void *output_of_twin(const struct job *job) {
    struct trial *trial = job->trial;
    if (!trial->twin_context)
        trial_must(trial, gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_CPU}, &trial->twin_context));
    struct job twin = make_job(trial, trial->twin_context, job->part);
    struct side side = own_side(&twin);
    run_and_check(&side);
    void *output = fetch_output(&twin);
    job_free_buffers(&twin);
    return output;
}

/// A part that disagrees fails its row, but the other parts still run.
static void compare_outputs(struct job *job, struct job *peer_job) {
    void *theirs = peer_job ? fetch_output(peer_job) : output_of_twin(job);
    if (!job->agrees(job, job->trial->our_output, theirs)) {
        trial_note(job->trial, "%s gives another result", peer_job ? "the peer" : "the twin");
        job->trial->end = TRIAL_FAILED;
    }
    free(theirs);
}

static struct part race_job(struct job *job) {
    struct trial *trial = job->trial;
    struct job spare = {0};
    struct side ours = own_side(job), theirs = {.job = job, .is_peer = true};
    double our_first = run_and_check(&ours);
    free(trial->our_output);
    trial->our_output = NULL;
    if (job->agrees) trial->our_output = fetch_output(job);
    const char *absence = enlist_peer(&theirs, &spare);
    if (absence && !strstr(trial->note, absence)) trial_note(trial, "no peer: %s", absence);
    double their_first = absence ? 0 : run_and_check(&theirs);
    if (job->agrees) compare_outputs(job, absence ? NULL : theirs.job);
    time_sides(&ours, our_first, absence ? NULL : &theirs, their_first);
    if (job->checks_again) check(&ours);
    if (theirs.sample_count == 1) trial_note(trial, "the peer ran once");
    job_free_buffers(&spare);

    struct part part = {.ours = median(ours.samples, ours.sample_count),
                        .peer = absence ? 0 : median(theirs.samples, theirs.sample_count)};
    if (job->part_name) snprintf(part.name, sizeof part.name, "%s", job->part_name);
    return part;
}

void average_parts(struct trial *trial, size_t count) {
    if (!count) trial_skip(trial, "no part has '%s' in its name", trial->options->part);
    trial->ours = trial->peer = 1;
    for (size_t i = 0; i < count; i++) {
        trial->ours *= pow(trial->parts[i].ours, 1 / (double)count);
        trial->peer *= pow(trial->parts[i].peer, 1 / (double)count);
    }
    trial->ratio = trial->peer / trial->ours;
}

void race(struct trial *trial) {
    struct job job = {.part_count = 1};
    size_t count = 0;
    for (size_t part = 0; part < job.part_count; part++) {
        job = make_job(trial, trial->context, part);
        if (job.part_count > MAX_PARTS) trial_fail(trial, "the row has too many parts");
        if (job_is_wanted(&job)) trial->parts[count++] = race_job(&job);
        job_free_buffers(&job);
    }
    average_parts(trial, count);
    trial->part_count = job.part_count > 1 ? count : 0;
    // A CPU also reads what a copy overwrites, so there the copy is no yardstick.
    if (job.bytes > 0 && trial->row->backend != GPU_BACKEND_CPU) note_bandwidth(trial, job.bytes);
}
