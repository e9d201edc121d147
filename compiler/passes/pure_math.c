// Once a function of math.h is inlined, its branch for rare arguments keeps LLVM from merging two copies of it or from
// hoisting one out of a loop. So both are done first, while it is a call that is known to have no effects. The sine and
// the cosine of one angle become the same call:
//
//     for (i = 0; i < n; i++)                          both = sincos(a), e = exp(b);
//         y[i] = x[i] * sin(a) + cos(a) * exp(b);  ->  for (i = 0; i < n; i++) y[i] = x[i] * both[0] + both[1] * e;
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

#define MARK "cgpu-pure"

/// All that take and give plain numbers. Those with no branch are here so that a call of one does not hide the others.
static const char pure_functions[] =
    "sin,cos,tan,sinpi,cospi,asin,acos,atan,atan2,sinh,cosh,tanh,asinh,acosh,atanh,exp,exp2,exp10,expm1,log,log2,log10,"
    "log1p,pow,sqrt,rsqrt,cbrt,hypot,erf,erfc,lgamma,tgamma,fmod,remainder,ldexp,scalbn,scalbln,ilogb,logb,nextafter,"
    "ceil,floor,trunc,round,rint,nearbyint,lrint,lround,llrint,llround,fabs,copysign,fmin,fmax,fdim,fma";

static bool is_pure(const char *name) {
    if (is_any_of(name, pure_functions)) return true;
    return ends_with(name, "f") && is_any_of(format_text("%.*s", (int)strlen(name) - 1, name), pure_functions);
}

/// Returns the call of the function that gives both. A call with the wrong types stays, to be refused by its own name.
static LLVMValueRef take_from_sincos(LLVMValueRef call, const char *name) {
    bool is_float = ends_with(name, "f");
    LLVMTypeRef type = is_float ? LLVMFloatTypeInContext(ir_context()) : LLVMDoubleTypeInContext(ir_context());
    if (LLVMGetCalledFunctionType(call) != LLVMFunctionType(type, &type, 1, false)) return call;
    insert_before(call);
    LLVMValueRef both =
        BUILD_CALL(is_float ? SYMBOL_SINCOSF : SYMBOL_SINCOS, LLVMVectorType(type, 2), LLVMGetOperand(call, 0));
    ir_replace(call, LLVMBuildExtractElement(builder(), both, ir_i32(starts_with(name, "cos")), ""));
    return both;
}

void mark_pure_math(struct program *program) {
    if (!program->options->optimization) return;
    LLVMAttributeRef mark = LLVMCreateStringAttribute(ir_context(), MARK, strlen(MARK), "", 0);
    FOR_EACH_IN_MODULE(call, program->module) {
        LLVMValueRef callee = ir_callee(call);
        if (!callee || !LLVMIsDeclaration(callee) || !is_pure(ir_name(callee))) continue;
        bool is_sine = is_any_of(ir_name(callee), "sin,sinf,cos,cosf");
        LLVMAddCallSiteAttribute(is_sine ? take_from_sincos(call, ir_name(callee)) : call, LLVMAttributeFunctionIndex,
                                 mark);
    }
}

/// Returns whether the instruction was a marked call.
static bool declare_pure(LLVMValueRef call) {
    const LLVMAttributeIndex index = LLVMAttributeFunctionIndex;
    if (!ir_callee(call) || !LLVMGetCallSiteStringAttribute(call, index, MARK, strlen(MARK))) return false;
    LLVMRemoveCallSiteStringAttribute(call, index, MARK, strlen(MARK));
    LLVMRemoveCallSiteEnumAttribute(call, index, ir_attribute_kind("convergent"));
    ir_remove_attribute(ir_callee(call), index, "convergent");
    ir_add_attribute(ir_callee(call), index, "memory", 0); // None.
    ir_add_attribute(ir_callee(call), index, "willreturn", 0);
    return true;
}

void share_pure_math(LLVMModuleRef module) {
    FOR_EACH_FUNCTION(function, module) {
        bool has_any = false;
        FOR_EACH_INSTRUCTION(instruction, function) has_any |= declare_pure(instruction);
        if (has_any && !ir_has_attribute(function, "optnone"))
            ir_run_function_passes(function, "sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm),early-cse");
    }
}
