# A project of a user's, which takes cgpu from an installation, or from CGPU_URL.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(CGPU_URL)
    include(FetchContent)
    FetchContent_Declare(cgpu GIT_REPOSITORY ${CGPU_URL} GIT_TAG main)
    FetchContent_MakeAvailable(cgpu)
    add_subdirectory(../library library)
else()
    find_package(cgpu 0.1 REQUIRED)
    find_package(digits REQUIRED)
endif()

add_executable(consumer main.c)
cgpu_add_kernels(consumer SOURCES weigh.c LIBRARIES digits::digits)
target_link_libraries(consumer PRIVATE cgpu::host digits::digits)
