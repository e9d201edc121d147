// Values with an element for each lane, and the two ways to run an instruction that has no vector form.
#include "compiler/cpu/gangs/emitter.h"

#include <stddef.h>

static bool is_struct(LLVMValueRef wide) { return kind_of(wide) == LLVMStructTypeKind; }

static LLVMValueRef member_of(LLVMValueRef value, unsigned index) {
    return kind_of(value) == LLVMVectorTypeKind ? LLVMBuildExtractElement(builder(), value, ir_i32(index), "")
                                                : LLVMBuildExtractValue(builder(), value, index, "");
}

static LLVMValueRef with_member(LLVMValueRef value, unsigned index, LLVMValueRef member) {
    return kind_of(value) == LLVMVectorTypeKind ? LLVMBuildInsertElement(builder(), value, member, ir_i32(index), "")
                                                : LLVMBuildInsertValue(builder(), value, member, index, "");
}

LLVMTypeRef wide_type(LLVMTypeRef type, unsigned width) {
    if (!is_aggregate(type)) return LLVMVectorType(type, width);
    LLVMTypeRef *members = new_types(member_count(type));
    for (unsigned i = 0; i < member_count(type); i++) members[i] = wide_type(member_type(type, i), width);
    return LLVMStructTypeInContext(ir_context(), members, member_count(type), false);
}

static LLVMValueRef build_splat(LLVMValueRef value, unsigned width) {
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef wide = LLVMGetPoison(wide_type(type, width));
    if (!is_aggregate(type))
        return LLVMBuildShuffleVector(builder(), with_member(wide, 0, value), wide,
                                      LLVMConstNull(LLVMVectorType(word_type(), width)), "");
    for (unsigned i = 0; i < member_count(type); i++)
        wide = with_member(wide, i, build_splat(member_of(value, i), width));
    return wide;
}

LLVMValueRef build_linear(LLVMValueRef base, int64_t stride, unsigned width) {
    if (!stride) return build_splat(base, width);
    bool is_pointer = kind_of(base) == LLVMPointerTypeKind;
    LLVMValueRef *steps = new_values(width);
    for (unsigned lane = 0; lane < width; lane++)
        steps[lane] = constant_like(is_pointer ? ir_i64(0) : base, (int64_t)((uint64_t)stride * lane));
    LLVMValueRef offsets = LLVMConstVector(steps, width);
    return is_pointer ? LLVMBuildGEP2(builder(), ir_integer_type(8), base, &offsets, 1, "")
                      : build(LLVMAdd, build_splat(base, width), offsets);
}

LLVMValueRef build_blend(LLVMValueRef lanes, LLVMValueRef chosen, LLVMValueRef other) {
    if (!is_struct(chosen)) return build_select(lanes, chosen, other);
    for (unsigned i = 0; i < member_count(LLVMTypeOf(chosen)); i++)
        chosen = with_member(chosen, i, build_blend(lanes, member_of(chosen, i), member_of(other, i)));
    return chosen;
}

LLVMValueRef mask_to_lanes(LLVMValueRef mask) {
    return LLVMBuildBitCast(builder(), mask, LLVMVectorType(ir_integer_type(1), (unsigned)scalar_bits(mask)), "");
}

LLVMValueRef lanes_to_mask(LLVMValueRef lanes) {
    // An idle lane may hold poison, which would spread to the whole integer.
    return build_bits(LLVMBuildFreeze(builder(), lanes, ""));
}

LLVMValueRef build_first_lane(LLVMValueRef mask) {
    LLVMValueRef is_never_zero = LLVMConstAllOnes(ir_integer_type(1));
    return build_intrinsic("llvm.cttz", (LLVMValueRef[]){build_resize(mask, WORD_BITS), is_never_zero}, 2);
}

LLVMValueRef call_intrinsic(const char *name, LLVMTypeRef *types, unsigned type_count, LLVMValueRef *arguments) {
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder())));
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return build_call_of(LLVMGetIntrinsicDeclaration(module, id, types, type_count), arguments);
}

// The scalar code's values

LLVMTypeRef type_for(struct shape shape, LLVMTypeRef type, unsigned width) {
    return shape.kind == SHAPE_VARYING ? wide_type(type, width) : type;
}

LLVMValueRef base_of(const struct emitter *emitter, LLVMValueRef value) {
    ptrdiff_t index = value_set_find(&emitter->region->values, value);
    if (index >= 0) return read_variable(emitter->variables[index]);
    return LLVMIsAArgument(value) ? LLVMGetParam(emitter->function, 0) : value;
}

