find_package(Threads REQUIRED)
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.c)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # All that is left of the twin is a table that says where it runs.
    file(GLOB twin_sources cpu/*.c)
    list(FILTER twin_sources EXCLUDE REGEX "/backend.c$")
    list(REMOVE_ITEM host_sources ${twin_sources})
endif()
# printf is formatted on the host, by the code that a kernel's snprintf uses.
list(APPEND host_sources ${PROJECT_SOURCE_DIR}/device/numbers/digits.c ${PROJECT_SOURCE_DIR}/device/numbers/format.c)

add_library(cgpu-host-objects OBJECT ${host_sources})
target_include_directories(cgpu-host-objects PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cgpu-host-objects PRIVATE CGPU_EXPORTS _GNU_SOURCE)
set_target_properties(cgpu-host-objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

# The Vulkan headers are the same for every system, so a cross build takes the build machine's. It must not see the
# C library beside them, so they are copied.
find_path(CGPU_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include PATHS /usr/include
          CMAKE_FIND_ROOT_PATH_BOTH REQUIRED)
file(GLOB vulkan_headers ${CGPU_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h ${CGPU_VULKAN_INCLUDE_DIR}/vulkan/vk_platform.h
     ${CGPU_VULKAN_INCLUDE_DIR}/vk_video/*.h)
foreach(header IN LISTS vulkan_headers)
    file(RELATIVE_PATH name ${CGPU_VULKAN_INCLUDE_DIR} ${header})
    configure_file(${header} vulkan-headers/${name} COPYONLY)
endforeach()
target_include_directories(cgpu-host-objects SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/vulkan-headers)

set(objects $<TARGET_OBJECTS:cgpu-host-objects> $<TARGET_OBJECTS:cgpu-common>)

# For this project's tools and tests, which also call what is not part of the API.
add_library(cgpu-host-internal STATIC ${objects})
target_include_directories(cgpu-host-internal INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(cgpu-host-internal SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/vulkan-headers)

cgpu_add_static_library(cgpu-host cgpu-host-objects cgpu-common)
add_library(cgpu-host-shared SHARED ${objects})
set_target_properties(cgpu-host cgpu-host-shared PROPERTIES OUTPUT_NAME cgpu)
set_target_properties(cgpu-host-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

foreach(library cgpu-host cgpu-host-shared cgpu-host-internal)
    set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
add_library(cgpu::host ALIAS cgpu-host)
add_library(cgpu::host-shared ALIAS cgpu-host-shared)
