if(NOT TARGET test-rig)
    return()
endif()

cgpu_add_unit_test(twin-running SOURCES running.c LIBRARIES cgpu-host-internal test-rig)
cgpu_add_kernels(test-twin-running NAME running SOURCES kernels/running.c TARGETS cpu)

cgpu_add_unit_test(twin-mistakes SOURCES mistakes.c LIBRARIES test-rig)
cgpu_add_kernels(test-twin-mistakes SOURCES kernels/divergence.c TARGETS cpu)
cgpu_add_kernels(test-twin-mistakes SOURCES kernels/races.c TARGETS cpu OPTIONS --checked)

cgpu_add_unit_test(twin-guards SOURCES guards.c LIBRARIES test-rig)
cgpu_add_kernels(test-twin-guards SOURCES kernels/guards.c TARGETS cpu)
add_test(NAME twin-vectors
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vectors.sh $<TARGET_FILE:cgpu-cc> ${CGPU_LLVM_BINDIR}/llvm-objdump)

# Builds debugged.c with `ARGN` for both the program and its kernels, and has <tool>.sh examine it.
function(add_tool_test tool)
    add_executable(twin-under-${tool} debugged.c)
    target_link_libraries(twin-under-${tool} PRIVATE cgpu::host ${ARGN})
    target_compile_options(twin-under-${tool} PRIVATE ${ARGN})
    set_target_properties(twin-under-${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    cgpu_add_kernels(twin-under-${tool} NAME debugged SOURCES kernels/debugged.c TARGETS cpu OPTIONS -O0 -g ${ARGN})
    add_test(NAME twin-${tool} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${tool}.sh $<TARGET_FILE:twin-under-${tool}>)
    set_tests_properties(twin-${tool} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

add_tool_test(gdb)
if(NOT CMAKE_C_FLAGS MATCHES "sanitize=[a-z,]*(thread|memory)")
    add_tool_test(asan -fsanitize=address)
endif()
