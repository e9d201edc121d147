#include "host/vulkan/pipelines/pipeline.h"

#include "host/vulkan/device/headroom.h"
#include "host/vulkan/pipelines/cache.h"

gpu_status pipeline_create_layout(struct vulkan_context *context, VkDescriptorSetLayout set, uint32_t push_size,
                                  VkPipelineLayout *layout) {
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = set != VK_NULL_HANDLE,
                                       .pSetLayouts = &set,
                                       .pushConstantRangeCount = push_size > 0,
                                       .pPushConstantRanges = &range};
    return DEVICE_CALL(context, CreatePipelineLayout, &info, NULL, layout);
}

gpu_status pipeline_create_shader(struct vulkan_context *context, struct spirv code, struct shader *shader) {
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code.count * sizeof *code.words,
                                     .pCode = code.words};
    shader->code_size = info.codeSize;
    shader->key = cache_key(context->adapter, code.words, info.codeSize);
    shader->key = hash_bytes(shader->key, shader->entry_point, strlen(shader->entry_point));
    return DEVICE_CALL(context, CreateShaderModule, &info, NULL, &shader->handle);
}

static VkPipelineShaderStageCreateFlags subgroup_flags(const struct adapter *adapter, uint32_t threads, bool varies) {
    const VkPhysicalDeviceSubgroupSizeControlFeatures *control = &adapter->features.subgroup_size;
    if (threads == 0) return 0;
    // Only with this flag does a driver whose width varies tell a kernel the true one.
    if (varies)
        return control->subgroupSizeControl ? VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT : 0;
    bool full = control->computeFullSubgroups && threads % adapter->subgroup_size == 0;
    return full ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0;
}

static gpu_status compile(struct vulkan_context *context, const struct shader *shader,
                          const struct specialization *specialization, VkPipelineCache cache, VkPipeline *pipeline) {
    const struct adapter *adapter = context->adapter;
    VkSpecializationMapEntry entries[SPIRV_CONSTANT_COUNT];
    for (uint32_t i = 0; i < specialization->count; i++)
        entries[i] =
            (VkSpecializationMapEntry){specialization->ids[i], i * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    VkSpecializationInfo constants = {specialization->count, entries, sizeof specialization->values,
                                      specialization->values};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = adapter->subgroup_size};
    bool varies = adapter->subgroup_size_varies || specialization->width_varies;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = specialization->threads && adapter->requires_subgroup_size && !varies ? &width : NULL,
                  .flags = subgroup_flags(adapter, specialization->threads, varies),
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader->handle,
                  .pName = shader->entry_point,
                  .pSpecializationInfo = specialization->count ? &constants : NULL},
        .layout = shader->layout,
        .basePipelineIndex = -1};
    return DEVICE_CALL(context, CreateComputePipelines, cache, 1, &info, NULL, pipeline);
}

static void save(struct vulkan_context *context, VkPipelineCache cache, uint64_t key, size_t size_before) {
    struct text data = {0};
    size_t size = 0;
    if (context->vk.GetPipelineCacheData(context->device, cache, &size, NULL) == VK_SUCCESS && size != size_before &&
        size <= CACHE_MAX_ENTRY_SIZE && text_reserve(&data, size) &&
        context->vk.GetPipelineCacheData(context->device, cache, &size, data.data) == VK_SUCCESS)
        cache_write("pipeline", key, data.data, size);
    text_free(&data);
}

gpu_status pipeline_create(struct vulkan_context *context, const struct shader *shader,
                           const struct specialization *specialization, VkPipeline *pipeline) {
    TRY(headroom_for_pipeline(shader->code_size));
    uint64_t key = hash_bytes(shader->key, specialization, sizeof *specialization);
    struct text entry = {0};
    cache_read("pipeline", key, &entry);
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                      .initialDataSize = entry.length,
                                      .pInitialData = entry.data};
    VkPipelineCache cache = VK_NULL_HANDLE;
    if (context->vk.CreatePipelineCache(context->device, &info, NULL, &cache) != VK_SUCCESS) cache = VK_NULL_HANDLE;
    gpu_status status = compile(context, shader, specialization, cache, pipeline);
    if (status == GPU_SUCCESS && cache) save(context, cache, key, entry.length);
    context->vk.DestroyPipelineCache(context->device, cache, NULL);
    text_free(&entry);
    return status;
}
