// Reading a parsed JSON document. The parser has checked all the text that these calls decode.
#include "device/text/json.h"

#include <stdlib.h>

gpu_json_type gpu_json_type_of(const gpu_json_value *value) {
    return value ? (gpu_json_type)value->type : GPU_JSON_ABSENT;
}
size_t gpu_json_count(const gpu_json_value *value) { return value ? value->count : 0; }

const gpu_json_value *gpu_json_first(const gpu_json_value *container) {
    return gpu_json_count(container) ? container + 1 + (container->type == GPU_JSON_OBJECT) : NULL;
}

const gpu_json_value *gpu_json_next(const gpu_json_value *value) {
    return value && value->has_next ? value + value->span + value->is_member : NULL;
}

const gpu_json_value *gpu_json_name(const gpu_json_value *value) {
    return value && value->is_member ? value - 1 : NULL;
}

const gpu_json_value *gpu_json_field(const gpu_json_value *object, const char *name) {
    if (gpu_json_type_of(object) != GPU_JSON_OBJECT) return NULL;
    const gpu_json_value *found = NULL;
    for (const gpu_json_value *value = gpu_json_first(object); value; value = gpu_json_next(value))
        if (gpu_json_string_equals(gpu_json_name(value), name)) found = value;
    return found;
}

const gpu_json_value *gpu_json_element(const gpu_json_value *array, size_t index) {
    if (gpu_json_type_of(array) != GPU_JSON_ARRAY || index >= array->count) return NULL;
    if (array->span == array->count + 1) return array + 1 + index;
    const gpu_json_value *value = array + 1;
    while (index--) value += value->span;
    return value;
}

const char *gpu_json_source(const gpu_json_value *value, size_t *length) {
    *length = value ? value->length : 0;
    return value ? value->text : NULL;
}

bool gpu_json_get_bool(const gpu_json_value *value, bool *result) {
    if (gpu_json_type_of(value) != GPU_JSON_BOOL) return false;
    *result = value->text[0] == 't';
    return true;
}

// Numbers

/// An integer from `-most_below` to `most_above`, in two's complement.
static bool get_integer(const gpu_json_value *value, uint64_t most_below, uint64_t most_above, uint64_t *result) {
    if (gpu_json_type_of(value) != GPU_JSON_NUMBER) return false;
    bool negative = value->text[0] == '-';
    uint64_t magnitude = 0;
    for (uint32_t i = negative; i < value->length; i++) {
        uint32_t digit = digit_value(value->text[i]);
        if (digit >= 10 || magnitude > UINT64_MAX / 10) return false;
        if (__builtin_add_overflow(magnitude * 10, digit, &magnitude)) return false;
    }
    if (magnitude > (negative ? most_below : most_above)) return false;
    *result = negative ? 0 - magnitude : magnitude;
    return true;
}

bool gpu_json_get_int64(const gpu_json_value *value, int64_t *result) {
    return get_integer(value, (uint64_t)INT64_MAX + 1, INT64_MAX, (uint64_t *)result);
}

bool gpu_json_get_uint64(const gpu_json_value *value, uint64_t *result) {
    return get_integer(value, 0, UINT64_MAX, result);
}

bool gpu_json_get_float(const gpu_json_value *value, float *result) {
    if (gpu_json_type_of(value) != GPU_JSON_NUMBER) return false;
    float number = strtof(value->text, NULL);
    if (__builtin_isinf(number)) return false;
    *result = number;
    return true;
}

bool gpu_json_get_double(const gpu_json_value *value, double *result) {
    if (gpu_json_type_of(value) != GPU_JSON_NUMBER) return false;
    double number = strtod(value->text, NULL);
    if (__builtin_isinf(number)) return false;
    *result = number;
    return true;
}

// Strings

enum { END = -1 };

/// Gives a string's bytes one at a time.
struct decoder {
    const char *at;
    uint32_t code, tail_count; ///< An escaped character, and how many of its bytes are still to come.
};

/// Reads a \u escape.
static uint32_t read_unit(struct decoder *decoder) {
    uint32_t unit = 0;
    decoder->at += 2;
    for (int i = 0; i < HEX_DIGITS; i++) unit = unit * 16 + digit_value(*decoder->at++);
    return unit;
}

static int next_byte(struct decoder *decoder) {
    if (decoder->tail_count)
        return (int)(UTF8_TAIL | (decoder->code >> UTF8_TAIL_BITS * --decoder->tail_count & UTF8_TAIL_MASK));
    if (*decoder->at == '"') return END;
    if (*decoder->at != '\\') return (uint8_t)*decoder->at++;
    if (decoder->at[1] != 'u') {
        decoder->at += 2;
        return short_escape(decoder->at[-1]);
    }
    uint32_t code = read_unit(decoder);
    if (code >= HIGH_SURROGATE && code < LOW_SURROGATE)
        code = UTF8_FOUR_BYTES + ((code - HIGH_SURROGATE) << SURROGATE_BITS) + (read_unit(decoder) - LOW_SURROGATE);
    decoder->code = code;
    decoder->tail_count = utf8_tail_count(code);
    uint32_t leading_ones = decoder->tail_count ? ~(UINT32_C(0x7f) >> decoder->tail_count) : 0;
    return (uint8_t)(leading_ones | code >> UTF8_TAIL_BITS * decoder->tail_count);
}

size_t gpu_json_string_length(const gpu_json_value *value) {
    if (gpu_json_type_of(value) != GPU_JSON_STRING) return 0;
    size_t length = 0;
    for (struct decoder decoder = {.at = value->text + 1}; next_byte(&decoder) != END;) length++;
    return length;
}

bool gpu_json_get_string(const gpu_json_value *value, char *result, size_t capacity) {
    if (gpu_json_type_of(value) != GPU_JSON_STRING) return false;
    // No escape is shorter than its meaning, so the source's length often settles it.
    if (value->length - 2 >= capacity && gpu_json_string_length(value) >= capacity) return false;
    struct decoder decoder = {.at = value->text + 1};
    for (int byte; (byte = next_byte(&decoder)) != END;) *result++ = (char)byte;
    *result = '\0';
    return true;
}

bool gpu_json_string_equals(const gpu_json_value *value, const char *text) {
    if (gpu_json_type_of(value) != GPU_JSON_STRING) return false;
    struct decoder decoder = {.at = value->text + 1};
    for (; *text; text++)
        if (next_byte(&decoder) != (uint8_t)*text) return false;
    return next_byte(&decoder) == END;
}
