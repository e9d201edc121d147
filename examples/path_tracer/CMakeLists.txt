find_path(CGPU_STB_FOLDER stb_image_write.h PATH_SUFFIXES stb REQUIRED)

# stb is compiled in, so that the program needs no library beside libc.
add_library(stb-write OBJECT stb.c)
target_include_directories(stb-write SYSTEM PUBLIC ${CGPU_STB_FOLDER})

add_example(path-tracer tracer)
target_link_libraries(path-tracer PRIVATE stb-write)
