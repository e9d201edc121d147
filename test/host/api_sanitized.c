// The host API under AddressSanitizer, where each backend's own allocations can be made to fail.
#include "host/select.h"
#include "test/host/api.h"
#include "test/host/rig.h"
#include "tiny.gpu.h"

// This declares globals that the launchers' parameters would shadow, so it comes after them.
#include "test/host/runtime/runtime.h"

// lavapipe leaks, and is unloaded before the count. Short stacks keep these rules from matching an allocation of ours.
const char *__lsan_default_suppressions(void) { return "leak:<unknown module>\nleak:libstdc++"; }
const char *__asan_default_options(void) { return "malloc_context_size=3"; }
const char *__lsan_default_options(void) { return "print_suppressions=0"; }

static gpu_status use(gpu_context *opened, gpu_image image) {
    gpu_launch_config config = ONE_THREAD;
    gpu_module *loaded;
    gpu_buffer *buffer;
    gpu_event *event;
    float values[4] = {0};
    TRY(gpu_module_load(opened, image, NULL, &loaded));
    TRY(gpu_stream_create(opened, &config.stream));
    TRY(gpu_event_create(opened, &event));
    TRY(gpu_buffer_alloc_async(opened, GPU_ELEMENT(float), 4, config.stream, &buffer));
    TRY(gpu_buffer_copy_from_host(buffer, values, 4));
    gpu_graph *graph;
    TRY(gpu_graph_begin(config.stream));
    TRY(touch_launch(loaded, config, buffer));
    TRY(gpu_graph_end(config.stream, &graph));
    TRY(gpu_graph_replay(graph, config.stream));
    TRY(gpu_event_record(event, config.stream));
    TRY(gpu_buffer_copy_to_host(buffer, values, 4));
    return values[3] == 3 ? gpu_context_synchronize(opened) : GPU_ERROR_ASSERT;
}

/// The device's image alone, or most of the allocations would be for the manifests of the others.
static gpu_image own_image(const gpu_device *device) {
    struct manifest manifest;
    gpu_image code, images[BUNDLE_MAX_IMAGES];
    size_t count, index = 0;
    REQUIRE_OK(select_image(device, tiny_image(), &manifest, &code));
    manifest_free(&manifest);
    REQUIRE_OK(bundle_read(tiny_image(), images, &count));
    while (images[index].data != code.data) index++;
    return images[index];
}

/// LeakSanitizer has the last word, when the test's process ends.
START_TEST(each_allocation_fails_in_turn) {
    gpu_context *first = open_device(_i, NULL);
    gpu_context_desc desc = {.device = gpu_context_device(first), .print_buffer_size = 4096, .heap_size = 4096};
    gpu_image image = own_image(desc.device);
    long allocation = 0, made, refused = 0;
    gpu_status status;
    do {
        gpu_context *opened = NULL;
        rig.allocations = 0;
        rig.failing_allocation = ++allocation;
        status = gpu_context_open(&desc, &opened);
        if (status == GPU_SUCCESS) status = use(opened, image);
        gpu_context_close(opened);
        rig.failing_allocation = 0;
        made = rig.allocations;
        ck_assert_msg(status == GPU_SUCCESS || status == GPU_ERROR_OUT_OF_MEMORY, "allocation %ld: %s: %s", allocation,
                      gpu_status_name(status), gpu_error_message());
        refused += status != GPU_SUCCESS;
    } while (allocation <= made);
    ck_assert(status == GPU_SUCCESS && refused > 20);
    gpu_context_close(first);
}

void add_tests(TCase *tests) {
    add_api_tests(tests);
    add_api_scaling_tests(tests);
    add_copy_tests(tests, add_device_test);
    add_graph_tests(tests, add_device_test);
    add_stream_tests(tests, add_device_test);
    add_device_test(tests, each_allocation_fails_in_turn);
}
