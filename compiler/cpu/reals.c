// Arithmetic that a CPU may lack, and that a shared object with no C library must bring along.
#include "compiler/cpu/cpu.h"

const char *const cpu_half_conversions[] = {"__extendhfsf2", "__extendhfdf2", "__truncsfhf2", "__truncdfhf2",
                                            "__extendbfsf2", "__truncsfbf2",  "__truncdfbf2", NULL};

void cpu_settle_half_conversions(LLVMModuleRef module) {
    struct strings names = {0};
    strings_add_all(&names, cpu_half_conversions);
    bool needed = false;
    FOR_EACH_FUNCTION(function, module)
        if (!strings_contain(&names, ir_name(function)))
            FOR_EACH_INSTRUCTION(instruction, function)
                needed |= is_short_real(ir_scalar_type(LLVMTypeOf(instruction)));
    for (size_t i = 0; i < names.count; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, names.items[i]);
        if (needed)
            LLVMSetVisibility(function, LLVMHiddenVisibility);
        else
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
}

void cpu_replace_fma_with_software(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        if (!starts_with(ir_name(function), "llvm.fma.")) continue;
        const char *name = ends_with(ir_name(function), "f64") ? CPU_FMA : CPU_FMAF;
        FOR_EACH_USE(use, function) replace_with_call(LLVMGetUser(use), name, true);
    }
}
