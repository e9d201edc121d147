// Running LLVM's optimizer and code generators.
#include "tools/cgpu-cc/ir.h"

#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

void ir_set_llvm_option(const char *option) { LLVMParseCommandLineOptions(2, (const char *[]){"cgpu-cc", option}, ""); }

LLVMTargetMachineRef ir_target_machine(const char *triple, const char *processor, const char *features,
                                       int optimization) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        fatal("this LLVM cannot compile for %s: %s", triple, message);
    return LLVMCreateTargetMachine(target, triple, processor, features, (LLVMCodeGenOptLevel)optimization, LLVMRelocPIC,
                                   LLVMCodeModelDefault);
}

void ir_retarget(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    LLVMSetTarget(module, LLVMGetTargetMachineTriple(machine));
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
}

void ir_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine, bool vectorize) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, vectorize);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, vectorize);
    LLVMPassBuilderOptionsSetSLPVectorization(options, vectorize);
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    if (error) fatal("LLVM cannot run '%s': %s", passes, LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void ir_emit(LLVMModuleRef module, LLVMTargetMachineRef machine, LLVMCodeGenFileType type, struct text *code) {
    char *message;
    LLVMMemoryBufferRef buffer;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &buffer))
        fatal("LLVM cannot generate code: %s", message);
    text_append(code, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
}
