// Graphs, and streams that overlap.
#include "../bench.h"
#include "bench_kernels.gpu.h"

enum { FRAMES = 16, SCRAMBLE_STEPS = 512 };

#define TRY(call)                                   \
    do {                                            \
        gpu_status status_ = (call);                \
        if (status_ != GPU_SUCCESS) return status_; \
    } while (0)

static gpu_status queue_replay(struct job *job) { return gpu_graph_replay(job->graph, job->streams[0]); }

static bool check_chain(struct job *job, bool of_peer) {
    // The Vulkan peer has a device of its own, and hands its result over.
    const uint32_t *words = of_peer && job->trial->row->peer == PEER_VULKAN ? job->host[1] : job_read_output(job);
    for (uint32_t i = 0; i < THREADS; i++) {
        uint32_t expected = i;
        for (uint32_t link = 1; link < CHAIN_LENGTH; link++) expected = expected * 3 + link;
        if (words[i] != expected) return false;
    }
    return true;
}

void make_graph(struct job *job) {
    job->output = job_buffer(job, GPU_ELEMENT(uint32_t), THREADS);
    job->host[1] = memset(job_host_memory(job, THREADS * sizeof(uint32_t)), 0, THREADS * sizeof(uint32_t));
    gpu_launch_config config = gpu_launch_linear(THREADS, THREADS);
    MUST(job, gpu_stream_create(job->context, &job->streams[0]));
    config.stream = job->streams[0];
    MUST(job, gpu_graph_begin(config.stream));
    for (uint32_t link = 0; link < CHAIN_LENGTH; link++)
        MUST(job, advance_launch(job->module, config, job->output, link));
    MUST(job, gpu_graph_end(config.stream, &job->graph));
    job_add_call(job, "graph", config, GPU_ARGS(job->output, (uintptr_t)job->host[1]));
    job->queue = queue_replay;
    job->check = check_chain;
}

/// Each frame is uploaded, worked on and downloaded, and the streams take the frames in turn.
static gpu_status queue_frames(struct job *job) {
    for (size_t frame = 0; frame < FRAMES; frame++) {
        gpu_launch_config config = gpu_launch_linear(job->n, THREADS);
        config.stream = job->streams[frame % MAX_STREAMS];
        gpu_buffer *words = GPU_PART(job->output, frame % MAX_STREAMS * job->n, job->n);
        TRY(gpu_buffer_copy_from_host_async(words, (uint32_t *)job->host[0] + frame * job->n, job->n, config.stream));
        TRY(scramble_launch(job->module, config, words, SCRAMBLE_STEPS));
        TRY(gpu_buffer_copy_to_host_async(words, (uint32_t *)job->host[1] + frame * job->n, job->n, config.stream));
    }
    return GPU_SUCCESS;
}

static bool check_frames(struct job *job, bool of_peer) {
    enum { STRIDE = 997 };
    (void)of_peer;
    for (size_t i = 0; i < (size_t)FRAMES * job->n; i += STRIDE) {
        uint32_t word = random_bits(FIRST_SEED, i);
        for (uint32_t step = 0; step < SCRAMBLE_STEPS; step++) word = (word ^ word >> 7) * 31 + step;
        if (((const uint32_t *)job->host[1])[i] != word) return false;
    }
    return true;
}

void make_overlap(struct job *job) {
    size_t n = job->n = job_size(job, 1 << 20, 1 << 20, 1 << 10);
    job->output = job_buffer(job, GPU_ELEMENT(uint32_t), MAX_STREAMS * n);
    uint32_t *sent = job->host[0] = job_host_memory(job, FRAMES * n * sizeof *sent);
    job->host[1] = job_host_memory(job, FRAMES * n * sizeof *sent);
    for (size_t i = 0; i < FRAMES * n; i++) sent[i] = random_bits(FIRST_SEED, i);
    for (size_t i = 0; i < MAX_STREAMS; i++) MUST(job, gpu_stream_create(job->context, &job->streams[i]));
    job_add_call(job, "overlap", (gpu_launch_config){0}, GPU_ARGS(job->output));
    job->queue = queue_frames;
    job->check = check_frames;
    job->checks_again = true;
}
