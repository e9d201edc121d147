// Connects a kernel to its launch.
#include "compiler/ir/words.h"
#include "compiler/spirv/lowering/stages.h"

static LLVMValueRef *inline_arguments(void) {
    enum { COUNT = SPIRV_INLINE_ARGUMENT_BYTES / WORD_BYTES };
    LLVMValueRef *words = zero_words(COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        LLVMValueRef index = ir_i32(offsetof(struct spirv_push_constants, arguments) / WORD_BYTES + i);
        words[i] = build_builtin(BUILTIN_PUSH_WORD, word_type(), &index, 1);
    }
    return words;
}

static LLVMValueRef inline_argument(const LLVMValueRef *words, const struct manifest_parameter *parameter,
                                    LLVMValueRef kernel, unsigned index) {
    LLVMTypeRef type = ir_byval_type(kernel, index);
    if (!type) return value_in(words, 8 * parameter->offset, LLVMTypeOf(LLVMGetParam(kernel, index)));
    // By words and not by members, since what is padding in one member of a union is data in another.
    LLVMTypeRef row = LLVMArrayType2(word_type(), words_in(type));
    LLVMValueRef copy = LLVMBuildAlloca(builder(), row, ""), *contents = zero_words(words_in(type));
    LLVMAttributeRef alignment = ir_attribute(kernel, index + 1, "align");
    if (alignment && LLVMGetEnumAttributeValue(alignment) > WORD_BYTES)
        LLVMSetAlignment(copy, (unsigned)LLVMGetEnumAttributeValue(alignment));
    copy_bits(contents, 0, words, 8 * parameter->offset, bits_in(type));
    for (unsigned i = 0; i < words_in(type); i++)
        LLVMBuildStore(builder(), contents[i], build_offset(copy, i * WORD_BYTES));
    return copy;
}

static LLVMValueRef spilled_argument(const struct manifest_parameter *parameter, LLVMValueRef kernel, unsigned index) {
    LLVMValueRef block = build_push_pointer(offsetof(struct spirv_push_constants, spilled_arguments));
    LLVMValueRef address = build_offset(block, parameter->offset);
    if (ir_byval_type(kernel, index)) return address;
    LLVMValueRef value = LLVMBuildLoad2(builder(), LLVMTypeOf(LLVMGetParam(kernel, index)), address, "");
    mark_invariant(value);
    if (LLVMGetAlignment(value) > SPIRV_SPILL_ALIGNMENT) LLVMSetAlignment(value, SPIRV_SPILL_ALIGNMENT);
    return value;
}

static void fold_constants(const struct unit *unit) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, SYMBOL_KERNEL_INDEX);
    if (function)
        FOR_EACH_USE(use, function) ir_replace(LLVMGetUser(use), ir_i32(unit->kernel_index));

    gpu_dim3 block = unit->kernel->block;
    const uint32_t sizes[] = {[SPIRV_CONSTANT_THREADS] = block.x * block.y * block.z,
                              [SPIRV_CONSTANT_BLOCK_X] = block.x,
                              [SPIRV_CONSTANT_BLOCK_Y] = block.y,
                              [SPIRV_CONSTANT_BLOCK_Z] = block.z};
    function = find_builtin(unit->module, BUILTIN_CONSTANT);
    if (!function) return;
    FOR_EACH_USE(use, function) {
        uint64_t which = LLVMConstIntGetZExtValue(LLVMGetOperand(LLVMGetUser(use), 0));
        if (which < COUNT_OF(sizes) && sizes[which]) ir_replace(LLVMGetUser(use), ir_i32(sizes[which]));
    }
}

/// Whether the pointer leads only into constants, and into `restrict` parameters that the kernel does not write
/// through.
static bool is_read_only(LLVMValueRef pointer, LLVMValueRef kernel, struct value_set *seen) {
    LLVMValueRef base = ir_base_of(pointer);
    if (LLVMIsAGlobalVariable(base)) return LLVMIsGlobalConstant(base);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (base == LLVMGetParam(kernel, i))
            return ir_attribute(kernel, i + 1, "noalias") && ir_attribute(kernel, i + 1, "readonly") &&
                   !ir_byval_type(kernel, i);
    if (!LLVMIsAPHINode(base)) return false;
    for (unsigned i = 0, count = value_set_add(seen, base) ? LLVMCountIncoming(base) : 0; i < count; i++)
        if (!is_read_only(LLVMGetIncomingValue(base, i), kernel, seen)) return false;
    return true;
}

static void mark_invariant_loads(LLVMValueRef kernel) {
    FOR_EACH_INSTRUCTION(load, kernel) {
        if (!is_plain_load(load)) continue;
        struct value_set seen = {0};
        if (is_read_only(LLVMGetOperand(load, 0), kernel, &seen)) mark_invariant(load);
        value_set_free(&seen);
    }
}

void add_entry(struct unit *unit) {
    const struct manifest_kernel *description = unit->kernel;
    LLVMValueRef kernel = LLVMGetNamedFunction(unit->module, description->name);
    LLVMSetLinkage(kernel, LLVMInternalLinkage);
    mark_invariant_loads(kernel);
    unit->function = LLVMAddFunction(unit->module, "cgpu.entry", LLVMFunctionType(ir_void_type(), NULL, 0, false));
    ir_add_attribute(unit->function, LLVMAttributeFunctionIndex, "convergent", 0);
    ir_set_string_attribute(unit->function, "no-builtins", "");
    insert_at_end(ir_add_block(unit->function));

    LLVMValueRef *words = description->argument_size <= SPIRV_INLINE_ARGUMENT_BYTES ? inline_arguments() : NULL;
    LLVMValueRef *arguments = new_values(description->parameter_count);
    for (unsigned i = 0; i < description->parameter_count; i++)
        arguments[i] = words ? inline_argument(words, &description->parameters[i], kernel, i)
                             : spilled_argument(&description->parameters[i], kernel, i);
    build_call_of(kernel, arguments);
    LLVMBuildRetVoid(builder());
    fold_constants(unit);
}
