#include "test/host/runtime/runtime.h"

gpu_context *context;
gpu_module *module;
struct text printed[2];

void open_runtime(int device) {
    for (gpu_output output = GPU_STDOUT; output <= GPU_STDERR; output++) text_printf(&printed[output], "%s", "");
    gpu_context_desc desc = {.print = collect_text, .print_user_data = printed, .print_buffer_size = 1 << 16};
    context = open_device(device, &desc);
    REQUIRE_OK(gpu_module_load(context, runtime_image(), NULL, &module));
}

const gpu_device_properties *device_properties(void) { return gpu_device_get_properties(gpu_context_device(context)); }

gpu_stream *new_stream(void) {
    gpu_stream *stream;
    REQUIRE_OK(gpu_stream_create(context, &stream));
    return stream;
}

gpu_event *new_event(void) {
    gpu_event *event;
    REQUIRE_OK(gpu_event_create(context, &event));
    return event;
}

gpu_buffer *new_words(size_t count) {
    gpu_buffer *buffer;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, count, &buffer));
    REQUIRE_OK(gpu_buffer_zero(buffer));
    return buffer;
}

uint32_t word_at(const gpu_buffer *buffer, size_t index) {
    uint32_t word;
    REQUIRE_OK(gpu_buffer_copy_to_host(GPU_PART(buffer, index, 1), &word, 1));
    return word;
}

void *new_pinned(size_t bytes) {
    void *memory;
    REQUIRE_OK(gpu_pinned_alloc(context, bytes, &memory));
    return memory;
}

gpu_launch_config on(gpu_stream *stream) {
    return (gpu_launch_config){.grid = {.x = 4}, .block = {.x = 64}, .stream = stream};
}
