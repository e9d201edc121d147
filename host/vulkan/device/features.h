// The optional parts of Vulkan that kernels can use, and which SPIR-V capability needs which.
#pragma once

#include "host/vulkan/api.h"

/// X(constant, name). Each one that a device offers is enabled.
#define VULKAN_EXTENSIONS(X)                                                         \
    X(EXTENSION_AMD_CORES, "VK_AMD_shader_core_properties")                          \
    X(EXTENSION_ATOMIC_FLOAT, "VK_EXT_shader_atomic_float")                          \
    X(EXTENSION_BFLOAT16, "VK_KHR_shader_bfloat16")                                  \
    X(EXTENSION_COOPERATIVE_MATRIX, "VK_KHR_cooperative_matrix")                     \
    X(EXTENSION_DOT_PRODUCT, "VK_KHR_shader_integer_dot_product")                    \
    X(EXTENSION_EXPLICIT_LAYOUT, "VK_KHR_workgroup_memory_explicit_layout")          \
    X(EXTENSION_FMA, "VK_KHR_shader_fma")                                            \
    X(EXTENSION_MAINTENANCE4, "VK_KHR_maintenance4")                                 \
    X(EXTENSION_MAXIMAL_RECONVERGENCE, "VK_KHR_shader_maximal_reconvergence")        \
    X(EXTENSION_MEMORY_BUDGET, "VK_EXT_memory_budget")                               \
    X(EXTENSION_NON_SEMANTIC_INFO, "VK_KHR_shader_non_semantic_info")                \
    X(EXTENSION_NVIDIA_CORES, "VK_NV_shader_sm_builtins")                            \
    X(EXTENSION_PCI_BUS, "VK_EXT_pci_bus_info")                                      \
    X(EXTENSION_PORTABILITY, "VK_KHR_portability_subset")                            \
    X(EXTENSION_SUBGROUP_SIZE, "VK_EXT_subgroup_size_control")                       \
    X(EXTENSION_UNIFORM_CONTROL_FLOW, "VK_KHR_shader_subgroup_uniform_control_flow") \
    X(EXTENSION_ZERO_SHARED, "VK_KHR_zero_initialize_workgroup_memory")

#define EXTENSION_CONSTANT(constant, name) constant,
enum extension { VULKAN_EXTENSIONS(EXTENSION_CONSTANT) EXTENSION_COUNT };
extern const char *const extension_names[EXTENSION_COUNT];

// Some extensions are newer than the oldest headers that build cgpu.
#define BFLOAT16_VERSION VK_MAKE_API_VERSION(0, 1, 4, 311)
#define BFLOAT16_FEATURES_TYPE 1000141000
struct bfloat16_features {
    VkStructureType sType;
    void *pNext;
    VkBool32 shaderBFloat16Type, shaderBFloat16DotProduct, shaderBFloat16CooperativeMatrix;
};

#define COOPERATIVE_MATRIX_VERSION VK_MAKE_API_VERSION(0, 1, 3, 255)
#define COOPERATIVE_MATRIX_FEATURES_TYPE 1000506000
struct cooperative_matrix_features {
    VkStructureType sType;
    void *pNext;
    VkBool32 cooperativeMatrix, cooperativeMatrixRobustBufferAccess;
};

#define FMA_VERSION VK_MAKE_API_VERSION(0, 1, 4, 329)
#define FMA_FEATURES_TYPE 1000579000
struct fma_features {
    VkStructureType sType;
    void *pNext;
    VkBool32 shaderFmaFloat16, shaderFmaFloat32, shaderFmaFloat64;
};

#define MAXIMAL_RECONVERGENCE_VERSION VK_MAKE_API_VERSION(0, 1, 3, 276)
#define MAXIMAL_RECONVERGENCE_FEATURES_TYPE 1000434000
struct maximal_reconvergence_features {
    VkStructureType sType;
    void *pNext;
    VkBool32 shaderMaximalReconvergence;
};

struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    struct bfloat16_features bfloat16;
    struct cooperative_matrix_features matrix;
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot_product;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR explicit_layout;
    struct fma_features fma;
    VkPhysicalDeviceMaintenance4Features maintenance4;
    struct maximal_reconvergence_features reconvergence;
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroup_size;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_control_flow;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zero_shared;
};

struct adapter;

/// Sets the structs' types, and chains those that the adapter knows to `features->core`.
void features_link(const struct adapter *adapter, struct features *features);
/// Of the adapter's features, those that compute work can use. The others may slow a device down.
void features_choose(const struct adapter *adapter, struct features *chosen);
/// The name of a feature that every kernel needs and the adapter lacks, or NULL.
const char *features_missing(const struct adapter *adapter);
/// The gpu_feature bits that the adapter offers.
uint64_t features_offered(const struct adapter *adapter);

/// The gpu_feature behind a SPIR-V capability, or 0.
uint64_t features_of_capability(uint32_t capability);
/// Fails with GPU_ERROR_NO_IMAGE unless the adapter has the capability. Those with a gpu_feature are the front end's.
gpu_status features_check_capability(const struct adapter *adapter, uint32_t capability);
