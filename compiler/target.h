// A target turns the portable module into one image. Adding one means a folder like nvptx and a row in
// driver/targets.c.
#pragma once

#include "common/device_symbols.h"
#include "common/manifest.h"
#include "compiler/stage.h"

#include <llvm-c/TargetMachine.h>

/// Which kernels a target turns into bytecode for an interpreter, if it can.
enum interpretation { INTERPRET_LARGE, INTERPRET_ALWAYS, INTERPRET_NEVER };

/// The making of one image. It runs in a process of its own, so it may leak, and may end in fatal().
///
/// When the target's `stages` get the module, it is unoptimized nvptx64 IR with a line table at least, and:
///  - the target's layer and all that is used of the library are linked in. Only intrinsics, SYMBOL_KERNEL_INDEX
///    and the layer's own builtins are still undefined;
///  - the kernels are the functions that the manifest names. No code calls one, each has the C calling convention, and
///    its parameters are the manifest's: a scalar, pointer or vector as itself, and anything else as a `byval` pointer;
///  - only kernels, the manifest's globals and support functions are external, and no function carries attributes
///    for a processor. The target makes the support functions internal once it has added its calls of them;
///  - shared variables are undefined globals in the section SHARED_SECTION, still in address space 0;
///  - no function is variadic, and there is no 128-bit division or conversion, no `frem` and no `llvm.powi`;
///  - atomics and fences have SYSTEM_SCOPE, or the default scope, which stands for the device;
///  - no struct that is passed or returned has padding;
///  - a function that can recurse starts with a call of SYMBOL_CHECK_STACK;
///  - the user's functions are `optnone` at -O0. The library's never are.
struct job {
    const struct target *target;
    const char *architecture;
    int optimization; ///< 0 to 3.
    bool debug;       ///< Whether the image keeps debug information.
    bool sanitize_address;
    bool hosted; ///< Whether the calls that a kernel cannot serve link, and fail.
    bool takes_any_warp_size;
    enum interpretation interpretation;
    const char *folder; ///< For temporary files. It is the job's own, and is removed afterwards.
    LLVMModuleRef module;
    /// Complete, but the target may correct a kernel's features and sizes and set the globals' offsets.
    struct manifest *manifest;
    /// For each kernel, the `blocks` of GPU_LAUNCH_BOUNDS, or zero.
    const uint32_t *min_blocks;
    const struct inspection *inspection;
    struct strings own_heap; ///< The heap functions that the user's code replaces.
    bool has_local_arrays;   ///< Whether the user's code has small ones.

    // Set by the first stage of a target that uses one of LLVM's back ends.
    LLVMTargetMachineRef machine;
    bool vectorizes;
};

struct target {
    gpu_backend backend;
    const char *layer;                 ///< The bitcode file in lib/cgpu that implements device/target.h.
    const char *extension;             ///< What --emit calls a bare image.
    const char *architecture_option;   ///< As in "--cuda-arch", or NULL.
    const char *default_architectures; ///< Separated by commas.
    /// Optional. It has instructions for block products, and joins the defaults where the program makes one.
    const char *product_architecture;
    /// Optional. The defaults serve it unless the program multiplies tiles, so it then joins them.
    const char *tile_architecture;
    uint32_t max_alignment; ///< The most that the driver keeps for a variable, or 0 for any.
    /// Ends in fatal() for an unknown architecture. Returns the value of __cgpu_architecture().
    uint32_t (*check_architecture)(const char *architecture);
    /// Optional. Library functions to link in as support functions, whether or not they are called. Ends with NULL.
    const char *const *support_functions;
    /// Optional. These change the user's code before the library is linked, so they may add calls of anything there.
    const struct stage *early_stages;
    const struct stage *stages;
    /// Appends the PTX text, ELF file or SPIR-V module to `code`.
    void (*emit)(struct job *job, struct text *code);
    /// Optional. Those that `emit` runs itself, on each kernel.
    const struct stage *kernel_stages;
};

#define SYSTEM_SCOPE "cgpu.system"
/// The local of a kernel that holds its thread-local variables.
#define THREAD_BLOCK_NAME "thread.locals"
