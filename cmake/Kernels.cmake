# The commands that compile kernels. They work in this project, under FetchContent and after find_package.
set(CGPU_KERNEL_TARGETS "" CACHE STRING "Limits kernels to some of cuda, hip, vulkan and cpu; empty for all")

# Sets `outcome` to the targets that both the call and CGPU_KERNEL_TARGETS allow, or to the call's if there are none.
function(_cgpu_choose_targets outcome)
    string(REPLACE "," ";" asked "${ARGN}")
    string(REPLACE "," ";" allowed "${CGPU_KERNEL_TARGETS}")
    set(chosen)
    foreach(target IN LISTS allowed)
        if(NOT asked OR target IN_LIST asked)
            list(APPEND chosen ${target})
        endif()
    endforeach()
    if(NOT chosen)
        set(chosen ${asked})
    endif()
    string(REPLACE ";" "," chosen "${chosen}")
    set(${outcome} "${chosen}" PARENT_SCOPE)
endfunction()

function(_cgpu_compile output)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TARGETS;OPTIONS")
    if(NOT arg_SOURCES)
        message(FATAL_ERROR "cgpu: ${output} needs SOURCES")
    endif()
    set(sources)
    foreach(source IN LISTS arg_SOURCES)
        get_filename_component(source "${source}" ABSOLUTE)
        list(APPEND sources "${source}")
    endforeach()
    _cgpu_choose_targets(targets ${arg_TARGETS})
    if(targets)
        list(PREPEND arg_OPTIONS --target=${targets})
    endif()
    get_property(device_files GLOBAL PROPERTY CGPU_DEVICE_FILES)
    get_filename_component(name "${output}" NAME)
    get_filename_component(folder "${output}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${output}"
                       COMMAND cgpu::cc "-fmacro-prefix-map=${CMAKE_SOURCE_DIR}/=" ${arg_OPTIONS} ${sources}
                               -MD -MF "${output}.d" -o "${output}"
                       DEPENDS cgpu::cc ${sources} ${device_files}
                       DEPFILE "${output}.d"
                       COMMENT "Compiling kernels to ${name}"
                       COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# cgpu_add_kernels(<target> SOURCES ... [NAME <name>] [TARGETS ...] [OPTIONS ...])
# Lets the target's sources include <name>.gpu.h, with <name>_image() and a <kernel>_launch() for each kernel.
# The name defaults to that of the first source.
function(cgpu_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME" "SOURCES;TARGETS;OPTIONS")
    if(NOT arg_NAME AND arg_SOURCES)
        list(GET arg_SOURCES 0 first)
        get_filename_component(arg_NAME "${first}" NAME_WE)
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
    _cgpu_compile("${folder}/${arg_NAME}.gpu.h" SOURCES ${arg_SOURCES} TARGETS ${arg_TARGETS} OPTIONS ${arg_OPTIONS})
    target_sources(${target} PRIVATE "${folder}/${arg_NAME}.gpu.h")
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()

# cgpu_add_bundle(<target> OUTPUT <file> SOURCES ... [TARGETS ...] [OPTIONS ...])
# A new target, built by default, that writes a bundle or a bare image to a file.
function(cgpu_add_bundle target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT" "SOURCES;TARGETS;OPTIONS")
    get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    _cgpu_compile("${output}" SOURCES ${arg_SOURCES} TARGETS ${arg_TARGETS} OPTIONS ${arg_OPTIONS})
    add_custom_target(${target} ALL DEPENDS "${output}")
endfunction()
