#include "kernels/base64.h"
#include "run.h"
#include "test/support/references.h"

void test_base64(void) {
    uint32_t count = scaled(3001, 67);
    struct base64_case *cases = any_bytes(count * sizeof *cases);
    size_t *damaged_at = HOST(size_t, count);
    for (size_t i = 0; i < count; i++) {
        struct base64_case *given = &cases[i];
        given->size = i % (MOST_BYTES + 1);
        given->form = any_below(2) ? GPU_BASE64_URL : GPU_BASE64_STANDARD;
        given->length =
            (uint32_t)reference_base64(given->text, given->data, given->size, given->form == GPU_BASE64_URL);
        damaged_at[i] = given->length && any_below(4) == 0 ? any_below(given->length) : SIZE_MAX;
        if (damaged_at[i] != SIZE_MAX) given->text[damaged_at[i]] = " *\n\xff"[any_below(4)];
    }
    gpu_buffer *output = OUTPUT(struct base64_answer, count);
    LAUNCH(encode_and_decode, gpu_launch_linear(count, 64), UPLOAD(cases, count), output);
    const struct base64_answer *got = download(output);
    for (size_t i = 0; i < count; i++, got++) {
        char text[MOST_CHARACTERS];
        size_t length = reference_base64(text, cases[i].data, cases[i].size, cases[i].form == GPU_BASE64_URL);
        EXPECT_EQUAL(i, got->encoded.status, GPU_BASE64_OK);
        EXPECT_EQUAL(i, got->encoded.length, length);
        EXPECT(memcmp(got->text, text, length) == 0, "%.*s, not %.*s", (int)length, got->text, (int)length, text);
        if (damaged_at[i] == SIZE_MAX) {
            EXPECT_EQUAL(i, got->decoded.status, GPU_BASE64_OK);
            EXPECT_EQUAL(i, got->decoded.length, cases[i].size);
            EXPECT(memcmp(got->data, cases[i].data, cases[i].size) == 0, "%.*s decodes wrongly", (int)length, text);
        } else {
            EXPECT_EQUAL(i, got->decoded.status, GPU_BASE64_ERROR_INVALID);
            EXPECT_EQUAL(i, got->decoded.offset, damaged_at[i]);
        }
    }
}
