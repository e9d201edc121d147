# cgpu::algorithms. It is apart from libcgpu because its kernels need the compiler.
add_library(cgpu-algorithms-objects OBJECT algorithms.c checks.c compact.c fold.c histogram.c sort.c)
cgpu_add_kernels(cgpu-algorithms-objects NAME algorithm_kernels OPTIONS -O2
                 SOURCES kernels/compact.c kernels/folds.c kernels/histogram.c kernels/sort.c)
target_include_directories(cgpu-algorithms-objects PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
set_target_properties(cgpu-algorithms-objects PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

cgpu_add_static_library(cgpu-algorithms cgpu-algorithms-objects)
add_library(cgpu::algorithms ALIAS cgpu-algorithms)
target_link_libraries(cgpu-algorithms PUBLIC cgpu::host)
set_target_properties(cgpu-algorithms PROPERTIES EXPORT_NAME algorithms)
