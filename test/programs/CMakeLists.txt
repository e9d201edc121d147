# Whole programs, judged by what they print. programs.h has the layout of a folder of them.
add_executable(run-programs run_programs.c programs.c worker.c ../support/backends.c
               ${PROJECT_SOURCE_DIR}/tools/cgpu/lavapipe.c)
target_compile_definitions(run-programs PRIVATE _GNU_SOURCE LAVAPIPE_FOLDER="${PROJECT_BINARY_DIR}/lavapipe")
target_link_libraries(run-programs PRIVATE cgpu-host-internal)
set_target_properties(run-programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

cgpu_add_bundle(runner-kernels OUTPUT runner_kernels.gpu SOURCES runner_kernels.c TARGETS cpu)
cgpu_add_unit_test(programs-runner SOURCES runner.c)
target_compile_definitions(test-programs-runner PRIVATE RUN_PROGRAMS="$<TARGET_FILE:run-programs>"
                           BUNDLE="${CMAKE_CURRENT_BINARY_DIR}/runner_kernels.gpu")
add_dependencies(test-programs-runner run-programs runner-kernels)

add_custom_target(program-cases)
add_dependencies(device-tests program-cases)
file(GLOB cases CONFIGURE_DEPENDS cases/*.c)
foreach(source IN LISTS cases)
    get_filename_component(name ${source} NAME_WE)
    configure_file(cases/${name}.expected cases/${name}.expected COPYONLY)
    foreach(level O0 O2)
        cgpu_add_bundle(case-${name}-${level} OUTPUT cases/${name}.${level}.gpu SOURCES ${source}
                        OPTIONS -${level} --cuda-arch=sm_75,sm_90 --amdgpu-arch=${CGPU_TEST_AMDGPU_ARCH})
        add_dependencies(program-cases case-${name}-${level})
    endforeach()
endforeach()

# NVIDIA's Vulkan driver shows this fault only in the checked form.
cgpu_add_bundle(case-bool_to_real-checked OUTPUT cases/bool_to_real.checked.gpu SOURCES cases/bool_to_real.c
                OPTIONS --checked --cuda-arch=sm_90 --amdgpu-arch=${CGPU_TEST_AMDGPU_ARCH})
add_dependencies(program-cases case-bool_to_real-checked)

# Between them these have each outcome and each kind of operand of Vulkan's interpreter.
foreach(name exit_one_thread far_jumps many_calls own_turns real_extremes rounded_conversions variable_arrays)
    cgpu_add_bundle(case-${name}-interpreted OUTPUT cases/${name}.interpreted.gpu SOURCES cases/${name}.c
                    OPTIONS -O1 --interpret=always --cuda-arch=sm_90 --amdgpu-arch=${CGPU_TEST_AMDGPU_ARCH})
    add_dependencies(program-cases case-${name}-interpreted)
endforeach()

foreach(backend cuda hip vulkan cpu)
    if(NOT CGPU_KERNEL_TARGETS OR CGPU_KERNEL_TARGETS MATCHES ${backend})
        add_test(NAME programs-${backend} COMMAND run-programs --backend ${backend} ${CMAKE_CURRENT_BINARY_DIR}/cases)
        set_tests_properties(programs-${backend} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
    endif()
endforeach()
