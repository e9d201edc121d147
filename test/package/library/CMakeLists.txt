# A device library in a project of its own. Kernels and host code of other projects use it as digits::digits.
cmake_minimum_required(VERSION 3.21)
project(digits C)

if(NOT TARGET cgpu::host)
    find_package(cgpu REQUIRED)
endif()
cgpu_add_device_library(digits SOURCES digits.c INCLUDE_DIRECTORIES include DEFINITIONS DIGITS_BASE=10 EXPORT digits)
add_library(digits::digits ALIAS digits)
install(EXPORT digits NAMESPACE digits:: FILE digits-config.cmake DESTINATION lib/cmake/digits)
