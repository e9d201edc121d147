// The JSON parser. One pass checks the text and counts its values, and a second fills an array of exactly that size:
// so a bad text costs no memory, and a good one suits an allocator that cannot grow a block.
#include "device/attributes.h"
#include "device/text/json.h"

#include <string.h>

enum { END = -1 };

/// After an error, `at` is its offset.
struct parser {
    const char *text;
    uint32_t length, at;
    gpu_json_status status;
    gpu_json_value *values; ///< NULL in the first pass.
    uint32_t count;
    uint32_t container, latest; ///< The innermost open value, and the one that was completed last.
    uint32_t number_length;     ///< Of the latest number.
};

static int peek(const struct parser *parser) {
    return parser->at < parser->length ? (uint8_t)parser->text[parser->at] : END;
}

static bool accept(struct parser *parser, int c) {
    if (peek(parser) != c) return false;
    parser->at++;
    return true;
}

static bool fail_at(struct parser *parser, gpu_json_status status, uint32_t offset) {
    parser->status = status;
    parser->at = offset;
    return false;
}

static bool unexpected(struct parser *parser) {
    return fail_at(parser, peek(parser) == END ? GPU_JSON_ERROR_TRUNCATED : GPU_JSON_ERROR_SYNTAX, parser->at);
}

static bool expect(struct parser *parser, int c) { return accept(parser, c) || unexpected(parser); }

static void skip_white_space(struct parser *parser) {
    for (int c; (c = peek(parser)) == ' ' || c == '\t' || c == '\n' || c == '\r';) parser->at++;
}

// Scalars. Each call steps over one, or returns false with the error set.

static bool scan_word(struct parser *parser, const char *word) {
    for (; *word; word++)
        if (!expect(parser, *word)) return false;
    return true;
}

static bool scan_digits(struct parser *parser) {
    uint32_t start = parser->at;
    while (peek(parser) >= '0' && peek(parser) <= '9') parser->at++;
    return parser->at > start || unexpected(parser);
}

static bool scan_number(struct parser *parser) {
    accept(parser, '-');
    if (!accept(parser, '0') && !scan_digits(parser)) return false;
    if (accept(parser, '.') && !scan_digits(parser)) return false;
    if (!accept(parser, 'e') && !accept(parser, 'E')) return true;
    if (!accept(parser, '+')) accept(parser, '-');
    return scan_digits(parser);
}

static bool scan_hex(struct parser *parser, uint32_t *unit) {
    *unit = 0;
    for (int i = 0; i < HEX_DIGITS; i++, parser->at++) {
        uint32_t digit = digit_value((char)peek(parser));
        if (digit >= 16) return unexpected(parser);
        *unit = *unit * 16 + digit;
    }
    return true;
}

/// A character that starts at `start` cannot go on with the next byte.
static bool cut_short(struct parser *parser, uint32_t start) {
    return peek(parser) == END ? unexpected(parser) : fail_at(parser, GPU_JSON_ERROR_ENCODING, start);
}

static bool scan_escape(struct parser *parser) {
    uint32_t start = parser->at++, unit;
    if (short_escape(peek(parser))) return accept(parser, peek(parser));
    if (!expect(parser, 'u') || !scan_hex(parser, &unit)) return false;
    if (unit < HIGH_SURROGATE || unit >= SURROGATES_END) return true;
    if (unit >= LOW_SURROGATE) return fail_at(parser, GPU_JSON_ERROR_ENCODING, start);
    if (!accept(parser, '\\') || !accept(parser, 'u')) return cut_short(parser, start);
    if (!scan_hex(parser, &unit)) return false;
    return (unit >= LOW_SURROGATE && unit < SURROGATES_END) || fail_at(parser, GPU_JSON_ERROR_ENCODING, start);
}

