#include "compiler/spirv/lowering/stack.h"

struct stack open_stack(struct unit *unit) {
    struct stack stack = {unit, add_variable(unit->function, word_type()), 0};
    write_variable(stack.depth, ir_i32(0));
    return stack;
}

static void add_to_depth(const struct stack *stack, int64_t bytes) {
    write_variable(stack->depth, build_with(LLVMAdd, read_variable(stack->depth), bytes / WORD_BYTES));
}

void grow_stack(const struct stack *stack) { add_to_depth(stack, stack->unit->stack_alignment); }

int64_t lower_frame(const struct stack *stack, LLVMValueRef function) {
    int64_t size = 0;
    FOR_EACH_INSTRUCTION(instruction, function) {
        if (builtin_of(instruction) != BUILTIN_TAKE_FRAME) continue;
        size = LLVMConstIntGetSExtValue(LLVMGetOperand(instruction, 0));
        insert_before(instruction);
        add_to_depth(stack, size);
        LLVMInstructionEraseFromParent(instruction);
    }
    FOR_EACH_INSTRUCTION(instruction, function) {
        enum builtin builtin = builtin_of(instruction);
        if (builtin == BUILTIN_SET_STACK_USED) {
            insert_before(instruction);
            write_variable(stack->depth, build_with(LLVMLShr, LLVMGetOperand(instruction, 0), 2));
            LLVMInstructionEraseFromParent(instruction);
            continue;
        }
        if (!LLVMIsAReturnInst(instruction) && builtin != BUILTIN_FRAME && builtin != BUILTIN_STACK_USED) continue;
        insert_before(instruction);
        if (LLVMIsAReturnInst(instruction)) {
            add_to_depth(stack, -size);
            continue;
        }
        LLVMValueRef used = build_with(LLVMShl, read_variable(stack->depth), 2);
        ir_replace(instruction, builtin == BUILTIN_FRAME ? build_with(LLVMSub, used, size) : used);
    }
    return size;
}

static LLVMValueRef word_on_stack(const struct stack *stack, LLVMValueRef depth, size_t index) {
    LLVMValueRef word = build_with(LLVMAdd, depth, (int64_t)(stack->unit->stack_start / WORD_BYTES + index));
    return LLVMBuildIntToPtr(builder(), word, ir_pointer_type(SPACE_PRIVATE), "");
}

static void store_all(const struct stack *stack, LLVMValueRef depth, const LLVMValueRef *variables, size_t count) {
    for (size_t i = 0; i < count; i++)
        LLVMBuildStore(builder(), read_variable(variables[i]), word_on_stack(stack, depth, i));
}

static void load_all(const struct stack *stack, LLVMValueRef depth, const LLVMValueRef *variables, size_t count) {
    for (size_t i = 0; i < count; i++)
        write_variable(variables[i], LLVMBuildLoad2(builder(), word_type(), word_on_stack(stack, depth, i), ""));
}

/// Copies slots from one set of variables to another, and leaves the first empty.
static void move_all(const LLVMValueRef *from, const LLVMValueRef *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        write_variable(to[i], read_variable(from[i]));
        write_variable(from[i], LLVMGetUndef(word_type()));
    }
}

struct saved_slots save_slots(struct stack *stack, const struct dispatch_loop *loop, const struct value_set *slots,
                              LLVMValueRef setup) {
    enum { NOWHERE = -1 };
    LLVMValueRef function = stack->unit->function;
    size_t count = slots->count;
    uint32_t size = (uint32_t)round_up((count ? count : 1) * WORD_BYTES, stack->unit->stack_alignment);
    if (size > stack->largest_save) stack->largest_save = size;
    // The slots of the last push, and the depth at which they belong.
    LLVMValueRef *top = add_slot_variables(function, (unsigned)count), home = add_variable(function, word_type());
    insert_before(setup);
    write_variable(home, ir_i32(NOWHERE));
    struct saved_slots saved = {ir_add_block(function), ir_add_block(function)};

    insert_at_end(saved.push);
    LLVMBasicBlockRef after = start_if(build_compare_with(LLVMIntNE, read_variable(home), NOWHERE));
    store_all(stack, read_variable(home), top, count);
    end_if(after);
    move_all(slots->items, top, count);
    write_variable(home, read_variable(stack->depth));
    add_to_depth(stack, size);
    LLVMBuildBr(builder(), loop->header);

    insert_at_end(saved.pop);
    add_to_depth(stack, -(int64_t)size);
    after = start_if(build_compare_with(LLVMIntEQ, read_variable(home), NOWHERE));
    load_all(stack, read_variable(stack->depth), top, count);
    end_if(after);
    move_all(top, slots->items, count);
    write_variable(home, ir_i32(NOWHERE));
    return saved;
}
