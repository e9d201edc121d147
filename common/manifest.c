#include "common/manifest.h"

#include "common/backends.h"
#include "common/element_types.h"
#include "common/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *kind_name(int kind) { return (const char *[]){"value", "pointer", "slice"}[kind]; }
static const char *output_name(int output) { return output == GPU_STDOUT ? "stdout" : "stderr"; }
static const char *type_name(int type) { return gpu_type_name((gpu_type)type); }
static const char *backend_name(int backend) { return gpu_backend_name((gpu_backend)backend); }

// Writing

static void write_string(struct text *text, const char *string) {
    text_append(text, " \"", 2);
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            text_printf(text, "\\%02x", *c);
        else
            text_append(text, c, 1);
    }
    text_append(text, "\"", 1);
}

static void write_parameter(struct text *text, const struct manifest_parameter *parameter) {
    text_printf(text, MANIFEST_LINE_PREFIX "parameter");
    write_string(text, parameter->name);
    write_string(text, parameter->c_type);
    text_printf(text, " %s offset=%" PRIu32 " size=%" PRIu32 " element=%s element_size=%" PRIu64,
                kind_name(parameter->kind), parameter->offset, parameter->size, type_name(parameter->element.type),
                (uint64_t)parameter->element.size);
    text_printf(text, " lane=%s alignment=%" PRIu32 "\n", type_name(parameter->lane_type),
                parameter->element_alignment);
}

static void write_kernel(struct text *text, const struct manifest_kernel *kernel) {
    text_printf(text, MANIFEST_LINE_PREFIX "kernel");
    write_string(text, kernel->name);
    text_printf(text, " arguments=%" PRIu32 " shared=%" PRIu32 " private=%" PRIu32, kernel->argument_size,
                kernel->shared_size, kernel->private_size);
    text_printf(text, " block=%" PRIu32 ",%" PRIu32 ",%" PRIu32 " max_threads=%" PRIu32, kernel->block.x,
                kernel->block.y, kernel->block.z, kernel->max_block_threads);
    text_printf(text, " features=%" PRIu64 " services=%" PRIu32 "\n", kernel->features, kernel->services);
    for (size_t i = 0; i < kernel->parameter_count; i++) write_parameter(text, &kernel->parameters[i]);
}

void manifest_write(const struct manifest *manifest, struct text *text) {
    text_printf(text, MANIFEST_LINE_PREFIX "image %" PRIu32 " %s", manifest->version, backend_name(manifest->backend));
    write_string(text, manifest->architecture);
    text_printf(text, " checked=%d\n", manifest->checked);
    for (size_t i = 0; i < manifest->kernel_count; i++) write_kernel(text, &manifest->kernels[i]);
    for (size_t i = 0; i < manifest->global_count; i++) {
        const struct manifest_global *global = &manifest->globals[i];
        text_printf(text, MANIFEST_LINE_PREFIX "global");
        write_string(text, global->name);
        text_printf(text, " size=%" PRIu64 " offset=%" PRIu64 "\n", global->size, global->offset);
    }
    for (size_t i = 0; i < manifest->format_count; i++) {
        text_printf(text, MANIFEST_LINE_PREFIX "format %s", output_name(manifest->formats[i].output));
        write_string(text, manifest->formats[i].text);
        text_append(text, "\n", 1);
    }
    text_printf(text, MANIFEST_LINE_PREFIX "end\n");
}

// Reading. After the first fault every step does nothing, so the status is checked once for each line.

struct reader {
    const char *at, *end;
    size_t line;
    gpu_status status;
};

static void require(struct reader *reader, bool holds, const char *expectation) {
    if (holds || reader->status != GPU_SUCCESS) return;
    reader->status = fail(GPU_ERROR_INVALID_IMAGE, "the image is damaged: line %zu of its manifest should have %s",
                          reader->line, expectation);
}

