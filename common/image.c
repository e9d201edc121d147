// Every number in these formats is little-endian, as every supported host is.
#include "common/image.h"

#include "common/backends.h"
#include "common/error.h"
#include "common/packing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define BUNDLE_MAGIC "CGPUBNDL"
#define ELF_TRAILER_MAGIC "CGPUSEAL"
#define END_LINE "\n" MANIFEST_LINE_PREFIX "end\n"
#define CHECKSUM_LABEL MANIFEST_LINE_PREFIX "checksum "

enum {
    MAGIC_SIZE = 8,
    CHECKSUM_LINE_SIZE = sizeof CHECKSUM_LABEL - 1 + 16 + 1,
    BUNDLE_ALIGNMENT = 16,
    SPIRV_MAGIC = 0x07230203,
    SPIRV_HEADER_SIZE = 20,
    SPIRV_TEXT_STEP = 60000, // Some SPIR-V tools limit a string to 65,535 characters.
    OP_SOURCE_EXTENSION = 4,
};

struct bundle_header {
    char magic[MAGIC_SIZE];
    uint32_t version, count;
    uint64_t size, checksum;
};

struct bundle_entry {
    uint64_t offset, size;
};

struct elf_trailer {
    uint64_t text_size;
    char magic[MAGIC_SIZE];
};

/// An image, taken apart: the code before and after the place where the manifest's text is kept.
struct parts {
    gpu_image before, text, after;
};

static gpu_image part_of(gpu_image image, size_t start, size_t end) {
    return (gpu_image){(const char *)image.data + start, end - start};
}

static bool begins_with(gpu_image image, const char *prefix) {
    return image.size >= strlen(prefix) && memcmp(image.data, prefix, strlen(prefix)) == 0;
}

/// The offset just past the first `needle`, or 0.
static size_t find_end_of(gpu_image image, const char *needle) {
    for (size_t at = 0; at < image.size; at++)
        if (((const char *)image.data)[at] == *needle && begins_with(part_of(image, at, image.size), needle))
            return at + strlen(needle);
    return 0;
}

static uint32_t word_at(gpu_image image, size_t offset) {
    uint32_t word;
    memcpy(&word, (const char *)image.data + offset, sizeof word);
    return word;
}

static uint64_t checksum_step(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * 0x9e3779b97f4a7c15u;
    return sum ^ sum >> 32;
}

static uint64_t checksum(uint64_t sum, gpu_image bytes) {
    size_t whole = bytes.size & ~(size_t)7;
    for (size_t at = 0; at < whole; at += 8) {
        uint64_t word;
        memcpy(&word, (const char *)bytes.data + at, sizeof word);
        sum = checksum_step(sum, word);
    }
    uint64_t last = 0;
    if (bytes.size > whole) memcpy(&last, (const char *)bytes.data + whole, bytes.size - whole);
    return checksum_step(checksum_step(sum, last), bytes.size);
}

static void write_checksum_line(struct parts parts, char line[CHECKSUM_LINE_SIZE + 1]) {
    uint64_t sum = checksum(checksum(checksum(0, parts.before), parts.text), parts.after);
    snprintf(line, CHECKSUM_LINE_SIZE + 1, CHECKSUM_LABEL "%016" PRIx64 "\n", sum);
}

enum image_format image_format_of(gpu_image image) {
    if (!image.data || image.size < 4) return IMAGE_UNKNOWN;
    if (begins_with(image, BUNDLE_MAGIC)) return IMAGE_BUNDLE;
    if (begins_with(image, "\177ELF")) return IMAGE_ELF;
    if (word_at(image, 0) == SPIRV_MAGIC) return IMAGE_SPIRV;
    size_t at = 0;
    while (at < image.size && ((const char *)image.data)[at] && strchr(" \t\r\n", ((const char *)image.data)[at])) at++;
    gpu_image rest = part_of(image, at, image.size);
    bool ptx = begins_with(rest, "//") || begins_with(rest, "/*") || begins_with(rest, ".version");
    return ptx ? IMAGE_PTX : IMAGE_UNKNOWN;
}

/// The size of the instruction at `offset`, or 0 if there is no whole one.
static size_t spirv_instruction_size(gpu_image module, size_t offset) {
    if (offset + 4 > module.size) return 0;
    size_t size = (size_t)(word_at(module, offset) >> 16) * 4;
    return size <= module.size - offset ? size : 0;
}

