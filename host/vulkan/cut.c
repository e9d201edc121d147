#include "host/vulkan/cut.h"

#include "common/spirv_interface.h"

#include <stdlib.h>

struct cutter {
    const struct spirv *module;
    const struct cut *cut;
    uint32_t kernel, bound;
    struct {
        uint32_t portable, native;
    } routines[SPIRV_ROUTINE_COUNT];
    uint32_t called_routines, kept_natives;
    bool *kept; ///< For each id.
};

struct cut cut_for(const struct adapter *adapter, const char *kernel, uint64_t features) {
    const struct features *offered = &adapter->features;
    struct cut cut = {.kernel = kernel, .features = features, .float32 = adapter->float32};
    if (features & GPU_FEATURE_FLOAT64) cut.float64 = adapter->float64;
    cut.reconverges = features & GPU_FEATURE_WARP_OPERATIONS && offered->reconvergence.shaderMaximalReconvergence;
    if (offered->v12.storageBuffer8BitAccess) cut.native_routines |= ROUTINE_BIT(SPIRV_STORE8);
    if (offered->v11.storageBuffer16BitAccess) cut.native_routines |= ROUTINE_BIT(SPIRV_STORE16);
    if (offered->atomic_float.shaderBufferFloat32AtomicAdd) cut.native_routines |= ROUTINE_BIT(SPIRV_ATOMIC_ADD32);
    if (offered->fma.shaderFmaFloat32) cut.promised_fmas |= ROUTINE_BIT(SPIRV_FMA32);
    if (offered->fma.shaderFmaFloat64) cut.promised_fmas |= ROUTINE_BIT(SPIRV_FMA64);
    cut.native_routines |= cut.promised_fmas;
    return cut;
}

// What to keep

static void note_name(struct cutter *cutter, uint32_t id, const char *name) {
#define ROUTINE_NAME(constant, text) text,
    static const char *const names[] = {SPIRV_ROUTINES(ROUTINE_NAME)};
    for (size_t i = 0; i < SPIRV_ROUTINE_COUNT; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(name, names[i], length) != 0) continue;
        if (!name[length]) cutter->routines[i].portable = id;
        if (strcmp(name + length, SPIRV_NATIVE_SUFFIX) == 0) cutter->routines[i].native = id;
    }
}

/// The function to call in place of `callee`.
static uint32_t choose_callee(struct cutter *cutter, uint32_t callee) {
    for (size_t i = 0; i < SPIRV_ROUTINE_COUNT; i++) {
        if (cutter->routines[i].portable != callee || !cutter->routines[i].native) continue;
        cutter->called_routines |= ROUTINE_BIT(i);
        cutter->kept_natives |= cutter->cut->native_routines & ROUTINE_BIT(i);
        if (cutter->cut->native_routines & ROUTINE_BIT(i)) return cutter->routines[i].native;
    }
    return callee;
}

static bool is_kept(const struct cutter *cutter, uint32_t id) {
    return id < SPIRV_FIRST_OWNED_ID || (id < cutter->bound && cutter->kept[id]);
}

/// Marks the kernel and its callees, by their own ids alone.
static void mark_functions(struct cutter *cutter) {
    uint32_t function = 0;
    FOR_EACH_INSTRUCTION(instruction, cutter->module) {
        uint32_t opcode = spirv_opcode(instruction), marked = 0;
        if (opcode == OP_ENTRY_POINT && strcmp(spirv_string(instruction, 3), cutter->cut->kernel) == 0)
            marked = cutter->kernel = spirv_word(instruction, 2);
        if (opcode == OP_NAME) note_name(cutter, spirv_word(instruction, 1), spirv_string(instruction, 2));
        if (opcode == OP_FUNCTION) function = spirv_word(instruction, 2);
        if (opcode == OP_FUNCTION_CALL && function == cutter->kernel)
            marked = choose_callee(cutter, spirv_word(instruction, 3));
        if (marked && marked < cutter->bound) cutter->kept[marked] = true;
    }
}

static void mark_owned_ids(struct cutter *cutter) {
    uint32_t owner = 0;
    FOR_EACH_INSTRUCTION(instruction, cutter->module) {
        if (spirv_opcode(instruction) != OP_FUNCTION) continue;
        uint32_t next = spirv_word(instruction, 2);
        if (next <= owner || next >= cutter->bound) continue;
        memset(cutter->kept + owner, cutter->kept[owner], next - owner);
        owner = next;
    }
    memset(cutter->kept + owner, cutter->kept[owner], cutter->bound - owner);
}

