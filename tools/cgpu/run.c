#include "common/image.h"
#include "tools/cgpu/cgpu.h"
#include "tools/cgpu/crash.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/// The lists end in NULL, and have room for every argument.
struct request {
    gpu_context_desc desc;
    gpu_launch_config config; ///< Zeros where no size was given.
    char **kernels, **compiler_arguments;
    size_t kernel_count, compiler_argument_count, source_count;
    const char *image_path;
    struct input *input;
    char **main_arguments; ///< Those that follow `--`, or NULL.
};

// Options

static bool read_number(char **text, uint64_t most, uint64_t *number) {
    if (!isdigit((unsigned char)**text)) return false;
    errno = 0;
    *number = strtoull(*text, text, 10);
    return errno == 0 && *number > 0 && *number <= most;
}

static int read_extent(const char *option, char *text, gpu_dim3 *extent) {
    uint64_t sizes[3] = {1, 1, 1};
    char *at = text;
    for (size_t i = 0; i < 3 && read_number(&at, UINT32_MAX, &sizes[i]); i++) {
        *extent = (gpu_dim3){(uint32_t)sizes[0], (uint32_t)sizes[1], (uint32_t)sizes[2]};
        if (!*at) return EXIT_SUCCESS;
        if (*at++ != ',') break;
    }
    return usage_error("%s takes X[,Y[,Z]], each from 1 to %u, and got '%s'", option, UINT32_MAX, text);
}

static int read_size(const char *option, char *text, size_t *size) {
    static const char units[] = "KMG";
    uint64_t number = 0;
    char *at = text;
    bool valid = read_number(&at, SIZE_MAX, &number);
    const char *unit = *at ? strchr(units, toupper((unsigned char)*at)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (!valid || at[unit != NULL] || number > SIZE_MAX >> shift)
        return usage_error("%s takes a size such as 4096 or 64M, and got '%s'", option, text);
    *size = (size_t)number << shift;
    return EXIT_SUCCESS;
}

static int read_long_option(struct request *request, const char *option, char *value) {
    const struct {
        const char *option;
        size_t *size;
        gpu_dim3 *extent;
    } known[] = {
        {"--kernel", NULL, NULL},
        {"--backend", NULL, NULL},
        {"--grid", NULL, &request->config.grid},
        {"--block", NULL, &request->config.block},
        {"--shared-size", &request->config.dynamic_shared_size, NULL},
        {"--stack-size", &request->desc.stack_size, NULL},
        {"--heap-size", &request->desc.heap_size, NULL},
        {"--print-buffer-size", &request->desc.print_buffer_size, NULL},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(option, known[i].option) != 0) continue;
        if (!value) return usage_error("%s needs a value", option);
        if (known[i].size) return read_size(option, value, known[i].size);
        if (known[i].extent) return read_extent(option, value, known[i].extent);
        if (strcmp(option, "--kernel") == 0)
            request->kernels[request->kernel_count++] = value;
        else if (gpu_backend_from_name(value, &request->desc.backend) != GPU_SUCCESS)
            return usage_error("%s", gpu_error_message());
        return EXIT_SUCCESS;
    }
    return usage_error("run has no option '%s'", option);
}

static void pass_to_compiler(struct request *request, char *argument) {
    request->compiler_arguments[request->compiler_argument_count++] = argument;
}

/// A bundle may have any name but a source's.
static bool is_image(const char *name) {
    char first = '!'; // As objects and archives start.
    FILE *file = name[strlen(name) - 1] == 'c' ? NULL : fopen(name, "rb");
    if (!file) return false;
    bool has_first = fread(&first, 1, 1, file) == 1;
    fclose(file);
    return has_first && first != '!';
}

static int read_file_name(struct request *request, char *name) {
    size_t length = strlen(name);
    if (length > 2 && name[length - 2] == '.' && strchr("coa", name[length - 1]) && !is_image(name)) {
        pass_to_compiler(request, name);
        request->source_count++;
    } else if (request->image_path) {
        return usage_error("run takes one bundle or image, and got '%s' and '%s'", request->image_path, name);
    } else {
        request->image_path = name;
    }
    return EXIT_SUCCESS;
}

/// Moves `*next` past the argument and its value.
static int read_argument(struct request *request, char ***next) {
    char *argument = *(*next)++;
    if (argument[0] != '-' || !argument[1]) return read_file_name(request, argument);
    if (strchr("OgDUIWfmlL", argument[1]) || strncmp(argument, "-std=", 5) == 0 ||
        strncmp(argument, "--interpret=", 12) == 0 || strcmp(argument, "--checked") == 0) {
        pass_to_compiler(request, argument);
        if (argument[2] || !strchr("DUIlL", argument[1])) return EXIT_SUCCESS;
        if (!**next) return usage_error("%s needs a value", argument);
        pass_to_compiler(request, *(*next)++);
        return EXIT_SUCCESS;
    }
    char *equals = strchr(argument, '=');
    if (equals) *equals = '\0';
    return read_long_option(request, argument, equals ? equals + 1 : **next ? *(*next)++ : NULL);
}

