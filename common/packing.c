#include "common/packing.h"

#include "common/error.h"
#include "common/image.h"

#include <stdlib.h>

#define PACKED_MAGIC "CGPUPACK"

enum {
    MAGIC_SIZE = sizeof PACKED_MAGIC - 1,
    PERIOD = 8, ///< A run repeats so many bytes, which covers a number of any size, and PTX's "0,".
    SHORTEST_RUN = 64,
};

struct packed_header {
    char magic[MAGIC_SIZE];
    uint64_t size;
};

/// The literal bytes follow it. After them, each repeated byte is the one PERIOD before it.
struct record {
    uint32_t literal, repeated;
};

bool image_is_packed(gpu_image image) {
    return image.size >= sizeof(struct packed_header) && memcmp(image.data, PACKED_MAGIC, MAGIC_SIZE) == 0;
}

static void append_record(struct text *packed, const char *bytes, size_t literal, size_t repeated) {
    text_append(packed, &(struct record){(uint32_t)literal, (uint32_t)repeated}, sizeof(struct record));
    text_append(packed, bytes, literal);
}

void image_pack(gpu_image image, struct text *packed) {
    struct packed_header header = {.size = image.size};
    memcpy(header.magic, PACKED_MAGIC, MAGIC_SIZE);
    text_append(packed, &header, sizeof header);
    const char *bytes = image.data;
    size_t done = 0;
    for (size_t start = PERIOD, end; start < image.size; start = end + 1) {
        for (end = start; end < image.size && bytes[end] == bytes[end - PERIOD];) end++;
        if (end - start < SHORTEST_RUN) continue;
        append_record(packed, bytes + done, start - done, end - start);
        done = end;
    }
    if (done < image.size) append_record(packed, bytes + done, image.size - done, 0);
}

/// Whether the records give exactly `size` bytes. They are written to `bytes`, unless that is NULL.
static bool expand(gpu_image packed, char *bytes, size_t size) {
    const char *next = (const char *)packed.data + sizeof(struct packed_header);
    const char *end = (const char *)packed.data + packed.size;
    size_t done = 0;
    for (struct record record; (size_t)(end - next) >= sizeof record; next += record.literal) {
        memcpy(&record, next, sizeof record);
        next += sizeof record;
        if (record.literal > (size_t)(end - next) || (uint64_t)record.literal + record.repeated > size - done)
            return false;
        if (bytes) memcpy(bytes + done, next, record.literal);
        done += record.literal;
        if (record.repeated && done < PERIOD) return false;
        // What has been repeated is a source too, so each copy is twice as long as the last.
        for (size_t copied = 0, step; bytes && copied < record.repeated; copied += step) {
            step = copied + PERIOD < record.repeated - copied ? copied + PERIOD : record.repeated - copied;
            memcpy(bytes + done + copied, bytes + done - PERIOD, step);
        }
        done += record.repeated;
    }
    return next == end && done == size;
}

gpu_status image_unpack(gpu_image packed, void **bytes, size_t *size) {
    struct packed_header header;
    memcpy(&header, packed.data, sizeof header);
    if (header.size == 0 || header.size > IMAGE_MAX_SIZE || !expand(packed, NULL, (size_t)header.size))
        return fail(GPU_ERROR_INVALID_IMAGE, "the image is damaged: it does not unpack to its stated size");
    *size = (size_t)header.size;
    *bytes = malloc(*size);
    if (!*bytes) return fail_out_of_host_memory();
    expand(packed, *bytes, *size);
    return GPU_SUCCESS;
}
