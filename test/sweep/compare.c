#include "test/sweep/compare.h"

#include <ctype.h>
#include <inttypes.h>

static const struct format {
    int width, fraction_bits;
} formats[] = {
    [HALF] = {16, 10}, [BFLOAT] = {16, 7}, [BINARY32] = {32, 23}, [BINARY64] = {64, 52}, [BINARY128] = {128, 112},
};

enum { VALUE_BITS = 128 };

static uint128 low_bits(int count) { return ~(uint128)0 >> (VALUE_BITS - count); }

static uint128 magnitude_at(uint128 value, int shift, struct format format) {
    return value >> shift & low_bits(format.width - 1);
}

static bool is_nan_at(uint128 value, int shift, struct format format) {
    return magnitude_at(value, shift, format) > low_bits(format.width - 1) - low_bits(format.fraction_bits);
}

static bool same_bits(uint128 a, uint128 b, enum value_type type) {
    if (a == b || type < HALF) return a == b;
    struct format format = formats[type];
    for (int shift = 0; shift < VALUE_BITS; shift += format.width) {
        bool differs = (a ^ b) >> shift & low_bits(format.width);
        if (differs && !(is_nan_at(a, shift, format) && is_nan_at(b, shift, format))) return false;
    }
    return true;
}

bool same_record(const struct record *a, const struct record *b, size_t record_size) {
    if (memcmp(a->types, b->types, sizeof a->types) != 0) return false;
    for (int i = 0; i < MAX_VALUES; i++)
        if (!same_bits(a->values[i], b->values[i], a->types[i])) return false;
    return memcmp(a->text, b->text, record_size - sizeof *a) == 0;
}

bool has_subnormal(const struct record *record, enum value_type type) {
    struct format format = formats[type];
    for (int i = 0; i < MAX_VALUES; i++)
        for (int shift = 0; record->types[i] == type && shift < VALUE_BITS; shift += format.width)
            if (magnitude_at(record->values[i], shift, format) - 1 < low_bits(format.fraction_bits)) return true;
    return false;
}

void accept_flushed_results(struct record *expected, const struct record *output, enum value_type type) {
    struct format format = formats[type];
    for (int i = 0; i < MAX_VALUES; i++)
        for (int shift = 0; expected->types[i] == type && shift < VALUE_BITS; shift += format.width) {
            bool underflowed = magnitude_at(expected->values[i], shift, format) - 1 <= low_bits(format.fraction_bits);
            if (underflowed && magnitude_at(output->values[i], shift, format) == 0)
                expected->values[i] ^= (expected->values[i] ^ output->values[i]) & low_bits(format.width) << shift;
        }
}

/// A run of zero bytes shows as its length, so that what lies behind it stays in view.
static void print_text(const char *text) {
    enum { MAX_SHOWN = 160 };
    printf(" \"");
    for (int at = 0, shown = 0; at < TEXT_SIZE && shown < MAX_SHOWN; shown++) {
        int zeros = 0;
        while (at + zeros < TEXT_SIZE && !text[at + zeros]) zeros++;
        unsigned char byte = text[at];
        at += zeros ? zeros : 1;
        if (!zeros)
            printf(isprint(byte) ? "%c" : "\\x%02x", byte);
        else if (at < TEXT_SIZE)
            printf("\\0{%d}", zeros);
    }
    printf("\"");
}

static void print_record(const char *label, struct records records, size_t index) {
    const struct record *record = record_at(records, index);
    printf("; %s", label);
    for (int i = 0; i < MAX_VALUES; i++) {
        uint128 value = record->values[i];
        if (value >> 64)
            printf(" 0x%" PRIx64 "%016" PRIx64, HALVES(value));
        else if (value || record->types[i])
            printf(" 0x%" PRIx64, (uint64_t)value);
    }
    if (records.record_size > sizeof *record) print_text(record->text);
}

void report_misses(struct runner *runner, const struct sweep_case *sweep_case, enum level level, struct misses misses,
                   struct records inputs, struct records outputs, struct records expected) {
    if (!misses.count) return;
    begin_failure(runner, sweep_case->name, level);
    printf("%zu of %zu wrong, first number %zu", misses.count, inputs.count, misses.first);
    print_record("input", inputs, misses.first);
    print_record("got", outputs, misses.first);
    if (expected.bytes) print_record("expected", expected, misses.first);
    printf("\n");
}
