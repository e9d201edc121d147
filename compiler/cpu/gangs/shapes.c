// Finds which values are uniform in a gang, or linear in the lane. Those stay scalars, a uniform branch needs no mask,
// and an address whose stride is its element's size needs no gather. Shapes start unknown, and only get weaker.
//
//     x = thread_idx                linear, with a stride of 1, and aligned
//     x / 32, x < 512               uniform, since no gang straddles a multiple of 32
//     &data[x % 32 + start]         linear unless the sum wraps, so varying here: memory.c tests for that
#include "compiler/cpu/gangs/gangs.h"

#include <stdlib.h>

enum { LEAST_LINEAR_BITS = 8, MOST_LINEAR_BITS = 64 };

static const struct shape varying = {.kind = SHAPE_VARYING};

struct context {
    struct gang_kernel *kernel;
    struct region *region;
    unsigned width;
};

static struct shape linear(int64_t stride, bool is_aligned) { return (struct shape){SHAPE_LINEAR, stride, is_aligned}; }
static struct shape uniform(bool is_aligned) { return linear(0, is_aligned); }
static bool is_aligned_uniform(struct shape shape) { return shape.is_aligned && shape.stride == 0; }
/// Such a value's low bits are the lane, and the rest are uniform.
static bool counts_lanes(struct shape shape) { return shape.is_aligned && shape.stride == 1; }

static bool read_constant(LLVMValueRef value, int64_t *constant) {
    if (!LLVMIsAConstantInt(value) || scalar_bits(value) > MOST_LINEAR_BITS) return false;
    *constant = LLVMConstIntGetSExtValue(value);
    return true;
}

static struct shape known_shape(const struct region *region, LLVMValueRef value) {
    ptrdiff_t index = value_set_find(&region->values, value);
    if (index >= 0) return region->shapes[index];
    return LLVMIsUndef(value) || LLVMIsAInstruction(value) ? (struct shape){.kind = SHAPE_UNKNOWN} : uniform(false);
}

struct shape shape_of(const struct region *region, LLVMValueRef value) {
    struct shape shape = known_shape(region, value);
    return shape.kind == SHAPE_UNKNOWN ? uniform(true) : shape;
}

bool is_uniform(const struct region *region, LLVMValueRef value) {
    struct shape shape = shape_of(region, value);
    return shape.kind == SHAPE_LINEAR && shape.stride == 0;
}

bool has_uniform_operands(const struct region *region, LLVMValueRef instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!is_uniform(region, LLVMGetOperand(instruction, i))) return false;
    return true;
}

static struct shape meet(struct shape a, struct shape b) {
    if (a.kind == SHAPE_UNKNOWN) return b;
    if (b.kind == SHAPE_UNKNOWN) return a;
    if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING || a.stride != b.stride) return varying;
    return linear(a.stride, a.is_aligned && b.is_aligned);
}

/// Unknown only for an undefined value, or one that has not been reached.
static struct shape input_shape(const struct context *context, LLVMValueRef value) {
    int64_t constant;
    return read_constant(value, &constant) ? uniform(constant % context->width == 0)
                                           : known_shape(context->region, value);
}

static struct shape operand_shape(const struct context *context, LLVMValueRef instruction, unsigned index) {
    struct shape shape = input_shape(context, LLVMGetOperand(instruction, index));
    return shape.kind == SHAPE_UNKNOWN ? uniform(true) : shape;
}

/// Whether it is known to have ones in all the bits that count lanes.
static bool ends_in_ones(const struct context *context, LLVMValueRef value) {
    int64_t constant;
    if (read_constant(value, &constant)) return (~constant & (context->width - 1)) == 0;
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMAdd &&
           is_aligned_uniform(operand_shape(context, value, 0)) && LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
           ends_in_ones(context, LLVMGetOperand(value, 1));
}

/// Whether a shift by this many bits drops those that count lanes.
static bool covers_lanes(const struct context *context, LLVMValueRef count) {
    int64_t constant;
    if (read_constant(count, &constant)) return constant >= __builtin_ctz(context->width);
    return is_intrinsic(count, "cttz") && is_aligned_uniform(operand_shape(context, count, 0));
}

static int64_t scale(int64_t stride, uint64_t factor) { return (int64_t)((uint64_t)stride * factor); }
static int64_t sum(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

static struct shape of_bitwise(const struct context *context, LLVMValueRef instruction, struct shape a,
                               struct shape b) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMOr && LLVMGetIsDisjoint(instruction))
        return linear(sum(a.stride, b.stride), a.is_aligned && b.is_aligned);
    if (!a.stride && !b.stride)
        return uniform(opcode == LLVMAnd ? a.is_aligned || b.is_aligned : a.is_aligned && b.is_aligned);
    bool is_swapped = !a.stride;
    if (!counts_lanes(is_swapped ? b : a)) return varying;
    if (is_aligned_uniform(is_swapped ? a : b)) return linear(opcode != LLVMAnd, true);
    bool keeps_lanes = opcode == LLVMAnd && ends_in_ones(context, LLVMGetOperand(instruction, !is_swapped));
    return keeps_lanes ? linear(1, true) : varying;
}

