// Vulkan has integer atomics on whole words. Sums of reals in global memory are routines, and the rest are loops around
// a compare-and-swap.
#include "compiler/spirv/lowering/memory.h"

static LLVMValueRef operand_of(LLVMValueRef atomic) {
    return LLVMGetOperand(atomic, LLVMIsAStoreInst(atomic) ? 0 : LLVMGetNumOperands(atomic) - 1);
}

static LLVMAtomicRMWBinOp operation_of(LLVMValueRef atomic) {
    return LLVMIsAAtomicRMWInst(atomic) ? LLVMGetAtomicRMWBinOp(atomic) : LLVMAtomicRMWBinOpXchg;
}

/// For a compare-and-swap, one that covers both success and failure.
static LLVMAtomicOrdering ordering_of(LLVMValueRef atomic) {
    if (!LLVMIsAAtomicCmpXchgInst(atomic))
        return LLVMGetOrdering(atomic) == LLVMAtomicOrderingUnordered ? LLVMAtomicOrderingMonotonic
                                                                      : LLVMGetOrdering(atomic);
    return LLVMGetCmpXchgFailureOrdering(atomic) == LLVMAtomicOrderingMonotonic ? LLVMGetCmpXchgSuccessOrdering(atomic)
                                                                                : LLVMAtomicOrderingAcquireRelease;
}

static LLVMValueRef extreme(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    return build_select(build_compare(predicate, a, b), a, b);
}

/// What the memory is to hold, if it held `old`.
static LLVMValueRef updated(LLVMValueRef atomic, LLVMValueRef old) {
    LLVMValueRef value = operand_of(atomic);
    if (LLVMIsAAtomicCmpXchgInst(atomic))
        return build_select(build_compare(LLVMIntEQ, old, LLVMGetOperand(atomic, 1)), value, old);
    switch (operation_of(atomic)) {
    case LLVMAtomicRMWBinOpXchg: return value;
    case LLVMAtomicRMWBinOpAdd: return build(LLVMAdd, old, value);
    case LLVMAtomicRMWBinOpSub: return build(LLVMSub, old, value);
    case LLVMAtomicRMWBinOpAnd: return build(LLVMAnd, old, value);
    case LLVMAtomicRMWBinOpNand: return LLVMBuildNot(builder(), build(LLVMAnd, old, value), "");
    case LLVMAtomicRMWBinOpOr: return build(LLVMOr, old, value);
    case LLVMAtomicRMWBinOpXor: return build(LLVMXor, old, value);
    case LLVMAtomicRMWBinOpMax: return extreme(LLVMIntSGT, old, value);
    case LLVMAtomicRMWBinOpMin: return extreme(LLVMIntSLT, old, value);
    case LLVMAtomicRMWBinOpUMax: return extreme(LLVMIntUGT, old, value);
    case LLVMAtomicRMWBinOpUMin: return extreme(LLVMIntULT, old, value);
    case LLVMAtomicRMWBinOpFAdd: return build(LLVMFAdd, old, value);
    case LLVMAtomicRMWBinOpFSub: return build(LLVMFSub, old, value);
    default: ir_fatal(atomic, "this atomic operation cannot be built for vulkan");
    }
}

static LLVMValueRef load_atomically(LLVMValueRef pointer, LLVMTypeRef type, LLVMAtomicOrdering ordering) {
    LLVMValueRef load = LLVMBuildLoad2(builder(), type, pointer, "");
    LLVMSetOrdering(load, ordering);
    return load;
}

/// Returns what the memory held.
static LLVMValueRef swap(LLVMValueRef pointer, LLVMValueRef expected, LLVMValueRef desired,
                         LLVMAtomicOrdering ordering) {
    LLVMValueRef pair =
        LLVMBuildAtomicCmpXchg(builder(), pointer, expected, desired, ordering, LLVMAtomicOrderingMonotonic, false);
    return LLVMBuildExtractValue(builder(), pair, 0, "");
}

/// The integer that holds a value of this type, and perhaps its neighbours.
static LLVMTypeRef container_of(LLVMTypeRef type) {
    return ir_integer_type((unsigned)round_up(bits_in(type), WORD_BITS));
}

static LLVMValueRef part_of(const struct location *location, LLVMValueRef container, LLVMTypeRef type) {
    return build_from_bits(bits_in(type) < WORD_BITS ? build(LLVMLShr, container, shift_at(location, 0)) : container,
                           type);
}

