// Lays out shared memory, and turns every constant that holds a variable's address into instructions.
#include "compiler/spirv/lowering/stages.h"

#include <stdlib.h>

struct shared_layout {
    struct value_set variables;
    uint64_t *offsets, size;
};

static bool holds_address(LLVMValueRef constant) {
    if (LLVMIsAGlobalValue(constant)) return LLVMIsAGlobalVariable(constant);
    if (LLVMIsAConstantExpr(constant)) return true;
    for (int i = 0, count = LLVMIsAConstant(constant) ? LLVMGetNumOperands(constant) : 0; i < count; i++)
        if (holds_address(LLVMGetOperand(constant, i))) return true;
    return false;
}

static LLVMValueRef address_of(const struct shared_layout *shared, LLVMValueRef global) {
    if (!ir_is_shared(global))
        return build_offset(build_push_pointer(offsetof(struct spirv_push_constants, data)), data_offset_of(global));
    return build_offset(build_builtin(BUILTIN_SHARED, ir_pointer_type(0), NULL, 0),
                        shared->offsets[value_set_find(&shared->variables, global)]);
}

static LLVMValueRef expand(const struct shared_layout *shared, LLVMValueRef constant, LLVMValueRef user) {
    if (!holds_address(constant)) return constant;
    if (LLVMIsAGlobalVariable(constant)) return address_of(shared, constant);
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef whole = LLVMGetUndef(type);
        for (unsigned i = 0; i < member_count(type); i++) {
            LLVMValueRef member = expand(shared, LLVMGetAggregateElement(constant, i), user);
            whole = kind_of(whole) == LLVMVectorTypeKind
                        ? LLVMBuildInsertElement(builder(), whole, member, ir_i32(i), "")
                        : LLVMBuildInsertValue(builder(), whole, member, i, "");
        }
        return whole;
    }
    LLVMValueRef first = expand(shared, LLVMGetOperand(constant, 0), user);
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    switch (opcode) {
    case LLVMGetElementPtr: {
        struct offsets offsets = offsets_of(constant);
        LLVMValueRef sum = build_with(LLVMAdd, ir_i64(0), offsets.constant);
        for (size_t i = 0; i < offsets.count; i++) {
            LLVMValueRef index = build_resize_signed(expand(shared, offsets.terms[i].index, user), 64);
            sum = build(LLVMAdd, sum, build_with(LLVMMul, index, offsets.terms[i].scale));
        }
        if (LLVMIsAConstant(first)) return build_from_bits(build(LLVMAdd, build_bits(first), sum), type);
        return LLVMBuildGEP2(builder(), ir_integer_type(8), first, &sum, 1, "");
    }
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMTrunc: return LLVMBuildCast(builder(), opcode, first, type, "");
    // LLVM may leave a cast between vectors unfolded. Freezing keeps the builder from making the same constant again.
    case LLVMBitCast: return LLVMBuildBitCast(builder(), LLVMBuildFreeze(builder(), first, ""), type, "");
    case LLVMExtractElement: return LLVMBuildExtractElement(builder(), first, LLVMGetOperand(constant, 1), "");
    case LLVMAdd:
    case LLVMSub:
    case LLVMXor: return build(opcode, first, expand(shared, LLVMGetOperand(constant, 1), user));
    default: ir_fatal(user, "this constant address cannot be built for vulkan");
    }
}

/// The most aligned come first, which leaves no gaps.
static struct shared_layout lay_out_shared(LLVMModuleRef module) {
    struct shared_layout shared = {0};
    for (uint64_t alignment = UINT64_C(1) << WORD_BITS; alignment; alignment /= 2) {
        FOR_EACH_GLOBAL(global, module) {
            if (!ir_is_shared(global) || !LLVMGetFirstUse(global) || alignment_of_variable(global) != alignment)
                continue;
            size_t count = shared.variables.count;
            uint64_t offset = round_up(shared.size, alignment);
            APPEND(shared.offsets, count) = offset;
            shared.size = offset + LLVMABISizeOfType(layout(), LLVMGlobalGetValueType(global));
            value_set_add(&shared.variables, global);
        }
    }
    return shared;
}

void lower_variables(struct unit *unit) {
    struct shared_layout shared = lay_out_shared(unit->module);
    if (shared.size > INT32_MAX)
        fatal_at(definition_site(unit->kernel->name), "kernel '%s' has too much shared memory", unit->kernel->name);
    unit->shared_size = (uint32_t)round_up(shared.size, WORD_BYTES);
    FOR_EACH_IN_MODULE(instruction, unit->module) {
        for (int i = 0, count = LLVMGetNumOperands(instruction); i < count; i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            if (!holds_address(operand)) continue;
            insert_at_use(instruction, i);
            LLVMSetOperand(instruction, i, expand(&shared, operand, instruction));
        }
    }
    value_set_free(&shared.variables);
    free(shared.offsets);
}