static struct shape of_comparison(const struct context *context, LLVMValueRef instruction, struct shape a,
                                  struct shape b) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) return a.stride == b.stride ? uniform(false) : varying;
    bool is_swapped = !a.stride;
    if (!counts_lanes(is_swapped ? b : a)) return varying;
    // Either `index < bound` or `index <= bound`, or its opposite.
    bool is_strict = (predicate == LLVMIntULT || predicate == LLVMIntSLT || predicate == LLVMIntUGE ||
                      predicate == LLVMIntSGE) != is_swapped;
    bool lies_between_gangs = is_strict ? is_aligned_uniform(is_swapped ? a : b)
                                        : ends_in_ones(context, LLVMGetOperand(instruction, !is_swapped));
    return lies_between_gangs ? uniform(false) : varying;
}

/// Both operands are linear.
static struct shape of_binary(const struct context *context, LLVMValueRef instruction, struct shape a, struct shape b) {
    LLVMValueRef second = LLVMGetOperand(instruction, 1);
    int64_t constant = 0;
    bool is_constant = read_constant(second, &constant), are_uniform = !a.stride && !b.stride;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd: return linear(sum(a.stride, b.stride), a.is_aligned && b.is_aligned);
    case LLVMSub: return linear(sum(a.stride, scale(b.stride, UINT64_MAX)), a.is_aligned && b.is_aligned);
    case LLVMMul:
        return are_uniform || is_constant ? linear(scale(a.stride, constant), a.is_aligned || b.is_aligned) : varying;
    case LLVMShl:
        if (!are_uniform && !is_constant) return varying;
        return linear(scale(a.stride, UINT64_C(1) << (constant & 63)), a.is_aligned || covers_lanes(context, second));
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor: return of_bitwise(context, instruction, a, b);
    case LLVMLShr:
    case LLVMAShr:
        return are_uniform || (counts_lanes(a) && !b.stride && covers_lanes(context, second)) ? uniform(false)
                                                                                              : varying;
    case LLVMUDiv: return are_uniform || (counts_lanes(a) && is_aligned_uniform(b)) ? uniform(false) : varying;
    case LLVMURem:
        if (are_uniform) return uniform(a.is_aligned && b.is_aligned);
        return counts_lanes(a) && is_aligned_uniform(b) ? a : varying;
    case LLVMICmp: return are_uniform ? uniform(false) : of_comparison(context, instruction, a, b);
    default: return are_uniform ? uniform(false) : varying;
    }
}

static struct shape of_address(const struct context *context, LLVMValueRef address) {
    int64_t stride = operand_shape(context, address, 0).stride;
    struct offsets offsets = offsets_of(address);
    for (size_t i = 0; i < offsets.count; i++) {
        LLVMValueRef index = offsets.terms[i].index;
        if (is_uniform(context->region, index)) continue;
        if (scalar_bits(index) != MOST_LINEAR_BITS) return varying;
        stride = sum(stride, scale(shape_of(context->region, index).stride, offsets.terms[i].scale));
    }
    return linear(stride, false);
}

