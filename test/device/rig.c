#include "test/device/rig.h"

#include <stdio.h>
#include <stdlib.h>

struct rig rig;

static struct scratch {
    struct scratch *next;
    max_align_t data[];
} *scratches;

static struct {
    FILE *stream;
    char *text;
    size_t length;
} outputs[GPU_STDERR + 1];

static void keep_output(void *user_data, gpu_output output, const char *text, size_t length) {
    (void)user_data;
    if (!outputs[output].stream)
        outputs[output].stream = open_memstream(&outputs[output].text, &outputs[output].length);
    if (!outputs[output].stream || fwrite(text, 1, length, outputs[output].stream) != length) abort();
}

char *take_output(gpu_output output) {
    if (!outputs[output].stream) return scratch(1);
    fclose(outputs[output].stream);
    outputs[output].stream = NULL;
    char *copy = memcpy(scratch(outputs[output].length + 1), outputs[output].text, outputs[output].length);
    free(outputs[output].text);
    return copy;
}

void rig_start(int index, gpu_image image) {
    rig.context = open_device(index, &(gpu_context_desc){.print = keep_output});
    rig.device = gpu_device_get_properties(gpu_context_device(rig.context));
    rig.width = gpu_context_warp_size(rig.context);
    REQUIRE_OK(gpu_module_load(rig.context, image, NULL, &rig.module));
}

void rig_stop(void) {
    gpu_context_close(rig.context);
    rig = (struct rig){0};
    take_output(GPU_STDOUT);
    take_output(GPU_STDERR);
    while (scratches) {
        struct scratch *next = scratches->next;
        free(scratches);
        scratches = next;
    }
}

void *scratch(size_t size) {
    struct scratch *added = calloc(1, sizeof *added + size);
    if (!added) abort();
    added->next = scratches;
    scratches = added;
    return added->data;
}

gpu_buffer *upload(const void *data, size_t size) {
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_alloc(rig.context, GPU_BYTES, size, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, data, size));
    return buffer;
}

gpu_buffer *zeroed(size_t size) { return upload(scratch(size), size); }

void *download(const gpu_buffer *buffer) {
    void *copy = scratch(gpu_buffer_length(buffer) * gpu_buffer_element(buffer).size);
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, copy, gpu_buffer_length(buffer)));
    return copy;
}

void rig_run(const char *kernel, gpu_launch_config config, const gpu_arg *args, size_t count) {
    REQUIRE_OK(gpu_module_launch(rig.module, kernel, config, args, count));
    REQUIRE_OK(gpu_context_synchronize(rig.context));
}

gpu_failure rig_fail(const char *kernel, gpu_launch_config config, const gpu_arg *args, size_t count) {
    REQUIRE_OK(gpu_module_launch(rig.module, kernel, config, args, count));
    gpu_status status = gpu_context_synchronize(rig.context);
    ck_assert_msg(status == GPU_ERROR_ASSERT || status == GPU_ERROR_EXIT, "%s ended with %s: %s", kernel,
                  gpu_status_name(status), status == GPU_SUCCESS ? "no failure" : gpu_error_message());
    gpu_failure failure = gpu_context_failure(rig.context);
    ck_assert_int_eq(status == GPU_ERROR_EXIT, failure.kind == GPU_FAILURE_EXIT);
    ck_assert_str_eq(failure.kernel, kernel);
    return failure;
}
