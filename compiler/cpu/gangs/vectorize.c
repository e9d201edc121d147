// Writes a region's code for a gang: its masks and branches, as schedule.c has planned them, and its use of the frame.
// Every value goes through a variable, and the optimizer makes the phis.
#include "compiler/cpu/gangs/emitter.h"

#include <stddef.h>
#include <stdlib.h>

/// What is emitted for one block.
struct step {
    LLVMValueRef mask;      ///< A variable: the lanes that wait to run it.
    LLVMValueRef last_mask; ///< A variable: those that last ran it.
    LLVMBasicBlockRef test; ///< Skips it if there are none.
    LLVMBasicBlockRef body;
};

struct walk {
    struct emitter emitter;
    struct step *steps;
    LLVMValueRef *incoming; ///< For each phi among the region's values, a variable that its edges write.
    LLVMBasicBlockRef end;
    int position;
};

static LLVMBasicBlockRef block_at(const struct walk *walk, int position) {
    return LLVMValueAsBasicBlock(walk->emitter.region->blocks.items[position]);
}

static size_t index_of(const struct walk *walk, LLVMValueRef value) {
    return (size_t)value_set_find(&walk->emitter.region->values, value);
}

// The frame

static unsigned alignment_in_frame(LLVMTypeRef type) {
    unsigned alignment = LLVMABIAlignmentOfType(layout(), type);
    return alignment < TWIN_GANG_ALIGNMENT ? alignment : TWIN_GANG_ALIGNMENT;
}

void lay_out_frame(struct gang_kernel *kernel) {
    for (unsigned alignment = TWIN_GANG_ALIGNMENT; alignment; alignment /= 2) {
        for (struct slot *slot = kernel->slots; slot < kernel->slots + kernel->slot_count; slot++) {
            LLVMTypeRef type = type_for(slot->shape, slot->type, kernel->unit->width);
            if (alignment_in_frame(type) != alignment) continue;
            slot->offset = kernel->frame_size;
            kernel->frame_size += LLVMABISizeOfType(layout(), type);
        }
    }
    kernel->frame_size = round_up(kernel->frame_size, TWIN_GANG_ALIGNMENT);
}

/// For a call of GANG_SAVE or GANG_RESTORE.
static LLVMValueRef emit_slot_access(const struct emitter *emitter, LLVMValueRef call, LLVMValueRef frame) {
    const struct slot *slot = &emitter->kernel->slots[constant_operand(call, 0)];
    LLVMTypeRef type = type_for(slot->shape, slot->type, emitter->width);
    LLVMValueRef address = build_offset(frame, slot->offset);
    if (calls_prefix(call, GANG_SAVE)) {
        LLVMValueRef value = value_as(emitter, LLVMGetOperand(call, 1), slot->shape);
        LLVMSetAlignment(LLVMBuildStore(builder(), value, address), alignment_in_frame(type));
        return NULL;
    }
    LLVMValueRef value = LLVMBuildLoad2(builder(), type, address, "");
    LLVMSetAlignment(value, alignment_in_frame(type));
    return value;
}

/// Lanes that suspend here while others are bound for another point go on as a gang of their own.
static LLVMValueRef choose_waiting_gang(const struct walk *walk) {
    const struct emitter *emitter = &walk->emitter;
    LLVMValueRef others = NULL;
    for (int other = walk->position + 1; other < (int)emitter->region->blocks.count; other++) {
        if (!may_be_pending(emitter->region, walk->position, other)) continue;
        LLVMValueRef mask = read_variable(walk->steps[other].mask);
        others = others ? build(LLVMOr, others, mask) : mask;
    }
    if (!others) return emitter->gang;
    LLVMValueRef gang = add_variable(emitter->function, ir_pointer_type(0));
    write_variable(gang, emitter->gang);
    LLVMBasicBlockRef after = start_if(build_compare_with(LLVMIntNE, others, 0));
    write_variable(gang, BUILD_CALL(CPU_SPLIT_GANG, ir_pointer_type(0), emitter->gang));
    end_if(after);
    return read_variable(gang);
}

