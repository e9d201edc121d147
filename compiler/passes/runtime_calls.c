// Left to a back end, these would become calls that nobody supplies, or the hardware's rough approximations.
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"
#include "compiler/passes/passes.h"

enum { MAX_OPERANDS = 3 };

/// Intrinsics with the name and the meaning of a function in math.h.
static const char math_intrinsics[] =
    "sin,cos,tan,asin,acos,atan,atan2,sinh,cosh,tanh,exp,exp2,exp10,log,log2,log10,pow,"
    "ldexp,round,lround,llround,lrint,llrint,nearbyint";

static bool is_wide(LLVMTypeRef type) {
    return LLVMGetTypeKind(ir_scalar_type(type)) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(ir_scalar_type(type)) > 64;
}

/// The library's functions take and give float in place of a half, and 128 bits in place of any wide integer.
static LLVMTypeRef library_type(LLVMTypeRef type) {
    return is_short_real(type) ? LLVMFloatTypeInContext(ir_context()) : is_wide(type) ? ir_integer_type(128) : type;
}

static LLVMValueRef convert(LLVMValueRef value, LLVMTypeRef type, bool is_signed) {
    if (LLVMTypeOf(value) == type) return value;
    return is_wide(type) ? LLVMBuildIntCast2(builder(), value, type, is_signed, "")
                         : LLVMBuildFPCast(builder(), value, type, "");
}

void replace_with_call(LLVMValueRef instruction, const char *name, bool is_signed) {
    insert_before(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction), scalar = ir_scalar_type(type);
    unsigned count = (unsigned)LLVMGetNumOperands(instruction) - (LLVMIsACallInst(instruction) != NULL);
    LLVMValueRef result = LLVMGetPoison(type), operands[MAX_OPERANDS];
    for (unsigned lane = 0; lane < (type == scalar ? 1 : LLVMGetVectorSize(type)); lane++) {
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            if (LLVMGetTypeKind(LLVMTypeOf(operand)) == LLVMVectorTypeKind)
                operand = LLVMBuildExtractElement(builder(), operand, ir_i32(lane), "");
            operands[i] = convert(operand, library_type(LLVMTypeOf(operand)), is_signed);
        }
        LLVMValueRef call = build_call(name, library_type(scalar), operands, count);
        if (LLVMCanValueUseFastMathFlags(call) && LLVMCanValueUseFastMathFlags(instruction))
            LLVMSetFastMathFlags(call, LLVMGetFastMathFlags(instruction) & LLVMFastMathApproxFunc);
        LLVMValueRef value = convert(call, scalar, is_signed);
        result = type == scalar ? value : LLVMBuildInsertElement(builder(), result, value, ir_i32(lane), "");
    }
    ir_replace(instruction, result);
}

/// frexp, modf and sincos give a pair as intrinsics. As functions they store its second half, or for sincos both.
static void replace_pair_with_call(LLVMValueRef call, const char *name) {
    LLVMTypeRef pair = LLVMTypeOf(call), first_type = LLVMStructGetTypeAtIndex(pair, 0);
    if (first_type != library_type(ir_scalar_type(first_type))) ir_fatal(call, "%s takes a float or a double", name);
    insert_before(ir_first_instruction(ir_function_of(call)));
    LLVMValueRef first = LLVMBuildAlloca(builder(), pair, "");
    insert_before(call);
    LLVMValueRef argument = LLVMGetOperand(call, 0), second = LLVMBuildStructGEP2(builder(), pair, first, 1, "");
    if (starts_with(name, "sincos"))
        BUILD_CALL(name, ir_void_type(), argument, first, second);
    else
        LLVMBuildStore(builder(), BUILD_CALL(name, first_type, argument, second), first);
    ir_replace(call, LLVMBuildLoad2(builder(), pair, first, ""));
}

