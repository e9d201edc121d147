#include "host/print/field.h"

#include "device/numbers/format.h"
#include "device/numbers/powers_of_ten.h"

#include <stdlib.h>

enum {
    MAX_EXACT_PLACES = 19,  // The greatest power of ten in 64 bits.
    MAX_POWER_OF_FIVE = 27, // Likewise.
    SHORT_BODY_SIZE = 32,
    MAX_REAL_OVERHEAD = 320, // Beyond the precision: 309 whole digits, a sign and a point.
    MAX_UTF8_SIZE = 4,
    USUAL_PRECISION = 6,
    FRACTION_BITS = 52,
    EXPONENT_MASK = 0x7ff,
    EXPONENT_BIAS = 1023 + FRACTION_BITS,
};
#define FRACTION_MASK ((UINT64_C(1) << FRACTION_BITS) - 1)

/// A field's text before it is padded to its width.
struct field {
    char prefix[4];
    size_t prefix_size, zeros;
    const char *body;
    size_t body_size;
    bool pads_with_zeros;
};

static char *fill(char *out, char with, size_t count) { return count ? (char *)memset(out, with, count) + count : out; }

/// Adds all of a field but its body, and gives the address for that, or NULL.
static char *open_padded(struct text *text, const struct conversion *conversion, const struct field *field) {
    size_t size = field->prefix_size + field->zeros + field->body_size;
    size_t padding = (size_t)conversion->width > size ? (size_t)conversion->width - size : 0;
    char *out = field_room(text, size + padding);
    if (!out) return NULL;
    text->length += size + padding;
    bool left = conversion->flags & FLAG_LEFT;
    bool zeros = !left && field->pads_with_zeros && conversion->flags & FLAG_ZERO;
    if (!left && !zeros) out = fill(out, ' ', padding);
    for (size_t i = 0; i < field->prefix_size; i++) *out++ = field->prefix[i];
    out = fill(out, '0', field->zeros + (zeros ? padding : 0));
    if (left) fill(out + field->body_size, ' ', padding);
    return out;
}

/// The same. Most fields need no padding, and take a way that does not branch on their sign.
static inline char *open_field(struct text *text, const struct conversion *conversion, const struct field *field) {
    size_t size = field->prefix_size + field->body_size;
    if (field->zeros || (size_t)conversion->width > size || field->prefix_size > 1)
        return open_padded(text, conversion, field);
    char *out = field_room(text, size);
    if (!out) return NULL;
    text->length += size;
    *out = field->prefix[0];
    return out + field->prefix_size;
}

static void put(struct text *text, const struct conversion *conversion, struct field field) {
    char *body = open_field(text, conversion, &field);
    if (body) memcpy(body, field.body, field.body_size);
}

static void put_plain(struct text *text, const struct conversion *conversion, const char *body, size_t size) {
    put(text, conversion, (struct field){.body = body, .body_size = size});
}

/// Comes first in a prefix.
static inline void add_sign(struct field *field, const struct conversion *conversion, bool negative) {
    const char signs[] = {conversion->flags & FLAG_PLUS ? '+' : ' ', '-'};
    field->prefix[0] = signs[negative];
    field->prefix_size = negative | ((conversion->flags & (FLAG_PLUS | FLAG_SPACE)) != 0);
}

static void add_radix(struct field *field, char letter) {
    field->prefix[field->prefix_size++] = '0';
    field->prefix[field->prefix_size++] = letter;
}

/// Room at the end of `text` for the exact formatter to write a field whose body has at most `size` bytes.
static struct output open_output(struct text *text, const struct conversion *conversion, size_t size) {
    size += (size_t)conversion->width;
    char *room = field_room(text, size);
    return (struct output){.buffer = room, .size = room ? size : 0};
}

// Text

static void put_wide(struct text *text, const struct conversion *conversion, const uint32_t *codes, size_t count) {
    struct output output = open_output(text, conversion, count * MAX_UTF8_SIZE);
    __cgpu_output_wide(&output, conversion, codes, count);
    if (output.buffer) text->length += output.length;
}

void field_string(struct text *text, const struct conversion *conversion, const void *bytes, size_t size) {
    size_t most = conversion->precision < 0 ? SIZE_MAX : (size_t)conversion->precision;
    if (!bytes)
        put_plain(text, conversion, "(null)", most < strlen("(null)") ? 0 : strlen("(null)"));
    else if (conversion->bytes == 8)
        put_wide(text, conversion, bytes, size / sizeof(uint32_t));
    else
        put_plain(text, conversion, bytes, size < most ? size : most);
}

static void put_character(struct text *text, const struct conversion *conversion, uint64_t bits) {
    if (conversion->bytes == 8)
        put_wide(text, conversion, &(uint32_t){(uint32_t)bits}, 1);
    else
        put_plain(text, conversion, &(char){(char)bits}, 1);
}

