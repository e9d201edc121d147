// Formats one conversion as the device's snprintf does. The common cases have fast paths here, and the rest go to
// snprintf's own exact formatter, in device/numbers.
#pragma once

#include "common/conversion.h"
#include "common/text.h"

#include <string.h>

/// A greater width, or precision of a number, counts as this.
enum { FIELD_MAX_COUNT = 8192 };

/// Makes room for `size` more bytes, and gives their address, or NULL. The caller adds what it writes to the length.
static inline char *field_room(struct text *text, size_t size) {
    if (text->capacity - text->length <= size && !text_reserve(text, size)) return NULL;
    return text->data + text->length;
}

// Each appends to `text`, with no terminator. The width is from 0 to the limit, and a negative precision is absent.

/// For integers, characters and pointers.
void field_integer(struct text *text, const struct conversion *conversion, uint64_t bits);
void field_real(struct text *text, const struct conversion *conversion, uint64_t bits);
/// `bytes` may be NULL, and is aligned for wide characters.
void field_string(struct text *text, const struct conversion *conversion, const void *bytes, size_t size);
