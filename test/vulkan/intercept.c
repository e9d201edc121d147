#include "test/vulkan/intercept.h"

#include "common/spirv_interface.h"
#include "host/os.h"
#include "host/vulkan/spirv.h"
#include "test/vulkan/lazy_queues.h"

#include <stdio.h>

enum { LEAST_PUSH_BYTES = 128, LEAST_ALLOCATIONS = 4096 };

struct forced forced;
struct observed observed;

// The loader's own entry points, which serve every instance and device.
static struct {
    VULKAN_INSTANCE_FUNCTIONS(VULKAN_MEMBER)
    VULKAN_DEVICE_FUNCTIONS(VULKAN_MEMBER)
    VULKAN_MEMBER(CreateInstance)
    VULKAN_MEMBER(GetInstanceProcAddr)
    PFN_vkVoidFunction list_matrices; ///< The loader does not export it, so this is the latest instance's.
} real;

static bool fails_now(const char *call) {
    if (atomic_fetch_sub(&forced.failing_call, 1) != 1) return false;
    observed.failed_call = call;
    return true;
}

// Physical devices

static VkPhysicalDevice best_real_device;
static uint32_t real_memory_types[FAKE_TYPE_COUNT];

static const struct fake_device *fake_of(VkPhysicalDevice handle) {
    return forced.devices ? (const struct fake_device *)handle : NULL;
}

static VkPhysicalDevice real_of(VkPhysicalDevice handle) { return forced.devices ? best_real_device : handle; }

static void *find_in_chain(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type) link = link->pNext;
    return (void *)link;
}

static VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t *count, VkPhysicalDevice *handles) {
    if (fails_now("vkEnumeratePhysicalDevices")) return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = real.EnumeratePhysicalDevices(instance, count, handles);
    if (!forced.devices) return result;
    uint32_t newest = 0;
    for (uint32_t i = 0; i < *count; i++) {
        VkPhysicalDeviceProperties properties;
        real.GetPhysicalDeviceProperties(handles[i], &properties);
        if (properties.apiVersion > newest) best_real_device = handles[i];
        newest = (uint32_t)larger(newest, properties.apiVersion);
    }
    *count = forced.device_count;
    for (uint32_t i = 0; i < *count; i++) handles[i] = (VkPhysicalDevice)&forced.devices[i];
    return result;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice handle, VkPhysicalDeviceProperties *properties) {
    real.GetPhysicalDeviceProperties(real_of(handle), properties);
    if (forced.discrete) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (forced.vendor) properties->vendorID = forced.vendor;
    if (forced.group_count[0])
        memcpy(properties->limits.maxComputeWorkGroupCount, forced.group_count, sizeof forced.group_count);
    if (forced.small_limits) {
        properties->limits.maxPushConstantsSize = LEAST_PUSH_BYTES;
        properties->limits.maxMemoryAllocationCount = LEAST_ALLOCATIONS;
    }
    const struct fake_device *fake = fake_of(handle);
    if (!fake) return;
    snprintf(properties->deviceName, sizeof properties->deviceName, "%s", fake->name);
    properties->deviceType = fake->type;
    if (fake->version) properties->apiVersion = fake->version;
}

