# The benchmark and the tests link the library too.
add_library(sgemm-launch STATIC launch.c)
cgpu_add_kernels(sgemm-launch SOURCES sgemm.c OPTIONS -O2)
target_link_libraries(sgemm-launch PUBLIC cgpu::host)

add_executable(sgemm main.c)
target_link_libraries(sgemm PRIVATE sgemm-launch m)
