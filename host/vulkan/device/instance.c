#include "host/vulkan/device/instance.h"

#include "host/os.h"

#include <stdio.h>
#include <stdlib.h>

#if defined(_WIN32)
#define LOADER_NAME "vulkan-1.dll"
#elif defined(__APPLE__)
#define LOADER_NAME "libvulkan.1.dylib"
#else
#define LOADER_NAME "libvulkan.so.1"
#endif

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define FIND(owner, name) ((PFN_##name)find(owner, #name))

// Validation

/// NULL if it is off, "1", or the path of a log.
static const char *validation_setting(void) {
    const char *setting = getenv("CGPU_VULKAN_VALIDATE");
    return setting && *setting && strcmp(setting, "0") != 0 ? setting : NULL;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                             VkDebugUtilsMessageTypeFlagsEXT types,
                                             const VkDebugUtilsMessengerCallbackDataEXT *message, void *data) {
    (void)severity, (void)types, (void)data;
    fprintf(stderr, "cgpu: Vulkan validation: %s\n", message->pMessage);
    const char *setting = validation_setting();
    FILE *log = setting && strcmp(setting, "1") != 0 ? fopen(setting, "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", message->pMessage);
        fclose(log);
    }
    return VK_FALSE;
}

static const VkDebugUtilsMessengerCreateInfoEXT MESSENGER = {
    .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
    .pfnUserCallback = report,
};

static gpu_status find_validation_layer(PFN_vkGetInstanceProcAddr find, uint32_t *version) {
    PFN_vkEnumerateInstanceLayerProperties list = FIND(NULL, vkEnumerateInstanceLayerProperties);
    uint32_t count = 0;
    TRY(vulkan_check("vkEnumerateInstanceLayerProperties", list(&count, NULL)));
    VkLayerProperties *layers = calloc(count + 1, sizeof *layers);
    if (!layers) return fail_out_of_host_memory();
    *version = 0;
    if (list(&count, layers) >= VK_SUCCESS)
        for (uint32_t i = 0; i < count && !*version; i++)
            if (strcmp(layers[i].layerName, VALIDATION_LAYER) == 0) *version = layers[i].specVersion;
    free(layers);
    if (*version) return GPU_SUCCESS;
    return fail(GPU_ERROR_DRIVER_INCOMPATIBLE,
                "CGPU_VULKAN_VALIDATE is set, and " VALIDATION_LAYER " is not installed");
}

static gpu_status start_messenger(PFN_vkGetInstanceProcAddr find, struct instance *instance) {
    PFN_vkCreateDebugUtilsMessengerEXT create = FIND(instance->handle, vkCreateDebugUtilsMessengerEXT);
    instance->destroy_messenger = FIND(instance->handle, vkDestroyDebugUtilsMessengerEXT);
    return vulkan_check("vkCreateDebugUtilsMessengerEXT",
                        create(instance->handle, &MESSENGER, NULL, &instance->messenger));
}

// The instance

/// Drivers that are layered over another API, as on macOS, are listed only for those who ask.
static bool can_list_portable_drivers(PFN_vkGetInstanceProcAddr find) {
    PFN_vkEnumerateInstanceExtensionProperties list = FIND(NULL, vkEnumerateInstanceExtensionProperties);
    uint32_t count = 0;
    if (!list || list(NULL, &count, NULL) != VK_SUCCESS || count == 0) return false;
    VkExtensionProperties *extensions = calloc(count, sizeof *extensions);
    bool found = false;
    if (extensions && list(NULL, &count, extensions) >= VK_SUCCESS)
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(extensions[i].extensionName, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME) == 0;
    free(extensions);
    return found;
}

static gpu_status check_loader_version(PFN_vkGetInstanceProcAddr find, uint32_t *version) {
    PFN_vkEnumerateInstanceVersion get_version = FIND(NULL, vkEnumerateInstanceVersion);
    *version = VK_API_VERSION_1_0;
    if (get_version) TRY(vulkan_check("vkEnumerateInstanceVersion", get_version(version)));
    if (*version >= VK_API_VERSION_1_2) return GPU_SUCCESS;
    return fail(GPU_ERROR_DRIVER_INCOMPATIBLE, LOADER_NAME " offers Vulkan %u.%u, and cgpu needs 1.2",
                VK_API_VERSION_MAJOR(*version), VK_API_VERSION_MINOR(*version));
}

static gpu_status create_instance(PFN_vkGetInstanceProcAddr find, bool validates, VkInstance *instance) {
    const char *layer = VALIDATION_LAYER, *extensions[3];
    const VkValidationFeatureEnableEXT hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .pNext = &MESSENGER,
                                      .enabledValidationFeatureCount = 1,
                                      .pEnabledValidationFeatures = &hazards};
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "cgpu", .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = validates ? &checks : NULL,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = validates,
                                 .ppEnabledLayerNames = &layer,
                                 .ppEnabledExtensionNames = extensions};
    if (validates) {
        extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        extensions[info.enabledExtensionCount++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
    }
    if (can_list_portable_drivers(find)) {
        extensions[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    VkResult result = FIND(NULL, vkCreateInstance)(&info, NULL, instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return fail_with_code(GPU_ERROR_DRIVER_NOT_FOUND, result,
                              LOADER_NAME " found no Vulkan driver that it can use");
    return vulkan_check("vkCreateInstance", result);
}

gpu_status instance_open(struct instance *instance) {
    char reason[512];
    void *library = os_open_library(LOADER_NAME, reason, sizeof reason);
    if (!library) return fail(GPU_ERROR_DRIVER_NOT_FOUND, "cannot open the Vulkan loader: %s", reason);
    PFN_vkGetInstanceProcAddr find = (PFN_vkGetInstanceProcAddr)os_find_function(library, "vkGetInstanceProcAddr");
    if (!find) return fail(GPU_ERROR_DRIVER_INCOMPATIBLE, LOADER_NAME " has no vkGetInstanceProcAddr");
    TRY(check_loader_version(find, &instance->version));
    bool validates = validation_setting() != NULL;
    instance->known_version = UINT32_MAX;
    if (validates) TRY(find_validation_layer(find, &instance->known_version));
    TRY(create_instance(find, validates, &instance->handle));
    gpu_status status = vulkan_load_instance_api(find, instance->handle, &instance->vk);
    if (status == GPU_SUCCESS && validates) status = start_messenger(find, instance);
    if (status != GPU_SUCCESS) instance_close(instance);
    return status;
}

void instance_close(struct instance *instance) {
    if (instance->messenger) instance->destroy_messenger(instance->handle, instance->messenger, NULL);
    if (instance->vk.DestroyInstance) instance->vk.DestroyInstance(instance->handle, NULL);
}
