#include "host/vulkan/probes/cases.h"

/// Reals travel as their bits.
struct format {
    uint32_t width, fraction_bits;
    uint64_t bias, sign, infinity, least_normal;
};

static struct format format_of(uint32_t width) {
    uint32_t fraction = width == 64 ? 52 : 23;
    uint64_t bias = width == 64 ? 1023 : 127;
    return (struct format){
        width, fraction, bias, UINT64_C(1) << (width - 1), (2 * bias + 1) << fraction, UINT64_C(1) << fraction};
}

static uint64_t power_of_two(struct format format, int exponent) {
    return (uint64_t)((int)format.bias + exponent) << format.fraction_bits;
}

// The first records are for fma, each with its answer worked out by hand. With e for the spacing of reals above 1:
enum { FMA_LOW_HALF, FMA_NO_OVERFLOW, FMA_ONE_ROUNDING, FMA_NEGATIVE_ZERO, FMA_SUBNORMAL, FMA_CASE_COUNT };

static struct probe_record fma_case(struct format format, size_t index) {
    const int digits = (int)format.fraction_bits;
    const uint64_t one = power_of_two(format, 0), largest = format.infinity - 1;
    switch (index) {
    case FMA_LOW_HALF: // (1 + e)(1 + e) - (1 + 2e) = e * e
        return (struct probe_record){{one + 1, one + 1, (one + 2) | format.sign, power_of_two(format, -2 * digits)}};
    case FMA_NO_OVERFLOW:
        return (struct probe_record){{largest, power_of_two(format, 1), largest | format.sign, largest}};
    case FMA_ONE_ROUNDING: // (1 + e)(1 - e) e / 2 + (1 + e) is just under a tie, on which a wider sum would land.
        return (struct probe_record){{one + 1, power_of_two(format, -digits - 1) - 2, one + 1, one + 1}};
    case FMA_NEGATIVE_ZERO: return (struct probe_record){{0, one | format.sign, format.sign, format.sign}};
    default:
        return (struct probe_record){{format.least_normal, power_of_two(format, -1), 1, format.least_normal / 2 + 1}};
    }
}

static uint64_t next_random(uint64_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

/// Next to a power of two, quotients and roots come as close to a tie as they ever do.
static uint64_t make_operand(struct format format, uint64_t *state) {
    const uint64_t one = power_of_two(format, 0), choice = next_random(state), bits = next_random(state);
    const uint64_t specials[] = {
        0, 1, format.least_normal, one, format.infinity - 1, format.infinity, format.infinity + 1};
    uint64_t sign = choice >> 8 & 7 ? 0 : format.sign;
    switch (choice % 16) {
    case 0: return specials[bits % (sizeof specials / sizeof *specials)] | sign;
    case 1:
    case 2:
    case 3: return bits % format.infinity | sign;
    case 4:
    case 5:
    case 6: return power_of_two(format, (int)(choice >> 16 & 1)) + bits % 128 - 64;
    default: return one + bits % (2 * format.least_normal);
    }
}

void probe_make_cases(uint32_t width, struct probe_record *records) {
    struct format format = format_of(width);
    uint64_t state = format.infinity;
    for (size_t i = 0; i < PROBE_CASE_COUNT; i++) {
        records[i] = i < FMA_CASE_COUNT ? fma_case(format, i) : (struct probe_record){0};
        records[i].fields[PROBE_FMA] = 0;
        for (int field = PROBE_A; i >= FMA_CASE_COUNT && field <= PROBE_B; field++)
            records[i].fields[field] = make_operand(format, &state);
    }
}

static uint64_t quotient(struct format format, uint64_t a, uint64_t b) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } dividend = {a}, divisor = {b}, result = {0};
    if (format.width == 64)
        result.wide = dividend.wide / divisor.wide;
    else
        result.narrow = dividend.narrow / divisor.narrow;
    return result.bits;
}

/// Digit by digit, to one bit more than the result has. A root never lies on a tie.
static uint64_t root(struct format format, uint64_t bits) {
    if ((bits & ~format.sign) == 0 || bits == format.infinity) return bits;
    if (bits > format.infinity) return format.infinity + 1;
    uint64_t exponent = (bits >> format.fraction_bits) + format.bias, rest = bits % format.least_normal;
    if (bits >= format.least_normal)
        rest |= format.least_normal;
    else
        for (exponent++; rest < format.least_normal; exponent--) rest <<= 1;
    rest <<= 1 + exponent % 2;
    uint64_t found = 0;
    for (uint64_t bit = 2 * format.least_normal; bit; bit >>= 1, rest <<= 1) {
        if (rest < 2 * found + bit) continue;
        rest -= 2 * found + bit;
        found += bit;
    }
    return ((exponent / 2 - 1) << format.fraction_bits) + (found + 1) / 2;
}

static bool is_nan(struct format format, uint64_t bits) { return (bits & ~format.sign) > format.infinity; }

static bool is_subnormal(struct format format, uint64_t bits) {
    return (bits & ~format.sign) - 1 < format.least_normal - 1;
}

bool probe_is_exact(uint32_t width, bool keeps_subnormals, const struct probe_record *records,
                    enum probe_field result) {
    struct format format = format_of(width);
    for (size_t i = 0; i < (result == PROBE_FMA ? FMA_CASE_COUNT : PROBE_CASE_COUNT); i++) {
        uint64_t a = records[i].fields[PROBE_A], b = records[i].fields[PROBE_B], got = records[i].fields[result];
        uint64_t right = result == PROBE_FMA        ? fma_case(format, i).fields[PROBE_FMA]
                         : result == PROBE_QUOTIENT ? quotient(format, a, b)
                                                    : root(format, a);
        // A result just under the least normal number may be flushed before it is rounded up.
        bool tiny = is_subnormal(format, a) || is_subnormal(format, b) || is_subnormal(format, right) ||
                    (right & ~format.sign) == format.least_normal;
        if (tiny && !keeps_subnormals) continue;
        if (is_nan(format, right) ? !is_nan(format, got) : got != right) return false;
    }
    return true;
}

bool probe_root_is_close(bool keeps_subnormals, const struct probe_record *records) {
    struct format format = format_of(32);
    for (size_t i = 0; i < PROBE_CASE_COUNT; i++) {
        uint64_t a = records[i].fields[PROBE_A], got = records[i].fields[PROBE_ROOT];
        uint64_t right = root(format, is_subnormal(format, a) && !keeps_subnormals ? a & format.sign : a);
        bool is_special = right == 0 || right >= format.infinity;
        if (is_nan(format, right) ? !is_nan(format, got) : is_special ? got != right : got - right + 1 > 2)
            return false;
    }
    return true;
}
