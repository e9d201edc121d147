// Compaction against a filter on the host.
#include "fixture.h"

static unsigned char input[MAX_BYTES], expected[MAX_BYTES], marks[MAX_BYTES];

static void check_compaction(struct fixture *fixture, gpu_element element, size_t length, uint64_t quarters_kept) {
    fill_random(fixture, input, length * element.size);
    uint64_t count = 0;
    for (size_t i = 0; i < length; i++) {
        marks[i] = (unsigned char)(random_below(&fixture->random, 4) < quarters_kept ? 1 << i % 8 : 0);
        if (marks[i]) memcpy(expected + count++ * element.size, input + i * element.size, element.size);
    }
    gpu_buffer *values = make_guarded(fixture, element, input, length, 1);
    gpu_buffer *flags = make_guarded(fixture, GPU_ELEMENT(uint8_t), marks, length, random_below(&fixture->random, 2));
    gpu_buffer *output = make_guarded(fixture, element, NULL, length, 0);
    gpu_buffer *kept = make_guarded(fixture, GPU_ELEMENT(uint64_t), NULL, 1, 0);
    REQUIRE_OK(gpu_compact(fixture->algorithms, output, kept, values, flags));
    expect_contents(fixture, kept, &count, 1, "the count");
    expect_contents(fixture, output, expected, count, "a compaction");
}

START_TEST(flagged_elements_are_kept_in_order) {
    const gpu_element elements[] = {GPU_ELEMENT(float), GPU_ELEMENT(int64_t), {GPU_TYPE_OTHER, 12}};
    struct fixture fixture = open_fixture(_i, false);
    for (size_t turn = 0; turn < AWKWARD_LENGTHS; turn++)
        check_compaction(&fixture, elements[turn % COUNT_OF(elements)], awkward_length(&fixture, turn), 1 + turn % 4);
    check_compaction(&fixture, elements[0], 9000, 0);
    close_fixture(&fixture);
}

void add_compact_tests(TCase *tests) { add_warp_test(tests, flagged_elements_are_kept_in_order); }
