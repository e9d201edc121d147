# Only the OpenMP peer is in the default build. The rest come with the target cgpu-bench-peers.
set(CGPU_BENCH_CUDA_ARCHITECTURES "75;80;86;89;90;100;120" CACHE STRING "The cards that nvcc builds the peers for")
set(folder ${PROJECT_BINARY_DIR}/lib/cgpu-bench)
file(MAKE_DIRECTORY ${folder})
set(peer_files)

function(add_peer_library name)
    add_library(cgpu-bench-${name} MODULE ${ARGN} ${name}.c)
    target_include_directories(cgpu-bench-${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    set_target_properties(cgpu-bench-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
    add_peer_library(openmp)
    target_link_libraries(cgpu-bench-openmp PRIVATE OpenMP::OpenMP_C m)
    target_compile_options(cgpu-bench-openmp PRIVATE -O3 -ffp-contract=fast -fno-math-errno)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        target_compile_options(cgpu-bench-openmp PRIVATE -march=x86-64-v3)
    endif()
    add_dependencies(cgpu-bench cgpu-bench-openmp)
endif()

add_peer_library(pytorch EXCLUDE_FROM_ALL)
target_compile_definitions(cgpu-bench-pytorch PRIVATE _GNU_SOURCE)
configure_file(attention.py ${folder}/attention.py COPYONLY)
list(APPEND peer_files cgpu-bench-pytorch)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
    add_peer_library(opencl EXCLUDE_FROM_ALL)
    target_link_libraries(cgpu-bench-opencl PRIVATE OpenCL::OpenCL)
    configure_file(barriers.cl ${folder}/barriers.cl COPYONLY)
    list(APPEND peer_files cgpu-bench-opencl)
endif()

find_program(CGPU_GLSLANG NAMES glslang glslangValidator)
if(CGPU_GLSLANG)
    add_peer_library(vulkan EXCLUDE_FROM_ALL)
    target_include_directories(cgpu-bench-vulkan SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/host/vulkan-headers)
    target_link_libraries(cgpu-bench-vulkan PRIVATE ${CMAKE_DL_LIBS})
    list(APPEND peer_files cgpu-bench-vulkan)
    foreach(shader advance saxpy block_reduce tiled_matmul)
        add_custom_command(OUTPUT ${folder}/${shader}.spv
                           COMMAND ${CGPU_GLSLANG} --quiet --target-env vulkan1.2
                                   ${CMAKE_CURRENT_SOURCE_DIR}/${shader}.comp -o ${folder}/${shader}.spv
                           DEPENDS ${shader}.comp VERBATIM)
        list(APPEND peer_files ${folder}/${shader}.spv)
    endforeach()
    find_library(CGPU_SPIRV_CROSS spirv-cross-c-shared)
    if(CGPU_SPIRV_CROSS)
        add_custom_command(OUTPUT ${folder}/spirv-cross.so
                           COMMAND ${CMAKE_COMMAND} -E copy ${CGPU_SPIRV_CROSS} ${folder}/spirv-cross.so VERBATIM)
        list(APPEND peer_files ${folder}/spirv-cross.so)
    endif()
endif()

# add_nvcc_output(<file> <source> <option>...)
macro(add_nvcc_output file source)
    add_custom_command(OUTPUT ${folder}/${file}
                       COMMAND ${CGPU_NVCC} -O3 -std=c++17 --threads 0 ${machine_codes} -x cu ${source} ${ARGN}
                               -MD -MF ${CMAKE_CURRENT_BINARY_DIR}/${file}.d -o ${folder}/${file}
                       DEPENDS ${source} DEPFILE ${file}.d COMMENT "Building ${file} with nvcc" VERBATIM)
    list(APPEND peer_files ${folder}/${file})
endmacro()

find_program(CGPU_NVCC nvcc PATHS /usr/local/cuda/bin)
if(CGPU_NVCC)
    execute_process(COMMAND ${CGPU_NVCC} --list-gpu-code OUTPUT_VARIABLE known_codes)
    set(machine_codes)
    foreach(number IN LISTS CGPU_BENCH_CUDA_ARCHITECTURES)
        if(known_codes MATCHES "sm_${number}\n")
            list(APPEND machine_codes -gencode=arch=compute_${number},code=sm_${number})
        endif()
    endforeach()
    foreach(name compute functions services)
        add_nvcc_output(${name}.fatbin ${PROJECT_SOURCE_DIR}/bench/kernels/${name}.c
                        --fatbin -I${CMAKE_CURRENT_SOURCE_DIR}/cuda_names)
    endforeach()
    set(math_fast_nvcc_options --use_fast_math)
    foreach(suite IN LISTS suites)
        foreach(name IN LISTS ${suite}_files)
            add_nvcc_output(${name}.fatbin ${PROJECT_SOURCE_DIR}/bench/workloads/${name}.c
                            --fatbin -I${CMAKE_CURRENT_SOURCE_DIR}/cuda_names ${${suite}_nvcc_options})
        endforeach()
    endforeach()
    add_nvcc_output(cuda.so ${CMAKE_CURRENT_SOURCE_DIR}/cuda.cu
                    --shared -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR}/include -lcuda)
    add_nvcc_output(gpt2.so ${CMAKE_CURRENT_SOURCE_DIR}/gpt2.cu --shared -Xcompiler=-fPIC --use_fast_math
                    -I${PROJECT_SOURCE_DIR}/include -lcublas -lcublasLt)

    # The row first_start has the driver compile PTX, as it does cgpu's.
    set(machine_codes -arch=compute_75)
    add_nvcc_output(first_start ${CMAKE_CURRENT_SOURCE_DIR}/first_start.cu -lcuda)
    foreach(name IN LISTS everyday_files)
        add_nvcc_output(${name}.ptx ${PROJECT_SOURCE_DIR}/bench/workloads/${name}.c
                        --ptx -I${CMAKE_CURRENT_SOURCE_DIR}/cuda_names)
    endforeach()
endif()

add_custom_target(cgpu-bench-peers DEPENDS ${peer_files})
