#include "common/image.h"
#include "compiler/driver/parser.h"
#include "compiler/driver/targets.h"
#include "compiler/objects/linker.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: cgpu-cc [OPTION]... FILE... [-o OUTPUT]\n"
    "Compiles kernels written in C into one bundle for NVIDIA, AMD, Vulkan and the CPU.\n"
    "A FILE is a C source, an object file, an archive, or @ and a file of more arguments.\n"
    "\n"
    "  -o FILE             the output; one that ends in .h is a header. - is the standard output\n"
    "  --emit=FORM         bundle, header (the bundle and a typed launcher for each kernel),\n"
    "                      or one bare image: ptx, hsaco, spv or so\n"
    "  --name=NAME         a header defines NAME_image(); by default its own name, up to a dot\n"
    "  --prefix=PREFIX     a header's launchers are PREFIXkernel_launch()\n"
    "  --target=LIST       some of cuda, hip, vulkan and cpu; by default all\n"
    "  --checked           report accesses outside any live object, array overruns, signed overflow,\n"
    "                      division by zero, bad shifts, null or misaligned pointers, bad frees,\n"
    "                      and on the CPU races in shared memory\n"
    "  -O0 -O1 -O2 -O3     how much to optimize; by default -O2\n"
    "  -g                  keep debug information\n"
    "  -ffp-contract=fast  let a*b+c be fused; -ffast-math also reorders sums and approximates math.h\n"
    "  -fhosted            let calls that need an operating system link, and fail with ENOSYS;\n"
    "                      printf returns its count\n"
    "  -munaligned-access  let a pointer read and write at any address, as on x86\n"
    "  --interpret=WHICH   the kernels that vulkan interprets, to start sooner and run slower:\n"
    "                      large (the default), always or never\n"
    "  --any-warp-size     let a kernel's gpu_warp_size differ from gpu_context_warp_size\n"
    "  -fsanitize=address  instrument the CPU images, for a program built the same way\n"
    "  -D -U -I -include -isystem -std= -W... -MD -MMD -MF -MT -MP   as in cc\n"
    "  -c -E -M -fsyntax-only -shared -l -L   as in cc; an object file serves every target\n"
    "  --print-flags       list the flags with which clang reads a kernel file, for clangd\n"
    "  --print-after=LIST  print the IR on stderr after these stages, or after all\n"
    "  --verify-each       check the IR after every stage\n"
    "  --list-stages       name the stages, in their order\n"
    "  --help, --version\n"
    "\n"
    "Architectures, and their defaults. A bare image is for the first.\n";

static _Noreturn void print_help(void) {
    fputs(usage, stdout);
    for (const struct target *const *target = all_targets; *target; target++)
        if ((*target)->architecture_option)
            printf("  %s=%s\n", (*target)->architecture_option, (*target)->default_architectures);
    exit(EXIT_SUCCESS);
}

static void print_version(FILE *stream) {
    fprintf(stream, "cgpu-cc %d.%d.%d\n", GPU_VERSION_MAJOR, GPU_VERSION_MINOR, GPU_VERSION_PATCH);
}

bool take_value(struct parser *parser, const char *argument, const char *option, const char **value) {
    if (!option || !starts_with(argument, option)) return false;
    const char *rest = argument + strlen(option);
    if (!*rest) {
        if (parser->next == parser->end) fatal("%s needs a value", option);
        *value = *parser->next++;
        return true;
    }
    bool is_long = starts_with(option, "--");
    if (is_long && *rest != '=') return false;
    *value = rest + is_long;
    return true;
}

static bool take_depfile_option(struct parser *parser, const char *argument) {
    struct options *options = &parser->options;
    const char *value;
    if (is_any_of(argument, "-MD,-MMD,-MP")) {
        options->wants_depfile |= strcmp(argument, "-MP") != 0;
        strings_add(&options->depfile_flags, argument);
    } else if (take_value(parser, argument, "-MT", &value) || take_value(parser, argument, "-MQ", &value)) {
        options->names_depfile_target = true;
        STRINGS_ADD(&options->depfile_flags, format_text("%.3s", argument), value);
    } else {
        return take_value(parser, argument, "-MF", &options->depfile);
    }
    return true;
}

