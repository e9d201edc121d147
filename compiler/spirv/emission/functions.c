// Whole functions: kernels with their entry points, and the forms of each routine.
#include "compiler/spirv/emission/emit.h"

#include <stdlib.h>

/// Takes the function's id first, since it owns the ids that follow.
static struct emitter start_function(struct writer *writer, const struct unit *unit, const char *name) {
    struct emitter emitter = {.writer = writer, .unit = unit, .id = writer->bound++, .is_open = true};
    name_id(writer, emitter.id, name);
    return emitter;
}

static void finish_function(struct emitter *emitter) {
    struct section *functions = &emitter->writer->functions;
    PUT(functions, SpvOpLabel, new_id(emitter));
    move_section(functions, &emitter->variables);
    move_section(functions, &emitter->body);
    put_words(functions, SpvOpFunctionEnd, NULL, 0);
    value_set_free(&emitter->values);
    free(emitter->emitted);
    free(emitter->pointer_types);
}

static void add_entry_point(const struct emitter *emitter, const char *name) {
    struct section *section = &emitter->writer->entry_points;
    size_t start = section->count;
    PUT(section, SpvOpEntryPoint, SpvExecutionModelGLCompute, emitter->id);
    extend_with_string(section, start, name);
    for (uint32_t input = 0; input < INPUT_COUNT; input++)
        if (emitter->inputs[input]) extend_with_word(section, start, ID_FIRST_INPUT + input);
    if (emitter->shared) extend_with_word(section, start, emitter->shared);
    if (emitter->long_shared) extend_with_word(section, start, emitter->long_shared);
    PUT(&emitter->writer->modes, SpvOpExecutionMode, emitter->id, SpvExecutionModeLocalSize, 1, 1, 1);
}

static uint32_t emit_accessor(const struct emitter *kernel, enum spirv_accessor accessor) {
#define NAME(constant, name) name,
    static const char *const names[] = {SPIRV_ACCESSORS(NAME)};
#undef NAME
    struct emitter emitter = start_function(kernel->writer, kernel->unit, names[accessor]);
    emitter.shared = kernel->shared;
    emitter.has_long_shared = kernel->has_long_shared;
    emit_accessor_body(&emitter, accessor);
    finish_function(&emitter);
    return emitter.id;
}

/// Writes the accessors that the last function calls by number, and gives the calls their ids. It starts at word `at`.
static void add_accessors(const struct emitter *kernel, size_t at) {
    enum { CALLEE = 3 };
    uint32_t ids[SPIRV_ACCESSOR_COUNT] = {0};
    struct section *functions = &kernel->writer->functions;
    for (size_t end = functions->count; at < end; at += functions->words[at] >> SpvWordCountShift) {
        if ((functions->words[at] & SpvOpCodeMask) != SpvOpFunctionCall) continue;
        uint32_t callee = functions->words[at + CALLEE];
        if (callee >= SPIRV_ACCESSOR_COUNT) continue;
        if (!ids[callee]) ids[callee] = emit_accessor(kernel, callee);
        functions->words[at + CALLEE] = ids[callee];
    }
}

struct kernel_needs emit_entry_point(struct writer *writer, const struct unit *unit, const char *name) {
    // The prefix keeps a kernel from being taken for the routine of the same name.
    struct emitter emitter = start_function(writer, unit, format_text("kernel.%s", name));
    size_t start = writer->functions.count;
    PUT(&writer->functions, SpvOpFunction, ID_VOID, emitter.id, SpvFunctionControlMaskNone, ID_KERNEL_TYPE);
    declare_memories(&emitter);
    emit_body(&emitter);
    add_entry_point(&emitter, name);
    finish_function(&emitter);
    add_accessors(&emitter, start);
    return (struct kernel_needs){emitter.features, emitter.shared_size};
}

void emit_kernel(struct writer *writer, const struct unit *unit) {
    struct manifest_kernel *kernel = unit->kernel;
    struct kernel_needs needs = emit_entry_point(writer, unit, kernel->name);
    for (size_t i = 0; i < unit->notes.count; i++) put_note(writer, kernel->name, unit->notes.items[i]);
    writer->options[OPTION_FLOAT64] |= unit->has_doubles;
    kernel->features = needs.features | (unit->has_doubles ? GPU_FEATURE_FLOAT64 : 0) |
                       (unit->has_private_buffer ? MANIFEST_FEATURE_PRIVATE_BUFFER : 0);
    kernel->shared_size = needs.shared_size;
    kernel->private_size = unit->private_size;
}

/// Writes the function's head. `parameters` gets their ids.
static struct signature_type start_routine(struct emitter *emitter, uint32_t *parameters) {
    LLVMValueRef function = emitter->unit->function;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    struct signature_type signature = {
        .result = LLVMGetTypeKind(result) == LLVMVoidTypeKind ? ID_VOID : type_id(emitter, LLVMGetUndef(result))};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        signature.parameters[i] = type_id(emitter, LLVMGetParam(function, i));
    struct section *functions = &emitter->writer->functions;
    PUT(functions, SpvOpFunction, signature.result, emitter->id, SpvFunctionControlMaskNone,
        signature_id(emitter->writer, signature));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        parameters[i] = entry_for(emitter, LLVMGetParam(function, i))->id = new_id(emitter);
        PUT(functions, SpvOpFunctionParameter, signature.parameters[i], parameters[i]);
    }
    return signature;
}

