// A decimal conversion reads the number's exact digits twice: once to learn how they round, and so how long the
// field is, and once to write them.
#include "device/numbers/format.h"

#include "device/attributes.h"
#include "device/numbers/ascii.h"

enum { DEFAULT_PRECISION = 6, LEAST_FIXED_EXPONENT = -4 };

NOINLINE void __cgpu_output_repeat(struct output *output, char c, int64_t count) {
    if (count <= 0) return;
    size_t end = output->length + count;
    for (size_t i = output->length; i < end && i < output->size; i++) output->buffer[i] = c;
    output->length = end;
}

NOINLINE int32_t __cgpu_output_field(struct output *output, const struct conversion *conversion, struct prefix prefix,
                                     int64_t length) {
    length += (prefix.sign != 0) + 2 * (prefix.base != 0);
    int32_t padding = conversion->width > length ? (int32_t)(conversion->width - length) : 0;
    uint32_t alignment = conversion->flags & (FLAG_LEFT | FLAG_ZERO);
    if (!alignment) __cgpu_output_repeat(output, ' ', padding);
    if (prefix.sign) output_put(output, prefix.sign);
    if (prefix.base) {
        output_put(output, '0');
        output_put(output, prefix.base);
    }
    if (alignment == FLAG_ZERO) __cgpu_output_repeat(output, '0', padding);
    return alignment & FLAG_LEFT ? padding : 0;
}

/// The lower-case `letter` in the case of the conversion's own.
static char in_case(const struct conversion *conversion, char letter) {
    return (char)(conversion->letter & CASE_BIT ? letter : letter - CASE_BIT);
}

static bool has_point(const struct conversion *conversion, int64_t precision) {
    return precision > 0 || conversion->flags & FLAG_ALTERNATE;
}

/// The end of a field, such as "e+07", packed with its first character in the lowest byte.
struct suffix {
    uint64_t characters;
    int32_t length;
};

static struct suffix exponent_suffix(char letter, int32_t exponent, int32_t least_digits) {
    struct suffix suffix = {0};
    for (uint32_t rest = exponent < 0 ? -exponent : exponent; rest || suffix.length < least_digits; rest /= 10) {
        suffix.characters = suffix.characters << 8 | ('0' + rest % 10);
        suffix.length++;
    }
    suffix.characters = (suffix.characters << 8 | (exponent < 0 ? '-' : '+')) << 8 | letter;
    suffix.length += 2;
    return suffix;
}

static void put_suffix(struct output *output, struct suffix suffix) {
    for (; suffix.characters; suffix.characters >>= 8) output_put(output, (char)suffix.characters);
}

static int32_t put_word(struct output *output, struct conversion conversion, struct prefix prefix, const char *word) {
    conversion.flags &= ~FLAG_ZERO;
    int32_t padding = __cgpu_output_field(output, &conversion, prefix, 3);
    for (; *word; word++) output_put(output, in_case(&conversion, *word));
    return padding;
}

/// As in glibc, the first digit is 0 for a subnormal, and otherwise 1 unless rounding carries into it.
static int32_t put_hexadecimal(struct output *output, const struct conversion *conversion, struct prefix prefix,
                               binary_parts parts, binary_format format) {
    wide significand = parts.significand;
    int32_t count = format.fraction_bits / 4, precision = conversion->precision;
    if (precision < 0) {
        for (; count && significand.low % 16 == 0; count--) significand = wide_shift_right(significand, 4);
        precision = count;
    } else if (precision < count) {
        significand = wide_shift_to_even(significand, 4 * (count - precision));
        count = precision;
    }
    int32_t exponent = parts.kind == BINARY_ZERO ? 0 : parts.exponent + format.fraction_bits;
    struct suffix suffix = exponent_suffix(in_case(conversion, 'p'), exponent, 1);
    bool point = has_point(conversion, precision);
    prefix.base = in_case(conversion, 'x');
    int32_t padding = __cgpu_output_field(output, conversion, prefix, (int64_t)precision + 1 + point + suffix.length);
    for (int32_t i = count; i >= 0; i--) {
        output_put(output, digit_character(wide_shift_right(significand, 4 * i).low % 16, conversion->letter == 'A'));
        if (i == count && point) output_put(output, '.');
    }
    __cgpu_output_repeat(output, '0', precision - count);
    put_suffix(output, suffix);
    return padding;
}

/// A rounded number, told by how it differs from the exact digits.
struct rounding {
    int32_t exponent; ///< The power of ten of the first digit.
    int32_t count;    ///< The digits before the final zeros.
    bool raised;      ///< The last of those is one more than the exact digit.
    bool carried;     ///< Rounding reached the next power of ten, so the only digit is 1.
};

/// Rounds to `kept` digits, to nearest with ties to even.
static struct rounding round_digits(struct digits *digits, int64_t kept) {
    if (kept < 0) return (struct rounding){0};
    int32_t before_zeros = 0, before_nines = 0;
    uint32_t last = 0;
    for (int32_t count = 1; count <= kept && !digits_ended(digits); count++) {
        last = digits_next(digits);
        if (last != 0) before_zeros = count;
        if (last != 9) before_nines = count;
    }
    uint32_t next = digits_next(digits);
    bool up = next > 5 || (next == 5 && (last % 2 || !digits_ended(digits)));
    if (!up) return (struct rounding){.exponent = digits->exponent, .count = before_zeros};
    if (before_nines) return (struct rounding){.exponent = digits->exponent, .count = before_nines, .raised = true};
    return (struct rounding){.exponent = digits->exponent + 1, .count = 1, .carried = true};
}

