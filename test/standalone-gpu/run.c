#include "run.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

enum { FAILURES_SHOWN = 5, GUARD_ELEMENTS = 64, UNWRITTEN = 0xa5 };

struct run run;

/// Host memory that the running group owns, perhaps with a buffer: `view` is `whole` less its guard.
static struct resource {
    struct resource *next;
    gpu_buffer *whole, *view;
    max_align_t bytes[];
} *resources;

static struct capture {
    char *text;
    size_t length, capacity;
} captures[GPU_STDERR + 1];

static jmp_buf group_end;

static void *allocated(void *memory) {
    if (memory) return memory;
    fputs("out of host memory\n", stderr);
    exit(EXIT_FAILURE);
}

void capture_text(void *unused, gpu_output output, const char *text, size_t length) {
    (void)unused;
    struct capture *capture = &captures[output];
    if (capture->length + length >= capture->capacity) {
        capture->capacity = 2 * (capture->length + length) + 1;
        capture->text = allocated(realloc(capture->text, capture->capacity));
    }
    memcpy(capture->text + capture->length, text, length);
    capture->length += length;
}

char *take_text(gpu_output output) {
    struct capture *capture = &captures[output];
    char *text = host_zeros(capture->length + 1);
    if (capture->length) memcpy(text, capture->text, capture->length);
    capture->length = 0;
    return text;
}

// Checks

void record_failure(const char *file, int line, const char *format, ...) {
    if (run.tally.failures++ >= FAILURES_SHOWN) return;
    const char *slash = strrchr(file, '/');
    printf("    %s:%d: ", slash ? slash + 1 : file, line);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void expect_equal(const char *file, int line, const char *what, size_t index, uint64_t got, uint64_t want) {
    run.tally.checks++;
    if (got != want) record_failure(file, line, "at %zu, %s is %#" PRIx64 ", not %#" PRIx64, index, what, got, want);
}

uint64_t float_bits(float value) {
    uint32_t bits = UINT32_MAX;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    return bits;
}

uint64_t double_bits(double value) {
    uint64_t bits = UINT64_MAX;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    return bits;
}

void require_status(const char *file, int line, gpu_status got, gpu_status want) {
    if (got == want) return;
    const char *cause = got == GPU_SUCCESS ? "" : gpu_error_message();
    record_failure(file, line, "%s, not %s: %s", gpu_status_name(got), gpu_status_name(want), cause);
    longjmp(group_end, 1);
}

// Memory

void *host_zeros(size_t size) {
    struct resource *resource = allocated(calloc(1, sizeof *resource + size));
    resource->next = resources;
    resources = resource;
    return resource->bytes;
}

gpu_buffer *new_buffer(gpu_element element, size_t count, const void *values) {
    size_t size = (count + GUARD_ELEMENTS) * element.size;
    void *contents = memset(host_zeros(size), UNWRITTEN, size);
    struct resource *resource = resources;
    if (values) memcpy(contents, values, count * element.size);
    MUST(gpu_buffer_alloc(run.context, element, count + GUARD_ELEMENTS, &resource->whole));
    MUST(gpu_buffer_copy_from_host(resource->whole, contents, count + GUARD_ELEMENTS));
    MUST(gpu_buffer_view(resource->whole, 0, count, &resource->view));
    return resource->view;
}

void *download(const gpu_buffer *buffer) {
    void *values = host_zeros(gpu_buffer_length(buffer) * gpu_buffer_element(buffer).size);
    MUST(gpu_buffer_copy_to_host(buffer, values, gpu_buffer_length(buffer)));
    return values;
}

static void check_guard(struct resource *resource) {
    gpu_buffer *guard;
    size_t length = gpu_buffer_length(resource->view), size = gpu_buffer_element(resource->view).size;
    MUST(gpu_buffer_view(resource->whole, length, GUARD_ELEMENTS, &guard));
    const void *found = download(guard), *written = (char *)resource->bytes + length * size;
    gpu_buffer_free(guard);
    EXPECT(memcmp(found, written, GUARD_ELEMENTS * size) == 0, "a kernel wrote past a buffer of %zu", length);
}

static void release_resources(void) {
    while (resources) {
        struct resource *resource = resources;
        resources = resource->next;
        gpu_buffer_free(resource->view);
        gpu_buffer_free(resource->whole);
        free(resource);
    }
}

// Launches

gpu_function *find_kernel(const char *name) {
    gpu_function *function;
    gpu_status status = gpu_module_function(run.module, name, &function);
    uint64_t needed = status == GPU_SUCCESS ? gpu_function_get_properties(function)->features : 0;
    uint64_t missing = needed & ~run.device->features;
    if (missing || status == GPU_ERROR_UNSUPPORTED) {
        printf("    skipped from %s on: %s\n", name,
               missing ? gpu_feature_name(missing & -missing) : gpu_error_message());
        run.tally.skips++;
        longjmp(group_end, 1);
    }
    MUST(status);
    return function;
}

gpu_status launch_and_wait(const char *kernel, gpu_launch_config config, const gpu_arg *args, size_t arg_count) {
    gpu_status status = gpu_function_launch(find_kernel(kernel), config, args, arg_count);
    if (status != GPU_SUCCESS) return status;
    run.tally.launches++;
    return gpu_context_synchronize(run.context);
}

// Inputs

void *any_bytes(size_t size) {
    uint8_t *bytes = host_zeros(size);
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)any_bits();
    return bytes;
}

float *any_floats(size_t count) {
    float *values = HOST(float, count);
    for (size_t i = 0; i < count; i++) values[i] = (float)any_between(-1, 1);
    return values;
}

// Groups

static void check_nothing_is_left(void) {
    for (struct resource *resource = resources; resource; resource = resource->next)
        if (resource->view) check_guard(resource);
    gpu_context_usage usage;
    MUST(gpu_context_get_usage(run.context, &usage));
    EXPECT(usage.heap_used == 0, "%" PRIu64 " bytes are left in the heap", usage.heap_used);
    for (gpu_output output = GPU_STDOUT; output <= GPU_STDERR; output++) {
        const char *text = take_text(output);
        EXPECT(!*text, "unexpected output: %.200s", text);
    }
}

struct tally run_group(gpu_context *context, const struct group *group, enum variant variant, bool small) {
    run = (struct run){.group = group, .context = context, .small = small, .seed = 1};
    run.device = gpu_device_get_properties(gpu_context_device(context));
    captures[GPU_STDOUT].length = captures[GPU_STDERR].length = 0;
    if (setjmp(group_end) == 0) {
        MUST(gpu_module_load(context, group->images[variant](), NULL, &run.module));
        group->test();
        check_nothing_is_left();
    }
    release_resources();
    gpu_module_unload(run.module);
    return run.tally;
}
