#include "host/vulkan/pipelines/extract.h"

#include "host/vulkan/pipelines/tiles/functions.h"
#include "host/vulkan/pipelines/views.h"

#include <stdlib.h>

struct extractor {
    const struct module_index *index;
    const struct extraction *extraction;
    uint32_t kernel;
    uint32_t called_routines, kept_natives, kept_refined;
    bool divides; ///< Whether the kernel itself has a division, which need not be exact.
    bool widens;  ///< Whether a widened form is kept.
    struct natives natives;
    struct views views;
    uint32_t called_tile_types, products;
    struct tile_writer tiles;
    struct text kept_ids; ///< An array of the first ids of the parts to keep, with repeats.
};

#define BYTE_ROUTINES (ROUTINE_BIT(SPIRV_STORE8) | ROUTINE_BIT(SPIRV_LOAD8) | ROUTINE_BIT(SPIRV_READ_ONLY8))
#define SHORT_ROUTINES (ROUTINE_BIT(SPIRV_STORE16) | ROUTINE_BIT(SPIRV_LOAD16) | ROUTINE_BIT(SPIRV_READ_ONLY16))
#define ATOMIC_EXTENSION "SPV_EXT_shader_atomic_float_add"
#define LAYOUT_EXTENSION "SPV_KHR_workgroup_memory_explicit_layout"

static uint32_t native_accessors(const VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR *offered) {
    if (!offered->workgroupMemoryExplicitLayout) return 0;
    uint32_t accessors = ROUTINE_RANGE(SPIRV_SHARED_LOAD64, SPIRV_SHARED_STORE128);
    if (offered->workgroupMemoryExplicitLayout8BitAccess)
        accessors |= ROUTINE_RANGE(SPIRV_SHARED_LOAD8, SPIRV_SHARED_STORE8);
    if (offered->workgroupMemoryExplicitLayout16BitAccess)
        accessors |= ROUTINE_RANGE(SPIRV_SHARED_LOAD16, SPIRV_SHARED_STORE16);
    return accessors;
}

static bool rounds_as_c_does(struct float_modes modes) { return modes.round_to_even && modes.keep_specials; }

struct extraction extraction_for(const struct adapter *adapter, const char *kernel, uint64_t features) {
    const struct features *offered = &adapter->features;
    struct extraction extraction = {
        .kernel = kernel, .features = features, .float16 = adapter->float16, .float32 = adapter->float32};
    // No GPU has that instruction, and the sequence in NVIDIA's driver is the slower one.
    extraction.refines_double_roots = adapter->kind != GPU_DEVICE_SOFTWARE;
    extraction.rounds_by_default = adapter->properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    extraction.native_accessors = native_accessors(&offered->explicit_layout);
    extraction.float64 = adapter->float64;
    extraction.widens_fmas = offered->core.features.shaderFloat64 && rounds_as_c_does(adapter->float32) &&
                             rounds_as_c_does(adapter->float64);
    extraction.splits_fmas = rounds_as_c_does(adapter->float32) && !adapter->float32.keep_subnormals;
    if (offered->v12.storageBuffer8BitAccess) extraction.native_routines |= BYTE_ROUTINES;
    if (offered->v11.storageBuffer16BitAccess) extraction.native_routines |= SHORT_ROUTINES;
    if (offered->atomic_float.shaderBufferFloat32AtomicAdd)
        extraction.native_routines |= ROUTINE_BIT(SPIRV_ATOMIC_ADD32);
    if (offered->atomic_float.shaderBufferFloat64AtomicAdd)
        extraction.native_routines |= ROUTINE_BIT(SPIRV_ATOMIC_ADD64);
    if (adapter->has_exact_halves) extraction.native_routines |= HALF_ROUTINES;
    if (offered->dot_product.shaderIntegerDotProduct) extraction.native_routines |= DOT_ROUTINES;
    if (offered->fma.shaderFmaFloat32) extraction.promised_fmas |= ROUTINE_BIT(SPIRV_FMA32);
    if (offered->fma.shaderFmaFloat64) extraction.promised_fmas |= ROUTINE_BIT(SPIRV_FMA64);
    extraction.native_routines |= extraction.promised_fmas;
    return extraction;
}

