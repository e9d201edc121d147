// Reads and writes SPIR-V words. The few numbers that the loader needs are here, so that it builds with no more
// headers.
#pragma once

#include "common/error.h"
#include "common/text.h"

enum { SPIRV_MAGIC = 0x07230203, SPIRV_1_5 = 0x10500, SPIRV_1_6 = 0x10600 };
enum { SPIRV_VERSION_WORD = 1, SPIRV_BOUND_WORD = 3, SPIRV_HEADER_WORDS = 5 };

// clang-format off
enum opcode {
    OP_UNDEF = 1, OP_SOURCE_EXTENSION = 4, OP_NAME = 5, OP_MEMBER_NAME = 6, OP_STRING = 7, OP_EXTENSION = 10,
    OP_EXT_INST_IMPORT = 11, OP_EXT_INST = 12, OP_MEMORY_MODEL = 14, OP_ENTRY_POINT = 15, OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17, OP_TYPE_VOID = 19, OP_TYPE_BOOL = 20, OP_TYPE_INT = 21, OP_TYPE_FLOAT = 22, OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24, OP_TYPE_ARRAY = 28, OP_TYPE_RUNTIME_ARRAY = 29, OP_TYPE_STRUCT = 30, OP_TYPE_POINTER = 32,
    OP_TYPE_FUNCTION = 33, OP_TYPE_FORWARD_POINTER = 39, OP_CONSTANT_TRUE = 41, OP_CONSTANT = 43, OP_SPEC_CONSTANT = 50,
    OP_SPEC_CONSTANT_OP = 52, OP_FUNCTION = 54, OP_FUNCTION_PARAMETER = 55, OP_FUNCTION_END = 56, OP_FUNCTION_CALL = 57,
    OP_VARIABLE = 59, OP_LOAD = 61, OP_STORE = 62, OP_ACCESS_CHAIN = 65, OP_DECORATE = 71, OP_MEMBER_DECORATE = 72,
    OP_COMPOSITE_CONSTRUCT = 80, OP_COMPOSITE_EXTRACT = 81, OP_COMPOSITE_INSERT = 82, OP_U_CONVERT = 113,
    OP_F_CONVERT = 115, OP_CONVERT_U_TO_PTR = 120, OP_BITCAST = 124, OP_F_NEGATE = 127, OP_I_ADD = 128, OP_F_ADD = 129,
    OP_I_SUB = 130, OP_F_SUB = 131, OP_I_MUL = 132, OP_F_MUL = 133, OP_U_DIV = 134, OP_F_DIV = 136, OP_U_MOD = 137,
    OP_SELECT = 169, OP_I_NOT_EQUAL = 171, OP_U_LESS_THAN = 176, OP_SHIFT_RIGHT = 194, OP_SHIFT_LEFT = 196,
    OP_BITWISE_OR = 197, OP_BITWISE_AND = 199, OP_NOT = 200, OP_CONTROL_BARRIER = 224, OP_PHI = 245,
    OP_LOOP_MERGE = 246, OP_SELECTION_MERGE = 247, OP_LABEL = 248,
    OP_BRANCH = 249, OP_BRANCH_CONDITIONAL = 250, OP_RETURN = 253, OP_RETURN_VALUE = 254, OP_SHUFFLE = 345,
    OP_FMA = 4427, OP_S_DOT = 4450, OP_U_DOT = 4451, OP_SU_DOT = 4452, OP_TYPE_COOPERATIVE_MATRIX = 4456,
    OP_MATRIX_LOAD = 4457, OP_MATRIX_MULTIPLY_ADD = 4459, OP_MATRIX_LENGTH = 4460, OP_ATOMIC_F_ADD = 6035,
};

