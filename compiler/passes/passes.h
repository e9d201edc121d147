// The stages that every target shares, in the order in which they run. Each is the one entry point of its file.
#pragma once

#include "compiler/driver/options.h"
#include "compiler/ir/ir.h"

/// How host code spells a parameter that is passed by value and is no plain scalar.
struct host_type {
    const char *spelling; ///< NULL where only the kernel's own file knows the type.
    const char *header;   ///< The absolute path of the guarded header that declares it, or NULL.
    uint32_t alignment;
};

struct signature {
    struct manifest_kernel kernel;
    struct host_type *host_types; ///< One for each parameter.
    const char *site;
    uint32_t min_blocks;
};

struct line_range {
    const char *function;
    unsigned first, last;
};

struct source {
    const char *path;
    const char *copy; ///< For a pipe, which can be read only once; else NULL.
    struct strings kernels;
    struct line_range *system_scopes; ///< Of the atomics that ask for the system's scope.
    size_t system_scope_count;
};

struct program {
    const struct options *options;
    LLVMModuleRef module;
    struct signature *signatures;
    size_t signature_count;
    struct strings own_functions; ///< Those that the sources define, and that may have the name of a builtin.
    struct manifest manifest;     ///< The part that is the same in every image.
    struct text dependencies;     ///< The depfile's rules.
};

// Once for the program

/// The flags with which clang reads a kernel file.
struct strings language_flags(const struct options *options);

/// Compiles the sources into one unoptimized nvptx64 module with a line table, and reads their signatures.
void compile_sources(struct program *program);

/// clang, with the flags that read this source.
struct strings clang_command(const struct program *program, const struct source *source);

/// Adds a signature for each kernel of a source, and notes its definitions. Refuses initializers on shared variables,
/// and an output that is one of the headers. Returns the first error in the source, or NULL.
const char *read_declarations(struct program *program, struct source *source);

/// Gives SYSTEM_SCOPE to the atomics of a source's own module that ask for it.
void mark_system_scopes(const struct source *source, LLVMModuleRef module);

/// Leaves the signatures sorted and complete, and the manifest with its kernels. `main` becomes a kernel. No code calls
/// a kernel, and no alias, annotation or list of used symbols is left.
void prepare_kernels(struct program *program);

/// Leaves no initializer with a shared variable's address. Code that reads such a constant builds a copy of its own,
/// and any other is refused.
void lower_shared_addresses(struct program *program);
/// That stage's mark on a function, which must last until it is optimized.
#define NO_TABLES_ATTRIBUTE "no-jump-tables"

/// Turns the calls of clang's sanitizer handlers, and traps, into failures that the host reports. Under
/// --checked, a bad call that frees or resizes a block names its line too.
void lower_checks(struct program *program);

/// Checks each constant printf format against its arguments, and moves it into the manifest. No call of the printf
/// family widens a float with double arithmetic.
void lower_printf(struct program *program);

/// Leaves each argument that goes through an ellipsis whole, and aligned as va_arg expects it.
void lower_variadics(struct program *program);

/// Turns what a back end would leave to a runtime library, or would get wrong, into calls of ours.
void lower_runtime_calls(struct program *program);

// Once for each image, in a process of its own

/// Links in the layer and what is used of the library, and drops all that no kernel or global reaches. Refuses what is
/// still undefined, a call of the wrong type, and another target's assembly. The manifest gets its globals.
void link_library(struct job *job);

/// Leaves no padding in a struct that is passed or returned. link_library calls this, before anything is optimized.
void keep_padding(LLVMModuleRef module);

/// Makes each function that can recurse check its stack first. link_library calls this, before it drops anything.
void guard_recursion(LLVMModuleRef module);

/// Fills in each kernel's services, features and sizes from all that it can reach.
void describe_kernels(struct job *job);

/// Runs the stages above and the target, for each image that the options ask for. Returns them in that order.
gpu_image *make_images(struct program *program);

// The output

/// Appends a C header that embeds the bundle and has a typed launcher for each kernel.
void write_header(const struct program *program, gpu_image bundle, struct text *header);
