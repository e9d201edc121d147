// The scanf family. It uses no floating-point operation, so it runs on devices with no doubles.
#include "device/stdio/scan.h"

#include "common/conversion.h"
#include "common/wire.h"
#include "device/numbers/integer.h"

FILE __cgpu_stdin;
_Static_assert(offsetof(FILE, data) == offsetof(struct wire_input, address) &&
                   offsetof(FILE, length) == offsetof(struct wire_input, length),
               "the host writes these");

struct directive {
    bool is_suppressed;
    int32_t width;  ///< Zero for none.
    uint32_t bytes; ///< As in struct conversion.
    char letter;
    const char *set, *set_end; ///< What stands between the brackets of %[.
};

NOINLINE int __cgpu_field_take(struct field *field) {
    int taken = field->next;
    stream_skip(field->stream);
    field->used++;
    field->next = --field->left ? stream_peek(field->stream) : EOF;
    return taken;
}

NOINLINE bool __cgpu_field_accept(struct field *field, char wanted) {
    if ((wanted >= 'a' && wanted <= 'z' ? field->next | CASE_BIT : field->next) != wanted) return false;
    __cgpu_field_take(field);
    return true;
}

/// Starts a field of `width` characters at most, or of any number for zero.
static NOINLINE void start_field(struct field *field, bool skips_spaces, int32_t width) {
    for (; field->next = stream_peek(field->stream), skips_spaces && is_space(field->next); field->used++)
        stream_skip(field->stream);
    field->left = width ? (size_t)width : SIZE_MAX;
}

/// `text` points just past a '%'. Returns the text after the directive, or NULL if the format ends inside it.
static const char *read_directive(const char *text, struct directive *directive) {
    *directive = (struct directive){.is_suppressed = *text == '*', .bytes = 4};
    text += directive->is_suppressed;
    if (*text != '*') text = conversion_read_count(text, &directive->width);
    text = conversion_read_length(text, &directive->bytes);
    directive->letter = *text++;
    if (directive->letter != '[') return directive->letter ? text : NULL;
    directive->set = text;
    text += *text == '^';
    text += *text == ']';
    while (*text && *text != ']') text++;
    directive->set_end = text;
    return *text ? text + 1 : NULL;
}

/// A hyphen makes a range where it stands between two characters that are in order.
static bool is_in_set(const struct directive *directive, int character) {
    const unsigned char *first = (const unsigned char *)directive->set,
                        *end = (const unsigned char *)directive->set_end;
    bool is_negated = *first == '^';
    first += is_negated;
    for (const unsigned char *next = first; next < end; next++) {
        bool is_range = *next == '-' && next > first && next + 1 < end && next[-1] <= next[1];
        if (is_range ? character >= next[-1] && character <= next[1] : character == *next) return !is_negated;
    }
    return is_negated;
}

static bool belongs(const struct directive *directive, int character) {
    if (character == EOF) return false;
    if (directive->letter == '[') return is_in_set(directive, character);
    return directive->letter == 'c' || !is_space(character);
}

/// A float, a double, a pointer or any integer of that size may be there.
typedef uint32_t any_32_bits __attribute__((may_alias));
typedef uint64_t any_64_bits __attribute__((may_alias));

/// Where one directive stores.
struct target {
    char *start;   ///< NULL to store nothing.
    size_t filled; ///< Bytes, which count even then.
};

static void store(struct target *target, uint32_t bytes, uint64_t value) {
    size_t offset = target->filled;
    target->filled += bytes;
    if (!target->start) return;
    void *destination = target->start + offset;
    switch (bytes) {
    case 1: *(uint8_t *)destination = (uint8_t)value; break;
    case 2: *(uint16_t *)destination = (uint16_t)value; break;
    case 4: *(any_32_bits *)destination = (uint32_t)value; break;
    default: *(any_64_bits *)destination = value; break;
    }
}

/// %c, %s and %[. The "C" locale has wide characters for ASCII alone.
static bool scan_text(struct field *field, const struct directive *directive, struct target *target) {
    uint32_t bytes = directive->bytes == sizeof(uint64_t) ? sizeof(uint32_t) : 1;
    size_t start = field->used;
    while (belongs(directive, field->next)) {
        if (bytes > 1 && field->next > INT8_MAX) {
            errno = EILSEQ;
            return false;
        }
        store(target, bytes, (uint64_t)__cgpu_field_take(field));
    }
    if (directive->letter == 'c') return field->left == 0;
    if (field->used > start) store(target, bytes, 0);
    return field->used > start;
}

/// `base` is zero for %i.
static bool scan_integer(struct field *field, uint32_t base, bool is_signed, uint64_t *value) {
    struct integer integer = {.negative = field_sign(field)};
    bool has_digit = __cgpu_field_accept(field, '0');
    uint32_t prefixed = has_digit ? base_of_prefix((char)field->next) : 0;
    if (prefixed && (base == 0 || base == prefixed)) {
        __cgpu_field_take(field);
        base = prefixed;
        has_digit = false;
    }
    if (base == 0) base = has_digit ? 8 : 10;
    for (; digit_value((char)field->next) < base; has_digit = true)
        integer_append(&integer, base, digit_value((char)__cgpu_field_take(field)));
    *value = is_signed ? (uint64_t)integer_to_signed(integer) : integer_to_unsigned(integer);
    return has_digit;
}

static uint32_t base_of(char letter) {
    switch (letter) {
    case 'i': return 0;
    case 'b': return 2;
    case 'o': return 8;
    case 'd':
    case 'u': return 10;
    default: return 16;
    }
}

