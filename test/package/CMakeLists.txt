# A sanitized library cannot be linked into the plain programs that these tests build.
if(NOT TARGET cgpu-cc OR NOT CGPU_INSTALL OR CMAKE_C_FLAGS MATCHES "-fsanitize|--coverage")
    return()
endif()
foreach(name find-package make fetch-content cpack exports headers clangd windows)
    add_test(NAME package-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(package-${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS package)
endforeach()
