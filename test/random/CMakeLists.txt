# A small sample of each generator's programs. Their folders join those of test/programs, and so the device tests.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(CGPU_GCC gcc REQUIRED)
find_program(CGPU_SPIRV_VAL spirv-val REQUIRED)
find_program(CGPU_CSMITH csmith)
find_path(CGPU_CSMITH_HEADERS csmith.h PATHS /usr/include/csmith NO_DEFAULT_PATH)

# build.py compiles this for itself. Here it meets the project's warnings and linters.
add_library(random-reference OBJECT reference/launch.c)

file(GLOB_RECURSE generator_files CONFIGURE_DEPENDS *.py *.h *.c)
get_property(device_files GLOBAL PROPERTY CGPU_DEVICE_FILES)
set(backends cuda hip vulkan cpu)
if(CGPU_KERNEL_TARGETS)
    string(REPLACE "," ";" backends "${CGPU_KERNEL_TARGETS}")
endif()
list(JOIN backends "," targets)

add_custom_target(random-programs)
add_dependencies(device-tests random-programs)

# Any further arguments are single seeds.
function(add_random_sample generator first_seed count)
    set(name random-${generator})
    set(folder ${PROJECT_BINARY_DIR}/test/programs/${name})
    set(build COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/build.py --jobs 1 --cc ${CGPU_GCC}
              --cgpu-cc $<TARGET_FILE:cgpu-cc> --targets ${targets} --cuda-arch sm_75,sm_90
              --amdgpu-arch ${CGPU_TEST_AMDGPU_ARCH} ${test_cpu_option}
              $<$<BOOL:${CGPU_TEST_CHECKED}>:--checked> ${generator})
    set(commands ${build} ${first_seed} ${count} ${folder})
    foreach(seed IN LISTS ARGN)
        list(APPEND commands ${build} ${seed} 1 ${folder})
    endforeach()
    add_custom_command(OUTPUT ${name}.stamp ${commands}
                       COMMAND ${CMAKE_COMMAND} -E touch ${name}.stamp
                       DEPENDS cgpu-cc ${device_files} ${generator_files}
                       COMMENT "Building ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${name} ALL DEPENDS ${name}.stamp)
    add_dependencies(random-programs ${name})
    foreach(backend IN LISTS backends)
        add_test(NAME ${name}-${backend} COMMAND run-programs --backend ${backend} ${folder})
        set_tests_properties(${name}-${backend} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
    endforeach()
    if("vulkan" IN_LIST backends)
        add_test(NAME ${name}-spirv-val COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/validate.py
                                                --spirv-val ${CGPU_SPIRV_VAL} ${folder})
    endif()
endfunction()

# The single seeds show faults that no small case does. The workarounds for NVIDIA's compilers name theirs.
add_random_sample(language 0 10 956 1735 1903)
add_random_sample(cooperative 0 10 437 735)
if("cpu" IN_LIST backends)
    # Both of the twin's forms must give gcc's results, at each width and whatever the block's size.
    foreach(form gangs fibers)
        add_test(NAME random-cooperative-${form}
                 COMMAND run-programs --backend cpu ${PROJECT_BINARY_DIR}/test/programs/random-cooperative)
        set_tests_properties(random-cooperative-${form} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CGPU_CPU_FORM=${form})
    endforeach()
endif()
add_random_sample(idioms 0 2)
# Small programs that have every construct between them.
add_random_sample(calls 107 1 246)
add_random_sample(unaligned 123 1)
if(CGPU_CSMITH AND CGPU_CSMITH_HEADERS)
    add_random_sample(csmith 1 3)
else()
    cgpu_add_skipped_test(random-csmith "Csmith is not installed")
endif()
