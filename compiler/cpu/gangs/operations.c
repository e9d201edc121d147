// The vector form of each instruction that is no phi, branch or access. New instructions carry no flag that makes
// poison, since idle lanes run them too.
#include "compiler/cpu/gangs/emitter.h"

#include <stddef.h>

/// Intrinsics that work on each element. The first list's are named for one type, and the second's for two.
static const char elementwise[] =
    "fma,fmuladd,sqrt,fabs,copysign,floor,ceil,trunc,rint,nearbyint,round,roundeven,minnum,maxnum,smin,smax,umin,umax,"
    "ctpop,bswap,bitreverse,fshl,fshr,sadd.sat,uadd.sat,ssub.sat,usub.sat,sadd.with.overflow,uadd.with.overflow,"
    "ssub.with.overflow,usub.with.overflow";
static const char converting[] = "fptosi.sat,fptoui.sat,scmp,ucmp";
/// Their second operand stays a scalar.
static const char with_flag[] = "abs,ctlz,cttz,is.fpclass";

static LLVMValueRef keep_fast_math(LLVMValueRef instruction, LLVMValueRef result) {
    if (LLVMIsAInstruction(result) && LLVMCanValueUseFastMathFlags(instruction) && LLVMCanValueUseFastMathFlags(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(instruction));
    return result;
}

static bool has_aggregates(LLVMValueRef instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (is_aggregate(LLVMTypeOf(LLVMGetOperand(instruction, i)))) return true;
    return false;
}

// Calls

/// The name without "llvm." and its types, if the list has it; else NULL.
static const char *find_intrinsic(LLVMValueRef call, const char *list) {
    struct strings names = split_at_commas(list);
    for (size_t i = 0; i < names.count; i++)
        if (is_intrinsic(call, names.items[i])) return format_text("llvm.%s", names.items[i]);
    return NULL;
}

static LLVMValueRef emit_intrinsic(const struct emitter *emitter, LLVMValueRef call) {
    const char *plain = find_intrinsic(call, elementwise), *flagged = find_intrinsic(call, with_flag);
    const char *name = plain ? plain : flagged ? flagged : find_intrinsic(call, converting);
    if (!name || has_aggregates(call)) return emit_for_each_lane(emitter, call);
    LLVMValueRef *arguments = new_values(LLVMGetNumArgOperands(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arguments[i] = flagged && i ? LLVMGetOperand(call, i) : wide_of(emitter, LLVMGetOperand(call, i));
    LLVMTypeRef types[] = {wide_type(LLVMTypeOf(call), emitter->width), LLVMTypeOf(arguments[0])};
    unsigned skipped = plain || flagged;
    return keep_fast_math(call, call_intrinsic(name, types + skipped, COUNT_OF(types) - skipped, arguments));
}

/// The range lets the optimizer drop most tests for an index that wraps.
static LLVMValueRef read_index(const struct emitter *emitter, size_t offset) {
    LLVMValueRef index = read_gang(emitter, offset, word_type());
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(ir_i32(0)), LLVMValueAsMetadata(ir_i32(TWIN_MAX_INDEX))};
    LLVMSetMetadata(index, ir_metadata_kind("range"),
                    LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), range, COUNT_OF(range))));
    return index;
}

static LLVMValueRef emit_linear_call(const struct emitter *emitter, LLVMValueRef call) {
    if (ir_calls(call, CPU_GANG)) return emitter->gang;
    if (ir_calls(call, GANG_LOCALS)) return read_gang(emitter, offsetof(struct twin_gang, locals), LLVMTypeOf(call));
    if (ir_calls(call, GANG_LOCALS_INDEX)) return read_index(emitter, offsetof(struct twin_gang, locals_index));
    if (ir_calls(call, CPU_LANE)) return read_index(emitter, offsetof(struct twin_gang, lane));
    if (ir_calls(call, CPU_THREAD_INDEX))
        return read_index(emitter,
                          offsetof(struct twin_gang, thread_idx) + constant_operand(call, 0) * sizeof(uint32_t));
    if (!ir_calls(call, CPU_GANG_VOTES)) return emit_once(emitter, call);
    LLVMValueRef votes = lanes_to_mask(wide_of(emitter, LLVMGetOperand(call, 0)));
    return build_resize(build(LLVMAnd, votes, emitter->mask), scalar_bits(call));
}

