// One field of scanf's input. As C says, a field is the longest text that starts a match, and nothing is put back.
#pragma once

#include "device/numbers/binary.h"
#include "device/stdio/stream.h"

struct field {
    FILE *stream;
    size_t used; ///< The characters that the whole call has taken, for %n.
    size_t left; ///< Those that the width still allows.
    int next;    ///< The character to come; EOF at the end of the input or of the width.
};

/// Takes `next`, which is not EOF, and returns it.
int __cgpu_field_take(struct field *field);

/// Takes `next` if it is this character. A letter is given in lower case, and matches either.
bool __cgpu_field_accept(struct field *field, char wanted);

/// Takes a sign if there is one, and returns whether it is a minus.
static inline bool field_sign(struct field *field) {
    return (field->next == '-' || field->next == '+') && __cgpu_field_take(field) == '-';
}

/// Takes a word in either case, as far as it matches. Returns whether all of it does.
static inline bool field_word(struct field *field, const char *word) {
#pragma nounroll
    while (*word && __cgpu_field_accept(field, *word)) word++;
    return !*word;
}

/// Reads a real of at most 64 bits, as strtod would. Returns false if the field is not a whole one.
bool __cgpu_scan_real(struct field *field, binary_format format, uint64_t *bits);

// For --checked: the bytes that the scan would store through its pointer of number `index`, or 0 if it ends before
// that.
size_t __cgpu_measure_scanf(const char *format, uint32_t index);
size_t __cgpu_measure_fscanf(FILE *stream, const char *format, uint32_t index);
size_t __cgpu_measure_sscanf(const char *text, const char *format, uint32_t index);
