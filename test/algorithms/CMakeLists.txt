if(NOT TARGET cgpu-algorithms OR NOT TARGET test-devices)
    return()
endif()

cgpu_add_unit_test(algorithms SOURCES compact.c fixture.c fold.c histogram.c main.c refusals.c sort.c
                   LIBRARIES cgpu::algorithms test-devices)
cgpu_add_kernels(test-algorithms SOURCES own_folds.c OPTIONS -O2)

cgpu_add_unit_test(gemm SOURCES fixture.c gemm.c products.c slow_fma.c LIBRARIES cgpu::algorithms test-devices m)
target_include_directories(test-gemm SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/host/vulkan-headers)
cgpu_add_kernels(test-gemm SOURCES own_gemms.c OPTIONS -O2)

cgpu_add_unit_test(algorithms-huge SOURCES huge.c LIBRARIES cgpu::algorithms test-devices)
cgpu_add_kernels(test-algorithms-huge SOURCES huge_kernels.c OPTIONS -O2)
