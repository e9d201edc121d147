find_program(CGPU_SPIRV_VAL spirv-val REQUIRED)
find_program(CGPU_SPIRV_DIS spirv-dis REQUIRED)

cgpu_add_unit_test(spirv-rounding SOURCES rounding.c ${PROJECT_SOURCE_DIR}/device/spirv/rounding.c
                   ${PROJECT_SOURCE_DIR}/device/spirv/refined.c)
target_compile_options(test-spirv-rounding PRIVATE -Wno-unknown-pragmas -ffp-contract=off)
cgpu_add_unit_test(spirv-fused SOURCES fused.c ${PROJECT_SOURCE_DIR}/device/spirv/fused.c)
target_compile_options(test-spirv-fused PRIVATE -ffp-contract=off)

cgpu_add_bundle(spirv-bundle OUTPUT convergence.gpu SOURCES kernels/convergence.c TARGETS vulkan OPTIONS -O0 -g)
cgpu_add_unit_test(spirv-modules SOURCES modules.c LIBRARIES cgpu-host-internal)
target_compile_definitions(test-spirv-modules PRIVATE CGPU_CC="$<TARGET_FILE:cgpu-cc>" CGPU="$<TARGET_FILE:cgpu>"
                           SPIRV_VAL="${CGPU_SPIRV_VAL}" SPIRV_DIS="${CGPU_SPIRV_DIS}"
                           BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(test-spirv-modules cgpu spirv-bundle)

cgpu_add_unit_test(spirv-calls SOURCES calls.c)
target_compile_definitions(test-spirv-calls PRIVATE CGPU_CC="$<TARGET_FILE:cgpu-cc>" CGPU="$<TARGET_FILE:cgpu>"
                           SPIRV_VAL="${CGPU_SPIRV_VAL}" SPIRV_DIS="${CGPU_SPIRV_DIS}")
add_dependencies(test-spirv-calls cgpu cgpu-cc)

cgpu_add_unit_test(spirv-convergence SOURCES convergence.c LIBRARIES test-rig)
cgpu_add_kernels(test-spirv-convergence NAME convergence SOURCES kernels/convergence.c)
cgpu_add_unit_test(spirv-departures SOURCES departures.c LIBRARIES test-rig)
cgpu_add_kernels(test-spirv-departures NAME departures SOURCES kernels/departures.c TARGETS vulkan,cpu)
cgpu_add_unit_test(spirv-operations SOURCES operations.c LIBRARIES test-rig)
cgpu_add_kernels(test-spirv-operations NAME operations SOURCES kernels/operations.c TARGETS vulkan,cpu)
cgpu_add_unit_test(spirv-locals SOURCES locals.c LIBRARIES test-rig)
cgpu_add_kernels(test-spirv-locals NAME locals SOURCES kernels/locals.c TARGETS vulkan)