/// Whatever it returns, the caller frees `kept`.
static gpu_status start_cutter(struct cutter *cutter) {
    cutter->bound = cutter->module->words[SPIRV_BOUND_WORD];
    cutter->kept = calloc(cutter->bound + 1, sizeof *cutter->kept);
    if (!cutter->kept) return fail_out_of_host_memory();
    mark_functions(cutter);
    if (cutter->kernel) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_IMAGE, "the SPIR-V module has no entry point for kernel '%s'", cutter->cut->kernel);
}

static bool keeps_capability(const struct cutter *cutter, uint32_t capability) {
    uint64_t features = cutter->cut->features;
    switch (capability) {
    case CAPABILITY_FLOAT64: return features & GPU_FEATURE_FLOAT64;
    case CAPABILITY_INT64_ATOMICS: return features & (GPU_FEATURE_INT64_ATOMICS | GPU_FEATURE_SHARED_INT64_ATOMICS);
    case CAPABILITY_EXPLICIT_LAYOUT: return features & GPU_FEATURE_SHARED_INT64_ATOMICS;
    case CAPABILITY_BALLOT:
    case CAPABILITY_SHUFFLE: return features & GPU_FEATURE_WARP_OPERATIONS;
    case CAPABILITY_STORAGE8: return cutter->kept_natives & ROUTINE_BIT(SPIRV_STORE8);
    case CAPABILITY_STORAGE16: return cutter->kept_natives & ROUTINE_BIT(SPIRV_STORE16);
    case CAPABILITY_ATOMIC_ADD32: return cutter->kept_natives & ROUTINE_BIT(SPIRV_ATOMIC_ADD32);
    default: return true;
    }
}

static bool keeps_extension(const struct cutter *cutter, const char *name) {
    if (strcmp(name, "SPV_KHR_workgroup_memory_explicit_layout") == 0)
        return keeps_capability(cutter, CAPABILITY_EXPLICIT_LAYOUT);
    return strcmp(name, "SPV_EXT_shader_atomic_float_add") != 0 || keeps_capability(cutter, CAPABILITY_ATOMIC_ADD32);
}

static bool keeps_type(const struct cutter *cutter, uint32_t id) {
    switch (id) {
    case SPIRV_ID_FLOAT64: return keeps_capability(cutter, CAPABILITY_FLOAT64);
    case SPIRV_ID_INT8: return keeps_capability(cutter, CAPABILITY_STORAGE8);
    case SPIRV_ID_INT16: return keeps_capability(cutter, CAPABILITY_STORAGE16);
    default: return is_kept(cutter, id);
    }
}

/// For an instruction outside functions.
static bool keeps_declaration(const struct cutter *cutter, const uint32_t *instruction) {
    uint32_t opcode = spirv_opcode(instruction), first = spirv_word(instruction, 1);
    if (opcode >= OP_TYPE_VOID && opcode <= OP_TYPE_FORWARD_POINTER) return keeps_type(cutter, first);
    if (opcode >= OP_CONSTANT_TRUE && opcode <= OP_SPEC_CONSTANT_OP) return is_kept(cutter, spirv_word(instruction, 2));
    switch (opcode) {
    case OP_STRING:
    case OP_SOURCE_EXTENSION: return false;
    case OP_CAPABILITY: return keeps_capability(cutter, first);
    case OP_EXTENSION: return keeps_extension(cutter, spirv_string(instruction, 1));
    case OP_EXECUTION_MODE:
    case OP_NAME:
    case OP_MEMBER_NAME:
    case OP_DECORATE:
    case OP_MEMBER_DECORATE: return is_kept(cutter, first);
    case OP_ENTRY_POINT:
    case OP_UNDEF:
    case OP_VARIABLE: return is_kept(cutter, spirv_word(instruction, 2));
    default: return true;
    }
}

// What to add

static void add_extension(const char *name, struct text *out) {
    size_t start = out->length;
    spirv_append(out, OP_EXTENSION, NULL, 0);
    spirv_add_string(out, start, name);
}

