#include "host/print/printer.h"

#include "common/wire.h"
#include "host/os.h"
#include "host/print/field.h"

#include <stdlib.h>

enum {
    FLUSH_SIZE = 256 << 10,
    SHORT_LITERAL = 16,
    LEADING_WORDS = 4 << 10,
    /// Fewer words of records than this are not worth starting a thread for.
    THREAD_WORDS = 32 << 10,
    /// A thread stops at this much text, which wide fields could otherwise make without limit.
    MAX_AHEAD_SIZE = 4 << 20,
};

/// Literal text and then a conversion. The letter of a format's last piece is zero.
struct piece {
    const char *literal;
    size_t literal_size;
    char start[SHORT_LITERAL]; ///< The format from `literal` on, padded, so that a short literal is one fixed move.
    struct conversion conversion;
    enum conversion_argument argument;
};

static bool parse(struct print_format *format) {
    size_t count = 1;
    for (const char *at = format->text; *at; at++) count += *at == '%';
    struct piece *piece = format->pieces = calloc(count, sizeof *piece);
    if (!piece) return false;
    for (const char *at = format->text;; piece++) {
        piece->literal = at; // NOLINT(clang-analyzer-security.ArrayBound): each piece but the last takes a '%'.
        memcpy(piece->start, at, strnlen(at, sizeof piece->start));
        piece->literal_size = strcspn(at, "%");
        at += piece->literal_size;
        if (!*at) return true;
        at = conversion_read(at + 1, &piece->conversion);
        if (!piece->conversion.letter) return true;
        piece->argument = conversion_argument(&piece->conversion);
        // "%%" prints its first character, and a conversion that is unknown prints itself.
        if (piece->argument == ARGUMENT_NONE)
            piece->literal_size =
                piece->conversion.letter == '%' ? piece->literal_size + 1 : (size_t)(at - piece->literal);
    }
}

/// The rest of a record. Reading past its end gives zeros, and marks it as damaged.
struct arguments {
    const uint64_t *next, *end;
    bool damaged;
};

static uint64_t take_word(struct arguments *arguments) {
    if (arguments->next < arguments->end) return *arguments->next++;
    arguments->damaged = true;
    return 0;
}

static const char *take_string(struct arguments *arguments, size_t *size) {
    uint64_t stated = take_word(arguments);
    *size = 0;
    if (stated == WIRE_NULL_STRING) return NULL;
    const char *bytes = (const char *)arguments->next;
    if (stated > (uint64_t)(arguments->end - arguments->next) * sizeof(uint64_t)) {
        arguments->damaged = true;
        return bytes;
    }
    *size = (size_t)stated;
    size_t words = (*size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    arguments->next += words;
    return bytes;
}

static int32_t bounded(int64_t count) { return count < FIELD_MAX_COUNT ? (int32_t)count : FIELD_MAX_COUNT; }

static struct conversion take_counts(const struct piece *piece, struct arguments *arguments) {
    struct conversion conversion = piece->conversion;
    int64_t width = conversion.width == CONVERSION_ABSENT ? 0 : conversion.width;
    if (conversion.width == CONVERSION_FROM_ARGUMENT) width = (int32_t)take_word(arguments);
    if (conversion.precision == CONVERSION_FROM_ARGUMENT) conversion.precision = (int32_t)take_word(arguments);
    if (width < 0) conversion.flags |= FLAG_LEFT;
    conversion.width = bounded(width < 0 ? -width : width);
    if (piece->argument != ARGUMENT_STRING) conversion.precision = bounded(conversion.precision);
    return conversion;
}

static void append(struct text *text, const char *bytes, size_t size) {
    char *out = size ? field_room(text, size) : NULL;
    if (!out) return;
    memcpy(out, bytes, size);
    text->length += size;
}

static void append_literal(struct text *text, const struct piece *piece) {
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): callers stop at the last piece.
    if (piece->literal_size > SHORT_LITERAL || text->capacity - text->length <= SHORT_LITERAL) {
        append(text, piece->literal, piece->literal_size);
        return;
    }
    memcpy(text->data + text->length, piece->start, SHORT_LITERAL);
    text->length += piece->literal_size;
}

static void format_pieces(struct text *text, const struct piece *piece, struct arguments *arguments) {
    for (; !arguments->damaged; piece++) {
        append_literal(text, piece);
        if (!piece->conversion.letter) return;
        struct conversion conversion = take_counts(piece, arguments);
        if (piece->argument == ARGUMENT_STRING) {
            size_t size;
            const char *bytes = take_string(arguments, &size);
            field_string(text, &conversion, bytes, size);
        } else if (piece->argument == ARGUMENT_REAL) {
            field_real(text, &conversion, take_word(arguments));
        } else if (piece->argument != ARGUMENT_NONE) {
            uint64_t bits = take_word(arguments);
            if (conversion.letter != 'n') field_integer(text, &conversion, bits);
        }
    }
}

static struct print_format *take_inline_format(struct printer *printer, struct arguments *arguments) {
    size_t size;
    const char *bytes = take_string(arguments, &size);
    if (!bytes) return NULL;
    struct print_format *format = &printer->inline_format;
    struct text *text = &printer->inline_text;
    if (format->pieces && text->length == size && memcmp(text->data, bytes, size) == 0) return format;
    free(format->pieces);
    text->length = 0;
    text_append(text, bytes, size);
    *format = (struct print_format){.text = text->data};
    printer->text.failed |= text->failed;
    return text->failed ? NULL : format;
}

