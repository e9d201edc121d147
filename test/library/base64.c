// Base64 against RFC 4648's examples and a plain encoder.
#include "support.h"
#include "test/support/references.h"

#include <gpu/base64.h>

enum { ROOM = 128 };

START_TEST(encodes_the_published_examples) {
    const char *const texts[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t size = 0; size < COUNT_OF(texts); size++) {
        char text[ROOM] = {0};
        ck_assert_int_eq(gpu_base64_encode(text, ROOM, "foobar", size, GPU_BASE64_STANDARD).status, GPU_BASE64_OK);
        ck_assert_str_eq(text, texts[size]);
    }
}
END_TEST

START_TEST(round_trips_in_exactly_enough_room) {
    gpu_base64_form form = (gpu_base64_form)_i;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint8_t data[ROOM], blank[ROOM] = {0};
        char wanted[ROOM];
        size_t size = random_below(&seed, 70);
        for (size_t i = 0; i < size; i++) data[i] = (uint8_t)random_next(&seed);
        size_t length = reference_base64(wanted, data, size, form == GPU_BASE64_URL);
        REQUIRE(length <= GPU_BASE64_ENCODED_SIZE(size) && size <= GPU_BASE64_DECODED_SIZE(length), "%zu bytes", size);

        char *text = guarded_copy(0, blank, length);
        const void *input = guarded_copy(1, data, size);
        gpu_base64_result got = gpu_base64_encode(text, length - (size > 0), input, size, form);
        REQUIRE(!size || (got.status == GPU_BASE64_ERROR_NO_ROOM && got.length == length && !text[0]), "%zu bytes fit",
                size);
        got = gpu_base64_encode(text, length, input, size, form);
        REQUIRE(got.status == GPU_BASE64_OK && got.length == length && memcmp(text, wanted, length) == 0,
                "%.*s, not %.*s", (int)length, text, (int)length, wanted);

        got = gpu_base64_decode(guarded_copy(1, blank, size / 2), size / 2, text, length, form);
        REQUIRE(!size || (got.status == GPU_BASE64_ERROR_NO_ROOM && got.length == size), "%zu bytes fit in half", size);
        got = gpu_base64_decode(text, size, text, length, form);
        REQUIRE(got.status == GPU_BASE64_OK && got.length == size && memcmp(text, data, size) == 0,
                "%.*s decodes wrongly in place", (int)length, wanted);
    }
}
END_TEST

/// Whether some bytes encode to exactly `text`. Of the digits here, only A and Q have no low bits, and so can end it
/// early.
static bool is_canonical(const char *text, size_t length, bool for_url) {
    size_t digits = 0;
    while (digits < length && text[digits] && strchr(for_url ? "ABQ-" : "ABQ+", text[digits])) digits++;
    for (size_t i = digits; i < length; i++)
        if (text[i] != '=') return false;
    size_t tail = digits % 4, padding = length - digits;
    if (padding != (4 - tail) % 4 && !(for_url && padding == 0)) return false;
    return tail == 0 || (tail > 1 && strchr("AQ", text[digits - 1]));
}

START_TEST(accepts_only_canonical_text) {
    static const char alphabet[] = {'A', 'B', 'Q', '+', '-', '=', '\0'};
    for (uint32_t code = 0; code < 1000000; code++) {
        char text[ROOM] = {0}, data[ROOM];
        size_t length = 0;
        for (uint32_t rest = code; rest; rest = (rest - 1) / sizeof alphabet)
            text[length++] = alphabet[(rest - 1) % sizeof alphabet];
        gpu_base64_result got =
            gpu_base64_decode(data, ROOM, guarded_copy(0, text, length), length, (gpu_base64_form)_i);
        REQUIRE((got.status == GPU_BASE64_OK) == is_canonical(text, length, _i == GPU_BASE64_URL) &&
                    got.offset <= length,
                "'%.*s' gives status %d", (int)length, text, got.status);
    }
}
END_TEST

START_TEST(names_the_character_at_fault) {
    const struct {
        const char *text;
        size_t offset;
    } faults[] = {{"Zm9v\n", 4}, {"Zm 9v", 2}, {"Z", 1}, {"Zg", 2},   {"Zg=", 3},      {"Zh==", 1},
                  {"Zm9=", 2},   {"Z===", 1},  {"=", 0}, {"Zg=A", 3}, {"Zg==Zg==", 4}, {"Zm9_", 3}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        char data[ROOM];
        gpu_base64_result got =
            gpu_base64_decode(data, ROOM, faults[i].text, strlen(faults[i].text), GPU_BASE64_STANDARD);
        ck_assert_msg(got.status == GPU_BASE64_ERROR_INVALID && got.offset == faults[i].offset, "'%s' fails at %zu",
                      faults[i].text, got.offset);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, encodes_the_published_examples);
    tcase_add_loop_test(tests, round_trips_in_exactly_enough_room, GPU_BASE64_STANDARD, GPU_BASE64_URL + 1);
    tcase_add_loop_test(tests, accepts_only_canonical_text, GPU_BASE64_STANDARD, GPU_BASE64_URL + 1);
    tcase_add_test(tests, names_the_character_at_fault);
}
