# Finds LLVM 22 or 23, and the programs beside it. Set CGPU_LLVM_CONFIG to choose an installation.
find_program(CGPU_LLVM_CONFIG NAMES llvm-config-22 llvm-config-23 llvm-config REQUIRED)
foreach(query version bindir includedir libdir)
    string(TOUPPER ${query} name)
    execute_process(COMMAND ${CGPU_LLVM_CONFIG} --${query} OUTPUT_VARIABLE CGPU_LLVM_${name}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" CGPU_LLVM_MAJOR "${CGPU_LLVM_VERSION}")
if(NOT CGPU_LLVM_MAJOR MATCHES "^2[23]$")
    message(FATAL_ERROR "cgpu needs LLVM 22 or 23, but ${CGPU_LLVM_CONFIG} is ${CGPU_LLVM_VERSION}")
endif()

find_program(CGPU_CLANG clang PATHS ${CGPU_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)
find_program(CGPU_LLD ld.lld PATHS ${CGPU_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)
find_program(CGPU_LLVM_LINK llvm-link PATHS ${CGPU_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)
find_program(CGPU_LLVM_OBJCOPY llvm-objcopy PATHS ${CGPU_LLVM_BINDIR} NO_DEFAULT_PATH REQUIRED)

# cgpu_clang_compile(<outputs variable> <folder> <extension> SOURCES ... FLAGS ... [DEPENDS ...])
# Compiles each source with clang, whichever compiler builds the host code.
function(cgpu_clang_compile outputs_variable folder extension)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "SOURCES;FLAGS;DEPENDS")
    set(outputs)
    file(MAKE_DIRECTORY ${folder})
    foreach(source IN LISTS arg_SOURCES)
        file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
        string(REPLACE "/" "-" flat_name ${name})
        set(output ${folder}/${flat_name}.${extension})
        add_custom_command(
            OUTPUT ${output}
            COMMAND ${CGPU_CLANG} ${arg_FLAGS} ${CGPU_WARNINGS} -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                    -MD -MF ${output}.d -c ${source} -o ${output}
            DEPENDS ${source} ${arg_DEPENDS}
            DEPFILE ${output}.d
            COMMENT "Compiling ${name} to .${extension}"
            VERBATIM)
        list(APPEND outputs ${output})
    endforeach()
    set(${outputs_variable} ${outputs} PARENT_SCOPE)
endfunction()
