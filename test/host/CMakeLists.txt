set(programs ${PROJECT_BINARY_DIR}/test/bin)

# Our declarations of each driver, against its own header where that is installed.
find_path(CGPU_cuda_INCLUDE_DIR cuda.h HINTS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
find_path(CGPU_hip_INCLUDE_DIR hip/hip_runtime_api.h HINTS /opt/rocm/include)
foreach(vendor cuda hip)
    if(CGPU_${vendor}_INCLUDE_DIR)
        add_executable(test-${vendor}-declarations declarations_${vendor}.c)
        target_include_directories(test-${vendor}-declarations PRIVATE ${PROJECT_SOURCE_DIR})
        target_include_directories(test-${vendor}-declarations SYSTEM PRIVATE ${CGPU_${vendor}_INCLUDE_DIR})
        set_target_properties(test-${vendor}-declarations PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs})
        add_test(NAME host-${vendor}-declarations COMMAND test-${vendor}-declarations)
    else()
        cgpu_add_skipped_test(host-${vendor}-declarations "no ${vendor} headers")
    endif()
endforeach()

cgpu_add_unit_test(host-api SOURCES api.c api_plain.c crowd.c ${PROJECT_SOURCE_DIR}/common/text.c LIBRARIES test-devices)
foreach(name api heap tiny)
    cgpu_add_kernels(test-host-api SOURCES kernels/${name}.c)
    list(APPEND headers ${CMAKE_CURRENT_BINARY_DIR}/test-host-api.kernels/${name}.gpu.h)
endforeach()
target_compile_options(test-host-api PRIVATE -Wno-psabi)

set(runtime_sources runtime/copies.c runtime/fixture.c runtime/graphs.c runtime/streams.c)
add_library(runtime-tests OBJECT ${runtime_sources})
cgpu_add_kernels(runtime-tests SOURCES kernels/runtime.c)
target_include_directories(runtime-tests PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/runtime-tests.kernels)
target_link_libraries(runtime-tests PRIVATE test-devices)
cgpu_add_unit_test(host-runtime SOURCES runtime/main.c ${PROJECT_SOURCE_DIR}/common/text.c
                   LIBRARIES runtime-tests test-devices ${CMAKE_DL_LIBS})
cgpu_add_kernels(test-host-runtime SOURCES kernels/runtime.c PREFIX checked_ USE_TARGET_FLAGS OPTIONS --checked)
target_compile_definitions(test-host-runtime PRIVATE TARGET_NUMBER=7)

add_test(NAME host-layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh $<TARGET_OBJECTS:cgpu-host-objects>
         COMMAND_EXPAND_LISTS)

foreach(name formats surroundings)
    cgpu_add_unit_test(host-${name} SOURCES ${name}.c ${PROJECT_SOURCE_DIR}/common/text.c LIBRARIES test-devices)
    cgpu_add_kernels(test-host-${name} SOURCES kernels/${name}.c)
endforeach()

