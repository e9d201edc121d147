// Counts the records of a JSON Lines file that have each field. The host finds the lines, and the device parses them.
#include "example.h"
#include "field.h"
#include "fields.gpu.h"

#include <errno.h>
#include <gpu/concurrent_map.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { BATCH_LINES = 1 << 16, BATCH_BYTES = 4 << 20, LONGEST_LINE = 1 << 30, BLOCK_SIZE = 128 };

static const char *path;
static uint32_t heap_mebibytes = 128, most_names = 100000;

static gpu_context *context;
static gpu_module *module;
static gpu_buffer *table, *total_size;
static uint64_t record_count, bad_count;

/// Lines that wait to go to the device together.
static struct {
    char *text;
    size_t size, capacity, count;
    line lines[BATCH_LINES];
    uint64_t numbers[BATCH_LINES];
} batch;

static gpu_buffer *upload(gpu_element element, const void *data, size_t count) {
    gpu_buffer *buffer;
    CHECK(gpu_buffer_alloc(context, element, count, &buffer));
    CHECK(gpu_buffer_copy_from_host(buffer, data, count));
    return buffer;
}

/// The likely cause of a bad line, where the whole file is in another form.
static const char *hint_for(const line *record, uint64_t number) {
    const char *text = batch.text + record->start;
    if (record->error_offset > 0 && text[record->error_offset - 1] == '\r') return " (lines must end in LF or CR LF)";
    return number == 1 && text[0] == '[' ? " (to turn a JSON array into lines, use jq -c '.[]')" : "";
}

static void report(const line *record, uint64_t number) {
    switch (record->status) {
    case LINE_COUNTED: record_count++; return;
    case LINE_NO_MEMORY: die("%s:%" PRIu64 ": the device's heap is full: raise --heap", path, number);
    case LINE_TOO_MANY_NAMES: die("%s: too many different field names: raise --names", path);
    case LINE_NOT_OBJECT:
    case LINE_MALFORMED:
        hide_progress();
        fprintf(stderr, "%s:%" PRIu64 ":%u: %s%s\n", path, number, record->error_offset + 1,
                record->status == LINE_MALFORMED ? record->error : "the value is not an object",
                hint_for(record, number));
        bad_count++;
    }
}

static void count_batch(void) {
    if (batch.count == 0) return;
    gpu_buffer *text = upload(GPU_BYTES, batch.text, batch.size);
    gpu_buffer *lines = upload(GPU_ELEMENT(line), batch.lines, batch.count);
    CHECK(count_fields_launch(module, gpu_launch_linear(batch.count, BLOCK_SIZE), lines, text, table, total_size));
    CHECK(gpu_context_synchronize(context));
    CHECK(gpu_buffer_copy_to_host(lines, batch.lines, batch.count));
    gpu_buffer_free(text);
    gpu_buffer_free(lines);
    for (size_t i = 0; i < batch.count; i++) report(&batch.lines[i], batch.numbers[i]);
    batch.count = batch.size = 0;
}

static void add_line(const char *text, size_t length, uint64_t number) {
    if (number == 1 && (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0))
        die("%s is UTF-16 or UTF-32, and JSON Lines is UTF-8: convert it with iconv", path);
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (mark + strspn(text + mark, " \t\r\n") == length) return;
    if (length > LONGEST_LINE) die("%s:%" PRIu64 ": the line is longer than 1 GiB", path, number);
    while (text[length - 1] == '\n' || text[length - 1] == '\r') length--;
    if (batch.size + length > batch.capacity) {
        batch.capacity = BATCH_BYTES + length;
        char *larger = realloc(batch.text, batch.capacity);
        if (!larger) die("%s:%" PRIu64 ": no memory for the line", path, number);
        batch.text = larger;
    }
    memcpy(batch.text + batch.size, text, length);
    batch.lines[batch.count] = (line){.start = (uint32_t)batch.size, .length = (uint32_t)length};
    batch.numbers[batch.count++] = number;
    batch.size += length;
}

