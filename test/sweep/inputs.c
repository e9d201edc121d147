#include "test/sweep/inputs.h"

#include "test/math/samples.h"

#include <limits.h>

size_t choose(struct draw *draw, size_t count) {
    if (!draw->is_special) return random_below(draw->seed, count);
    size_t choice = draw->combination / draw->combinations % count;
    draw->combinations *= count;
    return choice;
}

static double draw_real(struct draw *draw, real_width width) {
    if (draw->is_special) return special_value(width, (int)choose(draw, SPECIAL_VALUE_COUNT));
    // Where some function's behaviour changes: its domain ends, it saturates, overflows, or has only whole arguments.
    static const double reaches[WIDTH_COUNT][8] = {{1, 4.5, 12, 46, 105, 152, 2e5, 2e7},
                                                   {1, 6.5, 28, 186, 750, 1080, 1e11, 1e16}};
    if (choose(draw, 8) == 0) return width == FLOAT ? random_float(draw->seed) : random_double(draw->seed);
    return sample_value(width, CHOOSE(draw, reaches[width]), draw->seed);
}

static double draw_nearby(struct draw *draw, real_width width, double previous) {
    if (draw->is_special || choose(draw, 2)) return draw_real(draw, width);
    return previous * (choose(draw, 8) ? random_between(draw->seed, -8, 8) : (double)choose(draw, 5) - 2);
}

#define PREVIOUS(draw, T) VALUE((draw)->input, (draw)->count - 1, T)

void floats(struct draw *draw) { GIVE(draw, (float)draw_real(draw, FLOAT)); }
void doubles(struct draw *draw) { GIVE(draw, draw_real(draw, DOUBLE)); }
void nearby_floats(struct draw *draw) { GIVE(draw, (float)draw_nearby(draw, FLOAT, PREVIOUS(draw, float))); }
void nearby_doubles(struct draw *draw) { GIVE(draw, draw_nearby(draw, DOUBLE, PREVIOUS(draw, double))); }

static quad special_quad(struct draw *draw) {
    enum { FRACTION_BITS = 112, BIAS = 16383 };
    static const int fields[] = {0,         1,         BIAS - 1075, BIAS - 150,  BIAS - 1, BIAS,
                                 BIAS + 63, BIAS + 64, BIAS + 127,  BIAS + 1023, 2 * BIAS, 2 * BIAS + 1};
    const uint128 unit = (uint128)1 << FRACTION_BITS, fractions[] = {0, 1, unit / 2, unit - 1};
    uint128 bits = CHOOSE(draw, fields) * unit;
    bits |= CHOOSE(draw, fractions);
    return BIT_CAST(quad, uint128, bits | (uint128)choose(draw, 2) << 127);
}

void quads(struct draw *draw) { GIVE(draw, draw->is_special ? special_quad(draw) : random_quad(draw->seed)); }

void nearby_quads(struct draw *draw) {
    if (draw->is_special || choose(draw, 2)) {
        quads(draw);
        return;
    }
    uint128 bits = PREVIOUS(draw, uint128) ^ random_integer(draw->seed) >> 12;
    GIVE(draw, BIT_CAST(quad, uint128, bits ^ (uint128)choose(draw, 2) << 127));
}

void integers(struct draw *draw) {
    static const int powers[] = {0, 1, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 96, 127};
    uint128 value = draw->is_special ? (uint128)1 << CHOOSE(draw, powers) : random_integer(draw->seed);
    if (draw->is_special) value += (uint128)choose(draw, 3) - 1;
    GIVE(draw, choose(draw, 2) ? -value : value);
}

void exponents(struct draw *draw) {
    static const long special[] = {0,     1,       -1,      2,        24,          -24,      127,     128,   -126,
                                   -149,  -150,    277,     1023,     1024,        -1022,    -1074,   -1075, 2098,
                                   -2099, INT_MAX, INT_MIN, 1L << 32, -(1L << 32), LONG_MAX, LONG_MIN};
    static const long reaches[] = {8, 64, 3 * FLT_MAX_EXP, 3 * DBL_MAX_EXP};
    if (draw->is_special) {
        GIVE(draw, CHOOSE(draw, special));
        return;
    }
    long reach = CHOOSE(draw, reaches);
    GIVE(draw, (long)choose(draw, 2 * reach) - reach);
}

void encodings16(struct draw *draw) {
    static const uint16_t special[] = {0,      1,      0x7f,   0x80,   0x3ff,  0x400,  0x3c00, 0x3f80,
                                       0x7bff, 0x7c00, 0x7c01, 0x7e00, 0x7f7f, 0x7f80, 0x7f81, 0x7fff};
    uint16_t magnitude = draw->is_special ? CHOOSE(draw, special) : (uint16_t)choose(draw, 1 << 15);
    GIVE(draw, (uint16_t)(magnitude | choose(draw, 2) << 15));
}

void append_pieces(struct draw *draw, char *text, size_t count, const char *const *pieces, size_t piece_count) {
    for (text += strlen(text); count; count--) text = stpcpy(text, pieces[choose(draw, piece_count)]);
}

static void draw_string_pair(struct draw *draw, char *first, char *second) {
    static const char *const alphabets[] = {"a", "ab", "aAbB", "ab, ", "@AZ[`az{", "a\x01\x7f\x80\xff"};
    const char *alphabet = CHOOSE(draw, alphabets);
    size_t length = choose(draw, choose(draw, 4) ? 24 : 100);
    random_text(draw->seed, first, length, alphabet);
    random_text(draw->seed, second, choose(draw, 5), alphabet);
    if (choose(draw, 2)) return;
    size_t start = choose(draw, 2) ? 0 : choose(draw, length + 1);
    size_t count = choose(draw, 2) ? length - start : choose(draw, length - start + 1);
    *(char *)mempcpy(second, first + start, count) = '\0';
    if (count && choose(draw, 2)) second[choose(draw, count)] = alphabet[choose(draw, strlen(alphabet))];
}

void string_pairs(struct draw *draw) {
    static const char *const special[] = {"", "a", "A", "aa", "ab", "aab", ",a,,b,", "\x80", "abcdefgh", "abcdefghi"};
    char *first = draw->input->text, *second = first + SECOND_TEXT;
    if (draw->is_special) {
        APPEND(draw, first, 1, special);
        APPEND(draw, second, 1, special);
    } else {
        draw_string_pair(draw, first, second);
    }
    GIVE(draw, strlen(first));
    GIVE(draw, strlen(second));
}

void sizes(struct draw *draw) {
    static const size_t special[] = {0, 1, 2, 3, 8, 9, 120};
    GIVE(draw, draw->is_special ? CHOOSE(draw, special) : choose(draw, choose(draw, 4) ? 24 : 120));
}
