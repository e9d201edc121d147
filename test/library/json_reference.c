#include "json_reference.h"

#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const unsigned char *text;
    size_t length, at;
    gpu_json_status status;
    jmp_buf on_error;
    char *scratch, *copy; ///< Each has room for the whole text.
    const char *difference;
} reader;

#define COMPARE(condition) ((condition) || reader.difference ? (void)0 : (void)(reader.difference = #condition))

static _Noreturn void reject(gpu_json_status status, size_t offset) {
    reader.status = status;
    reader.at = offset;
    longjmp(reader.on_error, 1);
}

static int next_character(void) {
    if (reader.at == reader.length) reject(GPU_JSON_ERROR_TRUNCATED, reader.length);
    return reader.text[reader.at];
}

static bool take(const char *choices) {
    bool found = reader.at < reader.length && reader.text[reader.at] && strchr(choices, reader.text[reader.at]);
    reader.at += found;
    return found;
}

static int need(const char *choices) {
    int c = next_character();
    if (!take(choices)) reject(GPU_JSON_ERROR_SYNTAX, reader.at);
    return c;
}

static void take_all(const char *choices) {
    while (take(choices)) {
    }
}

static void skip_space(void) { take_all(" \t\r\n"); }

static void read_digits(void) {
    need("0123456789");
    take_all("0123456789");
}

static void compare_number(const gpu_json_value *value, const char *text) {
    bool is_integer = !strpbrk(text, ".eE");
    int64_t integer;
    uint64_t natural;
    double real, wanted_real = strtod(text, NULL);
    float narrow, wanted_narrow = strtof(text, NULL);
    COMPARE(gpu_json_get_double(value, &real) ? real == wanted_real && isfinite(real) : isinf(wanted_real));
    COMPARE(gpu_json_get_float(value, &narrow) ? narrow == wanted_narrow && isfinite(narrow) : isinf(wanted_narrow));
    errno = 0;
    int64_t wanted_integer = strtoll(text, NULL, 10);
    bool fits = is_integer && !errno;
    COMPARE(gpu_json_get_int64(value, &integer) ? fits && integer == wanted_integer : !fits);
    errno = 0;
    uint64_t wanted_natural = strtoull(text, NULL, 10);
    fits = is_integer && !errno && wanted_integer >= 0;
    COMPARE(gpu_json_get_uint64(value, &natural) ? fits && natural == wanted_natural : !fits);
}

static void read_number(const gpu_json_value *value) {
    size_t start = reader.at;
    take("-");
    if (!take("0")) read_digits();
    if (take(".")) read_digits();
    if (take("eE")) {
        take("+-");
        read_digits();
    }
    memcpy(reader.scratch, reader.text + start, reader.at - start);
    reader.scratch[reader.at - start] = '\0';
    compare_number(value, reader.scratch);
}

static unsigned long read_hex(void) {
    char digits[5] = {0};
    for (int i = 0; i < 4; i++) digits[i] = (char)need("0123456789abcdefABCDEF");
    return strtoul(digits, NULL, 16);
}

static char *read_escape(char *out) {
    static const char letters[] = "\"\\/bfnrtu", meanings[] = "\"\\/\b\f\n\r\t";
    size_t start = reader.at++;
    int letter = need(letters);
    if (letter != 'u') {
        *out = meanings[strchr(letters, letter) - letters];
        return out + 1;
    }
    unsigned long code = read_hex();
    if (code >> 10 == 0xd800 >> 10) {
        for (const char *c = "\\u"; *c; c++, reader.at++)
            if (next_character() != *c) reject(GPU_JSON_ERROR_ENCODING, start);
        unsigned long low = read_hex();
        if (low >> 10 == 0xdc00 >> 10) code = 0x10000 + code % 1024 * 1024 + low % 1024;
    }
    if (code >= 0xd800 && code <= 0xdfff) reject(GPU_JSON_ERROR_ENCODING, start);
    int count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (int i = count - 1; i > 0; i--, code /= 64) out[i] = (char)(0x80 + code % 64);
    out[0] = (char)((unsigned char)"\0\xc0\xe0\xf0"[count - 1] + code);
    return out + count;
}

/// By the byte ranges of RFC 3629.
static char *read_multibyte(char *out) {
    size_t start = reader.at;
    int lead = reader.text[reader.at++], count = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4) reject(GPU_JSON_ERROR_ENCODING, start);
    int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80, high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (int i = 1; i < count; i++, reader.at++, low = 0x80, high = 0xbf)
        if (next_character() < low || next_character() > high) reject(GPU_JSON_ERROR_ENCODING, start);
    return (char *)memcpy(out, reader.text + start, (size_t)count) + count;
}