/// A length that the optimizer may yet find constant goes through a function that waits to see.
static void lower_memory_call(LLVMValueRef call, const char *operation, bool optimizes) {
    LLVMValueRef length = LLVMGetOperand(call, 2), source = LLVMGetOperand(call, 1);
    if (LLVMIsAConstantInt(length)) return;
    const char *waiting = LLVMIsAMemSetInst(call)    ? SYMBOL_MEMSET
                          : LLVMIsAMemMoveInst(call) ? SYMBOL_MEMMOVE
                                                     : SYMBOL_MEMCPY;
    insert_before(call);
    if (LLVMIsAMemSetInst(call)) source = build_resize(source, WORD_BITS);
    BUILD_CALL(optimizes ? waiting : operation, ir_pointer_type(0), LLVMGetOperand(call, 0), source, length);
    LLVMInstructionEraseFromParent(call);
}

/// Folds a vector's elements with a function of two.
static void expand_reduction(LLVMValueRef call, const char *function) {
    LLVMValueRef vector = LLVMGetOperand(call, 0);
    insert_before(call);
    LLVMValueRef result = LLVMBuildExtractElement(builder(), vector, ir_i32(0), "");
    LLVMTypeRef type = LLVMTypeOf(result);
    for (unsigned lane = 1; lane < LLVMGetVectorSize(LLVMTypeOf(vector)); lane++) {
        LLVMValueRef next = LLVMBuildExtractElement(builder(), vector, ir_i32(lane), "");
        result = BUILD_CALL(function, library_type(type), convert(result, library_type(type), true),
                            convert(next, library_type(type), true));
        result = convert(result, type, true);
    }
    ir_replace(call, result);
}

/// The library's function for an intrinsic that chooses the lesser or the greater of reals, or NULL.
static const char *extreme_function(const char *operation, bool on_doubles) {
    static const struct {
        const char *operations, *on_floats, *on_doubles;
    } functions[] = {
        {"minnum,minimumnum,fmin", "fminf", "fmin"},
        {"maxnum,maximumnum,fmax", "fmaxf", "fmax"},
        {"minimum,fminimum", SYMBOL_MINIMUMF, SYMBOL_MINIMUM},
        {"maximum,fmaximum", SYMBOL_MAXIMUMF, SYMBOL_MAXIMUM},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (is_any_of(operation, functions[i].operations))
            return on_doubles ? functions[i].on_doubles : functions[i].on_floats;
    return NULL;
}

static void lower_intrinsic(LLVMValueRef call, bool optimizes) {
    LLVMValueRef callee = ir_callee(call);
    if (!callee || !starts_with(ir_name(callee), "llvm.") || LLVMGetNumArgOperands(call) == 0) return;
    const char *rest = ir_name(callee) + strlen("llvm.");
    bool reduces = starts_with(rest, "vector.reduce.");
    if (reduces) rest += strlen("vector.reduce.");
    const char *operation = format_text("%.*s", (int)strcspn(rest, "."), rest);
    bool on_doubles = is_double(ir_scalar_type(LLVMTypeOf(LLVMGetOperand(call, 0))));
    const char *extreme = extreme_function(operation, on_doubles);
    if (LLVMIsAMemIntrinsic(call))
        lower_memory_call(call, operation, optimizes);
    else if (is_any_of(operation, math_intrinsics))
        replace_with_call(call, format_text("%s%s", operation, on_doubles ? "" : "f"), true);
    else if (is_any_of(operation, "frexp,modf,sincos"))
        replace_pair_with_call(call, format_text("%s%s", operation, on_doubles ? "" : "f"));
    else if (extreme && reduces)
        expand_reduction(call, extreme);
    else if (extreme)
        replace_with_call(call, extreme, true);
    else if (strcmp(operation, "powi") == 0)
        replace_with_call(call, on_doubles ? "__powidf2" : "__powisf2", true);
    else if (is_any_of(operation, "ptr,var")) // Annotations, which only hinder.
        ir_replace(call, LLVMGetOperand(call, 0));
}

static const char *atomic_extreme_function(LLVMTypeRef type, bool is_minimum) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind: return is_minimum ? SYMBOL_ATOMIC_MIN_HALF : SYMBOL_ATOMIC_MAX_HALF;
    case LLVMBFloatTypeKind: return is_minimum ? SYMBOL_ATOMIC_MIN_BFLOAT : SYMBOL_ATOMIC_MAX_BFLOAT;
    case LLVMFloatTypeKind: return is_minimum ? SYMBOL_ATOMIC_MIN_FLOAT : SYMBOL_ATOMIC_MAX_FLOAT;
    default: return is_minimum ? SYMBOL_ATOMIC_MIN_DOUBLE : SYMBOL_ATOMIC_MAX_DOUBLE;
    }
}

