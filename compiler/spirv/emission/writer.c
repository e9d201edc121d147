#include "compiler/spirv/emission/writer.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION_1_5 = 0x10500, MAX_INSTRUCTION_WORDS = UINT16_MAX, DATA_BYTES_PER_STRING = 16384 };

void extend_with_word(struct section *section, size_t start, uint32_t word) {
    if (section->count - start == MAX_INSTRUCTION_WORDS) fatal("a name is too long for SPIR-V");
    APPEND(section->words, section->count) = word;
    section->words[start] += 1u << SpvWordCountShift;
}

void put_words(struct section *section, SpvOp opcode, const uint32_t *operands, size_t count) {
    size_t start = section->count;
    APPEND(section->words, section->count) = 1u << SpvWordCountShift | opcode;
    for (size_t i = 0; i < count; i++) extend_with_word(section, start, operands[i]);
}

void extend_with_string(struct section *section, size_t start, const char *text) {
    for (size_t done = 0, length = strlen(text); done <= length; done += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, text + done, length - done < sizeof word ? length - done : sizeof word);
        extend_with_word(section, start, word);
    }
}

void move_section(struct section *to, struct section *from) {
    for (size_t i = 0; i < from->count; i++) APPEND(to->words, to->count) = from->words[i];
    free(from->words);
    *from = (struct section){0};
}

/// `id` is zero for an instruction that has none.
static void put_with_string(struct section *section, SpvOp opcode, uint32_t id, const char *text) {
    size_t start = section->count;
    put_words(section, opcode, &id, id != 0);
    extend_with_string(section, start, text);
}

void name_id(struct writer *writer, uint32_t id, const char *name) {
    put_with_string(&writer->names, SpvOpName, id, name);
}

uint32_t signature_id(struct writer *writer, struct signature_type signature) {
    size_t index = 0;
    while (index < writer->signature_count && memcmp(&writer->signatures[index], &signature, sizeof signature) != 0)
        index++;
    if (index == writer->signature_count) writer->signatures[writer->signature_count++] = signature;
    return ID_FIRST_ROUTINE_TYPE + (uint32_t)index;
}

