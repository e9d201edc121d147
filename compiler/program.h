// All of a call's sources, as one module that is the same for every target.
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

struct program {
    const struct options *options;
    LLVMModuleRef module;
    struct signature *signatures;
    size_t signature_count;
    struct strings own_functions; ///< Those that the sources define, and that may have the name of a builtin.
    struct manifest manifest;     ///< The part that is the same in every image.
    struct text dependencies;     ///< The depfile's rules.
};
