#include "host/vulkan/queue/recording.h"

#include "host/vulkan/context.h"

#include <stdlib.h>

gpu_status recording_next(struct vulkan_context *context, struct recording *recording, struct batch **batch) {
    if (!recording->is_open && recording->count == recording->capacity) {
        struct batch *batches = realloc(recording->batches, (recording->capacity + 1) * sizeof *batches);
        if (!batches) return fail_out_of_host_memory();
        recording->batches = batches;
        batches[recording->capacity++] = (struct batch){0};
    }
    if (!recording->is_open) {
        TRY(batch_begin(context, &recording->batches[recording->count], context->adapter->queue_family,
                        VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
        recording->count++;
        recording->is_open = true;
    }
    *batch = &recording->batches[recording->count - 1];
    return GPU_SUCCESS;
}

gpu_status recording_count(struct vulkan_context *context, struct recording *recording, uint64_t work) {
    bool has_room = batch_count(&recording->batches[recording->count - 1], work);
    return has_room ? GPU_SUCCESS : recording_finish(context, recording);
}

gpu_status recording_finish(struct vulkan_context *context, struct recording *recording) {
    if (!recording->is_open) return GPU_SUCCESS;
    recording->is_open = false;
    return vulkan_check("vkEndCommandBuffer", batch_end(context, &recording->batches[recording->count - 1]));
}

void recording_destroy(struct vulkan_context *context, struct recording *recording) {
    for (size_t i = 0; i < recording->capacity; i++) batch_destroy(context, &recording->batches[i]);
    free(recording->batches);
}
