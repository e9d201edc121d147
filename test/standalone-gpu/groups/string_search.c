#include "kernels/string_search.h"
#include "run.h"
#include "test/support/references.h"

/// Few letters make many near and overlapping matches.
static void fill_with_letters(char *text, size_t length) {
    for (size_t i = 0; i < length; i++) text[i] = "aaaab\0\xff"[any_below(7)];
}

static void check_queries(const char *text, const gpu_buffer *text_buffer, uint32_t count) {
    uint32_t longest_part = scaled(300, 40), length = (uint32_t)gpu_buffer_length(text_buffer);
    struct query *queries = HOST(struct query, count);
    for (struct query *query = queries; query < queries + count; query++) {
        query->start = any_below(length - longest_part);
        query->end = query->start + any_below(longest_part);
        query->pattern_length = any_below(1 + any_below(LONGEST_PATTERN + 1));
        fill_with_letters(query->pattern, query->pattern_length);
        if (any_below(2)) memcpy(query->pattern, text + query->start + any_below(9), query->pattern_length);
    }
    gpu_buffer *output = OUTPUT(struct matches, count);
    LAUNCH(search, gpu_launch_linear(count, 64), text_buffer, UPLOAD(queries, count), output);
    const struct matches *got = download(output);
    for (size_t i = 0; i < count; i++) {
        struct query query = queries[i];
        struct reference_matches wanted =
            reference_search(text + query.start, query.end - query.start, query.pattern, query.pattern_length);
        EXPECT_EQUAL(i, got[i].first, wanted.first);
        EXPECT_EQUAL(i, got[i].last, wanted.last);
        EXPECT_EQUAL(i, got[i].count, wanted.count);
    }
}

void test_string_search(void) {
    const uint32_t length = scaled(100003, 1009), share = 37;
    char *text = HOST(char, length);
    fill_with_letters(text, length);
    gpu_buffer *text_buffer = UPLOAD(text, length);
    check_queries(text, text_buffer, scaled(2003, 67));
    for (uint32_t pattern_length = 1; pattern_length < 2 * share; pattern_length *= 4) {
        const char *pattern = text + length - pattern_length;
        gpu_buffer *total = ZEROS(uint32_t, 1);
        LAUNCH(count_split, gpu_launch_linear(length / share + 1, 64), text_buffer, UPLOAD(pattern, pattern_length),
               share, total);
        size_t wanted = reference_search(text, length, pattern, pattern_length).count;
        EXPECT_EQUAL(pattern_length, *(uint32_t *)download(total), wanted);
    }
}
