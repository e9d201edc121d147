// -fsanitize=address.
#include "compiler/cpu/cpu.h"

// These register the globals' bounds. LLVM lists them in .ctors, which nothing reads, so the linker is told of them.
#define ASAN_CONSTRUCTOR "asan.module_ctor"
#define ASAN_DESTRUCTOR "asan.module_dtor"

void cpu_sanitize_addresses(struct job *job) {
    if (!job->sanitize_address) return;
    ir_run_passes(job->module, "asan", job->machine, false);
    FOR_EACH_FUNCTION(function, job->module) {
        if (strcmp(ir_name(function), ASAN_CONSTRUCTOR) != 0 && strcmp(ir_name(function), ASAN_DESTRUCTOR) != 0)
            continue;
        LLVMSetLinkage(function, LLVMExternalLinkage);
        LLVMSetVisibility(function, LLVMHiddenVisibility);
    }
}

void cpu_add_sanitizer_flags(struct strings *flags) {
    STRINGS_ADD(flags, "--init=" ASAN_CONSTRUCTOR, "--fini=" ASAN_DESTRUCTOR);
}
