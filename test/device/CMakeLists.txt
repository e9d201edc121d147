if(NOT COMMAND cgpu_add_kernels OR NOT TARGET cgpu-cc)
    return()
endif()

add_library(test-rig STATIC rig.c)
target_link_libraries(test-rig PUBLIC test-devices)

foreach(area arithmetic atomics blocks failures language output warps)
    cgpu_add_unit_test(device-${area} SOURCES ${area}.c LIBRARIES test-rig)
    cgpu_add_kernels(test-device-${area} NAME ${area} SOURCES kernels/${area}.c)
endforeach()
target_compile_options(test-device-arithmetic PRIVATE -ffp-contract=off)

cgpu_add_unit_test(device-fast-math SOURCES fast_math.c LIBRARIES test-rig)
cgpu_add_kernels(test-device-fast-math NAME fast_math SOURCES kernels/fast_math.c OPTIONS -ffast-math)
# This one has the library's source, whose powers of zero pass through an infinity.
cgpu_add_kernels(test-device-fast-math NAME unfused PREFIX unfused_ SOURCES kernels/fast_math.c kernels/unfused.c
                 TARGETS cpu OPTIONS -ffast-math -fhonor-infinities -I${PROJECT_SOURCE_DIR})
cgpu_add_unit_test(device-moderate SOURCES moderate.c LIBRARIES test-rig)
cgpu_add_kernels(test-device-moderate NAME moderate SOURCES kernels/moderate.c OPTIONS -I${PROJECT_SOURCE_DIR})

cgpu_add_unit_test(device-large-program SOURCES large_program.c LIBRARIES test-rig)
cgpu_add_kernels(test-device-large-program SOURCES kernels/large_program.c TARGETS cuda cpu
                 OPTIONS --cuda-arch=sm_75 --cpu-arch=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)

cgpu_add_kernels(test-device-failures NAME checked SOURCES kernels/checked.c OPTIONS --checked)
foreach(level O0 O1 O2 O3)
    cgpu_add_kernels(test-device-failures NAME asserts_${level} SOURCES kernels/asserts.c
                     OPTIONS -${level} -DKERNEL=asserts_${level})
endforeach()