uint32_t extraction_reconvergence(const struct adapter *adapter) {
    if (adapter->features.reconvergence.shaderMaximalReconvergence) return MODE_MAXIMALLY_RECONVERGES;
    return adapter->features.uniform_control_flow.shaderSubgroupUniformControlFlow ? MODE_UNIFORM_CONTROL_FLOW : 0;
}

// What to keep

/// The fma that a routine's other forms rely on, if they use one.
static uint32_t fma_for(enum spirv_routine routine) {
    bool is_wide = routine == SPIRV_FMA64 || routine == SPIRV_DIVIDE64 || routine == SPIRV_SQRT64;
    return ROUTINE_BIT(is_wide ? SPIRV_FMA64 : SPIRV_FMA32);
}

/// A native form that the loader writes takes the portable one's id.
static uint32_t choose_form(struct extractor *extractor, enum spirv_routine routine) {
    const struct routine_forms *forms = &extractor->index->routines[routine];
    uint32_t bit = ROUTINE_BIT(routine), allowed = extractor->extraction->native_routines;
    uint32_t native = bit & WRITTEN_ROUTINES ? forms->portable : forms->native;
    extractor->called_routines |= bit;
    bool can_refine = forms->refined && allowed & fma_for(routine);
    if (native && allowed & bit &&
        !(can_refine && routine == SPIRV_SQRT64 && extractor->extraction->refines_double_roots)) {
        extractor->kept_natives |= bit;
        return native;
    }
    if (forms->stepped && extractor->extraction->steps_roots) return forms->stepped;
    if (forms->widened && extractor->extraction->widens_fmas) {
        extractor->widens = true;
        return forms->widened;
    }
    if (forms->split && extractor->extraction->splits_fmas) return forms->split;
    if (!can_refine) return forms->portable;
    extractor->kept_refined |= bit;
    return forms->refined;
}

static enum spirv_routine routine_of(const struct extractor *extractor, uint32_t portable) {
    enum spirv_routine routine = 0;
    while (routine < SPIRV_ROUTINE_COUNT && extractor->index->routines[routine].portable != portable) routine++;
    return portable ? routine : SPIRV_ROUTINE_COUNT;
}

/// The function to call in place of `callee`.
static uint32_t choose_callee(struct extractor *extractor, uint32_t callee) {
    enum spirv_routine routine = routine_of(extractor, callee);
    return routine == SPIRV_ROUTINE_COUNT ? callee : choose_form(extractor, routine);
}

/// The function's number, or SPIRV_TILE_FUNCTION_COUNT.
static uint32_t tile_function_of(const struct extractor *extractor, uint32_t id) {
    uint32_t number = 0;
    while (number < SPIRV_TILE_FUNCTION_COUNT && extractor->index->tile_functions[number] != id) number++;
    return id ? number : SPIRV_TILE_FUNCTION_COUNT;
}

static uint32_t tile_type_bit(uint32_t function) {
    return function < SPIRV_TILE_FUNCTION_COUNT ? 1u << function / SPIRV_TILE_OPERATION_COUNT : 0;
}

/// Whatever it returns, the caller frees `kept_ids`.
static gpu_status start_extractor(struct extractor *extractor) {
    extractor->kernel = index_find_kernel(extractor->index, extractor->extraction->kernel);
    const struct part *own = index_owner(extractor->index, extractor->kernel);
    if (!extractor->kernel || own->node.key != extractor->kernel)
        return fail(GPU_ERROR_INVALID_IMAGE, "the SPIR-V module has no entry point for kernel '%s'",
                    extractor->extraction->kernel);
    FOR_EACH_IN_RUNS(instruction, &own->runs) {
        extractor->divides |= spirv_opcode(instruction) == OP_F_DIV;
        if (spirv_opcode(instruction) != OP_FUNCTION_CALL) continue;
        uint32_t tile_function = tile_function_of(extractor, spirv_word(instruction, 3));
        extractor->called_tile_types |= tile_type_bit(tile_function);
        extractor->products += tile_function % SPIRV_TILE_OPERATION_COUNT == SPIRV_TILE_MULTIPLY;
        const struct part *callee = index_owner(extractor->index, choose_callee(extractor, spirv_word(instruction, 3)));
        text_append(&extractor->kept_ids, &(uint32_t){(uint32_t)callee->node.key}, sizeof(uint32_t));
    }
    return extractor->kept_ids.failed ? fail_out_of_host_memory() : GPU_SUCCESS;
}