static LLVMValueRef emit_call(const struct emitter *emitter, LLVMValueRef call, bool is_linear) {
    if (is_linear) return emit_linear_call(emitter, call);
    if (ir_calls(call, CPU_PERMUTE)) return emit_permutation(emitter, call);
    if (ir_callee(call) && LLVMGetIntrinsicID(ir_callee(call))) return emit_intrinsic(emitter, call);
    return emit_for_each_lane(emitter, call);
}

// The rest. Where the result is linear, the same operation on the bases gives its base.

static LLVMValueRef emit_address(const struct emitter *emitter, LLVMValueRef address, struct shape shape) {
    unsigned count = (unsigned)LLVMGetNumOperands(address);
    LLVMValueRef *operands = new_values(count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(address, i);
        operands[i] =
            is_uniform(emitter->region, operand) ? base_of(emitter, operand) : value_as(emitter, operand, shape);
    }
    return LLVMBuildGEP2(builder(), LLVMGetGEPSourceElementType(address), operands[0], operands + 1, count - 1, "");
}

static LLVMValueRef emit_binary(const struct emitter *emitter, LLVMValueRef instruction, LLVMValueRef a,
                                LLVMValueRef b) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_wide = kind_of(a) == LLVMVectorTypeKind;
    bool divides = opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
    LLVMValueRef divisor = LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
    if (is_wide && divides && (!divisor || LLVMIsNull(divisor) || divisor == LLVMConstAllOnes(LLVMTypeOf(divisor))))
        b = build_select(mask_to_lanes(emitter->mask), b, constant_like(b, 1));
    // The bits are disjoint only in the lanes that run, of which the first may not be one.
    if (!is_wide && opcode == LLVMOr && LLVMGetIsDisjoint(instruction)) opcode = LLVMAdd;
    return build(opcode, a, b);
}

static LLVMValueRef emit_elementwise(const struct emitter *emitter, LLVMValueRef instruction, struct shape shape) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef a = value_as(emitter, LLVMGetOperand(instruction, 0), shape);
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(builder(), opcode, a, type_for(shape, LLVMTypeOf(instruction), emitter->width), "");
    if (opcode == LLVMFreeze) return LLVMBuildFreeze(builder(), a, "");
    if (opcode == LLVMFNeg) return LLVMBuildFNeg(builder(), a, "");
    LLVMValueRef b = value_as(emitter, LLVMGetOperand(instruction, 1), shape);
    if (opcode == LLVMICmp) return build_compare(LLVMGetICmpPredicate(instruction), a, b);
    if (opcode == LLVMFCmp) return LLVMBuildFCmp(builder(), LLVMGetFCmpPredicate(instruction), a, b, "");
    return emit_binary(emitter, instruction, a, b);
}

static LLVMValueRef emit_select(const struct emitter *emitter, LLVMValueRef select, struct shape shape) {
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    if (kind_of(condition) == LLVMVectorTypeKind) return emit_for_each_lane(emitter, select);
    LLVMValueRef a = value_as(emitter, LLVMGetOperand(select, 1), shape);
    LLVMValueRef b = value_as(emitter, LLVMGetOperand(select, 2), shape);
    return is_uniform(emitter->region, condition) ? build_select(base_of(emitter, condition), a, b)
                                                  : build_blend(wide_of(emitter, condition), a, b);
}

/// The member that an instruction on an aggregate reads or replaces, or NONE if that is not plain.
static int member_index(LLVMValueRef instruction) {
    if (LLVMIsAExtractValueInst(instruction) || LLVMIsAInsertValueInst(instruction))
        return LLVMGetNumIndices(instruction) == 1 ? (int)LLVMGetIndices(instruction)[0] : NONE;
    if (!LLVMIsAExtractElementInst(instruction) && !LLVMIsAInsertElementInst(instruction)) return NONE;
    LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1));
    unsigned count = member_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    return index && LLVMConstIntGetZExtValue(index) < count ? (int)LLVMConstIntGetZExtValue(index) : NONE;
}

