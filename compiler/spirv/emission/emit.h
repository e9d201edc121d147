// Writes a lowered function as SPIR-V.
//
// An integer of up to 32 bits is a word, and one of up to 64 a long, with zeros above its width. Only i1 is a bool.
// A 16-bit real is its bits, and so is a double in a function that does not compute with them.
#pragma once

#include "compiler/spirv/emission/writer.h"
#include "compiler/spirv/lowering/stages.h"

/// Appends the data that place_data has laid out, in the form of common/spirv_interface.h.
void write_data(LLVMModuleRef module, struct text *bytes);
uint64_t size_of_data(const struct text *bytes);
/// Moves whole words to the end of that data.
void extend_data(struct text *bytes, struct text *words);
/// Writes the kernel and its entry point, and fills in its features and sizes. Its routines must be written already.
void emit_kernel(struct writer *writer, const struct unit *unit);
struct kernel_needs {
    uint64_t features;
    uint32_t shared_size;
};
/// Writes the kernel under another name, and leaves the manifest alone.
struct kernel_needs emit_entry_point(struct writer *writer, const struct unit *unit, const char *name);
/// Writes the portable form of a routine, which `unit` is, and the native one unless the loader writes that.
void emit_routine(struct writer *writer, const struct unit *unit, enum spirv_routine routine);
/// Writes the placeholder of a tile function, unless the module has it.
void emit_tile_function(struct writer *writer, uint32_t number);
/// Writes one form of a routine, and returns its id.
uint32_t emit_form(struct writer *writer, const struct unit *unit, const char *name);

// The rest is for the files of this folder.

struct emitted_value {
    uint32_t id;
    int scope_end;     ///< The last position where `id` can be used.
    uint32_t variable; ///< Holds the value for uses after that.
};

struct emitter {
    struct writer *writer;
    const struct unit *unit;
    uint32_t id;
    struct section variables, body;
    bool is_open; ///< Whether the body ends in the middle of a block.
    int position; ///< Of the current statement.

    struct value_set values;
    struct emitted_value *emitted;
    struct pointer_type {
        SpvStorageClass storage;
        uint32_t pointee, id;
    } *pointer_types;
    size_t pointer_type_count;
    uint32_t read_only_blocks[ID_WORDS4 + 1]; ///< By the type of their one member, or zeros.

    bool inputs[INPUT_COUNT];
    uint64_t features;
    bool synchronizes;    ///< Whether anything orders its plain accesses with other threads'.
    bool has_long_shared; ///< Whether it has 64-bit atomics on shared memory.
    uint32_t load_offset; ///< Added to the address of each load from global memory. Zero if there is none.
    uint32_t shared_size; ///< Without the dynamic part.
    uint32_t shared, long_shared, private_; ///< The arrays, or zeros.
};

// values.c

uint32_t new_id(struct emitter *emitter);
void emit_words(struct emitter *emitter, SpvOp opcode, const uint32_t *operands, size_t count);
uint32_t compute_words(struct emitter *emitter, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count);
uint32_t declare_words(struct emitter *emitter, SpvOp opcode, uint32_t type, const uint32_t *operands, size_t count);
/// An instruction of the body with no result, one with a result, and a declaration, whose type is zero if it has none.
#define EMIT(emitter, opcode, ...) emit_words(emitter, opcode, WORDS(__VA_ARGS__))
#define COMPUTE(emitter, opcode, type, ...) compute_words(emitter, opcode, type, WORDS(__VA_ARGS__))
#define DECLARE(emitter, opcode, type, ...) declare_words(emitter, opcode, type, WORDS(__VA_ARGS__))
/// Keeps the driver from fusing or reordering the arithmetic that gives `id`, which it returns.
uint32_t exactly(struct emitter *emitter, uint32_t id);

uint32_t type_id(const struct emitter *emitter, LLVMValueRef value);
uint32_t pointer_type(struct emitter *emitter, SpvStorageClass storage, uint32_t pointee);
uint32_t local_variable(struct emitter *emitter, uint32_t type);
/// A constant of type ID_WORD or ID_LONG.
uint32_t number(struct emitter *emitter, uint32_t type, uint64_t value);
struct emitted_value *entry_for(struct emitter *emitter, LLVMValueRef value);
uint32_t value_id(struct emitter *emitter, LLVMValueRef value);
uint32_t operand_id(struct emitter *emitter, LLVMValueRef instruction, unsigned index);

// Each of these returns the instruction's result, or zero if it has none.

/// arithmetic.c: all but memory and calls.
uint32_t emit_arithmetic(struct emitter *emitter, LLVMValueRef instruction);
/// calls.c
uint32_t emit_call(struct emitter *emitter, LLVMValueRef call);
uint32_t use_input(struct emitter *emitter, enum input which);
uint32_t read_push_word(struct emitter *emitter, uint32_t index);
/// One that does not wait is a fence.
uint32_t emit_barrier(struct emitter *emitter, SpvScope scope, bool waits, bool orders_global);
/// memory.c: loads, stores, atomics and fences.
uint32_t emit_access(struct emitter *emitter, LLVMValueRef instruction);
void declare_memories(struct emitter *emitter);
/// What is read-only, a driver may load early or through a cache that no write updates.
uint32_t global_pointer(struct emitter *emitter, uint32_t type, uint32_t address, bool is_read_only);
/// A pointer to a word of shared memory.
uint32_t shared_word(struct emitter *emitter, uint32_t index);
/// The semantics of an acquire and release of shared memory, and perhaps of global memory.
uint32_t barrier_semantics(struct emitter *emitter, bool orders_global);

/// accessors.c: writes the head and the body of the function.
void emit_accessor_body(struct emitter *emitter, enum spirv_accessor accessor);

/// flow.c: writes the function's body and variables.
void emit_body(struct emitter *emitter);
