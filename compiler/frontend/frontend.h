// From C to the program's module. libclang reads each source for its declarations, and clang then compiles it.
#pragma once

#include "compiler/program.h"

struct line_range {
    const char *function;
    unsigned first, last;
};

/// A dereference of a pointer that has been cast, with the size and alignment of its type.
struct cast_access {
    struct line_range lines;
    uint64_t size;
    unsigned alignment;
};

struct source {
    const char *path;
    const char *copy;     ///< For a pipe, which can be read only once; else NULL.
    struct strings flags; ///< For this source alone.
    struct strings kernels;
    struct line_range *system_scopes; ///< Of the atomics that ask for the system's scope.
    size_t system_scope_count;
    struct cast_access *casts; ///< Only where alignment is checked.
    size_t cast_count;
    struct line_range *underaligned; ///< Of the expressions that may rightly be at any address.
    size_t underaligned_count;
    bool has_variable_arrays;
};

/// Whether the instruction is in that function and on one of those lines.
bool is_on_lines(LLVMValueRef instruction, struct line_range lines);

/// The flags with which clang reads a kernel file.
struct strings language_flags(const struct options *options);

/// Compiles the sources into one unoptimized nvptx64 module with a line table, and reads their signatures.
void compile_sources(struct program *program);

/// Does what -E and -M ask for.
void preprocess_sources(const struct options *options);

/// clang, with the flags that read this source.
struct strings clang_command(const struct program *program, const struct source *source);

/// Adds a signature for each kernel of a source, and notes its definitions. Refuses initializers on shared variables,
/// and an output that is one of the headers. Returns the first error in the source, or NULL.
const char *read_declarations(struct program *program, struct source *source);

/// Has the headers leave out each function that is newer than the release, and whose name the source declares for
/// itself. Returns whether there is any.
bool yield_added_names(const struct program *program, struct source *source);

/// Compiles a source that has arrays of variable length. `command` has all of clang's arguments but the files.
void compile_with_variable_arrays(const struct program *program, const struct source *source,
                                  const struct strings *command, const struct strings *depfile_flags,
                                  const char *bitcode);

/// Leaves no plain access through a pointer that counts on its alignment.
void allow_unaligned_accesses(LLVMModuleRef module);

/// Gives SYSTEM_SCOPE to the atomics of a source's own module that ask for it.
void mark_system_scopes(const struct source *source, LLVMModuleRef module);

/// Where a source's own module passes a global struct through an ellipsis, makes sure that lower_variadics can tell.
void join_global_struct_arguments(const struct program *program, const struct source *source, LLVMModuleRef module);

/// Checks the alignment of those accesses through casts in a source's own module that clang's sanitizer leaves out.
void check_cast_accesses(const struct source *source, LLVMModuleRef module);
