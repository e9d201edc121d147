cgpu_add_unit_test(compiler SOURCES main.c command_line.c inspection.c refusals.c sources.c hosted.c ptx.c matrix.c
                   code_size.c header.c objects.c language.c growth.c LIBRARIES cgpu::host)
target_compile_definitions(test-compiler PRIVATE CGPU_CC="$<TARGET_FILE:cgpu-cc>" CGPU="$<TARGET_FILE:cgpu>"
                           HOST_CC="${CMAKE_C_COMPILER}" CLANG="${CGPU_CLANG}" HEADERS="${PROJECT_SOURCE_DIR}/include"
                           KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels" HOST_LIBRARY="$<TARGET_FILE:cgpu::host>"
                           AR="${CGPU_LLVM_BINDIR}/llvm-ar" LLVM_RELEASE=${CGPU_LLVM_MAJOR})
add_dependencies(test-compiler cgpu cgpu-cc)

cgpu_add_unit_test(compiler-stages LIBRARIES cgpu-compiler
                   SOURCES stages/main.c stages/flow.c stages/analyses.c stages/rewrites.c stages/workarounds.c)
add_test(NAME compiler-symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols.py ${PROJECT_SOURCE_DIR}
                                       ${PROJECT_BINARY_DIR}/lib/cgpu ${CGPU_LLVM_BINDIR}/llvm-nm)

if(CGPU_PTXAS)
    cgpu_add_unit_test(compiler-ptxas SOURCES ptxas.c)
    target_compile_definitions(test-compiler-ptxas PRIVATE CGPU_CC="$<TARGET_FILE:cgpu-cc>" PTXAS="${CGPU_PTXAS}"
                               KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
    add_dependencies(test-compiler-ptxas cgpu-cc)
else()
    cgpu_add_skipped_test(compiler-ptxas "ptxas is not installed")
endif()

cgpu_add_unit_test(lowering SOURCES lowering.c LIBRARIES test-devices)
cgpu_add_kernels(test-lowering NAME lowering SOURCES kernels/lowering.c kernels/second_file.c)