static void read_string(const gpu_json_value *value) {
    need("\"");
    char *out = reader.scratch;
    while (!take("\"")) {
        int c = next_character();
        if (c < ' ') reject(GPU_JSON_ERROR_SYNTAX, reader.at);
        if (c == '\\')
            out = read_escape(out);
        else if (c > 0x7f)
            out = read_multibyte(out);
        else
            *out++ = (char)reader.text[reader.at++];
    }
    *out = '\0';
    size_t length = (size_t)(out - reader.scratch);
    COMPARE(gpu_json_string_length(value) == length);
    COMPARE(!gpu_json_get_string(value, reader.copy, length));
    COMPARE(gpu_json_get_string(value, reader.copy, length + 1) &&
            memcmp(reader.copy, reader.scratch, length + 1) == 0);
    COMPARE(gpu_json_string_equals(value, reader.scratch) == (strlen(reader.scratch) == length));
}

static void read_value(const gpu_json_value *value, int depth);

static size_t read_items(const gpu_json_value *container, bool is_object, int depth) {
    if (depth == GPU_JSON_MAX_DEPTH) reject(GPU_JSON_ERROR_DEPTH, reader.at);
    reader.at++;
    skip_space();
    const gpu_json_value *item = gpu_json_first(container);
    size_t count = 0;
    for (bool more = !take(is_object ? "}" : "]"); more; item = gpu_json_next(item)) {
        if (is_object) {
            skip_space();
            read_string(gpu_json_name(item));
            if (gpu_json_string_equals(gpu_json_name(item), reader.scratch))
                COMPARE((uintptr_t)gpu_json_field(container, reader.scratch) >= (uintptr_t)item);
            skip_space();
            need(":");
        }
        COMPARE(gpu_json_element(container, count) == (is_object ? NULL : item));
        COMPARE((gpu_json_name(item) != NULL) == is_object);
        read_value(item, depth + 1);
        count++;
        more = need(is_object ? ",}" : ",]") == ',';
    }
    COMPARE(!item && !gpu_json_element(container, count));
    return count;
}

static void read_value(const gpu_json_value *value, int depth) {
    skip_space();
    size_t start = reader.at, count = 0, length;
    int c = next_character();
    gpu_json_type type = GPU_JSON_NUMBER;
    if (c == '{' || c == '[') {
        type = c == '{' ? GPU_JSON_OBJECT : GPU_JSON_ARRAY;
        count = read_items(value, c == '{', depth);
    } else if (c == '"') {
        type = GPU_JSON_STRING;
        read_string(value);
    } else if (c == 't' || c == 'f' || c == 'n') {
        type = c == 'n' ? GPU_JSON_NULL : GPU_JSON_BOOL;
        for (const char *word = c == 't' ? "true" : c == 'f' ? "false" : "null"; *word; word++)
            need((char[]){*word, 0});
    } else {
        read_number(value);
    }
    bool truth;
    const char *source = gpu_json_source(value, &length);
    COMPARE(gpu_json_type_of(value) == type && gpu_json_count(value) == count);
    COMPARE(gpu_json_get_bool(value, &truth) ? type == GPU_JSON_BOOL && truth == (c == 't') : type != GPU_JSON_BOOL);
    COMPARE(source && length == reader.at - start && memcmp(source, reader.text + start, length) == 0);
    skip_space();
}

static void read_document(const gpu_json_value *root) {
    if (setjmp(reader.on_error)) return;
    if (reader.length >= 3 && memcmp(reader.text, "\xef\xbb\xbf", 3) == 0) reader.at = 3;
    read_value(root, 0);
    if (reader.at < reader.length) reject(GPU_JSON_ERROR_SYNTAX, reader.at);
}

const char *json_difference(gpu_allocator allocator, const char *text, size_t length, gpu_json_status *status) {
    gpu_json json;
    *status = gpu_json_parse(&json, allocator, text, length);
    memset(&reader, 0, sizeof reader);
    reader.text = (const unsigned char *)text;
    reader.length = length;
    reader.scratch = malloc(2 * (length + 1));
    if (!reader.scratch) abort();
    reader.copy = reader.scratch + length + 1;
    read_document(json.root);
    if (reader.status != GPU_JSON_OK || *status != GPU_JSON_OK) {
        reader.difference = NULL;
        // A text that ends inside a character that is already invalid has both faults.
        bool has_both = *status == GPU_JSON_ERROR_TRUNCATED && reader.status == GPU_JSON_ERROR_ENCODING &&
                        length - reader.at < 4 && reader.text[reader.at] > 0x7f;
        COMPARE(has_both || (*status == reader.status && json.error_offset == reader.at));
        COMPARE(!json.root);
    }
    free(reader.scratch);
    gpu_json_free(&json);
    return reader.difference;
}