/// The library's loop is relaxed, so fences give it the operation's ordering.
static void lower_atomic_extreme(LLVMValueRef atomic) {
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    if (operation != LLVMAtomicRMWBinOpFMin && operation != LLVMAtomicRMWBinOpFMax) return;
    if (LLVMGetAtomicSyncScopeID(atomic) == ir_scope(SYSTEM_SCOPE))
        ir_fatal(atomic, "an atomic minimum or maximum of reals cannot have the system's scope");
    LLVMTypeRef type = LLVMTypeOf(atomic);
    LLVMAtomicOrdering ordering = LLVMGetOrdering(atomic);
    const char *name = atomic_extreme_function(type, operation == LLVMAtomicRMWBinOpFMin);
    insert_before(atomic);
    if (ordering >= LLVMAtomicOrderingRelease) LLVMBuildFence(builder(), ordering, false, "");
    LLVMValueRef pointer = LLVMBuildPointerCast(builder(), LLVMGetOperand(atomic, 0), ir_pointer_type(0), "");
    LLVMValueRef old = BUILD_CALL(name, type, pointer, LLVMGetOperand(atomic, 1));
    if (ordering >= LLVMAtomicOrderingAcquire && ordering != LLVMAtomicOrderingRelease)
        LLVMBuildFence(builder(), ordering, false, "");
    ir_replace(atomic, old);
}

static void lower_operation(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (opcode == LLVMAtomicRMW) {
        lower_atomic_extreme(instruction);
    } else if (opcode == LLVMFRem) {
        replace_with_call(instruction, is_double(ir_scalar_type(type)) ? "fmod" : "fmodf", true);
    } else if ((opcode == LLVMSDiv || opcode == LLVMSRem) && is_wide(type)) {
        replace_with_call(instruction, opcode == LLVMSDiv ? "__divti3" : "__modti3", true);
    } else if ((opcode == LLVMUDiv || opcode == LLVMURem) && is_wide(type)) {
        replace_with_call(instruction, opcode == LLVMUDiv ? "__udivti3" : "__umodti3", false);
    } else if ((opcode == LLVMFPToSI || opcode == LLVMFPToUI) && is_wide(type)) {
        char from = is_double(ir_scalar_type(LLVMTypeOf(LLVMGetOperand(instruction, 0)))) ? 'd' : 's';
        replace_with_call(instruction, format_text("__fix%s%cfti", opcode == LLVMFPToSI ? "" : "uns", from),
                          opcode == LLVMFPToSI);
    } else if ((opcode == LLVMSIToFP || opcode == LLVMUIToFP) && is_wide(LLVMTypeOf(LLVMGetOperand(instruction, 0)))) {
        if (is_integer_to_bfloat(instruction)) round_operand_to_odd(instruction);
        char to = is_double(ir_scalar_type(type)) ? 'd' : 's';
        replace_with_call(instruction, format_text("__float%sti%cf", opcode == LLVMSIToFP ? "" : "un", to),
                          opcode == LLVMSIToFP);
    }
}

void lower_runtime_calls(struct program *program) {
    FOR_EACH_FUNCTION(function, program->module) {
        FOR_EACH_INSTRUCTION(instruction, function) {
            if (LLVMIsACallInst(instruction))
                lower_intrinsic(instruction, program->options->optimization > 0);
            else
                lower_operation(instruction);
        }
    }
}
