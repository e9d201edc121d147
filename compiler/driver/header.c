// Writes the embeddable form. Every name in it is an identifier that clang accepted, or has been checked to be plain.
#include "common/element_types.h"
#include "compiler/driver/driver.h"

#include <stdlib.h>

static const char *const scalar_names[TYPE_LIMIT] = {
    [GPU_TYPE_INT8] = "int8_t",     [GPU_TYPE_UINT8] = "uint8_t",   [GPU_TYPE_INT16] = "int16_t",
    [GPU_TYPE_UINT16] = "uint16_t", [GPU_TYPE_INT32] = "int32_t",   [GPU_TYPE_UINT32] = "uint32_t",
    [GPU_TYPE_INT64] = "int64_t",   [GPU_TYPE_UINT64] = "uint64_t", [GPU_TYPE_FLOAT32] = "float",
    [GPU_TYPE_FLOAT64] = "double",  [GPU_TYPE_BOOL] = "bool",
};

/// The path of `file` as seen from the folder of `output`, so that the two can move together.
static char *relative_path(const char *file, const char *output) {
    const char *slash = strrchr(output, '/');
    char *found = realpath(slash ? format_text("%.*s/", (int)(slash - output), output) : ".", NULL);
    if (!found) return format_text("%s", file);
    char *folder = format_text("%s/", strcmp(found, "/") == 0 ? "" : found);
    size_t common = 0;
    for (size_t i = 0; folder[i] && folder[i] == file[i]; i++)
        if (folder[i] == '/') common = i + 1;
    char *path = format_text("%s", file + common);
    for (const char *c = folder + common; *c; c++)
        if (*c == '/') path = format_text("../%s", path);
    return path;
}

/// What follows #include, or NULL where the path cannot be written there and the program must include it first.
static char *include_name(const char *header, const char *output) {
    char *ours = realpath(installed_path("lib/cgpu/include/gpu"), NULL);
    if (ours && starts_with(header, format_text("%s/", ours))) return format_text("<gpu%s>", header + strlen(ours));
    char *path = relative_path(header, output);
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        if (*c < ' ' || *c == '"' || *c == '\\' || (c[0] == '?' && c[1] == '?')) return NULL;
    return format_text("\"%s\"", path);
}

static bool is_named_value(const struct signature *signature, size_t i) {
    const struct manifest_parameter *parameter = &signature->kernel.parameters[i];
    return parameter->kind == PARAMETER_VALUE && !scalar_names[parameter->element.type] &&
           signature->host_types[i].spelling;
}

static void write_includes(const struct program *program, struct text *header) {
    struct strings seen = {0};
    for (const struct signature *signature = program->signatures;
         signature < program->signatures + program->signature_count; signature++) {
        for (size_t i = 0; i < signature->kernel.parameter_count; i++) {
            const char *path = signature->host_types[i].header;
            if (!is_named_value(signature, i) || !path || strings_contain(&seen, path)) continue;
            strings_add(&seen, path);
            const char *name = include_name(path, program->options->output);
            if (name) text_printf(header, "#include %s\n", name);
        }
    }
}

/// A string compiles many times faster than a list of numbers.
static void write_image(const char *name, gpu_image bundle, struct text *header) {
    enum { LINE_LENGTH = 4000 };
    text_printf(header, "\nstatic inline gpu_image %s_image(void) {\n", name);
    text_printf(header, "    __extension__ static const char bytes[] __attribute__((aligned(16))) =\n\"");
    size_t line_start = header->length;
    for (const unsigned char *c = bundle.data; c < (const unsigned char *)bundle.data + bundle.size; c++) {
        const char octal[] = {'\\', (char)('0' + (*c >> 6)), (char)('0' + (*c >> 3 & 7)), (char)('0' + (*c & 7))};
        bool is_plain = (*c >= ' ' || *c == '\t') && *c <= '~' && *c != '"' && *c != '\\' && *c != '?';
        text_append(header, is_plain ? (const char *)c : octal, is_plain ? 1 : sizeof octal);
        if (header->length - line_start < LINE_LENGTH) continue;
        text_printf(header, "\"\n\"");
        line_start = header->length;
    }
    text_printf(header, "\";\n    gpu_image image = {bytes, sizeof bytes - 1};\n    return image;\n}\n");
}

/// A parameter's name gets an underscore, since the host may have a macro or a C++ keyword of that name.
static void write_parameters(const struct signature *signature, struct text *declarations, struct text *arguments,
                             struct text *assertions) {
    for (size_t i = 0; i < signature->kernel.parameter_count; i++) {
        const struct manifest_parameter *parameter = &signature->kernel.parameters[i];
        const struct host_type *host = &signature->host_types[i];
        const char *name = parameter->name, *type = "gpu_arg", *before = "", *after = "";
        if (parameter->kind != PARAMETER_VALUE) {
            type = "gpu_buffer_param", before = "gpu_arg_buffer(", after = ".buffer)";
        } else if (scalar_names[parameter->element.type]) {
            type = scalar_names[parameter->element.type], before = "GPU_ARG(", after = ")";
        } else if (host->spelling) {
            type = host->spelling, before = "GPU_VALUE(", after = ")";
            text_printf(assertions, "    GPU_ASSERT_LAYOUT_(%s, %u, %u);\n", type, parameter->size, host->alignment);
        }
        text_printf(declarations, ", %s %s_", type, name);
        text_printf(arguments, "%s%s%s_%s", i ? ", " : "", before, name, after);
    }
}

static void write_launcher(const struct signature *signature, const char *prefix, struct text *header) {
    const char *name = format_text("%s%s", prefix, signature->kernel.name);
    size_t count = signature->kernel.parameter_count;
    struct text declarations = {0}, arguments = {0}, assertions = {0};
    write_parameters(signature, &declarations, &arguments, &assertions);
    header->failed |= declarations.failed || arguments.failed || assertions.failed;
    text_printf(
        header,
        "\nstatic inline GPU_MUST_CHECK gpu_status %s_launch(gpu_module *module, gpu_launch_config config%s) {\n", name,
        declarations.data ? declarations.data : "");
    if (assertions.data) text_printf(header, "%s", assertions.data);
    if (arguments.data) text_printf(header, "    const gpu_arg args[] = {%s};\n", arguments.data);
    text_printf(header, "    return gpu_module_launch(module, \"%s\", config, %s, %zu);\n}\n", signature->kernel.name,
                count ? "args" : "NULL", count);
    // Under -pedantic, passing a pointer as a transparent union would warn.
    text_printf(header, "#define %s_launch(...) (__extension__ %s_launch(__VA_ARGS__))\n", name, name);
    text_free(&declarations);
    text_free(&arguments);
    text_free(&assertions);
}

void write_header(const struct program *program, gpu_image bundle, struct text *header) {
    text_printf(header, "// Written by cgpu-cc: a typed launcher for each kernel, and their bundle. Do not edit it.\n");
    text_printf(header, "#pragma once\n\n#include <gpu/host.h>\n");
    write_includes(program, header);
    for (size_t i = 0; i < program->signature_count; i++)
        write_launcher(&program->signatures[i], program->options->prefix, header);
    write_image(program->options->name, bundle, header);
}