// Integers. Their digits are counted first, and then written in place. Zero has none.

#define PAIRS_FROM(tens) tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

#define FIVE_POWERS_FROM(first) (first), (first) * 10, (first) * 100, (first) * 1000, (first) * 10000
static const uint64_t powers_of_ten[MAX_EXACT_PLACES + 1] = {
    FIVE_POWERS_FROM(UINT64_C(1)), FIVE_POWERS_FROM(UINT64_C(100000)), FIVE_POWERS_FROM(UINT64_C(10000000000)),
    FIVE_POWERS_FROM(UINT64_C(1000000000000000))};

static inline size_t count_bits(uint64_t value) { return (size_t)(64 - __builtin_clzll(value | 1)) - (value == 0); }

static inline size_t count_decimal(uint64_t value) {
    size_t least = count_bits(value) * 1233 / 4096; // Just under the logarithm of 2.
    return least + (value >= powers_of_ten[least]);
}

/// `value` has at most `count` digits, and gets zeros before them.
static inline void write_decimal(char *out, size_t count, uint64_t value) {
    static const char pairs[] = PAIRS_FROM("0") PAIRS_FROM("1") PAIRS_FROM("2") PAIRS_FROM("3") PAIRS_FROM("4")
        PAIRS_FROM("5") PAIRS_FROM("6") PAIRS_FROM("7") PAIRS_FROM("8") PAIRS_FROM("9");
    for (; count >= 2; count -= 2, value /= 100) memcpy(out + count - 2, &pairs[value % 100 * 2], 2);
    if (count) *out = (char)('0' + value);
}

static void write_binary(char *out, size_t count, uint64_t value, unsigned digit_bits, bool upper) {
    const char *digits = upper ? "0123456789ABCDEF" : "0123456789abcdef";
    for (; count; value >>= digit_bits) out[--count] = digits[value & ((1u << digit_bits) - 1)];
}

static void put_number(struct text *text, const struct conversion *conversion, uint64_t bits) {
    char letter = conversion->letter;
    uint64_t mask = letter == 'p' ? UINT64_MAX : UINT64_MAX >> (64 - 8 * conversion->bytes), value = bits & mask;
    bool is_signed = letter == 'd' || letter == 'i', negative = is_signed && value > mask / 2;
    bool alternate = conversion->flags & FLAG_ALTERNATE, decimal = is_signed || letter == 'u';
    unsigned digit_bits = letter == 'o' ? 3 : letter == 'b' || letter == 'B' ? 1 : 4;
    struct field field = {.pads_with_zeros = conversion->precision < 0};
    if (is_signed || letter == 'p') add_sign(&field, conversion, negative);
    if (negative) value = (0 - value) & mask;
    if (letter == 'p')
        add_radix(&field, 'x');
    else if (alternate && value && !decimal && letter != 'o')
        add_radix(&field, letter);
    field.body_size = decimal ? count_decimal(value) : (count_bits(value) + digit_bits - 1) / digit_bits;
    size_t least = conversion->precision < 0 ? 1 : (size_t)conversion->precision;
    field.zeros = least > field.body_size ? least - field.body_size : letter == 'o' && alternate;
    char *body = open_field(text, conversion, &field);
    if (body && decimal)
        write_decimal(body, field.body_size, value);
    else if (body)
        write_binary(body, field.body_size, value, digit_bits, letter == 'X');
}

void field_integer(struct text *text, const struct conversion *conversion, uint64_t bits) {
    if (conversion->letter == 'c')
        put_character(text, conversion, bits);
    else if (conversion->letter == 'p' && bits == 0)
        put_plain(text, conversion, "(nil)", strlen("(nil)"));
    else
        put_number(text, conversion, bits);
}

// Reals

__extension__ typedef unsigned __int128 uint128;

/// Puts `significand` / 2^`shift`, rounded to nearest and ties to even.
static inline void put_fixed(struct text *text, const struct conversion *conversion, struct field *field,
                             uint64_t significand, unsigned shift, size_t places) {
    uint64_t unit = powers_of_ten[places];
    uint64_t whole = shift < 64 ? significand >> shift : 0, fraction = 0;
    if (shift > 0 && shift < 128) {
        uint128 scaled = (uint128)(shift < 64 ? significand - (whole << shift) : significand) * unit;
        uint128 rest = scaled << (128 - shift), half = (uint128)1 << 127;
        fraction = (uint64_t)(scaled >> shift);
        fraction += (rest | (places ? fraction : whole) % 2) > half; // The last bit of `rest` is clear.
    }
    if (fraction == unit) {
        fraction = 0;
        whole++;
    }
    size_t whole_size = count_decimal(whole | 1);
    bool has_point = places || conversion->flags & FLAG_ALTERNATE;
    field->body_size = whole_size + has_point + places;
    char *body = open_field(text, conversion, field);
    if (!body) return;
    write_decimal(body, whole_size, whole);
    if (has_point) body[whole_size] = '.';
    write_decimal(body + whole_size + has_point, places, fraction);
}

