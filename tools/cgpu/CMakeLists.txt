file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cgpu ${sources})
target_compile_definitions(cgpu PRIVATE _GNU_SOURCE)
target_link_libraries(cgpu PRIVATE cgpu-host-internal)
