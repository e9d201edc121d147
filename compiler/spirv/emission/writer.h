// The binary form of a SPIR-V module, and the parts that its functions have in common.
#pragma once

#include "common/spirv_interface.h"
#include "compiler/support/support.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

struct section {
    uint32_t *words;
    size_t count;
};

void put_words(struct section *section, SpvOp opcode, const uint32_t *operands, size_t count);
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))
#define PUT(section, opcode, ...) put_words(section, opcode, WORDS(__VA_ARGS__))
/// Adds more operands to the instruction that starts at word `start`, which must be the last.
void extend_with_word(struct section *section, size_t start, uint32_t word);
void extend_with_string(struct section *section, size_t start, const char *text);
/// Empties `from`.
void move_section(struct section *to, struct section *from);

/// The inputs that a kernel can read.
enum input { INPUT_PUSH_CONSTANTS, INPUT_WORKGROUP, INPUT_THREAD, INPUT_LANE, INPUT_SUBGROUP_SIZE, INPUT_COUNT };

enum common_id {
    ID_VOID = SPIRV_ID_INT16 + 1,
    ID_BOOL = SPIRV_ID_BOOL,
    ID_WORD = SPIRV_ID_WORD,
    ID_LONG = SPIRV_ID_LONG,
    ID_FLOAT = SPIRV_ID_FLOAT,
    ID_WORDS2 = SPIRV_ID_WORDS2,
    ID_WORDS3,
    ID_WORDS4 = SPIRV_ID_WORDS4,
    ID_GLSL = SPIRV_ID_GLSL,
    ID_WORD_INPUT,
    ID_WORDS3_INPUT,
    ID_PUSH_LENGTH,
    ID_PUSH_ARRAY,
    ID_PUSH_BLOCK,
    ID_PUSH_POINTER,
    ID_ONE,
    ID_WORKGROUP_SIZE,
    ID_KERNEL_TYPE,
    ID_TILE_LENGTH,
    ID_TILE_WORDS,
    ID_TILE_FUNCTION_TYPE,
    ID_FIRST_INPUT,
    ID_FIRST_CONSTANT = ID_FIRST_INPUT + INPUT_COUNT,
    ID_FIRST_ROUTINE_TYPE = ID_FIRST_CONSTANT + SPIRV_CONSTANT_COUNT,
};

/// What only some modules declare.
enum option {
    OPTION_FLOAT64,
    OPTION_INT64_ATOMICS,
    OPTION_EXPLICIT_LAYOUT,
    OPTION_BALLOT,
    OPTION_SHUFFLE,
    OPTION_STORE8,
    OPTION_STORE16,
    OPTION_FLOAT_ATOMICS,
    OPTION_COUNT,
};

enum { MAX_ROUTINE_PARAMETERS = 3 };

struct signature_type {
    uint32_t result, parameters[MAX_ROUTINE_PARAMETERS]; ///< Zeros follow the last.
};

/// Start from zeros, with `bound` at SPIRV_FIRST_OWNED_ID.
struct writer {
    uint32_t bound;
    bool options[OPTION_COUNT];
    struct text data; ///< As write_data makes it.
    struct section entry_points, modes, notes, names, decorations, declarations, functions;
    uint32_t routines[SPIRV_ROUTINE_COUNT];             ///< Zero until it is written.
    uint32_t tile_functions[SPIRV_TILE_FUNCTION_COUNT]; ///< The same.
    bool has_tiles;
    struct signature_type signatures[SPIRV_ROUTINE_COUNT + SPIRV_ACCESSOR_COUNT];
    size_t signature_count;
};

/// The id of a routine's type, which is common, since SPIR-V allows no two alike.
uint32_t signature_id(struct writer *writer, struct signature_type signature);
void name_id(struct writer *writer, uint32_t id, const char *name);
void put_note(struct writer *writer, const char *kernel, const char *text);
/// Appends the whole module to `code`.
void finish_module(struct writer *writer, struct text *code);
