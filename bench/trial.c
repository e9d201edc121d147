// Runs one row in a context of its own, so that one that fails leaves the rest to run.
#include "bench.h"
#include "examples/gpt2/model.h"

#include <stdarg.h>
#include <stdlib.h>

static void add_note(struct trial *trial, const char *format, va_list arguments) {
    size_t used = strlen(trial->note);
    if (used && used + sizeof ", " < sizeof trial->note) used += (size_t)sprintf(trial->note + used, ", ");
    vsnprintf(trial->note + used, sizeof trial->note - used, format, arguments);
    for (char *breaking; (breaking = strpbrk(trial->note, "\t\n"));) *breaking = ' ';
}

#define ADD_NOTE(trial, format)             \
    do {                                    \
        va_list arguments;                  \
        va_start(arguments, format);        \
        add_note(trial, format, arguments); \
        va_end(arguments);                  \
    } while (0)

void trial_note(struct trial *trial, const char *format, ...) { ADD_NOTE(trial, format); }

void trial_skip(struct trial *trial, const char *format, ...) {
    ADD_NOTE(trial, format);
    trial->end = TRIAL_SKIPPED;
    longjmp(trial->exit, 1);
}

void trial_fail(struct trial *trial, const char *format, ...) {
    ADD_NOTE(trial, format);
    trial->end = TRIAL_FAILED;
    longjmp(trial->exit, 1);
}

void trial_give_up(struct trial *trial, gpu_status status) {
    if (status == GPU_ERROR_OUT_OF_MEMORY || status == GPU_ERROR_NO_IMAGE) trial_skip(trial, "%s", gpu_error_message());
    trial_fail(trial, "%s", gpu_error_message());
}

static void open_context(struct trial *trial) {
    gpu_context_desc desc = {.backend = trial->row->backend};
    if (gpu_context_open(&desc, &trial->context) != GPU_SUCCESS) trial_skip(trial, "%s", gpu_error_message());
    const gpu_device_properties *device = gpu_device_get_properties(gpu_context_device(trial->context));
    trial->small |= device->kind == GPU_DEVICE_SOFTWARE;
    snprintf(trial->device, sizeof trial->device, "%s (%s)", device->name, device->architecture);
}

void trial_run(struct trial *trial) {
    if (setjmp(trial->exit) == 0) {
        trial->small = trial->options->quick;
        if (trial->row->peer != PEER_COMPILER) open_context(trial);
        if (trial->row->measure)
            trial->row->measure(trial);
        else
            race(trial);
    }
    gpu_algorithms_destroy(trial->algorithms);
    for (size_t i = 0; i < sizeof trial->models / sizeof *trial->models; i++) {
        if (trial->models[i]) model_close(trial->models[i]);
        free(trial->models[i]);
    }
    free(trial->our_output);
    free(trial->pageable);
    gpu_context_close(trial->twin_context);
    gpu_context_close(trial->peer_context);
    gpu_context_close(trial->context);
}
