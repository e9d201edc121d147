#include "host/vulkan/probes/probe.h"

#include "host/vulkan/lifecycle.h"
#include "host/vulkan/pipelines/cache.h"
#include "host/vulkan/pipelines/dispatch.h"
#include "host/vulkan/pipelines/extract.h"
#include "host/vulkan/pipelines/pipeline.h"
#include "host/vulkan/probes/cases.h"
#include "host/vulkan/probes/matrices.h"

#include <stdlib.h>

enum { LOOP_ITERATIONS = 1000000, ROOT_THREADS = 1 << 16 };
enum { LEAST_NORMAL_FLOAT = 0x00800000, FLOAT_INFINITY = 0x7f800000 };
/// In the arithmetic probe's answer, beside a bit for each exact routine.
#define SEEMS_CLOSE ROUTINE_BIT(SPIRV_ROUTINE_COUNT)

struct probe {
    struct text code;
    uint64_t key;
    struct probe_record *records;
    size_t record_count; ///< A multiple of PROBE_BLOCK_THREADS.
};

static uint64_t key_of(const struct adapter *adapter, const struct text *code) {
    const char *version = gpu_version();
    return hash_bytes(cache_key(adapter, code->data, code->length), version, strlen(version));
}

/// Takes over `written`, and gives it the execution modes that kernels get.
static gpu_status prepare(const struct adapter *adapter, struct text *written, uint64_t features, struct probe *probe) {
    struct spirv module = spirv_of(written);
    struct extraction extraction = extraction_for(adapter, PROBE_KERNEL, features);
    extraction.is_probe = true;
    struct module_index index = {0};
    gpu_status status = written->failed ? fail_out_of_host_memory() : index_read(&module, &index);
    if (status == GPU_SUCCESS) status = extract_kernel(&index, &extraction, &probe->code);
    index_free(&index);
    text_free(written);
    probe->key = key_of(adapter, &probe->code);
    return status;
}

static bool recall(const struct probe *probe, void *answer, size_t size) {
    struct text entry = {0};
    cache_read("probe", probe->key, &entry);
    bool known = entry.length == size;
    if (known) memcpy(answer, entry.data, size);
    text_free(&entry);
    return known;
}

/// One launch, on a copy of `data` that then replaces it.
struct trial {
    const struct text *code;
    struct specialization specialization;
    struct launch launch;
    void *data;
    size_t size;
};

static gpu_status run_pipeline(struct vulkan_context *context, VkPipeline pipeline, const struct trial *trial) {
    struct allocation memory = {.kind = MEMORY_DEVICE, .size = trial->size};
    TRY(memory_allocate(&context->base, &memory));
    struct dispatch dispatch = {.pipeline = pipeline, .launch = &trial->launch, .data = memory.address};
    gpu_status status = vulkan_copy_from_host(&context->base, memory.address, trial->data, trial->size, NULL);
    if (status == GPU_SUCCESS) status = dispatch_grid(context, &dispatch);
    if (status == GPU_SUCCESS)
        status = vulkan_copy_to_host(&context->base, trial->data, memory.address, trial->size, NULL);
    memory_release(&context->base, &memory);
    return status;
}

