#include "host/cuda/ptx.h"

#include "common/error.h"
#include "common/separate_compilation.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_NUMBER = 1 << 20 };

/// `token` is a word, a directive or one other character. At the end its length is zero.
struct scanner {
    const char *token, *end;
    size_t length;
};

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
           c == '%';
}

static bool starts_with(const char *at, const char *end, const char *text) {
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

static const char *skip_past(const char *at, const char *end, const char *close) {
    while (at < end && !starts_with(at, end, close)) at++;
    return at < end ? at + strlen(close) : end;
}

static void advance(struct scanner *scanner) {
    const char *at = scanner->token + scanner->length, *end = scanner->end;
    while (at < end) {
        if (starts_with(at, end, "//"))
            at = skip_past(at, end, "\n");
        else if (starts_with(at, end, "/*"))
            at = skip_past(at + 2, end, "*/");
        else if (*at == '"')
            at = skip_past(at + 1, end, "\"");
        else if ((unsigned char)*at <= ' ')
            at++;
        else
            break;
    }
    scanner->token = at;
    bool is_word = at < end && (*at == '.' || is_word_character(*at));
    if (at < end) at++;
    while (is_word && at < end && is_word_character(*at)) at++;
    scanner->length = (size_t)(at - scanner->token);
}

static struct scanner scan(gpu_image code) {
    struct scanner scanner = {code.data, (const char *)code.data + code.size, 0};
    advance(&scanner);
    return scanner;
}

static bool is_at(const struct scanner *scanner, const char *text) {
    return scanner->length == strlen(text) && memcmp(scanner->token, text, scanner->length) == 0;
}

static bool accept(struct scanner *scanner, const char *text) {
    bool found = is_at(scanner, text);
    if (found) advance(scanner);
    return found;
}

/// Takes a token of `prefix` and then digits. What follows them in the token goes to `*suffix`, if that is given.
static bool accept_number(struct scanner *scanner, const char *prefix, unsigned *number, char *suffix) {
    const char *at = scanner->token, *end = at + scanner->length;
    if (!starts_with(at, end, prefix)) return false;
    const char *digits = at += strlen(prefix);
    for (*number = 0; at < end && *at >= '0' && *at <= '9' && *number < MAX_NUMBER; at++)
        *number = *number * 10 + (unsigned)(*at - '0');
    if (at == digits || (at < end && !suffix)) return false;
    if (suffix) *suffix = (char)(at < end ? *at : '\0');
    advance(scanner);
    return true;
}

gpu_status ptx_read_header(gpu_image code, struct ptx_header *header) {
    struct scanner scanner = scan(code);
    if (accept(&scanner, ".version") && accept_number(&scanner, "", &header->major, NULL) &&
        accept_number(&scanner, ".", &header->minor, NULL) && accept(&scanner, ".target") &&
        accept_number(&scanner, "sm_", &header->target, &header->suffix))
        return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_IMAGE, "the PTX does not begin with .version and .target");
}

bool ptx_asks_for_separate_compilation(gpu_image code, unsigned *registers) {
    const char *end = scan(code).token, *number = skip_past(code.data, end, "\n" SEPARATE_COMPILATION_LINE);
    struct scanner scanner = scan((gpu_image){number, (size_t)(end - number)});
    return accept_number(&scanner, "", registers, NULL);
}

