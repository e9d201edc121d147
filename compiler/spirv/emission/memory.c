// The three memories. Global memory is reached by address, and each of the others is one array of words.
#include "compiler/spirv/lowering/memory.h"
#include "compiler/spirv/emission/emit.h"
#include "compiler/spirv/workarounds.h"

enum { DYNAMIC_SHARED_ALIGNMENT = 16 };

enum {
    BOTH_MEMORIES = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask,
    ACQUIRE = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsMakeVisibleMask | BOTH_MEMORIES,
    RELEASE = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsMakeAvailableMask | BOTH_MEMORIES,
    ACQUIRE_RELEASE = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsMakeVisibleMask |
                      SpvMemorySemanticsMakeAvailableMask | BOTH_MEMORIES,
};

uint32_t barrier_semantics(struct emitter *emitter, bool orders_global) {
    return number(emitter, ID_WORD, ACQUIRE_RELEASE & ~(orders_global ? 0 : SpvMemorySemanticsUniformMemoryMask));
}

static enum space space_of(LLVMValueRef access) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer_of_access(access)));
}

static LLVMAtomicOrdering ordering_of(LLVMValueRef access) {
    return LLVMIsAAtomicCmpXchgInst(access) ? LLVMGetCmpXchgSuccessOrdering(access) : LLVMGetOrdering(access);
}