static void fake_subgroups(VkPhysicalDeviceVulkan11Properties *v11,
                           VkPhysicalDeviceSubgroupSizeControlProperties *control) {
    v11->subgroupSize = forced.subgroups.usual;
    if (!control) return;
    control->minSubgroupSize = forced.subgroups.least;
    control->maxSubgroupSize = forced.subgroups.greatest;
    control->maxComputeWorkgroupSubgroups = forced.subgroups.most_in_block;
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2 *all) {
    VkPhysicalDeviceVulkan11Properties *v11 = find_in_chain(all, DEVICE_TYPE(VULKAN_1_1_PROPERTIES));
    VkPhysicalDeviceVulkan12Properties *v12 = find_in_chain(all, DEVICE_TYPE(VULKAN_1_2_PROPERTIES));
    VkPhysicalDevicePCIBusInfoPropertiesEXT *bus = find_in_chain(all, DEVICE_TYPE(PCI_BUS_INFO_PROPERTIES_EXT));
    real.GetPhysicalDeviceProperties2(real_of(handle), all);
    if (forced.wrong_subgroup_size)
        v11->subgroupSize = v11->subgroupSize <= 16 ? 4 * v11->subgroupSize : v11->subgroupSize / 2;
    if (forced.subgroups.usual) fake_subgroups(v11, find_in_chain(all, DEVICE_TYPE(SUBGROUP_SIZE_CONTROL_PROPERTIES)));
    const struct fake_device *fake = fake_of(handle);
    if (!fake) return;
    memset(v11->deviceUUID, fake->uuid, VK_UUID_SIZE);
    v12->driverID = fake->driver;
    if (bus) bus->pciBus = fake->pci_bus;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice handle, const char *layer, uint32_t *count,
                                                   VkExtensionProperties *extensions) {
    if (fails_now("vkEnumerateDeviceExtensionProperties")) return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = real.EnumerateDeviceExtensionProperties(real_of(handle), layer, count, extensions);
    if (!extensions) return result;
    for (VkExtensionProperties *extension = extensions; extension < extensions + *count; extension++) {
        char *name = extension->extensionName;
        if (forced.no_optional_features || (forced.devices && strstr(name, "pci_bus_info")) ||
            (forced.hidden_extension && strcmp(name, forced.hidden_extension) == 0) ||
            (forced.no_subgroup_control && strstr(name, "subgroup_size_control")))
            *name = '\0';
    }
    if (forced.devices && fake_of(handle)->pci_bus)
        *extensions = (VkExtensionProperties){VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, 1};
    return result;
}

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *all) {
    VkPhysicalDeviceVulkan11Features *v11 = find_in_chain(all, DEVICE_TYPE(VULKAN_1_1_FEATURES));
    VkPhysicalDeviceVulkan12Features *v12 = find_in_chain(all, DEVICE_TYPE(VULKAN_1_2_FEATURES));
    real.GetPhysicalDeviceFeatures2(real_of(handle), all);
    if (forced.no_optional_features) {
        all->features = (VkPhysicalDeviceFeatures){.shaderInt64 = true};
        *v11 = (VkPhysicalDeviceVulkan11Features){.sType = v11->sType, .pNext = v11->pNext};
        *v12 = (VkPhysicalDeviceVulkan12Features){.sType = v12->sType,
                                                  .pNext = v12->pNext,
                                                  .hostQueryReset = true,
                                                  .timelineSemaphore = true,
                                                  .bufferDeviceAddress = true,
                                                  .vulkanMemoryModel = true};
    }
    if (forced.no_float64) all->features.shaderFloat64 = false;
    if (forced.no_buffer_addresses) v12->bufferDeviceAddress = false;
}

static uint32_t first_type_with(const VkPhysicalDeviceMemoryProperties *memory, VkMemoryPropertyFlags flags) {
    uint32_t type = 0;
    while ((memory->memoryTypes[type].propertyFlags & flags) != flags) type++;
    return type;
}

static void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice handle, VkPhysicalDeviceMemoryProperties2 *all) {
    real.GetPhysicalDeviceMemoryProperties2(real_of(handle), all);
    if (!forced.fake_memory_types) return;
    const VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags flags[] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, mappable,
                                           VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT};
    const VkPhysicalDeviceMemoryProperties actual = all->memoryProperties;
    all->memoryProperties.memoryTypeCount = FAKE_TYPE_COUNT;
    for (uint32_t i = 0; i < FAKE_TYPE_COUNT; i++) {
        real_memory_types[i] = first_type_with(&actual, i == FAKE_LOCAL ? flags[i] : mappable);
        all->memoryProperties.memoryTypes[i] =
            (VkMemoryType){flags[i], actual.memoryTypes[real_memory_types[i]].heapIndex};
    }
    if (!forced.local_heap_size) return;
    VkPhysicalDeviceMemoryProperties *memory = &all->memoryProperties;
    for (uint32_t i = 0; i < memory->memoryHeapCount; i++) memory->memoryHeaps[i].flags = 0;
    memory->memoryTypes[FAKE_LOCAL].heapIndex = memory->memoryHeapCount;
    memory->memoryHeaps[memory->memoryHeapCount++] =
        (VkMemoryHeap){forced.local_heap_size, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
}

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice handle, uint32_t *count,
                                                   VkQueueFamilyProperties *families) {
    real.GetPhysicalDeviceQueueFamilyProperties(real_of(handle), count, families);
    for (uint32_t i = 0; forced.no_timestamps && i < *count; i++) families[i].timestampValidBits = 0;
}

// Calls that can fail, and those that undo them

