// What the parts of the benchmark share.
#pragma once

#include "kernels/shapes.h"
#include "peers/peer.h"
#include "workloads/description.h"

#include <gpu/algorithms.h>
#include <setjmp.h>
#include <stdio.h>

enum { NOTE_SIZE = 512, NAME_SIZE = 32, MAX_KERNELS = 2, MAX_PARTS = 128, MAX_MODULES = 8, MAX_BUFFERS = 16 };
enum { MAX_STREAMS = 4 };

struct options {
    bool tsv, quick, no_peers;
    const char *part; ///< Text that the name of each part to run must contain, or NULL.
};

enum peer_kind {
    PEER_NONE,
    PEER_OWN,      ///< Another of our kernels.
    PEER_OWN_CUDA, ///< The same kernel, through our cuda backend.
    PEER_GLSL,
    PEER_CUDA,
    PEER_CUDA_GPT2,
    PEER_OPENMP,
    PEER_OPENCL,
    PEER_VULKAN,
    PEER_PYTORCH,
    PEER_COMPILER, ///< Such a row needs no device.
    PEER_KIND_COUNT,
};

struct trial;
struct job;
struct model;

struct row {
    const char *name;
    gpu_backend backend;
    double floor; ///< The least ratio that the project accepts, or 0.
    enum peer_kind peer;
    const char *peer_name;
    /// Sets up the work. A row of several parts reports their geometric mean.
    void (*make)(struct job *job);
    /// For a row that is not just a race of those jobs.
    void (*measure)(struct trial *trial);
};
extern const struct row rows[];
extern const size_t row_count;

/// The two times of one part of a row. Without a peer, the second is 0.
struct part {
    char name[NAME_SIZE];
    double ours, peer;
};

/// One run of one row. A figure that it lacks is 0.
struct trial {
    const struct options *options;
    const struct row *row;
    gpu_context *context;
    gpu_context *peer_context, *twin_context; ///< For a peer on another backend, and for a reference.
    struct loaded {
        gpu_context *context;
        const void *image;
        gpu_module *module;
    } modules[MAX_MODULES];
    gpu_algorithms *algorithms;
    struct model *models[2]; ///< From malloc: the row's GPT-2, and the twin's.
    void *our_output;        ///< A copy, for the job to compare.
    void *pageable;          ///< From malloc, for the jobs.
    bool small;              ///< Whether to shrink the work: on request, and on a GPU that is only software.
    char device[NOTE_SIZE];

    enum { TRIAL_DONE, TRIAL_SKIPPED, TRIAL_FAILED } end;
    double ours, peer; ///< In seconds.
    double ratio, bandwidth_share;
    char note[NOTE_SIZE];
    struct part parts[MAX_PARTS]; ///< Only for a row of several.
    size_t part_count;
    jmp_buf exit;
};

/// A kernel that both sides have, or a library routine.
struct call {
    const char *name;
    gpu_launch_config config;
    gpu_arg args[PEER_MAX_ARGUMENTS];
    size_t arg_count;
};

/// The work of a row, which each side does in turn.
struct job {
    struct trial *trial;
    gpu_context *context;
    size_t part, part_count;
    const char *part_name;

    gpu_module *module,
        *kernel_module; ///< The first makes inputs. The second has the calls, and is the same by default.
    struct call calls[MAX_KERNELS];
    const char *own_peer;                 ///< For PEER_OWN, the kernel that takes the first call's place.
    gpu_status (*queue)(struct job *job); ///< Our side, where that is not a launch of the calls.
    bool waits_each_time, is_paced_by_host;
    double bytes; ///< The least that must move, where bandwidth is the limit.

    /// Spoils the output before a checked run. By default it is filled with random bits.
    void (*reset)(struct job *job);
    bool (*check)(struct job *job, bool of_peer);
    /// In place of `check`, where the host has no reference: compares our output with the peer's, or else the twin's.
    bool (*agrees)(struct job *job, const void *ours, const void *theirs);
    bool checks_again; ///< Repeating the work changes nothing, so it is also checked after the timing.

    // For those functions' own use.
    gpu_buffer *output, *inputs[2];
    uint32_t n;
    void *host[2];
    gpu_stream *streams[MAX_STREAMS];
    gpu_graph *graph;
    gpu_gemm_desc gemm;
    struct workload workload;

    gpu_buffer *buffers[MAX_BUFFERS];
    size_t buffer_count;
};

// trial.c