/// `digits` / 10^(`count` - 1) * 10^`exponent`.
struct decimal {
    uint64_t digits;
    size_t count;
    int exponent;
};

/// Finds `significand` * 2^`twos` * 10^`tens` as a quotient, and whether it rounds up. False if that takes over 128
/// bits.
static bool scale(uint64_t significand, int twos, int tens, uint64_t *quotient, bool *rounds_up) {
    if (abs(tens) > MAX_POWER_OF_FIVE) return false;
    uint64_t fives = 1;
    for (int i = 0; i < abs(tens); i++) fives *= 5;
    twos += tens;
    size_t above_bits = FRACTION_BITS + 1 + (tens > 0 ? count_bits(fives) : 0),
           below_bits = tens < 0 ? count_bits(fives) : 1;
    if ((twos > 0 ? above_bits : below_bits) + (size_t)abs(twos) >= 128) return false;
    uint128 above = (uint128)significand * (tens > 0 ? fives : 1) << (twos > 0 ? twos : 0);
    uint128 below = (uint128)(tens < 0 ? fives : 1) << (twos < 0 ? -twos : 0);
    *quotient = (uint64_t)(above / below);
    *rounds_up = 2 * (above - *quotient * below) + *quotient % 2 > below;
    return true;
}

/// The same for any size, from a 128-bit estimate. False where that is too close to a tie to tell.
static bool scale_by_estimate(uint64_t significand, int twos, int tens, uint64_t *quotient, bool *rounds_up) {
    enum { ESTIMATE_ERROR = 8, SPARE_BITS = WIDE_BITS - FRACTION_BITS - 1 }; // It is low by less than that error.
    int row = tens + LARGEST_POWER_STEP * POWER_STEP + POWER_STEP / 2;
    const struct power_of_ten *coarse = &coarse_powers[row / POWER_STEP], *fine = &fine_powers[row % POWER_STEP];
    wide lower, power = wide_multiply_full(coarse->significand, fine->significand, &lower);
    wide upper = wide_multiply_full(wide_shift_left(wide_of(significand), SPARE_BITS), power, &lower);
    int shift = SPARE_BITS - twos - coarse->exponent - fine->exponent - 2 * WIDE_BITS;
    uint128 product = (uint128)upper.high << 64 | upper.low, half = (uint128)1 << (shift - 1);
    uint128 rest = product & (2 * half - 1);
    *quotient = (uint64_t)(product >> shift);
    *rounds_up = rest > half;
    return *rounds_up || half - rest > ESTIMATE_ERROR;
}

/// Rounds to `decimal->count` digits. False for a subnormal, and for a large or small number that is close to a tie.
static bool round_to_digits(uint64_t bits, struct decimal *decimal) {
    if (bits <= FRACTION_MASK) return bits == 0;
    int twos = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS, count = (int)decimal->count;
    uint64_t significand = (bits & FRACTION_MASK) | (FRACTION_MASK + 1), limit = powers_of_ten[count];
    // The logarithm, rounded down, or one less. The offset keeps the division from rounding up.
    decimal->exponent = ((twos + FRACTION_BITS) * 78913 + (400 << 18)) / (1 << 18) - 400;
    bool rounds_up;
    for (;; decimal->exponent++) {
        int tens = count - 1 - decimal->exponent;
        if (!scale(significand, twos, tens, &decimal->digits, &rounds_up) &&
            !scale_by_estimate(significand, twos, tens, &decimal->digits, &rounds_up))
            return false;
        if (decimal->digits < limit) break;
    }
    decimal->digits += rounds_up;
    if (decimal->digits == limit) *decimal = (struct decimal){limit / 10, decimal->count, decimal->exponent + 1};
    return true;
}

/// Writes `count` digits with a point before the last `places`, if there are any, and gives the end.
static char *write_with_point(char *out, uint64_t digits, size_t count, size_t places) {
    write_decimal(out, count, digits);
    if (places == 0) return out + count;
    memmove(out + count - places + 1, out + count - places, places);
    out[count - places] = '.';
    return out + count + 1;
}

static char *write_exponent(char *out, char letter, int exponent, size_t least_digits) {
    size_t count = count_decimal((uint64_t)abs(exponent));
    if (count < least_digits) count = least_digits;
    *out++ = letter; // NOLINT(clang-analyzer-security.ArrayBound): at most 23 characters come before it.
    *out++ = exponent < 0 ? '-' : '+';
    write_decimal(out, count, (uint64_t)abs(exponent));
    return out + count;
}

