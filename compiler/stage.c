#include "compiler/stage.h"

#include <llvm-c/Analysis.h>
#include <stdio.h>

void verify_after(const char *stage, const struct subject *subject) {
    char *message;
    if (LLVMVerifyModule(*subject->module, LLVMReturnStatusAction, &message))
        fatal("internal error: after %s, the code for %s is invalid: %s", stage, subject->label, message);
    LLVMDisposeMessage(message);
}

static void print_after(const char *stage, const struct subject *subject) {
    char *code = LLVMPrintModuleToString(*subject->module);
    fprintf(stderr, "; After %s, for %s\n%s\n", stage, subject->label, code);
    LLVMDisposeMessage(code);
}

static void run_stage(const struct stage *stage, const struct subject *subject) {
    if (stage->on_program && subject->program)
        stage->on_program(subject->program);
    else if (stage->on_job && subject->job)
        stage->on_job(subject->job);
    else if (stage->on_unit && subject->unit)
        stage->on_unit(subject->unit);
    else if (stage->on_module)
        stage->on_module(*subject->module);
    else
        fatal("internal error: the stage %s does not take what its table is run on", stage->name);
}

void run_stages(const struct stage *stages, const struct subject *subject) {
    const struct inspection *inspection = subject->inspection;
    for (const struct stage *stage = stages; stage && stage->name; stage++) {
        run_stage(stage, subject);
        if (strings_contain(&inspection->print_after, stage->name) || strings_contain(&inspection->print_after, "all"))
            print_after(stage->name, subject);
        if (inspection->verifies_each) verify_after(stage->name, subject);
    }
}
