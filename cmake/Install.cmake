# Install rules and packages. Nothing that is installed names its own prefix, so the whole can be moved.
include(CMakePackageConfigHelpers)

# The folders are fixed, because cgpu-cc finds lib/cgpu from its own place in bin.
set(package_folder lib/cmake/cgpu)
set(destinations RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib INCLUDES DESTINATION include)

set_target_properties(cgpu-host PROPERTIES EXPORT_NAME host)
set_target_properties(cgpu-host-shared PROPERTIES EXPORT_NAME host-shared)
install(TARGETS cgpu-host cgpu-host-shared cgpu EXPORT cgpu ${destinations})
install(DIRECTORY include/ DESTINATION include PATTERN libc EXCLUDE)
install(FILES README.md LICENSE DESTINATION share/doc/cgpu OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/cgpu)

# Writes and installs <name>.pc.
function(install_pkg_config name description libraries)
    configure_file(cmake/cgpu.pc.in pkgconfig/${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc DESTINATION lib/pkgconfig)
endfunction()

set(static_libraries "\${libdir}/libcgpu.a")
if(NOT WIN32)
    string(APPEND static_libraries " -pthread -ldl")
endif()
install_pkg_config(cgpu "the host library, linked statically" "${static_libraries}")
install_pkg_config(cgpu-shared "the host library, as a shared library" "-L\${libdir} -lcgpu")

if(TARGET cgpu-cc)
    install(TARGETS cgpu-cc EXPORT cgpu ${destinations})
    get_property(device_files GLOBAL PROPERTY CGPU_DEVICE_FILES)
    install(FILES ${device_files} DESTINATION lib/cgpu)
    install(DIRECTORY include DESTINATION lib/cgpu)
    install(DIRECTORY cmake/toolchain/ DESTINATION ${package_folder})
endif()
if(TARGET cgpu-algorithms)
    install(TARGETS cgpu-algorithms EXPORT cgpu ${destinations})
    install_pkg_config(cgpu-algorithms "sort, scan, reduce and histogram"
                       "-L\${libdir} -lcgpu-algorithms ${static_libraries}")
endif()

install(EXPORT cgpu NAMESPACE cgpu:: FILE cgpu-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(cgpu-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/cgpu-config.cmake cmake/Kernels.cmake ${PROJECT_BINARY_DIR}/cgpu-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_FILE_NAME cgpu-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_PACKAGE_CONTACT "The cgpu authors")
    set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build")
    set(CPACK_VERBATIM_VARIABLES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    if(TARGET cgpu-cc)
        set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${CGPU_LLVM_MAJOR}, lld-${CGPU_LLVM_MAJOR}")
    endif()
    include(CPack)
endif()
