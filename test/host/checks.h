// What all the tests of the host library share.
#pragma once

#include "common/text.h"
#include "test/support/devices.h"

/// Checks the status of `call`, and that the message contains `words`.
#define REQUIRE_ERROR(call, status, words)                                                               \
    do {                                                                                                 \
        gpu_status found_ = (call);                                                                      \
        ck_assert_msg(found_ == (status) && strstr(gpu_error_message(), words), "%s gave %s: %s", #call, \
                      gpu_status_name(found_), gpu_error_message());                                     \
    } while (0)

static inline bool same_bytes(const void *a, const void *b, size_t size) { return memcmp(a, b, size) == 0; }
#define REQUIRE_BYTES(found, expected, size) ck_assert(same_bytes(found, expected, size))

#define ONE_THREAD gpu_launch_linear(1, 1)

/// A print callback. `texts` has a struct text for each output. Every call in these tests prints whole lines, so a
/// piece that ends otherwise is marked.
static inline void collect_text(void *texts, gpu_output output, const char *text, size_t length) {
    struct text *to = (struct text *)texts + output;
    text_append(to, text, length);
    if (text[length - 1] != '\n') text_printf(to, "[cut]");
}
