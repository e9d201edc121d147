// The command line.
#pragma once

#include "compiler/support/support.h"
#include "compiler/target.h"

/// Those after OUTPUT_IMAGE make no image, and each stops sooner than the one before.
enum output_form {
    OUTPUT_BUNDLE,
    OUTPUT_HEADER,
    OUTPUT_IMAGE,
    OUTPUT_LIBRARY,
    OUTPUT_OBJECTS,
    OUTPUT_NOTHING,
    OUTPUT_PREPROCESSED,
};

/// An object file or an archive.
struct linker_input {
    const char *name;
    bool is_library_name; ///< Whether it follows -l, and is no path.
    bool is_whole;        ///< Whether all of an archive's members are wanted.
};

struct image_request {
    const struct target *target;
    const char *architecture;
    bool is_default; ///< Whether it is in a bundle because the command names no architecture.
};

struct options {
    struct strings sources;
    struct linker_input *inputs;
    size_t input_count;
    struct strings library_folders;
    const char *output; ///< May be NULL for a form that makes no image.
    enum output_form form;
    const char *name;   ///< The prefix of a header's _image().
    const char *prefix; ///< That of its launchers, which may be empty.
    struct image_request *images;
    size_t image_count;

    int optimization;
    enum interpretation interpretation;
    bool debug, checked, sanitize_address, allows_unaligned, hosted, takes_any_warp_size;
    struct strings clang_flags;        ///< Those that are passed on as they are.
    struct strings preprocessor_flags; ///< Those that only OUTPUT_PREPROCESSED uses.
    bool print_flags;
    struct inspection inspection;

    const char *depfile; ///< Or NULL.
    struct strings depfile_flags;
    bool wants_depfile, names_depfile_target;
};

/// Answers --help and --version itself, and ends the process on a mistake.
struct options parse_options(int count, char **arguments);

/// The options that make one source's object file, with the names of its outputs.
struct options options_for_source(const struct options *all, size_t index);

/// The first source, or else the first of the other inputs.
const char *first_input(const struct options *options);

/// For a program that multiplies tiles. Adds each target's `tile_architecture` or `product_architecture` to its
/// defaults.
void request_product_images(struct options *options, bool has_block_product);

/// Ends the process if an output would replace this source or header.
void protect_input(const struct options *options, const char *path);