static bool scan_number(struct field *field, const struct directive *directive, struct target *target) {
    char letter = directive->letter;
    uint32_t bytes = letter == 'p' ? sizeof(void *) : directive->bytes;
    uint64_t value = 0;
    bool matches;
    if (conversion_argument(&(struct conversion){.letter = letter}) == ARGUMENT_REAL) {
        if (bytes != sizeof(uint64_t)) bytes = sizeof(uint32_t);
        matches = __cgpu_scan_real(field, bytes == sizeof(uint64_t) ? BINARY64 : BINARY32, &value);
    } else if (letter == 'p' && field->next == '(') {
        matches = field_word(field, "(nil)");
    } else {
        matches = scan_integer(field, base_of(letter), letter == 'd' || letter == 'i', &value);
    }
    if (matches) store(target, bytes, value);
    return matches;
}

enum outcome { MATCHED, ASSIGNED, MISMATCHED, NO_INPUT };

static enum outcome match_character(struct field *field, char wanted, bool skips_spaces) {
    start_field(field, skips_spaces, 1);
    if (field->next != (unsigned char)wanted) return field->next == EOF ? NO_INPUT : MISMATCHED;
    __cgpu_field_take(field);
    return MATCHED;
}

/// With no `arguments`, it stores nothing.
static enum outcome convert(struct field *field, const struct directive *directive, va_list *arguments,
                            struct target *target) {
    char letter = directive->letter;
    if (letter == '%') return match_character(field, '%', true);
    if (letter == 'B' ||
        (letter != '[' && conversion_argument(&(struct conversion){.letter = letter}) == ARGUMENT_NONE)) {
        errno = EINVAL;
        return MISMATCHED;
    }
    if (arguments && !directive->is_suppressed) target->start = va_arg(*arguments, void *);
    if (letter == 'n') {
        store(target, directive->bytes, field->used);
        return MATCHED;
    }
    start_field(field, letter != 'c' && letter != '[', letter == 'c' && !directive->width ? 1 : directive->width);
    if (field->next == EOF) return NO_INPUT;
    bool is_text = letter == 'c' || letter == 's' || letter == '[';
    if (!(is_text ? scan_text(field, directive, target) : scan_number(field, directive, target))) return MISMATCHED;
    return target->start ? ASSIGNED : MATCHED;
}

/// Follows the next part of the format, and moves past it. `filled` gets the bytes that it stores through an argument.
static enum outcome follow(struct field *field, const char **format, va_list *arguments, size_t *filled) {
    char character = *(*format)++;
    *filled = 0;
    if (is_space(character)) {
        start_field(field, true, 0);
        return MATCHED;
    }
    if (character != '%') return match_character(field, character, false);
    struct directive directive;
    struct target target = {0};
    *format = read_directive(*format, &directive);
    enum outcome outcome = *format ? convert(field, &directive, arguments, &target) : MISMATCHED;
    if (!directive.is_suppressed) *filled = target.filled;
    return outcome;
}

NOINLINE int vfscanf(FILE *restrict stream, const char *restrict format, va_list list) {
    if (!is_readable(stream)) return EOF;
    struct field field = {.stream = stream};
    enum outcome outcome = MATCHED;
    int count = 0;
    va_list arguments;
    va_copy(arguments, list);
    size_t filled;
    for (const char *next = format; outcome < MISMATCHED && *next; count += outcome == ASSIGNED)
        outcome = follow(&field, &next, &arguments, &filled);
    va_end(arguments);
    return outcome == NO_INPUT && !count ? EOF : count;
}

/// The text is not measured first, so a loop of calls over one long text takes linear time.
static FILE stream_of(const char *text) { return (FILE){.data = (char *)text, .length = SIZE_MAX, .is_string = true}; }

int vsscanf(const char *restrict text, const char *restrict format, va_list list) {
    FILE stream = stream_of(text);
    return vfscanf(&stream, format, list);
}

int vscanf(const char *restrict format, va_list list) { return vfscanf(stdin, format, list); }

#define RETURN_WITH_LIST(call) \
    va_list list;              \
    va_start(list, format);    \
    int count = call;          \
    va_end(list);              \
    return count

int sscanf(const char *restrict text, const char *restrict format, ...) {
    RETURN_WITH_LIST(vsscanf(text, format, list));
}
int fscanf(FILE *restrict stream, const char *restrict format, ...) { RETURN_WITH_LIST(vfscanf(stream, format, list)); }
int scanf(const char *restrict format, ...) { RETURN_WITH_LIST(vscanf(format, list)); }

/// Scans a copy of the stream. A scan that goes on past a pointer has stored through it, so the stores count them.
NOINLINE size_t __cgpu_measure_fscanf(FILE *stream, const char *format, uint32_t index) {
    if (!is_readable(stream)) return 0;
    FILE copy = *stream;
    struct field field = {.stream = &copy};
    for (enum outcome outcome = MATCHED; outcome < MISMATCHED && *format;) {
        size_t filled;
        outcome = follow(&field, &format, NULL, &filled);
        if (filled && index-- == 0) return filled;
    }
    return 0;
}

size_t __cgpu_measure_sscanf(const char *text, const char *format, uint32_t index) {
    FILE stream = stream_of(text);
    return __cgpu_measure_fscanf(&stream, format, index);
}

size_t __cgpu_measure_scanf(const char *format, uint32_t index) { return __cgpu_measure_fscanf(stdin, format, index); }
