// String search against a comparison at every offset.
#include "support.h"
#include "test/support/references.h"

#include <gpu/search.h>

static void require_matches(const char *text, size_t length, const char *pattern, size_t size,
                            struct reference_matches wanted) {
    text = guarded_copy(0, text, length);
    pattern = guarded_copy(1, pattern, size);
    size_t first = gpu_search_first(text, length, pattern, size), last = gpu_search_last(text, length, pattern, size);
    size_t count = gpu_search_count(text, length, pattern, size);
    REQUIRE(first == wanted.first && last == wanted.last && count == wanted.count,
            "'%.*s' in '%.*s': first %zu, last %zu, count %zu", (int)(size % 99), pattern, (int)(length % 99), text,
            first, last, count);
}

static void check(const char *text, size_t length, const char *pattern, size_t size) {
    require_matches(text, length, pattern, size, reference_search(text, length, pattern, size));
}

/// The bits of `code` below its highest.
static size_t spell(char *text, uint32_t code) {
    size_t length = 0;
    for (; code > 1; code /= 2) text[length++] = code % 2 ? 'a' : 'b';
    return length;
}

START_TEST(agrees_on_every_short_binary_text) {
    char text[32], pattern[32];
    for (uint32_t text_code = 1; text_code < 1 << 12; text_code++)
        for (uint32_t pattern_code = 1; pattern_code < 1 << 7; pattern_code++)
            check(text, spell(text, text_code), pattern, spell(pattern, pattern_code));
}
END_TEST

START_TEST(agrees_on_nearly_periodic_texts) {
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[300];
        size_t period = 1 + random_below(&seed, 9), length = random_below(&seed, sizeof text);
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = i < period || random_below(&seed, 60) == 0 ? "a\0\xff"[random_below(&seed, 3)] : text[i - period];
        check(text, length, text + random_below(&seed, 200), random_below(&seed, 60));
    }
}
END_TEST

/// A Thue-Morse word and its complement have the same polynomial hash modulo 2^32, for every odd base.
START_TEST(is_not_fooled_by_equal_hashes) {
    enum { WORD = 256 };
    char text[8 * WORD];
    for (uint32_t pattern = 0; pattern < 256; pattern++) {
        for (uint32_t i = 0; i < sizeof text; i++)
            text[i] = (char)('a' + (__builtin_parity(i % WORD) ^ (pattern >> i / WORD & 1)));
        for (size_t words = 1; words <= 3; words++) check(text, sizeof text, text + 2 * WORD, words * WORD);
    }
}
END_TEST

/// Quadratic work would take hours here.
START_TEST(finishes_a_text_full_of_matches) {
    enum { LENGTH = 8 << 20, SIZE = LENGTH / 2 };
    static char text[LENGTH], pattern[SIZE];
    require_matches(text, LENGTH, pattern, SIZE, (struct reference_matches){0, LENGTH - SIZE, LENGTH - SIZE + 1});
    pattern[SIZE / 2] = 1;
    require_matches(text, LENGTH, pattern, SIZE,
                    (struct reference_matches){GPU_SEARCH_NOT_FOUND, GPU_SEARCH_NOT_FOUND, 0});
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, agrees_on_every_short_binary_text);
    tcase_add_test(tests, agrees_on_nearly_periodic_texts);
    tcase_add_test(tests, is_not_fooled_by_equal_hashes);
    tcase_add_test(tests, finishes_a_text_full_of_matches);
}