static bool keeps_capability(const struct extractor *extractor, uint32_t capability) {
    uint64_t features = extractor->extraction->features;
    switch (capability) {
    case CAPABILITY_FLOAT64: return features & GPU_FEATURE_FLOAT64 || extractor->widens;
    case CAPABILITY_INT64_ATOMICS: return features & (GPU_FEATURE_INT64_ATOMICS | GPU_FEATURE_SHARED_INT64_ATOMICS);
    case CAPABILITY_EXPLICIT_LAYOUT: return features & GPU_FEATURE_SHARED_INT64_ATOMICS;
    case CAPABILITY_BALLOT:
    case CAPABILITY_SHUFFLE: return features & GPU_FEATURE_WARP_OPERATIONS;
    case CAPABILITY_STORAGE8: return extractor->kept_natives & BYTE_ROUTINES;
    case CAPABILITY_STORAGE16: return extractor->kept_natives & SHORT_ROUTINES;
    case CAPABILITY_ATOMIC_ADD32: return extractor->kept_natives & ROUTINE_BIT(SPIRV_ATOMIC_ADD32);
    default: return true;
    }
}

static bool keeps_extension(const struct extractor *extractor, const char *name) {
    if (strcmp(name, LAYOUT_EXTENSION) == 0) return keeps_capability(extractor, CAPABILITY_EXPLICIT_LAYOUT);
    return strcmp(name, ATOMIC_EXTENSION) != 0 || keeps_capability(extractor, CAPABILITY_ATOMIC_ADD32);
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

static int compare_ids(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static int compare_runs(const void *a, const void *b) {
    const uint32_t *left = ((const struct spirv *)a)->words, *right = ((const struct spirv *)b)->words;
    return (left > right) - (left < right);
}

/// Writes a native form in place of the part that starts at `id`, if one is chosen.
static bool replaces_part(struct extractor *extractor, uint32_t id) {
    const struct part *part = index_owner(extractor->index, id);
    enum spirv_routine routine = routine_of(extractor, id);
    if (!part->head) return false;
    if (ROUTINE_BIT(routine) & WRITTEN_ROUTINES & extractor->kept_natives) {
        natives_add(&extractor->natives, routine, part->head);
        return true;
    }
    const struct tile_plans *plans = extractor->extraction->tiles;
    if (plans && plans->types & tile_type_bit(tile_function_of(extractor, id))) return true;
    if (!(ROUTINE_BIT(part->accessor) & extractor->extraction->native_accessors)) return false;
    views_add(&extractor->views, &extractor->natives, index_owner(extractor->index, extractor->kernel), part->accessor,
              part->head);
    return true;
}

/// After the views, which change how shared memory is reached.
static void expand_tile_calls(struct extractor *extractor) {
    if (!extractor->extraction->tiles) return;
    const struct part *kernel = index_owner(extractor->index, extractor->kernel);
    extractor->tiles = (struct tile_writer){.types.natives = &extractor->natives,
                                            .plans = extractor->extraction->tiles,
                                            .shared = views_find_words(&extractor->views, kernel)};
    FOR_EACH_IN_RUNS(instruction, &kernel->runs) {
        uint32_t callee = spirv_opcode(instruction) == OP_FUNCTION_CALL ? spirv_word(instruction, 3) : 0;
        tiles_expand(&extractor->tiles, instruction, tile_function_of(extractor, callee));
    }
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
        if (own->length && (i == 0 || ids[i] != ids[i - 1]) && !replaces_part(extractor, ids[i]))
            text_append(runs, own->data, own->length);
    }
    expand_tile_calls(extractor);
    if (!text_reserve(runs, 0)) return fail_out_of_host_memory();
    qsort(runs->data, runs->length / sizeof(struct spirv), sizeof(struct spirv), compare_runs);
    return GPU_SUCCESS;
}

// What to add

static bool computes_with_halves(const struct extractor *extractor) { return extractor->natives.half != 0; }

static struct float_modes double_modes(const struct extractor *extractor) {
    return keeps_capability(extractor, CAPABILITY_FLOAT64) ? extractor->extraction->float64 : (struct float_modes){0};
}

/// Whether this function is a kept form whose fmas are to be OpFmaKHR. Zero stands for any function.
static bool has_promised_fmas(const struct extractor *extractor, uint32_t function) {
    for (enum spirv_routine routine = 0; routine <= SPIRV_SQRT64; routine++) {
        const struct routine_forms *forms = &extractor->index->routines[routine];
        bool is_fma = routine <= SPIRV_FMA64;
        if ((is_fma ? extractor->kept_natives : extractor->kept_refined) & ROUTINE_BIT(routine) &&
            extractor->extraction->promised_fmas & fma_for(routine) &&
            (!function || function == (is_fma ? forms->native : forms->refined)))
            return true;
    }
    return false;
}

static void add_capabilities(const struct extractor *extractor, struct text *out) {
    const struct extraction *extraction = extractor->extraction;
    struct float_modes narrow = extraction->float32, wide = double_modes(extractor);
    struct float_modes half = computes_with_halves(extractor) ? extraction->float16 : (struct float_modes){0};
    views_add_capabilities(&extractor->views, out);
    matrix_types_add_capabilities(&extractor->tiles.types, out);
    if (computes_with_halves(extractor)) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_FLOAT16);
    if (extractor->kept_natives & HALF_ROUTINES) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_INT16);
    if (half.keep_specials || narrow.keep_specials || wide.keep_specials)
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_SPECIALS_PRESERVE);
    if (half.round_to_even || narrow.round_to_even || wide.round_to_even)
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_ROUND_TO_EVEN);
    if (half.keep_subnormals || narrow.keep_subnormals || wide.keep_subnormals)
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_DENORM_PRESERVE);
    if (extractor->kept_natives & ROUTINE_BIT(SPIRV_ATOMIC_ADD64))
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_ATOMIC_ADD64);
    if (extractor->kept_natives & DOT_ROUTINES) {
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_DOT_PRODUCT);
        SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_DOT_PACKED_INPUT);
    }
    if (has_promised_fmas(extractor, 0)) SPIRV_EMIT(out, OP_CAPABILITY, CAPABILITY_FMA);
}