/// For %e and %g. False, with nothing put, for the cases that are left to the exact formatter.
static bool put_significant(struct text *text, const struct conversion *conversion, struct field field, uint64_t bits,
                            size_t precision) {
    bool general = conversion->letter == 'g' || conversion->letter == 'G';
    struct decimal decimal = {.count = precision + (!general || precision == 0)};
    if (decimal.count >= MAX_EXACT_PLACES || conversion->flags & FLAG_ALTERNATE || !round_to_digits(bits, &decimal))
        return false;
    bool plain = general && decimal.exponent >= -4 && decimal.exponent < (int)decimal.count;
    size_t places = (size_t)((int)decimal.count - 1 - (plain ? decimal.exponent : 0));
    for (; general && places > 0 && decimal.digits % 10 == 0; places--, decimal.count--) decimal.digits /= 10;
    char body[SHORT_BODY_SIZE];
    char *end = write_with_point(body, decimal.digits, decimal.count > places ? decimal.count : places + 1, places);
    if (!plain) end = write_exponent(end, conversion->letter < 'a' ? 'E' : 'e', decimal.exponent, 2);
    field.body = body;
    field.body_size = (size_t)(end - body);
    put(text, conversion, field);
    return true;
}

/// The first digit is 0 for a subnormal, and otherwise 1 unless rounding carries into it.
static void put_hexadecimal(struct text *text, const struct conversion *conversion, struct field field, uint64_t bits) {
    int biased = (int)(bits >> FRACTION_BITS),
        exponent = bits ? (biased ? biased : 1) + FRACTION_BITS - EXPONENT_BIAS : 0;
    uint64_t digits = (bits & FRACTION_MASK) | (biased ? FRACTION_MASK + 1 : 0);
    size_t count = FRACTION_BITS / 4;
    for (; conversion->precision < 0 && count > 0 && digits % 16 == 0; count--) digits /= 16;
    size_t places = conversion->precision < 0 ? count : (size_t)conversion->precision;
    if (places < count) {
        size_t shift = 4 * (count - places);
        digits = (digits + (UINT64_C(1) << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
        count = places;
    }
    bool upper = conversion->letter == 'A', has_point = places || conversion->flags & FLAG_ALTERNATE;
    char suffix[SHORT_BODY_SIZE];
    size_t suffix_size = (size_t)(write_exponent(suffix, upper ? 'P' : 'p', exponent, 1) - suffix);
    add_radix(&field, upper ? 'X' : 'x');
    field.body_size = 1 + has_point + places + suffix_size;
    char *out = open_field(text, conversion, &field);
    if (!out) return;
    *out++ = (char)('0' + (digits >> 4 * count));
    if (has_point) *out++ = '.';
    write_binary(out, count, digits, 4, upper);
    memcpy(fill(out + count, '0', places - count), suffix, suffix_size);
}

static void put_exactly(struct text *text, const struct conversion *conversion, uint64_t bits, size_t precision) {
    struct output output = open_output(text, conversion, precision + MAX_REAL_OVERHEAD);
    uint32_t workspace[DIGITS_WORDS_64];
    __cgpu_output_real(&output, conversion, wide_of(bits), BINARY64, workspace);
    if (output.buffer) text->length += output.length;
}

void field_real(struct text *text, const struct conversion *conversion, uint64_t bits) {
    int exponent = (int)(bits >> FRACTION_BITS & EXPONENT_MASK);
    uint64_t significand = bits & FRACTION_MASK, magnitude = bits & INT64_MAX;
    int places = conversion->precision < 0 ? USUAL_PRECISION : conversion->precision;
    bool upper = conversion->letter < 'a', fixed = conversion->letter == 'f' || conversion->letter == 'F';
    struct field field = {.pads_with_zeros = exponent != EXPONENT_MASK};
    add_sign(&field, conversion, bits >> 63);
    if (exponent == EXPONENT_MASK) {
        field.body = significand ? upper ? "NAN" : "nan" : upper ? "INF" : "inf";
        field.body_size = strlen("nan");
        put(text, conversion, field);
    } else if (fixed && places <= MAX_EXACT_PLACES && exponent <= EXPONENT_BIAS) {
        // A subnormal has no leading one, but rounds to zero either way.
        put_fixed(text, conversion, &field, significand | UINT64_C(1) << FRACTION_BITS,
                  (unsigned)(EXPONENT_BIAS - exponent), (size_t)places);
    } else if (conversion->letter == 'a' || conversion->letter == 'A') {
        put_hexadecimal(text, conversion, field, magnitude);
    } else if (fixed || !put_significant(text, conversion, field, magnitude, (size_t)places)) {
        put_exactly(text, conversion, bits, (size_t)places);
    }
}
