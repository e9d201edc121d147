// Turns pointers into numbers, and sends each access to the memory that its pointer is in. Only one that may reach
// several has to test:
//
//     *p = 1;      ->      if (p >> 32 == SHARED_TAG) shared[(uint32_t)p / 4] = 1;
//                          else *(global uint32_t *)p = 1;
#include "compiler/spirv/lowering/memory.h"

#include <stdlib.h>

/// The low halves of pointers, which are all that shared and private memory need.
struct low_halves {
    struct value_set pointers;
    LLVMValueRef *halves;
};

static LLVMValueRef add_scaled(LLVMValueRef sum, LLVMValueRef index, int64_t scale, uint64_t bits) {
    index = build_resize_signed(index, bits);
    bool is_power = scale > 0 && (scale & (scale - 1)) == 0;
    LLVMValueRef term =
        is_power ? build_with(LLVMShl, index, __builtin_ctzll((uint64_t)scale)) : build_with(LLVMMul, index, scale);
    return sum ? build(LLVMAdd, sum, term) : term;
}

static LLVMValueRef add_offsets(LLVMValueRef sum, LLVMValueRef address) {
    struct offsets offsets = offsets_of(address);
    for (size_t i = 0; i < offsets.count; i++)
        sum = add_scaled(sum, offsets.terms[i].index, offsets.terms[i].scale, bits_in(LLVMTypeOf(sum)));
    return build_with(LLVMAdd, sum, offsets.constant);
}

static LLVMValueRef remember(struct low_halves *known, LLVMValueRef pointer, LLVMValueRef half) {
    size_t count = known->pointers.count;
    if (value_set_add(&known->pointers, pointer)) APPEND(known->halves, count) = half;
    return half;
}

/// Repeats a pointer's arithmetic in 32 bits, after which the 64-bit form is often unused. Moves the place.
static LLVMValueRef low_half(struct low_halves *known, LLVMValueRef pointer) {
    ptrdiff_t index = value_set_find(&known->pointers, pointer);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an empty set finds nothing.
    if (index >= 0) return known->halves[index];
    if (builtin_of(pointer) == BUILTIN_SHARED || builtin_of(pointer) == BUILTIN_PRIVATE) return ir_i32(0);
    if (LLVMIsAPHINode(pointer)) {
        insert_before(pointer);
        LLVMValueRef phi = remember(known, pointer, LLVMBuildPhi(builder(), word_type(), ""));
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++)
            add_incoming(phi, low_half(known, LLVMGetIncomingValue(pointer, i)), LLVMGetIncomingBlock(pointer, i));
        return phi;
    }
    if (LLVMIsAGetElementPtrInst(pointer)) {
        LLVMValueRef base = low_half(known, LLVMGetOperand(pointer, 0));
        insert_before(pointer);
        return remember(known, pointer, add_offsets(base, pointer));
    }
    if (LLVMIsASelectInst(pointer)) {
        LLVMValueRef a = low_half(known, LLVMGetOperand(pointer, 1)), b = low_half(known, LLVMGetOperand(pointer, 2));
        insert_before(pointer);
        return remember(known, pointer, build_select(LLVMGetOperand(pointer, 0), a, b));
    }
    if (!LLVMIsAConstant(pointer)) insert_after(pointer);
    return remember(known, pointer, build_resize(build_bits(pointer), WORD_BITS));
}

static bool steps_by_words(LLVMValueRef pointer) {
    if (!LLVMIsAGetElementPtrInst(pointer)) return false;
    struct offsets offsets = offsets_of(pointer);
    bool steps = true;
    for (size_t i = 0; i < offsets.count; i++) steps &= offsets.terms[i].scale % WORD_BYTES == 0;
    return steps;
}

/// Splits an index into a variable, which it leaves, and a constant. Only the low 32 bits of their sum are right.
static int64_t take_constant(LLVMValueRef *index) {
    LLVMValueRef sum = LLVMIsAZExtInst(*index) || LLVMIsASExtInst(*index) ? LLVMGetOperand(*index, 0) : *index;
    if (!LLVMIsABinaryOperator(sum) || scalar_bits(sum) < WORD_BITS || scalar_bits(sum) > 64) return 0;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(sum);
    bool adds = opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(sum));
    if (!adds || !LLVMIsAConstantInt(LLVMGetOperand(sum, 1))) return 0;
    *index = LLVMGetOperand(sum, 0);
    return (int32_t)LLVMConstIntGetSExtValue(LLVMGetOperand(sum, 1));
}

/// Counts in words what the source counted in words, so that the driver sees the index that a shader would have.
static void add_word_steps(struct location *location, LLVMValueRef pointer) {
    if (!steps_by_words(pointer)) return;
    add_word_steps(location, LLVMGetOperand(pointer, 0));
    struct offsets offsets = offsets_of(pointer);
    for (size_t i = 0; i < offsets.count; i++) {
        struct term term = offsets.terms[i];
        location->constant += term.scale * take_constant(&term.index);
        location->words = add_scaled(location->words, term.index, term.scale / WORD_BYTES, WORD_BITS);
    }
    location->constant += offsets.constant;
}

/// Fills in the address. Builds before `user`, where it leaves the place.
static void locate(struct location *location, LLVMValueRef pointer, LLVMValueRef user, struct low_halves *known) {
    LLVMValueRef root = pointer;
    while (steps_by_words(root)) root = LLVMGetOperand(root, 0);
    if (location->space != SPACE_GLOBAL) location->base = low_half(known, root);
    insert_before(user);
    if (location->space == SPACE_GLOBAL)
        location->base = build_bits(pointer);
    else
        add_word_steps(location, pointer);
}

