// The JSON parser against RFC 8259's edge cases, and against a second parser on generated and damaged texts.
#include "json_reference.h"
#include "json_samples.h"
#include "support.h"

static struct ledger ledger;

static gpu_json_status compare(const char *text, size_t length) {
    gpu_json_status status;
    const char *difference = json_difference(start_ledger(&ledger, 0), guarded_copy(0, text, length), length, &status);
    REQUIRE(!difference, "for '%.*s', with status %d, not: %s", (int)(length % 999), text, status, difference);
    REQUIRE(ledger.live_blocks == 0, "'%.*s' leaks", (int)length, text);
    return status;
}

// clang-format off
// A | marks the offset of the error, and is not part of the text.
static const char *const syntax_errors[] = {
    "0|1", "-0|1", "|+1", "|.5", "1.|e3", "-|a", "0|x1", "1e+|]", "|NaN", "-|Infinity", "|True", "nul|x", "true|x",
    "[1,|]", "[|,1]", "[1 |2]", "[1|}", "{|1:2}", "{\"a\"|}", "{\"a\":|}", "{\"a\":1,|}", "{\"a\":1|]", "{\"a\"|,1}",
    "[\"a\"|:1]", "|'a'", "\"|\n\"", "\"|\x1f\"", "\"\\|x\"", "\"\\u12|g4\"", "\"\\|U0041\"", "1 |2", "[]|]", "|\f1",
    "|/**/1", " |\xef\xbb\xbf[]", "|\xc2\xa0[]",
};
static const char *const truncations[] = {
    "|", " |", "\xef\xbb\xbf|", "-|", "1.|", "1e|", "tru|", "[|", "[1,|", "{|", "{\"a\"|", "{\"a\":|", "\"a|", "\"\\|",
    "\"\\u12|", "\"\\ud800|", "\"\\ud800\\|", "\"\xe2\x82|",
};
static const char *const encoding_errors[] = {
    "\"|\\ud800\"", "\"a|\\udc00\\ud800\"", "\"|\\ud800\\u0041\"", "\"|\\ud800\\n\"", "\"|\x80\"", "\"|\xc1\xbf\"",
    "\"|\xe0\x9f\xbf\"", "\"|\xed\xa0\x80\"", "\"|\xf0\x8f\xbf\xbf\"", "\"|\xf4\x90\x80\x80\"", "\"|\xff\"",
    "\"|\xe2\x82\"", "{\"|\xf8\x88\x80\x80\x80\":1}",
};
// clang-format on

static void require_errors(const char *const *texts, size_t count, gpu_json_status wanted) {
    for (size_t i = 0; i < count; i++) {
        char text[64];
        size_t offset = strcspn(texts[i], "|");
        size_t length = (size_t)sprintf(text, "%.*s%s", (int)offset, texts[i], texts[i] + offset + 1);
        gpu_json json;
        gpu_json_status status = gpu_json_parse(&json, start_ledger(&ledger, 100), text, length);
        ck_assert_msg(status == wanted && json.error_offset == offset, "'%s': %s at %zu", texts[i],
                      gpu_json_status_text(status), json.error_offset);
        compare(text, length);
    }
}

START_TEST(follows_the_grammar) {
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        ck_assert_int_eq(compare(scalars[i], strlen(scalars[i])), GPU_JSON_OK);
    ck_assert_int_eq(compare("\xef\xbb\xbf 1 ", 6), GPU_JSON_OK);
    ck_assert_int_eq(compare("1\0", 2), GPU_JSON_ERROR_SYNTAX);
    require_errors(syntax_errors, COUNT_OF(syntax_errors), GPU_JSON_ERROR_SYNTAX);
    require_errors(truncations, COUNT_OF(truncations), GPU_JSON_ERROR_TRUNCATED);
    require_errors(encoding_errors, COUNT_OF(encoding_errors), GPU_JSON_ERROR_ENCODING);
}
END_TEST