static uint32_t accessed_type(const struct emitter *emitter, LLVMValueRef access) {
    return type_id(emitter, LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

// Declarations

static uint32_t fold(struct emitter *emitter, SpvOp opcode, uint32_t id, uint32_t value) {
    return DECLARE(emitter, SpvOpSpecConstantOp, ID_WORD, opcode, id, number(emitter, ID_WORD, value));
}

/// An array of `bytes`, and as many more as the specialization constant `extra` says, unless that is
/// SPIRV_CONSTANT_COUNT.
static uint32_t declare_array(struct emitter *emitter, uint32_t element, uint32_t bytes, enum spirv_constant extra) {
    uint32_t unit = element == ID_LONG ? 2 * WORD_BYTES : WORD_BYTES;
    if (extra == SPIRV_CONSTANT_COUNT)
        return DECLARE(emitter, SpvOpTypeArray, 0, element,
                       number(emitter, ID_WORD, bytes ? round_up(bytes, unit) / unit : 1));
    uint32_t length =
        fold(emitter, SpvOpUDiv, fold(emitter, SpvOpIAdd, ID_FIRST_CONSTANT + extra, bytes + unit - 1), unit);
    uint32_t is_empty =
        DECLARE(emitter, SpvOpSpecConstantOp, ID_BOOL, SpvOpIEqual, length, number(emitter, ID_WORD, 0));
    return DECLARE(emitter, SpvOpTypeArray, 0, element,
                   DECLARE(emitter, SpvOpSpecConstantOp, ID_WORD, SpvOpSelect, is_empty, ID_ONE, length));
}

/// Two views of shared memory can overlap only as blocks with an explicit layout.
static uint32_t declare_shared(struct emitter *emitter, uint32_t element, bool is_dynamic) {
    struct section *decorations = &emitter->writer->decorations;
    uint32_t type = declare_array(emitter, element, emitter->shared_size,
                                  is_dynamic ? SPIRV_CONSTANT_DYNAMIC_SHARED_BYTES : SPIRV_CONSTANT_COUNT);
    if (emitter->has_long_shared) {
        PUT(decorations, SpvOpDecorate, type, SpvDecorationArrayStride,
            element == ID_LONG ? 2 * WORD_BYTES : WORD_BYTES);
        type = DECLARE(emitter, SpvOpTypeStruct, 0, type);
        PUT(decorations, SpvOpDecorate, type, SpvDecorationBlock);
        PUT(decorations, SpvOpMemberDecorate, type, 0, SpvDecorationOffset, 0);
    }
    uint32_t variable = DECLARE(emitter, SpvOpVariable, pointer_type(emitter, SpvStorageClassWorkgroup, type),
                                SpvStorageClassWorkgroup);
    if (emitter->has_long_shared) PUT(decorations, SpvOpDecorate, variable, SpvDecorationAliased);
    return variable;
}

static bool orders_memory(LLVMValueRef instruction) {
    enum builtin builtin = builtin_of(instruction);
    if (builtin == BUILTIN_BARRIER || builtin == BUILTIN_SHARED_BARRIER || builtin == BUILTIN_WARP_BARRIER ||
        builtin == BUILTIN_BLOCK_FENCE)
        return true;
    return LLVMIsAFenceInst(instruction) ||
           (pointer_of_access(instruction) && ordering_of(instruction) > LLVMAtomicOrderingMonotonic);
}

void declare_memories(struct emitter *emitter) {
    const struct unit *unit = emitter->unit;
    unsigned spaces = 0;
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        emitter->synchronizes |= orders_memory(instruction);
        if (is_tile_load(instruction, false)) spaces |= space_bit(SPACE_SHARED);
        if (!pointer_of_access(instruction)) continue;
        spaces |= space_bit(space_of(instruction));
        emitter->has_long_shared |=
            space_of(instruction) == SPACE_SHARED && accessed_type(emitter, instruction) == ID_LONG;
    }
    if (spaces & space_bit(SPACE_GLOBAL)) emitter->load_offset = varying_zero(emitter);
    bool is_dynamic = find_builtin(unit->module, BUILTIN_DYNAMIC_OFFSET);
    uint32_t alignment = is_dynamic ? DYNAMIC_SHARED_ALIGNMENT : emitter->has_long_shared ? 2 * WORD_BYTES : WORD_BYTES;
    emitter->shared_size = (uint32_t)round_up(unit->shared_size, alignment);
    if (spaces & space_bit(SPACE_SHARED)) emitter->shared = declare_shared(emitter, ID_WORD, is_dynamic);
    if (emitter->has_long_shared) {
        emitter->long_shared = declare_shared(emitter, ID_LONG, is_dynamic);
        emitter->writer->options[OPTION_EXPLICIT_LAYOUT] = true;
    }
    if (!(spaces & space_bit(SPACE_PRIVATE))) return;
    uint32_t bytes = unit->is_interpreted ? unit->register_bytes : unit->private_size;
    enum spirv_constant extra =
        unit->has_stack && !unit->is_interpreted ? SPIRV_CONSTANT_STACK_BYTES : SPIRV_CONSTANT_COUNT;
    emitter->private_ = local_variable(emitter, declare_array(emitter, ID_WORD, bytes, extra));
}

// Accesses

/// An address in global memory, or the index of a word in another.
static uint32_t address_id(struct emitter *emitter, LLVMValueRef access) {
    uint32_t address = value_id(emitter, pointer_of_access(access));
    bool is_offset = space_of(access) == SPACE_GLOBAL && LLVMIsALoadInst(access) && emitter->load_offset;
    return is_offset ? COMPUTE(emitter, SpvOpIAdd, ID_LONG, address, emitter->load_offset) : address;
}

static uint32_t shared_element(struct emitter *emitter, uint32_t type, uint32_t index) {
    uint32_t pointer = pointer_type(emitter, SpvStorageClassWorkgroup, type);
    if (!emitter->has_long_shared) return COMPUTE(emitter, SpvOpAccessChain, pointer, emitter->shared, index);
    if (type == ID_LONG) index = COMPUTE(emitter, SpvOpShiftRightLogical, ID_WORD, index, ID_ONE);
    return COMPUTE(emitter, SpvOpAccessChain, pointer, type == ID_LONG ? emitter->long_shared : emitter->shared,
                   number(emitter, ID_WORD, 0), index);
}

uint32_t shared_word(struct emitter *emitter, uint32_t index) { return shared_element(emitter, ID_WORD, index); }

uint32_t global_pointer(struct emitter *emitter, uint32_t type, uint32_t address, bool is_read_only) {
    const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
    uint32_t pointer = pointer_type(emitter, storage, type);
    if (!is_read_only) return COMPUTE(emitter, SpvOpConvertUToPtr, pointer, address);
    // Only a block's member can carry the promise.
    uint32_t *block = &emitter->read_only_blocks[type];
    if (!*block) {
        struct section *decorations = &emitter->writer->decorations;
        *block = DECLARE(emitter, SpvOpTypeStruct, 0, type);
        PUT(decorations, SpvOpDecorate, *block, SpvDecorationBlock);
        PUT(decorations, SpvOpMemberDecorate, *block, 0, SpvDecorationOffset, 0);
        PUT(decorations, SpvOpMemberDecorate, *block, 0, SpvDecorationNonWritable);
    }
    uint32_t whole = COMPUTE(emitter, SpvOpConvertUToPtr, pointer_type(emitter, storage, *block), address);
    return COMPUTE(emitter, SpvOpAccessChain, pointer, whole, number(emitter, ID_WORD, 0));
}

static uint32_t pointer_id(struct emitter *emitter, LLVMValueRef access) {
    uint32_t type = accessed_type(emitter, access), index = address_id(emitter, access);
    if (space_of(access) == SPACE_GLOBAL) return global_pointer(emitter, type, index, is_invariant(access));
    if (space_of(access) == SPACE_PRIVATE)
        return COMPUTE(emitter, SpvOpAccessChain, pointer_type(emitter, SpvStorageClassFunction, type),
                       emitter->private_, index);
    return shared_element(emitter, type, index);
}

/// The queue family is the whole device here, and needs no feature of its own.
static uint32_t scope_id(struct emitter *emitter, enum space space) {
    return number(emitter, ID_WORD, space == SPACE_SHARED ? SpvScopeWorkgroup : SpvScopeQueueFamily);
}

/// A volatile access is seen by other threads with no fence, as code written for CUDA expects.
static uint32_t emit_plain(struct emitter *emitter, LLVMValueRef access) {
    enum space space = space_of(access);
    bool stores = LLVMIsAStoreInst(access), is_volatile = LLVMGetVolatile(access);
    uint32_t operands[5] = {pointer_id(emitter, access)}, count = 1;
    if (stores) operands[count++] = operand_id(emitter, access, 0);
    uint32_t *mask = &operands[count++];
    if (space == SPACE_GLOBAL) {
        *mask |= SpvMemoryAccessAlignedMask;
        operands[count++] = LLVMGetAlignment(access);
    }
    if (space != SPACE_PRIVATE && (emitter->synchronizes || is_volatile) && !is_invariant(access))
        *mask |= SpvMemoryAccessNonPrivatePointerMask;
    if (is_volatile) *mask |= SpvMemoryAccessVolatileMask;
    if (space != SPACE_PRIVATE && is_volatile) {
        *mask |= stores ? SpvMemoryAccessMakePointerAvailableMask : SpvMemoryAccessMakePointerVisibleMask;
        operands[count++] = scope_id(emitter, space);
    }
    if (!*mask) count--;
    if (!stores) return compute_words(emitter, SpvOpLoad, type_id(emitter, access), operands, count);
    emit_words(emitter, SpvOpStore, operands, count);
    return 0;
}

static uint32_t semantics_id(struct emitter *emitter, LLVMAtomicOrdering ordering, bool reads, bool writes) {
    bool acquires = reads && ordering > LLVMAtomicOrderingMonotonic && ordering != LLVMAtomicOrderingRelease;
    bool releases = writes && ordering > LLVMAtomicOrderingAcquire;
    return number(emitter, ID_WORD,
                  acquires && releases ? ACQUIRE_RELEASE
                  : acquires           ? ACQUIRE
                  : releases           ? RELEASE
                                       : 0);
}

static uint32_t emit_atomic(struct emitter *emitter, LLVMValueRef access) {
    static const SpvOp opcodes[] = {
        [LLVMAtomicRMWBinOpXchg] = SpvOpAtomicExchange, [LLVMAtomicRMWBinOpAdd] = SpvOpAtomicIAdd,
        [LLVMAtomicRMWBinOpSub] = SpvOpAtomicISub,      [LLVMAtomicRMWBinOpAnd] = SpvOpAtomicAnd,
        [LLVMAtomicRMWBinOpOr] = SpvOpAtomicOr,         [LLVMAtomicRMWBinOpXor] = SpvOpAtomicXor,
        [LLVMAtomicRMWBinOpMax] = SpvOpAtomicSMax,      [LLVMAtomicRMWBinOpMin] = SpvOpAtomicSMin,
        [LLVMAtomicRMWBinOpUMax] = SpvOpAtomicUMax,     [LLVMAtomicRMWBinOpUMin] = SpvOpAtomicUMin};
    uint32_t type = accessed_type(emitter, access), pointer = pointer_id(emitter, access),
             scope = scope_id(emitter, space_of(access));
    uint32_t semantics =
        semantics_id(emitter, ordering_of(access), !LLVMIsAStoreInst(access), !LLVMIsALoadInst(access));
    if (type == ID_LONG) {
        emitter->features |=
            space_of(access) == SPACE_SHARED ? GPU_FEATURE_SHARED_INT64_ATOMICS : GPU_FEATURE_INT64_ATOMICS;
        emitter->writer->options[OPTION_INT64_ATOMICS] = true;
    }
    if (LLVMIsALoadInst(access)) return COMPUTE(emitter, SpvOpAtomicLoad, type, pointer, scope, semantics);
    uint32_t value =
        operand_id(emitter, access, LLVMIsAStoreInst(access) ? 0 : (unsigned)LLVMGetNumOperands(access) - 1);
    if (LLVMIsAAtomicRMWInst(access))
        return COMPUTE(emitter, opcodes[LLVMGetAtomicRMWBinOp(access)], type, pointer, scope, semantics, value);
    if (LLVMIsAStoreInst(access)) {
        EMIT(emitter, SpvOpAtomicStore, pointer, scope, semantics, value);
        return 0;
    }
    uint32_t on_failure = semantics_id(emitter, ordering_of(access), true, false);
    return COMPUTE(emitter, SpvOpAtomicCompareExchange, type, pointer, scope, semantics, on_failure, value,
                   operand_id(emitter, access, 1));
}

/// The accessor for a plain load or store, or SPIRV_ACCESSOR_COUNT.
static enum spirv_accessor accessor_for(LLVMValueRef access) {
    if (space_of(access) != SPACE_SHARED) return SPIRV_ACCESSOR_COUNT;
    uint64_t bytes = bits_in(LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access)) / 8;
    enum spirv_accessor accessor = LLVMIsAStoreInst(access) ? SPIRV_SHARED_STORE8 : SPIRV_SHARED_LOAD8;
    while (accessor < SPIRV_ACCESSOR_COUNT && spirv_accessor_bytes(accessor) != bytes) accessor += 2;
    return accessor < SPIRV_ACCESSOR_COUNT ? accessor : SPIRV_ACCESSOR_COUNT;
}

