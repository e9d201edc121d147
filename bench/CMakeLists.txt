# cgpu-bench, and the peers that it loads from lib/cgpu-bench. Each peer is built where its tools are found.
add_executable(cgpu-bench job.c main.c peers.c race.c report.c rows.c trial.c
               jobs/algorithms.c jobs/compute.c jobs/functions.c jobs/heap.c jobs/services.c jobs/start.c)
# Multiplications and additions may fuse, as they do by default in every peer.
cgpu_add_kernels(cgpu-bench NAME bench_kernels TARGETS cuda vulkan cpu OPTIONS -O3 -ffp-contract=fast
                 SOURCES kernels/compute.c kernels/functions.c kernels/services.c kernels/support.c)
target_include_directories(cgpu-bench PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cgpu-bench PRIVATE _GNU_SOURCE)
target_link_libraries(cgpu-bench PRIVATE cgpu::algorithms sgemm-launch m ${CMAKE_DL_LIBS})

add_subdirectory(peers)

add_test(NAME bench-smoke COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/smoke.sh $<TARGET_FILE:cgpu-bench>)