static struct print_format *take_format(struct printer *printer, uint32_t number, struct arguments *arguments) {
    if (number < WIRE_FIRST_FORMAT) {
        struct print_format *format = take_inline_format(printer, arguments);
        if (format) format->output = number == WIRE_INLINE_STDOUT ? GPU_STDOUT : GPU_STDERR;
        return format;
    }
    if (number != printer->latest_number) {
        printer->latest = printer->find_format(printer->find_data, number);
        printer->latest_number = number;
    }
    return printer->latest;
}

static void flush(struct printer *printer) {
    if (printer->text.length)
        printer->print(printer->print_data, printer->output, printer->text.data, printer->text.length);
    printer->text.length = 0;
}

/// Leaves the text as it was unless the whole call can be added.
static void print_record(struct printer *printer, uint32_t number, struct arguments arguments) {
    struct text *text = &printer->text;
    bool raw = number >= WIRE_RAW_STDOUT;
    struct print_format *format = raw ? NULL : take_format(printer, number, &arguments);
    gpu_output output = format ? format->output : number == WIRE_RAW_STDERR ? GPU_STDERR : GPU_STDOUT;
    if (output != printer->output || text->length >= FLUSH_SIZE) flush(printer);
    printer->output = output;
    size_t start = text->length, size;
    if (raw) {
        const char *bytes = take_string(&arguments, &size);
        append(text, bytes, size);
    } else if (!format) {
        arguments.damaged = true;
    } else if (format->pieces || parse(format)) {
        format_pieces(text, format->pieces, &arguments);
    } else {
        text->failed = true;
    }
    if (arguments.damaged || text->failed) text->length = start;
    printer->damaged += arguments.damaged && !text->failed;
}

/// The length of the record at `record`, or 0 unless there is a whole one before `end`.
static size_t length_of(const uint64_t *record, const uint64_t *end) {
    return record < end && (uint32_t)*record <= (size_t)(end - record) ? (uint32_t)*record : 0;
}

static uint32_t number_of(const uint64_t *record) { return (uint32_t)(*record >> 32); }

/// Returns where it stopped.
static const uint64_t *print_records(struct printer *printer, const uint64_t *record, const uint64_t *end) {
    for (size_t length; (length = length_of(record, end)); record += length) {
        print_record(printer, number_of(record), (struct arguments){record + 1, record + length, false});
        if (printer->text.failed) break;
    }
    return record;
}

/// Whole records, for one thread.
struct share {
    const struct printer *printer;
    struct text *text;
    const uint64_t *next, *end;
};

/// Formats what is for stdout and has a parsed format. It stops at anything else, which print_records then deals with.
static void format_ahead(void *shares, size_t index) {
    struct share *share = (struct share *)shares + index;
    // Copies, since the threads' own would share cache lines.
    struct text text = *share->text;
    const uint64_t *record = share->next;
    const struct print_format *format = NULL;
    for (uint32_t number = 0; record < share->end && text.length < MAX_AHEAD_SIZE; record += (uint32_t)*record) {
        if (number != number_of(record)) {
            number = number_of(record);
            bool numbered = number >= WIRE_FIRST_FORMAT && number < WIRE_RAW_STDOUT;
            format = numbered ? share->printer->find_format(share->printer->find_data, number) : NULL;
        }
        if (!format || !format->pieces || format->output != GPU_STDOUT) break;
        size_t start = text.length;
        struct arguments arguments = {record + 1, record + (uint32_t)*record, false};
        format_pieces(&text, format->pieces, &arguments);
        if (arguments.damaged || text.failed) {
            text.length = start;
            break;
        }
    }
    *share->text = text;
    share->next = record;
}

static const uint64_t *print_in_parallel(struct printer *printer, const uint64_t *record, const uint64_t *end,
                                         size_t threads) {
    struct share shares[PRINTER_MAX_THREADS];
    for (size_t i = 0; i < threads; i++) {
        shares[i] = (struct share){printer, &printer->ahead[i], record, NULL};
        const uint64_t *wanted = record + (size_t)(end - record) / (threads - i);
        for (size_t length; record < wanted && (length = length_of(record, end));) record += length;
        shares[i].end = record;
    }
    os_run_in_parallel(format_ahead, shares, threads);
    for (size_t i = 0; i < threads && !printer->text.failed; i++) {
        struct text *text = shares[i].text;
        flush(printer);
        if (text->length) printer->print(printer->print_data, GPU_STDOUT, text->data, text->length);
        text->length = 0;
        record = print_records(printer, shares[i].next, shares[i].end);
    }
    return record;
}

gpu_status printer_print(struct printer *printer, const uint64_t *words, size_t count, size_t *used) {
    // The first records go alone, which parses the formats that the rest are likely to have.
    const uint64_t *next = print_records(printer, words, words + (count < LEADING_WORDS ? count : LEADING_WORDS));
    size_t threads = count / THREAD_WORDS < PRINTER_MAX_THREADS ? count / THREAD_WORDS : PRINTER_MAX_THREADS;
    if (threads > 1 && threads > os_processor_count()) threads = os_processor_count();
    if (!printer->text.failed)
        next = threads > 1 ? print_in_parallel(printer, next, words + count, threads)
                           : print_records(printer, next, words + count);
    *used = (size_t)(next - words);
    return printer->text.failed ? fail_out_of_host_memory() : GPU_SUCCESS;
}

void printer_finish(struct printer *printer) {
    flush(printer);
    text_free(&printer->text);
    text_free(&printer->inline_text);
    free(printer->inline_format.pieces);
    for (size_t i = 0; i < PRINTER_MAX_THREADS; i++) text_free(&printer->ahead[i]);
}
