if(NOT COMMAND cgpu_add_kernels OR NOT TARGET cgpu-cc)
    return()
endif()

# Unoptimized with -g, no pointer has a known origin, so every check is a lookup.
set(few_architectures --cuda-arch=sm_75 --amdgpu-arch=${CGPU_TEST_AMDGPU_ARCH}
    --cpu-arch=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
foreach(level 0 2)
    cgpu_add_unit_test(checked-O${level} SOURCES accesses.c LIBRARIES test-rig)
    target_compile_definitions(test-checked-O${level} PRIVATE OPTIMIZED=${level})
    cgpu_add_kernels(test-checked-O${level} SOURCES kernels/accesses.c
                     OPTIONS --checked -O${level} $<$<EQUAL:${level},0>:-g> ${few_architectures})
    cgpu_add_kernels(test-checked-O${level} SOURCES kernels/unchecked.c OPTIONS ${few_architectures})
endforeach()

cgpu_add_unit_test(twin-crashes SOURCES crashes.c)
target_compile_definitions(test-twin-crashes PRIVATE CGPU="$<TARGET_FILE:cgpu>")
add_dependencies(test-twin-crashes cgpu cgpu-cc)
