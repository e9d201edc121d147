# The commands that compile kernels. They work in this project, under FetchContent and after find_package.
cmake_policy(VERSION 3.21)
set(CGPU_KERNEL_TARGETS "" CACHE STRING "Limits kernels to some of cuda, hip, vulkan and cpu; empty for all")
set(CGPU_CC "" CACHE FILEPATH "The cgpu-cc to use where this cgpu has none of its own, as in a cross build")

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

# Sets `outcome` to the flags for the include folders and definitions of some libraries, and of what they depend on.
function(_cgpu_library_flags outcome)
    set(flags)
    foreach(library IN LISTS ARGN)
        set(folders "$<FILTER:$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>,INCLUDE,.>")
        set(definitions "$<FILTER:$<TARGET_PROPERTY:${library},INTERFACE_COMPILE_DEFINITIONS>,INCLUDE,.>")
        list(APPEND flags "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
                          "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>")
    endforeach()
    set(${outcome} "${flags}" PARENT_SCOPE)
endfunction()

# Puts the sources in compile_commands.json, for clangd and clang-tidy, through a target that is never built.
function(_cgpu_tell_editors sources flags)
    get_property(headers GLOBAL PROPERTY CGPU_KERNEL_HEADERS)
    get_property(told GLOBAL PROPERTY CGPU_KERNEL_SOURCES)
    list(REMOVE_ITEM sources ${told} "")
    if(NOT CMAKE_EXPORT_COMPILE_COMMANDS OR NOT CMAKE_C_COMPILER_LOADED OR NOT headers OR NOT sources)
        return()
    endif()
    set_property(GLOBAL APPEND PROPERTY CGPU_KERNEL_SOURCES ${sources})
    list(LENGTH told number)
    add_library(cgpu-editor-${number} OBJECT EXCLUDE_FROM_ALL ${sources})
    target_compile_options(cgpu-editor-${number} PRIVATE --target=nvptx64-nvidia-cuda -march=sm_75 -nogpulib
                           --cuda-path=/nonexistent -nostdlibinc -std=gnu17 -D__CGPU__ -UNDEBUG -Wno-atomic-alignment
                           "-isystem${headers}" "-isystem${headers}/gpu/libc" ${flags})
endfunction()

function(_cgpu_require_compiler)
    if(NOT TARGET cgpu::cc AND NOT EXISTS "${CGPU_CC}")
        message(FATAL_ERROR "cgpu: this cgpu was built without its compiler, so set CGPU_CC to the path of a cgpu-cc")
    elseif(NOT TARGET cgpu::cc)
        add_executable(cgpu::cc IMPORTED GLOBAL)
        set_target_properties(cgpu::cc PROPERTIES IMPORTED_LOCATION "${CGPU_CC}")
    endif()
endfunction()

# Reads a public command's arguments into arg_*. A macro, so that it sees that command's own.
macro(_cgpu_read_arguments single_values lists)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "${single_values}" "SOURCES;${lists}")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION} does not expect '${arg_UNPARSED_ARGUMENTS}'")
    elseif(NOT arg_SOURCES)
        message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION} needs SOURCES")
    endif()
    set(sources)
    foreach(source IN LISTS arg_SOURCES)
        get_filename_component(source "${source}" ABSOLUTE)
        list(APPEND sources "${source}")
    endforeach()
endmacro()