enum capability {
    CAPABILITY_MATRIX = 0, CAPABILITY_SHADER = 1, CAPABILITY_FLOAT16 = 9, CAPABILITY_FLOAT64 = 10,
    CAPABILITY_INT64 = 11, CAPABILITY_INT64_ATOMICS = 12, CAPABILITY_INT16 = 22, CAPABILITY_INT8 = 39,
    CAPABILITY_SUBGROUP = 61, CAPABILITY_BALLOT = 64, CAPABILITY_SHUFFLE = 65, CAPABILITY_QUAD = 68,
    CAPABILITY_EXPLICIT_LAYOUT = 4428, CAPABILITY_EXPLICIT_LAYOUT8 = 4429, CAPABILITY_EXPLICIT_LAYOUT16 = 4430,
    CAPABILITY_STORAGE16 = 4433, CAPABILITY_UNIFORM16 = 4434, CAPABILITY_PUSH16 = 4435,
    CAPABILITY_VARIABLE_BUFFER_POINTERS = 4441, CAPABILITY_VARIABLE_POINTERS = 4442, CAPABILITY_STORAGE8 = 4448,
    CAPABILITY_UNIFORM8 = 4449, CAPABILITY_PUSH8 = 4450, CAPABILITY_DENORM_PRESERVE = 4464,
    CAPABILITY_SPECIALS_PRESERVE = 4466, CAPABILITY_ROUND_TO_EVEN = 4467, CAPABILITY_ROUND_TO_ZERO = 4468,
    CAPABILITY_MEMORY_MODEL = 5345, CAPABILITY_DEVICE_SCOPE = 5346, CAPABILITY_BUFFER_ADDRESSES = 5347,
    CAPABILITY_DOT_INPUT = 6016, CAPABILITY_DOT_PACKED_INPUT = 6018, CAPABILITY_DOT_PRODUCT = 6019,
    CAPABILITY_ATOMIC_ADD32 = 6033, CAPABILITY_ATOMIC_ADD64 = 6034, CAPABILITY_FMA = 6030,
    CAPABILITY_BFLOAT16 = 5116, CAPABILITY_BFLOAT16_MATRIX = 5118, CAPABILITY_COOPERATIVE_MATRIX = 6022,
};

enum execution_mode {
    MODE_LOCAL_SIZE = 17, MODE_LOCAL_SIZE_ID = 38, MODE_DENORM_PRESERVE = 4459, MODE_SPECIALS_PRESERVE = 4461,
    MODE_ROUND_TO_EVEN = 4462, MODE_UNIFORM_CONTROL_FLOW = 4421, MODE_MAXIMALLY_RECONVERGES = 6023,
};

enum decoration {
    DECORATION_BLOCK = 2, DECORATION_ARRAY_STRIDE = 6, DECORATION_BUILT_IN = 11, DECORATION_ALIASED = 20,
    DECORATION_BINDING = 33, DECORATION_SET = 34, DECORATION_OFFSET = 35, DECORATION_NO_CONTRACTION = 42,
};
// clang-format on

enum { STORAGE_INPUT = 1, STORAGE_WORKGROUP = 4, STORAGE_FUNCTION = 7, STORAGE_PUSH = 9, STORAGE_PHYSICAL = 5349 };
enum { MODEL_COMPUTE = 5, ADDRESSING_PHYSICAL = 5348, MEMORY_MODEL_VULKAN = 3, BUILT_IN_GLOBAL_ID = 28 };
enum { ACCESS_ALIGNED = 2, ACCESS_NON_PRIVATE = 32, SCOPE_SUBGROUP = 3 };
enum { GLSL_SQRT = 31, GLSL_FMA = 50 };

struct spirv {
    uint32_t *words; ///< From malloc.
    size_t count;
};

/// Copies a module, and checks that it is a whole number of instructions that end with a function.
gpu_status spirv_read(gpu_image code, struct spirv *module);

// An instruction is a pointer to its first word.
static inline uint32_t spirv_opcode(const uint32_t *instruction) { return *instruction & UINT16_MAX; }
static inline uint32_t spirv_length(const uint32_t *instruction) { return *instruction >> 16; }
/// Zero past the instruction's end.
static inline uint32_t spirv_word(const uint32_t *instruction, uint32_t index) {
    return index < spirv_length(instruction) ? instruction[index] : 0;
}
/// The string that starts at that word, or an empty one if it does not end within the instruction.
const char *spirv_string(const uint32_t *instruction, uint32_t index);

#define FOR_EACH_INSTRUCTION(instruction, module)                            \
    for (const uint32_t *instruction = (module)->words + SPIRV_HEADER_WORDS; \
         instruction < (module)->words + (module)->count; instruction += spirv_length(instruction))

/// Appends an instruction whose operands are `count` words.
void spirv_append(struct text *out, enum opcode opcode, const uint32_t *operands, size_t count);
#define SPIRV_EMIT(out, opcode, ...)                           \
    spirv_append(out, opcode, (const uint32_t[]){__VA_ARGS__}, \
                 sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
/// Each adds an operand to the instruction that starts at byte `start`, which is the last.
void spirv_add_string(struct text *out, size_t start, const char *string);
void spirv_add_word(struct text *out, size_t start, uint32_t word);

void spirv_add_extension(struct text *out, const char *name);
/// Appends instructions that were written apart.
void spirv_add_section(struct text *out, const struct text *section);

/// The module that `out` holds, and goes on owning.
static inline struct spirv spirv_of(const struct text *out) {
    return (struct spirv){(uint32_t *)out->data, out->length / sizeof(uint32_t)};
}
