# cgpu::algorithms. It is apart from libcgpu because its kernels need the compiler.
function(add_part name)
    add_library(cgpu-algorithms-${name} OBJECT ${ARGN})
    target_include_directories(cgpu-algorithms-${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
    set_target_properties(cgpu-algorithms-${name} PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endfunction()

add_part(common checks.c resources.c)

add_part(objects algorithms.c compact.c fold.c histogram.c sort.c)
cgpu_add_kernels(cgpu-algorithms-objects NAME algorithm_kernels OPTIONS -O2 --any-warp-size
                 SOURCES kernels/compact.c kernels/folds.c kernels/histogram.c kernels/sort.c)

add_part(attention attention.c)
set(attention_options -O2 -ffp-contract=fast)
cgpu_add_kernels(cgpu-algorithms-attention NAME attention_decode SOURCES kernels/attention/decode.c
                 OPTIONS ${attention_options})
cgpu_add_kernels(cgpu-algorithms-attention NAME attention_portable SOURCES kernels/attention/portable.c
                 OPTIONS ${attention_options} --cuda-arch=sm_75,sm_80,sm_90)
cgpu_add_kernels(cgpu-algorithms-attention NAME attention_hopper PREFIX hopper_ SOURCES kernels/attention/hopper.c
                 TARGETS cuda OPTIONS ${attention_options} --cuda-arch=sm_90a)

add_part(gemm gemm/arguments.c gemm/plan.c gemm/queue.c)
cgpu_add_kernels(cgpu-algorithms-gemm SOURCES kernels/gemm_pack.c OPTIONS -O2)
add_part(gemm-epilogue gemm/epilogue.c)
add_part(gemm-plain gemm/plain.c)
foreach(type float gpu_half gpu_bfloat16 int8_t)
    cgpu_add_kernels(cgpu-algorithms-gemm-plain NAME gemm_${type} SOURCES kernels/gemm.c
                     OPTIONS -O2 --any-warp-size -DGPU_GEMM_TYPE=${type})
endforeach()

# A program links the kernels of only those members that it calls.
cgpu_add_static_library(cgpu-algorithms
    MEMBER cgpu-algorithms-attention cgpu-algorithms-common
    MEMBER cgpu-algorithms-objects cgpu-algorithms-common
    MEMBER cgpu-algorithms-gemm-plain cgpu-algorithms-gemm cgpu-algorithms-common
    MEMBER cgpu-algorithms-gemm-epilogue cgpu-algorithms-gemm cgpu-algorithms-common)
add_library(cgpu::algorithms ALIAS cgpu-algorithms)
target_link_libraries(cgpu-algorithms PUBLIC cgpu::host)
set_target_properties(cgpu-algorithms PROPERTIES EXPORT_NAME algorithms)
