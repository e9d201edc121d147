// The sample module: its manifest, and its kernels as the host functions that the mock driver runs.
#include "common/heap.h"
#include "test/host/rig.h"
#include "test/support/random.h"

#define KERNEL(name, bytes, block, services)                                                              \
    "//cgpu kernel \"" name "\" arguments=" #bytes " shared=0 private=100 block=" block " max_threads=0 " \
    "features=0 services=" #services "\n"
#define PARAMETER(name, c_type, kind, offset, size, element, element_size, lane, alignment)                      \
    "//cgpu parameter \"" name "\" \"" c_type "\" " #kind " offset=" #offset " size=" #size " element=" #element \
    " element_size=" #element_size " lane=" #lane " alignment=" #alignment "\n"
#define NUMBER(name, offset, element, size) \
    PARAMETER(name, #element "_t", value, offset, size, element, size, bytes, size)

// clang-format off
const char sample_lines[] =
    KERNEL("add", 16, "0,0,0", 0)
        PARAMETER("data", "float *", pointer, 0, 8, float32, 4, bytes, 4)
        PARAMETER("by", "float", value, 8, 4, float32, 4, bytes, 4)
        NUMBER("count", 12, uint32, 4)
    KERNEL("allocate", 4, "0,0,0", 2)
        NUMBER("pages", 0, uint32, 4)
    KERNEL("deep", 0, "0,0,0", 36)
    KERNEL("echo", 96, "0,0,0", 0)
        PARAMETER("all", "GPU_SLICE(int)", slice, 0, 16, int32, 4, bytes, 4)
        NUMBER("c", 16, int8, 1)
        PARAMETER("w", "struct wide", value, 32, 32, other, 32, bytes, 32)
        PARAMETER("v", "gpu_float4 *", pointer, 64, 8, other, 16, float32, 16)
    KERNEL("fixed", 0, "8,4,1", 0)
    KERNEL("scribble", 8, "0,0,0", 7)
        NUMBER("seed", 0, uint64, 8)
    KERNEL("speak", 8, "0,0,0", 1)
        NUMBER("tag", 0, uint32, 4)
        NUMBER("count", 4, uint32, 4)
    KERNEL("stop", 8, "0,0,0", 4)
        NUMBER("kind", 0, uint32, 4)
        NUMBER("status", 4, int32, 4)
    "//cgpu global \"__cgpu_link\" size=16 offset=0\n"
    "//cgpu global \"counter\" size=4 offset=0\n"
    "//cgpu format stdout \"%u line %u\\0a\"\n"
    "//cgpu format stderr \"%*.*f %s %n%ls\\0a\"\n";
// clang-format on

enum { STOP_INDEX = 7, RECORD_WORDS = 3 };

static const void *argument(const struct mock_launch *launch, size_t index, size_t offset) {
    return launch->pointers ? launch->pointers[index] : launch->arguments + offset;
}
#define ARGUMENT(T, index, offset) (*(T const *)argument(launch, index, offset))

static void ring_doorbell(const struct wire_control *control) {
    atomic_store_explicit((_Atomic uint32_t *)control->doorbell, 1, memory_order_relaxed);
}

static void add(const struct mock_launch *launch) {
    for (uint32_t i = 0; i < ARGUMENT(uint32_t, 2, 12); i++) ARGUMENT(float *, 0, 0)[i] += ARGUMENT(float, 1, 8);
}

static void allocate(const struct mock_launch *launch, const struct wire_control *control) {
    uint32_t *states = (uint32_t *)control->heap + HEAP_STATES;
    for (uint32_t page = 0; page < heap_layout_of(control->heap_size).page_count; page++)
        states[page] = page < ARGUMENT(uint32_t, 0, 0) ? (uint32_t)HEAP_RUN << HEAP_KIND_SHIFT : HEAP_FREE;
}

static void echo(const struct mock_launch *launch) {
    static const size_t offsets[] = {0, 16, 32, 64}, sizes[] = {16, 1, 32, 8};
    rig.latest = *launch;
    for (size_t i = 0; i < 4; i++) memcpy(rig.echoed + offsets[i], argument(launch, i, offsets[i]), sizes[i]);
}

/// Plausible headers and small numbers come often, so that the noise gets past the first checks.
static void scribble(const struct mock_launch *launch, struct wire_control *control) {
    uint64_t seed = ARGUMENT(uint64_t, 0, 0), *words = (uint64_t *)control->print_records;
    for (uint32_t i = 0, next_header = 0; i < control->print_capacity; i++) {
        words[i] = random_next(&seed) >> random_below(&seed, 64);
        if (i != next_header || random_below(&seed, 300) == 0) continue;
        uint32_t length = 1 + (uint32_t)random_below(&seed, 12);
        words[i] = length | (uint64_t)(uint32_t)(random_below(&seed, 8) - 2) << 32;
        next_header += length;
    }
    for (char *byte = (char *)&control->print_cursor; byte < (char *)(control + 1); byte++)
        *byte = (char)(random_next(&seed) | 1);
    for (size_t i = 0; i < heap_header_size(control->heap_size); i++)
        ((char *)control->heap)[i] = (char)random_next(&seed);
    ring_doorbell(control);
}

static void speak(const struct mock_launch *launch, struct wire_control *control) {
    uint64_t *words = (uint64_t *)control->print_records;
    for (uint32_t line = 0; line < ARGUMENT(uint32_t, 1, 4); line++) {
        uint32_t at = control->print_cursor;
        control->print_cursor += RECORD_WORDS;
        if (at + RECORD_WORDS <= control->print_capacity) {
            words[at] = RECORD_WORDS | (uint64_t)launch->link.first_format << 32;
            words[at + 1] = ARGUMENT(uint32_t, 0, 0);
            words[at + 2] = line;
        } else {
            if (at < control->print_capacity) words[at] = 0;
            control->prints_dropped[0]++;
        }
        ring_doorbell(control);
    }
}

static void stop(const struct mock_launch *launch, struct wire_control *control) {
    uint32_t kind = ARGUMENT(uint32_t, 0, 0);
    struct wire_failure *record = kind == GPU_FAILURE_EXIT ? &control->exit : &control->failure;
    if (record->thread_count++ == 0)
        *record = (struct wire_failure){1,
                                        kind,
                                        launch->link.first_kernel + STOP_INDEX,
                                        {1, 2, 3},
                                        {4, 5, 6},
                                        .index = (uint64_t)ARGUMENT(int32_t, 1, 4),
                                        .length = 9,
                                        .site = "c:/a.c:12",
                                        .message = "x < 9"};
    ring_doorbell(control);
}

void run_sample_kernel(const struct mock_launch *launch) {
    struct wire_control *control = (struct wire_control *)launch->link.control;
    if (strcmp(launch->kernel, "add") == 0) add(launch);
    if (strcmp(launch->kernel, "allocate") == 0) allocate(launch, control);
    if (strcmp(launch->kernel, "echo") == 0) echo(launch);
    if (strcmp(launch->kernel, "scribble") == 0) scribble(launch, control);
    if (strcmp(launch->kernel, "speak") == 0) speak(launch, control);
    if (strcmp(launch->kernel, "stop") == 0) stop(launch, control);
}

size_t sample_parameter_size(const char *kernel, size_t index) {
    static const size_t of_add[] = {8, 4, 4, 0}, of_speak[] = {4, 4, 0};
    return strcmp(kernel, "add") == 0 ? of_add[index] : strcmp(kernel, "speak") == 0 ? of_speak[index] : 0;
}
