if(NOT TARGET cgpu-algorithms OR NOT TARGET test-devices)
    return()
endif()

cgpu_add_unit_test(algorithms SOURCES compact.c fixture.c fold.c histogram.c refusals.c sgemm.c sort.c
                   LIBRARIES cgpu::algorithms sgemm-launch test-devices)
cgpu_add_kernels(test-algorithms SOURCES own_folds.c OPTIONS -O2)

cgpu_add_unit_test(algorithms-huge SOURCES huge.c LIBRARIES cgpu::algorithms test-devices)
cgpu_add_kernels(test-algorithms-huge SOURCES huge_kernels.c OPTIONS -O2)
