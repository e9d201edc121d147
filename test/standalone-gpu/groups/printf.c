#include "kernels/printf.h"
#include "run.h"

enum { LINE_SIZE = 256 };

static const char string_format[] = "%u [%s] [%6s] [%-7.3s]\n";

static void check_values(uint32_t count) {
    struct values *values = HOST(struct values, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (struct values){.bits = any_bits()};
        values[i].real = (float)any_between(-1e5, 1e5);
        for (uint32_t length = any_below(WORD_SIZE); length--;) values[i].word[length] = (char)('a' + any_below(26));
    }
    LAUNCH(print_values, gpu_launch_linear(count, 128), UPLOAD(values, count),
           UPLOAD(string_format, sizeof string_format));
    uint32_t *lines_seen = HOST(uint32_t, count);
    char wanted[LINE_SIZE];
    for (const char *line = take_text(GPU_STDOUT), *end; (end = strchr(line, '\n')); line = end + 1) {
        uint32_t thread = (uint32_t)strtoul(line, NULL, 10) % count, place = lines_seen[thread]++;
        if (place == 0) snprintf(wanted, LINE_SIZE, INTEGER_LINE(thread, &values[thread]));
        if (place == 1) snprintf(wanted, LINE_SIZE, REAL_LINE(thread, &values[thread]));
        if (place >= 2) snprintf(wanted, LINE_SIZE, string_format, STRING_ARGUMENTS(thread, &values[thread]));
        EXPECT(strncmp(line, wanted, strlen(wanted)) == 0, "'%.*s', not %s", (int)(end - line), line, wanted);
    }
    for (size_t i = 0; i < count; i++) EXPECT_EQUAL(i, lines_seen[i], LINES_PER_THREAD);
    snprintf(wanted, LINE_SIZE, "%u threads\n", count);
    const char *errors = take_text(GPU_STDERR);
    EXPECT(strcmp(errors, wanted) == 0, "stderr has '%s'", errors);
}

/// Returns how many lines were dropped. Each of the others must be there, whole and once.
static uint32_t check_flood(uint32_t blocks, uint32_t threads) {
    gpu_context_usage before, after;
    gpu_buffer *output = ZEROS(uint32_t, 1);
    MUST(gpu_context_get_usage(run.context, &before));
    LAUNCH(flood, blocks_of(blocks, threads), output);
    MUST(gpu_context_get_usage(run.context, &after));
    uint32_t dropped = *(uint32_t *)download(output), printed = 0;
    bool *seen = HOST(bool, blocks *threads);
    for (char *line = take_text(GPU_STDOUT), wanted[LINE_SIZE]; *line; line += strlen(wanted), printed++) {
        size_t thread = strtoul(line + strcspn(line, " "), NULL, 10) % (blocks * threads);
        snprintf(wanted, LINE_SIZE, "line %08zu\n", thread);
        bool is_whole = strncmp(line, wanted, strlen(wanted)) == 0;
        EXPECT(is_whole && !seen[thread], "'%.20s' is damaged or repeated", line);
        if (!is_whole) break;
        seen[thread] = true;
    }
    EXPECT_EQUAL(0, printed + dropped, blocks * threads);
    EXPECT_EQUAL(0, after.prints_dropped - before.prints_dropped, dropped);
    EXPECT_EQUAL(0, *take_text(GPU_STDERR) != '\0', dropped > 0);
    return dropped;
}

void test_printf(void) {
    enum { SMALL_BUFFER = 4096 };
    check_values(scaled(1031, 67));
    size_t usual_size;
    uint32_t blocks = scaled(41, 5);
    MUST(gpu_context_get_limit(run.context, GPU_LIMIT_PRINT_BUFFER_SIZE, &usual_size));
    MUST(gpu_context_set_limit(run.context, GPU_LIMIT_PRINT_BUFFER_SIZE, SMALL_BUFFER));
    EXPECT(check_flood(blocks, 100) > 0, "a buffer of %d bytes held every line", SMALL_BUFFER);
    MUST(gpu_context_set_limit(run.context, GPU_LIMIT_PRINT_BUFFER_SIZE, usual_size));
    EXPECT_EQUAL(0, check_flood(blocks, 100), 0);
}
