#include "test/sweep/sweep.h"

#include "test/support/devices.h"
#include "test/sweep/inputs.h"

#include <stdlib.h>

enum { BLOCK_SIZE = 64, DEFAULT_SAMPLES = 2048, MAX_SPECIAL_INPUTS = 12000 };

static const char *const level_names[LEVEL_COUNT] = {"O0", "O2"};

// Cases

static struct sweep_case *first_case, **last_link = &first_case;

void add_case(struct sweep_case *added) {
    *last_link = added;
    last_link = &added->next;
}

const struct sweep_case *next_case(const struct group *group, const struct sweep_case *previous) {
    char file[64];
    snprintf(file, sizeof file, "/cases/%s.c", group->name);
    const struct sweep_case *found = previous ? previous->next : first_case;
    while (found && !strstr(found->file, file)) found = found->next;
    return found;
}

// Inputs

static size_t sample_count(void) {
    const char *text = getenv("CGPU_SWEEP_SAMPLES");
    if (!text) return DEFAULT_SAMPLES;
    char *end;
    long count = strtol(text, &end, 10);
    ck_assert_msg(count > 0 && !*end, "CGPU_SWEEP_SAMPLES must be a positive number, not '%s'", text);
    return (size_t)count;
}

struct records make_outputs(struct records inputs) {
    inputs.bytes = calloc(inputs.count, inputs.record_size);
    ck_assert_msg(inputs.bytes, "no memory for %zu records", inputs.count);
    return inputs;
}

/// Returns how many special inputs there are, if this is one.
static uint64_t draw_input(const struct sweep_case *sweep_case, struct draw draw) {
    draw.combinations = 1;
    for (size_t i = 0; i < COUNT_OF(sweep_case->generators) && sweep_case->generators[i]; i++)
        sweep_case->generators[i](&draw);
    return draw.combinations;
}

struct records make_inputs(const struct sweep_case *sweep_case) {
    uint64_t seed = 0;
    for (const char *letter = sweep_case->name; *letter; letter++) seed = 31 * seed + *letter;

    struct records inputs = {.count = 1, .record_size = sizeof(struct record) + sweep_case->has_text * TEXT_SIZE};
    struct records trial = make_outputs(inputs);
    uint64_t combinations = draw_input(sweep_case, (struct draw){record_at(trial, 0), &seed, .is_special = true});
    free(trial.bytes);

    bool takes_all = combinations <= MAX_SPECIAL_INPUTS;
    size_t specials = takes_all ? combinations : MAX_SPECIAL_INPUTS;
    inputs.count = (specials + sample_count() + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
    inputs = make_outputs(inputs);
    for (size_t i = 0; i < inputs.count; i++)
        draw_input(sweep_case, (struct draw){record_at(inputs, i), &seed, .is_special = i < specials,
                                             .combination = takes_all ? i : random_next(&seed)});
    return inputs;
}

// Running

void begin_failure(struct runner *runner, const char *name, enum level level) {
    runner->failures++;
    printf("FAIL %s %s -%s: ", gpu_backend_name(runner->device->backend), name, level_names[level]);
}

static bool succeeded(struct runner *runner, const char *name, enum level level, gpu_status status) {
    if (status == GPU_SUCCESS) return true;
    begin_failure(runner, name, level);
    printf("%s: %s\n", gpu_status_name(status), gpu_error_message());
    return false;
}

static void load_modules(struct runner *runner, const struct group *group, gpu_context *context) {
    *runner = (struct runner){.context = context, .device = gpu_device_get_properties(gpu_context_device(context))};
    for (enum level level = O0; level < LEVEL_COUNT; level++)
        succeeded(runner, group->name, level,
                  gpu_module_load(context, group->images[level](), NULL, &runner->modules[level]));
}

void open_on_device(struct runner *runner, const struct group *group, int index) {
    load_modules(runner, group, open_device(index, NULL));
}

void open_on_twin(struct runner *runner, const struct group *group, uint32_t warp_size) {
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_CPU, .cpu_warp_size = warp_size}, &context));
    load_modules(runner, group, context);
}

bool run_case(struct runner *runner, const struct sweep_case *sweep_case, enum level level, struct records inputs,
              struct records outputs) {
    if (!runner->modules[level]) return false;
    char kernel[128];
    snprintf(kernel, sizeof kernel, "%s_%s", level_names[level], sweep_case->name);
    _mark_point(kernel, 0); // If a driver crashes, Check's report names the kernel.

    size_t size = inputs.count * inputs.record_size;
    gpu_buffer *in, *out;
    REQUIRE_OK(gpu_buffer_alloc(runner->context, GPU_BYTES, size, &in));
    REQUIRE_OK(gpu_buffer_alloc(runner->context, GPU_BYTES, size, &out));
    REQUIRE_OK(gpu_buffer_copy_from_host(in, inputs.bytes, size));
    REQUIRE_OK(gpu_buffer_zero(out));
    gpu_status status = gpu_module_launch(runner->modules[level], kernel, gpu_launch_linear(inputs.count, BLOCK_SIZE),
                                          GPU_ARGS(in, out, inputs.record_size));
    if (status == GPU_SUCCESS) status = gpu_context_synchronize(runner->context);
    if (status == GPU_SUCCESS) status = gpu_buffer_copy_to_host(out, outputs.bytes, size);
    bool ran = succeeded(runner, sweep_case->name, level, status);
    gpu_buffer_free(in);
    gpu_buffer_free(out);
    return ran;
}
