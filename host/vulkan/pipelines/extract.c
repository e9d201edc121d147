#include "host/vulkan/pipelines/extract.h"

#include <stdlib.h>

struct extractor {
    const struct module_index *index;
    const struct extraction *extraction;
    uint32_t kernel;
    uint32_t called_routines, kept_natives;
    struct text kept_ids; ///< An array of the first ids of the parts to keep, with repeats.
};

struct extraction extraction_for(const struct adapter *adapter, const char *kernel, uint64_t features) {
    const struct features *offered = &adapter->features;
    struct extraction extraction = {.kernel = kernel, .features = features, .float32 = adapter->float32};
    if (features & GPU_FEATURE_FLOAT64) extraction.float64 = adapter->float64;
    extraction.reconverges =
        features & GPU_FEATURE_WARP_OPERATIONS && offered->reconvergence.shaderMaximalReconvergence;
    if (offered->v12.storageBuffer8BitAccess) extraction.native_routines |= ROUTINE_BIT(SPIRV_STORE8);
    if (offered->v11.storageBuffer16BitAccess) extraction.native_routines |= ROUTINE_BIT(SPIRV_STORE16);
    if (offered->atomic_float.shaderBufferFloat32AtomicAdd)
        extraction.native_routines |= ROUTINE_BIT(SPIRV_ATOMIC_ADD32);
    if (offered->fma.shaderFmaFloat32) extraction.promised_fmas |= ROUTINE_BIT(SPIRV_FMA32);
    if (offered->fma.shaderFmaFloat64) extraction.promised_fmas |= ROUTINE_BIT(SPIRV_FMA64);
    extraction.native_routines |= extraction.promised_fmas;
    return extraction;
}

// What to keep

/// The function to call in place of `callee`.
static uint32_t choose_callee(struct extractor *extractor, uint32_t callee) {
    for (size_t i = 0; i < SPIRV_ROUTINE_COUNT; i++) {
        if (extractor->index->routines[i].portable != callee || !extractor->index->routines[i].native) continue;
        extractor->called_routines |= ROUTINE_BIT(i);
        extractor->kept_natives |= extractor->extraction->native_routines & ROUTINE_BIT(i);
        if (extractor->extraction->native_routines & ROUTINE_BIT(i)) return extractor->index->routines[i].native;
    }
    return callee;
}

/// Whatever it returns, the caller frees `kept_ids`.
static gpu_status start_extractor(struct extractor *extractor) {
    extractor->kernel = index_find_kernel(extractor->index, extractor->extraction->kernel);
    const struct part *own = index_owner(extractor->index, extractor->kernel);
    if (!extractor->kernel || own->node.key != extractor->kernel)
        return fail(GPU_ERROR_INVALID_IMAGE, "the SPIR-V module has no entry point for kernel '%s'",
                    extractor->extraction->kernel);
    FOR_EACH_IN_RUNS(instruction, &own->runs) {
        if (spirv_opcode(instruction) != OP_FUNCTION_CALL) continue;
        const struct part *callee = index_owner(extractor->index, choose_callee(extractor, spirv_word(instruction, 3)));
        text_append(&extractor->kept_ids, &(uint32_t){(uint32_t)callee->node.key}, sizeof(uint32_t));
    }
    return extractor->kept_ids.failed ? fail_out_of_host_memory() : GPU_SUCCESS;
}

static int compare_ids(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static int compare_runs(const void *a, const void *b) {
    const uint32_t *left = ((const struct spirv *)a)->words, *right = ((const struct spirv *)b)->words;
    return (left > right) - (left < right);
}

/// The instructions of the common part, the kernel and its callees, in the module's order.
static gpu_status gather_runs(struct extractor *extractor, struct text *runs) {
    text_append(&extractor->kept_ids, (uint32_t[]){0, extractor->kernel}, 2 * sizeof(uint32_t));
    if (extractor->kept_ids.failed) return fail_out_of_host_memory();
    uint32_t *ids = (uint32_t *)extractor->kept_ids.data;
    size_t count = extractor->kept_ids.length / sizeof *ids;
    qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 0; i < count; i++) {
        const struct text *own = &index_owner(extractor->index, ids[i])->runs;
        if (own->length && (i == 0 || ids[i] != ids[i - 1])) text_append(runs, own->data, own->length);
    }
    if (!text_reserve(runs, 0)) return fail_out_of_host_memory();
    qsort(runs->data, runs->length / sizeof(struct spirv), sizeof(struct spirv), compare_runs);
    return GPU_SUCCESS;
}

