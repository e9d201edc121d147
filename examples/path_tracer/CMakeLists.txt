# Linked statically, so that the program needs no library beside libc.
find_library(CGPU_ZLIB NAMES libz.a z REQUIRED)

add_example(path-tracer tracer)
target_sources(path-tracer PRIVATE png.c)
target_link_libraries(path-tracer PRIVATE ${CGPU_ZLIB})