static void add_extensions(const struct extractor *extractor, struct text *out) {
    matrix_types_add_extensions(&extractor->tiles.types, out);
    if (extractor->kept_natives & ROUTINE_BIT(SPIRV_ATOMIC_ADD64) && !keeps_extension(extractor, ATOMIC_EXTENSION))
        spirv_add_extension(out, ATOMIC_EXTENSION);
    if (extractor->views.words && !keeps_extension(extractor, LAYOUT_EXTENSION))
        spirv_add_extension(out, LAYOUT_EXTENSION);
    if (extractor->kept_natives & DOT_ROUTINES) spirv_add_extension(out, "SPV_KHR_integer_dot_product");
    if (has_promised_fmas(extractor, 0)) spirv_add_extension(out, "SPV_KHR_fma");
    uint32_t reconvergence = extractor->extraction->reconvergence;
    if (reconvergence == MODE_MAXIMALLY_RECONVERGES) spirv_add_extension(out, "SPV_KHR_maximal_reconvergence");
    if (reconvergence == MODE_UNIFORM_CONTROL_FLOW) spirv_add_extension(out, "SPV_KHR_subgroup_uniform_control_flow");
}

static void add_float_modes(uint32_t kernel, struct float_modes modes, uint32_t width, struct text *out) {
    if (modes.keep_specials) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_SPECIALS_PRESERVE, width);
    if (modes.round_to_even) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_ROUND_TO_EVEN, width);
    if (modes.keep_subnormals) SPIRV_EMIT(out, OP_EXECUTION_MODE, kernel, MODE_DENORM_PRESERVE, width);
}

/// A probe has no routines, and stands for the kernels that call them.
static bool needs_exact_division(const struct extractor *extractor) {
    return extractor->extraction->is_probe || extractor->called_routines & ROUTINE_BIT(SPIRV_DIVIDE32);
}

/// Asked to round to even, NVIDIA's driver makes every division of floats exact, at three times the cost, and gives the
/// negation of a double an instruction of its own.
static void add_modes(const struct extractor *extractor, struct text *out) {
    struct float_modes narrow = extractor->extraction->float32, wide = double_modes(extractor);
    if (extractor->extraction->rounds_by_default) {
        narrow.round_to_even &= !extractor->divides || needs_exact_division(extractor);
        wide.round_to_even = false;
    }
    if (computes_with_halves(extractor)) add_float_modes(extractor->kernel, extractor->extraction->float16, 16, out);
    add_float_modes(extractor->kernel, narrow, 32, out);
    add_float_modes(extractor->kernel, wide, 64, out);
    if (extractor->extraction->reconvergence)
        SPIRV_EMIT(out, OP_EXECUTION_MODE, extractor->kernel, extractor->extraction->reconvergence);
}

