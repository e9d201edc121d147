# Fails if the validation layers said anything during the tests.
if(EXISTS "$ENV{CGPU_VULKAN_VALIDATE}")
    file(READ "$ENV{CGPU_VULKAN_VALIDATE}" start LIMIT 4000)
    message(FATAL_ERROR "The Vulkan validation layers were not silent. $ENV{CGPU_VULKAN_VALIDATE} starts:\n${start}")
endif()
