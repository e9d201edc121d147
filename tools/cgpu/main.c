#include "tools/cgpu/cgpu.h"
#include "tools/cgpu/lavapipe.h"

#include <stdio.h>
#include <stdlib.h>

#define INFO_HELP        \
    "usage: cgpu info\n" \
    "Lists each device, and gives the reason for each backend or device that is skipped.\n"

#define INSPECT_HELP                                                                         \
    "usage: cgpu inspect [--glsl] FILE\n"                                                    \
    "Lists the images in a bundle, their kernels and globals, and what each kernel needs.\n" \
    "  --glsl  show the kernels of the SPIR-V image as GLSL instead\n"

#define RUN_HELP                                                                                               \
    "usage: cgpu run [OPTION]... FILE... [-- ARGUMENT...]\n"                                                   \
    "Runs C files, objects and archives, or a bundle or a bare image. With no --kernel, runs main on one\n"    \
    "thread, with the arguments and the standard input, and exits with its status. FILE may also follow --.\n" \
    "A failed check, build or load exits with 1, as does a kernel that crashes the cpu backend.\n"             \
    "  --backend NAME            cuda, hip, vulkan or cpu; by default the best that is present\n"              \
    "  --kernel NAME             a kernel with no parameters; several run in order, on one module\n"           \
    "  --grid X[,Y[,Z]]          blocks in the grid; by default 1\n"                                           \
    "  --block X[,Y[,Z]]         threads in a block; by default the kernel's fixed size, or 1\n"               \
    "  --shared-size SIZE        dynamic shared memory; a SIZE is in bytes, or ends in K, M or G\n"            \
    "  --stack-size SIZE         each thread's stack for recursion and alloca\n"                               \
    "  --heap-size SIZE          the heap for malloc\n"                                                        \
    "  --print-buffer-size SIZE  room for the printf calls of one kernel\n"                                    \
    "  --checked                 build with run-time checks\n"                                                 \
    "  -O -g -D -U -I -W -f -m -l -L -std= --interpret=  as for cgpu-cc\n"

static const struct command {
    const char *name;
    int (*run)(char **arguments);
    const char *help;
} commands[] = {
    {"info", command_info, INFO_HELP},
    {"inspect", command_inspect, INSPECT_HELP},
    {"run", command_run, RUN_HELP},
};

static const char general_help[] =
    "cgpu finds devices, and inspects and runs kernels.\n\n" INFO_HELP "\n" INSPECT_HELP "\n" RUN_HELP "\n"
    "Each command takes --help and --version. CGPU_BACKEND and CGPU_DEVICE choose the device, CGPU_DISABLE\n"
    "lists backends to leave unopened, and CGPU_CPU_WARP_SIZE and CGPU_CPU_THREADS set the cpu backend's\n"
    "warp width and its number of OS threads. CGPU_CPU_FORM=fibers keeps it from vectorizing across barriers.\n";

int usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("cgpu: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("; see cgpu --help\n", stderr);
    va_end(arguments);
    return EXIT_USAGE;
}

int report_error(void) {
    fprintf(stderr, "cgpu: %s\n", gpu_error_message());
    return EXIT_FAILURE;
}

void print_set(uint64_t set, const char *(*name_of)(uint64_t bit)) {
    if (!set) fputs("none", stdout);
    for (; set; set &= set - 1) {
        const char *name = name_of(set & (~set + 1));
        printf("%s%s", name ? name : "unknown", set & (set - 1) ? ", " : "");
    }
}

static bool is_among(const char *option, char **arguments) {
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++)
        if (strcmp(*arguments, option) == 0) return true;
    return false;
}

static int dispatch(char **arguments) {
    if (!*arguments) return usage_error("give a command: info, inspect or run");
    const struct command *command = NULL;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(*arguments, commands[i].name) == 0) command = &commands[i];
    if (is_among("--help", arguments) || is_among("-h", arguments))
        fputs(command ? command->help : general_help, stdout);
    else if (is_among("--version", arguments))
        printf("cgpu %s\n", gpu_version());
    else
        return command ? command->run(arguments + 1) : usage_error("there is no command '%s'", *arguments);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    struct text lavapipe = {0};
    if (path_beside_program("../lavapipe", &lavapipe) == GPU_SUCCESS) lavapipe_offer(lavapipe.data);
    text_free(&lavapipe);
    int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    fputs("cgpu: cannot write to standard output\n", stderr);
    return status == EXIT_SUCCESS ? EXIT_FAILURE : status;
}
