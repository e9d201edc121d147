# cgpu-bench, and the peers that it loads from lib/cgpu-bench. Each peer is built where its tools are found.
add_executable(cgpu-bench job.c main.c peers.c process.c race.c report.c rows.c trial.c
               jobs/algorithms.c jobs/attention.c jobs/compute.c jobs/functions.c jobs/gemm.c jobs/heap.c
               jobs/gpt2.c jobs/runtime.c jobs/services.c jobs/start.c jobs/workloads.c jobs/compile.c
               jobs/first_start.c)
# Multiplications and additions may fuse, as they do by default in every peer.
cgpu_add_kernels(cgpu-bench NAME bench_kernels TARGETS cuda vulkan cpu OPTIONS -O3 -ffp-contract=fast
                 SOURCES kernels/compute.c kernels/functions.c kernels/inputs.c kernels/services.c kernels/support.c)
cgpu_add_kernels(cgpu-bench TARGETS cuda vulkan cpu SOURCES ../examples/path_tracer/tracer.c)

# Each suite of workloads is one bundle. The peers build the same files with nvcc.
set(suites everyday math_all math_fast atomic_double)
set(everyday_files algebra cooperation grids hashes irregular narrow science strings)
set(math_all_files math_float math_double)
set(math_fast_files math_fast)
set(atomic_double_files atomic_double)
set(math_fast_options -ffast-math)
foreach(suite IN LISTS suites)
    list(TRANSFORM ${suite}_files REPLACE .+ workloads/\\0.c OUTPUT_VARIABLE sources)
    cgpu_add_kernels(cgpu-bench NAME ${suite} TARGETS cuda vulkan cpu SOURCES ${sources}
                     OPTIONS -O3 -ffp-contract=fast ${${suite}_options})
endforeach()

target_include_directories(cgpu-bench PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cgpu-bench PRIVATE _GNU_SOURCE)
target_link_libraries(cgpu-bench PRIVATE cgpu::algorithms gpt2-seeded m ${CMAKE_DL_LIBS})

# What check-cost.sh needs. It is built only on request.
add_executable(cgpu-time-workloads EXCLUDE_FROM_ALL time_workloads.c)
target_include_directories(cgpu-time-workloads PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cgpu-time-workloads PRIVATE cgpu-host-internal)
add_custom_target(check-cost DEPENDS cgpu-time-workloads)
list(TRANSFORM everyday_files REPLACE .+ workloads/\\0.c OUTPUT_VARIABLE sources)
set(checked_options --checked)
foreach(build plain checked)
    cgpu_add_bundle(everyday-${build} OUTPUT ${PROJECT_BINARY_DIR}/lib/check-cost/${build}.gpu TARGETS cuda vulkan cpu
                    SOURCES ${sources} kernels/inputs.c OPTIONS -O3 -ffp-contract=fast ${${build}_options})
    set_target_properties(everyday-${build} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(check-cost everyday-${build})
endforeach()

add_subdirectory(peers)

# The row `compile` runs the compilers on the sources, where those are at hand.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/lib/cgpu-bench/sources SYMBOLIC)
list(JOIN everyday_files "\",\"" quoted)
target_compile_definitions(cgpu-bench PRIVATE EVERYDAY_FILES="${quoted}"
                           NVCC="$<IF:$<BOOL:${CGPU_NVCC}>,${CGPU_NVCC},nvcc>")

add_test(NAME bench-smoke COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/smoke.sh $<TARGET_FILE:cgpu-bench>)
add_test(NAME bench-workloads COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/workloads.sh $<TARGET_FILE:cgpu-bench>
                                      ${PROJECT_BINARY_DIR}/lavapipe)
set_tests_properties(bench-workloads PROPERTIES SKIP_RETURN_CODE 77)
