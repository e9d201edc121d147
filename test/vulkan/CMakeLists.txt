set(device_test_backends vulkan)
configure_file(CTestCustom.cmake.in ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY)
cgpu_add_unit_test(vulkan-probes SOURCES probes.c $<$<BOOL:${CGPU_SPIRV_CROSS}>:declarations.c>
                   LIBRARIES cgpu-host-internal)

find_program(CGPU_GLSLANG NAMES glslangValidator glslang REQUIRED)
set(shader_headers)
foreach(name doubles hoard mix scale uniform)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}.comp)
    add_custom_command(OUTPUT ${name}.spv.h ${name}.spv
                       COMMAND ${CGPU_GLSLANG} --quiet --target-env vulkan1.2 ${source} -o ${name}.spv
                       COMMAND ${CGPU_GLSLANG} --quiet --target-env vulkan1.2 ${source} --vn ${name}_spv -o ${name}.spv.h
                       DEPENDS ${source} VERBATIM)
    list(APPEND shader_headers ${name}.spv.h)
endforeach()

# An object library, so that the linker meets the interception before the calls that it replaces.
add_library(vulkan-harness OBJECT harness.c intercept.c lazy_queues.c ${shader_headers})
target_include_directories(vulkan-harness PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vulkan-harness PUBLIC cgpu-host-internal test-support)
target_link_options(vulkan-harness INTERFACE LINKER:--wrap=os_find_function)

cgpu_add_kernels(vulkan-harness NAME vulkan_kernels SOURCES kernels.c TARGETS vulkan)
target_include_directories(vulkan-harness INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/vulkan-harness.kernels
                           ${CMAKE_CURRENT_SOURCE_DIR})

foreach(name devices faults foreign forms launches memory queue reloads tiles)
    if(NOT CGPU_SPIRV_CROSS AND name MATCHES "devices|faults|foreign|memory|queue|reloads")
        cgpu_add_skipped_test(vulkan-${name} "SPIRV-Cross is not installed")
    else()
        cgpu_add_unit_test(vulkan-${name} SOURCES ${name}.c LIBRARIES vulkan-harness)
    endif()
endforeach()
cgpu_add_unit_test(vulkan-overlap SOURCES overlap.c LIBRARIES vulkan-harness runtime-tests test-devices)
cgpu_add_kernels(test-vulkan-forms NAME form_kernels SOURCES form_kernels.c TARGETS vulkan)
cgpu_add_kernels(test-vulkan-launches NAME any_width SOURCES any_width.c TARGETS vulkan OPTIONS --any-warp-size)
cgpu_add_kernels(test-vulkan-tiles NAME tile_kernels SOURCES tile_kernels.c TARGETS vulkan)

# add_inspect_test(<name> <pattern> <argument>...)
function(add_inspect_test name pattern)
    if(NOT CGPU_SPIRV_CROSS)
        cgpu_add_skipped_test(vulkan-inspect-${name} "SPIRV-Cross is not installed")
        return()
    endif()
    add_test(NAME vulkan-inspect-${name} COMMAND cgpu inspect ${ARGN})
    set_tests_properties(vulkan-inspect-${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()
add_inspect_test(signature "main\\(buffer Inputs, buffer Unused, buffer Results, float factor, vector offsets, void \\*counter\\).*16 x 2 x 1.*bindings: 2 3 5. push constants: 24 bytes"
                 scale.spv)
add_inspect_test(refusal "cannot be launched: it uses the uniform buffer 'Settings'" uniform.spv)
add_inspect_test(foreign-glsl "#version 460.*local_size_x = 16.*atomicAdd" --glsl scale.spv)

cgpu_add_bundle(vulkan-bundle OUTPUT kernels.gpu SOURCES kernels.c TARGETS vulkan)
add_inspect_test(own-glsl "// kernel calculate_floats\n#version 460.*fma\\(.*// kernel use_all_shared\n.*barrier" --glsl kernels.gpu)
