#include "host/vulkan/modules/reflect.h"

#include "host/vulkan/device/features.h"
#include "host/vulkan/modules/cross.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLICE_SIZE = sizeof(struct foreign_slice) };

static char *copy_of(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

/// A stripped module has no names, so its parameters are known by number.
static gpu_status add_parameter(struct manifest_kernel *kernel, struct manifest_parameter parameter, const char *name,
                                const char *type) {
    struct manifest_parameter *all = realloc(kernel->parameters, (kernel->parameter_count + 1) * sizeof *all);
    if (!all) return fail_out_of_host_memory();
    char numbered[32];
    snprintf(numbered, sizeof numbered, "parameter%zu", kernel->parameter_count + 1);
    parameter.name = copy_of(name && *name ? name : numbered);
    parameter.c_type = copy_of(type);
    kernel->parameters = all;
    all[kernel->parameter_count++] = parameter;
    kernel->argument_size = (uint32_t)larger(kernel->argument_size, parameter.offset + parameter.size);
    return parameter.name && parameter.c_type ? GPU_SUCCESS : fail_out_of_host_memory();
}

#define REFUSE(layout, ...) (snprintf((layout)->refusal, sizeof(layout)->refusal, __VA_ARGS__), GPU_SUCCESS)

static gpu_status find_other_resources(struct cross *cross, cross_resources resources, struct foreign_layout *layout) {
    static const struct {
        unsigned type;
        const char *name;
    } others[] = {
        {CROSS_RESOURCE_TYPE_UNIFORM_BUFFER, "uniform buffer"},
        {CROSS_RESOURCE_TYPE_STORAGE_IMAGE, "image"},
        {CROSS_RESOURCE_TYPE_SAMPLED_IMAGE, "texture"},
        {CROSS_RESOURCE_TYPE_SEPARATE_IMAGE, "texture"},
        {CROSS_RESOURCE_TYPE_SEPARATE_SAMPLERS, "sampler"},
        {CROSS_RESOURCE_TYPE_ACCELERATION_STRUCTURE, "acceleration structure"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const cross_resource *list = NULL;
        size_t count = 0;
        CROSS_CALL(cross, resources_get_resource_list_for_type, resources, others[i].type, &list, &count);
        if (count)
            return REFUSE(layout, "it uses the %s '%s', and only storage buffers and push constants can be passed",
                          others[i].name, list[0].name);
    }
    return GPU_SUCCESS;
}

static gpu_status add_buffers(struct cross *cross, cross_resources resources, struct manifest_kernel *kernel,
                              struct foreign_layout *layout) {
    const cross_resource *buffers = NULL;
    size_t count = 0;
    CROSS_CALL(cross, resources_get_resource_list_for_type, resources, CROSS_RESOURCE_TYPE_STORAGE_BUFFER, &buffers,
               &count);
    // Several variables may share a binding, to view it as different types.
    for (uint64_t lowest = 0;;) {
        const cross_resource *next = NULL;
        uint64_t next_binding = UINT64_MAX;
        for (const cross_resource *buffer = buffers; buffer < buffers + count; buffer++) {
            if (cross->compiler_get_decoration(cross->compiler, buffer->id, DECORATION_SET) != 0)
                return REFUSE(layout, "its buffer '%s' is not in descriptor set 0", buffer->name);
            if (cross->type_get_num_array_dimensions(cross->compiler_get_type_handle(cross->compiler, buffer->type_id)))
                return REFUSE(layout, "its buffer '%s' is an array of descriptors", buffer->name);
            uint32_t binding = cross->compiler_get_decoration(cross->compiler, buffer->id, DECORATION_BINDING);
            if (binding < lowest || binding >= next_binding) continue;
            next = buffer;
            next_binding = binding;
        }
        if (!next) return GPU_SUCCESS;
        if (layout->binding_count == MAX_STORAGE_BINDINGS)
            return REFUSE(layout, "it has more than %d storage buffers", MAX_STORAGE_BINDINGS);
        struct manifest_parameter parameter = {.kind = PARAMETER_SLICE,
                                               .offset = layout->binding_count * SLICE_SIZE,
                                               .size = SLICE_SIZE,
                                               .element = {GPU_TYPE_BYTES, 1},
                                               .element_alignment = 1};
        TRY(add_parameter(kernel, parameter, next->name, "buffer"));
        layout->bindings[layout->binding_count++] = (uint32_t)next_binding;
        lowest = next_binding + 1;
    }
}

/// Fills in the parameter's kind and element, and gives the name of its type.
static const char *classify(const struct cross *cross, cross_type type, struct manifest_parameter *parameter) {
    static const struct {
        unsigned base;
        gpu_type type;
        const char *name;
    } scalars[] = {
        {CROSS_BASETYPE_INT8, GPU_TYPE_INT8, "int8_t"},      {CROSS_BASETYPE_UINT8, GPU_TYPE_UINT8, "uint8_t"},
        {CROSS_BASETYPE_INT16, GPU_TYPE_INT16, "int16_t"},   {CROSS_BASETYPE_UINT16, GPU_TYPE_UINT16, "uint16_t"},
        {CROSS_BASETYPE_INT32, GPU_TYPE_INT32, "int32_t"},   {CROSS_BASETYPE_UINT32, GPU_TYPE_UINT32, "uint32_t"},
        {CROSS_BASETYPE_INT64, GPU_TYPE_INT64, "int64_t"},   {CROSS_BASETYPE_UINT64, GPU_TYPE_UINT64, "uint64_t"},
        {CROSS_BASETYPE_FP16, GPU_TYPE_FLOAT16, "_Float16"}, {CROSS_BASETYPE_FP32, GPU_TYPE_FLOAT32, "float"},
        {CROSS_BASETYPE_FP64, GPU_TYPE_FLOAT64, "double"},
    };
    parameter->element = (gpu_element){GPU_TYPE_OTHER, parameter->size};
    if (cross->type_get_num_array_dimensions(type) > 0) return "array";
    if (cross->type_get_storage_class(type) == STORAGE_PHYSICAL) {
        parameter->kind = PARAMETER_POINTER;
        parameter->element = (gpu_element){GPU_TYPE_BYTES, 1};
        parameter->element_alignment = 1;
        return "void *";
    }
    if (cross->type_get_columns(type) > 1) return "matrix";
    if (cross->type_get_vector_size(type) > 1) return "vector";
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (scalars[i].base != cross->type_get_basetype(type)) continue;
        parameter->element.type = scalars[i].type;
        return scalars[i].name;
    }
    return "struct";
}

static gpu_status add_push_constants(struct cross *cross, cross_resources resources, struct manifest_kernel *kernel,
                                     struct foreign_layout *layout) {
    const cross_resource *blocks = NULL;
    size_t count = 0;
    CROSS_CALL(cross, resources_get_resource_list_for_type, resources, CROSS_RESOURCE_TYPE_PUSH_CONSTANT, &blocks,
               &count);
    if (count == 0) return GPU_SUCCESS;
    layout->push_offset = kernel->argument_size;
    cross_type block = cross->compiler_get_type_handle(cross->compiler, blocks[0].base_type_id);
    for (unsigned i = 0; i < cross->type_get_num_member_types(block); i++) {
        unsigned offset = 0;
        size_t size = 0;
        CROSS_CALL(cross, compiler_type_struct_member_offset, cross->compiler, block, i, &offset);
        CROSS_CALL(cross, compiler_get_declared_struct_member_size, cross->compiler, block, i, &size);
        if (size > MANIFEST_MAX_ARGUMENT_BYTES || size + layout->push_offset + offset > MANIFEST_MAX_ARGUMENT_BYTES)
            return REFUSE(layout, "its arguments take more than %d bytes", MANIFEST_MAX_ARGUMENT_BYTES);
        struct manifest_parameter parameter = {.offset = layout->push_offset + offset, .size = (uint32_t)size};
        cross_type type = cross->compiler_get_type_handle(cross->compiler, cross->type_get_member_type(block, i));
        const char *type_name = classify(cross, type, &parameter);
        const char *name = cross->compiler_get_member_name(cross->compiler, blocks[0].base_type_id, i);
        TRY(add_parameter(kernel, parameter, name, type_name));
    }
    kernel->argument_size = (uint32_t)round_up(kernel->argument_size, sizeof(uint32_t));
    layout->push_size = kernel->argument_size - layout->push_offset;
    return GPU_SUCCESS;
}

static void find_block_size(struct cross *cross, struct manifest_kernel *kernel, struct foreign_layout *layout) {
    cross_specialization axes[3];
    cross->compiler_get_work_group_size_specialization_constants(cross->compiler, &axes[0], &axes[1], &axes[2]);
    bool fixed = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t id = cross->compiler_get_execution_mode_argument_by_index(cross->compiler, MODE_LOCAL_SIZE_ID, axis);
        cross_constant constant = id ? cross->compiler_get_constant_handle(cross->compiler, id) : NULL;
        layout->block[axis] =
            constant ? cross->constant_get_scalar_u32(constant, 0, 0)
                     : cross->compiler_get_execution_mode_argument_by_index(cross->compiler, MODE_LOCAL_SIZE, axis);
        layout->block_ids[axis] = axes[axis].id ? axes[axis].constant_id : NOT_SPECIALIZED;
        fixed &= !axes[axis].id;
    }
    if (fixed) kernel->block = (gpu_dim3){layout->block[0], layout->block[1], layout->block[2]};
}