static void add_capabilities(const struct cutter *cutter, struct text *out) {
    const struct cut *cut = cutter->cut;
    struct float_modes narrow = cut->float32, wide = cut->float64;
    if (narrow.keep_specials || wide.keep_specials) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_SPECIALS_PRESERVE);
    if (narrow.round_to_even || wide.round_to_even) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_ROUND_TO_EVEN);
    if (narrow.keep_subnormals || wide.keep_subnormals) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_DENORM_PRESERVE);
    if (cutter->kept_natives & cut->promised_fmas) {
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_FMA);
        add_extension("SPV_KHR_fma", out);
    }
    if (cut->reconverges) add_extension("SPV_KHR_maximal_reconvergence", out);
}

static void add_float_modes(uint32_t kernel, struct float_modes modes, uint32_t width, struct text *out) {
    if (modes.keep_specials) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_SPECIALS_PRESERVE, width);
    if (modes.round_to_even) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_ROUND_TO_EVEN, width);
    if (modes.keep_subnormals) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_DENORM_PRESERVE, width);
}

/// Adds what belongs between a kept instruction with the opcode `previous` and one with `next`.
static void add_between(const struct cutter *cutter, uint32_t previous, uint32_t next, struct text *out) {
    if (previous == OP_CAPABILITY && next != OP_CAPABILITY) add_capabilities(cutter, out);
    if (previous != OP_ENTRY_POINT) return;
    add_float_modes(cutter->kernel, cutter->cut->float32, 32, out);
    add_float_modes(cutter->kernel, cutter->cut->float64, 64, out);
    if (cutter->cut->reconverges) SPIRV_EMIT(out, OP_EXECUTION_MODE, cutter->kernel, MODE_MAXIMALLY_RECONVERGES);
}

static bool is_promised_fma(const struct cutter *cutter, uint32_t function) {
    for (size_t i = 0; i < SPIRV_ROUTINE_COUNT; i++)
        if (cutter->routines[i].native == function && cutter->cut->promised_fmas & ROUTINE_BIT(i)) return true;
    return false;
}

static void write_instruction(struct cutter *cutter, uint32_t function, const uint32_t *instruction, struct text *out) {
    enum { CALLEE = 3, TYPE = 1, RESULT, FIRST_OPERAND = 5, FMA_LENGTH = 8 };
    uint32_t opcode = spirv_opcode(instruction), length = spirv_length(instruction);
    if (opcode == OP_EXT_INST && length == FMA_LENGTH && is_promised_fma(cutter, function)) {
        const uint32_t *operands = instruction + FIRST_OPERAND;
        SPIRV_EMIT(out, OP_FMA, instruction[TYPE], instruction[RESULT], operands[0], operands[1], operands[2]);
        return;
    }
    text_append(out, instruction, length * sizeof *instruction);
    if (opcode == OP_FUNCTION_CALL && length > CALLEE && !out->failed)
        ((uint32_t *)(out->data + out->length) - length)[CALLEE] = choose_callee(cutter, instruction[CALLEE]);
}

static void write_kept(struct cutter *cutter, struct text *out) {
    text_append(out, cutter->module->words, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    uint32_t function = 0, previous = 0;
    FOR_EACH_INSTRUCTION(instruction, cutter->module) {
        uint32_t opcode = spirv_opcode(instruction);
        if (opcode == OP_FUNCTION) function = spirv_word(instruction, 2);
        if (function ? !is_kept(cutter, function) : !keeps_declaration(cutter, instruction)) continue;
        add_between(cutter, previous, opcode, out);
        previous = opcode;
        write_instruction(cutter, function, instruction, out);
    }
}

gpu_status cut_find_routines(const struct spirv *module, const char *kernel, uint32_t *routines) {
    struct cutter cutter = {.module = module, .cut = &(struct cut){.kernel = kernel}};
    gpu_status status = start_cutter(&cutter);
    free(cutter.kept);
    *routines = cutter.called_routines;
    return status;
}

gpu_status cut_module(const struct spirv *module, const struct cut *cut, struct text *out) {
    struct cutter cutter = {.module = module, .cut = cut};
    gpu_status status = start_cutter(&cutter);
    if (status == GPU_SUCCESS) {
        mark_owned_ids(&cutter);
        write_kept(&cutter, out);
    }
    free(cutter.kept);
    return out->failed ? fail_out_of_host_memory() : status;
}
