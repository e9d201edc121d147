// A print buffer of any bytes. The input's first line is the one format that has a number; the rest are the words.
#include "common/wire.h"
#include "host/print/field.h"
#include "host/print/printer.h"
#include "test/fuzz/fuzz.h"

static void count_text(void *total, gpu_output output, const char *text, size_t length) {
    MUST(output <= GPU_STDERR && length > 0 && text);
    *(size_t *)total += length;
}

static struct print_format *find_format(void *format, uint32_t number) { return number % 2 == 0 ? format : NULL; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *newline = memchr(data, '\n', size);
    if (!newline) return 0;
    size_t format_size = (size_t)(newline - data), count = (size - format_size - 1) / sizeof(uint64_t), total = 0, used;
    char *text = strndup((const char *)data, format_size);
    uint64_t *words = malloc((count + 1) * sizeof *words);
    MUST(text && words);
    // One record of that format holds all the words, which are then read again as records of their own.
    words[0] = (count + 1) | (uint64_t)WIRE_FIRST_FORMAT << 32;
    memcpy(words + 1, newline + 1, count * sizeof *words);
    struct print_format format = {.text = text};
    struct printer printer = {
        .print = count_text, .print_data = &total, .find_format = find_format, .find_data = &format};
    MUST(printer_print(&printer, words, count + 1, &used) == GPU_SUCCESS && used == count + 1);
    MUST(printer_print(&printer, words + 1, count, &used) == GPU_SUCCESS && used <= count);
    printer_finish(&printer);
    MUST(total <= 2 * (count + 1) * (size + 2 * FIELD_MAX_COUNT));
    free(format.pieces);
    free(words);
    free(text);
    return 0;
}