static gpu_status describe_kernel(struct cross *cross, bool alone, struct manifest_kernel *kernel,
                                  struct foreign_layout *layout) {
    cross_set active = NULL;
    cross_resources used = NULL;
    CROSS_CALL(cross, compiler_set_entry_point, cross->compiler, kernel->name, MODEL_COMPUTE);
    CROSS_CALL(cross, compiler_get_active_interface_variables, cross->compiler, &active);
    CROSS_CALL(cross, compiler_create_shader_resources_for_active_variables, cross->compiler, &used, active);
    // Commenting out the use of a buffer should not change a kernel's signature.
    cross_resources declared = used;
    if (alone) CROSS_CALL(cross, compiler_create_shader_resources, cross->compiler, &declared);
    find_block_size(cross, kernel, layout);
    TRY(find_other_resources(cross, used, layout));
    TRY(add_buffers(cross, declared, kernel, layout));
    return add_push_constants(cross, declared, kernel, layout);
}

static int compare_kernels(const void *a, const void *b) {
    return strcmp(((const struct manifest_kernel *)a)->name, ((const struct manifest_kernel *)b)->name);
}

static gpu_status list_kernels(struct cross *cross, struct manifest *manifest, struct foreign_layout **layouts) {
    const cross_entry_point *entries = NULL;
    size_t count = 0;
    CROSS_CALL(cross, compiler_get_entry_points, cross->compiler, &entries, &count);
    *manifest = (struct manifest){.backend = GPU_BACKEND_VULKAN};
    manifest->kernels = calloc(count + 1, sizeof *manifest->kernels);
    *layouts = calloc(count + 1, sizeof **layouts);
    if (!manifest->kernels || !*layouts) return fail_out_of_host_memory();
    for (size_t i = 0; i < count; i++) {
        if (entries[i].execution_model != MODEL_COMPUTE) continue;
        char *name = copy_of(entries[i].name);
        if (!name) return fail_out_of_host_memory();
        manifest->kernels[manifest->kernel_count++].name = name;
    }
    if (manifest->kernel_count == 0)
        return fail(GPU_ERROR_INVALID_IMAGE, "the SPIR-V module has no compute entry point");
    qsort(manifest->kernels, manifest->kernel_count, sizeof *manifest->kernels, compare_kernels);
    for (size_t i = 0; i < manifest->kernel_count; i++)
        TRY(describe_kernel(cross, count == 1, &manifest->kernels[i], *layouts + i));
    return GPU_SUCCESS;
}