static char *copy_of(const char *text, size_t length) {
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

/// From a function's name to the brace that opens its body. False for a declaration.
static bool find_body(struct scanner *scanner) {
    // A .pragma before a body ends in a semicolon too.
    for (bool in_pragma = false; scanner->length && !is_at(scanner, "{"); advance(scanner)) {
        if (is_at(scanner, ";") && !in_pragma) return false;
        in_pragma = is_at(scanner, ".pragma") || (in_pragma && !is_at(scanner, ";"));
    }
    return scanner->length > 0;
}

struct body {
    bool has_constant_loads, has_calls;
};

/// Moves from the opening brace to the closing one.
static struct body read_body(struct scanner *scanner) {
    struct body body = {0};
    for (size_t depth = 0; scanner->length; advance(scanner)) {
        depth += is_at(scanner, "{");
        if (is_at(scanner, "}") && --depth == 0) break;
        body.has_constant_loads |= is_at(scanner, ".nc") || is_at(scanner, "ldu");
        body.has_calls |= is_at(scanner, "call");
    }
    return body;
}

static bool callees_have_constant_loads(gpu_image code) {
    for (struct scanner scanner = scan(code); scanner.length; advance(&scanner))
        if (is_at(&scanner, ".func") && find_body(&scanner) && read_body(&scanner).has_constant_loads) return true;
    return false;
}

/// All on one line, so that the driver's messages keep their line numbers.
static void append_wait(struct text *text) {
    text_printf(text,
                " { .reg .b32 %%cgpu_blocks, %%cgpu_rows; .reg .pred %%cgpu_small; mov.u32 %%cgpu_blocks, %%nctaid.x;"
                " mov.u32 %%cgpu_rows, %%nctaid.y; mul.lo.u32 %%cgpu_blocks, %%cgpu_blocks, %%cgpu_rows;"
                " setp.le.u32 %%cgpu_small, %%cgpu_blocks, %d;"
                " @%%cgpu_small griddepcontrol.wait; @%%cgpu_small griddepcontrol.launch_dependents; }",
                PTX_MAX_EARLY_BLOCKS);
}

gpu_status ptx_add_grid_dependencies(gpu_image code, const struct manifest *manifest, struct text *text, bool *waits) {
    const char *copied = code.data;
    bool calls_are_unsafe = callees_have_constant_loads(code);
    for (struct scanner scanner = scan(code); scanner.length; advance(&scanner)) {
        if (!accept(&scanner, ".entry")) continue;
        char *name = copy_of(scanner.token, scanner.length);
        if (!name) return fail_out_of_host_memory();
        const struct manifest_kernel *kernel = manifest_find_kernel(manifest, name);
        free(name);
        if (!kernel || !find_body(&scanner)) continue;
        const char *start = scanner.token + 1;
        struct body body = read_body(&scanner);
        if (body.has_constant_loads || (body.has_calls && calls_are_unsafe)) continue;
        text_append(text, copied, (size_t)(start - copied));
        append_wait(text);
        copied = start;
        waits[kernel - manifest->kernels] = true;
    }
    text_append(text, copied, (size_t)((const char *)code.data + code.size - copied));
    return text->failed ? fail_out_of_host_memory() : GPU_SUCCESS;
}

/// Bits with no type take any scalar of their size.
static const struct scalar {
    const char *name;
    gpu_element element;
} scalars[] = {
    {".b8", {GPU_TYPE_BYTES, 1}},    {".b16", {GPU_TYPE_BYTES, 2}},   {".b32", {GPU_TYPE_BYTES, 4}},
    {".b64", {GPU_TYPE_BYTES, 8}},   {".b128", {GPU_TYPE_OTHER, 16}}, {".s8", {GPU_TYPE_INT8, 1}},
    {".s16", {GPU_TYPE_INT16, 2}},   {".s32", {GPU_TYPE_INT32, 4}},   {".s64", {GPU_TYPE_INT64, 8}},
    {".u8", {GPU_TYPE_UINT8, 1}},    {".u16", {GPU_TYPE_UINT16, 2}},  {".u32", {GPU_TYPE_UINT32, 4}},
    {".u64", {GPU_TYPE_UINT64, 8}},  {".f16", {GPU_TYPE_BYTES, 2}},   {".f32", {GPU_TYPE_FLOAT32, 4}},
    {".f64", {GPU_TYPE_FLOAT64, 8}},
};

/// Reads the directives before a parameter's name. An alignment is passed over: the driver places each argument.
static const struct scalar *read_type(struct scanner *scanner) {
    const struct scalar *scalar = NULL;
    while (scanner->length && *scanner->token == '.') {
        for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
            if (is_at(scanner, scalars[i].name)) scalar = &scalars[i];
        if (is_at(scanner, ".align")) advance(scanner);
        advance(scanner);
    }
    return scalar;
}

/// Makes room for one more element, zeroed, in an array whose capacity is a power of two.
static void *extended(void *array, size_t count, size_t size) {
    char *larger = count & (count - 1) ? array : realloc(array, (count ? 2 * count : 1) * size);
    if (larger) memset(larger + count * size, 0, size);
    return larger;
}

static gpu_status read_parameter(struct scanner *scanner, struct manifest_kernel *kernel) {
    const struct scalar *scalar = accept(scanner, ".param") ? read_type(scanner) : NULL;
    struct scanner name = *scanner;
    advance(scanner);
    unsigned count = 1;
    bool is_array = accept(scanner, "[");
    if (!scalar || !name.length ||
        (is_array && !(accept_number(scanner, "", &count, NULL) && accept(scanner, "]") && count)))
        return fail(GPU_ERROR_INVALID_IMAGE, "cannot read parameter %zu of the PTX kernel '%s'",
                    kernel->parameter_count + 1, kernel->name);
    // The kernel is refused when it is asked for; the others stay usable.
    if (kernel->argument_size > MANIFEST_MAX_ARGUMENT_BYTES) return GPU_SUCCESS;

    struct manifest_parameter *parameters = extended(kernel->parameters, kernel->parameter_count, sizeof *parameters);
    if (!parameters) return fail_out_of_host_memory();
    kernel->parameters = parameters;
    char type[32];
    snprintf(type, sizeof type, is_array ? "%s[%u]" : "%s", scalar->name, count);
    uint32_t size = (uint32_t)scalar->element.size * count;
    struct manifest_parameter *parameter = &parameters[kernel->parameter_count++];
    *parameter = (struct manifest_parameter){
        .name = copy_of(name.token, name.length),
        .c_type = copy_of(type, strlen(type)),
        .offset = kernel->argument_size,
        .size = size,
        .element = is_array ? (gpu_element){GPU_TYPE_OTHER, size} : scalar->element,
        .element_alignment = 1,
    };
    kernel->argument_size += size;
    return parameter->name && parameter->c_type ? GPU_SUCCESS : fail_out_of_host_memory();
}

static gpu_status read_kernel(struct scanner *scanner, struct manifest *manifest) {
    if (manifest->kernel_count == MANIFEST_MAX_KERNELS)
        return fail(GPU_ERROR_INVALID_IMAGE, "the PTX has more than the limit of %d kernels", MANIFEST_MAX_KERNELS);
    struct manifest_kernel *kernels = extended(manifest->kernels, manifest->kernel_count, sizeof *kernels);
    if (!kernels) return fail_out_of_host_memory();
    manifest->kernels = kernels;
    struct manifest_kernel *kernel = &kernels[manifest->kernel_count++];
    kernel->name = copy_of(scanner->token, scanner->length);
    if (!kernel->name) return fail_out_of_host_memory();
    advance(scanner);
    if (!accept(scanner, "(") || accept(scanner, ")")) return GPU_SUCCESS;
    do TRY(read_parameter(scanner, kernel));
    while (accept(scanner, ","));
    if (accept(scanner, ")")) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_IMAGE, "the parameters of the PTX kernel '%s' have no end", kernel->name);
}

/// Whether the kernel at `scanner` has a body, and is not only declared.
static bool is_defined(struct scanner scanner) {
    while (scanner.length && !is_at(&scanner, "{") && !is_at(&scanner, ";") && !is_at(&scanner, ".entry")) {
        if (is_at(&scanner, ".pragma")) advance(&scanner); // Its own semicolon ends nothing.
        advance(&scanner);
    }
    return !is_at(&scanner, ";");
}

static int compare_kernels(const void *a, const void *b) {
    return strcmp(((const struct manifest_kernel *)a)->name, ((const struct manifest_kernel *)b)->name);
}

gpu_status ptx_read_kernels(gpu_image code, struct manifest *manifest) {
    for (struct scanner scanner = scan(code); scanner.length;) {
        if (!accept(&scanner, ".entry"))
            advance(&scanner);
        else if (is_defined(scanner))
            TRY(read_kernel(&scanner, manifest));
    }
    if (manifest->kernel_count)
        qsort(manifest->kernels, manifest->kernel_count, sizeof *manifest->kernels, compare_kernels);
    return GPU_SUCCESS;
}
