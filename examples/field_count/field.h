// What the kernels and the host share.
#pragma once

#include <gpu/types.h>

/// A field's name, and the number of records that have it.
typedef struct field {
    uint64_t records;
    uint64_t length;
    char name[];
} field;

/// The bytes that a field takes, with the padding that keeps the next one aligned.
static inline size_t field_size(uint64_t length) { return sizeof(field) + (length + 7) / 8 * 8; }

typedef enum { LINE_COUNTED, LINE_MALFORMED, LINE_NOT_OBJECT, LINE_NO_MEMORY, LINE_TOO_MANY_NAMES } line_status;

/// The host says where a line is in the text, and the kernel fills in the rest.
typedef struct line {
    uint32_t start, length;
    line_status status;
    uint32_t error_offset;
    char error[48];
} line;