static int read_request(struct request *request, char **arguments) {
    while (*arguments && strcmp(*arguments, "--") != 0) {
        int status = read_argument(request, &arguments);
        if (status != EXIT_SUCCESS) return status;
    }
    if (*arguments) request->main_arguments = arguments + 1;
    // An emulator's command is a prefix, so the program comes after the options' end.
    if (*arguments && arguments[1] && !request->image_path && !request->source_count)
        (void)read_file_name(request, *request->main_arguments++);
    if (!request->image_path && !request->source_count) return usage_error("run needs a file");
    if (request->image_path && request->compiler_argument_count)
        return usage_error("'%s' is already built, so '%s' has no place", request->image_path,
                           request->compiler_arguments[0]);
    if (request->kernel_count) return EXIT_SUCCESS;
    if (request->config.grid.x || request->config.block.x)
        return usage_error("main runs on one thread: --grid and --block need a --kernel");
    request->kernels[request->kernel_count++] = "main";
    return EXIT_SUCCESS;
}

// Running

static gpu_status launch(gpu_module *module, const char *name, gpu_launch_config config) {
    gpu_function *function;
    TRY(gpu_module_function(module, name, &function));
    if (!config.block.x) config.block = gpu_function_get_properties(function)->block;
    if (!config.block.x) config.block.x = 1;
    if (!config.grid.x) config.grid.x = 1;
    return gpu_function_launch(function, config, NULL, 0);
}

static gpu_status run_kernels(const struct request *request, gpu_context *context) {
    gpu_module *module;
    gpu_function *function;
    TRY(gpu_module_load(context, request->desc.image, NULL, &module));
    // A misspelt name should not wait for the kernels before it.
    for (char **name = request->kernels; *name; name++) TRY(gpu_module_function(module, *name, &function));
    TRY(pass_arguments(context, module, request->main_arguments));
    TRY(pass_input(context, module, request->input));
    for (char **name = request->kernels; *name; name++) {
        note_launch((size_t)(name - request->kernels));
        TRY(launch(module, *name, request->config));
        TRY(gpu_context_synchronize(context));
    }
    return GPU_SUCCESS;
}

static void discard_output(void *user_data, gpu_output output, const char *text, size_t length) {
    (void)user_data, (void)output, (void)text, (void)length;
}

static void run_again(void *data) {
    struct request *request = data;
    request->desc.backend = GPU_BACKEND_CPU;
    request->desc.print = discard_output;
    gpu_context *context;
    if (gpu_context_open(&request->desc, &context) == GPU_SUCCESS) (void)run_kernels(request, context);
}

static gpu_status build_and_run(struct request *request, gpu_context *context, struct text *image) {
    const gpu_device_properties *device = gpu_device_get_properties(gpu_context_device(context));
    if (!request->image_path) TRY(compile_for(device, request->compiler_arguments, image));
    request->desc.image = (gpu_image){image->data, image->length};
    if (device->backend == GPU_BACKEND_CPU) catch_crashes(request->kernels, run_again, request);
    gpu_status status = run_kernels(request, context);
    stop_catching_crashes();
    return status;
}

static int run(struct request *request, struct text *image) {
    if (request->image_path && image_read_file(request->image_path, image) != GPU_SUCCESS) {
        fprintf(stderr, "cgpu: %s: %s\n", request->image_path, gpu_error_message());
        return EXIT_FAILURE;
    }
    request->desc.image = (gpu_image){image->data, image->length};
    gpu_context *context;
    if (gpu_context_open(&request->desc, &context) != GPU_SUCCESS) return report_error();
    int exit_status;
    switch (build_and_run(request, context, image)) {
    case GPU_SUCCESS: exit_status = EXIT_SUCCESS; break;
    case GPU_ERROR_EXIT: exit_status = gpu_context_failure(context).exit_status; break;
    case GPU_ERROR_ASSERT: exit_status = EXIT_FAILURE; break; // The report has been printed.
    default: exit_status = report_error();
    }
    gpu_context_close(context);
    return exit_status;
}

int command_run(char **arguments) {
    size_t room = 2;
    for (char **argument = arguments; *argument; argument++) room++;
    char **lists = calloc(2 * room, sizeof *lists);
    if (!lists) {
        (void)fail_out_of_host_memory();
        return report_error();
    }
    struct input input = {0};
    struct request request = {.kernels = lists, .compiler_arguments = lists + room, .input = &input};
    struct text image = {0};
    int status = read_request(&request, arguments);
    if (status == EXIT_SUCCESS) status = run(&request, &image);
    text_free(&image);
    text_free(&input.text);
    free(lists);
    return status;
}