static gpu_status run_trial(struct vulkan_context *context, const struct trial *trial) {
    struct shader shader = {.entry_point = PROBE_KERNEL, .layout = context->layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    TRY(pipeline_create_shader(context, spirv_of(trial->code), &shader));
    gpu_status status = pipeline_create(context, &shader, &trial->specialization, &pipeline);
    if (status == GPU_SUCCESS) status = run_pipeline(context, pipeline, trial);
    queues_wait_idle(context);
    context->vk.DestroyPipeline(context->device, pipeline, NULL);
    context->vk.DestroyShaderModule(context->device, shader.handle, NULL);
    return status;
}

static gpu_status run(struct vulkan_context *context, struct probe *probe) {
    struct launch launch = {.grid = {(uint32_t)(probe->record_count / PROBE_BLOCK_THREADS), 1, 1},
                            .block = {PROBE_BLOCK_THREADS, 1, 1}};
    return run_trial(context, &(struct trial){.code = &probe->code,
                                              .launch = launch,
                                              .data = probe->records,
                                              .size = probe->record_count * sizeof *probe->records});
}

// The loop cap

static gpu_status measure_loop_cap(struct adapter *adapter, struct probe *probe, uint32_t *cap) {
    gpu_device device = {.backend_data = adapter};
    struct vulkan_context context = {.base.device = &device};
    TRY(vulkan_open_context(&context.base));
    gpu_status status = run(&context, probe);
    vulkan_close_context(&context.base);
    TRY(status);
    uint64_t iterations = probe->records[0].fields[PROBE_B];
    *cap = iterations == LOOP_ITERATIONS ? 0 : (uint32_t)larger(iterations, 1);
    cache_write("probe", probe->key, cap, sizeof *cap);
    return GPU_SUCCESS;
}

gpu_status probe_loop_cap(struct adapter *adapter, uint32_t *cap) {
    struct probe_record records[PROBE_BLOCK_THREADS] = {{{[PROBE_A] = LOOP_ITERATIONS}}};
    struct probe probe = {.records = records, .record_count = PROBE_BLOCK_THREADS};
    struct text written = {0};
    probe_write_loop(&written);
    gpu_status status = prepare(adapter, &written, 0, &probe);
    if (status == GPU_SUCCESS && !recall(&probe, cap, sizeof *cap)) status = measure_loop_cap(adapter, &probe, cap);
    text_free(&probe.code);
    return status;
}

// Arithmetic

static const struct real {
    uint32_t width;
    uint64_t features;
    uint32_t fma, divide, root;
} reals[] = {
    {32, 0, ROUTINE_BIT(SPIRV_FMA32), ROUTINE_BIT(SPIRV_DIVIDE32), ROUTINE_BIT(SPIRV_SQRT32)},
    {64, GPU_FEATURE_FLOAT64, ROUTINE_BIT(SPIRV_FMA64), ROUTINE_BIT(SPIRV_DIVIDE64), ROUTINE_BIT(SPIRV_SQRT64)},
};

static gpu_status measure_arithmetic(struct vulkan_context *context, const struct real *real, struct probe *probe,
                                     uint32_t *exact) {
    probe->record_count = PROBE_CASE_COUNT;
    probe->records = malloc(PROBE_CASE_COUNT * sizeof *probe->records);
    if (!probe->records) return fail_out_of_host_memory();
    probe_make_cases(real->width, probe->records);
    TRY(run(context, probe));
    bool subnormals = (real->width == 64 ? context->adapter->float64 : context->adapter->float32).keep_subnormals;
    if (probe_is_exact(real->width, subnormals, probe->records, PROBE_FMA)) *exact |= real->fma;
    if (probe_is_exact(real->width, subnormals, probe->records, PROBE_QUOTIENT)) *exact |= real->divide;
    if (probe_is_exact(real->width, subnormals, probe->records, PROBE_ROOT)) *exact |= real->root;
    if (real->width == 32 && *exact & real->fma && !(*exact & real->root) &&
        probe_root_is_close(subnormals, probe->records))
        *exact |= SEEMS_CLOSE;
    cache_write("probe", probe->key, exact, sizeof *exact);
    return GPU_SUCCESS;
}

static gpu_status probe_real(struct vulkan_context *context, const struct real *real) {
    struct probe probe = {0};
    struct text written = {0};
    uint32_t exact = 0;
    probe_write_arithmetic(real->width, &written);
    gpu_status status = prepare(context->adapter, &written, real->features, &probe);
    if (status == GPU_SUCCESS && !recall(&probe, &exact, sizeof exact))
        status = measure_arithmetic(context, real, &probe, &exact);
    context->exact_routines |= exact & ~SEEMS_CLOSE;
    if (exact & SEEMS_CLOSE) context->root_quality = ROOT_SEEMS_CLOSE;
    free(probe.records);
    text_free(&probe.code);
    return status;
}

static gpu_status measure_roots(struct vulkan_context *context, uint32_t first, uint32_t end, struct probe *probe,
                                uint32_t *are_close) {
    probe->record_count = ROOT_THREADS;
    probe->records = calloc(ROOT_THREADS, sizeof *probe->records);
    if (!probe->records) return fail_out_of_host_memory();
    for (uint64_t i = 0, count = end - first; i < ROOT_THREADS; i++) {
        probe->records[i].fields[PROBE_A] = first + count * i / ROOT_THREADS;
        probe->records[i].fields[PROBE_B] = first + count * (i + 1) / ROOT_THREADS;
    }
    TRY(run(context, probe));
    *are_close = true;
    for (const struct probe_record *got = probe->records; got < probe->records + ROOT_THREADS; got++)
        *are_close &= got->fields[PROBE_A] == got->fields[PROBE_B] && got->fields[PROBE_C] <= INT32_MAX;
    cache_write("probe", probe->key, are_close, sizeof *are_close);
    return GPU_SUCCESS;
}

gpu_status probe_roots_are_close(struct vulkan_context *context, uint32_t first, uint32_t end, bool *are_close) {
    struct probe probe = {0};
    struct text written = {0};
    uint32_t answer = false;
    probe_write_roots(&written);
    gpu_status status = prepare(context->adapter, &written, 0, &probe);
    probe.key = hash_bytes(probe.key, (uint32_t[]){first, end}, 2 * sizeof(uint32_t));
    if (status == GPU_SUCCESS && !recall(&probe, &answer, sizeof answer))
        status = measure_roots(context, first, end, &probe, &answer);
    *are_close = answer;
    free(probe.records);
    text_free(&probe.code);
    return status;
}

gpu_status probe_routines(struct vulkan_context *context, uint32_t routines) {
    for (const struct real *real = reals; real < reals + COUNT_OF(reals); real++) {
        uint32_t covered = real->fma | real->divide | real->root;
        if (!(routines & covered & ~context->probed_routines)) continue;
        TRY(probe_real(context, real));
        context->probed_routines |= covered;
    }
    if (!(routines & ROUTINE_BIT(SPIRV_SQRT32)) || context->root_quality != ROOT_SEEMS_CLOSE) return GPU_SUCCESS;
    bool are_close;
    uint32_t first = context->adapter->float32.keep_subnormals ? 1 : LEAST_NORMAL_FLOAT;
    TRY(probe_roots_are_close(context, first, FLOAT_INFINITY, &are_close));
    context->root_quality = are_close ? ROOT_CLOSE : ROOT_FAR;
    return GPU_SUCCESS;
}

// Cooperative matrices

static gpu_status measure_layouts(struct vulkan_context *context, enum spirv_tile_type type, const struct probe *probe,
                                  struct matrix_layouts *layouts) {
    uint32_t lanes = context->adapter->subgroup_size;
    struct matrix_probe *data = calloc(1, sizeof *data);
    if (!data) return fail_out_of_host_memory();
    matrix_probe_fill(type, data);
    gpu_status status =
        run_trial(context, &(struct trial){.code = &probe->code,
                                           .specialization.threads = lanes,
                                           .launch = {.grid = {MAX_ELEMENTS, 1, 1}, .block = {lanes, 1, 1}},
                                           .data = data,
                                           .size = sizeof *data});
    if (status == GPU_SUCCESS) {
        *layouts = matrix_probe_read(data, context->adapter->matrix_shapes[type], lanes);
        cache_write("probe", probe->key, layouts, sizeof *layouts);
    }
    free(data);
    return status;
}

static gpu_status probe_layouts(struct vulkan_context *context, enum spirv_tile_type type,
                                struct matrix_layouts *layouts) {
    const struct adapter *adapter = context->adapter;
    struct probe probe = {0};
    matrix_probe_write(type, adapter->matrix_shapes[type], adapter->subgroup_size, &probe.code);
    probe.key = key_of(adapter, &probe.code);
    gpu_status status = probe.code.failed ? fail_out_of_host_memory() : GPU_SUCCESS;
    if (status == GPU_SUCCESS && !recall(&probe, layouts, sizeof *layouts))
        status = measure_layouts(context, type, &probe, layouts);
    text_free(&probe.code);
    return status;
}

gpu_status probe_tiles(struct vulkan_context *context) {
    if (context->has_probed_tiles) return GPU_SUCCESS;
    struct matrix_layouts layouts[SPIRV_TILE_TYPE_COUNT] = {0};
    for (enum spirv_tile_type type = 0; type < SPIRV_TILE_TYPE_COUNT; type++)
        if (context->adapter->matrix_shapes[type].rows) TRY(probe_layouts(context, type, &layouts[type]));
    context->tiles = tiles_plan(layouts, context->adapter->subgroup_size);
    context->has_probed_tiles = true;
    return GPU_SUCCESS;
}
