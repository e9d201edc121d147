// What the JSON parser and the calls that read its result share.
#pragma once

#include "device/numbers/ascii.h"

#include <gpu/json.h>

/// A document is an array of these in the order of the text. A member is its name and then its value.
struct gpu_json_value {
    const char *text;
    uint32_t length;
    uint32_t count; ///< Of elements or members.
    uint32_t span;  ///< This value and all that it holds. While a container is being parsed, the index of its parent.
    uint8_t type;
    bool is_member, has_next;
};
_Static_assert(sizeof(struct gpu_json_value) == GPU_JSON_VALUE_SIZE, "the public header states this size");

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES_END = 0xe000, SURROGATE_BITS = 10 };
enum { UTF8_TWO_BYTES = 0x80, UTF8_THREE_BYTES = 0x800, UTF8_FOUR_BYTES = 0x10000, UNICODE_END = 0x110000 };
enum { UTF8_TAIL = 0x80, UTF8_TAIL_MASK = 0x3f, UTF8_TAIL_BITS = 6, HEX_DIGITS = 4 };

/// How many bytes follow the first in a character's UTF-8.
static inline uint32_t utf8_tail_count(uint32_t code) {
    return (uint32_t)(code >= UTF8_TWO_BYTES) + (code >= UTF8_THREE_BYTES) + (code >= UTF8_FOUR_BYTES);
}

/// The character that a backslash and `letter` stand for, or zero where they are not a whole escape.
static inline char short_escape(int letter) {
    switch (letter) {
    case '"':
    case '\\':
    case '/': return (char)letter;
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    default: return '\0';
    }
}