static bool take_clang_option(struct parser *parser, const char *argument) {
    const char *const with_value[] = {"-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"};
    for (size_t i = 0; i < COUNT_OF(with_value); i++) {
        const char *value;
        if (!take_value(parser, argument, with_value[i], &value)) continue;
        STRINGS_ADD(&parser->options.clang_flags, with_value[i], value);
        return true;
    }
    if (is_any_of(argument, "-m32,-funsigned-char,-fno-signed-char,-fshort-enums,-fshort-wchar") ||
        starts_with(argument, "-fpack-struct"))
        fatal("%s would change the data model that kernels share with their library", argument);
    if (starts_with(argument, "-fsanitize")) fatal("%s is not offered: use --checked or -fsanitize=address", argument);
    if (!starts_with(argument, "-W") && !starts_with(argument, "-f") && !starts_with(argument, "-std=") &&
        !is_any_of(argument, "-w,-ansi,-pedantic,-pedantic-errors"))
        return false;
    strings_add(&parser->options.clang_flags, argument);
    return true;
}

static bool take_switch(struct options *options, const char *argument) {
    if (is_any_of(argument, "-h,--help")) {
        print_help();
    } else if (is_any_of(argument, "--version")) {
        print_version(stdout);
        exit(EXIT_SUCCESS);
    } else if (is_any_of(argument, "-O0,-O1,-O2,-O3")) {
        options->optimization = argument[2] - '0';
    } else if (is_any_of(argument, "-O,-Og,-Os,-Oz")) {
        options->optimization = 1;
    } else if (is_any_of(argument, "-g,-g0,-g1,-g2,-g3,-ggdb")) {
        options->debug = strcmp(argument, "-g0") != 0;
    } else if (is_any_of(argument, "--checked")) {
        options->checked = true;
    } else if (is_any_of(argument, "--any-warp-size")) {
        options->takes_any_warp_size = true;
    } else if (is_any_of(argument, "-fhosted")) {
        options->hosted = true;
    } else if (is_any_of(argument, "-fsanitize=address")) {
        options->sanitize_address = true;
    } else if (is_any_of(argument, "-munaligned-access,-mno-unaligned-access")) {
        options->allows_unaligned = !starts_with(argument, "-mno-");
    } else if (is_any_of(argument, "--print-flags")) {
        options->print_flags = true;
    } else if (is_any_of(argument, "--verify-each")) {
        options->inspection.verifies_each = true;
    } else if (is_any_of(argument, "--list-stages")) {
        list_stages();
        exit(EXIT_SUCCESS);
    } else {
        return false;
    }
    return true;
}

static bool take_printed_stages(struct parser *parser, const char *argument) {
    const char *list;
    if (!take_value(parser, argument, "--print-after", &list)) return false;
    struct strings names = split_at_commas(list);
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], "all") != 0 && !is_stage(names.items[i]))
            fatal("there is no stage '%s'; --list-stages names them", names.items[i]);
    strings_add_all(&parser->options.inspection.print_after, names.items);
    return true;
}

static bool take_interpretation(struct parser *parser, const char *argument) {
    const char *value;
    if (!take_value(parser, argument, "--interpret", &value)) return false;
    if (strcmp(value, "large") == 0)
        parser->options.interpretation = INTERPRET_LARGE;
    else if (strcmp(value, "always") == 0)
        parser->options.interpretation = INTERPRET_ALWAYS;
    else if (strcmp(value, "never") == 0)
        parser->options.interpretation = INTERPRET_NEVER;
    else
        fatal("--interpret takes large, always or never, not '%s'", value);
    return true;
}

static void take_file(struct parser *parser, const char *path) {
    struct options *options = &parser->options;
    if (is_linker_input(path))
        APPEND(options->inputs, options->input_count) =
            (struct linker_input){path, false, parser->takes_whole_archives};
    else
        strings_add(&options->sources, strcmp(path, "-") == 0 ? "/dev/stdin" : path);
}

