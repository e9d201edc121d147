// <ctype.h>, <stdbit.h>, <endian.h>, gpu/random.h, and the arithmetic and sorting of <stdlib.h>.
#include "test/sweep/case.h"

#include <ctype.h>
#include <endian.h>
#include <gpu/random.h>
#include <inttypes.h>
#include <stdlib.h>

#ifdef __CGPU__
#include <stdbit.h>
#else
static void characters(struct draw *draw) {
    GIVE(draw, draw->is_special ? (int)choose(draw, 3 * 256) - 256 : (int)random_integer(draw->seed));
}

static bool is_ascii(int character) { return character >= 0 && character < 128; }

/// How many bits equal `bit`, from one end of a value of `width` bits.
static unsigned leading(uint64_t value, unsigned width, unsigned bit) {
    unsigned count = 0;
    while (count < width && (value >> (width - 1 - count) & 1) == bit) count++;
    return count;
}

static unsigned trailing(uint64_t value, unsigned width, unsigned bit) {
    unsigned count = 0;
    while (count < width && (value >> count & 1) == bit) count++;
    return count;
}

static unsigned ones(uint64_t value) { return value ? value % 2 + ones(value / 2) : 0; }
static unsigned after(unsigned run, unsigned width) { return run == width ? 0 : run + 1; }

static uint128 power_at_least(uint128 value) {
    uint128 power = 1;
    while (power < value) power *= 2;
    return power;
}

/// Philox4x32-10 as its paper gives it. test/library holds gpu_philox to the published answers.
static uint128 philox(uint128 counter, uint64_t key) {
    uint32_t x[4], k[2] = {(uint32_t)key, (uint32_t)(key >> 32)};
    memcpy(x, &counter, sizeof x);
    for (int round = 0; round < 10; round++, k[0] += 0x9e3779b9, k[1] += 0xbb67ae85) {
        uint64_t first = UINT64_C(0xd2511f53) * x[0], second = UINT64_C(0xcd9e8d57) * x[2];
        const uint32_t next[] = {second >> 32 ^ x[1] ^ k[0], second, first >> 32 ^ x[3] ^ k[1], first};
        memcpy(x, next, sizeof x);
    }
    memcpy(&counter, x, sizeof x);
    return counter;
}

static uint32_t word_at(const struct record *in, uint64_t ahead) {
    uint64_t position = IN(2, uint64_t) + ahead;
    return (uint32_t)(philox((uint128)IN(1, uint64_t) << 64 | position / 4, IN(0, uint64_t)) >> position % 4 * 32);
}

static uint64_t pair_at(const struct record *in, uint64_t ahead) {
    return (uint64_t)word_at(in, ahead + 1) << 32 | word_at(in, ahead);
}

static uint32_t below_at(const struct record *in, uint64_t ahead, uint64_t limit) {
    uint64_t scaled = word_at(in, ahead) * limit;
    return limit && (uint32_t)scaled < (UINT64_C(1) << 32) % limit ? below_at(in, ahead + 1, limit) : scaled >> 32;
}

/// A count, a key, and that many shorts, of which many may be equal.
static void arrays(struct draw *draw) {
    static const int spreads[] = {1, 4, 100, 1 << 15};
    size_t count = choose(draw, draw->is_special ? 9 : 100), spread = CHOOSE(draw, spreads);
    GIVE(draw, count);
    GIVE(draw, (short)random_below(draw->seed, spread + 1));
    for (size_t i = 0; i < count; i++) ((short *)draw->input->text)[i] = (short)random_below(draw->seed, spread);
}
#endif

#define C IN(0, int)

// clang-format off
#define CLASS(name) CASE(name, FROM(characters)) { EXPECT(name(C) != 0, is_ascii(C) && name(C)); }
CLASS(isalnum) CLASS(isalpha) CLASS(isascii) CLASS(isblank) CLASS(iscntrl) CLASS(isdigit) CLASS(isgraph)
CLASS(islower) CLASS(isprint) CLASS(ispunct) CLASS(isspace) CLASS(isupper) CLASS(isxdigit)

CASE(tolower, FROM(characters)) { EXPECT(tolower(C), is_ascii(C) ? tolower(C) : C); }
CASE(toupper, FROM(characters)) { EXPECT(toupper(C), is_ascii(C) ? toupper(C) : C); }
// clang-format on

#define BITS_OF(T, name, reference)           \
    {                                         \
        T x = IN(0, T);                       \
        UNUSED unsigned width = 8 * sizeof x; \
        EXPECT(name(x), (T)(reference));      \
    }