static void access_natively(struct emitter *emitter, enum spirv_routine routine, const uint32_t *parameters) {
    bool is_byte = routine == SPIRV_STORE8 || routine == SPIRV_LOAD8 || routine == SPIRV_READ_ONLY8;
    bool is_read_only = routine == SPIRV_READ_ONLY8 || routine == SPIRV_READ_ONLY16;
    uint32_t type = is_byte ? SPIRV_ID_INT8 : SPIRV_ID_INT16, alignment = is_byte ? 1 : 2;
    uint32_t mask = SpvMemoryAccessAlignedMask | (is_read_only ? 0 : SpvMemoryAccessNonPrivatePointerMask);
    emitter->writer->options[is_byte ? OPTION_STORE8 : OPTION_STORE16] = true;
    uint32_t pointer = global_pointer(emitter, type, parameters[0], is_read_only);
    if (routine_writes_memory(routine)) {
        EMIT(emitter, SpvOpStore, pointer, COMPUTE(emitter, SpvOpUConvert, type, parameters[1]), mask, alignment);
        emit_words(emitter, SpvOpReturn, NULL, 0);
    } else {
        uint32_t part = COMPUTE(emitter, SpvOpLoad, type, pointer, mask, alignment);
        EMIT(emitter, SpvOpReturnValue, COMPUTE(emitter, SpvOpUConvert, ID_WORD, part));
    }
}

static uint32_t add_natively(struct emitter *emitter, const uint32_t *parameters) {
    emitter->writer->options[OPTION_FLOAT_ATOMICS] = true;
    uint32_t pointer = global_pointer(emitter, ID_FLOAT, parameters[0], false);
    uint32_t addend = COMPUTE(emitter, SpvOpBitcast, ID_FLOAT, parameters[1]),
             scope = number(emitter, ID_WORD, SpvScopeQueueFamily);
    return COMPUTE(emitter, SpvOpAtomicFAddEXT, ID_FLOAT, pointer, scope,
                   number(emitter, ID_WORD, SpvMemorySemanticsMaskNone), addend);
}

static uint32_t compute_natively(struct emitter *emitter, enum spirv_routine routine, const uint32_t *parameters,
                                 uint32_t type) {
    uint32_t reals[MAX_ROUTINE_PARAMETERS] = {0};
    for (size_t i = 0; i < MAX_ROUTINE_PARAMETERS && parameters[i]; i++)
        reals[i] = COMPUTE(emitter, SpvOpBitcast, type, parameters[i]);
    if (routine == SPIRV_DIVIDE32 || routine == SPIRV_DIVIDE64)
        return exactly(emitter, COMPUTE(emitter, SpvOpFDiv, type, reals[0], reals[1]));
    if (routine == SPIRV_SQRT32 || routine == SPIRV_SQRT64)
        return exactly(emitter, COMPUTE(emitter, SpvOpExtInst, type, ID_GLSL, GLSLstd450Sqrt, reals[0]));
    return exactly(emitter, COMPUTE(emitter, SpvOpExtInst, type, ID_GLSL, GLSLstd450Fma, reals[0], reals[1], reals[2]));
}

static void emit_native_form(struct writer *writer, const struct unit *unit, enum spirv_routine routine) {
    char *name = format_text("%s" SPIRV_NATIVE_SUFFIX, routine_name(routine));
    struct emitter emitter = start_function(writer, unit, name);
    uint32_t parameters[MAX_ROUTINE_PARAMETERS] = {0}, result = start_routine(&emitter, parameters).result;
    writer->options[OPTION_FLOAT64] |= result == ID_LONG;
    if (routine >= SPIRV_STORE8 && routine <= SPIRV_READ_ONLY16) {
        access_natively(&emitter, routine, parameters);
    } else {
        uint32_t real =
            routine == SPIRV_ATOMIC_ADD32
                ? add_natively(&emitter, parameters)
                : compute_natively(&emitter, routine, parameters, result == ID_LONG ? SPIRV_ID_FLOAT64 : ID_FLOAT);
        EMIT(&emitter, SpvOpReturnValue, COMPUTE(&emitter, SpvOpBitcast, result, real));
    }
    finish_function(&emitter);
}

uint32_t emit_form(struct writer *writer, const struct unit *unit, const char *name) {
    struct emitter emitter = start_function(writer, unit, name);
    uint32_t parameters[MAX_ROUTINE_PARAMETERS];
    emitter.synchronizes = true; // Its caller may.
    writer->options[OPTION_FLOAT64] |= unit->has_doubles;
    start_routine(&emitter, parameters);
    emit_body(&emitter);
    finish_function(&emitter);
    return emitter.id;
}

void emit_routine(struct writer *writer, const struct unit *unit, enum spirv_routine routine) {
    writer->routines[routine] = emit_form(writer, unit, routine_name(routine));
    if (routine <= SPIRV_ATOMIC_ADD32) emit_native_form(writer, unit, routine);
}

void emit_tile_function(struct writer *writer, uint32_t number) {
    if (writer->tile_functions[number]) return;
    struct emitter emitter = start_function(writer, NULL, format_text(SPIRV_TILE_PREFIX "%u", number));
    PUT(&writer->functions, SpvOpFunction, ID_TILE_WORDS, emitter.id, SpvFunctionControlMaskNone,
        ID_TILE_FUNCTION_TYPE);
    for (size_t i = 0; i < SPIRV_TILE_PARAMETER_COUNT; i++)
        PUT(&writer->functions, SpvOpFunctionParameter, ID_WORD, new_id(&emitter));
    EMIT(&emitter, SpvOpReturnValue, declare_words(&emitter, SpvOpConstantNull, ID_TILE_WORDS, NULL, 0));
    finish_function(&emitter);
    writer->tile_functions[number] = emitter.id;
    writer->has_tiles = true;
}
