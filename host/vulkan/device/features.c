#include "host/vulkan/device/adapter.h"
#include "host/vulkan/spirv.h"

#define EXTENSION_NAME(constant, name) name,
const char *const extension_names[EXTENSION_COUNT] = {VULKAN_EXTENSIONS(EXTENSION_NAME)};

#define LINK(member, condition, type) chain_if(condition, &features->core, &features->member, DEVICE_TYPE(type))

void features_link(const struct adapter *adapter, struct features *features) {
    const bool *has = adapter->has;
    features->core.sType = DEVICE_TYPE(FEATURES_2);
    features->core.pNext = NULL;
    LINK(v11, true, VULKAN_1_1_FEATURES);
    LINK(v12, true, VULKAN_1_2_FEATURES);
    LINK(atomic_float, has[EXTENSION_ATOMIC_FLOAT], SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    LINK(dot_product, has[EXTENSION_DOT_PRODUCT], SHADER_INTEGER_DOT_PRODUCT_FEATURES);
    LINK(explicit_layout, has[EXTENSION_EXPLICIT_LAYOUT], WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR);
    LINK(maintenance4, has[EXTENSION_MAINTENANCE4], MAINTENANCE_4_FEATURES);
    LINK(subgroup_size, has[EXTENSION_SUBGROUP_SIZE], SUBGROUP_SIZE_CONTROL_FEATURES);
    LINK(uniform_control_flow, has[EXTENSION_UNIFORM_CONTROL_FLOW], SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR);
    LINK(zero_shared, has[EXTENSION_ZERO_SHARED], ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES);
    chain_if(has[EXTENSION_BFLOAT16], &features->core, &features->bfloat16, BFLOAT16_FEATURES_TYPE);
    chain_if(has[EXTENSION_COOPERATIVE_MATRIX], &features->core, &features->matrix, COOPERATIVE_MATRIX_FEATURES_TYPE);
    chain_if(has[EXTENSION_FMA], &features->core, &features->fma, FMA_FEATURES_TYPE);
    chain_if(has[EXTENSION_MAXIMAL_RECONVERGENCE], &features->core, &features->reconvergence,
             MAXIMAL_RECONVERGENCE_FEATURES_TYPE);
}

enum { NO_CAPABILITY = CAPABILITY_MATRIX, REQUIRED = true };

#define FEATURE(group, member, ...) {.offset = offsetof(struct features, group.member), .name = #member, __VA_ARGS__}
static const struct feature {
    size_t offset;
    const char *name;
    uint32_t capability;
    uint32_t bit; ///< A gpu_feature, or 0.
    bool required;
} known[] = {
    FEATURE(core.features, shaderInt64, CAPABILITY_INT64, 0, REQUIRED),
    FEATURE(v12, bufferDeviceAddress, CAPABILITY_BUFFER_ADDRESSES, 0, REQUIRED),
    FEATURE(v12, vulkanMemoryModel, CAPABILITY_MEMORY_MODEL, 0, REQUIRED),
    FEATURE(v12, timelineSemaphore, .required = true),
    FEATURE(v12, hostQueryReset, .required = true),
    FEATURE(core.features, shaderFloat64, CAPABILITY_FLOAT64, GPU_FEATURE_FLOAT64),
    FEATURE(core.features, shaderInt16, CAPABILITY_INT16, GPU_FEATURE_INT16),
    FEATURE(v12, shaderFloat16, CAPABILITY_FLOAT16, GPU_FEATURE_FLOAT16),
    FEATURE(v12, shaderInt8, CAPABILITY_INT8, GPU_FEATURE_INT8),
    FEATURE(v12, shaderBufferInt64Atomics, CAPABILITY_INT64_ATOMICS, GPU_FEATURE_INT64_ATOMICS),
    FEATURE(v11, storageBuffer16BitAccess, CAPABILITY_STORAGE16),
    FEATURE(v11, uniformAndStorageBuffer16BitAccess, CAPABILITY_UNIFORM16),
    FEATURE(v11, storagePushConstant16, CAPABILITY_PUSH16),
    FEATURE(v11, variablePointersStorageBuffer, CAPABILITY_VARIABLE_BUFFER_POINTERS),
    FEATURE(v11, variablePointers, CAPABILITY_VARIABLE_POINTERS),
    FEATURE(v12, storageBuffer8BitAccess, CAPABILITY_STORAGE8),
    FEATURE(v12, uniformAndStorageBuffer8BitAccess, CAPABILITY_UNIFORM8),
    FEATURE(v12, storagePushConstant8, CAPABILITY_PUSH8),
    FEATURE(v12, vulkanMemoryModelDeviceScope, CAPABILITY_DEVICE_SCOPE),
    FEATURE(v12, vulkanMemoryModelAvailabilityVisibilityChains, NO_CAPABILITY),
    FEATURE(v12, shaderSharedInt64Atomics, NO_CAPABILITY),
    FEATURE(v12, scalarBlockLayout, NO_CAPABILITY),
    FEATURE(v12, shaderSubgroupExtendedTypes, NO_CAPABILITY),
    FEATURE(v12, subgroupBroadcastDynamicId, NO_CAPABILITY),
    FEATURE(atomic_float, shaderBufferFloat32AtomicAdd, CAPABILITY_ATOMIC_ADD32),
    FEATURE(atomic_float, shaderBufferFloat64AtomicAdd, CAPABILITY_ATOMIC_ADD64),
    FEATURE(atomic_float, shaderBufferFloat32Atomics, NO_CAPABILITY),
    FEATURE(atomic_float, shaderBufferFloat64Atomics, NO_CAPABILITY),
    FEATURE(atomic_float, shaderSharedFloat32AtomicAdd, NO_CAPABILITY),
    FEATURE(atomic_float, shaderSharedFloat64AtomicAdd, NO_CAPABILITY),
    FEATURE(atomic_float, shaderSharedFloat32Atomics, NO_CAPABILITY),
    FEATURE(atomic_float, shaderSharedFloat64Atomics, NO_CAPABILITY),
    FEATURE(explicit_layout, workgroupMemoryExplicitLayout, CAPABILITY_EXPLICIT_LAYOUT),
    FEATURE(explicit_layout, workgroupMemoryExplicitLayout8BitAccess, CAPABILITY_EXPLICIT_LAYOUT8),
    FEATURE(explicit_layout, workgroupMemoryExplicitLayout16BitAccess, CAPABILITY_EXPLICIT_LAYOUT16),
    FEATURE(explicit_layout, workgroupMemoryExplicitLayoutScalarBlockLayout, NO_CAPABILITY),
    FEATURE(bfloat16, shaderBFloat16Type, NO_CAPABILITY),
    FEATURE(bfloat16, shaderBFloat16CooperativeMatrix, NO_CAPABILITY),
    FEATURE(matrix, cooperativeMatrix, NO_CAPABILITY),
    FEATURE(dot_product, shaderIntegerDotProduct, CAPABILITY_DOT_PRODUCT),
    FEATURE(fma, shaderFmaFloat32, CAPABILITY_FMA),
    FEATURE(fma, shaderFmaFloat64, NO_CAPABILITY),
    FEATURE(maintenance4, maintenance4, NO_CAPABILITY),
    FEATURE(reconvergence, shaderMaximalReconvergence, NO_CAPABILITY),
    FEATURE(subgroup_size, subgroupSizeControl, NO_CAPABILITY),
    FEATURE(subgroup_size, computeFullSubgroups, NO_CAPABILITY),
    FEATURE(uniform_control_flow, shaderSubgroupUniformControlFlow, NO_CAPABILITY),
    FEATURE(zero_shared, shaderZeroInitializeWorkgroupMemory, NO_CAPABILITY),
};

#define FOR_EACH_FEATURE(feature) \
    for (const struct feature *feature = known; feature < known + COUNT_OF(known); feature++)

static VkBool32 offers(const struct adapter *adapter, const struct feature *feature) {
    return *(const VkBool32 *)((const char *)&adapter->features + feature->offset);
}

void features_choose(const struct adapter *adapter, struct features *chosen) {
    *chosen = (struct features){0};
    features_link(adapter, chosen);
    FOR_EACH_FEATURE(feature) * (VkBool32 *)((char *)chosen + feature->offset) = offers(adapter, feature);
}

const char *features_missing(const struct adapter *adapter) {
    FOR_EACH_FEATURE(feature) {
        if (feature->required && !offers(adapter, feature)) return feature->name;
    }
    return NULL;
}

/// The subgroup capabilities are numbered in the order of their VkSubgroupFeatureFlagBits.
static bool has_subgroup_capability(const struct adapter *adapter, uint32_t capability) {
    return adapter->properties11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT &&
           adapter->properties11.subgroupSupportedOperations >> (capability - CAPABILITY_SUBGROUP) & 1;
}

uint64_t features_offered(const struct adapter *adapter) {
    uint64_t bits = 0;
    FOR_EACH_FEATURE(feature) bits |= offers(adapter, feature) ? feature->bit : 0;
    if (adapter->features.v12.shaderSharedInt64Atomics &&
        adapter->features.explicit_layout.workgroupMemoryExplicitLayout)
        bits |= GPU_FEATURE_SHARED_INT64_ATOMICS;
    if (has_subgroup_capability(adapter, CAPABILITY_BALLOT) && has_subgroup_capability(adapter, CAPABILITY_SHUFFLE))
        bits |= GPU_FEATURE_WARP_OPERATIONS;
    return bits;
}

static gpu_status fail_without(const struct adapter *adapter, const char *feature) {
    return fail(GPU_ERROR_NO_IMAGE, "the module needs %s, which %s lacks", feature, adapter->properties.deviceName);
}

uint64_t features_of_capability(uint32_t capability) {
    FOR_EACH_FEATURE(feature) {
        if (feature->capability == capability) return feature->bit;
    }
    return 0;
}

gpu_status features_check_capability(const struct adapter *adapter, uint32_t capability) {
    if (capability == CAPABILITY_MATRIX || capability == CAPABILITY_SHADER) return GPU_SUCCESS;
    if (capability >= CAPABILITY_DOT_INPUT && capability < CAPABILITY_DOT_PRODUCT) capability = CAPABILITY_DOT_PRODUCT;
    FOR_EACH_FEATURE(feature) {
        if (feature->capability != capability) continue;
        return feature->bit || offers(adapter, feature) ? GPU_SUCCESS : fail_without(adapter, feature->name);
    }
    if (capability >= CAPABILITY_SUBGROUP && capability <= CAPABILITY_QUAD)
        return has_subgroup_capability(adapter, capability) ? GPU_SUCCESS
                                                            : fail_without(adapter, "a class of subgroup operations");
    if (capability >= CAPABILITY_DENORM_PRESERVE && capability <= CAPABILITY_ROUND_TO_ZERO) return GPU_SUCCESS;
    return fail(GPU_ERROR_NO_IMAGE, "the module needs SPIR-V capability %u, which cgpu does not enable", capability);
}