static void take_argument(struct parser *parser) {
    struct options *options = &parser->options;
    const char *argument = *parser->next++;
    if (argument[0] != '-' || !argument[1]) {
        take_file(parser, argument);
        return;
    }
    for (const struct target *const *target = all_targets; *target; target++)
        if (take_value(parser, argument, (*target)->architecture_option, &parser->architectures[(*target)->backend]))
            return;
    if (take_switch(options, argument) || take_value(parser, argument, "-o", &options->output) ||
        take_value(parser, argument, "--emit", &parser->emit) ||
        take_value(parser, argument, "--name", &options->name) ||
        take_value(parser, argument, "--prefix", &options->prefix) ||
        take_value(parser, argument, "--target", &parser->targets) || take_depfile_option(parser, argument) ||
        take_printed_stages(parser, argument) || take_interpretation(parser, argument) ||
        take_cc_option(parser, argument) || take_clang_option(parser, argument))
        return;
    fatal("unknown option '%s'; --help lists them", argument);
}

/// Returns the target of a bare image, or NULL.
static const struct target *choose_form(struct parser *parser) {
    struct options *options = &parser->options;
    const char *output = options->output ? options->output : "";
    for (const struct target *const *target = all_targets; *target; target++) {
        const char *extension = (*target)->extension;
        if (parser->emit ? strcmp(parser->emit, extension) != 0 : !ends_with(output, format_text(".%s", extension)))
            continue;
        options->form = OUTPUT_IMAGE;
        return *target;
    }
    if (parser->emit && !is_any_of(parser->emit, "bundle,header"))
        fatal("--emit takes bundle, header, %s, not '%s'", list_targets(extension_of, "or"), parser->emit);
    bool is_header = parser->emit ? strcmp(parser->emit, "header") == 0 : ends_with(output, ".h");
    options->form = is_header ? OUTPUT_HEADER : OUTPUT_BUNDLE;
    return NULL;
}

static void request_images(struct parser *parser, const struct target *target) {
    struct options *options = &parser->options;
    const char *given = parser->architectures[target->backend];
    struct strings architectures = split_at_commas(given ? given : target->default_architectures), seen = {0};
    if (options->form == OUTPUT_IMAGE && given && architectures.count > 1)
        fatal("a bare image is for one architecture, but %s names %zu", target->architecture_option,
              architectures.count);
    for (size_t i = 0; i < (options->form == OUTPUT_IMAGE ? 1 : architectures.count); i++) {
        if (strings_contain(&seen, architectures.items[i])) continue;
        strings_add(&seen, architectures.items[i]);
        target->check_architecture(architectures.items[i]);
        APPEND(options->images, options->image_count) =
            (struct image_request){target, architectures.items[i], !given && options->form != OUTPUT_IMAGE};
    }
    if (options->image_count > BUNDLE_MAX_IMAGES) fatal("a bundle holds at most %d images", BUNDLE_MAX_IMAGES);
}

void request_product_images(struct options *options, bool has_block_product) {
    for (size_t i = 0, count = options->image_count; i < count; i++) {
        const struct target *target = options->images[i].target;
        const char *added = has_block_product && target->product_architecture ? target->product_architecture
                                                                              : target->tile_architecture;
        bool is_last = i + 1 == count || options->images[i + 1].target != target;
        if (is_last && options->images[i].is_default && added && options->image_count < BUNDLE_MAX_IMAGES)
            APPEND(options->images, options->image_count) = (struct image_request){target, added, true};
    }
}

static void choose_images(struct parser *parser, const struct target *bare) {
    struct strings names = parser->targets ? split_at_commas(parser->targets) : (struct strings){0};
    for (size_t i = 0; i < names.count; i++)
        if (!is_target(names.items[i]))
            fatal("--target takes %s, not '%s'", list_targets(name_of, "and"), names.items[i]);
    for (const struct target *const *target = all_targets; *target; target++) {
        bool wanted = !names.count || strings_contain(&names, name_of(*target));
        if (wanted && (!bare || bare == *target)) request_images(parser, *target);
    }
    if (!parser->options.image_count) fatal("--target=%s leaves nothing to put in the output", parser->targets);
}