static LLVMValueRef update_in_loop(const struct location *location, LLVMValueRef atomic, LLVMTypeRef type) {
    LLVMValueRef pointer = word_at(location, 0),
                 first = load_atomically(pointer, container_of(type), LLVMAtomicOrderingMonotonic);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder()), loop = new_block(), after = new_block();
    LLVMBuildBr(builder(), loop);
    LLVMPositionBuilderAtEnd(builder(), loop);
    LLVMValueRef expected = LLVMBuildPhi(builder(), container_of(type), ""), old = part_of(location, expected, type);
    LLVMValueRef desired = build_bits(updated(atomic, old));
    if (bits_in(type) < WORD_BITS) {
        LLVMValueRef change = build_resize(build(LLVMXor, build_bits(old), desired), WORD_BITS);
        desired = build(LLVMXor, expected, build(LLVMShl, change, shift_at(location, 0)));
    }
    LLVMValueRef seen = swap(pointer, expected, desired, ordering_of(atomic));
    LLVMBuildCondBr(builder(), build_compare(LLVMIntEQ, seen, expected), after, loop);
    add_incoming(expected, first, before);
    add_incoming(expected, seen, loop);
    LLVMPositionBuilderAtEnd(builder(), after);
    return old;
}

static LLVMValueRef add_real(const struct location *location, LLVMValueRef atomic) {
    LLVMValueRef value = operand_of(atomic);
    if (operation_of(atomic) == LLVMAtomicRMWBinOpFSub) value = LLVMBuildFNeg(builder(), value, "");
    LLVMValueRef arguments[] = {location->base, build_bits(value)};
    bool is_ordered = ordering_of(atomic) != LLVMAtomicOrderingMonotonic;
    if (is_ordered) LLVMBuildFence(builder(), LLVMAtomicOrderingAcquireRelease, false, "");
    LLVMValueRef old = build_routine(is_double(LLVMTypeOf(value)) ? SPIRV_ATOMIC_ADD64 : SPIRV_ATOMIC_ADD32,
                                     LLVMTypeOf(arguments[1]), arguments, COUNT_OF(arguments));
    if (is_ordered) LLVMBuildFence(builder(), LLVMAtomicOrderingAcquireRelease, false, "");
    return build_from_bits(old, LLVMTypeOf(value));
}

/// Returns what the memory held, or for a store anything.
static LLVMValueRef update(const struct location *location, LLVMValueRef atomic, LLVMTypeRef type) {
    if (location->space == SPACE_PRIVATE) {
        LLVMValueRef old = build_load(location, type);
        if (!LLVMIsALoadInst(atomic)) build_store(location, updated(atomic, old));
        return old;
    }
    LLVMAtomicOrdering ordering = ordering_of(atomic);
    if (LLVMIsALoadInst(atomic))
        return part_of(location, load_atomically(word_at(location, 0), container_of(type), ordering), type);
    LLVMAtomicRMWBinOp operation = operation_of(atomic);
    bool adds_reals = operation == LLVMAtomicRMWBinOpFAdd || operation == LLVMAtomicRMWBinOpFSub;
    if (adds_reals && !is_short_real(type) && location->space == SPACE_GLOBAL) return add_real(location, atomic);
    if (bits_in(type) < WORD_BITS || operation == LLVMAtomicRMWBinOpNand || operation > LLVMAtomicRMWBinOpUMin)
        return update_in_loop(location, atomic, type);

    LLVMValueRef pointer = word_at(location, 0), bits = build_bits(operand_of(atomic));
    if (LLVMIsAAtomicCmpXchgInst(atomic))
        bits = swap(pointer, build_bits(LLVMGetOperand(atomic, 1)), bits, ordering);
    else if (LLVMIsAStoreInst(atomic))
        LLVMSetOrdering(LLVMBuildStore(builder(), bits, pointer), ordering);
    else
        bits = LLVMBuildAtomicRMW(builder(), operation, pointer, bits, ordering, false);
    return build_from_bits(bits, type);
}

LLVMValueRef build_atomic(const struct location *location, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(LLVMIsALoadInst(instruction) ? instruction : operand_of(instruction));
    if (bits_in(type) > 64 || is_aggregate(type) || 8 * location->alignment < bits_in(type))
        ir_fatal(instruction, "an atomic operation on vulkan needs an aligned scalar of at most 64 bits");
    LLVMValueRef old = update(location, instruction, type);
    if (!LLVMIsAAtomicCmpXchgInst(instruction)) return old;
    return build_pair(LLVMTypeOf(instruction), old, build_compare(LLVMIntEQ, old, LLVMGetOperand(instruction, 1)));
}
