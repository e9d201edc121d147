# cgpu_add_static_library(<target> <object library>...)
# A static library's internal names would clash with a program's own, so it holds one object in which they are local.
function(cgpu_add_static_library target)
    list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY)
        add_custom_command(OUTPUT ${target}.o
                           COMMAND ${CMAKE_LINKER} -r ${objects} -o ${target}.o
                           COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${target}.o
                           DEPENDS ${ARGN} ${objects}
                           COMMENT "Hiding the internal names of ${target}" COMMAND_EXPAND_LISTS VERBATIM)
        set(objects ${target}.o)
    endif()
    add_library(${target} STATIC ${objects})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()
