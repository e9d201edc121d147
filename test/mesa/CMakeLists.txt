# What scripts/mesa-compile.py runs. It is no test of ctest's, since Mesa's drivers are fetched apart.
add_executable(mesa-compile compile.c idle_device.c)
target_compile_definitions(mesa-compile PRIVATE _GNU_SOURCE)
target_link_libraries(mesa-compile PRIVATE cgpu-host-internal)

include(CheckSymbolExists)
check_symbol_exists(DMA_BUF_IOCTL_EXPORT_SYNC_FILE "sys/ioctl.h;linux/dma-buf.h" CGPU_HAS_DMA_BUF_SYNC_FILE)
pkg_check_modules(DRM QUIET libdrm>=2.4.114)
if(DRM_FOUND AND CGPU_HAS_DMA_BUF_SYNC_FILE)
    add_library(intel-shim MODULE intel_shim.c)
    target_compile_definitions(intel-shim PRIVATE _GNU_SOURCE)
    target_include_directories(intel-shim SYSTEM PRIVATE ${DRM_INCLUDE_DIRS})
    set_target_properties(intel-shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(mesa-compile intel-shim)
endif()
set_target_properties(mesa-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

cgpu_add_bundle(mesa-faults OUTPUT faults.gpu SOURCES kernels.c TARGETS vulkan OPTIONS -O2 ${CGPU_WARNINGS})
