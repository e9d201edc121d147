// Running LLVM's optimizer and code generators.
#include "compiler/ir/ir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

static void end_on_fatal_error(const char *reason) { fatal("LLVM cannot compile this: %s", reason); }

static void end_on_error(LLVMDiagnosticInfoRef diagnostic, void *unused) {
    (void)unused;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError) fatal("%s", LLVMGetDiagInfoDescription(diagnostic));
}

void ir_catch_errors(void) {
    LLVMResetFatalErrorHandler();
    LLVMInstallFatalErrorHandler(end_on_fatal_error);
    LLVMContextSetDiagnosticHandler(ir_context(), end_on_error, NULL);
}

LLVMModuleRef ir_read(const char *path, bool lazy) {
    char *message;
    LLVMMemoryBufferRef buffer;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) fatal("cannot read %s: %s", path, message);
    LLVMModuleRef module;
    if ((lazy ? LLVMGetBitcodeModuleInContext2 : LLVMParseBitcodeInContext2)(ir_context(), buffer, &module))
        fatal("%s is not bitcode", path);
    return module;
}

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

void ir_run_function_passes(LLVMValueRef function, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    bool is_unoptimized = ir_has_attribute(function, "optnone");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    LLVMErrorRef error = LLVMRunPassesOnFunction(function, passes, NULL, options);
    if (is_unoptimized) ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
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

void run_gpu_passes(LLVMModuleRef module, const char *passes) {
    static LLVMTargetMachineRef machine;
    if (!machine) machine = ir_target_machine("nvptx64-nvidia-cuda", "sm_75", "", 2);
    ir_run_passes(module, passes, machine, false);
}
