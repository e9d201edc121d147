find_program(CGPU_PTXAS ptxas PATHS /usr/local/cuda/bin)
cgpu_add_unit_test(compiler SOURCES main.c command_line.c refusals.c sources.c ptx.c header.c LIBRARIES cgpu::host)
target_compile_definitions(test-compiler PRIVATE CGPU_CC="$<TARGET_FILE:cgpu-cc>" CGPU="$<TARGET_FILE:cgpu>"
                           HOST_CC="${CMAKE_C_COMPILER}" CLANG="${CGPU_CLANG}" HEADERS="${PROJECT_SOURCE_DIR}/include"
                           KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels" HOST_LIBRARY="$<TARGET_FILE:cgpu::host>" $<$<BOOL:${CGPU_PTXAS}>:PTXAS="${CGPU_PTXAS}">)
add_dependencies(test-compiler cgpu cgpu-cc)

cgpu_add_unit_test(lowering SOURCES lowering.c LIBRARIES test-devices)
cgpu_add_kernels(test-lowering NAME lowering SOURCES kernels/lowering.c kernels/second_file.c)
