# The target device-tests: a folder of the tests that launch kernels, for a machine that has only a driver.
set(device_test_backends cuda hip vulkan cpu) # A directory narrows this for its own tests.

find_library(CGPU_SPIRV_CROSS spirv-cross-c-shared)
add_custom_target(device-tests
                  COMMAND ${CMAKE_COMMAND} -DLIST=${PROJECT_BINARY_DIR}/test/device-tests.txt -DCGPU=$<TARGET_FILE:cgpu>
                          -DRUN_PROGRAMS=$<TARGET_FILE:run-programs> -DPROGRAMS=${PROJECT_BINARY_DIR}/test/programs
                          -DCMAKE_STRIP=${CMAKE_STRIP} -DFOLDER=${PROJECT_BINARY_DIR}/device-tests
                          -DSPIRV_CROSS=${CGPU_SPIRV_CROSS}
                          -P ${CMAKE_CURRENT_LIST_DIR}/pack.cmake
                  COMMENT "Packing device-tests" VERBATIM)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/test/device-tests.txt
     CONTENT "$<JOIN:$<TARGET_GENEX_EVAL:device-tests,$<TARGET_PROPERTY:device-tests,CGPU_TESTS>>,\n>\n")

add_test(NAME device-tests-report COMMAND ${CMAKE_CURRENT_LIST_DIR}/check_report.sh $<TARGET_FILE:cgpu>)

# cgpu_add_device_test(<name> <target> [<argument>...])
# Puts a program in the folder. It must obey CGPU_BACKEND, check its own results, and read no file of this machine.
function(cgpu_add_device_test name target)
    list(JOIN device_test_backends "," backends)
    list(JOIN ARGN " " arguments)
    set_property(TARGET device-tests APPEND PROPERTY CGPU_TESTS "${name}|${backends}|$<TARGET_FILE:${target}>|${arguments}")
    add_dependencies(device-tests ${target})
endfunction()

function(list_linked_targets outcome target)
    set(found)
    set(waiting ${target})
    while(waiting)
        list(POP_FRONT waiting next)
        if(TARGET ${next} AND NOT next IN_LIST found)
            list(APPEND found ${next})
            get_property(libraries TARGET ${next} PROPERTY LINK_LIBRARIES)
            list(APPEND waiting ${libraries})
        endif()
    endwhile()
    set(${outcome} ${found} PARENT_SCOPE)
endfunction()

# A unit test joins if it opens devices, unless it needs MPFR or is told where the build's other files are.
function(admit_unit_test name)
    set(device_test_backends ${ARGN})
    list_linked_targets(linked test-${name})
    get_property(definitions TARGET test-${name} PROPERTY COMPILE_DEFINITIONS)
    if(("test-devices" IN_LIST linked OR "vulkan-harness" IN_LIST linked) AND NOT "PkgConfig::MPFR" IN_LIST linked
       AND NOT definitions MATCHES "BUILD_FOLDER|TARGET_FILE")
        cgpu_add_device_test(${name} test-${name})
    endif()
endfunction()

# The decision waits until every directory has declared its targets.
function(offer_unit_test_to_devices name)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}/test]]
                                             CALL admit_unit_test ${name} ${device_test_backends})")
endfunction()
