// Turns the records of a print buffer into text. A kernel may have written anything there, so nothing is trusted.
#pragma once

#include "common/error.h"
#include "common/text.h"

/// A format, parsed when it is first used. Free `pieces` at the end.
struct print_format {
    const char *text;
    gpu_output output;
    struct piece *pieces;
};

enum { PRINTER_MAX_THREADS = 8 };

/// Set the first four fields, and zero the rest.
struct printer {
    gpu_print_callback *print;
    void *print_data;
    /// The format of that number, or NULL. Several threads may ask at once.
    struct print_format *(*find_format)(void *data, uint32_t number);
    void *find_data;

    uint64_t damaged; ///< How many records made no sense.

    struct text text; ///< Whole calls that wait to go to `output`.
    gpu_output output;
    uint32_t latest_number;
    struct print_format *latest;
    struct text inline_text;
    struct print_format inline_format;
    struct text ahead[PRINTER_MAX_THREADS]; ///< What each thread formats of a long run of records.
};

/// Prints the records that lie wholly within `words`, and stops at a header whose length is zero.
/// `*used` becomes the number of words that are done with, also when memory runs out.
GPU_MUST_CHECK gpu_status printer_print(struct printer *printer, const uint64_t *words, size_t count, size_t *used);

/// Sends the last of the text, and frees the printer's memory.
void printer_finish(struct printer *printer);