static bool keeps_capability(const struct extractor *extractor, uint32_t capability) {
    uint64_t features = extractor->extraction->features;
    switch (capability) {
    case CAPABILITY_FLOAT64: return features & GPU_FEATURE_FLOAT64;
    case CAPABILITY_INT64_ATOMICS: return features & (GPU_FEATURE_INT64_ATOMICS | GPU_FEATURE_SHARED_INT64_ATOMICS);
    case CAPABILITY_EXPLICIT_LAYOUT: return features & GPU_FEATURE_SHARED_INT64_ATOMICS;
    case CAPABILITY_BALLOT:
    case CAPABILITY_SHUFFLE: return features & GPU_FEATURE_WARP_OPERATIONS;
    case CAPABILITY_STORAGE8: return extractor->kept_natives & ROUTINE_BIT(SPIRV_STORE8);
    case CAPABILITY_STORAGE16: return extractor->kept_natives & ROUTINE_BIT(SPIRV_STORE16);
    case CAPABILITY_ATOMIC_ADD32: return extractor->kept_natives & ROUTINE_BIT(SPIRV_ATOMIC_ADD32);
    default: return true;
    }
}

static bool keeps_extension(const struct extractor *extractor, const char *name) {
    if (strcmp(name, "SPV_KHR_workgroup_memory_explicit_layout") == 0)
        return keeps_capability(extractor, CAPABILITY_EXPLICIT_LAYOUT);
    return strcmp(name, "SPV_EXT_shader_atomic_float_add") != 0 || keeps_capability(extractor, CAPABILITY_ATOMIC_ADD32);
}

static bool keeps_type(const struct extractor *extractor, uint32_t id) {
    switch (id) {
    case SPIRV_ID_FLOAT64: return keeps_capability(extractor, CAPABILITY_FLOAT64);
    case SPIRV_ID_INT8: return keeps_capability(extractor, CAPABILITY_STORAGE8);
    case SPIRV_ID_INT16: return keeps_capability(extractor, CAPABILITY_STORAGE16);
    default: return true;
    }
}

static bool keeps(const struct extractor *extractor, const uint32_t *instruction) {
    uint32_t opcode = spirv_opcode(instruction), first = spirv_word(instruction, 1);
    if (opcode >= OP_TYPE_VOID && opcode <= OP_TYPE_FORWARD_POINTER) return keeps_type(extractor, first);
    if (opcode == OP_CAPABILITY) return keeps_capability(extractor, first);
    return opcode != OP_EXTENSION || keeps_extension(extractor, spirv_string(instruction, 1));
}

// What to add

static void add_extension(const char *name, struct text *out) {
    size_t start = out->length;
    spirv_append(out, OP_EXTENSION, NULL, 0);
    spirv_add_string(out, start, name);
}

static void add_capabilities(const struct extractor *extractor, struct text *out) {
    const struct extraction *extraction = extractor->extraction;
    struct float_modes narrow = extraction->float32, wide = extraction->float64;
    if (narrow.keep_specials || wide.keep_specials) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_SPECIALS_PRESERVE);
    if (narrow.round_to_even || wide.round_to_even) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_ROUND_TO_EVEN);
    if (narrow.keep_subnormals || wide.keep_subnormals) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_DENORM_PRESERVE);
    if (extractor->kept_natives & extraction->promised_fmas) {
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_FMA);
        add_extension("SPV_KHR_fma", out);
    }
    if (extraction->reconverges) add_extension("SPV_KHR_maximal_reconvergence", out);
}

