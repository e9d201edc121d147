#include "host/vulkan/modules/foreign.h"

#include <inttypes.h>
#include <stdlib.h>

static gpu_status check_module(const struct adapter *adapter, const struct spirv *module) {
    uint32_t version = module->words[SPIRV_VERSION_WORD];
    uint32_t newest = adapter->properties.apiVersion >= VK_API_VERSION_1_3 ? SPIRV_1_6 : SPIRV_1_5;
    if (version > newest)
        return fail(GPU_ERROR_NO_IMAGE, "the module is SPIR-V %u.%u, and %s takes up to 1.%u", version >> 16,
                    version >> 8 & UINT8_MAX, adapter->properties.deviceName, newest >> 8 & UINT8_MAX);
    FOR_EACH_INSTRUCTION(instruction, module) {
        if (spirv_opcode(instruction) == OP_CAPABILITY)
            TRY(features_check_capability(adapter, spirv_word(instruction, 1)));
    }
    return GPU_SUCCESS;
}

gpu_status foreign_check_device(const struct adapter *adapter, gpu_image code) {
    struct spirv module;
    TRY(spirv_read(code, &module));
    gpu_status status = check_module(adapter, &module);
    free(module.words);
    return status;
}

static gpu_status check_layout(const VkPhysicalDeviceLimits *limits, const struct foreign_layout *layout) {
    if (*layout->refusal) return fail(GPU_ERROR_UNSUPPORTED, "%s", layout->refusal);
    if (layout->push_size > limits->maxPushConstantsSize)
        return fail(GPU_ERROR_UNSUPPORTED, "it has %u bytes of push constants, and the device allows %u",
                    layout->push_size, limits->maxPushConstantsSize);
    if (layout->binding_count > limits->maxPerStageDescriptorStorageBuffers)
        return fail(GPU_ERROR_UNSUPPORTED, "it has %u storage buffers, and the device allows %u", layout->binding_count,
                    limits->maxPerStageDescriptorStorageBuffers);
    return GPU_SUCCESS;
}

gpu_status foreign_open(struct vulkan_context *context, struct vulkan_function *function, struct spirv code) {
    const struct foreign_layout *layout = function->foreign;
    TRY(check_layout(&context->adapter->properties.limits, layout));
    struct compiled_kernel *compiled = function->compiled;
    VkDescriptorSetLayoutBinding bindings[MAX_STORAGE_BINDINGS];
    for (uint32_t i = 0; i < layout->binding_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){layout->bindings[i], VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = layout->binding_count,
                                            .pBindings = bindings};
    if (layout->binding_count) TRY(DEVICE_CALL(context, CreateDescriptorSetLayout, &info, NULL, &compiled->set_layout));
    TRY(pipeline_create_layout(context, compiled->set_layout, layout->push_size, &compiled->shader.layout));
    return pipeline_create_shader(context, code, &compiled->shader);
}

gpu_status foreign_specialize(const struct adapter *adapter, const struct foreign_layout *layout, gpu_dim3 block,
                              struct specialization *specialization) {
    const uint32_t wanted[3] = {block.x, block.y, block.z}, *limit = adapter->properties.limits.maxComputeWorkGroupSize;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t id = layout->block_ids[axis], count = specialization->count, known = 0;
        while (known < count && specialization->ids[known] != id) known++;
        uint32_t fixed = id == NOT_SPECIALIZED ? layout->block[axis]
                         : known < count       ? specialization->values[known]
                                               : 0;
        if (fixed && wanted[axis] != fixed)
            return fail(GPU_ERROR_INVALID_VALUE, "its block's %c is fixed at %u, not %u", 'x' + axis, fixed,
                        wanted[axis]);
        if (wanted[axis] > limit[axis])
            return fail(GPU_ERROR_INVALID_VALUE, "its block's %c of %u exceeds the device's limit of %u", 'x' + axis,
                        wanted[axis], limit[axis]);
        if (fixed) continue;
        specialization->ids[count] = id;
        specialization->values[count] = wanted[axis];
        specialization->count++;
    }
    return GPU_SUCCESS;
}

static gpu_status find_buffer(const struct vulkan_context *context, struct foreign_slice slice,
                              VkDescriptorBufferInfo *buffer) {
    const VkPhysicalDeviceLimits *limits = &context->adapter->properties.limits;
    if (slice.size == 0) return fail(GPU_ERROR_INVALID_VALUE, "Vulkan cannot bind a null or empty buffer");
    if (slice.size > limits->maxStorageBufferRange)
        return fail(GPU_ERROR_INVALID_VALUE, "%" PRIu64 " bytes exceed the device's maxStorageBufferRange of %u",
                    slice.size, limits->maxStorageBufferRange);
    struct location at;
    TRY(memory_locate(context, slice.address, slice.size, &at));
    if (at.offset % limits->minStorageBufferOffsetAlignment != 0)
        return fail(GPU_ERROR_INVALID_VALUE, "a view must start at a multiple of %" PRIu64 " bytes",
                    (uint64_t)limits->minStorageBufferOffsetAlignment);
    *buffer = (VkDescriptorBufferInfo){at.block->buffer, at.offset, slice.size};
    return GPU_SUCCESS;
}

gpu_status foreign_find_buffers(const struct vulkan_context *context, const struct vulkan_function *function,
                                const void *arguments, VkDescriptorBufferInfo *buffers) {
    for (uint32_t i = 0; i < function->foreign->binding_count; i++) {
        struct foreign_slice slice;
        memcpy(&slice, (const char *)arguments + i * sizeof slice, sizeof slice);
        gpu_status status = find_buffer(context, slice, &buffers[i]);
        if (status != GPU_SUCCESS)
            return fail(status, "parameter %u, '%s': %s", i + 1, function->base.kernel->parameters[i].name,
                        gpu_error_message());
    }
    return GPU_SUCCESS;
}

gpu_status foreign_record_arguments(struct vulkan_context *context, struct batch *batch,
                                    const struct vulkan_function *function, const void *arguments,
                                    const VkDescriptorBufferInfo *buffers) {
    const struct foreign_layout *layout = function->foreign;
    const struct compiled_kernel *compiled = function->compiled;
    if (layout->push_size)
        context->vk.CmdPushConstants(batch->commands, compiled->shader.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                     layout->push_size, (const char *)arguments + layout->push_offset);
    if (layout->binding_count == 0) return GPU_SUCCESS;
    VkDescriptorSet set = VK_NULL_HANDLE;
    TRY(batch_allocate_set(context, batch, compiled->set_layout, layout->binding_count, &set));
    VkWriteDescriptorSet writes[MAX_STORAGE_BINDINGS];
    for (uint32_t i = 0; i < layout->binding_count; i++)
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = set,
                                           .dstBinding = layout->bindings[i],
                                           .descriptorCount = 1,
                                           .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                           .pBufferInfo = &buffers[i]};
    context->vk.UpdateDescriptorSets(context->device, layout->binding_count, writes, 0, NULL);
    context->vk.CmdBindDescriptorSets(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, compiled->shader.layout, 0, 1,
                                      &set, 0, NULL);
    return GPU_SUCCESS;
}
