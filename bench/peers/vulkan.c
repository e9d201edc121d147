// Plain Vulkan, on a device of its own: one command buffer with a chain of dispatches, submitted again for each run.
#include "../kernels/shapes.h"
#include "peer.h"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdio.h>
#include <vulkan/vulkan_core.h>

enum { MOST = 32, MAX_CODE_WORDS = 4096, PATH_SIZE = 4096, BYTES = THREADS * sizeof(uint32_t) };

static void *loader, *mapped, *result;
static VkPhysicalDevice card;
static VkDevice device;
static VkQueue queue;
static uint32_t family;
static VkPipelineLayout layout;
static VkPipeline pipeline;
static VkCommandBuffer commands;
static PFN_vkQueueSubmit submit;
static struct {
    VkDeviceAddress words;
    uint32_t link;
} arguments;

#define VK(name) ((PFN_vk##name)dlsym(loader, "vk" #name))
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define TRY(name, ...) \
    if (VK(name)(__VA_ARGS__) < 0) return "vk" #name " failed"

static const char *find_card(const uint8_t *uuid) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
    VkInstance instance;
    TRY(CreateInstance, &(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application}, NULL,
        &instance);
    VkPhysicalDevice cards[MOST];
    uint32_t count = MOST;
    TRY(EnumeratePhysicalDevices, instance, &count, cards);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceIDProperties id = {TYPE(PHYSICAL_DEVICE_ID_PROPERTIES)};
        card = cards[i];
        VK(GetPhysicalDeviceProperties2)(
            card, &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &id});
        if (memcmp(id.deviceUUID, uuid, VK_UUID_SIZE) == 0) return NULL;
    }
    return "the Vulkan loader does not list this device";
}

/// Takes a family that only computes where there is one, as cgpu does.
static const char *create_device(void) {
    VkQueueFamilyProperties families[MOST];
    uint32_t count = MOST;
    VK(GetPhysicalDeviceQueueFamilyProperties)(card, &count, families);
    for (uint32_t i = count; i-- > 0;)
        if ((families[i].queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) == VK_QUEUE_COMPUTE_BIT)
            family = i;
    VkDeviceQueueCreateInfo queues = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family, .queueCount = 1,
                                      .pQueuePriorities = &(float){1}};
    VkPhysicalDeviceVulkan12Features features = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                 .bufferDeviceAddress = true};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues};
    TRY(CreateDevice, card, &info, NULL, &device);
    VK(GetDeviceQueue)(device, family, 0, &queue);
    submit = VK(QueueSubmit);
    return NULL;
}

static const char *create_buffer(void) {
    const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = BYTES,
                               .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBuffer buffer;
    TRY(CreateBuffer, device, &info, NULL, &buffer);
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties offered;
    VK(GetBufferMemoryRequirements)(device, buffer, &needs);
    VK(GetPhysicalDeviceMemoryProperties)(card, &offered);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (offered.memoryTypes[type].propertyFlags & wanted) != wanted)
        if (++type == offered.memoryTypeCount) return "the host can read none of the device's memory";
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags, .allocationSize = needs.size,
                                       .memoryTypeIndex = type};
    VkDeviceMemory memory;
    TRY(AllocateMemory, device, &allocation, NULL, &memory);
    TRY(BindBufferMemory, device, buffer, memory, 0);
    TRY(MapMemory, device, memory, 0, BYTES, 0, &mapped);
    VkBufferDeviceAddressInfo address = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer};
    arguments.words = VK(GetBufferDeviceAddress)(device, &address);
    return NULL;
}

static const char *create_pipeline(const char *folder) {
    static uint32_t code[MAX_CODE_WORDS];
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/advance.spv", folder);
    FILE *file = fopen(path, "rb");
    if (!file) return "the peer was not built";
    VkShaderModuleCreateInfo shader = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = fread(code, 1, sizeof code, file),
                                       .pCode = code};
    fclose(file);
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments};
    VkPipelineLayoutCreateInfo ranges = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    TRY(CreatePipelineLayout, device, &ranges, NULL, &layout);
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
    TRY(CreateShaderModule, device, &shader, NULL, &info.stage.module);
    TRY(CreateComputePipelines, device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return NULL;
}

static const char *open_peer(const struct peer_setup *setup) {
    loader = dlopen("libvulkan.so.1", RTLD_NOW);
    const char *error = loader ? find_card(setup->device_uuid) : dlerror();
    if (!error) error = create_device();
    if (!error) error = create_buffer();
    return error ? error : create_pipeline(setup->folder);
}

static void record_barrier(VkPipelineStageFlags stage, VkAccessFlags accesses) {
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = accesses};
    VK(CmdPipelineBarrier)(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static const char *prepare(struct peer_call *call) {
    result = call->arguments[1].pointer;
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family};
    TRY(CreateCommandPool, device, &pool, NULL, &info.commandPool);
    TRY(AllocateCommandBuffers, device, &info, &commands);
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    TRY(BeginCommandBuffer, commands, &begin);
    VK(CmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    for (arguments.link = 0; arguments.link < CHAIN_LENGTH; arguments.link++) {
        record_barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
        VK(CmdPushConstants)(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments, &arguments);
        VK(CmdDispatch)(commands, 1, 1, 1);
    }
    record_barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    TRY(EndCommandBuffer, commands);
    return NULL;
}

static const char *queue_call(struct peer_call *call) {
    (void)call;
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    return submit(queue, 1, &info, VK_NULL_HANDLE) == VK_SUCCESS ? NULL : "vkQueueSubmit failed";
}

/// Reading the device's memory is slow, so only the first result, which is the one checked, is handed over.
static const char *wait_for_queue(void) {
    TRY(QueueWaitIdle, queue);
    if (result) memcpy(result, mapped, BYTES);
    result = NULL;
    return NULL;
}

const struct peer cgpu_bench_peer = {open_peer, prepare, queue_call, wait_for_queue};
