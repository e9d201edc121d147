// Gives the variables that are still in memory a place that outlasts a region. Threads share a *locals area* in runs as
// long as a gang is wide. An array whose address goes nowhere has its threads' elements interleaved, so that lanes with
// the same index reach consecutive addresses:
//
//     float a[3]; struct big b;      ->      a[0] a[0] ... a[1] a[1] ... a[2] a[2] ... b b ...
#include "compiler/cpu/gangs/gangs.h"

static bool is_access(LLVMValueRef user) { return LLVMIsALoadInst(user) || LLVMIsAStoreInst(user); }

static uint64_t access_size(LLVMValueRef access) {
    return LLVMABISizeOfType(layout(), LLVMTypeOf(LLVMIsALoadInst(access) ? access : LLVMGetOperand(access, 0)));
}

/// The instructions that use the variable's address, or one that is offset from it.
static struct value_set find_users(LLVMValueRef variable) {
    struct value_set users = {0};
    value_set_add(&users, variable);
    for (size_t i = 0; i < users.count; i++)
        if (i == 0 || LLVMIsAGetElementPtrInst(users.items[i]))
            FOR_EACH_USE(use, users.items[i]) value_set_add(&users, LLVMGetUser(use));
    return users;
}

/// Whether the call fills or copies whole elements, to or from other memory.
static bool moves_elements(LLVMValueRef call, LLVMValueRef variable, uint64_t size) {
    if (!LLVMIsAMemSetInst(call) && !LLVMIsAMemCpyInst(call)) return false;
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    if (!length || LLVMIsNull(length) || LLVMConstIntGetZExtValue(length) % size) return false;
    for (unsigned i = 0; i < 2; i++) {
        if (ir_base_of(LLVMGetOperand(call, i)) != variable) continue;
        LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, i + 1, ir_attribute_kind("align"));
        if ((alignment ? LLVMGetEnumAttributeValue(alignment) : 1) < size) return false;
    }
    return true;
}

/// The size of every access, if each is aligned to it and the address has no other use; else 0.
static uint64_t element_size(LLVMValueRef variable, const struct value_set *users) {
    uint64_t size = 0;
    for (size_t i = 1; i < users->count; i++) {
        LLVMValueRef user = users->items[i];
        if (!is_access(user)) continue;
        if (LLVMIsAStoreInst(user) && ir_base_of(LLVMGetOperand(user, 0)) == variable) return 0;
        if ((size && size != access_size(user)) || LLVMGetAlignment(user) < access_size(user)) return 0;
        size = access_size(user);
    }
    if (!size || size & (size - 1) || LLVMGetAlignment(variable) < size) return 0;
    for (size_t i = 1; i < users->count; i++) {
        LLVMValueRef user = users->items[i];
        if (!is_access(user) && !LLVMIsAGetElementPtrInst(user) && !moves_elements(user, variable, size)) return 0;
    }
    return size;
}

static LLVMValueRef build_element(LLVMTypeRef type, LLVMValueRef pointer, LLVMValueRef index) {
    return LLVMBuildGEP2(builder(), type, pointer, &index, 1, "");
}

/// Turns a memset or a memcpy into a loop. The other memory may have any alignment, which no later check accepts.
static void expand_to_loop(LLVMValueRef call, uint64_t size) {
    LLVMTypeRef type = ir_integer_type(8 * (unsigned)size);
    LLVMValueRef count = ir_i64(LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2)) / size), value;
    split_block_before(call);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder()), loop = new_block();
    end_if(loop);
    LLVMValueRef index = LLVMBuildPhi(builder(), LLVMTypeOf(count), "");
    if (LLVMIsAMemSetInst(call)) {
        value = build_resize(LLVMGetOperand(call, 1), 8 * size);
        for (uint64_t bits = 8; bits < 8 * size; bits *= 2)
            value = build(LLVMOr, value, build_with(LLVMShl, value, (int64_t)bits));
    } else {
        value = LLVMBuildLoad2(builder(), type, build_element(type, LLVMGetOperand(call, 1), index), "");
        LLVMSetAlignment(value, 1);
    }
    LLVMSetAlignment(LLVMBuildStore(builder(), value, build_element(type, LLVMGetOperand(call, 0), index)), 1);
    LLVMValueRef next = build_with(LLVMAdd, index, 1);
    add_incoming(index, ir_i64(0), before);
    add_incoming(index, next, loop);
    LLVMBuildCondBr(builder(), build_compare(LLVMIntULT, next, count), loop, LLVMGetInstructionParent(call));
    LLVMInstructionEraseFromParent(call);
}

static void multiply_offset(LLVMValueRef address, unsigned width) {
    struct offsets offsets = offsets_of(address);
    insert_before(address);
    LLVMValueRef offset = ir_i64((uint64_t)offsets.constant);
    for (size_t i = 0; i < offsets.count; i++)
        offset = build(LLVMAdd, offset,
                       build_with(LLVMMul, build_resize_signed(offsets.terms[i].index, 64), offsets.terms[i].scale));
    ir_replace(address, build_element(LLVMArrayType2(ir_integer_type(8), width), LLVMGetOperand(address, 0), offset));
}

/// Returns the elements' size, or 0 if it leaves the variable as it is.
static uint64_t interleave(LLVMValueRef variable, unsigned width) {
    struct value_set users = find_users(variable);
    uint64_t size = element_size(variable, &users);
    for (size_t i = 1; size && i < users.count; i++)
        if (LLVMIsACallInst(users.items[i])) expand_to_loop(users.items[i], size);
    value_set_free(&users);
    if (!size) return 0;
    users = find_users(variable);
    for (size_t i = 1; i < users.count; i++) {
        if (is_access(users.items[i]))
            LLVMSetAlignment(users.items[i], (unsigned)size);
        else
            multiply_offset(users.items[i], width);
    }
    value_set_free(&users);
    return size;
}

static LLVMValueRef build_query(const char *name, LLVMTypeRef type) {
    LLVMValueRef call = build_call(name, type, NULL, 0);
    declare_query(ir_callee(call));
    return call;
}

void place_locals(struct gang_kernel *kernel) {
    unsigned width = kernel->unit->width;
    struct value_set variables = {0};
    FOR_EACH_INSTRUCTION(instruction, kernel->function)
        if (LLVMIsAAllocaInst(instruction)) value_set_add(&variables, instruction);
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef variable = variables.items[i];
        uint64_t size = LLVMABISizeOfType(layout(), LLVMGetAllocatedType(variable)) *
                        LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0));
        size = round_up(size, LLVMGetAlignment(variable));
        uint64_t element = interleave(variable, width);
        insert_before(variable);
        LLVMValueRef start = build_offset(build_query(GANG_LOCALS, ir_pointer_type(0)), kernel->locals_size);
        LLVMValueRef thread = build_resize(build_query(GANG_LOCALS_INDEX, word_type()), 64);
        ir_replace(variable,
                   build_element(LLVMArrayType2(ir_integer_type(8), element ? element : size), start, thread));
        kernel->locals_size = round_up(kernel->locals_size + size * width, TWIN_GANG_ALIGNMENT);
    }
    value_set_free(&variables);
}