#define PARAMETERS_1(A) (A a)
#define PARAMETERS_2(A, B) (A a, B b)
#define PARAMETERS_3(A, B, C) (A a, B b, C c)
#define PARAMETERS_4(A, B, C, D) (A a, B b, C c, D d)
#define PARAMETERS_5(A, B, C, D, E) (A a, B b, C c, D d, E e)
#define PARAMETERS_6(A, B, C, D, E, F) (A a, B b, C c, D d, E e, F f)
#define PARAMETERS_8(A, B, C, D, E, F, G, H) (A a, B b, C c, D d, E e, F f, G g, H h)
#define ARGUMENTS_1 (a)
#define ARGUMENTS_2 (a, b)
#define ARGUMENTS_3 (a, b, c)
#define ARGUMENTS_4 (a, b, c, d)
#define ARGUMENTS_5 (a, b, c, d, e)
#define ARGUMENTS_6 (a, b, c, d, e, f)
#define ARGUMENTS_8 (a, b, c, d, e, f, g, h)
#define CALLBACKS const VkAllocationCallbacks *

/// X(name, what to do first, how many objects it makes, count of parameters, their types)
#define CREATE(X, object, before) \
    X(Create##object, before, 1, 4, VkDevice, const Vk##object##CreateInfo *, CALLBACKS, Vk##object *)
#define FALLIBLE_CALLS(X)                                                                                            \
    CREATE(X, Buffer, )                                                                                              \
    CREATE(X, CommandPool, )                                                                                         \
    CREATE(X, DescriptorPool, )                                                                                      \
    CREATE(X, DescriptorSetLayout, )                                                                                 \
    CREATE(X, Fence, )                                                                                               \
    CREATE(X, PipelineCache, observed.warm_caches += b->initialDataSize > 0)                                         \
    CREATE(X, PipelineLayout, check_layout(b))                                                                       \
    CREATE(X, QueryPool, )                                                                                           \
    CREATE(X, Semaphore, )                                                                                           \
    CREATE(X, ShaderModule, note_capabilities(b))                                                                    \
    X(CreateInstance, , 1, 3, const VkInstanceCreateInfo *, CALLBACKS, VkInstance *)                                 \
    X(CreateDevice, a = real_of(a), 1, 4, VkPhysicalDevice, const VkDeviceCreateInfo *, CALLBACKS, VkDevice *)       \
    X(CreateComputePipelines, if (!accept_pipeline(d)) return VK_ERROR_UNKNOWN, 1, 6, VkDevice, VkPipelineCache,     \
      uint32_t, const VkComputePipelineCreateInfo *, CALLBACKS, VkPipeline *)                                        \
    X(AllocateCommandBuffers, , 0, 3, VkDevice, const VkCommandBufferAllocateInfo *, VkCommandBuffer *)              \
    X(AllocateDescriptorSets, , 0, 3, VkDevice, const VkDescriptorSetAllocateInfo *, VkDescriptorSet *)              \
    X(BeginCommandBuffer, , 0, 2, VkCommandBuffer, const VkCommandBufferBeginInfo *)                                 \
    X(BindBufferMemory, , 0, 4, VkDevice, VkBuffer, VkDeviceMemory, VkDeviceSize)                                    \
    X(EndCommandBuffer, , 0, 1, VkCommandBuffer)                                                                     \
    X(FlushMappedMemoryRanges, observed.flushes++, 0, 3, VkDevice, uint32_t, const VkMappedMemoryRange *)            \
    X(InvalidateMappedMemoryRanges, observed.invalidations++, 0, 3, VkDevice, uint32_t, const VkMappedMemoryRange *) \
    X(GetPipelineCacheData, , 0, 4, VkDevice, VkPipelineCache, size_t *, void *)                                     \
    X(GetQueryPoolResults, , 0, 8, VkDevice, VkQueryPool, uint32_t, uint32_t, size_t, void *, VkDeviceSize, VkFlags) \
    X(GetSemaphoreCounterValue, IF_LOST, 0, 3, VkDevice, VkSemaphore, uint64_t *)                                    \
    X(GetFenceStatus, IF_LOST, 0, 2, VkDevice, VkFence)                                                              \
    X(WaitForFences, IF_LOST, 0, 5, VkDevice, uint32_t, const VkFence *, VkBool32, uint64_t)                         \
    X(MapMemory, , 0, 6, VkDevice, VkDeviceMemory, VkDeviceSize, VkDeviceSize, VkFlags, void **)                     \
    X(QueueSubmit, IF_LOST; note_submit(), 0, 4, VkQueue, uint32_t, const VkSubmitInfo *, VkFence)                   \
    X(ResetCommandPool, , 0, 3, VkDevice, VkCommandPool, VkFlags)                                                    \
    X(WaitSemaphores, IF_LOST; stall();                                                                              \
      if (times_out(&c)) return VK_TIMEOUT, 0, 3, VkDevice, const VkSemaphoreWaitInfo *, uint64_t)

#define IF_LOST \
    if (forced.lost && (!forced.only_witness || strcmp(forced.only_witness, __func__) == 0)) return VK_ERROR_DEVICE_LOST

#define DESTROYED_OBJECTS(X) \
    X(Buffer)                \
    X(CommandPool)           \
    X(DescriptorPool)        \
    X(Fence)                 \
    X(DescriptorSetLayout) X(Pipeline) X(PipelineCache) X(PipelineLayout) X(QueryPool) X(Semaphore) X(ShaderModule)

static atomic_long unsubmitted_dispatches;

static void note_submit(void) {
    long dispatches = atomic_exchange(&unsubmitted_dispatches, 0);
    if (dispatches > observed.largest_submit) observed.largest_submit = dispatches;
    observed.submits++;
}

static void stall(void) {
    observed.waits++;
    while (forced.stalled) os_sleep(0.001);
}

/// Other waits are made long, so that the calls which tests count do not depend on the machine's speed.
static bool times_out(uint64_t *nanoseconds) {
    if (forced.lost && *nanoseconds == UINT64_MAX) ck_abort_msg("this wait would never end");
    *nanoseconds = larger(*nanoseconds, UINT64_C(100000000000));
    if (forced.timeouts == 0) return forced.lost;
    forced.timeouts--;
    return true;
}

static bool accept_pipeline(const VkComputePipelineCreateInfo *info) {
    observed.pipelines++;
    if (find_in_chain(info->stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO))
        observed.pinned_pipelines++;
    const VkSpecializationInfo *constants = info->stage.pSpecializationInfo;
    if (forced.as_nvk && constants) ((uint32_t *)constants->pData)[SPIRV_CONSTANT_NVK] = 1;
    return !forced.largest_stack || !constants ||
           ((const uint32_t *)constants->pData)[SPIRV_CONSTANT_STACK_BYTES] <= forced.largest_stack;
}

static void note_capabilities(const VkShaderModuleCreateInfo *info) {
    struct spirv code = {(uint32_t *)info->pCode, info->codeSize / sizeof(uint32_t)};
    FOR_EACH_INSTRUCTION(instruction, &code) {
        if (spirv_opcode(instruction) == OP_CAPABILITY && instruction[1] < COUNT_OF(observed.capabilities))
            observed.capabilities[instruction[1]] = true;
        if (spirv_opcode(instruction) == OP_EXECUTION_MODE && instruction[2] < COUNT_OF(observed.execution_modes))
            observed.execution_modes[instruction[2]] = true;
    }
}

static void check_layout(const VkPipelineLayoutCreateInfo *info) {
    if (forced.small_limits && info->pushConstantRangeCount)
        ck_assert_uint_le(info->pPushConstantRanges->size, LEAST_PUSH_BYTES);
}

#define DEFINE_FALLIBLE(name, before, objects, count, ...)             \
    static VkResult name PARAMETERS_##count(__VA_ARGS__) {             \
        if (fails_now("vk" #name)) return VK_ERROR_OUT_OF_HOST_MEMORY; \
        before;                                                        \
        VkResult result = real.name ARGUMENTS_##count;                 \
        if (result == VK_SUCCESS) observed.live_objects += (objects);  \
        return result;                                                 \
    }
FALLIBLE_CALLS(DEFINE_FALLIBLE)

#define DEFINE_DESTROY(object)                                                             \
    static void Destroy##object(VkDevice device, Vk##object handle, CALLBACKS callbacks) { \
        observed.live_objects -= handle != VK_NULL_HANDLE;                                 \
        real.Destroy##object(device, handle, callbacks);                                   \
    }
DESTROYED_OBJECTS(DEFINE_DESTROY)

static void DestroyDevice(VkDevice device, CALLBACKS callbacks) {
    observed.live_objects--;
    real.DestroyDevice(device, callbacks);
}

static void DestroyInstance(VkInstance instance, CALLBACKS callbacks) {
    observed.live_objects--;
    real.DestroyInstance(instance, callbacks);
}

// Memory

static void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs) {
    real.GetBufferMemoryRequirements(device, buffer, needs);
    if (forced.fake_memory_types) needs->memoryTypeBits = (1 << FAKE_TYPE_COUNT) - 1;
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *given, CALLBACKS callbacks,
                               VkDeviceMemory *memory) {
    if (fails_now("vkAllocateMemory")) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (forced.largest_allocation && given->allocationSize > forced.largest_allocation)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (forced.small_limits && observed.live_allocations >= LEAST_ALLOCATIONS) return VK_ERROR_TOO_MANY_OBJECTS;
    VkMemoryAllocateInfo info = *given;
    static uint64_t local_heap_used;
    if (forced.local_heap_size && info.memoryTypeIndex == FAKE_LOCAL) {
        if (local_heap_used + info.allocationSize > forced.local_heap_size) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        local_heap_used += info.allocationSize;
    }
    observed.last_memory_type = info.memoryTypeIndex;
    if (forced.fake_memory_types) info.memoryTypeIndex = real_memory_types[info.memoryTypeIndex];
    VkResult result = real.AllocateMemory(device, &info, callbacks, memory);
    observed.live_allocations += result == VK_SUCCESS;
    return result;
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory, CALLBACKS callbacks) {
    observed.live_allocations -= memory != VK_NULL_HANDLE;
    real.FreeMemory(device, memory, callbacks);
}

