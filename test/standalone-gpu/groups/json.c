#include "kernels/json.h"
#include "run.h"

// Each writer returns the end of its text, and notes in `wanted` what it wrote.

static char *write_flat(char *text, struct fields *wanted) {
    uint32_t number = any_below(1000);
    wanted->id = (int64_t)any_bits();
    wanted->score = (float)any_between(-1e6, 1e6);
    wanted->active = any_below(2);
    wanted->count = 4;
    sprintf(wanted->name, "n%u\t\"\xc3\xa9\xf0\x9f\x98\x80\xe2\x82\xac", number);
    return text + sprintf(text,
                          "{\"id\":%" PRId64 ", \"name\" : \"n%u\\t\\\"\\u00e9\\ud83d\\ude00\xe2\x82\xac\","
                          "\"score\":%.9g,\r\n\"active\":%s}",
                          wanted->id, number, wanted->score, wanted->active ? "true" : "false");
}

static char *write_array(char *text, struct fields *wanted, uint32_t count) {
    *text++ = '[';
    for (uint32_t i = 0; i < count; i++) {
        int value = (int)any_below(2000) - 1000;
        wanted->sum += value;
        text += sprintf(text, i ? ",%d" : "%d", value);
    }
    wanted->count = count;
    return text + sprintf(text, "]");
}

static char *write_nested(char *text, struct fields *wanted) {
    text = write_flat(text + sprintf(text, "{\"id\":1,\"deep\":[[{\"user\":null}],{}],\"user\":"), wanted);
    text = write_array(text + sprintf(text, ",\"values\":"), wanted, any_below(9));
    wanted->count = 4;
    return text + sprintf(text, "}");
}

static char *write_malformed(char *text, struct fields *wanted) {
    static const struct {
        const char *text;
        gpu_json_status status;
        size_t offset;
    } faults[] = {
        {"", GPU_JSON_ERROR_TRUNCATED, 0},
        {"{\"id\":1", GPU_JSON_ERROR_TRUNCATED, 7},
        {"[1,]", GPU_JSON_ERROR_SYNTAX, 3},
        {"{\"id\" 1}", GPU_JSON_ERROR_SYNTAX, 6},
        {"[01]", GPU_JSON_ERROR_SYNTAX, 2},
        {"[1}", GPU_JSON_ERROR_SYNTAX, 2},
        {"[tru]", GPU_JSON_ERROR_SYNTAX, 4},
        {"{} x", GPU_JSON_ERROR_SYNTAX, 3},
        {"\"a\\udc00\"", GPU_JSON_ERROR_ENCODING, 2},
        {"\"\xc0\x80\"", GPU_JSON_ERROR_ENCODING, 1},
    };
    uint32_t choice = any_below(COUNT_OF(faults) + 1), spaces = any_below(20);
    if (choice == COUNT_OF(faults)) {
        *wanted = (struct fields){.status = GPU_JSON_ERROR_DEPTH, .error_offset = GPU_JSON_MAX_DEPTH};
        return (char *)memset(text, '[', LONGEST_RECORD) + LONGEST_RECORD;
    }
    *wanted = (struct fields){.status = faults[choice].status, .error_offset = spaces + faults[choice].offset};
    return text + sprintf(text, "%*s%s", (int)spaces, "", faults[choice].text);
}

static char *write_record(char *text, struct fields *wanted, size_t kind) {
    if (kind == 0) return write_flat(text, wanted);
    if (kind == 1) return write_nested(text, wanted);
    if (kind == 2) return write_malformed(text, wanted);
    char *end = write_array(text, wanted, any_below(MOST_VALUES + 5));
    if (1 + wanted->count > MOST_VALUES) *wanted = (struct fields){.status = GPU_JSON_ERROR_MEMORY};
    return end;
}

void test_json(void) {
    uint32_t count = scaled(1201, 23);
    struct record *records = HOST(struct record, count);
    struct fields *wanted = HOST(struct fields, count);
    for (size_t i = 0; i < count; i++)
        records[i].length = (uint32_t)(write_record(records[i].text, &wanted[i], i % 4) - records[i].text);
    gpu_buffer *output = ZEROS(struct fields, count);
    LAUNCH(read_records, gpu_launch_linear(count, 48), UPLOAD(records, count), output);
    const struct fields *got = download(output);
    for (size_t i = 0; i < count; i++, got++, wanted++) {
        EXPECT_EQUAL(i, got->status, wanted->status);
        EXPECT_EQUAL(i, got->error_offset, wanted->error_offset);
        EXPECT_EQUAL(i, got->count, wanted->count);
        EXPECT_EQUAL(i, got->id, wanted->id);
        EXPECT_EQUAL(i, got->sum, wanted->sum);
        EXPECT_FLOAT(i, got->score, wanted->score);
        EXPECT_EQUAL(i, got->active, wanted->active);
        EXPECT(memcmp(got->name, wanted->name, NAME_SIZE) == 0, "record %zu is named %.*s", i, NAME_SIZE, got->name);
    }
}
