// What the Vulkan tests share. Each runs in a folder of its own, with the validation layers on where they are
// installed, and fails if they say anything.
#pragma once

#include "test/support/devices.h"
#include "test/vulkan/intercept.h"

/// Call this first in add_tests. It skips the program if there is no usable device.
void use_vulkan(TCase *tests);

/// False where the layers are not installed.
bool is_validating(void);
/// What the layers have said, from malloc, or NULL. It then no longer fails the test.
char *take_validation_messages(void);
/// The test's own folder, which holds its cache.
const char *test_folder(void);

gpu_context *open_vulkan(void);
gpu_module *load_image(gpu_context *context, gpu_image image);
#define SHADER(words) ((gpu_image){words, sizeof(words)})

/// A buffer of zeros.
gpu_buffer *make_words(gpu_context *context, size_t count);
/// All of the buffer's contents, from malloc.
void *read_back(const gpu_buffer *buffer);
uint32_t first_word(const gpu_buffer *buffer);

#define ONE_THREAD ((gpu_launch_config){.grid = {1, 1, 1}, .block = {1, 1, 1}})

/// The call must fail with this status, and a message that holds `part`.
#define REQUIRE_ERROR(call, status, part)                                                             \
    do {                                                                                              \
        gpu_status got_ = (call);                                                                     \
        ck_assert_msg(got_ == (status) && strstr(gpu_error_message(), part), "%s gave %s: %s", #call, \
                      gpu_status_name(got_), gpu_error_message());                                    \
    } while (0)
