// The buffers and random inputs that jobs are made of.
#include "bench.h"
#include "bench_kernels.gpu.h"

uint32_t job_size(const struct job *job, uint32_t gpu, uint32_t cpu, uint32_t small) {
    return job->trial->small ? small : job->trial->row->backend == GPU_BACKEND_CPU ? cpu : gpu;
}

bool job_is_wanted(const struct job *job) {
    const char *wanted = job->trial->options->part;
    return !wanted || job->part_count == 1 || strstr(job->part_name, wanted);
}

gpu_module *job_load(struct job *job, gpu_image image) {
    struct loaded *loaded = job->trial->modules;
    while (loaded->module && (loaded->context != job->context || loaded->image != image.data))
        if (++loaded == job->trial->modules + MAX_MODULES) trial_fail(job->trial, "the row has too many modules");
    loaded->context = job->context;
    loaded->image = image.data;
    if (!loaded->module) MUST(job, gpu_module_load(job->context, image, NULL, &loaded->module));
    return loaded->module;
}

gpu_buffer *job_buffer(struct job *job, gpu_element element, size_t length) {
    if (job->buffer_count == MAX_BUFFERS) trial_fail(job->trial, "the job has too many buffers");
    MUST(job, gpu_buffer_alloc(job->context, element, length, &job->buffers[job->buffer_count]));
    return job->buffers[job->buffer_count++];
}

void job_free_buffers(struct job *job) {
    while (job->buffer_count) gpu_buffer_free(job->buffers[--job->buffer_count]);
}

gpu_buffer *job_view_as(struct job *job, gpu_buffer *buffer, gpu_element element) {
    gpu_buffer *view;
    MUST(job, gpu_buffer_view_as(buffer, element, &view));
    return view;
}

void job_fill_bits(struct job *job, gpu_buffer *buffer, uint32_t seed) {
    gpu_buffer *words = job_view_as(job, buffer, GPU_ELEMENT(uint32_t));
    MUST(job, fill_bits_launch(job->module, gpu_launch_linear(gpu_buffer_length(words), THREADS), words, seed));
    gpu_buffer_free(words);
}

void job_fill_reals(struct job *job, gpu_buffer *buffer, uint32_t seed) {
    MUST(job, fill_reals_launch(job->module, gpu_launch_linear(gpu_buffer_length(buffer), THREADS), buffer, seed));
}

gpu_buffer *job_random_reals(struct job *job, size_t length, uint32_t seed) {
    gpu_buffer *buffer = job_buffer(job, GPU_ELEMENT(float), length);
    job_fill_reals(job, buffer, seed);
    return buffer;
}

void *job_host_memory(struct job *job, size_t bytes) {
    void *memory;
    MUST(job, gpu_pinned_alloc(job->context, bytes, &memory));
    return memory;
}

void *job_read_output(struct job *job) {
    size_t length = gpu_buffer_length(job->output);
    if (!job->host[0]) job->host[0] = job_host_memory(job, length * gpu_buffer_element(job->output).size);
    MUST(job, gpu_buffer_copy_to_host(job->output, job->host[0], length));
    return job->host[0];
}

void job_add_call(struct job *job, const char *name, gpu_launch_config config, const gpu_arg *args, size_t arg_count) {
    struct call *call = &job->calls[job->calls[0].name != NULL];
    *call = (struct call){.name = name, .config = config, .arg_count = arg_count};
    memcpy(call->args, args, arg_count * sizeof *args);
}
