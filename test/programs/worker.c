#include "test/programs/worker.h"

#include "common/error.h"
#include "common/text.h"
#include "test/support/backends.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QUOTED_LENGTH = 160 };

struct worker {
    struct queue *queue;
    struct progress *progress;
    gpu_device *device;
    gpu_context *contexts[TWIN_WIDEST_WARP + 1]; ///< By the job's twin_warp_size.
    struct text output;
};

static void print_line(const char *verdict, const struct progress *progress, const char *detail) {
    struct text line = {0};
    text_printf(&line, "%s: %s", verdict, progress->job ? progress->job->bundle->path : "a worker");
    if (progress->section) text_printf(&line, ": %s", progress->section->kernel);
    if (progress->job && progress->section && progress->job->twin_warp_size)
        text_printf(&line, " at warp width %u", progress->job->twin_warp_size);
    printf("%s: %.*s\n", line.data, (int)strcspn(detail, "\n"), detail);
    text_free(&line);
}

void report_failure(struct queue *queue, const struct progress *progress, const char *format, ...) {
    struct text detail = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&detail, format, arguments);
    va_end(arguments);
    print_line("FAILED", progress, detail.data);
    text_free(&detail);
    queue->failed++;
}

static void report_status(struct worker *worker, gpu_status status) {
    if (status == GPU_ERROR_NO_IMAGE || status == GPU_ERROR_UNSUPPORTED) {
        print_line("skipped", worker->progress, gpu_error_message());
        worker->queue->skipped++;
        return;
    }
    report_failure(worker->queue, worker->progress, "%s: %s", gpu_status_name(status), gpu_error_message());
    if (status == GPU_ERROR_DEVICE_LOST) _exit(EXIT_DEVICE_LOST);
}

/// Quotes the line that starts at `start`, with its newline, and leaves out its head if `difference` is far in.
static void quote_line(struct text *quote, const char *text, size_t length, size_t start, size_t difference) {
    if (start == length) {
        text_printf(quote, "nothing more");
        return;
    }
    size_t first = difference - start > QUOTED_LENGTH / 2 ? difference - QUOTED_LENGTH / 2 : start;
    text_printf(quote, "%s\"", first > start ? "..." : "");
    for (size_t i = first; i < length && i < first + QUOTED_LENGTH; i++) {
        if (text[i] == '\n') {
            text_printf(quote, "\\n");
            break;
        }
        text_printf(quote, text[i] >= ' ' && text[i] <= '~' ? "%c" : "\\x%02x", (unsigned char)text[i]);
    }
    text_printf(quote, "\"");
}

static void compare_output(struct worker *worker, const struct section *section) {
    const struct text *output = &worker->output;
    size_t same = 0, line_start = 0, line_number = 1;
    while (same < output->length && same < section->text_length && output->data[same] == section->text[same]) {
        if (output->data[same++] != '\n') continue;
        line_start = same;
        line_number++;
    }
    if (same == output->length && same == section->text_length) {
        worker->queue->passed++;
        return;
    }
    struct text detail = {0};
    text_printf(&detail, "line %zu: expected ", line_number);
    quote_line(&detail, section->text, section->text_length, line_start, same);
    text_printf(&detail, ", and got ");
    quote_line(&detail, output->data, output->length, line_start, same);
    report_failure(worker->queue, worker->progress, "%s", detail.data);
    text_free(&detail);
}

static void capture(void *user_data, gpu_output output, const char *text, size_t length) {
    struct worker *worker = user_data;
    if (output == GPU_STDOUT) text_append(&worker->output, text, length);
}

static gpu_status launch(gpu_context *context, gpu_module *module, const struct section *section) {
    gpu_launch_config config = {.grid = {.x = section->grid}, .block = {.x = section->block}};
    gpu_status status = gpu_module_launch(module, section->kernel, config, section->arguments, section->argument_count);
    return status == GPU_SUCCESS ? gpu_context_synchronize(context) : status;
}

static gpu_status launch_with_its_stack(gpu_context *context, gpu_module *module, const struct section *section) {
    size_t usual = 0;
    TRY(gpu_context_get_limit(context, GPU_LIMIT_STACK_SIZE, &usual));
    if (section->stack_size <= usual) return launch(context, module, section);
    TRY(gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, section->stack_size));
    gpu_status status = launch(context, module, section);
    gpu_status restored = gpu_context_set_limit(context, GPU_LIMIT_STACK_SIZE, usual);
    return status == GPU_SUCCESS ? restored : status;
}