LLVMValueRef wide_of(const struct emitter *emitter, LLVMValueRef value) {
    struct shape shape = shape_of(emitter->region, value);
    LLVMValueRef emitted = base_of(emitter, value);
    return shape.kind == SHAPE_VARYING ? emitted : build_linear(emitted, shape.stride, emitter->width);
}

LLVMValueRef value_as(const struct emitter *emitter, LLVMValueRef value, struct shape shape) {
    return shape.kind == SHAPE_VARYING ? wide_of(emitter, value) : base_of(emitter, value);
}

LLVMValueRef gang_field(const struct emitter *emitter, size_t offset) { return build_offset(emitter->gang, offset); }

LLVMValueRef read_gang(const struct emitter *emitter, size_t offset, LLVMTypeRef type) {
    return LLVMBuildLoad2(builder(), type, gang_field(emitter, offset), "");
}

// Scalar copies

static LLVMValueRef insert_copy(LLVMValueRef instruction, LLVMValueRef *operands) {
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++) LLVMSetOperand(copy, i, operands[i]);
    LLVMInsertIntoBuilder(builder(), copy);
    return kind_of(copy) == LLVMVoidTypeKind ? NULL : copy;
}

LLVMValueRef emit_once(const struct emitter *emitter, LLVMValueRef instruction) {
    LLVMValueRef *operands = new_values(LLVMGetNumOperands(instruction));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        operands[i] = base_of(emitter, LLVMGetOperand(instruction, i));
    return insert_copy(instruction, operands);
}

static LLVMValueRef extract_lane(LLVMValueRef wide, LLVMValueRef lane, LLVMTypeRef type) {
    if (!is_struct(wide)) return LLVMBuildExtractElement(builder(), wide, lane, "");
    LLVMValueRef value = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++)
        value = with_member(value, i, extract_lane(member_of(wide, i), lane, member_type(type, i)));
    return value;
}

static LLVMValueRef insert_lane(LLVMValueRef wide, LLVMValueRef lane, LLVMValueRef value) {
    if (!is_struct(wide)) return LLVMBuildInsertElement(builder(), wide, value, lane, "");
    for (unsigned i = 0; i < member_count(LLVMTypeOf(wide)); i++)
        wide = with_member(wide, i, insert_lane(member_of(wide, i), lane, member_of(value, i)));
    return wide;
}

static LLVMValueRef value_in_lane(const struct emitter *emitter, LLVMValueRef value, LLVMValueRef lane) {
    struct shape shape = shape_of(emitter->region, value);
    LLVMValueRef emitted = base_of(emitter, value);
    if (shape.kind == SHAPE_VARYING) return extract_lane(emitted, lane, LLVMTypeOf(value));
    if (!shape.stride) return emitted;
    LLVMValueRef offset = build_with(LLVMMul, build_resize(lane, scalar_bits(value)), shape.stride);
    return kind_of(value) == LLVMPointerTypeKind ? LLVMBuildGEP2(builder(), ir_integer_type(8), emitted, &offset, 1, "")
                                                 : build(LLVMAdd, emitted, offset);
}

LLVMValueRef emit_for_each_lane(const struct emitter *emitter, LLVMValueRef instruction) {
    LLVMValueRef left = add_variable(emitter->function, LLVMTypeOf(emitter->mask)), result = NULL;
    write_variable(left, emitter->mask);
    if (kind_of(instruction) != LLVMVoidTypeKind) {
        result = add_variable(emitter->function, wide_type(LLVMTypeOf(instruction), emitter->width));
        write_variable(result, LLVMConstNull(LLVMGetAllocatedType(result)));
    }
    LLVMBasicBlockRef loop = new_block(), after = new_block();
    end_if(loop);
    LLVMValueRef mask = read_variable(left), lane = build_first_lane(mask);
    // A function of the library may ask which thread it runs for.
    if (ir_callee(instruction) && !LLVMGetIntrinsicID(ir_callee(instruction)))
        BUILD_CALL(CPU_ENTER_LANE, ir_void_type(), emitter->gang, lane);
    LLVMValueRef *operands = new_values(LLVMGetNumOperands(instruction));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        operands[i] = value_in_lane(emitter, LLVMGetOperand(instruction, i), lane);
    LLVMValueRef copy = insert_copy(instruction, operands);
    if (result) write_variable(result, insert_lane(read_variable(result), lane, copy));
    mask = build(LLVMAnd, mask, build_with(LLVMSub, mask, 1));
    write_variable(left, mask);
    LLVMBuildCondBr(builder(), build_compare_with(LLVMIntNE, mask, 0), loop, after);
    insert_at_end(after);
    return result ? read_variable(result) : NULL;
}
