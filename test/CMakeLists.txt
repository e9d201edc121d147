find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
find_program(CGPU_PTXAS ptxas PATHS /usr/local/cuda/bin)
set(CGPU_TEST_AMDGPU_ARCH gfx942,gfx1100 CACHE STRING "AMD architectures for the tests that are built for only a few")
# A test runs only the best image that fits. Those that are about the twin's oldest ask for it.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(test_cpu_architectures x86_64-linux-gnu+avx2,x86_64-linux-gnu+avx512)
    set(test_cpu_option --cpu-arch=${test_cpu_architectures})
    set(every_cpu_option --cpu-arch=x86_64-linux-gnu,${test_cpu_architectures})
endif()
list(APPEND _cgpu_own_kernel_options --verify-each ${test_cpu_option})

add_library(test-support STATIC support/main.c support/process.c ${PROJECT_SOURCE_DIR}/tools/cgpu/lavapipe.c)
target_include_directories(test-support PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(test-support PUBLIC _GNU_SOURCE PRIVATE LAVAPIPE_FOLDER="${PROJECT_BINARY_DIR}/lavapipe")
target_link_libraries(test-support PUBLIC PkgConfig::CHECK Threads::Threads m)

add_library(test-devices STATIC support/backends.c support/devices.c)
target_link_libraries(test-devices PUBLIC cgpu::host test-support)

include(support/device-tests/DeviceTests.cmake)

# ctest starts these first, so that none is left to run alone at the end.
set(longest_tests algorithms compiler gemm sweep-devices)

# cgpu_add_unit_test(<name> SOURCES ... [LIBRARIES ...])
# A Check program, test-<name>, whose sources define add_tests() from support/test.h.
function(cgpu_add_unit_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(test-${name} ${arg_SOURCES})
    target_link_libraries(test-${name} PRIVATE ${arg_LIBRARIES} test-support)
    set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
    add_test(NAME ${name} COMMAND test-${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
    if(name IN_LIST longest_tests)
        set_tests_properties(${name} PROPERTIES COST 1000)
    endif()
    offer_unit_test_to_devices(${name})
endfunction()

# cgpu_add_skipped_test(<name> <reason>)
# Stands for a test that cannot be built here.
function(cgpu_add_skipped_test name reason)
    add_test(NAME ${name} COMMAND sh -c "echo \"skipped: $0\"; exit 77" "${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# cgpu_add_native_library(<target> <source>...)
# Device library sources as host code, each symbol prefixed with device_ so that it can sit beside glibc's.
function(cgpu_add_native_library target)
    set(flags ${CGPU_LIBRARY_FLAGS} -fPIC -fno-stack-protector -Xclang -mlong-double-64)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND flags -march=x86-64-v3)
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target})
    cgpu_clang_compile(parts ${folder} o SOURCES ${ARGN} FLAGS ${flags})
    add_custom_command(OUTPUT ${folder}.o
                       COMMAND ${CGPU_LLD} -r ${parts} -o ${folder}.o
                       COMMAND ${CGPU_LLVM_OBJCOPY} --prefix-symbols=device_ ${folder}.o
                       DEPENDS ${parts} COMMENT "Linking ${target}" VERBATIM)
    add_library(${target} STATIC ${folder}.o)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${folder})
endfunction()

include(support/Sanitized.cmake)

# The tests that read AMD code, or load it into a mock driver, have every default architecture. The rest have a few.
function(add_test_folder folder)
    if(NOT folder MATCHES "/(amd|host|standalone-gpu)$")
        list(APPEND _cgpu_own_kernel_options --amdgpu-arch=${CGPU_TEST_AMDGPU_ARCH})
    endif()
    add_subdirectory(${folder})
endfunction()

file(GLOB test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS test_lists)
    get_filename_component(folder ${list_file} DIRECTORY)
    add_test_folder(${folder})
endforeach()