/// Until the accessor has an id, which comes after the kernel's, its number stands in.
static uint32_t call_accessor(struct emitter *emitter, LLVMValueRef access, enum spirv_accessor accessor) {
    uint32_t index = address_id(emitter, access);
    if (LLVMIsALoadInst(access)) return COMPUTE(emitter, SpvOpFunctionCall, type_id(emitter, access), accessor, index);
    return COMPUTE(emitter, SpvOpFunctionCall, ID_VOID, accessor, index, operand_id(emitter, access, 0));
}

uint32_t emit_access(struct emitter *emitter, LLVMValueRef instruction) {
    enum spirv_routine routine = routine_for(instruction);
    if (routine != SPIRV_ROUTINE_COUNT)
        return COMPUTE(emitter, SpvOpFunctionCall, ID_WORD, emitter->writer->routines[routine],
                       address_id(emitter, instruction));
    if (!LLVMIsAFenceInst(instruction)) {
        if (ordering_of(instruction) != LLVMAtomicOrderingNotAtomic) return emit_atomic(emitter, instruction);
        enum spirv_accessor accessor = accessor_for(instruction);
        return accessor == SPIRV_ACCESSOR_COUNT ? emit_plain(emitter, instruction)
                                                : call_accessor(emitter, instruction, accessor);
    }
    uint32_t scope = scope_id(emitter, SPACE_GLOBAL);
    if (!LLVMIsAtomicSingleThread(instruction))
        EMIT(emitter, SpvOpMemoryBarrier, scope, semantics_id(emitter, LLVMGetOrdering(instruction), true, true));
    return 0;
}
