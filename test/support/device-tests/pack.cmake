# Fills FOLDER with the programs that LIST names, the folders of programs under PROGRAMS, and the script that runs them.
cmake_minimum_required(VERSION 3.21)
file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER}/bin ${FOLDER}/lib)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/run DESTINATION ${FOLDER})

# These come first, since they take longest.
file(GLOB expected_files ${PROGRAMS}/*/*.expected)
list(TRANSFORM expected_files REPLACE ".*/([^/]+)/[^/]+$" "\\1" OUTPUT_VARIABLE program_folders)
list(REMOVE_DUPLICATES program_folders)
foreach(name IN LISTS program_folders)
    file(COPY ${PROGRAMS}/${name} DESTINATION ${FOLDER}/programs FILES_MATCHING PATTERN *.gpu PATTERN *.expected)
    file(APPEND ${FOLDER}/tests.txt "programs-${name} cuda,hip,vulkan,cpu bin/run-programs programs/${name}\n")
endforeach()

set(executables ${CGPU} ${RUN_PROGRAMS})
file(STRINGS ${LIST} tests)
list(REVERSE tests) # The Vulkan tests open the GPU most often, so they start early.
foreach(test IN LISTS tests)
    string(REPLACE "|" ";" fields "${test}")
    list(POP_FRONT fields name backends executable arguments)
    get_filename_component(file ${executable} NAME)
    file(APPEND ${FOLDER}/tests.txt "${name} ${backends} bin/${file} ${arguments}\n")
    list(APPEND executables ${executable})
endforeach()

list(REMOVE_DUPLICATES executables)
foreach(executable IN LISTS executables)
    get_filename_component(file ${executable} NAME)
    execute_process(COMMAND ${CMAKE_STRIP} ${executable} -o ${FOLDER}/bin/${file} COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# Check brings libraries that another machine may lack. The C library is that machine's own.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${executables} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread)\\.so")
file(COPY ${libraries} DESTINATION ${FOLDER}/lib FOLLOW_SYMLINK_CHAIN)

# libcgpu opens this one at run time, to read another compiler's SPIR-V.
if(SPIRV_CROSS)
    file(COPY ${SPIRV_CROSS} DESTINATION ${FOLDER}/lib FOLLOW_SYMLINK_CHAIN)
endif()
