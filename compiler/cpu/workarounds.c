// Faults of LLVM 22's x86 back end, and of what runs beside its code. Each has the test that its comment names.
#include "compiler/cpu/cpu.h"

/// aligned_thread_local: older LeakSanitizers take thread-local storage that starts 16 bytes into a page for an old
/// glibc's, and crash on it.
static void align_thread_local(LLVMValueRef global) {
    enum { ALIGNMENT = 32 };
    if (LLVMIsThreadLocal(global) && LLVMGetAlignment(global) < ALIGNMENT) LLVMSetAlignment(global, ALIGNMENT);
}

/// aligned_variables: x86's prologue is skipped where it probes a frame that is aligned to a page, and has been moved
/// past an early return.
static void keep_aligned_prologues(LLVMModuleRef module) {
    enum { PAGE = 4096 };
    bool is_needed = false;
    FOR_EACH_IN_MODULE(instruction, module)
        is_needed |= LLVMIsAAllocaInst(instruction) && LLVMGetAlignment(instruction) >= PAGE;
    if (is_needed) ir_set_llvm_option("-enable-shrink-wrap=false");
}

void cpu_avoid_faults(LLVMModuleRef module) {
    FOR_EACH_GLOBAL(global, module) align_thread_local(global);
    keep_aligned_prologues(module);
}
