// Under -ffast-math, sends calls of math.h's float functions to their forms in device/math/fast:
//
//     call afn float @sinf(float %x)     ->     call afn float @__cgpu_fast_sinf(float %x)
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

static const char fast_functions[] =
    "sinf,cosf,tanf,sincosf,asinf,acosf,atanf,atan2f,sinhf,coshf,tanhf,asinhf,acoshf,atanhf,"
    "expf,exp2f,exp10f,expm1f,logf,log2f,log10f,log1pf,powf,sqrtf,rsqrtf,cbrtf,hypotf,erfcf,fmaf";

static bool asks_for_fast_math(const struct options *options) {
    bool asks = false;
    for (size_t i = 0; i < options->clang_flags.count; i++) {
        const char *flag = options->clang_flags.items[i];
        asks = is_any_of(flag, "-ffast-math") || (asks && !is_any_of(flag, "-fno-fast-math,-fno-approx-func"));
    }
    return asks;
}

/// A call that returns nothing, as that of sincosf, has no flags of its own.
static bool may_approximate(LLVMValueRef call, const struct options *options) {
    if (!LLVMCanValueUseFastMathFlags(call)) return asks_for_fast_math(options);
    return LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc;
}

static void redirect(LLVMValueRef call, const struct program *program) {
    LLVMValueRef callee = ir_callee(call);
    if (!callee || !LLVMIsDeclaration(callee) || !is_any_of(ir_name(callee), fast_functions)) return;
    if (!may_approximate(call, program->options)) return;
    const char *name = format_text(FAST_MATH_PREFIX "%s", ir_name(callee));
    LLVMValueRef fast = LLVMGetOrInsertFunction(program->module, name, strlen(name), LLVMGlobalGetValueType(callee));
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, fast);
}

/// `a / sqrtf(x)` becomes `a * rsqrtf(x)`, which is one approximation in place of two.
static void divide_by_root(LLVMValueRef division) {
    LLVMValueRef root = LLVMGetOperand(division, 1);
    LLVMFastMathFlags flags = LLVMGetFastMathFlags(division);
    if (!(flags & LLVMFastMathAllowReciprocal) || !ir_calls(root, SYMBOL_FAST_SQRTF) ||
        LLVMGetNumArgOperands(root) != 1)
        return;
    insert_before(division);
    LLVMValueRef inverse = BUILD_CALL(SYMBOL_FAST_RSQRTF, LLVMTypeOf(root), LLVMGetOperand(root, 0));
    LLVMValueRef product = build(LLVMFMul, LLVMGetOperand(division, 0), inverse);
    LLVMSetFastMathFlags(product, flags);
    ir_replace(division, product);
}

void choose_fast_math(struct program *program) {
    FOR_EACH_IN_MODULE(instruction, program->module) {
        if (LLVMGetInstructionOpcode(instruction) == LLVMFDiv)
            divide_by_root(instruction);
        else
            redirect(instruction, program);
    }
}
