if(NOT TARGET test-rig)
    return()
endif()
set(device_test_backends cpu)

cgpu_add_unit_test(twin-running SOURCES running.c LIBRARIES cgpu-host-internal test-rig)
cgpu_add_kernels(test-twin-running NAME running SOURCES kernels/running.c TARGETS cpu OPTIONS ${every_cpu_option})

cgpu_add_unit_test(twin-mistakes SOURCES mistakes.c LIBRARIES test-rig)
cgpu_add_kernels(test-twin-mistakes SOURCES kernels/divergence.c TARGETS cpu)
cgpu_add_kernels(test-twin-mistakes SOURCES kernels/races.c TARGETS cpu OPTIONS --checked)

# Those two again, with every block in one form.
foreach(name running mistakes)
    foreach(form gangs fibers)
        add_test(NAME twin-${name}-${form} COMMAND test-twin-${name})
        set_tests_properties(twin-${name}-${form} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CGPU_CPU_FORM=${form})
    endforeach()
endforeach()

if(CGPU_TEST_CHECKED)
    cgpu_add_skipped_test(twin-gangs "checked kernels run on fibers")
else()
    cgpu_add_unit_test(twin-gangs SOURCES gangs.c LIBRARIES test-rig test-devices cgpu-host-internal)
    cgpu_add_kernels(test-twin-gangs SOURCES kernels/gangs.c TARGETS cpu)
endif()

cgpu_add_unit_test(twin-guards SOURCES guards.c LIBRARIES test-rig)
cgpu_add_kernels(test-twin-guards SOURCES kernels/guards.c TARGETS cpu)
add_test(NAME twin-vectors
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vectors.sh $<TARGET_FILE:cgpu-cc> ${CGPU_LLVM_BINDIR}/llvm-objdump)

# Builds debugged.c, and has `script` examine it. FLAGS are for the program and its kernels, OPTIONS for those alone.
function(add_tool_test name script)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS;OPTIONS")
    add_executable(twin-under-${name} debugged.c)
    target_link_libraries(twin-under-${name} PRIVATE cgpu::host ${arg_FLAGS})
    target_compile_options(twin-under-${name} PRIVATE ${arg_FLAGS})
    set_target_properties(twin-under-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    cgpu_add_kernels(twin-under-${name} SOURCES kernels/debugged.c TARGETS cpu OPTIONS ${arg_FLAGS} ${arg_OPTIONS})
    add_test(NAME twin-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:twin-under-${name}>)
    set_tests_properties(twin-${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

add_tool_test(gdb gdb.sh OPTIONS -O0 -g)
if(NOT CMAKE_C_FLAGS MATCHES "sanitize=[a-z,]*(thread|memory)")
    add_tool_test(asan asan.sh FLAGS -fsanitize=address OPTIONS -O0 -g)
    add_tool_test(asan-optimized asan.sh FLAGS -fsanitize=address OPTIONS -O2 -g)
endif()
