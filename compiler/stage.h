// A stage is one named step of the compiler. Stages run from tables, so that each can be printed and verified.
#pragma once

#include "compiler/ir/llvm.h"
#include "compiler/support/support.h"

struct program;
struct job;
struct unit;

/// One of the functions is set. A table ends with a row of zeros.
struct stage {
    const char *name;
    void (*on_program)(struct program *program);
    void (*on_job)(struct job *job);
    void (*on_unit)(struct unit *unit);
    void (*on_module)(LLVMModuleRef module);
};

#define STAGE_IF_TAKES(type, function) _Generic(function, void (*)(type): function, default: NULL)
/// A table's row, named after its function.
#define STAGE(function)                                                                             \
    {#function, STAGE_IF_TAKES(struct program *, function), STAGE_IF_TAKES(struct job *, function), \
     STAGE_IF_TAKES(struct unit *, function), STAGE_IF_TAKES(LLVMModuleRef, function)}

/// What --print-after and --verify-each ask for.
struct inspection {
    struct strings print_after;
    bool verifies_each;
};

/// What a table's stages work on.
struct subject {
    const struct inspection *inspection;
    const char *label; ///< As in "sm_90".
    const LLVMModuleRef *module;
    struct program *program;
    struct job *job;
    struct unit *unit;
};

/// `stages` may be NULL.
void run_stages(const struct stage *stages, const struct subject *subject);

/// Ends the process if the module is not valid IR, and blames the stage.
void verify_after(const char *stage, const struct subject *subject);
