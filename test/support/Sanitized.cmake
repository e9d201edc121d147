# The host library again, built by clang with sanitizers, whichever compiler builds the rest.
option(CGPU_SANITIZED_TESTS "Build the tests and fuzzers that need clang's sanitizer runtimes" ON)
if(CMAKE_C_FLAGS MATCHES "-fsanitize|--coverage")
    set(CGPU_SANITIZED_TESTS OFF) # Two sets of instrumentation cannot be linked together.
endif()
if(NOT CGPU_SANITIZED_TESTS)
    return()
endif()

set(CGPU_address_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all)
set(CGPU_thread_FLAGS -fsanitize=thread)
set(CGPU_SANITIZED_FLAGS -std=gnu11 -O1 -gline-tables-only -fno-omit-frame-pointer -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}
    -I${PROJECT_SOURCE_DIR}/include)

get_target_property(sanitized_sources cgpu-host-objects SOURCES)
get_target_property(sanitized_definitions cgpu-host-objects COMPILE_DEFINITIONS)
file(GLOB common_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/common/*.c)
list(TRANSFORM sanitized_definitions PREPEND -D)
set(address_coverage -fsanitize=fuzzer-no-link)
foreach(sanitizer address thread)
    set(folder ${PROJECT_BINARY_DIR}/test/${sanitizer})
    cgpu_clang_compile(objects ${folder} o SOURCES ${sanitized_sources} ${common_sources}
                       FLAGS ${CGPU_SANITIZED_FLAGS} ${CGPU_${sanitizer}_FLAGS} ${${sanitizer}_coverage}
                             ${sanitized_definitions} -isystem${PROJECT_BINARY_DIR}/host/vulkan-headers)
    add_library(cgpu-host-${sanitizer} STATIC EXCLUDE_FROM_ALL ${objects})
    set_target_properties(cgpu-host-${sanitizer} PROPERTIES LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${folder})
endforeach()

# cgpu_add_sanitized_program(<target> address|thread SOURCES ... [FLAGS ...] [LINK ...] [DEPENDS ...])
function(cgpu_add_sanitized_program target sanitizer)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FLAGS;LINK;DEPENDS")
    list(TRANSFORM arg_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    cgpu_clang_compile(objects ${CMAKE_CURRENT_BINARY_DIR}/${target} o SOURCES ${arg_SOURCES} DEPENDS ${arg_DEPENDS}
                       FLAGS ${CGPU_SANITIZED_FLAGS} ${CGPU_${sanitizer}_FLAGS} ${arg_FLAGS})
    set(program ${PROJECT_BINARY_DIR}/test/bin/${target})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
    add_custom_command(OUTPUT ${program}
                       COMMAND ${CGPU_CLANG} -fuse-ld=lld ${CGPU_${sanitizer}_FLAGS} ${objects}
                               $<TARGET_FILE:cgpu-host-${sanitizer}> ${arg_LINK} -lm -o ${program}
                       DEPENDS ${objects} cgpu-host-${sanitizer} test-devices test-support
                       COMMENT "Linking ${target}" VERBATIM)
    add_custom_target(${target} ALL DEPENDS ${program})
    # For clangd and clang-tidy, which read the compile commands. It is never built.
    add_library(${target}-sources OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES})
    target_link_libraries(${target}-sources PRIVATE test-support)
    target_compile_options(${target}-sources PRIVATE ${arg_FLAGS})
endfunction()
