# The examples and the consumer of the release that is unpacked in RELEASE, built against an installed cgpu.
cmake_minimum_required(VERSION 3.21)
project(released C)

find_package(cgpu 0.1 REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_subdirectory(${RELEASE}/examples examples)

# What the release's own check of its examples needs.
add_executable(reference-picture ${RELEASE}/test/examples/reference_picture.c)
target_include_directories(reference-picture PRIVATE ${RELEASE})
target_compile_options(reference-picture PRIVATE -ffp-contract=off)
target_link_libraries(reference-picture PRIVATE cgpu::host m)
set_target_properties(reference-picture PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

add_subdirectory(${RELEASE}/test/package/library library)
file(WRITE ${PROJECT_BINARY_DIR}/digits/digits-config.cmake "") # Its targets are already here.
set(digits_DIR ${PROJECT_BINARY_DIR}/digits)
add_subdirectory(${RELEASE}/test/package/consumer consumer)
