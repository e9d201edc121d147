// Puts private memory into the host's private buffer, where each thread of a dispatch has a region.
//
//     private[i] = x;      ->      region = buffer + thread * stride;
//                                  *(global uint32_t *)(region + 4 * i) = x;
//
// A kernel that chooses the buffer before lower_memory has no private tag: its pointers to locals are addresses there.
#include "compiler/spirv/lowering/memory.h"

#include <stdlib.h>

/// In LLVM instructions, once calls have been inlined.
enum { LARGE_KERNEL = 8000 };

static size_t count_instructions(LLVMModuleRef module) {
    size_t count = 0;
    FOR_EACH_FUNCTION(function, module) count += ir_instruction_count(function);
    return count;
}

static bool tests_private_tag(LLVMModuleRef module) {
    struct accesses accesses = find_accesses(module, pointer_of_access);
    bool tests = false;
    for (size_t i = 0; i < accesses.instructions.count; i++)
        tests |= accesses.spaces[i] & space_bit(SPACE_PRIVATE) && accesses.spaces[i] != space_bit(SPACE_PRIVATE);
    value_set_free(&accesses.instructions);
    free(accesses.spaces);
    return tests;
}

/// A driver's own private memory is faster. But it is small, and a large kernel would pay for it with a test at many
/// accesses, or if it has a stack, with a second entry point.
static bool needs_private_buffer(const struct unit *unit) {
    if (unit->is_interpreted || unit->private_size > SPIRV_SMALL_PRIVATE_BYTES) return true;
    return count_instructions(unit->module) > LARGE_KERNEL && (unit->has_stack || tests_private_tag(unit->module));
}

void choose_private_memory(struct unit *unit) {
    unit->has_private_buffer = needs_private_buffer(unit);
    if (unit->has_private_buffer && unit->private_alignment > SPIRV_REGION_ALIGNMENT)
        add_private_bytes(unit, unit->private_alignment);
}

static LLVMValueRef read_builtin(enum builtin builtin, uint32_t which) {
    LLVMValueRef argument = ir_i32(which);
    return build_builtin(builtin, word_type(), &argument, 1);
}

static LLVMValueRef find_region(uint32_t alignment) {
    LLVMValueRef block = read_builtin(BUILTIN_WORKGROUP, 2);
    for (uint32_t axis = 2; axis--;) {
        LLVMValueRef length =
            read_builtin(BUILTIN_PUSH_WORD, offsetof(struct spirv_push_constants, grid) / WORD_BYTES + axis);
        block = build(LLVMMul, block, length);
        block = build(LLVMAdd, block, read_builtin(BUILTIN_WORKGROUP, axis));
    }
    LLVMValueRef thread = build(LLVMMul, block, read_builtin(BUILTIN_CONSTANT, SPIRV_CONSTANT_THREADS));
    thread = build(LLVMAdd, thread, build_builtin(BUILTIN_THREAD, word_type(), NULL, 0));
    LLVMValueRef offset = build(LLVMMul, thread, read_builtin(BUILTIN_CONSTANT, SPIRV_CONSTANT_REGION_BYTES));
    offset = build_resize(offset, 64);
    LLVMValueRef region = build(LLVMAdd, build_bits(build_push_pointer(SPIRV_PRIVATE_BUFFER_OFFSET)), offset);
    if (alignment <= SPIRV_REGION_ALIGNMENT) return region;
    return build_with(LLVMAnd, build_with(LLVMAdd, region, alignment - 1), -(int64_t)alignment);
}

static LLVMValueRef global_pointer_to(LLVMValueRef address) {
    return LLVMBuildIntToPtr(builder(), address, ir_pointer_type(SPACE_GLOBAL), "");
}

/// Reads the arguments from memory, if they would fit in the push constants but for the buffer's address.
static void spill_displaced_arguments(const struct unit *unit) {
    uint32_t size = unit->kernel->argument_size;
    if (spirv_spills_arguments(size, false) || !spirv_spills_arguments(size, true)) return;
    FOR_EACH_INSTRUCTION(read, unit->function) {
        if (builtin_of(read) != BUILTIN_PUSH_WORD) continue;
        int64_t offset = WORD_BYTES * LLVMConstIntGetSExtValue(LLVMGetOperand(read, 0)) -
                         (int64_t)offsetof(struct spirv_push_constants, arguments);
        if (offset < 0) continue;
        insert_before(read);
        LLVMValueRef block = build_bits(build_push_pointer(offsetof(struct spirv_push_constants, spilled_arguments)));
        LLVMValueRef word =
            LLVMBuildLoad2(builder(), word_type(), global_pointer_to(build_with(LLVMAdd, block, offset)), "");
        mark_invariant(word);
        ir_replace(read, word);
    }
}

static bool is_private_access(LLVMValueRef instruction) {
    LLVMValueRef pointer = pointer_of_access(instruction);
    return pointer && LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_PRIVATE;
}

static void move_access(LLVMValueRef access, LLVMValueRef region) {
    insert_before(access);
    LLVMValueRef pointer = pointer_of_access(access);
    LLVMValueRef index = LLVMIsAIntToPtrInst(pointer) ? LLVMGetOperand(pointer, 0) : build_bits(pointer);
    LLVMValueRef offset = build_resize(build_with(LLVMShl, build_resize(index, WORD_BITS), 2), 64);
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, global_pointer_to(build(LLVMAdd, region, offset)));
    // No other thread looks there.
    LLVMSetVolatile(access, false);
    if (LLVMIsAIntToPtrInst(pointer) && !LLVMGetFirstUse(pointer)) LLVMInstructionEraseFromParent(pointer);
}

bool uses_private_memory(const struct unit *unit) {
    FOR_EACH_INSTRUCTION(instruction, unit->function)
        if (is_private_access(instruction) || builtin_of(instruction) == BUILTIN_PRIVATE) return true;
    return false;
}

void use_private_buffer(struct unit *unit) {
    if (unit->register_bytes) return; // An interpreter's kernel has had its turn.
    unit->has_private_buffer = unit->has_private_buffer && uses_private_memory(unit);
    if (!unit->has_private_buffer) return;
    spill_displaced_arguments(unit);
    insert_at_entry(unit->function);
    // The region's alignment matters only where pointers are addresses in it.
    LLVMValueRef region = find_region(find_builtin(unit->module, BUILTIN_PRIVATE) ? unit->private_alignment : 1);
    LLVMValueRef start = build_from_bits(region, ir_pointer_type(0));
    FOR_EACH_INSTRUCTION(instruction, unit->function) {
        if (builtin_of(instruction) == BUILTIN_PRIVATE)
            ir_replace(instruction, start);
        else if (is_private_access(instruction))
            move_access(instruction, region);
    }
}
