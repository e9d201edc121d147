# The end-to-end suite. A group is groups/<name>.c on the host and kernels/<name>.c, a module of its own, on the device.
set(groups vector_add reduce histogram warp matrix_mul convolution stencil stdlib hashmap base64 string_search json
    dynamic printf hello_gpu builtin_math f128 parse_float device_heap bump_allocator atomics assert)
set(CGPU_SUITE_OPTIONS "" CACHE STRING "More cgpu-cc options for the suite, such as fewer architectures to build faster")
set(debug_options -O0 -g)
set(fast_options -O3)

list(TRANSFORM groups REPLACE ".+" "groups/\\0.c" OUTPUT_VARIABLE group_sources)
add_executable(standalone-gpu main.c run.c groups.c ${group_sources})
foreach(group IN LISTS groups)
    foreach(variant debug fast)
        set(bundle ${CMAKE_CURRENT_BINARY_DIR}/${group}_${variant}.gpu)
        cgpu_add_bundle(suite-${group}-${variant} OUTPUT ${bundle} SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${group}.c
                        OPTIONS ${${variant}_options} ${CGPU_WARNINGS} ${CGPU_SUITE_OPTIONS})
        add_dependencies(standalone-gpu suite-${group}-${variant})
        set_property(SOURCE groups.c APPEND PROPERTY OBJECT_DEPENDS ${bundle})
    endforeach()
endforeach()

list(TRANSFORM groups REPLACE ".+" "X(\\0)" OUTPUT_VARIABLE group_list)
list(JOIN group_list " " group_list)
file(CONFIGURE OUTPUT group_list.h CONTENT
     "#define GROUPS(X) ${group_list}\n#define BUNDLE_FOLDER \"${CMAKE_CURRENT_BINARY_DIR}\"\n")

target_include_directories(standalone-gpu PRIVATE . ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
target_sources(standalone-gpu PRIVATE ../support/backends.c ${PROJECT_SOURCE_DIR}/tools/cgpu/lavapipe.c)
target_compile_definitions(standalone-gpu PRIVATE _GNU_SOURCE LAVAPIPE_FOLDER="${PROJECT_BINARY_DIR}/lavapipe")
# The references must round as C says, as the kernels do.
target_compile_options(standalone-gpu PRIVATE -O1 -ffp-contract=off -fsigned-char)
target_link_libraries(standalone-gpu PRIVATE cgpu::host m)
set_target_properties(standalone-gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

foreach(backend cuda hip vulkan cpu)
    add_test(NAME standalone-gpu-${backend} COMMAND standalone-gpu --backend ${backend})
    set_tests_properties(standalone-gpu-${backend} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
foreach(variant debug fast)
    cgpu_add_device_test(standalone-gpu-${variant} standalone-gpu --variant ${variant})
endforeach()
