if(NOT TARGET cgpu-cc OR NOT TARGET test-devices)
    return()
endif()

cgpu_add_unit_test(collectives SOURCES collectives.c LIBRARIES test-devices)
cgpu_add_kernels(test-collectives NAME collective_kernels SOURCES kernels.c OPTIONS -O2)

add_test(NAME collectives-instructions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/instructions.sh $<TARGET_FILE:cgpu-cc>
                                               ${CMAKE_CURRENT_SOURCE_DIR}/kernels.c)
