// Errors, memory, files and child programs, for a tool that exits on any failure.
//
// Who frees: strings and short arrays live until the process ends. What grows with the size of a function or a module,
// such as an analysis, a set or a table, is freed by the function that asked for it.
#pragma once

#include "common/text.h"

#include <signal.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/// A list of strings that it does not own. `items` ends with NULL, once there is one.
struct strings {
    const char **items;
    size_t count;
};

/// Prints "cgpu-cc: error: ..." and exits with status 1.
__attribute__((format(printf, 1, 2))) _Noreturn void fatal(const char *format, ...);

/// Prints "site: error: ..." and exits with status 1.
__attribute__((format(printf, 2, 3))) _Noreturn void fatal_at(const char *site, const char *format, ...);
__attribute__((format(printf, 2, 0))) _Noreturn void vfatal_at(const char *site, const char *format, va_list arguments);

/// Remembers the "file:line" of a function or a variable. A static local variable is named "function.variable".
void note_definition(const char *name, const char *site);
struct definitions {
    struct strings names, sites;
};
/// All that has been noted, which is then forgotten.
struct definitions take_definitions(void);
/// For a symbol of the module, its definition's "file:line" or else "cgpu-cc"; and its name in the source.
const char *definition_site(const char *symbol);
const char *source_name(const char *symbol);
/// Ends the process, naming the symbol's first and last definitions.
_Noreturn void refuse_redefinition(const char *symbol);

/// Zeroed, and never NULL.
void *allocate(size_t count, size_t size);
/// Makes room for element `count` of an array that grows by doubling, and zeroes it.
void *grow(void *array, size_t count, size_t size);
/// Appends an element to an array that starts as NULL: `APPEND(items, count) = item;`
#define APPEND(array, count) (*((array) = grow((void *)(array), (count), sizeof *(array)), &(array)[(count)++]))

__attribute__((format(printf, 1, 2))) char *format_text(const char *format, ...);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

void strings_add(struct strings *list, const char *item);
#define STRINGS_ADD(list, ...) strings_add_all(list, (const char *const[]){__VA_ARGS__, NULL})
/// `items` ends with NULL, or is NULL.
void strings_add_all(struct strings *list, const char *const *items);
bool strings_contain(const struct strings *list, const char *item);
struct strings split_at_commas(const char *text);
/// Whether a list with commas, as in "a,b", has the word.
bool is_any_of(const char *word, const char *list);

/// What follows the last slash.
const char *file_name_of(const char *path);
bool is_same_file(const char *path, const char *other);
void read_file(const char *path, struct text *contents);
/// Replaces the file whole or not at all. "-" is the standard output.
void write_file(const char *path, const void *bytes, size_t size);

/// The absolute path of a file or folder, given relative to the folder above this program's own.
char *installed_path(const char *relative);
/// The path of clang or ld.lld, in the installation of LLVM that this program runs with.
char *llvm_program(const char *name);
/// The folder that has clang's own headers, in that installation.
const char *clang_resource_folder(void);
/// A new folder, which is removed once this process and its children have ended, however they do.
const char *temporary_folder(void);
/// Blocks every signal, and returns the mask to go back to.
sigset_t hold_signals(void);

/// Runs a program, with no shell. If it fails, so does this process, trusting the program to have said why.
void run_program(const struct strings *arguments);
/// Runs a program that is expected to fail, and drops its messages.
void run_program_silently(const struct strings *arguments);
