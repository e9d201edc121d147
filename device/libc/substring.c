// memmem and strstr by Crochemore and Perrin's two-way search, which takes linear time and needs no table.
#include "device/attributes.h"

#include <stdbool.h>
#include <string.h>

/// A suffix of the needle, and that suffix's period.
struct suffix {
    size_t start, period;
};

/// The suffix that sorts last, in the bytes' order or in the reverse order.
static struct suffix greatest_suffix(const unsigned char *needle, size_t length, bool reversed) {
    struct suffix best = {0, 1};
    for (size_t rival = 1, matched = 0; rival + matched < length;) {
        unsigned char ours = needle[best.start + matched], theirs = needle[rival + matched];
        matched++;
        if (ours == theirs) {
            if (matched < best.period) continue;
            rival += matched;
        } else if ((theirs < ours) != reversed) {
            rival += matched;
            best.period = rival - best.start;
        } else {
            best = (struct suffix){rival++, 1};
        }
        matched = 0;
    }
    return best;
}

/// If `terminated`, the text goes on after `size` up to a zero byte, and is measured only as far as the search gets.
static NOINLINE const char *search(const char *text, size_t size, bool terminated, const char *needle, size_t length) {
    if (!length) return text;
    struct suffix cut = greatest_suffix((const unsigned char *)needle, length, false);
    struct suffix other = greatest_suffix((const unsigned char *)needle, length, true);
    if (other.start > cut.start) cut = other;
    bool periodic = memcmp(needle, needle + cut.period, cut.start) == 0;
    size_t longer_side = cut.start > length - cut.start ? cut.start : length - cut.start;
    size_t step = periodic ? cut.period : longer_side + 1;

    // The first `known` bytes at `position` are already seen to match.
    for (size_t position = 0, known = 0;;) {
        if (terminated && size < position + length) size += strnlen(text + size, position + length - size);
        if (size < position + length) return NULL;
        size_t right = cut.start > known ? cut.start : known, left = cut.start;
        while (right < length && needle[right] == text[position + right]) right++;
        if (right < length) {
            position += right - cut.start + 1;
            known = 0;
            continue;
        }
        while (left > known && needle[left - 1] == text[position + left - 1]) left--;
        if (left <= known) return text + position;
        position += step;
        known = periodic ? length - step : 0;
    }
}

void *memmem(const void *text, size_t size, const void *needle, size_t length) {
    return (void *)search(text, size, false, needle, length);
}

char *strstr(const char *text, const char *needle) { return (char *)search(text, 0, true, needle, strlen(needle)); }