static bool scan_utf8(struct parser *parser) {
    uint32_t start = parser->at, code = (uint8_t)parser->text[parser->at++];
    uint32_t tail_count = (uint32_t)__builtin_clz(~(code << 24)) - 1;
    if (tail_count < 1 || tail_count > 3) return fail_at(parser, GPU_JSON_ERROR_ENCODING, start);
    code &= UTF8_TAIL_MASK >> tail_count;
    for (uint32_t i = 0; i < tail_count; i++, parser->at++) {
        if ((peek(parser) & ~UTF8_TAIL_MASK) != UTF8_TAIL) return cut_short(parser, start);
        code = code << UTF8_TAIL_BITS | (peek(parser) & UTF8_TAIL_MASK);
    }
    bool is_character = code < HIGH_SURROGATE || (code >= SURROGATES_END && code < UNICODE_END);
    return (is_character && utf8_tail_count(code) == tail_count) || fail_at(parser, GPU_JSON_ERROR_ENCODING, start);
}

static bool scan_string(struct parser *parser) {
    parser->at++;
    for (int c; (c = peek(parser)) != '"';) {
        if (c < ' ') return unexpected(parser);
        if (!(c == '\\' ? scan_escape(parser) : c >= UTF8_TWO_BYTES ? scan_utf8(parser) : accept(parser, c)))
            return false;
    }
    return accept(parser, '"');
}

// Structure

static gpu_json_type type_starting(int c) {
    switch (c) {
    case '{': return GPU_JSON_OBJECT;
    case '[': return GPU_JSON_ARRAY;
    case '"': return GPU_JSON_STRING;
    case 't':
    case 'f': return GPU_JSON_BOOL;
    case 'n': return GPU_JSON_NULL;
    default: return GPU_JSON_NUMBER;
    }
}

static bool is_container(gpu_json_type type) { return type == GPU_JSON_ARRAY || type == GPU_JSON_OBJECT; }

/// Steps over a scalar or an opening bracket, and records it.
static bool begin_value(struct parser *parser, gpu_json_type type, bool is_member) {
    uint32_t start = parser->at;
    int c = peek(parser);
    bool scanned = is_container(type)        ? accept(parser, c)
                   : type == GPU_JSON_STRING ? scan_string(parser)
                   : type == GPU_JSON_NUMBER ? scan_number(parser)
                                             : scan_word(parser, c == 't'   ? "true"
                                                                 : c == 'f' ? "false"
                                                                            : "null");
    if (!scanned) return false;
    if (type == GPU_JSON_NUMBER) parser->number_length = parser->at - start;
    parser->latest = parser->count++;
    if (!parser->values) return true;
    uint32_t span = is_container(type) ? parser->container : 1;
    parser->values[parser->latest] =
        (gpu_json_value){parser->text + start, parser->at - start, 0, span, (uint8_t)type, is_member, false};
    if (is_container(type)) parser->container = parser->latest;
    return true;
}

/// Counts the latest value in its container, at the comma or the bracket after it.
static void end_item(struct parser *parser, bool has_next) {
    if (!parser->values || parser->latest == parser->container) return;
    parser->values[parser->latest].has_next = has_next;
    parser->values[parser->container].count++;
}

static void end_container(struct parser *parser) {
    if (!parser->values) return;
    gpu_json_value *value = &parser->values[parser->container];
    parser->latest = parser->container;
    parser->container = value->span;
    value->span = parser->count - parser->latest;
    value->length = (uint32_t)(parser->text + parser->at - value->text);
}

/// The open containers: a stack of bits, each set for an object, with the innermost lowest.
struct nesting {
    uint64_t words[GPU_JSON_MAX_DEPTH / 64];
    uint32_t depth;
};
enum { LAST_WORD = GPU_JSON_MAX_DEPTH / 64 - 1 };

static bool in_object(const struct nesting *nesting) { return nesting->words[0] & 1; }
static int closing_bracket(const struct nesting *nesting) { return in_object(nesting) ? '}' : ']'; }

static void push(struct nesting *nesting, bool is_object) {
    for (int i = LAST_WORD; i > 0; i--) nesting->words[i] = nesting->words[i] << 1 | nesting->words[i - 1] >> 63;
    nesting->words[0] = nesting->words[0] << 1 | is_object;
    nesting->depth++;
}

static void pop(struct nesting *nesting) {
    for (int i = 0; i < LAST_WORD; i++) nesting->words[i] = nesting->words[i] >> 1 | nesting->words[i + 1] << 63;
    nesting->words[LAST_WORD] >>= 1;
    nesting->depth--;
}