// Commands

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t *limit = forced.group_count;
    if (limit[0] && (x > limit[0] || y > limit[1] || z > limit[2])) ck_abort_msg("a dispatch of %u x %u x %u", x, y, z);
    observed.dispatches++;
    unsubmitted_dispatches++;
    if (!forced.only_single_blocks || (x | y | z) == 1) real.CmdDispatch(commands, x, y, z);
}

static void CmdPipelineBarrier(VkCommandBuffer commands, VkFlags before, VkFlags after, VkFlags flags, uint32_t count,
                               const VkMemoryBarrier *barriers, uint32_t buffer_count,
                               const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                               const VkImageMemoryBarrier *images) {
    if (forced.no_barriers) return;
    real.CmdPipelineBarrier(commands, before, after, flags, count, barriers, buffer_count, buffers, image_count,
                            images);
}

// Finding functions

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name);

// The second cast checks each function's type.
#define HOOK(name) {"vk" #name, (PFN_vkVoidFunction)(PFN_vk##name){name}},
#define HOOK_FALLIBLE(name, ...) HOOK(name)
#define HOOK_DESTROY(object) HOOK(Destroy##object)
// clang-format off
#define OTHER_CALLS(X) \
    X(AllocateMemory) X(CmdDispatch) X(CmdPipelineBarrier) X(DestroyDevice) X(DestroyInstance) \
    X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) X(FreeMemory) \
    X(GetBufferMemoryRequirements) X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) \
    X(GetPhysicalDeviceMemoryProperties2) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceQueueFamilyProperties)