/// Adds what belongs between a kept instruction with the opcode `previous` and one with `next`.
static void add_between(const struct extractor *extractor, uint32_t previous, uint32_t next, struct text *out) {
    if (previous == OP_CAPABILITY && next != OP_CAPABILITY) {
        add_capabilities(extractor, out);
        add_extensions(extractor, out);
    }
    if (previous == OP_ENTRY_POINT) add_modes(extractor, out);
    if (next == OP_TYPE_VOID) spirv_add_section(out, &extractor->natives.decorations);
    if (next == OP_FUNCTION && previous != OP_FUNCTION_END) spirv_add_section(out, &extractor->natives.declarations);
}

static void write_instruction(struct extractor *extractor, uint32_t function, const uint32_t *instruction,
                              struct text *out) {
    enum { CALLEE = 3, TYPE = 1, RESULT, FIRST_OPERAND = 5, FMA_LENGTH = 8 };
    uint32_t opcode = spirv_opcode(instruction), length = spirv_length(instruction);
    if (views_rewrite(&extractor->views, instruction, out) || tiles_rewrite(&extractor->tiles, instruction, out))
        return;
    if (opcode == OP_EXT_INST && length == FMA_LENGTH && has_promised_fmas(extractor, function)) {
        const uint32_t *operands = instruction + FIRST_OPERAND;
        SPIRV_EMIT(out, OP_FMA, instruction[TYPE], instruction[RESULT], operands[0], operands[1], operands[2]);
        return;
    }
    text_append(out, instruction, length * sizeof *instruction);
    if (opcode == OP_FUNCTION_CALL && length > CALLEE && !out->failed)
        ((uint32_t *)(out->data + out->length) - length)[CALLEE] = choose_callee(extractor, instruction[CALLEE]);
}

static void write_kept(struct extractor *extractor, const struct text *runs, struct text *out) {
    uint32_t header[SPIRV_HEADER_WORDS];
    memcpy(header, extractor->index->header, sizeof header);
    header[SPIRV_BOUND_WORD] = extractor->natives.bound;
    text_append(out, header, sizeof header);
    uint32_t function = 0, previous = 0;
    FOR_EACH_IN_RUNS(instruction, runs) {
        uint32_t opcode = spirv_opcode(instruction);
        if (opcode == OP_FUNCTION) function = spirv_word(instruction, 2);
        if (!keeps(extractor, instruction)) continue;
        add_between(extractor, previous, opcode, out);
        previous = opcode;
        write_instruction(extractor, function, instruction, out);
    }
    spirv_add_section(out, &extractor->natives.functions);
}

gpu_status extract_find_callees(const struct module_index *module, const char *kernel, struct callees *callees) {
    struct extractor extractor = {.index = module, .extraction = &(struct extraction){.kernel = kernel}};
    gpu_status status = start_extractor(&extractor);
    text_free(&extractor.kept_ids);
    *callees = (struct callees){extractor.called_routines, extractor.called_tile_types, extractor.products};
    return status;
}

gpu_status extract_kernel(const struct module_index *module, const struct extraction *extraction, struct text *out) {
    struct extractor extractor = {
        .index = module, .extraction = extraction, .natives.bound = module->header[SPIRV_BOUND_WORD]};
    struct text runs = {0};
    gpu_status status = start_extractor(&extractor);
    extractor.natives.has_int8 = keeps_type(&extractor, SPIRV_ID_INT8);
    extractor.natives.has_int16 = keeps_type(&extractor, SPIRV_ID_INT16);
    if (status == GPU_SUCCESS) status = gather_runs(&extractor, &runs);
    if (status == GPU_SUCCESS) write_kept(&extractor, &runs, out);
    text_free(&runs);
    natives_free(&extractor.natives);
    tiles_free(&extractor.tiles);
    text_free(&extractor.kept_ids);
    return out->failed ? fail_out_of_host_memory() : status;
}
