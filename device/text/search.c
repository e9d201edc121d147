// Searching counted bytes. The first match is memmem's; the others use Karp and Rabin's rolling hash, which runs
// backwards as easily as forwards, and needs no table.
#include <gpu/search.h>
#include <string.h>

size_t gpu_search_first(const void *text, size_t length, const void *pattern, size_t pattern_length) {
    if (!pattern_length) return 0;
    if (pattern_length > length) return GPU_SEARCH_NOT_FOUND;
    const char *match = memmem(text, length, pattern, pattern_length);
    return match ? (size_t)(match - (const char *)text) : GPU_SEARCH_NOT_FOUND;
}

struct matches {
    size_t count, lowest;
};

/// Finds up to `limit` matches, from the end of the text back.
static struct matches scan_back(const uint8_t *text, size_t length, const uint8_t *pattern, size_t size, size_t limit) {
    const uint32_t base = 0x9e3779b3u;
    struct matches found = {0, GPU_SEARCH_NOT_FOUND};
    if (size > length) return found;
    size_t at = length - size;
    uint32_t wanted = 0, window = 0, weight = 1;
    for (size_t i = size; i--; weight *= base) {
        wanted = wanted * base + pattern[i];
        window = window * base + text[at + i];
    }
    // After two matches `period` apart, a third as far on again needs only its new bytes compared. That keeps a text
    // full of overlapping matches linear.
    for (size_t period = 0;; at--) {
        size_t gap = found.lowest - at;
        if (window == wanted && memcmp(text + at, pattern, gap == period && gap < size ? gap : size) == 0) {
            period = found.count ? gap : 0;
            found = (struct matches){found.count + 1, at};
        }
        if (at == 0 || found.count == limit) return found;
        window = window * base + text[at - 1] - weight * text[at - 1 + size];
    }
}

size_t gpu_search_last(const void *text, size_t length, const void *pattern, size_t pattern_length) {
    return pattern_length ? scan_back(text, length, pattern, pattern_length, 1).lowest : length;
}

size_t gpu_search_count(const void *text, size_t length, const void *pattern, size_t pattern_length) {
    return pattern_length ? scan_back(text, length, pattern, pattern_length, SIZE_MAX).count : length + 1;
}