// clang-format on

static PFN_vkVoidFunction hook_or(PFN_vkVoidFunction original, const char *name) {
    const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {FALLIBLE_CALLS(HOOK_FALLIBLE) DESTROYED_OBJECTS(HOOK_DESTROY) OTHER_CALLS(HOOK)};
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (strcmp(hooks[i].name, name) == 0) original = hooks[i].function;
    return forced.lazy_queues ? lazy_queues_hook(original, name) : original;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    return hook_or(real.GetDeviceProcAddr(device, name), name);
}

static VkResult list_matrices(VkPhysicalDevice handle, uint32_t *count, struct matrix_properties *properties) {
    return ((__typeof__(&list_matrices))real.list_matrices)(real_of(handle), count, properties);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name) {
    if (forced.devices && strcmp(name, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR") == 0) {
        real.list_matrices = real.GetInstanceProcAddr(instance, name);
        return real.list_matrices ? (PFN_vkVoidFunction)list_matrices : NULL;
    }
    return hook_or(real.GetInstanceProcAddr(instance, name), name);
}

os_function *__real_os_find_function(void *library, const char *name);

os_function *__wrap_os_find_function(void *library, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") != 0) return __real_os_find_function(library, name);
    static os_mutex mutex = OS_MUTEX_INITIALIZER;
    os_lock(&mutex);
    if (observed.loader_openings++ == 0) {
#define FIND(call) real.call = (PFN_vk##call)__real_os_find_function(library, "vk" #call);
        VULKAN_INSTANCE_FUNCTIONS(FIND)
        VULKAN_DEVICE_FUNCTIONS(FIND)
        FIND(CreateInstance)
        FIND(GetInstanceProcAddr)
    }
    os_unlock(&mutex);
    return (os_function *)GetInstanceProcAddr;
}