#define BIT_UTILITY(name, reference)                 \
    CASE(name, FROM(integers)) {                     \
        BITS_OF(unsigned char, name, reference)      \
        BITS_OF(unsigned short, name, reference)     \
        BITS_OF(unsigned, name, reference)           \
        BITS_OF(unsigned long, name, reference)      \
        BITS_OF(unsigned long long, name, reference) \
    }
BIT_UTILITY(stdc_leading_zeros, leading(x, width, 0))
BIT_UTILITY(stdc_leading_ones, leading(x, width, 1))
BIT_UTILITY(stdc_trailing_zeros, trailing(x, width, 0))
BIT_UTILITY(stdc_trailing_ones, trailing(x, width, 1))
BIT_UTILITY(stdc_first_leading_zero, after(leading(x, width, 1), width))
BIT_UTILITY(stdc_first_leading_one, after(leading(x, width, 0), width))
BIT_UTILITY(stdc_first_trailing_zero, after(trailing(x, width, 1), width))
BIT_UTILITY(stdc_first_trailing_one, after(trailing(x, width, 0), width))
BIT_UTILITY(stdc_count_zeros, width - ones(x))
BIT_UTILITY(stdc_count_ones, ones(x))
BIT_UTILITY(stdc_has_single_bit, ones(x) == 1)
BIT_UTILITY(stdc_bit_width, width - leading(x, width, 0))
BIT_UTILITY(stdc_bit_floor, power_at_least((uint128)x + 1) / 2)
BIT_UTILITY(stdc_bit_ceil, power_at_least(x))

// The argument is wider than some of these take, as a user's often is.
#define BYTE_ORDER_CASE(width)                       \
    CASE(byte_order##width, FROM(integers)) {        \
        PUT(htobe##width(IN(0, uint64_t)));          \
        PUT(htole##width(IN(0, uint64_t)));          \
        PUT(be##width##toh(IN(0, uint##width##_t))); \
        PUT(le##width##toh(IN(0, uint##width##_t))); \
    }
BYTE_ORDER_CASE(16)
BYTE_ORDER_CASE(32)
BYTE_ORDER_CASE(64)

/// The input, but for the least value, which has no negative.
#define SYMMETRIC(T) (IN(0, T) == (T)(UINT64_C(1) << (8 * sizeof(T) - 1)) ? IN(0, T) + 1 : IN(0, T))

#define ARITHMETIC(prefix, T)                                                      \
    CASE(prefix##abs, FROM(integers)) {                                            \
        PUT(prefix##abs(SYMMETRIC(T)));                                            \
        PUT(BY_ADDRESS(prefix##abs)(SYMMETRIC(T)));                                \
    }                                                                              \
    CASE(prefix##div, FROM(integers, integers)) {                                  \
        prefix##div_t result = prefix##div(SYMMETRIC(T), IN(1, T) ? IN(1, T) : 7); \
        PUT(result.quot);                                                          \
        PUT(result.rem);                                                           \
    }
ARITHMETIC(, int)
ARITHMETIC(l, long)
ARITHMETIC(ll, long long)
ARITHMETIC(imax, intmax_t)

static int compare_shorts(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }

CASE(qsort_and_bsearch, FROM(arrays), .has_text = true) {
    short *items = (short *)out->text;
    for (size_t i = 0; i < IN(0, size_t); i++) items[i] = ((const short *)in->text)[i];
    qsort(items, IN(0, size_t), sizeof *items, compare_shorts);
    const short *found = bsearch(&IN(1, short), items, IN(0, size_t), sizeof *items, compare_shorts);
    PUT(found ? *found : -1);
    PUT_UNSPECIFIED(offset_in(items, found));
}

CASE(gpu_philox, FROM(integers, integers)) {
    union {
        uint128 whole;
        uint32_t words[4];
    } counter = {IN(0, uint128)};
    ON_DEVICE(gpu_philox(counter.words, IN(1, uint64_t)));
    EXPECT(counter.whole, philox(counter.whole, IN(1, uint64_t)));
}

CASE(gpu_random, FROM(integers, integers, integers, integers)) {
    ON_DEVICE(gpu_random random = gpu_random_stream(IN(0, uint64_t), IN(1, uint64_t)));
    ON_DEVICE(gpu_random_skip(&random, IN(2, uint64_t)));
    EXPECT(gpu_random_uint32(&random), word_at(in, 0));
    EXPECT(gpu_random_uint64(&random), pair_at(in, 1));
    EXPECT(gpu_random_float(&random), (float)(word_at(in, 3) >> 8) * 0x1p-24f);
    EXPECT(gpu_random_double(&random), (double)(pair_at(in, 4) >> 11) * 0x1p-53);
    EXPECT(gpu_random_below(&random, IN(3, uint32_t)), below_at(in, 6, IN(3, uint32_t)));
}
