// Builds LLVM's intrinsics from plain operations, for integers of any width.
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/stages.h"
#include "compiler/spirv/workarounds.h"

/// A call, with its first operands. `variant` comes from the table at the end.
struct operation {
    LLVMValueRef a, b, c;
    LLVMTypeRef result;
    uint64_t bits; ///< Of `a`.
    int variant;
};

static LLVMValueRef is_negative(LLVMValueRef value) { return build_compare_with(LLVMIntSLT, value, 0); }

static LLVMValueRef extreme(struct operation o) {
    return build_select(build_compare((LLVMIntPredicate)o.variant, o.a, o.b), o.a, o.b);
}

static LLVMValueRef magnitude(struct operation o) {
    bool may_be_least = LLVMIsNull(o.b);
    return build_select(is_negative(o.a), (may_be_least ? LLVMBuildNeg : LLVMBuildNSWNeg)(builder(), o.a, ""), o.a);
}

static LLVMValueRef order(struct operation o) {
    LLVMValueRef above = build_compare((LLVMIntPredicate)o.variant, o.a, o.b),
                 below = build_compare((LLVMIntPredicate)o.variant, o.b, o.a);
    return build(LLVMSub, build_resize(above, bits_in(o.result)), build_resize(below, bits_in(o.result)));
}

enum { LEFT, RIGHT };

static LLVMValueRef funnel_shift(struct operation o) {
    bool is_power = (o.bits & (o.bits - 1)) == 0;
    LLVMValueRef count =
        is_power ? build_with(LLVMAnd, o.c, (int64_t)o.bits - 1) : build_with(LLVMURem, o.c, (int64_t)o.bits);
    // The other side moves in two steps, since one could be of the whole width.
    LLVMOpcode along = o.variant == LEFT ? LLVMShl : LLVMLShr, against = o.variant == LEFT ? LLVMLShr : LLVMShl;
    LLVMValueRef rest = build(LLVMSub, constant_like(count, (int64_t)o.bits - 1), count),
                 other = o.variant == LEFT ? o.b : o.a;
    other = LLVMIsAConstantInt(count) && !LLVMIsNull(count) ? build(against, other, build_with(LLVMAdd, rest, 1))
                                                            : build(against, build_with(against, other, 1), rest);
    return build(LLVMOr, build(along, o.variant == LEFT ? o.a : o.b, count), other);
}

static LLVMValueRef swap_bytes(struct operation o) {
    if (o.bits == 16) return swap_two_bytes(o.a);
    LLVMValueRef result = NULL;
    for (int64_t shift = 0; shift < (int64_t)o.bits; shift += 8) {
        LLVMValueRef byte = build_with(LLVMAnd, build_with(LLVMLShr, o.a, shift), UINT8_MAX);
        byte = build_with(LLVMShl, byte, (int64_t)o.bits - 8 - shift);
        result = result ? build(LLVMOr, result, byte) : byte;
    }
    return result;
}

enum { ONES, LEADING_ZEROS, TRAILING_ZEROS };

/// SPIR-V counts in one word only.
static LLVMValueRef count_bits(struct operation o) {
    static const char *const names[] = {"llvm.ctpop", "llvm.ctlz", "llvm.cttz"};
    if (o.bits == WORD_BITS) return NULL;
    unsigned count = words_in(o.result);
    LLVMValueRef *words = words_of(o.a), total = ir_i32(0), defined_at_zero = LLVMConstNull(ir_integer_type(1));
    int64_t padding = (int64_t)(count * WORD_BITS - o.bits);
    if (o.variant == TRAILING_ZEROS && padding)
        words[count - 1] = build_with(LLVMOr, words[count - 1], INT64_C(1) << (WORD_BITS - padding));
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef word = words[o.variant == TRAILING_ZEROS ? count - 1 - i : i];
        LLVMValueRef own =
            build_intrinsic(names[o.variant], (LLVMValueRef[]){word, defined_at_zero}, o.variant == ONES ? 1 : 2);
        if (o.variant != ONES && i) total = build_select(build_compare_with(LLVMIntEQ, word, 0), total, ir_i32(0));
        total = i ? build(LLVMAdd, total, own) : own;
    }
    return build_resize(build_with(LLVMSub, total, o.variant == LEADING_ZEROS ? padding : 0), o.bits);
}

static LLVMValueRef reverse_bits(struct operation o) {
    if (o.bits == WORD_BITS) return NULL;
    unsigned count = words_in(o.result);
    LLVMValueRef *words = words_of(o.a), *reversed = zero_words(count);
    for (unsigned i = 0; i < count; i++) reversed[count - 1 - i] = build_intrinsic("llvm.bitreverse", &words[i], 1);
    return value_in(reversed, count * WORD_BITS - o.bits, o.result);
}

enum { ADD, SUBTRACT, MULTIPLY, SIGNED = 4 };