static void count_file(FILE *file) {
    struct stat about;
    double file_size = fstat(fileno(file), &about) == 0 ? (double)about.st_size : 0, done = 0;
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length;
    for (uint64_t number = 1; (length = getline(&text, &capacity, file)) >= 0; number++) {
        add_line(text, (size_t)length, number);
        done += (double)length;
        if (batch.count < BATCH_LINES && batch.size < BATCH_BYTES) continue;
        count_batch();
        if (done < file_size) show_progress(done / file_size);
    }
    if (!feof(file)) die("cannot read %s: %s", path, strerror(errno));
    count_batch();
    show_progress(1);
    free(text);
}

/// The commonest first, and then by name.
static int compare_fields(const void *left, const void *right) {
    const field *a = *(const field *const *)left, *b = *(const field *const *)right;
    if (a->records != b->records) return a->records > b->records ? -1 : 1;
    int order = memcmp(a->name, b->name, a->length < b->length ? a->length : b->length);
    return order ? order : a->length < b->length ? -1 : 1;
}

/// Escapes as JSON does, so that each name takes one line.
static void print_field(const field *found) {
    printf("%" PRIu64 "\t", found->records);
    for (uint64_t i = 0; i < found->length; i++) {
        unsigned char byte = (unsigned char)found->name[i];
        printf(byte < ' ' ? "\\u%04x" : byte == '\\' ? "\\%c" : "%c", byte);
    }
    putchar('\n');
}

static void print_fields(void) {
    uint64_t size;
    CHECK(gpu_buffer_copy_to_host(total_size, &size, 1));
    char *list = allocate(size, 1);
    gpu_buffer *device_list = upload(GPU_BYTES, list, size);
    CHECK(gpu_buffer_zero(total_size));
    gpu_launch_config config = gpu_launch_linear(gpu_buffer_length(table) / 2, BLOCK_SIZE);
    CHECK(list_fields_launch(module, config, device_list, table, total_size));
    CHECK(gpu_context_synchronize(context));
    CHECK(gpu_buffer_copy_to_host(device_list, list, size));

    const field **fields = allocate(size / sizeof(field), sizeof(const field *));
    size_t count = 0;
    for (size_t at = 0; at < size; at += field_size(fields[count++]->length)) fields[count] = (field *)(list + at);
    qsort(fields, count, sizeof(const field *), compare_fields);
    for (size_t i = 0; i < count; i++) print_field(fields[i]);
    if (fflush(stdout) != 0 || ferror(stdout)) die("cannot write the counts: %s", strerror(errno));
    fprintf(stderr, "%" PRIu64 " records, %zu fields, %" PRIu64 " bad lines\n", record_count, count, bad_count);
    free(fields);
    free(list);
}

int main(int argc, char **argv) {
    const struct option options[] = {
        {"FILE", "one JSON object on each line, or - for standard input", .text = &path},
        {"--heap", "MiB of device memory for long records and for names", .number = &heap_mebibytes, .most = 1 << 16},
        {"--names", "room for this many different names", .number = &most_names, .most = 1 << 28},
        {0}};
    read_options(argc, argv,
                 "Counts the records that have each top-level field. Blank lines are skipped.\n"
                 "A bad line is reported as FILE:LINE:BYTE, is not counted, and makes the exit status 1.",
                 options);
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) die("cannot open %s: %s", path, strerror(errno));

    context = open_device(&(gpu_context_desc){.heap_size = (size_t)heap_mebibytes << 20}, fields_image(), &module);
    CHECK(GPU_BUFFER_ALLOC(context, uint64_t, GPU_CONCURRENT_MAP_WORDS(2 * most_names), &table));
    CHECK(GPU_BUFFER_ALLOC(context, uint64_t, 1, &total_size));
    CHECK(gpu_buffer_zero(table));
    CHECK(gpu_buffer_zero(total_size));

    count_file(file);
    print_fields();
    gpu_context_close(context);
    fclose(file);
    return bad_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
