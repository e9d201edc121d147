#include "host/vulkan/modules/data.h"

#include "common/spirv_interface.h"

#include <stdlib.h>

enum { PAGE_BYTES = 64 << 10, MAX_ALIGNMENT = 1 << 30 };

/// The data on the host. Only the pages that have been written are touched, or uploaded.
struct contents {
    unsigned char *bytes;
    bool *written;
    uint64_t size;
};

struct reader {
    const char *at;
    size_t left;
};

static gpu_status fail_damaged(void) { return fail(GPU_ERROR_INVALID_IMAGE, "the SPIR-V module's data is damaged"); }

static int digit_value(char digit) {
    if (digit >= '0' && digit <= '9') return digit - '0';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

static gpu_status decode(const struct spirv *module, struct text *bytes) {
    const size_t prefix = strlen(SPIRV_DATA_PREFIX);
    FOR_EACH_INSTRUCTION(instruction, module) {
        const char *string = spirv_opcode(instruction) == OP_STRING ? spirv_string(instruction, 2) : "";
        if (strncmp(string, SPIRV_DATA_PREFIX, prefix) == 0)
            text_append(bytes, string + prefix, strlen(string + prefix));
    }
    if (bytes->failed) return fail_out_of_host_memory();
    bytes->length /= 2;
    for (size_t i = 0; i < bytes->length; i++) {
        int high = digit_value(bytes->data[2 * i]), low = digit_value(bytes->data[2 * i + 1]);
        if (high < 0 || low < 0) return fail_damaged();
        bytes->data[i] = (char)(high << 4 | low);
    }
    return GPU_SUCCESS;
}

static gpu_status take(struct reader *reader, void *to, uint64_t size) {
    if (size > reader->left) return fail_damaged();
    memcpy(to, reader->at, size);
    reader->at += size;
    reader->left -= size;
    return GPU_SUCCESS;
}

static gpu_status touch(struct contents *contents, uint64_t offset, uint64_t length) {
    if (offset > contents->size || length > contents->size - offset) return fail_damaged();
    for (uint64_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + length; page++)
        contents->written[page] = true;
    return GPU_SUCCESS;
}

static gpu_status fill(struct reader *reader, const struct spirv_data_header *header, uint64_t address,
                       struct contents *contents) {
    for (uint64_t i = 0; i < header->run_count; i++) {
        struct spirv_data_run run = {0};
        TRY(take(reader, &run, sizeof run));
        TRY(touch(contents, run.offset, run.length));
        TRY(take(reader, contents->bytes + run.offset, run.length));
    }
    for (uint64_t i = 0; i < header->relocation_count; i++) {
        uint64_t offset = 0, pointer;
        TRY(take(reader, &offset, sizeof offset));
        TRY(touch(contents, offset, sizeof pointer));
        memcpy(&pointer, contents->bytes + offset, sizeof pointer);
        pointer += address;
        memcpy(contents->bytes + offset, &pointer, sizeof pointer);
    }
    return GPU_SUCCESS;
}

static gpu_status upload(gpu_context *context, const struct contents *contents, uint64_t address) {
    if (contents->size > PAGE_BYTES || !contents->written[0])
        TRY(vulkan_fill(context, &(struct fill){address, contents->size, 0}, NULL));
    for (uint64_t offset = 0; offset < contents->size; offset += PAGE_BYTES)
        if (contents->written[offset / PAGE_BYTES])
            TRY(vulkan_copy_from_host(context, address + offset, contents->bytes + offset,
                                      smaller(PAGE_BYTES, contents->size - offset), NULL));
    return GPU_SUCCESS;
}

static gpu_status upload_data(gpu_context *context, struct reader reader, struct module_data *data) {
    struct spirv_data_header header = {0};
    TRY(take(&reader, &header, sizeof header));
    if (header.size == 0) return GPU_SUCCESS;
    if (header.alignment == 0 || header.alignment > MAX_ALIGNMENT || header.size > SIZE_MAX - MAX_ALIGNMENT)
        return fail_damaged();
    uint64_t padding = header.alignment > ALLOCATION_ALIGNMENT ? header.alignment : 0;
    struct allocation allocation = {.kind = MEMORY_DEVICE, .size = header.size + padding};
    gpu_status status = memory_allocate(context, &allocation);
    if (status != GPU_SUCCESS)
        return fail_with_code(status, gpu_error_vendor_code(), "the module's globals: %s", gpu_error_message());
    *data = (struct module_data){allocation, round_up(allocation.address, header.alignment), header.size};

    struct contents contents = {calloc(header.size, 1), calloc(header.size / PAGE_BYTES + 1, sizeof(bool)),
                                header.size};
    status = contents.bytes && contents.written ? fill(&reader, &header, data->address, &contents)
                                                : fail_out_of_host_memory();
    if (status == GPU_SUCCESS) status = upload(context, &contents, data->address);
    free(contents.bytes);
    free(contents.written);
    return status;
}

gpu_status module_data_load(struct vulkan_context *context, const struct spirv *module, struct module_data *data) {
    struct text bytes = {0};
    gpu_status status = decode(module, &bytes);
    if (status == GPU_SUCCESS && bytes.length)
        status = upload_data(&context->base, (struct reader){bytes.data, bytes.length}, data);
    text_free(&bytes);
    return status;
}

void module_data_release(struct vulkan_context *context, struct module_data *data) {
    if (data->allocation.size) memory_release(&context->base, &data->allocation);
}