static bool reads_only_operands(LLVMValueRef call) {
    LLVMAttributeRef memory = ir_attribute(ir_callee(call), LLVMAttributeFunctionIndex, "memory");
    return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

static struct shape of_call(const struct context *context, LLVMValueRef call) {
    if (calls_prefix(call, GANG_RESTORE)) return context->kernel->slots[constant_operand(call, 0)].shape;
    if (ir_calls(call, CPU_GANG_VOTES)) return uniform(false);
    if (!ir_callee(call) || !has_uniform_operands(context->region, call)) return varying;
    if (calls_prefix(call, CPU_FOLD_PREFIX)) return uniform(false);
    if (!reads_only_operands(call)) return varying;
    if (ir_calls(call, CPU_LANE) || ir_calls(call, GANG_LOCALS_INDEX)) return linear(1, true);
    LLVMValueRef axis = LLVMGetNumArgOperands(call) ? LLVMIsAConstantInt(LLVMGetOperand(call, 0)) : NULL;
    bool is_along_x = axis && LLVMIsNull(axis);
    if (ir_calls(call, CPU_THREAD_INDEX)) return axis ? linear(is_along_x, is_along_x) : varying;
    if (!is_query(call) && !LLVMGetIntrinsicID(ir_callee(call))) return varying;
    return uniform(ir_calls(call, CPU_WARP_SIZE) || (ir_calls(call, CPU_BLOCK_SIZE) && is_along_x));
}

static struct shape of_phi(const struct context *context, LLVMValueRef phi) {
    if (context->region->is_join[position_of(context->region, LLVMGetInstructionParent(phi))]) return varying;
    struct shape shape = {.kind = SHAPE_UNKNOWN};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        shape = meet(shape, input_shape(context, LLVMGetIncomingValue(phi, i)));
    return shape;
}

static struct shape evaluate(const struct context *context, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMPHI) return of_phi(context, instruction);
    if (opcode == LLVMCall) return of_call(context, instruction);
    if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg) return varying;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (shape_of(context->region, LLVMGetOperand(instruction, i)).kind == SHAPE_VARYING) return varying;
    struct shape first = operand_shape(context, instruction, 0);
    if (LLVMIsABinaryOperator(instruction) || opcode == LLVMICmp)
        return of_binary(context, instruction, first, operand_shape(context, instruction, 1));
    switch (opcode) {
    case LLVMGetElementPtr: return of_address(context, instruction);
    case LLVMSelect: return meet(operand_shape(context, instruction, 1), operand_shape(context, instruction, 2));
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMPtrToInt: return first;
    case LLVMIntToPtr:
        return !first.stride || scalar_bits(LLVMGetOperand(instruction, 0)) == MOST_LINEAR_BITS ? first : varying;
    case LLVMZExt:
    case LLVMSExt: return !first.stride || counts_lanes(first) ? first : varying;
    default: return has_uniform_operands(context->region, instruction) ? uniform(false) : varying;
    }
}

/// A stride wraps as its value does. Very narrow and very wide values have none.
static struct shape fit_to_type(struct shape shape, LLVMValueRef value) {
    if (shape.kind != SHAPE_LINEAR) return shape;
    bool is_number = kind_of(value) == LLVMIntegerTypeKind || kind_of(value) == LLVMPointerTypeKind;
    uint64_t bits = is_number ? scalar_bits(value) : 0;
    if (bits < LEAST_LINEAR_BITS || bits > MOST_LINEAR_BITS) return shape.stride ? varying : uniform(false);
    unsigned spare = MOST_LINEAR_BITS - (unsigned)bits;
    return linear(scale(shape.stride, UINT64_C(1) << spare) >> spare, shape.is_aligned);
}

/// Returns whether that changed it.
static bool weaken(struct shape *shape, struct shape other) {
    struct shape old = *shape;
    *shape = meet(old, other);
    return shape->kind != old.kind || shape->is_aligned != old.is_aligned;
}

static bool update_region(const struct context *context) {
    struct region *region = context->region;
    bool changed = false;
    for (size_t i = 0; i < region->values.count; i++) {
        LLVMValueRef instruction = region->values.items[i];
        if (calls_prefix(instruction, GANG_SAVE))
            changed |= weaken(&context->kernel->slots[constant_operand(instruction, 0)].shape,
                              input_shape(context, LLVMGetOperand(instruction, 1)));
        else if (kind_of(instruction) != LLVMVoidTypeKind)
            changed |= weaken(&region->shapes[i], fit_to_type(evaluate(context, instruction), instruction));
    }
    return schedule_region(region) || changed;
}

static void list_values(struct region *region) {
    for (size_t i = 0; i < region->blocks.count; i++)
        FOR_EACH_IN_BLOCK(instruction, LLVMValueAsBasicBlock(region->blocks.items[i]))
    value_set_add(&region->values, instruction);
    region->shapes = allocate(region->values.count, sizeof *region->shapes);
}

/// The regions in the order in which threads first get to them, so that a slot is mostly saved before it is restored.
static struct list order_regions(const struct gang_kernel *kernel) {
    struct list order = {0};
    bool *is_listed = allocate(kernel->region_count, sizeof *is_listed);
    list_add(&order, 0);
    for (size_t i = 0; i < order.count; i++) {
        FOR_EACH_INSTRUCTION(call, kernel->regions[order.items[i]].function) {
            if (!ir_calls(call, CPU_SUSPEND) || is_listed[constant_operand(call, SUSPEND_WAIT)]) continue;
            is_listed[constant_operand(call, SUSPEND_WAIT)] = true;
            list_add(&order, (int)constant_operand(call, SUSPEND_WAIT));
        }
    }
    for (size_t i = 1; i < kernel->region_count; i++)
        if (!is_listed[i]) list_add(&order, (int)i);
    free(is_listed);
    return order;
}

void find_shapes(struct gang_kernel *kernel) {
    for (size_t i = 0; i < kernel->region_count; i++) {
        order_blocks(&kernel->regions[i]);
        list_values(&kernel->regions[i]);
    }
    struct list order = order_regions(kernel);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < order.count; i++)
            changed |= update_region(&(struct context){kernel, &kernel->regions[order.items[i]], kernel->unit->width});
    }
    free(order.items);
}