START_TEST(agrees_with_a_second_parser) {
    static char text[1 << 16];
    static const char likely[] = "{}[]\",:\\u0-.eEd ";
    uint64_t seed = 1;
    size_t counts[GPU_JSON_ERROR_MEMORY + 1] = {0};
    for (int round = 0; round < 6000; round++) {
        size_t length = (size_t)(write_value(text, &seed, 4) - text);
        REQUIRE(compare(text, length) == GPU_JSON_OK, "'%.*s' is refused", (int)length, text);
        counts[compare(text, random_below(&seed, length))]++;
        for (int change = 0; change < 6; change++) {
            char *place = text + random_below(&seed, length), before = *place;
            *place = (char)(change % 2 ? (uint8_t)likely[random_below(&seed, sizeof likely)] : random_next(&seed));
            counts[compare(text, length)]++;
            *place = before;
        }
    }
    for (int status = GPU_JSON_OK; status <= GPU_JSON_ERROR_ENCODING; status++) ck_assert_uint_gt(counts[status], 1000);
}
END_TEST

START_TEST(nests_to_the_limit) {
    uint64_t seed = 1;
    for (int depth = 1; depth <= GPU_JSON_MAX_DEPTH + 2; depth++) {
        char text[8 * GPU_JSON_MAX_DEPTH], closers[GPU_JSON_MAX_DEPTH + 2], *end = text;
        for (int i = 0; i < depth; i++) {
            closers[i] = random_below(&seed, 2) ? '}' : ']';
            end = stpcpy(end, closers[i] == '}' ? "{\"a\":" : "[");
        }
        *end++ = '1';
        for (int i = depth; i--;) *end++ = closers[i];
        ck_assert_int_eq(compare(text, (size_t)(end - text)),
                         depth > GPU_JSON_MAX_DEPTH ? GPU_JSON_ERROR_DEPTH : GPU_JSON_OK);
    }
}
END_TEST

START_TEST(reads_fields) {
    static const char text[] = "{\"a\":1, \"ab\":[true,{\"x\":2.5}], \"\\u0061\":3, \"\":\"s\"}";
    gpu_json json;
    int64_t integer = 0;
    double real = 0;
    ck_assert_int_eq(gpu_json_parse(&json, start_ledger(&ledger, 0), text, strlen(text)), GPU_JSON_OK);
    const gpu_json_value *x = gpu_json_field(gpu_json_element(gpu_json_field(json.root, "ab"), 1), "x");
    ck_assert(gpu_json_get_int64(gpu_json_field(json.root, "a"), &integer) && gpu_json_get_double(x, &real));
    ck_assert(!gpu_json_get_int64(x, &integer) && !gpu_json_get_double(gpu_json_field(json.root, ""), &real));
    ck_assert(integer == 3 && real == 2.5);
    ck_assert(!gpu_json_field(json.root, "x") && !gpu_json_field(json.root, "abc") && !gpu_json_field(x, "x"));
    ck_assert(!gpu_json_string_equals(gpu_json_field(json.root, ""), "s\""));
    ck_assert_int_eq(gpu_json_type_of(gpu_json_field(gpu_json_element(NULL, 0), "a")), GPU_JSON_ABSENT);
    gpu_json_free(&json);
    gpu_json_free(&json);
    ck_assert_uint_eq(ledger.live_blocks, 0);
}
END_TEST

START_TEST(takes_the_stated_memory) {
    static const char text[] = "{\"a\":[1,2]}";
    uint64_t memory[5 * GPU_JSON_VALUE_SIZE / sizeof(uint64_t)];
    gpu_fixed fixed;
    gpu_json json;
    gpu_fixed_init(&fixed, memory, sizeof memory - 1);
    ck_assert_int_eq(gpu_json_parse(&json, gpu_fixed_allocator(&fixed), text, strlen(text)), GPU_JSON_ERROR_MEMORY);
    ck_assert(!json.root && gpu_fixed_used(&fixed) == 0);
    gpu_fixed_init(&fixed, memory, sizeof memory);
    ck_assert_int_eq(gpu_json_parse(&json, gpu_fixed_allocator(&fixed), text, strlen(text)), GPU_JSON_OK);
    ck_assert_int_eq(gpu_json_parse(&json, gpu_fixed_allocator(&fixed), text, (size_t)GPU_JSON_MAX_LENGTH + 1),
                     GPU_JSON_ERROR_LENGTH);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, follows_the_grammar);
    tcase_add_test(tests, agrees_with_a_second_parser);
    tcase_add_test(tests, nests_to_the_limit);
    tcase_add_test(tests, reads_fields);
    tcase_add_test(tests, takes_the_stated_memory);
}
