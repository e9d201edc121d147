find_library(CGPU_LLVM_LIBRARY NAMES LLVM-${CGPU_LLVM_MAJOR} LLVM PATHS ${CGPU_LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
find_library(CGPU_CLANG_LIBRARY NAMES clang-${CGPU_LLVM_MAJOR} clang PATHS ${CGPU_LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
execute_process(COMMAND ${CGPU_CLANG} -print-resource-dir OUTPUT_VARIABLE clang_resources
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS *.c)
list(FILTER compiler_sources EXCLUDE REGEX "/driver/main\\.c$")

# A library, so that tests can run single stages.
add_library(cgpu-compiler STATIC ${compiler_sources})
target_include_directories(cgpu-compiler SYSTEM PUBLIC ${CGPU_LLVM_INCLUDEDIR})
target_compile_definitions(cgpu-compiler PUBLIC _GNU_SOURCE)
set_property(SOURCE support/toolchain.c PROPERTY COMPILE_DEFINITIONS CGPU_LLVM_BINDIR="${CGPU_LLVM_BINDIR}"
             CGPU_LLVM_MAJOR=${CGPU_LLVM_MAJOR} CGPU_CLANG_RESOURCES="${clang_resources}")
target_link_libraries(cgpu-compiler PUBLIC cgpu-common ${CGPU_LLVM_LIBRARY} ${CGPU_CLANG_LIBRARY} m)

add_executable(cgpu-cc driver/main.c)
add_executable(cgpu::cc ALIAS cgpu-cc)
target_link_libraries(cgpu-cc PRIVATE cgpu-compiler cgpu-common)
set_target_properties(cgpu-cc PROPERTIES EXPORT_NAME cc
                      INSTALL_RPATH "$ORIGIN/../lib/cgpu/llvm/lib;${CGPU_LLVM_LIBDIR}")
add_dependencies(cgpu-cc cgpu-device)

# The toolchain file finds the programs from its own place, here as in an installation.
foreach(file toolchain.cmake Platform/cgpu.cmake)
    configure_file(../cmake/toolchain/${file} ${PROJECT_BINARY_DIR}/lib/cmake/cgpu/${file} COPYONLY)
endforeach()

# Kernels read their headers from lib/cgpu/include: under a prefix such as /usr, include/ holds the host's C library too.
# The link is made only once, since a linter or an editor may be reading through it.
if(NOT EXISTS ${PROJECT_BINARY_DIR}/lib/cgpu/include)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/lib/cgpu/include SYMBOLIC)
endif()
set_property(GLOBAL PROPERTY CGPU_KERNEL_HEADERS ${PROJECT_SOURCE_DIR}/include)