# Adds the rule that makes `output`, from the caller's `sources` and arg_* variables.
function(_cgpu_compile output)
    _cgpu_require_compiler()
    _cgpu_library_flags(library_flags ${arg_LIBRARIES})
    set(editor_flags ${arg_OPTIONS})
    list(FILTER editor_flags INCLUDE REGEX "^-([DUI].|std=)")
    _cgpu_tell_editors("${sources}" "${library_flags};${editor_flags}")

    foreach(library IN LISTS arg_LIBRARIES)
        list(APPEND sources "$<FILTER:$<TARGET_PROPERTY:${library},INTERFACE_SOURCES>,INCLUDE,\\.c$>")
    endforeach()
    set(sources "$<FILTER:$<REMOVE_DUPLICATES:${sources}>,INCLUDE,.>")
    _cgpu_choose_targets(targets ${arg_TARGETS})
    if(targets)
        list(PREPEND arg_OPTIONS --target=${targets})
    endif()
    get_property(device_files GLOBAL PROPERTY CGPU_DEVICE_FILES)
    get_filename_component(name "${output}" NAME)
    get_filename_component(folder "${output}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${output}"
                       COMMAND cgpu::cc "-fmacro-prefix-map=${CMAKE_SOURCE_DIR}/=" ${library_flags} ${arg_OPTIONS}
                               "${sources}" -MD -MF "${output}.d" -o "${output}"
                       DEPENDS cgpu::cc "${sources}" ${device_files}
                       DEPFILE "${output}.d"
                       COMMENT "Compiling kernels to ${name}"
                       COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# cgpu_add_kernels(<target> SOURCES ... [NAME <name>] [LIBRARIES ...] [TARGETS ...] [OPTIONS ...])
# Lets the target's sources include <name>.gpu.h, with <name>_image() and a <kernel>_launch() for each kernel.
# The name defaults to that of the first source.
function(cgpu_add_kernels target)
    _cgpu_read_arguments(NAME "LIBRARIES;TARGETS;OPTIONS")
    if(NOT arg_NAME)
        list(GET sources 0 first)
        get_filename_component(arg_NAME "${first}" NAME_WE)
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
    _cgpu_compile("${folder}/${arg_NAME}.gpu.h")
    target_sources(${target} PRIVATE "${folder}/${arg_NAME}.gpu.h")
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()

# cgpu_add_bundle(<target> OUTPUT <file> SOURCES ... [LIBRARIES ...] [TARGETS ...] [OPTIONS ...])
# A new target, built by default, that writes a bundle or a bare image to a file.
function(cgpu_add_bundle target)
    _cgpu_read_arguments(OUTPUT "LIBRARIES;TARGETS;OPTIONS")
    if(NOT arg_OUTPUT)
        message(FATAL_ERROR "cgpu_add_bundle needs OUTPUT")
    endif()
    get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    _cgpu_compile("${output}")
    add_custom_target(${target} ALL DEPENDS "${output}")
endfunction()

# cgpu_add_device_library(<name> SOURCES ... [INCLUDE_DIRECTORIES ...] [DEFINITIONS ...] [EXPORT <export set>])
# C that each user compiles: into kernels through LIBRARIES above, and into host code through target_link_libraries.
# With EXPORT it is installed too. Sources keep their places relative to this folder, so list private headers with them.
function(cgpu_add_device_library name)
    _cgpu_read_arguments(EXPORT "INCLUDE_DIRECTORIES;DEFINITIONS")
    add_library(${name} INTERFACE)
    target_compile_definitions(${name} INTERFACE ${arg_DEFINITIONS})
    foreach(source IN LISTS sources)
        file(RELATIVE_PATH relative "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
        string(REPLACE "../" "" installed "share/${name}/${relative}")
        target_sources(${name} INTERFACE "$<BUILD_INTERFACE:${source}>" "$<INSTALL_INTERFACE:${installed}>")
        if(arg_EXPORT)
            cmake_path(GET installed PARENT_PATH folder)
            install(FILES "${source}" DESTINATION "${folder}")
        endif()
    endforeach()
    foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
        get_filename_component(folder "${folder}" ABSOLUTE)
        # Not include/ itself: under a prefix such as /usr, that would show kernels the host's C library.
        target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>" $<INSTALL_INTERFACE:include/${name}>)
        if(arg_EXPORT)
            install(DIRECTORY "${folder}/" DESTINATION include/${name} FILES_MATCHING PATTERN *.h)
        endif()
    endforeach()
    if(arg_EXPORT)
        install(TARGETS ${name} EXPORT ${arg_EXPORT})
    endif()
endfunction()
