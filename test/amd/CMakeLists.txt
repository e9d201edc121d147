# What can be shown about AMD GPUs without one. test/host has the mocks of the runtime.
cgpu_add_unit_test(amd-launches SOURCES launches.c LIBRARIES test-rig)
cgpu_add_kernels(test-amd-launches SOURCES kernels/probes.c)

add_test(NAME amd-options COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/options.sh $<TARGET_FILE:cgpu-cc>
                                  ${CGPU_LLVM_BINDIR}/llvm-readobj)
add_test(NAME amd-matrix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/matrix.sh $<TARGET_FILE:cgpu-cc>
                                 ${CGPU_LLVM_BINDIR}/llvm-objdump ${CMAKE_CURRENT_SOURCE_DIR}/kernels/tiles.c)
cgpu_add_unit_test(amd-families SOURCES families.c LIBRARIES cgpu-host-internal)
target_compile_definitions(test-amd-families PRIVATE CGPU_CC="$<TARGET_FILE:cgpu-cc>"
                                                     READOBJ="${CGPU_LLVM_BINDIR}/llvm-readobj")
add_dependencies(test-amd-families cgpu-cc)

if(CGPU_KERNEL_TARGETS AND NOT CGPU_KERNEL_TARGETS MATCHES hip)
    return()
endif()

cgpu_add_bundle(amd-probes OUTPUT probes.gpu SOURCES kernels/probes.c TARGETS hip)
cgpu_add_bundle(amd-probes-debug OUTPUT probes_debug.gpu SOURCES kernels/probes.c TARGETS hip OPTIONS -O0 -g --checked)

add_test(NAME amd-no-device COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/no_device.sh $<TARGET_FILE:cgpu>
                                    ${CMAKE_CURRENT_BINARY_DIR}/probes.gpu ${PROJECT_BINARY_DIR}/test/bin/standalone-gpu)
set_tests_properties(amd-no-device PROPERTIES SKIP_RETURN_CODE 77)

find_library(CGPU_COMGR amd_comgr)
if(NOT CGPU_COMGR)
    set(obstacle "libamd_comgr is not installed")
elseif(CGPU_SUITE_OPTIONS MATCHES "--amdgpu-arch")
    set(obstacle "CGPU_SUITE_OPTIONS replaces the default architectures")
endif()
if(obstacle)
    cgpu_add_skipped_test(amd-objects "${obstacle}")
    return()
endif()
cgpu_add_unit_test(amd-objects SOURCES objects.c metadata.c code.c LIBRARIES cgpu-host-internal ${CGPU_COMGR})
target_compile_definitions(test-amd-objects PRIVATE TEST_FOLDER="${PROJECT_BINARY_DIR}/test"
                                                    OBJDUMP="${CGPU_LLVM_BINDIR}/llvm-objdump")
add_dependencies(test-amd-objects amd-probes amd-probes-debug)