/// Writes `whole` digits, a point if asked, and `precision` more. The first `zeros` come before the number's own.
static void put_digits(struct output *output, struct digits *digits, struct rounding rounding, int32_t zeros,
                       int32_t whole, bool point, int64_t precision) {
    int32_t end = rounding.count ? zeros + rounding.count : 0, written = 0;
    while (written < end || written < whole) {
        uint32_t digit = 0;
        if (written >= zeros && written < end)
            digit = rounding.carried ? 1 : digits_next(digits) + (rounding.raised && written == end - 1);
        output_put(output, (char)('0' + digit));
        if (++written == whole && point) output_put(output, '.');
    }
    __cgpu_output_repeat(output, '0', whole + precision - written);
}

static int32_t put_decimal(struct output *output, const struct conversion *conversion, struct prefix prefix,
                           binary_parts parts, uint32_t *workspace) {
    char style = (char)(conversion->letter | CASE_BIT);
    int64_t precision = conversion->precision < 0 ? DEFAULT_PRECISION : conversion->precision;
    struct digits digits;
    __cgpu_digits_start(&digits, parts.significand, parts.exponent, workspace);
    int64_t kept = precision + 1;
    if (style == 'f') kept += digits.exponent;
    if (style == 'g' && precision) kept--;
    struct rounding rounding = round_digits(&digits, kept);

    bool fixed =
        style == 'f' || (style == 'g' && rounding.exponent >= LEAST_FIXED_EXPONENT && rounding.exponent < kept);
    int32_t first_place = fixed ? rounding.exponent : 0;
    if (style == 'g') {
        precision = (conversion->flags & FLAG_ALTERNATE ? kept : rounding.count) - 1 - first_place;
        if (precision < 0) precision = 0;
    }
    int32_t zeros = first_place < 0 ? -first_place : 0, whole = first_place + zeros + 1;
    bool point = has_point(conversion, precision);
    struct suffix suffix = fixed ? (struct suffix){0} : exponent_suffix(in_case(conversion, 'e'), rounding.exponent, 2);

    int32_t padding = __cgpu_output_field(output, conversion, prefix, whole + point + precision + suffix.length);
    __cgpu_digits_start(&digits, parts.significand, parts.exponent, workspace);
    put_digits(output, &digits, rounding, zeros, whole, point, precision);
    put_suffix(output, suffix);
    return padding;
}

NOINLINE void __cgpu_output_real(struct output *output, const struct conversion *conversion, wide bits,
                                 binary_format format, uint32_t *workspace) {
    binary_parts parts = binary_unpack(bits, format);
    struct prefix prefix = {.sign = sign_character(parts.negative, conversion->flags)};
    int32_t padding;
    if (parts.kind == BINARY_INFINITE || parts.kind == BINARY_NAN)
        padding = put_word(output, *conversion, prefix, parts.kind == BINARY_NAN ? "nan" : "inf");
    else if ((conversion->letter | CASE_BIT) == 'a')
        padding = put_hexadecimal(output, conversion, prefix, parts, format);
    else
        padding = put_decimal(output, conversion, prefix, parts, workspace);
    __cgpu_output_repeat(output, ' ', padding);
}

/// The bytes of a character's UTF-8 form, the first in the lowest place.
struct utf8 {
    uint32_t bytes, size;
};

/// A surrogate, or a number beyond Unicode, becomes U+FFFD.
static struct utf8 utf8_encode(uint32_t code) {
    enum { REPLACEMENT_CHARACTER = 0xfffd };
    if (code < 0x80) return (struct utf8){code, 1};
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) code = REPLACEMENT_CHARACTER;
    uint32_t size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4, bytes = 0;
    for (uint32_t i = 1; i < size; i++, code >>= 6) bytes = (bytes | 0x80 | (code & 0x3f)) << 8;
    return (struct utf8){bytes | (uint8_t)(0xff00u >> size) | code, size};
}

NOINLINE void __cgpu_output_wide(struct output *output, const struct conversion *conversion, const uint32_t *codes,
                                 size_t count) {
    bool is_string = conversion->letter == 's';
    size_t limit = is_string && conversion->precision >= 0 ? (size_t)conversion->precision : SIZE_MAX;
    size_t kept = 0, length = 0;
    for (; kept < count && length < limit && (codes[kept] || !is_string); kept++) {
        uint32_t size = utf8_encode(codes[kept]).size;
        if (size > limit - length) break;
        length += size;
    }
    struct conversion spaced = *conversion;
    spaced.flags &= ~FLAG_ZERO;
    int32_t padding = __cgpu_output_field(output, &spaced, (struct prefix){0}, (int64_t)length);
    for (size_t i = 0; i < kept; i++)
        for (struct utf8 rest = utf8_encode(codes[i]); rest.size; rest.size--, rest.bytes >>= 8)
            output_put(output, (char)rest.bytes);
    __cgpu_output_repeat(output, ' ', padding);
}