static char *without_extension(const char *path) {
    const char *dot = strrchr(file_name_of(path), '.');
    return format_text("%.*s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}

static char *identifier_from(const char *path) {
    const char *name = file_name_of(path);
    size_t length = strcspn(name, ".");
    char *identifier = format_text("%s%.*s", !length || (*name >= '0' && *name <= '9') ? "_" : "", (int)length, name);
    for (char *c = identifier; *c; c++)
        if (!strchr(IDENTIFIER_CHARACTERS, *c)) *c = '_';
    return identifier;
}

static void choose_names(struct options *options, const char *extension) {
    const char *first = first_input(options);
    if (!options->output) options->output = format_text("%s.%s", without_extension(file_name_of(first)), extension);

    if (options->name && strcmp(identifier_from(options->name), options->name) != 0)
        fatal("--name takes a C identifier, not '%s'", options->name);
    if (!options->prefix) options->prefix = "";
    if (*options->prefix && strcmp(identifier_from(options->prefix), options->prefix) != 0)
        fatal("--prefix takes the start of a C identifier, not '%s'", options->prefix);
    if (!options->name) options->name = identifier_from(strcmp(options->output, "-") ? options->output : first);

    if (!options->wants_depfile) options->depfile = NULL;
    if (options->wants_depfile && !options->depfile)
        options->depfile = format_text("%s.d", without_extension(options->output));
    if (!options->names_depfile_target) STRINGS_ADD(&options->depfile_flags, "-MQ", options->output);
}

const char *first_input(const struct options *options) {
    for (size_t i = 0; !options->sources.count && i < options->input_count; i++)
        if (!options->inputs[i].is_library_name) return options->inputs[i].name;
    return options->sources.count ? options->sources.items[0] : options->inputs[0].name;
}

struct options options_for_source(const struct options *all, size_t index) {
    struct options options = *all;
    options.sources = options.depfile_flags = (struct strings){0};
    strings_add(&options.sources, all->sources.items[index]);
    strings_add_all(&options.depfile_flags, all->depfile_flags.items);
    choose_names(&options, "o");
    return options;
}

/// Such a command may name targets too, since build systems give the same flags to each step.
static void check_early_stop(const struct parser *parser) {
    const struct options *options = &parser->options;
    if (parser->emit) fatal("%s makes no image, so --emit has no place", parser->early_stop);
    if (options->form == OUTPUT_LIBRARY && !options->output) fatal("-shared needs -o");
    if (options->form == OUTPUT_LIBRARY) return;
    if (!options->sources.count) fatal("%s needs a C source", parser->early_stop);
    if (options->form == OUTPUT_OBJECTS && options->sources.count > 1 && options->output)
        fatal("-c makes an object file for each source, so -o can go with only one");
}

void protect_input(const struct options *options, const char *path) {
    if (options->output && is_same_file(path, options->output)) fatal("the output would overwrite the source %s", path);
    if (options->depfile && is_same_file(path, options->depfile))
        fatal("the depfile would overwrite the source %s", path);
}

struct options parse_options(int count, char **arguments) {
    struct strings words = expand_response_files(count - 1, arguments + 1);
    struct parser parser = {
        .next = words.items, .end = words.count ? words.items + words.count : NULL, .options.optimization = 2};
    const char *verifies = getenv("CGPU_VERIFY_EACH");
    parser.options.inspection.verifies_each = verifies && strcmp(verifies, "1") == 0;
    while (parser.next != parser.end) take_argument(&parser);
    if (parser.options.print_flags) return parser.options;
    bool has_input = parser.options.sources.count || parser.options.input_count;
    if (parser.is_verbose) print_version(stderr);
    if (parser.is_verbose && !has_input) exit(EXIT_SUCCESS);
    if (!has_input) fatal("no source file; --help says how to call this");
    if (parser.early_stop) {
        check_early_stop(&parser);
    } else {
        const struct target *bare = choose_form(&parser);
        choose_images(&parser, bare);
        choose_names(&parser.options, bare ? bare->extension : parser.options.form == OUTPUT_HEADER ? "gpu.h" : "gpu");
    }
    for (size_t i = 0; i < parser.options.sources.count; i++)
        protect_input(&parser.options, parser.options.sources.items[i]);
    return parser.options;
}