static bool accept(struct reader *reader, const char *literal) {
    size_t length = strlen(literal);
    if (reader->status != GPU_SUCCESS || (size_t)(reader->end - reader->at) < length) return false;
    if (memcmp(reader->at, literal, length) != 0) return false;
    reader->at += length;
    return true;
}

static uint64_t read_number(struct reader *reader, const char *label, uint64_t limit) {
    require(reader, accept(reader, label), label);
    const char *start = reader->at;
    uint64_t number = 0;
    for (; reader->at < reader->end && *reader->at >= '0' && *reader->at <= '9'; reader->at++) {
        uint64_t digit = (uint64_t)(*reader->at - '0');
        if (reader->status == GPU_SUCCESS && (digit > limit || number > (limit - digit) / 10)) {
            char expectation[64];
            snprintf(expectation, sizeof expectation, "%s of no more than %" PRIu64, label + (*label == ' '), limit);
            require(reader, false, expectation);
        }
        number = number * 10 + digit;
    }
    require(reader, reader->at > start, "a number");
    return reader->status == GPU_SUCCESS ? number : 0;
}

static uint32_t read_u32(struct reader *reader, const char *label) {
    return (uint32_t)read_number(reader, label, UINT32_MAX);
}

static bool is_name_character(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; }

struct word {
    const char *start;
    size_t length;
};

static struct word read_word(struct reader *reader, const char *label) {
    require(reader, accept(reader, label), label);
    struct word word = {reader->at, 0};
    for (; reader->at < reader->end && is_name_character(*reader->at); reader->at++) word.length++;
    // A name that the text ends in may be only the start of one.
    require(reader, word.length > 0 && reader->at < reader->end, "a name");
    return word;
}

/// The number below `limit` whose name is `word`, or else `otherwise`.
static int find_name(struct word word, const char *(*name_of)(int), int limit, int otherwise) {
    for (int choice = 0; choice < limit; choice++)
        if (strlen(name_of(choice)) == word.length && memcmp(name_of(choice), word.start, word.length) == 0)
            return choice;
    return otherwise;
}

static int read_choice(struct reader *reader, const char *label, const char *(*name_of)(int), int last) {
    int choice = find_name(read_word(reader, label), name_of, last + 1, -1);
    require(reader, choice >= 0, "a known name");
    return choice < 0 ? 0 : choice;
}

/// A later release's type is `unknown` to this one.
static gpu_type read_type(struct reader *reader, const char *label, gpu_type unknown) {
    return (gpu_type)find_name(read_word(reader, label), type_name, TYPE_LIMIT, (int)unknown);
}

static gpu_backend read_backend(struct reader *reader) {
    enum { LONGEST_SHOWN = 64 };
    struct word name = read_word(reader, " ");
    int backend = find_name(name, backend_name, BACKEND_LIMIT, -1);
    require(reader, backend != GPU_BACKEND_ANY, "a backend");
    if (backend >= 0) return (gpu_backend)backend;
    if (reader->status == GPU_SUCCESS)
        reader->status = fail(GPU_ERROR_UNSUPPORTED, "the image is for the backend '%.*s': it needs a newer cgpu",
                              name.length < LONGEST_SHOWN ? (int)name.length : LONGEST_SHOWN, name.start);
    return GPU_BACKEND_ANY;
}