set(fixtures ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
cgpu_add_unit_test(host-version-1 SOURCES version_1.c ${PROJECT_SOURCE_DIR}/common/text.c LIBRARIES test-devices)
set_source_files_properties(version_1.c PROPERTIES COMPILE_DEFINITIONS FIXTURES="${fixtures}"
                            OBJECT_DEPENDS "${fixtures}/version_1.gpu;${fixtures}/version_1_heap.gpu")

# The mock is a CUDA driver, so this bundle has that target whatever the build is limited to.
function(add_api_bundle)
    if(CGPU_KERNEL_TARGETS)
        string(APPEND CGPU_KERNEL_TARGETS ",cuda,cpu")
    endif()
    cgpu_add_bundle(host-api-bundle OUTPUT api.gpu SOURCES kernels/api.c)
endfunction()
add_api_bundle()
add_executable(host-lifetime lifetime.c)
target_include_directories(host-lifetime PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(host-lifetime PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(host-lifetime PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs})
cgpu_add_unit_test(host-programs SOURCES programs.c ${PROJECT_SOURCE_DIR}/common/image.c ${PROJECT_SOURCE_DIR}/common/manifest.c
                   ${PROJECT_SOURCE_DIR}/common/packing.c
                   ${PROJECT_SOURCE_DIR}/common/text.c LIBRARIES test-devices)
target_compile_definitions(test-host-programs PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(test-host-programs cgpu cgpu-host-shared host-api-bundle host-lifetime mock-driver mock-poison)

find_file(CGPU_CUDA_STUB libcuda.so PATHS ${CGPU_cuda_INCLUDE_DIR}/../lib64/stubs NO_DEFAULT_PATH)
if(CGPU_CUDA_STUB)
    cgpu_add_unit_test(host-cuda-stub SOURCES cuda_stub.c)
    target_compile_definitions(test-host-cuda-stub PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}" CUDA_STUB="${CGPU_CUDA_STUB}")
    add_dependencies(test-host-cuda-stub cgpu)
else()
    cgpu_add_skipped_test(host-cuda-stub "there is no CUDA toolkit")
endif()

cgpu_add_unit_test(host-interrupts SOURCES interrupts.c)
target_compile_definitions(test-host-interrupts PRIVATE CGPU="$<TARGET_FILE:cgpu>")
add_dependencies(test-host-interrupts cgpu cgpu-cc cgpu-device)

find_program(CGPU_NVCC nvcc HINTS ${CGPU_cuda_INCLUDE_DIR}/../bin)
if(CGPU_NVCC)
    set(ptx ${CMAKE_CURRENT_BINARY_DIR}/foreign.ptx)
    add_custom_command(OUTPUT ${ptx} COMMAND ${CGPU_NVCC} -ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels/foreign.cu -o ${ptx}
                       DEPENDS kernels/foreign.cu VERBATIM)
    set_source_files_properties(nvcc_runs.c PROPERTIES OBJECT_DEPENDS ${ptx})
    cgpu_add_unit_test(host-nvcc-runs SOURCES nvcc_runs.c LIBRARIES test-devices)
    target_compile_definitions(test-host-nvcc-runs PRIVATE FOREIGN_PTX="${ptx}")
    cgpu_add_unit_test(host-nvcc-kernels SOURCES nvcc_kernels.c)
    target_compile_definitions(test-host-nvcc-kernels PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}" FOREIGN_PTX="${ptx}")
    add_dependencies(test-host-nvcc-kernels test-host-nvcc-runs cgpu mock-driver)
else()
    cgpu_add_skipped_test(host-nvcc-runs "there is no nvcc")
    cgpu_add_skipped_test(host-nvcc-kernels "there is no nvcc")
endif()

if(CGPU_SANITIZED_TESTS)
    set(rig rig.c sample.c ../mocks/driver.c)
    set(wraps malloc calloc realloc posix_memalign __asan_memmove os_open_library os_find_loaded_library
        os_find_function)
    list(TRANSFORM wraps PREPEND -Wl,--wrap=)

    # cgpu_add_sanitized_test(<name> address|thread SOURCES ... [HEADERS ...] [LINK ...])
    function(cgpu_add_sanitized_test name sanitizer)
        cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;HEADERS;LINK")
        cgpu_add_sanitized_program(test-${name} ${sanitizer} SOURCES ${arg_SOURCES} DEPENDS ${arg_HEADERS}
            FLAGS -O0 ${CHECK_CFLAGS} -I${CMAKE_CURRENT_BINARY_DIR}/test-host-api.kernels
                  -I${CMAKE_CURRENT_BINARY_DIR}/runtime-tests.kernels -DBUNDLES="${CMAKE_CURRENT_BINARY_DIR}"
            LINK $<TARGET_FILE:test-devices> $<TARGET_FILE:test-support> ${CHECK_LDFLAGS} ${arg_LINK})
        add_dependencies(test-${name} test-devices)
        if(arg_HEADERS)
            add_dependencies(test-${name} test-host-api runtime-tests)
        endif()
        add_test(NAME ${name} COMMAND ${programs}/test-${name})
        # The vendors' drivers do not run under a sanitizer.
        set(environment CGPU_DISABLE=cuda,hip ASAN_OPTIONS=allocator_may_return_null=1 TSAN_OPTIONS=halt_on_error=1)
        set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT "${environment}")
    endfunction()

    cgpu_add_sanitized_test(host-mocked address LINK ${wraps} -rdynamic SOURCES ${rig} mocked.c drivers.c faults.c graphs.c
                            images.c interop.c launches.c memory.c ordering.c output.c printer.c ptx.c scaling.c)
    cgpu_add_sanitized_test(host-api-sanitized address HEADERS ${headers} LINK ${wraps}
                            SOURCES ${rig} api.c api_sanitized.c api_scaling.c crowd.c ${runtime_sources})
    cgpu_add_bundle(host-many-20 OUTPUT many-20.gpu SOURCES kernels/many.c TARGETS vulkan)
    cgpu_add_bundle(host-many-200 OUTPUT many-200.gpu SOURCES kernels/many.c TARGETS vulkan OPTIONS -DTENFOLD)
    add_dependencies(test-host-api-sanitized host-many-20 host-many-200)
    cgpu_add_sanitized_test(host-threads thread HEADERS ${headers} LINK ${wraps} -rdynamic SOURCES ${rig} threads.c crowd.c)
endif()
