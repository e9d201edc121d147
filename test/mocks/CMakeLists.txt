# Folders for LD_LIBRARY_PATH: test/mocks/driver has a working libcuda.so.1, and test/mocks/poison has libraries that
# abort when they are loaded.
add_library(mock-driver MODULE driver.c)
target_include_directories(mock-driver PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(mock-driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)

add_library(mock-poison MODULE poison.c)
set_target_properties(mock-poison PROPERTIES OUTPUT_NAME cuda
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/poison)
foreach(name libamdhip64.so.7 libvulkan.so.1)
    add_custom_command(TARGET mock-poison POST_BUILD VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:mock-poison> poison/${name})
endforeach()