static uint64_t look_up(const uint32_t *known, uint32_t bound, uint32_t id) { return id < bound ? known[id] : 0; }

/// A type's size with no padding, a pointer's target's, or a constant's value, from those of earlier ids.
static uint64_t measure(const uint32_t *instruction, const uint32_t *known, uint32_t bound) {
    uint32_t second = spirv_word(instruction, 2), third = spirv_word(instruction, 3);
    uint64_t sum = 0;
    switch (spirv_opcode(instruction)) {
    case OP_TYPE_BOOL: return sizeof(uint32_t);
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT: return second / CHAR_BIT;
    case OP_TYPE_VECTOR:
    case OP_TYPE_MATRIX: return look_up(known, bound, second) * third;
    case OP_TYPE_ARRAY: return look_up(known, bound, second) * look_up(known, bound, third);
    case OP_TYPE_POINTER: return second == STORAGE_WORKGROUP ? look_up(known, bound, third) : sizeof(uint64_t);
    case OP_TYPE_STRUCT:
        for (uint32_t i = 2; i < spirv_length(instruction); i++) sum += look_up(known, bound, instruction[i]);
        return sum;
    default: return third;
    }
}

/// The id of a type or a constant, or else 0.
static uint32_t measured_id(const uint32_t *instruction) {
    uint32_t opcode = spirv_opcode(instruction);
    if (opcode == OP_CONSTANT) return spirv_word(instruction, 2);
    return opcode >= OP_TYPE_BOOL && opcode <= OP_TYPE_POINTER ? spirv_word(instruction, 1) : 0;
}