static void emit_suspension(const struct emitter *emitter, LLVMValueRef call) {
    LLVMBuildStore(builder(), ir_i32(constant_operand(call, SUSPEND_WAIT) | TWIN_WAITING),
                   gang_field(emitter, offsetof(struct twin_gang, state)));
    LLVMBuildStore(builder(), build_resize(emitter->mask, WORD_BITS),
                   gang_field(emitter, offsetof(struct twin_gang, mask)));
}

// Branches

/// Adds the lanes of `mask`, which may be none, to those that wait at `target`.
static void send_lanes(const struct walk *walk, int target, LLVMValueRef mask) {
    const struct emitter *emitter = &walk->emitter;
    bool has_others = may_be_pending(emitter->region, walk->position, target);
    FOR_EACH_PHI(phi, block_at(walk, target)) {
        LLVMValueRef variable = walk->incoming[index_of(walk, phi)];
        LLVMValueRef value =
            value_as(emitter, incoming_from(phi, block_at(walk, walk->position)), shape_of(emitter->region, phi));
        write_variable(variable, has_others ? build_blend(mask_to_lanes(mask), value, read_variable(variable)) : value);
    }
    LLVMValueRef waiting = walk->steps[target].mask;
    write_variable(waiting, has_others ? build(LLVMOr, read_variable(waiting), mask) : mask);
}

static LLVMBasicBlockRef next_block(const struct walk *walk, int first, int second) {
    int next = next_position(walk->emitter.region, walk->position, (int[]){first, second});
    if (next == NONE) return walk->end;
    return next == first && second == NONE ? walk->steps[next].body : walk->steps[next].test;
}

static void send_all(const struct walk *walk, int target) {
    if (target != NONE) send_lanes(walk, target, walk->emitter.mask);
    LLVMBuildBr(builder(), next_block(walk, target, NONE));
}

static void emit_branch(const struct walk *walk, LLVMValueRef jump) {
    const struct emitter *emitter = &walk->emitter;
    int targets[2] = {NONE, NONE};
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
        targets[i] = position_of(emitter->region, LLVMGetSuccessor(jump, i));
    if (targets[1] == NONE || targets[1] == targets[0]) {
        send_all(walk, targets[0]);
    } else if (is_uniform(emitter->region, LLVMGetCondition(jump))) {
        LLVMBasicBlockRef otherwise = start_if(base_of(emitter, LLVMGetCondition(jump)));
        send_all(walk, targets[0]);
        insert_at_end(otherwise);
        send_all(walk, targets[1]);
    } else {
        LLVMValueRef taken = build(LLVMAnd, emitter->mask, lanes_to_mask(wide_of(emitter, LLVMGetCondition(jump))));
        send_lanes(walk, targets[0], taken);
        send_lanes(walk, targets[1], build(LLVMXor, emitter->mask, taken));
        LLVMBuildBr(builder(), next_block(walk, targets[0], targets[1]));
    }
}

// Blocks

static LLVMValueRef read_frame(const struct emitter *emitter) {
    return read_gang(emitter, offsetof(struct twin_gang, frame), ir_pointer_type(0));
}

static void emit_instructions(const struct walk *walk) {
    struct emitter emitter = walk->emitter;
    bool is_suspending = false;
    LLVMValueRef frame = NULL;
    FOR_EACH_IN_BLOCK(instruction, block_at(walk, walk->position)) {
        bool suspends = ir_calls(instruction, CPU_SUSPEND), saves = calls_prefix(instruction, GANG_SAVE);
        if ((suspends || saves) && !is_suspending) {
            emitter.gang = choose_waiting_gang(walk);
            is_suspending = true;
            frame = NULL;
        }
        LLVMValueRef result = NULL;
        if (LLVMIsAPHINode(instruction)) {
            result = read_variable(walk->incoming[index_of(walk, instruction)]);
        } else if (LLVMIsATerminatorInst(instruction)) {
            emit_branch(walk, instruction);
        } else if (suspends) {
            emit_suspension(&emitter, instruction);
        } else if (saves || calls_prefix(instruction, GANG_RESTORE)) {
            if (!frame) frame = read_frame(&emitter);
            result = emit_slot_access(&emitter, instruction, frame);
        } else {
            bool is_access = LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
            result = (is_access ? emit_load_or_store : emit_operation)(&emitter, instruction);
        }
        if (result) write_variable(emitter.variables[index_of(walk, instruction)], result);
    }
}