/// Where the instructions that may hold text begin: after the capabilities, entry points and execution modes.
static size_t spirv_text_offset(gpu_image module) {
    size_t offset = module.size < SPIRV_HEADER_SIZE ? module.size : SPIRV_HEADER_SIZE;
    for (size_t size; (size = spirv_instruction_size(module, offset)); offset += size) {
        uint32_t opcode = word_at(module, offset) & 0xffff;
        if (opcode != 10 && opcode != 11 && (opcode < 14 || opcode > 17) && opcode != 331) break;
    }
    return offset;
}

static void append_spirv_text(struct text *image, const struct text *text) {
    for (size_t at = 0; at < text->length; at += SPIRV_TEXT_STEP) {
        size_t length = text->length - at < SPIRV_TEXT_STEP ? text->length - at : SPIRV_TEXT_STEP;
        uint32_t first_word = (uint32_t)(length / 4 + 2) << 16 | OP_SOURCE_EXTENSION;
        text_append(image, &first_word, sizeof first_word);
        text_append(image, text->data + at, length);
        text_append(image, (const char[4]){0}, 4 - length % 4);
    }
}

void image_seal(gpu_image code, const struct manifest *manifest, struct text *image) {
    enum image_format format = image_format_of(code);
    size_t split = format == IMAGE_ELF ? code.size : format == IMAGE_SPIRV ? spirv_text_offset(code) : 0;
    struct text text = {0};
    manifest_write(manifest, &text);
    struct parts parts = {part_of(code, 0, split), {text.data, text.length}, part_of(code, split, code.size)};
    char line[CHECKSUM_LINE_SIZE + 1];
    write_checksum_line(parts, line);
    text_append(&text, line, CHECKSUM_LINE_SIZE);

    text_append(image, parts.before.data, parts.before.size);
    if (format == IMAGE_SPIRV)
        append_spirv_text(image, &text);
    else
        text_append(image, text.data, text.length);
    if (format == IMAGE_ELF) {
        struct elf_trailer trailer = {.text_size = text.length};
        memcpy(trailer.magic, ELF_TRAILER_MAGIC, MAGIC_SIZE);
        text_append(image, &trailer, sizeof trailer);
    }
    text_append(image, parts.after.data, parts.after.size);
    image->failed |= text.failed;
    text_free(&text);
}

static struct parts split_ptx(gpu_image image) {
    size_t end = find_end_of(image, END_LINE);
    end = end && image.size - end > CHECKSUM_LINE_SIZE ? end + CHECKSUM_LINE_SIZE : image.size;
    // The driver stops at a terminator, which a caller may well have counted.
    size_t size = image.size;
    while (size > end && ((const char *)image.data)[size - 1] == '\0') size--;
    return (struct parts){part_of(image, 0, 0), part_of(image, 0, end), part_of(image, end, size)};
}

static struct parts split_elf(gpu_image image) {
    struct elf_trailer trailer;
    if (image.size < sizeof trailer) return (struct parts){0};
    size_t end = image.size - sizeof trailer;
    memcpy(&trailer, (const char *)image.data + end, sizeof trailer);
    if (memcmp(trailer.magic, ELF_TRAILER_MAGIC, MAGIC_SIZE) != 0 || trailer.text_size > end) return (struct parts){0};
    size_t start = end - (size_t)trailer.text_size;
    return (struct parts){part_of(image, 0, start), part_of(image, start, end), part_of(image, end, end)};
}

static struct parts split_spirv(gpu_image image, struct text *joined) {
    size_t start = spirv_text_offset(image), end = start;
    for (size_t size; (size = spirv_instruction_size(image, end)); end += size) {
        if ((word_at(image, end) & 0xffff) != OP_SOURCE_EXTENSION) break;
        const char *text = (const char *)image.data + end + 4;
        size_t length = size - 4;
        while (length > 0 && text[length - 1] == '\0') length--;
        text_append(joined, text, length);
    }
    return (struct parts){part_of(image, 0, start), {joined->data, joined->length}, part_of(image, end, image.size)};
}