/// Features belong to the whole module. So does shared memory, which is therefore known only for a lone kernel.
static gpu_status add_needs(const struct spirv *module, struct manifest *manifest) {
    uint32_t bound = module->words[SPIRV_BOUND_WORD], *known = calloc(bound + 1, sizeof *known);
    if (!known) return fail_out_of_host_memory();
    uint64_t features = 0, shared_size = 0;
    bool overlaid = false;
    FOR_EACH_INSTRUCTION(instruction, module) {
        uint32_t opcode = spirv_opcode(instruction), first = spirv_word(instruction, 1), id = measured_id(instruction);
        if (id && id < bound) known[id] = (uint32_t)smaller(measure(instruction, known, bound), UINT32_MAX);
        if (opcode == OP_CAPABILITY) features |= features_of_capability(first);
        overlaid |= opcode == OP_CAPABILITY && first == CAPABILITY_EXPLICIT_LAYOUT;
        if (opcode != OP_VARIABLE || spirv_word(instruction, 3) != STORAGE_WORKGROUP) continue;
        uint64_t size = look_up(known, bound, first);
        shared_size = overlaid ? larger(shared_size, size) : shared_size + size;
    }
    free(known);
    for (size_t i = 0; i < manifest->kernel_count; i++) manifest->kernels[i].features = features;
    if (manifest->kernel_count == 1) manifest->kernels[0].shared_size = (uint32_t)smaller(shared_size, UINT32_MAX);
    return GPU_SUCCESS;
}

gpu_status reflect_kernels(const struct spirv *module, struct manifest *manifest, struct foreign_layout **layouts) {
    struct cross cross = {0};
    *layouts = NULL;
    gpu_status status = cross_open(&cross, module, CROSS_BACKEND_NONE);
    if (status == GPU_SUCCESS) status = list_kernels(&cross, manifest, layouts);
    if (status == GPU_SUCCESS) status = add_needs(module, manifest);
    cross_close(&cross);
    if (status == GPU_SUCCESS) return GPU_SUCCESS;
    manifest_free(manifest);
    *manifest = (struct manifest){0};
    free(*layouts);
    *layouts = NULL;
    return status;
}