static void add_float_modes(uint32_t kernel, struct float_modes modes, uint32_t width, struct text *out) {
    if (modes.keep_specials) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_SPECIALS_PRESERVE, width);
    if (modes.round_to_even) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_ROUND_TO_EVEN, width);
    if (modes.keep_subnormals) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_DENORM_PRESERVE, width);
}

/// Adds what belongs between a kept instruction with the opcode `previous` and one with `next`.
static void add_between(const struct extractor *extractor, uint32_t previous, uint32_t next, struct text *out) {
    if (previous == OP_CAPABILITY && next != OP_CAPABILITY) add_capabilities(extractor, out);
    if (previous != OP_ENTRY_POINT) return;
    add_float_modes(extractor->kernel, extractor->extraction->float32, 32, out);
    add_float_modes(extractor->kernel, extractor->extraction->float64, 64, out);
    if (extractor->extraction->reconverges)
        SPIRV_EMIT(out, OP_EXECUTION_MODE, extractor->kernel, MODE_MAXIMALLY_RECONVERGES);
}

static bool is_promised_fma(const struct extractor *extractor, uint32_t function) {
    for (size_t i = 0; i < SPIRV_ROUTINE_COUNT; i++)
        if (extractor->index->routines[i].native == function && extractor->extraction->promised_fmas & ROUTINE_BIT(i))
            return true;
    return false;
}

static void write_instruction(struct extractor *extractor, uint32_t function, const uint32_t *instruction,
                              struct text *out) {
    enum { CALLEE = 3, TYPE = 1, RESULT, FIRST_OPERAND = 5, FMA_LENGTH = 8 };
    uint32_t opcode = spirv_opcode(instruction), length = spirv_length(instruction);
    if (opcode == OP_EXT_INST && length == FMA_LENGTH && is_promised_fma(extractor, function)) {
        const uint32_t *operands = instruction + FIRST_OPERAND;
        SPIRV_EMIT(out, OP_FMA, instruction[TYPE], instruction[RESULT], operands[0], operands[1], operands[2]);
        return;
    }
    text_append(out, instruction, length * sizeof *instruction);
    if (opcode == OP_FUNCTION_CALL && length > CALLEE && !out->failed)
        ((uint32_t *)(out->data + out->length) - length)[CALLEE] = choose_callee(extractor, instruction[CALLEE]);
}

static void write_kept(struct extractor *extractor, const struct text *runs, struct text *out) {
    text_append(out, extractor->index->header, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    uint32_t function = 0, previous = 0;
    FOR_EACH_IN_RUNS(instruction, runs) {
        uint32_t opcode = spirv_opcode(instruction);
        if (opcode == OP_FUNCTION) function = spirv_word(instruction, 2);
        if (!keeps(extractor, instruction)) continue;
        add_between(extractor, previous, opcode, out);
        previous = opcode;
        write_instruction(extractor, function, instruction, out);
    }
}

gpu_status extract_find_routines(const struct module_index *module, const char *kernel, uint32_t *routines) {
    struct extractor extractor = {.index = module, .extraction = &(struct extraction){.kernel = kernel}};
    gpu_status status = start_extractor(&extractor);
    text_free(&extractor.kept_ids);
    *routines = extractor.called_routines;
    return status;
}

gpu_status extract_kernel(const struct module_index *module, const struct extraction *extraction, struct text *out) {
    struct extractor extractor = {.index = module, .extraction = extraction};
    struct text runs = {0};
    gpu_status status = start_extractor(&extractor);
    if (status == GPU_SUCCESS) status = gather_runs(&extractor, &runs);
    if (status == GPU_SUCCESS) write_kept(&extractor, &runs, out);
    text_free(&runs);
    text_free(&extractor.kept_ids);
    return out->failed ? fail_out_of_host_memory() : status;
}
