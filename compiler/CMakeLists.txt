find_library(CGPU_LLVM_LIBRARY NAMES LLVM-22 LLVM PATHS ${CGPU_LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
find_library(CGPU_CLANG_LIBRARY NAMES clang-22 clang PATHS ${CGPU_LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS *.c)

add_executable(cgpu-cc ${compiler_sources})
add_executable(cgpu::cc ALIAS cgpu-cc)
target_include_directories(cgpu-cc SYSTEM PRIVATE ${CGPU_LLVM_INCLUDEDIR})
target_compile_definitions(cgpu-cc PRIVATE _GNU_SOURCE CGPU_LLVM_BINDIR="${CGPU_LLVM_BINDIR}" CGPU_LLD_PATH="${CGPU_LLD}")
target_link_libraries(cgpu-cc PRIVATE cgpu-common ${CGPU_LLVM_LIBRARY} ${CGPU_CLANG_LIBRARY} m)
set_target_properties(cgpu-cc PROPERTIES EXPORT_NAME cc INSTALL_RPATH ${CGPU_LLVM_LIBDIR})
add_dependencies(cgpu-cc cgpu-device)

# Kernels read their headers from lib/cgpu/include: under a prefix such as /usr, include/ holds the host's C library too.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/lib/cgpu/include SYMBOLIC)
set_property(GLOBAL PROPERTY CGPU_KERNEL_HEADERS ${PROJECT_SOURCE_DIR}/include)
