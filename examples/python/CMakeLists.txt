cgpu_add_bundle(softplus-bundle OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/softplus.gpu SOURCES softplus.c)