/// After a value: steps over the brackets that close there and, unless the last one did, the comma that follows.
static bool end_values(struct parser *parser, struct nesting *nesting) {
    for (; nesting->depth; skip_white_space(parser)) {
        bool has_next = accept(parser, ',');
        end_item(parser, has_next);
        if (has_next) return true;
        if (!expect(parser, closing_bracket(nesting))) return false;
        end_container(parser);
        pop(nesting);
    }
    return true;
}

static bool scan_document(struct parser *parser) {
    struct nesting nesting = {{0}, 0};
    bool at_name = false;
    do {
        skip_white_space(parser);
        gpu_json_type type = type_starting(peek(parser));
        if (at_name && type != GPU_JSON_STRING) return unexpected(parser);
        if (is_container(type) && nesting.depth == GPU_JSON_MAX_DEPTH)
            return fail_at(parser, GPU_JSON_ERROR_DEPTH, parser->at);
        if (!begin_value(parser, type, in_object(&nesting) && !at_name)) return false;
        skip_white_space(parser);
        if (is_container(type)) push(&nesting, type == GPU_JSON_OBJECT);
        bool awaits_item = is_container(type) && peek(parser) != closing_bracket(&nesting);
        if (at_name ? !expect(parser, ':') : !awaits_item && !end_values(parser, &nesting)) return false;
        at_name = in_object(&nesting) && !at_name;
    } while (nesting.depth);
    return peek(parser) == END || unexpected(parser);
}

/// One pass over the text. With `values`, which needs a text that passed without them, it fills them.
static NOINLINE struct parser run_pass(const char *text, uint32_t length, gpu_json_value *values) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    enum { MARK_LENGTH = sizeof byte_order_mark - 1 };
    struct parser parser = {.text = text, .length = length, .values = values};
    if (length >= MARK_LENGTH && memcmp(text, byte_order_mark, MARK_LENGTH) == 0) parser.at = MARK_LENGTH;
    scan_document(&parser);
    return parser;
}

gpu_json_status gpu_json_parse(gpu_json *json, gpu_allocator allocator, const char *text, size_t length) {
    *json = (gpu_json){.allocator = allocator};
    struct parser checked = {.status = GPU_JSON_ERROR_LENGTH, .at = GPU_JSON_MAX_LENGTH};
    if (length <= GPU_JSON_MAX_LENGTH) checked = run_pass(text, (uint32_t)length, NULL);
    if (checked.status != GPU_JSON_OK) {
        json->error_offset = checked.at;
        return checked.status;
    }
    // strtod needs a byte after a number, which a container would have given it.
    bool is_lone_number = checked.count == 1 && checked.number_length;
    size_t size = checked.count * sizeof(gpu_json_value) + (is_lone_number ? (size_t)checked.number_length + 1 : 0);
    gpu_json_value *values = gpu_allocator_alloc(allocator, size, _Alignof(gpu_json_value));
    if (!values) return GPU_JSON_ERROR_MEMORY;
    run_pass(text, (uint32_t)length, values);
    if (is_lone_number) {
        char *copy = memcpy(values + 1, values->text, checked.number_length);
        copy[checked.number_length] = '\0';
        values->text = copy;
    }
    json->root = values;
    json->size = size;
    return GPU_JSON_OK;
}

void gpu_json_free(gpu_json *json) {
    gpu_allocator_free(json->allocator, (void *)json->root, json->size);
    json->root = NULL;
}

const char *gpu_json_status_text(gpu_json_status status) {
    switch (status) {
    case GPU_JSON_OK: return "no error";
    case GPU_JSON_ERROR_SYNTAX: return "unexpected character";
    case GPU_JSON_ERROR_TRUNCATED: return "unexpected end of text";
    case GPU_JSON_ERROR_ENCODING: return "invalid Unicode";
    case GPU_JSON_ERROR_DEPTH: return "nested deeper than " __CGPU_EXPANDED_TEXT(GPU_JSON_MAX_DEPTH);
    case GPU_JSON_ERROR_LENGTH: return "text of 4 GiB or more";
    case GPU_JSON_ERROR_MEMORY: return "out of memory";
    }
    return "unknown status";
}