static bool has_right_checksum(struct parts parts, enum image_format format) {
    gpu_image stated = part_of(parts.text, find_end_of(parts.text, END_LINE), parts.text.size);
    if (format == IMAGE_PTX && begins_with(stated, CHECKSUM_LABEL "none")) return true; // Edited on purpose.
    parts.text.size -= stated.size;
    char line[CHECKSUM_LINE_SIZE + 1];
    write_checksum_line(parts, line);
    return stated.size == CHECKSUM_LINE_SIZE && begins_with(stated, line);
}

static gpu_status fail_damaged(const char *sign) {
    return fail(GPU_ERROR_INVALID_IMAGE, "the image is damaged: %s", sign);
}

static gpu_status read_sealed(struct parts parts, enum image_format format, struct manifest *manifest) {
#define BACKEND_FORMAT(id, name, code_format) [id] = (code_format),
    static const enum image_format formats[BACKEND_LIMIT] = {BACKENDS(BACKEND_FORMAT)};
    // The manifest comes first, so that a newer format, whose checksum may differ too, is not taken for damage.
    gpu_status status = manifest_read(parts.text.data, parts.text.size, manifest);
    bool has_unknown_backend =
        status == GPU_ERROR_UNSUPPORTED && begins_with(parts.text, MANIFEST_LINE_PREFIX "image 1 ");
    if (status != GPU_SUCCESS && !has_unknown_backend) return status;
    if (!has_right_checksum(parts, format))
        status = fail_damaged("its checksum does not match");
    else if (status == GPU_SUCCESS && formats[manifest->backend] != format)
        status = fail_damaged("its code is not of its manifest's backend");
    if (status != GPU_SUCCESS) manifest_free(manifest);
    return status;
}

gpu_status image_read_file(const char *path, struct text *image) {
    int error = text_append_file(image, path, IMAGE_MAX_SIZE);
    if (error == EFBIG)
        return fail(GPU_ERROR_INVALID_IMAGE, "the file is larger than the limit of %zu bytes", IMAGE_MAX_SIZE);
    if (error) return fail(error == ENOMEM ? GPU_ERROR_OUT_OF_MEMORY : GPU_ERROR_NOT_FOUND, "%s", strerror(error));
    return GPU_SUCCESS;
}

static gpu_status check_size(gpu_image image) {
    if (!image.data || image.size == 0) return fail(GPU_ERROR_INVALID_IMAGE, "the image is empty");
    if (image.size <= IMAGE_MAX_SIZE) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_IMAGE, "the image has %zu bytes, and the limit is %zu", image.size, IMAGE_MAX_SIZE);
}

gpu_status image_open(gpu_image image, struct manifest *manifest, gpu_image *code) {
    TRY(check_size(image));
    enum image_format format = image_format_of(image);
    if (format == IMAGE_UNKNOWN || format == IMAGE_BUNDLE)
        return fail(GPU_ERROR_INVALID_IMAGE, "the image is not a cgpu bundle, PTX, an ELF object or SPIR-V");
    struct text joined = {0};
    struct parts parts = format == IMAGE_PTX   ? split_ptx(image)
                         : format == IMAGE_ELF ? split_elf(image)
                                               : split_spirv(image, &joined);
    struct manifest result = {0};
    bool sealed = parts.text.data && begins_with(parts.text, MANIFEST_LINE_PREFIX);
    gpu_status status = joined.failed ? fail_out_of_host_memory() : GPU_SUCCESS;
    if (sealed && status == GPU_SUCCESS) status = read_sealed(parts, format, &result);
    text_free(&joined);
    TRY(status);
    *manifest = result;
    *code = sealed && format == IMAGE_ELF ? parts.before : image;
    return GPU_SUCCESS;
}

static size_t aligned(size_t offset) { return (offset + BUNDLE_ALIGNMENT - 1) / BUNDLE_ALIGNMENT * BUNDLE_ALIGNMENT; }

void bundle_write_header(size_t count, gpu_image body, struct text *bundle) {
    struct bundle_header header = {
        .version = BUNDLE_VERSION, .count = (uint32_t)count, .size = sizeof header + body.size};
    memcpy(header.magic, BUNDLE_MAGIC, MAGIC_SIZE);
    header.checksum = checksum(count, body);
    text_append(bundle, &header, sizeof header);
}