static LLVMValueRef emit_member(const struct emitter *emitter, LLVMValueRef instruction, int index) {
    LLVMValueRef whole = wide_of(emitter, LLVMGetOperand(instruction, 0));
    if (LLVMIsAExtractValueInst(instruction) || LLVMIsAExtractElementInst(instruction))
        return LLVMBuildExtractValue(builder(), whole, index, "");
    return LLVMBuildInsertValue(builder(), whole, wide_of(emitter, LLVMGetOperand(instruction, 1)), index, "");
}

/// Whether a value is one to eight bytes, in elements of whole bytes.
static bool is_packed_word(LLVMValueRef value) {
    return bits_in(LLVMTypeOf(value)) <= 64 && scalar_bits(value) % 8 == 0 &&
           LLVMGetTypeKind(ir_scalar_type(LLVMTypeOf(value))) != LLVMPointerTypeKind;
}

/// A bitcast to or from a short vector, by shifts of the whole as an integer.
static LLVMValueRef emit_repacking(const struct emitter *emitter, LLVMValueRef cast) {
    LLVMValueRef source = LLVMGetOperand(cast, 0), wide = wide_of(emitter, source);
    LLVMTypeRef from = LLVMTypeOf(source), to = LLVMTypeOf(cast);
    LLVMTypeRef whole = LLVMVectorType(ir_integer_type((unsigned)bits_in(to)), emitter->width);
    LLVMValueRef bits = is_aggregate(from) ? LLVMConstNull(whole) : build_element_bits(wide);
    for (unsigned i = 0; is_aggregate(from) && i < member_count(from); i++) {
        LLVMValueRef part = build_element_bits(LLVMBuildExtractValue(builder(), wide, i, ""));
        part = LLVMBuildZExtOrBitCast(builder(), part, whole, "");
        bits = build(LLVMOr, bits, build_with(LLVMShl, part, (int64_t)member_bit_offset(from, i)));
    }
    if (!is_aggregate(to)) return LLVMBuildBitCast(builder(), bits, wide_type(to, emitter->width), "");
    LLVMValueRef result = LLVMGetPoison(wide_type(to, emitter->width));
    for (unsigned i = 0; i < member_count(to); i++) {
        LLVMValueRef part = build_with(LLVMLShr, bits, (int64_t)member_bit_offset(to, i));
        part = LLVMBuildTruncOrBitCast(builder(), part, ir_same_shape(whole, ir_integer_type(scalar_bits(cast))), "");
        part = LLVMBuildBitCast(builder(), part, ir_same_shape(whole, member_type(to, i)), "");
        result = LLVMBuildInsertValue(builder(), result, part, i, "");
    }
    return result;
}

static bool is_elementwise(LLVMValueRef instruction) {
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) || LLVMIsACastInst(instruction) ||
           LLVMIsACmpInst(instruction) || LLVMIsAFreezeInst(instruction);
}

LLVMValueRef emit_operation(const struct emitter *emitter, LLVMValueRef instruction) {
    struct shape shape = shape_of(emitter->region, instruction);
    bool is_linear = shape.kind == SHAPE_LINEAR && kind_of(instruction) != LLVMVoidTypeKind;
    if (LLVMIsACallInst(instruction)) return emit_call(emitter, instruction, is_linear);
    if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
        return emit_for_each_lane(emitter, instruction);
    if (has_uniform_operands(emitter->region, instruction)) {
        LLVMValueRef result = emit_once(emitter, instruction);
        return result && !is_linear ? build_linear(result, 0, emitter->width) : result;
    }
    if (LLVMIsASelectInst(instruction)) return emit_select(emitter, instruction, shape);
    if (member_index(instruction) != NONE) return emit_member(emitter, instruction, member_index(instruction));
    if (is_aggregate(LLVMTypeOf(instruction)) || has_aggregates(instruction)) {
        bool repacks = LLVMIsABitCastInst(instruction) && is_packed_word(instruction) &&
                       is_packed_word(LLVMGetOperand(instruction, 0));
        return (repacks ? emit_repacking : emit_for_each_lane)(emitter, instruction);
    }
    if (LLVMIsAGetElementPtrInst(instruction)) return emit_address(emitter, instruction, shape);
    if (!is_elementwise(instruction)) return emit_for_each_lane(emitter, instruction);
    return keep_fast_math(instruction, emit_elementwise(emitter, instruction, shape));
}