static void emit_step(struct walk *walk) {
    const struct step *step = &walk->steps[walk->position];
    insert_at_end(step->test);
    LLVMBuildCondBr(builder(), build_compare_with(LLVMIntNE, read_variable(step->mask), 0), step->body,
                    next_block(walk, NONE, NONE));
    insert_at_end(step->body);
    // The mask from before a branch is the same as the sum of its parts, and does not have to wait for the condition.
    const struct region *region = walk->emitter.region;
    int fork = region->is_join[walk->position] ? find_fork(region, walk->position) : NONE;
    walk->emitter.mask = read_variable(fork == NONE ? step->mask : walk->steps[fork].last_mask);
    write_variable(step->last_mask, walk->emitter.mask);
    write_variable(step->mask, constant_like(walk->emitter.mask, 0));
    emit_instructions(walk);
}

static void add_variables(struct walk *walk) {
    struct emitter *emitter = &walk->emitter;
    const struct value_set *values = &emitter->region->values;
    emitter->variables = new_values(values->count);
    walk->incoming = new_values(values->count);
    for (size_t i = 0; i < values->count; i++) {
        LLVMValueRef value = values->items[i];
        if (kind_of(value) == LLVMVoidTypeKind) continue;
        LLVMTypeRef type = type_for(shape_of(emitter->region, value), LLVMTypeOf(value), emitter->width);
        emitter->variables[i] = add_variable(emitter->function, type);
        if (LLVMIsAPHINode(value)) walk->incoming[i] = add_variable(emitter->function, type);
    }
}

static void add_steps(struct walk *walk) {
    const struct emitter *emitter = &walk->emitter;
    LLVMTypeRef mask_type = ir_integer_type(emitter->width);
    walk->steps = allocate(emitter->region->blocks.count, sizeof *walk->steps);
    for (size_t i = 0; i < emitter->region->blocks.count; i++) {
        walk->steps[i] = (struct step){add_variable(emitter->function, mask_type),
                                       add_variable(emitter->function, mask_type), new_block(), new_block()};
        write_variable(walk->steps[i].mask, LLVMConstNull(mask_type));
    }
    walk->end = new_block();
}

LLVMValueRef vectorize_region(const struct gang_kernel *kernel, const struct region *region) {
    LLVMTypeRef parameters[] = {ir_pointer_type(0), ir_pointer_type(0)};
    LLVMValueRef function = ir_add_function(LLVMGetGlobalParent(region->function), RESERVED_PREFIX "gang",
                                            LLVMFunctionType(ir_void_type(), parameters, COUNT_OF(parameters), false));
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    struct walk walk = {.emitter = {.kernel = kernel,
                                    .region = region,
                                    .width = kernel->unit->width,
                                    .function = function,
                                    .gang = LLVMGetParam(function, 1)}};
    insert_at_end(LLVMGetFirstBasicBlock(function));
    add_variables(&walk);
    add_steps(&walk);
    LLVMValueRef mask = read_gang(&walk.emitter, offsetof(struct twin_gang, mask), word_type());
    write_variable(walk.steps[0].mask, build_resize(mask, kernel->unit->width));
    LLVMBuildStore(builder(), ir_i32(TWIN_ENDED), gang_field(&walk.emitter, offsetof(struct twin_gang, state)));
    LLVMBuildBr(builder(), walk.steps[0].body);
    for (; walk.position < (int)region->blocks.count; walk.position++) emit_step(&walk);
    insert_at_end(walk.end);
    LLVMBuildRetVoid(builder());
    ir_run_function_passes(function, "mem2reg,adce,simplifycfg");
    free(walk.steps);
    free((void *)walk.incoming);
    free((void *)walk.emitter.variables);
    return function;
}