/// Fills in everything after `options` and `row`.
void trial_run(struct trial *trial);
/// Each ends the trial, from any depth.
__attribute__((format(printf, 2, 3))) _Noreturn void trial_skip(struct trial *trial, const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void trial_fail(struct trial *trial, const char *format, ...);
/// Likewise, after a call into cgpu that failed.
_Noreturn void trial_give_up(struct trial *trial, gpu_status status);
static inline void trial_must(struct trial *trial, gpu_status status) {
    if (status != GPU_SUCCESS) trial_give_up(trial, status);
}
#define MUST(job, call) trial_must((job)->trial, call)
__attribute__((format(printf, 2, 3))) void trial_note(struct trial *trial, const char *format, ...);

// race.c

double now(void);
/// Reorders `values`.
double median(double *values, size_t count);
/// Checks both sides of the row's jobs, and times them.
void race(struct trial *trial);
/// Gives the trial the geometric means of its first `count` parts, and their ratio.
void average_parts(struct trial *trial, size_t count);

// process.c

struct process_times {
    bool started, succeeded;
    double until_answer, processor; ///< In seconds. The second includes the process's children.
};
/// Runs a program to its end, and reads `size` bytes of its output. `words` ends with NULL, as does `settings`, which
/// adds to the environment and may be NULL.
struct process_times process_run(const char *const *words, const char *const *settings, void *answer, size_t size);

// peers.c

/// The path of one of the peers' files. It is valid until the next call.
const char *peer_file(const char *name);
/// Loads a peer once for the process. Gives NULL and the reason where it cannot.
const struct peer *peer_open(enum peer_kind kind, gpu_context *context, const char **reason);
/// cgpu reads a GLSL kernel's interface with SPIRV-Cross. This loads the copy that travels with the peers, if any.
void peer_open_shader_reader(void);
struct peer_call peer_call_of(const struct call *call);

// job.c. All that these make belongs to the job's context.

enum { OUTPUT_SEED = 1, FIRST_SEED, SECOND_SEED };
#define HEAP_SIZE ((size_t)2 << 30)
#define PRINT_BUFFER_SIZE ((size_t)256 << 20)

/// The size for a GPU, for the twin, or for a quick run.
uint32_t job_size(const struct job *job, uint32_t gpu, uint32_t cpu, uint32_t small);
/// Whether the user has asked for the job's part.
bool job_is_wanted(const struct job *job);
void job_free_buffers(struct job *job);
/// Loads an image once for each context of a trial.
gpu_module *job_load(struct job *job, gpu_image image);
gpu_buffer *job_buffer(struct job *job, gpu_element element, size_t length);
/// Element i is random_bits(seed, i) of a view as words, or random_real(seed, i).
void job_fill_bits(struct job *job, gpu_buffer *buffer, uint32_t seed);
void job_fill_reals(struct job *job, gpu_buffer *buffer, uint32_t seed);
gpu_buffer *job_random_reals(struct job *job, size_t length, uint32_t seed);
gpu_buffer *job_view_as(struct job *job, gpu_buffer *buffer, gpu_element element);
void *job_host_memory(struct job *job, size_t bytes);
/// The output, in host memory that the next call reuses.
void *job_read_output(struct job *job);
void job_add_call(struct job *job, const char *name, gpu_launch_config config, const gpu_arg *args, size_t arg_count);

/// Makes our side the product of the two inputs. It is in jobs/gemm.c.
void job_set_gemm(struct job *job, size_t m, size_t n, size_t k, uint64_t flags);

/// Whether a real result is within `tolerance` of the reference. A NaN is not.
static inline bool is_near(double result, double reference, double tolerance) {
    return result - reference <= tolerance && reference - result <= tolerance;
}

// The rows

void make_saxpy(struct job *job), make_saxpy_slices(struct job *job), make_stencil(struct job *job);
void make_tiled_matmul(struct job *job), make_sgemm(struct job *job), make_block_reduce(struct job *job);
void make_warp_softmax(struct job *job);
void make_gemm_f16(struct job *job), make_gemm_bf16(struct job *job), make_gemm_int8(struct job *job);
void make_gemm_shapes(struct job *job);
void make_nbody(struct job *job), make_math(struct job *job), make_fast_math(struct job *job);
void make_reduce(struct job *job), make_scan(struct job *job), make_histogram(struct job *job);
void make_sort(struct job *job), make_launch(struct job *job), make_launch_sync(struct job *job);
void make_copy_pinned(struct job *job), make_printf(struct job *job);
void make_graph(struct job *job), make_alloc_free(struct job *job), make_copy_pageable(struct job *job);
void make_overlap(struct job *job), make_attention(struct job *job);
void make_gpt2_decode(struct job *job), make_gpt2_prefill(struct job *job);
void make_malloc_64(struct job *job), make_malloc_mixed(struct job *job);
void make_everyday(struct job *job), make_math_all(struct job *job), make_math_fast(struct job *job);
void make_atomic_double(struct job *job), make_path_tracer(struct job *job);
void measure_everyday(struct trial *trial), measure_everyday_worst(struct trial *trial);
void measure_churn(struct trial *trial), measure_fill(struct trial *trial), measure_start(struct trial *trial);
void measure_first_start(struct trial *trial), measure_compile(struct trial *trial);

/// The options with which measure_start and measure_first_start run this program, and what the program then does.
#define FIRST_RESULT_OPTION "--first-result"
#define FIRST_DIGEST_OPTION "--first-digest"
int first_result(const char *backend_name), first_digest(const char *backend_name);

// report.c

/// A stream of its own on what stdout is now, or NULL.
FILE *reopen_stdout(const char *mode);
void report_heading(FILE *out, const struct options *options);
void report_trial(FILE *out, const struct trial *trial);
