// Builds the interpreter: a loop around a switch, with one handler for each shape of operation.
#include "compiler/spirv/interpreter/interpreter.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum encoding encoding_of(LLVMValueRef operand) {
    if (!LLVMIsAConstant(operand)) return ENCODED_REGISTER;
    if (register_words(operand) != 2) return ENCODED_CONSTANT;
    insert_nowhere();
    LLVMValueRef *words = words_of(operand);
    return words[1] == build_with(LLVMAShr, words[0], WORD_BITS - 1) ? ENCODED_SMALL : ENCODED_CONSTANT;
}

/// A copy that is in no block, with only what makes up its shape.
static LLVMValueRef bare_copy(LLVMValueRef model) {
    LLVMValueRef copy = LLVMInstructionClone(model);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(copy, &count);
    for (unsigned i = 0; i < count; i++) LLVMSetMetadata(copy, LLVMValueMetadataEntriesGetKind(entries, i), NULL);
    LLVMDisposeValueMetadataEntries(entries);
    LLVMInstructionSetDebugLoc(copy, NULL);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(copy); i++)
        if (!is_fixed_operand(model, i)) LLVMSetOperand(copy, i, LLVMGetPoison(LLVMTypeOf(LLVMGetOperand(copy, i))));
    return copy;
}

static bool reads_invariant(const struct operation *operation) {
    return LLVMIsALoadInst(operation->model) && is_invariant(operation->model);
}

/// LLVM's own text of an instruction has all of its types, flags and orderings.
static void describe(struct text *shape, LLVMValueRef model) {
    LLVMValueRef copy = bare_copy(model);
    char *text = LLVMPrintValueToString(copy);
    text_append(shape, text, strlen(text));
    LLVMDisposeMessage(text);
    LLVMDeleteInstruction(copy);
}

uint32_t handler_for(struct handlers *handlers, const struct operation *operation) {
    struct text shape = {0};
    text_append(&shape, (uint8_t[]){operation->outcome, reads_invariant(operation)}, 2);
    for (unsigned i = 0; i < operation->operand_count; i++)
        text_append(&shape, (uint8_t[]){encoding_of(operation->operands[i]), register_words(operation->operands[i])},
                    2);
    if (operation->model) describe(&shape, operation->model);
    if (shape.failed) fatal("out of memory");
    // LLVM keeps one constant for each text.
    LLVMValueRef key = LLVMConstStringInContext2(ir_context(), shape.data, shape.length, true);
    text_free(&shape);
    size_t count = handlers->shapes.count;
    if (value_set_add(&handlers->shapes, key)) APPEND(handlers->examples, count) = *operation;
    if (count >> RESULT_SHIFT) fatal("a kernel has too many kinds of instruction to interpret: use --interpret=never");
    return (uint32_t)value_set_find(&handlers->shapes, key);
}

/// Where a handler is in its operation.
struct reader {
    LLVMValueRef position, address; ///< Of the operation: its offset in the bytecode, and its place in memory.
    LLVMValueRef fetched[FETCHED_WORDS];
    unsigned next;
};

static LLVMValueRef load_code(LLVMValueRef address, unsigned word) {
    LLVMValueRef pointer = LLVMBuildIntToPtr(builder(), build_with(LLVMAdd, address, (int64_t)word * WORD_BYTES),
                                             ir_pointer_type(SPACE_GLOBAL), "");
    LLVMValueRef load = LLVMBuildLoad2(builder(), word_type(), pointer, "");
    mark_invariant(load);
    return load;
}

static LLVMValueRef next_word(struct reader *reader) {
    unsigned word = reader->next++;
    return word < FETCHED_WORDS ? reader->fetched[word] : load_code(reader->address, word);
}

static LLVMValueRef register_at(LLVMValueRef first, unsigned word) {
    return LLVMBuildIntToPtr(builder(), build_with(LLVMAdd, first, word), ir_pointer_type(SPACE_PRIVATE), "");
}

static LLVMValueRef *read_operand(struct reader *reader, LLVMValueRef example, enum encoding encoding) {
    LLVMValueRef *words = zero_words(register_words(example)), first = next_word(reader);
    for (unsigned i = 0; i < register_words(example); i++) {
        if (encoding == ENCODED_REGISTER)
            words[i] = LLVMBuildLoad2(builder(), word_type(), register_at(first, i), "");
        else if (i == 0)
            words[i] = first;
        else
            words[i] = encoding == ENCODED_SMALL ? build_with(LLVMAShr, first, WORD_BITS - 1) : next_word(reader);
    }
    return words;
}

