# What the host library and the tools both need: messages, manifests, images and bundles.
add_library(cgpu-common OBJECT error.c image.c manifest.c names.c packing.c text.c)
target_include_directories(cgpu-common PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cgpu-common PRIVATE CGPU_EXPORTS)
set_target_properties(cgpu-common PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
