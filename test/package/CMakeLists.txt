# The consumer within this build, where it reaches its device library through another target, and by two ways.
cgpu_add_device_library(digits SOURCES library/digits.c INCLUDE_DIRECTORIES library/include DEFINITIONS DIGITS_BASE=10)
foreach(way left right)
    add_library(digits-${way} INTERFACE)
    target_link_libraries(digits-${way} INTERFACE digits)
endforeach()
add_executable(consumer consumer/main.c)
cgpu_add_kernels(consumer SOURCES consumer/weigh.c LIBRARIES digits-left digits-right TARGETS cpu)
target_link_libraries(consumer PRIVATE cgpu::host digits-left)
set_target_properties(consumer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
add_test(NAME package-in-tree COMMAND consumer)
set_tests_properties(package-in-tree PROPERTIES PASS_REGULAR_EXPRESSION "copied 30, host 15" LABELS package)

# The target is for clangd and clang-tidy, and is never built.
add_library(released-layouts OBJECT EXCLUDE_FROM_ALL released_layouts.c)
target_include_directories(released-layouts PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_test(NAME package-released-layouts COMMAND ${CMAKE_C_COMPILER} -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
                                               ${CMAKE_CURRENT_SOURCE_DIR}/released_layouts.c)
set_tests_properties(package-released-layouts PROPERTIES LABELS package)

# A sanitized library cannot be linked into the plain programs that these tests build.
if(NOT CGPU_INSTALL OR CMAKE_C_FLAGS MATCHES "-fsanitize|--coverage")
    return()
endif()
foreach(name find-package toolchain make fetch-content cpack exports headers clangd windows build-script other-llvm)
    add_test(NAME package-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(package-${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS package)
endforeach()