/// Returns the wrapped result.
static LLVMValueRef compute_checked(struct operation o, LLVMValueRef *overflows) {
    bool is_signed = o.variant & SIGNED, adds = o.variant % SIGNED == ADD;
    if (o.variant == MULTIPLY && o.bits == WORD_BITS) {
        *overflows = product_overflows(o.a, o.b);
        return build(LLVMMul, o.a, o.b);
    }
    if (o.variant % SIGNED == MULTIPLY) {
        LLVMValueRef (*extend)(LLVMValueRef, uint64_t) = is_signed ? build_resize_signed : build_resize;
        LLVMValueRef product = build(LLVMMul, extend(o.a, 2 * o.bits), extend(o.b, 2 * o.bits)),
                     low = build_resize(product, o.bits);
        *overflows = build_compare(LLVMIntNE, extend(low, 2 * o.bits), product);
        return low;
    }
    LLVMValueRef result = build(adds ? LLVMAdd : LLVMSub, o.a, o.b);
    if (is_signed)
        *overflows = is_negative(build(LLVMAnd, build(LLVMXor, o.a, result), build(LLVMXor, o.b, adds ? result : o.a)));
    else
        *overflows = adds ? build_compare(LLVMIntULT, result, o.a) : build_compare(LLVMIntULT, o.a, o.b);
    return result;
}

static LLVMValueRef with_overflow(struct operation o) {
    LLVMValueRef overflows, result = compute_checked(o, &overflows);
    return build_pair(o.result, result, overflows);
}

static LLVMValueRef saturate(struct operation o) {
    LLVMValueRef overflows, result = compute_checked(o, &overflows),
                            limit = constant_like(o.a, o.variant == SUBTRACT ? 0 : -1);
    if (o.variant & SIGNED)
        limit = build(LLVMXor, build_with(LLVMLShr, limit, 1), build_with(LLVMAShr, o.a, (int64_t)o.bits - 1));
    return build_select(overflows, limit, result);
}

static LLVMValueRef convert_saturating(struct operation o) {
    bool is_signed = o.variant & SIGNED;
    double end = 1;
    for (uint64_t i = is_signed; i < bits_in(o.result); i++) end *= 2;
    LLVMValueRef zero = LLVMConstNull(o.result), highest = build_with(LLVMLShr, LLVMConstAllOnes(o.result), is_signed);
    LLVMValueRef result = LLVMBuildCast(builder(), is_signed ? LLVMFPToSI : LLVMFPToUI, o.a, o.result, "");
    LLVMTypeRef real = LLVMTypeOf(o.a);
    result = build_select(LLVMBuildFCmp(builder(), LLVMRealOGE, o.a, LLVMConstReal(real, end), ""), highest, result);
    result = build_select(LLVMBuildFCmp(builder(), LLVMRealOLT, o.a, LLVMConstReal(real, is_signed ? -end : 0), ""),
                          LLVMBuildNot(builder(), highest, ""), result);
    return build_select(LLVMBuildFCmp(builder(), LLVMRealUNO, o.a, o.a, ""), zero, result);
}

static LLVMValueRef copy_sign(struct operation o) {
    int64_t rest = (int64_t)((UINT64_C(1) << (o.bits - 1)) - 1);
    return build_from_bits(
        build(LLVMOr, build_with(LLVMAnd, build_bits(o.a), rest), build_with(LLVMAnd, build_bits(o.b), ~rest)),
        o.result);
}

enum { TOWARD_ZERO, TO_EVEN };

/// Only lavapipe goes the long way.
static LLVMValueRef round_double(struct operation o) {
    if (kind_of(o.a) != LLVMDoubleTypeKind) return NULL;
    LLVMValueRef size = build_from_bits(build_with(LLVMAnd, build_bits(o.a), INT64_MAX), o.result);
    LLVMValueRef whole = round_magnitude(size, o.variant == TO_EVEN);
    whole = copy_sign((struct operation){.a = whole, .b = o.a, .result = o.result, .bits = o.bits});
    LLVMValueRef is_lavapipe =
        build_builtin(BUILTIN_CONSTANT, word_type(), (LLVMValueRef[]){ir_i32(SPIRV_CONSTANT_LAVAPIPE)}, 1);
    return build_select(build_compare_with(LLVMIntNE, is_lavapipe, 0), whole,
                        build_intrinsic(o.variant == TO_EVEN ? "llvm.roundeven" : "llvm.trunc", &o.a, 1));
}

static LLVMValueRef in_range(LLVMValueRef bits, uint64_t first, uint64_t end) {
    return build_compare_with(LLVMIntULT, build_with(LLVMSub, bits, (int64_t)first), (int64_t)(end - first));
}