static int hex_digit(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static char *read_string(struct reader *reader) {
    require(reader, accept(reader, " \""), "a string");
    const char *close = memchr(reader->at, '"', (size_t)(reader->end - reader->at));
    require(reader, close != NULL, "a closing quote");
    if (!close || reader->status != GPU_SUCCESS) return NULL;
    char *string = calloc((size_t)(close - reader->at) + 1, 1);
    if (!string) {
        reader->status = fail_out_of_host_memory();
        return NULL;
    }
    char *out = string;
    for (const char *in = reader->at; in < close; in++) {
        int byte = (unsigned char)*in;
        if (byte == '\\') {
            bool whole = close - in > 2 && hex_digit(in[1]) >= 0 && hex_digit(in[2]) >= 0;
            byte = whole ? hex_digit(in[1]) * 16 + hex_digit(in[2]) : 0;
            in += whole ? 2 : 0;
        }
        require(reader, byte != 0, "a well-formed string");
        *out++ = (char)byte;
    }
    reader->at = close + 1;
    return string;
}

/// Returns the array with one more element, zeroed, or the array as it was if memory ran out.
static void *extend(struct reader *reader, void *array, size_t *count, size_t size) {
    if (reader->status != GPU_SUCCESS) return array;
    bool full = (*count & (*count - 1)) == 0;
    char *larger = full ? realloc(array, (*count ? 2 * *count : 1) * size) : array;
    if (!larger) {
        reader->status = fail_out_of_host_memory();
        return array;
    }
    memset(larger + (*count)++ * size, 0, size);
    return larger;
}

static void read_kernel(struct reader *reader, struct manifest *manifest) {
    require(reader, manifest->kernel_count < MANIFEST_MAX_KERNELS, "no more than 65536 kernels before it");
    manifest->kernels = extend(reader, manifest->kernels, &manifest->kernel_count, sizeof *manifest->kernels);
    if (reader->status != GPU_SUCCESS) return;
    struct manifest_kernel *kernel = &manifest->kernels[manifest->kernel_count - 1];
    kernel->name = read_string(reader);
    if (kernel->name && kernel > manifest->kernels)
        require(reader, strcmp(kernel[-1].name, kernel->name) < 0, "a name that sorts after the last");
    kernel->argument_size = (uint32_t)read_number(reader, " arguments=", MANIFEST_MAX_ARGUMENT_BYTES);
    kernel->shared_size = read_u32(reader, " shared=");
    kernel->private_size = read_u32(reader, " private=");
    kernel->block.x = read_u32(reader, " block=");
    kernel->block.y = read_u32(reader, ",");
    kernel->block.z = read_u32(reader, ",");
    kernel->max_block_threads = read_u32(reader, " max_threads=");
    kernel->features = read_number(reader, " features=", UINT64_MAX);
    kernel->services = read_u32(reader, " services=");
}

static void read_parameter(struct reader *reader, struct manifest *manifest) {
    require(reader, manifest->kernel_count > 0, "a kernel before it");
    if (manifest->kernel_count == 0) return;
    struct manifest_kernel *kernel = &manifest->kernels[manifest->kernel_count - 1];
    kernel->parameters = extend(reader, kernel->parameters, &kernel->parameter_count, sizeof *kernel->parameters);
    if (reader->status != GPU_SUCCESS) return;
    struct manifest_parameter *parameter = &kernel->parameters[kernel->parameter_count - 1];
    parameter->name = read_string(reader);
    parameter->c_type = read_string(reader);
    parameter->kind = (enum parameter_kind)read_choice(reader, " ", kind_name, PARAMETER_SLICE);
    parameter->offset = (uint32_t)read_number(reader, " offset=", kernel->argument_size);
    parameter->size = (uint32_t)read_number(reader, " size=", kernel->argument_size - parameter->offset);
    parameter->element.type = read_type(reader, " element=", GPU_TYPE_OTHER);
    parameter->element.size = read_u32(reader, " element_size=");
    parameter->lane_type = read_type(reader, " lane=", GPU_TYPE_BYTES);
    parameter->element_alignment = read_u32(reader, " alignment=");

    const size_t sizes[] = {
        [PARAMETER_VALUE] = parameter->element.size, [PARAMETER_POINTER] = 8, [PARAMETER_SLICE] = 16};
    require(reader, parameter->size > 0 && parameter->size == sizes[parameter->kind], "a size that fits its kind");
    require(reader, parameter->element.size > 0 && parameter->element_alignment > 0, "an element that is not empty");
    if (parameter > kernel->parameters)
        require(reader, parameter->offset >= parameter[-1].offset + parameter[-1].size, "an offset past the last");
}

static void read_global(struct reader *reader, struct manifest *manifest) {
    manifest->globals = extend(reader, manifest->globals, &manifest->global_count, sizeof *manifest->globals);
    if (reader->status != GPU_SUCCESS) return;
    struct manifest_global *global = &manifest->globals[manifest->global_count - 1];
    global->name = read_string(reader);
    global->size = read_number(reader, " size=", INT64_MAX);
    global->offset = read_number(reader, " offset=", INT64_MAX);
}

static void read_format(struct reader *reader, struct manifest *manifest) {
    manifest->formats = extend(reader, manifest->formats, &manifest->format_count, sizeof *manifest->formats);
    if (reader->status != GPU_SUCCESS) return;
    struct manifest_format *format = &manifest->formats[manifest->format_count - 1];
    format->output = (gpu_output)read_choice(reader, " ", output_name, GPU_STDERR);
    format->text = read_string(reader);
}

static void read_header(struct reader *reader, struct manifest *manifest) {
    manifest->version = read_u32(reader, MANIFEST_LINE_PREFIX "image ");
    require(reader, manifest->version > 0, "a version");
    if (manifest->version > MANIFEST_VERSION)
        reader->status = fail(GPU_ERROR_UNSUPPORTED,
                              "the image has format version %" PRIu32 ", and this cgpu reads up to "
                              "version %d: it needs a newer cgpu",
                              manifest->version, MANIFEST_VERSION);
    manifest->backend = read_backend(reader);
    manifest->architecture = read_string(reader);
    manifest->checked = read_number(reader, " checked=", 1);
}

gpu_status manifest_read(const char *text, size_t length, struct manifest *manifest) {
    struct reader reader = {.at = text, .end = text + length, .line = 1};
    struct manifest result = {0};
    read_header(&reader, &result);
    while (reader.status == GPU_SUCCESS) {
        require(&reader, accept(&reader, "\n"), "nothing more");
        reader.line++;
        if (accept(&reader, MANIFEST_LINE_PREFIX "kernel")) {
            read_kernel(&reader, &result);
        } else if (accept(&reader, MANIFEST_LINE_PREFIX "parameter")) {
            read_parameter(&reader, &result);
        } else if (accept(&reader, MANIFEST_LINE_PREFIX "global")) {
            read_global(&reader, &result);
        } else if (accept(&reader, MANIFEST_LINE_PREFIX "format")) {
            read_format(&reader, &result);
        } else if (accept(&reader, MANIFEST_LINE_PREFIX "end\n")) {
            *manifest = result;
            return GPU_SUCCESS;
        } else {
            require(&reader, false, "a kernel, parameter, global, format or end");
        }
    }
    manifest_free(&result);
    return reader.status;
}

void manifest_free(struct manifest *manifest) {
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        struct manifest_kernel *kernel = &manifest->kernels[i];
        for (size_t j = 0; j < kernel->parameter_count; j++) {
            free(kernel->parameters[j].name);
            free(kernel->parameters[j].c_type);
        }
        free(kernel->parameters);
        free(kernel->name);
    }
    for (size_t i = 0; i < manifest->global_count; i++) free(manifest->globals[i].name);
    for (size_t i = 0; i < manifest->format_count; i++) free(manifest->formats[i].text);
    free(manifest->kernels);
    free(manifest->globals);
    free(manifest->formats);
    free(manifest->architecture);
    free(manifest->unpacked_image);
    *manifest = (struct manifest){0};
}

static int compare_name_to_kernel(const void *name, const void *kernel) {
    return strcmp(name, ((const struct manifest_kernel *)kernel)->name);
}

const struct manifest_kernel *manifest_find_kernel(const struct manifest *manifest, const char *name) {
    if (manifest->kernel_count == 0) return NULL;
    return bsearch(name, manifest->kernels, manifest->kernel_count, sizeof *manifest->kernels, compare_name_to_kernel);
}

const struct manifest_global *manifest_find_global(const struct manifest *manifest, const char *name) {
    for (size_t i = 0; i < manifest->global_count; i++)
        if (strcmp(manifest->globals[i].name, name) == 0) return &manifest->globals[i];
    return NULL;
}