static void run_section(struct worker *worker, gpu_context *context, gpu_module *module,
                        const struct section *section) {
    worker->output.length = 0;
    gpu_status status = launch_with_its_stack(context, module, section);
    if (status == GPU_SUCCESS)
        compare_output(worker, section);
    else
        report_status(worker, status);
}

static bool applies(const struct section *section, uint32_t warp_size) {
    return section->warp_size == 0 || section->warp_size == warp_size;
}

static bool can_run(const struct job *job, const struct section *section, uint32_t warp_size) {
    if (applies(section, warp_size)) return true;
    for (uint32_t width = TWIN_NARROWEST_WARP; job->twin_warp_size && width <= TWIN_WIDEST_WARP; width *= 2)
        if (applies(section, width)) return true;
    return false;
}

/// True for the first section of a kernel whose every section is for some other device.
static bool is_skipped_kernel(const struct job *job, const struct section *section, uint32_t warp_size) {
    if (job->twin_warp_size && job->twin_warp_size != TWIN_USUAL_WARP) return false;
    const struct section *first = job->bundle->sections, *end = first + job->bundle->section_count;
    for (const struct section *other = first; other < end; other++)
        if (strcmp(other->kernel, section->kernel) == 0 && (other < section || can_run(job, other, warp_size)))
            return false;
    return true;
}

static void run_sections(struct worker *worker, gpu_context *context, gpu_module *module, const struct section *first) {
    const struct job *job = worker->progress->job;
    uint32_t warp_size = gpu_context_warp_size(context);
    for (const struct section *section = first; section < job->bundle->sections + job->bundle->section_count;
         section++) {
        worker->progress->section = section;
        alarm(worker->queue->time_limit);
        if (applies(section, warp_size)) {
            run_section(worker, context, module, section);
        } else if (is_skipped_kernel(job, section, warp_size)) {
            print_line("skipped", worker->progress, "no section is for this device's warp width");
            worker->queue->skipped++;
        }
    }
    worker->progress->section = NULL;
}

static void run_job(struct worker *worker, const struct job *job, const struct section *first) {
    worker->progress->job = job;
    worker->progress->section = NULL;
    alarm(worker->queue->time_limit);
    gpu_context **context = &worker->contexts[job->twin_warp_size];
    gpu_context_desc desc = {.device = worker->device,
                             .stack_size = worker->queue->stack_size,
                             .cpu_warp_size = job->twin_warp_size,
                             .print = capture,
                             .print_user_data = worker};
    gpu_module *module = NULL;
    gpu_status status = *context ? GPU_SUCCESS : gpu_context_open(&desc, context);
    if (status == GPU_SUCCESS) status = gpu_module_load_file(*context, job->bundle->path, NULL, &module);
    if (status == GPU_SUCCESS)
        run_sections(worker, *context, module, first);
    else
        report_status(worker, status);
    gpu_module_unload(module);

    // What one program never freed must not starve the next.
    gpu_context_usage usage;
    if (*context && (gpu_context_get_usage(*context, &usage) != GPU_SUCCESS || usage.heap_used > 0)) {
        gpu_context_close(*context);
        *context = NULL;
    }
    worker->progress->job = NULL;
}

void work(struct queue *queue, struct progress *progress) {
    const struct job *unfinished = progress->job;
    const struct section *first = progress->section;
    *progress = (struct progress){0};
    alarm(queue->time_limit);
    gpu_driver *driver;
    const char *reason;
    struct worker worker = {queue, progress, .device = find_device(queue->backend, &driver, &reason)};
    snprintf(progress->device, sizeof progress->device, "%s",
             worker.device ? gpu_device_get_properties(worker.device)->name : reason);
    if (!worker.device) _exit(EXIT_NO_DEVICE);

    if (unfinished) run_job(&worker, unfinished, first);
    for (size_t i; (i = queue->next_job++) < queue->job_count;)
        run_job(&worker, &queue->jobs[i], queue->jobs[i].bundle->sections);
    for (size_t i = 0; i <= TWIN_WIDEST_WARP; i++) gpu_context_close(worker.contexts[i]);
    gpu_driver_close(driver);
    _exit(EXIT_SUCCESS);
}