/// Each class is a range of bit patterns. The mask has two kinds of NaN, and then the numbers from least to greatest.
static LLVMValueRef classify(struct operation o) {
    enum { NAN_CLASSES = 2, POSITIVE_ZERO = 6, SIZES = 4 };
    LLVMTypeKind kind = kind_of(o.a);
    uint64_t normal = UINT64_C(1) << (kind == LLVMDoubleTypeKind  ? 52
                                      : kind == LLVMFloatTypeKind ? 23
                                      : kind == LLVMHalfTypeKind  ? 10
                                                                  : 7);
    uint64_t sign = UINT64_C(1) << (o.bits - 1), infinity = sign - normal, mask = LLVMConstIntGetZExtValue(o.b);
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
    LLVMValueRef bits = build_bits(o.a), size = build_with(LLVMAnd, bits, (int64_t)(sign - 1)),
                 result = LLVMConstNull(o.result);
    for (int i = 0; i < SIZES + NAN_CLASSES; i++) {
        bool positive = mask >> (i < SIZES ? POSITIVE_ZERO + i : i - SIZES) & 1;
        bool negative = i < SIZES ? mask >> (POSITIVE_ZERO - 1 - i) & 1 : positive;
        uint64_t offset = positive ? 0 : sign;
        if (positive || negative)
            result = build(LLVMOr, result,
                           in_range(positive && negative ? size : bits, offset + starts[i], offset + starts[i + 1]));
    }
    return result;
}

static LLVMValueRef mask_pointer(struct operation o) {
    return build_from_bits(build(LLVMAnd, build_bits(o.a), o.b), o.result);
}
static LLVMValueRef first_operand(struct operation o) { return o.a; }
static LLVMValueRef nothing(struct operation o) {
    return LLVMGetTypeKind(o.result) == LLVMVoidTypeKind ? ir_i32(0) : LLVMConstNull(o.result);
}

/// `expand` returns NULL to keep the call.
static const struct {
    const char *name;
    LLVMValueRef (*expand)(struct operation);
    int variant;
} expansions[] = {
    {"smin", extreme, LLVMIntSLT},
    {"smax", extreme, LLVMIntSGT},
    {"umin", extreme, LLVMIntULT},
    {"umax", extreme, LLVMIntUGT},
    {"scmp", order, LLVMIntSGT},
    {"ucmp", order, LLVMIntUGT},
    {"abs", magnitude, 0},
    {"fshl", funnel_shift, LEFT},
    {"fshr", funnel_shift, RIGHT},
    {"bswap", swap_bytes, 0},
    {"bitreverse", reverse_bits, 0},
    {"ctpop", count_bits, ONES},
    {"ctlz", count_bits, LEADING_ZEROS},
    {"cttz", count_bits, TRAILING_ZEROS},
    {"uadd.with.overflow", with_overflow, ADD},
    {"sadd.with.overflow", with_overflow, SIGNED + ADD},
    {"usub.with.overflow", with_overflow, SUBTRACT},
    {"ssub.with.overflow", with_overflow, SIGNED + SUBTRACT},
    {"umul.with.overflow", with_overflow, MULTIPLY},
    {"smul.with.overflow", with_overflow, SIGNED + MULTIPLY},
    {"uadd.sat", saturate, ADD},
    {"sadd.sat", saturate, SIGNED + ADD},
    {"usub.sat", saturate, SUBTRACT},
    {"ssub.sat", saturate, SIGNED + SUBTRACT},
    {"fptoui.sat", convert_saturating, 0},
    {"fptosi.sat", convert_saturating, SIGNED},
    {"copysign", copy_sign, 0},
    {"trunc", round_double, TOWARD_ZERO},
    {"rint", round_double, TO_EVEN},
    {"nearbyint", round_double, TO_EVEN},
    {"roundeven", round_double, TO_EVEN},
    {"is.fpclass", classify, 0},
    {"ptrmask", mask_pointer, 0},
    {"expect", first_operand, 0},
    {"annotation", first_operand, 0},
    {"canonicalize", first_operand, 0},
    {"arithmetic.fence", first_operand, 0},
    {"assume", nothing, 0},
    {"prefetch", nothing, 0},
    {"sideeffect", nothing, 0},
    {"donothing", nothing, 0},
    {"fake.use", nothing, 0},
    {"experimental.noalias.scope.decl", nothing, 0},
    {"invariant", nothing, 0},
    {"stacksave", nothing, 0},
    {"stackrestore", nothing, 0},
    {"returnaddress", nothing, 0},
    {"frameaddress", nothing, 0},
};

static void lower_intrinsic(LLVMValueRef call) {
    for (size_t i = 0; i < COUNT_OF(expansions); i++) {
        if (!is_intrinsic(call, expansions[i].name)) continue;
        LLVMValueRef operands[3] = {0};
        for (unsigned j = 0; j < LLVMGetNumArgOperands(call) && j < COUNT_OF(operands); j++)
            operands[j] = LLVMGetOperand(call, j);
        uint64_t bits = operands[0] && LLVMTypeIsSized(LLVMTypeOf(operands[0])) ? bits_in(LLVMTypeOf(operands[0])) : 0;
        insert_before(call);
        LLVMValueRef result = expansions[i].expand(
            (struct operation){operands[0], operands[1], operands[2], LLVMTypeOf(call), bits, expansions[i].variant});
        if (result) ir_replace(call, result);
        return;
    }
}

void lower_intrinsics(struct unit *unit) {
    FOR_EACH_IN_MODULE(instruction, unit->module) {
        if (ir_callee(instruction) && LLVMGetIntrinsicID(ir_callee(instruction))) lower_intrinsic(instruction);
    }
    run_gpu_passes(unit->module, "instsimplify,adce");
}