/// Returns the words of the operation's value, if it has one.
static LLVMValueRef *compute(const struct operation *operation, LLVMValueRef **operands) {
    if (!operation->model) return operands[0];
    LLVMValueRef copy = bare_copy(operation->model);
    for (unsigned i = 0, next = 0; i < (unsigned)LLVMGetNumOperands(copy); i++) {
        if (is_fixed_operand(operation->model, i)) continue;
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(copy, i));
        if (!is_address_operand(operation->model, i)) {
            LLVMSetOperand(copy, i, value_in(operands[next++], 0, type));
            continue;
        }
        LLVMTypeRef integer = LLVMTypeOf(operation->operands[next + 1]);
        LLVMValueRef base = value_in(operands[next], 0, integer), offset = value_in(operands[next + 1], 0, integer);
        LLVMSetOperand(copy, i, LLVMBuildIntToPtr(builder(), build(LLVMAdd, base, offset), type, ""));
        next += 2;
    }
    LLVMInsertIntoBuilder(builder(), copy);
    if (reads_invariant(operation)) mark_invariant(copy);
    if (operation->outcome == OUTCOME_NONE) return NULL;
    return words_of(LLVMIsAAtomicCmpXchgInst(copy) ? LLVMBuildExtractValue(builder(), copy, 0, "") : copy);
}

static LLVMValueRef look_up_target(struct reader *reader, LLVMValueRef value) {
    LLVMValueRef index = build(LLVMSub, value, next_word(reader)), count = next_word(reader);
    index = build_select(build_compare(LLVMIntULT, index, count), index, count);
    LLVMValueRef offset = build_resize(build_with(LLVMMul, index, WORD_BYTES), 64);
    return load_code(build(LLVMAdd, reader->address, offset), reader->next);
}

/// Returns the position of the operation to run next.
static LLVMValueRef build_handler(struct reader reader, const struct operation *operation,
                                  const enum encoding *encodings) {
    LLVMValueRef *operands[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < operation->operand_count; i++)
        operands[i] = read_operand(&reader, operation->operands[i], encodings[i]);
    LLVMValueRef *value = compute(operation, operands);
    if (!value) // A jump, or an instruction that is there for its effect.
        return operation->outcome == OUTCOME_JUMP ? next_word(&reader)
                                                  : build_with(LLVMAdd, reader.position, reader.next * WORD_BYTES);
    if (operation->outcome == OUTCOME_TABLE) return look_up_target(&reader, value[0]);
    if (operation->outcome == OUTCOME_BRANCH) {
        LLVMValueRef taken = next_word(&reader), other = next_word(&reader);
        return build_select(build_compare_with(LLVMIntNE, value[0], 0), taken, other);
    }
    LLVMValueRef result = build_with(LLVMLShr, reader.fetched[0], RESULT_SHIFT);
    for (unsigned i = 0; i < register_words(operation->result); i++)
        LLVMBuildStore(builder(), value[i], register_at(result, i));
    return build_with(LLVMAdd, reader.position, reader.next * WORD_BYTES);
}

LLVMValueRef build_interpreter(const struct unit *unit, const struct handlers *handlers) {
    LLVMValueRef function = LLVMAddFunction(unit->module, "cgpu.interpreter", LLVMGlobalGetValueType(unit->function));
    LLVMBasicBlockRef entry = ir_add_block(function), header = ir_add_block(function);
    insert_at_end(entry);
    LLVMSetCurrentDebugLocation2(builder(), NULL);
    LLVMValueRef code = build_bits(build_push_pointer(offsetof(struct spirv_push_constants, data)));
    code = build_with(LLVMAdd, code, (int64_t)unit->bytecode_offset);
    LLVMBuildBr(builder(), header);

    insert_at_end(header);
    struct reader reader = {.position = LLVMBuildPhi(builder(), word_type(), ""), .next = 1};
    add_incoming(reader.position, ir_i32(0), entry);
    reader.address = build(LLVMAdd, code, build_resize(reader.position, 64));
    for (unsigned i = 0; i < FETCHED_WORDS; i++) reader.fetched[i] = load_code(reader.address, i);
    LLVMValueRef number = build_with(LLVMAnd, reader.fetched[0], (1 << RESULT_SHIFT) - 1);
    LLVMValueRef choice = LLVMBuildSwitch(builder(), number, new_block(), 0);
    insert_at_end(LLVMGetSwitchDefaultDest(choice));
    LLVMBuildUnreachable(builder());

    for (uint32_t i = 0; i < handlers->shapes.count; i++) {
        const struct operation *example = &handlers->examples[i];
        enum encoding encodings[MAX_OPERANDS] = {0};
        for (unsigned j = 0; j < example->operand_count; j++) encodings[j] = encoding_of(example->operands[j]);
        LLVMBasicBlockRef block = ir_add_block(function);
        LLVMAddCase(choice, ir_i32(i), block);
        insert_at_end(block);
        if (example->outcome == OUTCOME_END) {
            LLVMBuildRetVoid(builder());
            continue;
        }
        add_incoming(reader.position, build_handler(reader, example, encodings), block);
        LLVMBuildBr(builder(), header);
    }
    return function;
}