static void put_preamble(const struct writer *writer, struct section *module) {
    static const SpvCapability required[] = {SpvCapabilityShader, SpvCapabilityInt64, SpvCapabilityGroupNonUniform,
                                             SpvCapabilityPhysicalStorageBufferAddresses,
                                             SpvCapabilityVulkanMemoryModel};
    static const struct {
        SpvCapability capability;
        const char *extension;
    } optional[OPTION_COUNT] = {
        [OPTION_FLOAT64] = {SpvCapabilityFloat64, NULL},
        [OPTION_INT64_ATOMICS] = {SpvCapabilityInt64Atomics, NULL},
        [OPTION_EXPLICIT_LAYOUT] = {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
                                    "SPV_KHR_workgroup_memory_explicit_layout"},
        [OPTION_BALLOT] = {SpvCapabilityGroupNonUniformBallot, NULL},
        [OPTION_SHUFFLE] = {SpvCapabilityGroupNonUniformShuffle, NULL},
        [OPTION_STORE8] = {SpvCapabilityStorageBuffer8BitAccess, NULL},
        [OPTION_STORE16] = {SpvCapabilityStorageBuffer16BitAccess, NULL},
        [OPTION_FLOAT_ATOMICS] = {SpvCapabilityAtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"},
    };
    for (size_t i = 0; i < COUNT_OF(required); i++) PUT(module, SpvOpCapability, required[i]);
    // SPIR-V has no module without an entry point but a library.
    if (!writer->entry_points.count) PUT(module, SpvOpCapability, SpvCapabilityLinkage);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (writer->options[i]) PUT(module, SpvOpCapability, optional[i].capability);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (writer->options[i] && optional[i].extension)
            put_with_string(module, SpvOpExtension, 0, optional[i].extension);
    put_with_string(module, SpvOpExtInstImport, ID_GLSL, "GLSL.std.450");
    PUT(module, SpvOpMemoryModel, SpvAddressingModelPhysicalStorageBuffer64, SpvMemoryModelVulkan);
}

void put_note(struct writer *writer, const char *kernel, const char *text) {
    put_with_string(&writer->notes, SpvOpString, writer->bound++, format_text(SPIRV_NOTE_PREFIX "%s %s", kernel, text));
}

/// The strings' ids are the last function's, which does no harm, since a loader drops them all.
static void put_data(struct writer *writer, struct section *module, const struct text *data) {
    static const char digits[] = "0123456789abcdef";
    for (size_t done = 0; done < data->length;) {
        struct text line = {0};
        text_printf(&line, SPIRV_DATA_PREFIX);
        for (size_t i = 0; i < DATA_BYTES_PER_STRING && done < data->length; i++, done++) {
            unsigned char byte = (unsigned char)data->data[done];
            text_append(&line, (char[]){digits[byte / 16], digits[byte % 16]}, 2);
        }
        if (line.failed) fatal("out of memory");
        put_with_string(module, SpvOpString, writer->bound++, line.data);
        text_free(&line);
    }
}

static void put_types(const struct writer *writer, struct section *module) {
    PUT(module, SpvOpTypeVoid, ID_VOID);
    PUT(module, SpvOpTypeBool, ID_BOOL);
    PUT(module, SpvOpTypeInt, ID_WORD, 32, false);
    PUT(module, SpvOpTypeInt, ID_LONG, 64, false);
    PUT(module, SpvOpTypeFloat, ID_FLOAT, 32);
    if (writer->options[OPTION_FLOAT64]) PUT(module, SpvOpTypeFloat, SPIRV_ID_FLOAT64, 64);
    if (writer->options[OPTION_STORE8]) PUT(module, SpvOpTypeInt, SPIRV_ID_INT8, 8, false);
    if (writer->options[OPTION_STORE16]) PUT(module, SpvOpTypeInt, SPIRV_ID_INT16, 16, false);
    for (uint32_t i = 0; i < 3; i++) PUT(module, SpvOpTypeVector, ID_WORDS2 + i, ID_WORD, 2 + i);
    PUT(module, SpvOpTypeFunction, ID_KERNEL_TYPE, ID_VOID);
    for (uint32_t i = 0; i < writer->signature_count; i++) {
        const struct signature_type *signature = &writer->signatures[i];
        size_t start = module->count;
        PUT(module, SpvOpTypeFunction, ID_FIRST_ROUTINE_TYPE + i, signature->result);
        for (size_t j = 0; j < MAX_ROUTINE_PARAMETERS && signature->parameters[j]; j++)
            extend_with_word(module, start, signature->parameters[j]);
    }
}

static void put_tile_types(struct section *module) {
    PUT(module, SpvOpConstant, ID_WORD, ID_TILE_LENGTH, SPIRV_TILE_WORDS);
    PUT(module, SpvOpTypeArray, ID_TILE_WORDS, ID_WORD, ID_TILE_LENGTH);
    size_t start = module->count;
    PUT(module, SpvOpTypeFunction, ID_TILE_FUNCTION_TYPE, ID_TILE_WORDS);
    for (size_t i = 0; i < SPIRV_TILE_PARAMETER_COUNT; i++) extend_with_word(module, start, ID_WORD);
}

static void put_inputs(struct section *decorations, struct section *declarations) {
    PUT(declarations, SpvOpConstant, ID_WORD, ID_PUSH_LENGTH, sizeof(struct spirv_push_constants) / sizeof(uint32_t));
    PUT(declarations, SpvOpTypeArray, ID_PUSH_ARRAY, ID_WORD, ID_PUSH_LENGTH);
    PUT(declarations, SpvOpTypeStruct, ID_PUSH_BLOCK, ID_PUSH_ARRAY);
    PUT(declarations, SpvOpTypePointer, ID_PUSH_POINTER, SpvStorageClassPushConstant, ID_PUSH_BLOCK);
    PUT(declarations, SpvOpVariable, ID_PUSH_POINTER, ID_FIRST_INPUT + INPUT_PUSH_CONSTANTS,
        SpvStorageClassPushConstant);
    PUT(decorations, SpvOpDecorate, ID_PUSH_ARRAY, SpvDecorationArrayStride, sizeof(uint32_t));
    PUT(decorations, SpvOpDecorate, ID_PUSH_BLOCK, SpvDecorationBlock);
    PUT(decorations, SpvOpMemberDecorate, ID_PUSH_BLOCK, 0, SpvDecorationOffset, 0);

    static const SpvBuiltIn builtins[INPUT_COUNT] = {[INPUT_WORKGROUP] = SpvBuiltInWorkgroupId,
                                                     [INPUT_THREAD] = SpvBuiltInLocalInvocationId,
                                                     [INPUT_LANE] = SpvBuiltInSubgroupLocalInvocationId,
                                                     [INPUT_SUBGROUP_SIZE] = SpvBuiltInSubgroupSize};
    PUT(declarations, SpvOpTypePointer, ID_WORD_INPUT, SpvStorageClassInput, ID_WORD);
    PUT(declarations, SpvOpTypePointer, ID_WORDS3_INPUT, SpvStorageClassInput, ID_WORDS3);
    for (uint32_t input = INPUT_WORKGROUP; input < INPUT_COUNT; input++) {
        PUT(declarations, SpvOpVariable, input <= INPUT_THREAD ? ID_WORDS3_INPUT : ID_WORD_INPUT,
            ID_FIRST_INPUT + input, SpvStorageClassInput);
        PUT(decorations, SpvOpDecorate, ID_FIRST_INPUT + input, SpvDecorationBuiltIn, builtins[input]);
    }

    for (uint32_t which = 0; which < SPIRV_CONSTANT_COUNT; which++) {
        PUT(declarations, SpvOpSpecConstant, ID_WORD, ID_FIRST_CONSTANT + which, which <= SPIRV_CONSTANT_BLOCK_Z);
        PUT(decorations, SpvOpDecorate, ID_FIRST_CONSTANT + which, SpvDecorationSpecId, which);
    }
    PUT(declarations, SpvOpConstant, ID_WORD, ID_ONE, 1);
    PUT(declarations, SpvOpSpecConstantComposite, ID_WORDS3, ID_WORKGROUP_SIZE,
        ID_FIRST_CONSTANT + SPIRV_CONSTANT_THREADS, ID_ONE, ID_ONE);
    PUT(decorations, SpvOpDecorate, ID_WORKGROUP_SIZE, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize);
}

void finish_module(struct writer *writer, struct text *code) {
    const struct text *data = &writer->data;
    struct section module = {0}, common = {0};
    put_preamble(writer, &module);
    move_section(&module, &writer->entry_points);
    move_section(&module, &writer->modes);
    put_data(writer, &module, data);
    move_section(&module, &writer->notes);
    move_section(&module, &writer->names);
    put_types(writer, &common);
    if (writer->has_tiles) put_tile_types(&common);
    put_inputs(&module, &common);
    move_section(&module, &writer->decorations);
    move_section(&module, &common);
    move_section(&module, &writer->declarations);
    move_section(&module, &writer->functions);

    const uint32_t header[] = {SpvMagicNumber, VERSION_1_5, 0, writer->bound, 0};
    text_append(code, header, sizeof header);
    text_append(code, module.words, module.count * sizeof(uint32_t));
    free(module.words);
}
