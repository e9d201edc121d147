#include "run.h"

enum { BINS = UINT8_MAX + 1, CROWDED_BIN = 200 };

void test_histogram(void) {
    uint32_t count = scaled(500009, 2003);
    for (uint32_t percent_crowded = 0; percent_crowded <= 100; percent_crowded += 50) {
        uint8_t *bytes = any_bytes(count);
        uint32_t wanted[BINS] = {0};
        for (size_t i = 0; i < count; i++) {
            if (any_below(100) < percent_crowded) bytes[i] = CROWDED_BIN;
            wanted[bytes[i]]++;
        }
        gpu_buffer *output = ZEROS(uint32_t, BINS);
        LAUNCH(count_bytes, blocks_of(scaled(37, 2), 100 + percent_crowded), UPLOAD(bytes, count), output);
        const uint32_t *counts = download(output);
        for (size_t bin = 0; bin < BINS; bin++) EXPECT_EQUAL(bin, counts[bin], wanted[bin]);
    }
}
