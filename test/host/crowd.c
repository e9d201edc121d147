#include "test/host/crowd.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 25, LINES = 3, LENGTH = 100 };

static pthread_barrier_t together;

struct member {
    gpu_context *context;
    gpu_module *module;
    gpu_image image;
    uint32_t number;
    gpu_buffer *inherited; ///< Allocated by the main thread, used by this one, and freed by a third.
};

// Check's own reports take a lock, which would order the threads and hide a race.
#define MUST(holds) ((holds) ? (void)0 : (fprintf(stderr, "%s: %s\n", #holds, gpu_error_message()), abort()))
#define MUST_SUCCEED(call) MUST((call) == GPU_SUCCESS)

static void work_one_round(const struct member *member, gpu_module *module, uint32_t tag) {
    gpu_launch_config config = gpu_launch_linear(1, 1);
    gpu_buffer *buffer, *view;
    gpu_event *event;
    float *values;
    MUST_SUCCEED(gpu_stream_create(member->context, &config.stream));
    MUST_SUCCEED(gpu_event_create(member->context, &event));
    MUST_SUCCEED(gpu_pinned_alloc(member->context, LENGTH * sizeof(float), (void **)&values));
    MUST_SUCCEED(tag % 2 ? GPU_BUFFER_ALLOC(member->context, float, LENGTH, &buffer)
                         : gpu_buffer_alloc_async(member->context, GPU_ELEMENT(float), LENGTH, config.stream, &buffer));
    MUST_SUCCEED(gpu_buffer_view(buffer, 0, LENGTH, &view));
    for (int i = 0; i < LENGTH; i++) values[i] = (float)i;
    MUST_SUCCEED(gpu_buffer_copy_from_host(buffer, values, LENGTH));
    gpu_buffer_free(buffer);
    gpu_graph *graph = NULL;
    if (tag % 4 == 0) MUST_SUCCEED(gpu_graph_begin(config.stream));
    MUST_SUCCEED(gpu_module_launch(module, "add", config, GPU_ARGS(view, (float)tag, LENGTH)));
    MUST_SUCCEED(gpu_module_launch(module, "add", config, GPU_ARGS(member->inherited, 1.f, 1)));
    // Otherwise the locks around other calls would order most of these, and hide a race between them.
    if (module == member->module) pthread_barrier_wait(&together);
    MUST_SUCCEED(gpu_module_launch(module, "speak", config, GPU_ARGS(tag, LINES)));
    MUST_SUCCEED(gpu_buffer_copy_to_host_async(view, values, LENGTH, config.stream));
    if (tag % 4 == 0) MUST_SUCCEED(gpu_graph_end(config.stream, &graph));
    if (graph) MUST_SUCCEED(gpu_graph_replay(graph, config.stream));
    MUST_SUCCEED(gpu_event_record(event, config.stream));
    MUST_SUCCEED(tag % 3 == 0   ? gpu_event_synchronize(event)
                 : tag % 3 == 1 ? gpu_stream_synchronize(config.stream)
                                : gpu_context_synchronize(member->context));
    for (int i = 0; i < LENGTH; i++) MUST(values[i] == (float)(i + tag));
    gpu_graph_destroy(graph);
    gpu_buffer_free_async(view, config.stream);
    gpu_pinned_free(member->context, values);
    gpu_event_destroy(event);
    gpu_stream_destroy(config.stream);
}

static void *work(void *data) {
    const struct member *member = data;
    uint32_t first_tag = member->number * ROUNDS;
    for (uint32_t round = 1; round < ROUNDS; round++) {
        work_one_round(member, member->module, first_tag + round);
        if (round != member->number + 1) continue;
        gpu_module *own;
        MUST_SUCCEED(gpu_context_set_limit(member->context, GPU_LIMIT_PRINT_BUFFER_SIZE, (1 << 16) + round));
        MUST_SUCCEED(gpu_module_load(member->context, member->image, NULL, &own));
        work_one_round(member, own, first_tag);
        gpu_module_unload(own);
    }
    return NULL;
}

static void *check_and_free(void *buffer) {
    float rounds;
    MUST_SUCCEED(gpu_buffer_copy_to_host(buffer, &rounds, 1));
    MUST(rounds == ROUNDS);
    gpu_buffer_free(buffer);
    return NULL;
}

static void require_each_line_once(const char *text) {
    unsigned long next_line[THREADS * ROUNDS] = {0};
    for (char *at = (char *)text; *at; at++) {
        unsigned long tag = strtoul(at, &at, 10), line = strtoul(at + strlen(" line "), &at, 10);
        ck_assert(tag < THREADS * ROUNDS && line == next_line[tag]++ && *at == '\n');
    }
    for (size_t tag = 0; tag < THREADS * ROUNDS; tag++) ck_assert_uint_eq(next_line[tag], LINES);
}

void run_crowd(gpu_context *context, gpu_image image, const struct text *printed) {
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(context, image, NULL, &module));
    ck_assert(pthread_barrier_init(&together, NULL, THREADS) == 0);
    struct member members[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        members[i] = (struct member){context, module, image, i, NULL};
        REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, 1, &members[i].inherited));
        REQUIRE_OK(gpu_buffer_zero(members[i].inherited));
    }
    for (size_t i = 0; i < THREADS; i++) ck_assert(pthread_create(&threads[i], NULL, work, &members[i]) == 0);
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert(pthread_create(&threads[i], NULL, check_and_free, members[i].inherited) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    gpu_context_close(context);
    require_each_line_once(printed->data);
}