void bundle_write(const gpu_image *images, size_t count, struct text *bundle) {
    struct text body = {0};
    size_t offset = sizeof(struct bundle_header) + count * sizeof(struct bundle_entry);
    for (size_t i = 0; i < count; i++) {
        text_append(&body, &(struct bundle_entry){offset, images[i].size}, sizeof(struct bundle_entry));
        offset += aligned(images[i].size);
    }
    for (size_t i = 0; i < count; i++) {
        text_append(&body, images[i].data, images[i].size);
        text_append(&body, (const char[BUNDLE_ALIGNMENT]){0}, aligned(images[i].size) - images[i].size);
    }
    bundle_write_header(count, (gpu_image){body.data, body.length}, bundle);
    text_append(bundle, body.data, body.length);
    bundle->failed |= body.failed;
    text_free(&body);
}

static gpu_status read_bundle_header(gpu_image bundle, struct bundle_header *header) {
    if (bundle.size < sizeof *header)
        return fail(GPU_ERROR_INVALID_IMAGE, "the bundle is damaged: it ends in its header");
    memcpy(header, bundle.data, sizeof *header);
    if (header->version > BUNDLE_VERSION)
        return fail(GPU_ERROR_UNSUPPORTED,
                    "the bundle has format version %" PRIu32 ", and this cgpu reads up to version "
                    "%d: it needs a newer cgpu",
                    header->version, BUNDLE_VERSION);
    if (header->size != bundle.size)
        return fail(GPU_ERROR_INVALID_IMAGE, "the bundle is damaged: it has %zu bytes, and should have %" PRIu64,
                    bundle.size, header->size);
    if (header->checksum != checksum(header->count, part_of(bundle, sizeof *header, bundle.size)))
        return fail(GPU_ERROR_INVALID_IMAGE, "the bundle is damaged: its checksum does not match");
    if (header->version == 0 || header->count == 0 || header->count > BUNDLE_MAX_IMAGES ||
        header->count * sizeof(struct bundle_entry) > bundle.size - sizeof *header)
        return fail(GPU_ERROR_INVALID_IMAGE, "the bundle is damaged: its header is impossible");
    return GPU_SUCCESS;
}

gpu_status bundle_read(gpu_image bundle, gpu_image images[BUNDLE_MAX_IMAGES], size_t *count) {
    TRY(check_size(bundle));
    if (image_format_of(bundle) != IMAGE_BUNDLE) {
        images[0] = bundle;
        *count = 1;
        return GPU_SUCCESS;
    }
    struct bundle_header header;
    TRY(read_bundle_header(bundle, &header));
    for (size_t i = 0; i < header.count; i++) {
        struct bundle_entry entry;
        memcpy(&entry, (const char *)bundle.data + sizeof header + i * sizeof entry, sizeof entry);
        if (entry.offset > bundle.size || entry.size > bundle.size - entry.offset)
            return fail(GPU_ERROR_INVALID_IMAGE, "the bundle is damaged: image %zu lies outside it", i);
        images[i] = part_of(bundle, (size_t)entry.offset, (size_t)(entry.offset + entry.size));
    }
    *count = header.count;
    return GPU_SUCCESS;
}

/// Only cgpu-cc's own images are packed.
static gpu_status open_packed(gpu_image packed, struct manifest *manifest, gpu_image *code) {
    void *bytes;
    size_t size;
    TRY(image_unpack(packed, &bytes, &size));
    gpu_status status = image_open((gpu_image){bytes, size}, manifest, code);
    if (status == GPU_SUCCESS && manifest_is_foreign(manifest)) status = fail_damaged("it has no manifest");
    if (status == GPU_SUCCESS)
        manifest->unpacked_image = bytes;
    else
        free(bytes);
    return status;
}

gpu_status bundle_open_image(gpu_image bundle, gpu_image image, struct manifest *manifest, gpu_image *code) {
    if (image_format_of(bundle) == IMAGE_BUNDLE && image_is_packed(image)) return open_packed(image, manifest, code);
    // The bundle's checksum has shown that these are the bytes that were written.
    if (image_format_of(bundle) == IMAGE_BUNDLE && image.size > 0 && image_format_of(image) == IMAGE_UNKNOWN)
        return fail(GPU_ERROR_UNSUPPORTED, "the image is of an unknown kind: it needs a newer cgpu");
    return image_open(image, manifest, code);
}
