# cgpu::algorithms. It is apart from libcgpu because its kernels need the compiler.
add_library(cgpu-algorithms algorithms.c checks.c compact.c fold.c histogram.c sort.c)
add_library(cgpu::algorithms ALIAS cgpu-algorithms)
cgpu_add_kernels(cgpu-algorithms NAME algorithm_kernels OPTIONS -O2
                 SOURCES kernels/compact.c kernels/folds.c kernels/histogram.c kernels/sort.c)
target_include_directories(cgpu-algorithms PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cgpu-algorithms PUBLIC cgpu::host)
set_target_properties(cgpu-algorithms PROPERTIES EXPORT_NAME algorithms C_VISIBILITY_PRESET hidden
                      POSITION_INDEPENDENT_CODE ON)