static struct location place_in(enum space space, LLVMValueRef access, struct low_halves *known) {
    struct location location = {
        .space = space, .alignment = LLVMGetAlignment(access), .is_volatile = LLVMGetVolatile(access)};
    // Not the word around a part, since the rest of it may well change.
    uint64_t bits = is_invariant(access) ? bits_in(LLVMTypeOf(access)) : 0;
    bool is_lone_part = location.alignment < WORD_BYTES && bits == 8 * location.alignment;
    location.is_invariant = bits && (is_lone_part || (location.alignment >= WORD_BYTES && bits % WORD_BITS == 0));
    locate(&location, pointer_of_access(access), access, known);
    return location;
}

/// Gives each BUILTIN_SHARED_WORD its index. The calls are left to die.
static void find_shared_words(LLVMModuleRef module, struct low_halves *known) {
    LLVMValueRef builtin = find_builtin(module, BUILTIN_SHARED_WORD);
    if (!builtin) return;
    FOR_EACH_USE(use, builtin) {
        LLVMValueRef call = LLVMGetUser(use);
        struct location location = {.space = SPACE_SHARED, .alignment = WORD_BYTES};
        locate(&location, LLVMGetOperand(call, 0), call, known);
        LLVMReplaceAllUsesWith(call, word_index(&location, 0));
    }
}

static bool is_atomic(LLVMValueRef access) {
    return LLVMIsAAtomicCmpXchgInst(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
}

static LLVMValueRef build_access(const struct location *location, LLVMValueRef access) {
    if (is_atomic(access)) return build_atomic(location, access);
    if (LLVMIsALoadInst(access)) return build_load(location, LLVMTypeOf(access));
    build_store(location, LLVMGetOperand(access, 0));
    return NULL;
}

/// Returns the access's result, if it has one.
static LLVMValueRef lower_access(LLVMValueRef access, unsigned spaces, struct low_halves *known) {
    static const enum space order[] = {SPACE_PRIVATE, SPACE_SHARED, SPACE_GLOBAL};
    struct location places[COUNT_OF(order)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (spaces & space_bit(order[i])) places[count++] = place_in(order[i], access, known);
    if (count == 1 && !is_atomic(access)) return build_access(&places[0], access);

    LLVMValueRef tag = build_resize(build_with(LLVMLShr, build_bits(pointer_of_access(access)), WORD_BITS), WORD_BITS);
    split_block_before(access);
    LLVMBasicBlockRef next = LLVMGetInsertBlock(builder());
    insert_before(access);
    LLVMValueRef result = LLVMIsAStoreInst(access) ? NULL : build_phi_before(access, LLVMTypeOf(access));
    for (size_t i = 0; i < count; i++) {
        LLVMPositionBuilderAtEnd(builder(), next);
        if (i + 1 < count) {
            LLVMBasicBlockRef matched = new_block();
            next = new_block();
            int64_t wanted = places[i].space == SPACE_SHARED ? SHARED_TAG : PRIVATE_TAG;
            LLVMBuildCondBr(builder(), build_compare_with(LLVMIntEQ, tag, wanted), matched, next);
            LLVMPositionBuilderAtEnd(builder(), matched);
        }
        LLVMValueRef value = build_access(&places[i], access);
        if (result) add_incoming(result, value, LLVMGetInsertBlock(builder()));
        jump_to(access);
    }
    return result;
}

static void lower_address(const struct unit *unit, LLVMValueRef instruction) {
    enum builtin builtin = builtin_of(instruction);
    if (builtin == BUILTIN_SHARED || (builtin == BUILTIN_PRIVATE && !unit->has_private_buffer)) {
        uint64_t tag = builtin == BUILTIN_SHARED ? SHARED_TAG : PRIVATE_TAG;
        ir_replace(instruction, LLVMConstIntToPtr(ir_i64(tag << WORD_BITS), LLVMTypeOf(instruction)));
    } else if (LLVMIsAGetElementPtrInst(instruction)) {
        insert_before(instruction);
        LLVMValueRef sum = add_offsets(build_bits(LLVMGetOperand(instruction, 0)), instruction);
        ir_replace(instruction, build_from_bits(sum, LLVMTypeOf(instruction)));
    }
}

void lower_memory(struct unit *unit) {
    struct accesses accesses = find_accesses(unit->module, pointer_of_access);
    struct low_halves known = {0};
    find_shared_words(unit->module, &known);
    for (size_t i = 0; i < accesses.instructions.count; i++) {
        LLVMValueRef access = accesses.instructions.items[i];
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(pointer_of_access(access))) != 0)
            ir_fatal(access, "a pointer with an address space cannot be built for vulkan");
        unsigned spaces = accesses.spaces[i];
        if (unit->has_private_buffer && spaces & space_bit(SPACE_PRIVATE))
            spaces = (spaces & ~space_bit(SPACE_PRIVATE)) | space_bit(SPACE_GLOBAL);
        LLVMValueRef result = lower_access(access, spaces, &known);
        if (result) LLVMReplaceAllUsesWith(access, result);
    }
    // Only now, since a new instruction could have been mistaken for an erased one at the same address.
    for (size_t i = 0; i < accesses.instructions.count; i++)
        LLVMInstructionEraseFromParent(accesses.instructions.items[i]);
    FOR_EACH_IN_MODULE(instruction, unit->module) lower_address(unit, instruction);
    value_set_free(&accesses.instructions);
    value_set_free(&known.pointers);
    free(accesses.spaces);
}
