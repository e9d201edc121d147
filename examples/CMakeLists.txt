add_library(example-support STATIC example.c)
target_include_directories(example-support PUBLIC .)
target_link_libraries(example-support PUBLIC cgpu::host m)

# add_example(<program> <name>): main.c, with the kernels of <name>.c embedded.
function(add_example program name)
    add_executable(${program} main.c)
    cgpu_add_kernels(${program} NAME ${name} SOURCES ${name}.c)
    target_link_libraries(${program} PRIVATE example-support)
endfunction()

file(GLOB example_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS example_lists)
    get_filename_component(folder ${list_file} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
