// What many calls cost on Vulkan, counted in the image. test/programs/cases/many_calls runs such code.
#include "test/support/process.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/// Each function calls the one before it and the one at half its number, and a tenth of them call through a table.
static void write_program(int count) {
    FILE *file = fopen("k.c", "w");
    ck_assert(file);
    fputs("#include <gpu.h>\nunsigned g[64];\nextern unsigned (*const table[])(unsigned);\n"
          "static unsigned f0(unsigned x) { return g[x % 64]++; }\n",
          file);
    for (int i = 1; i < count; i++) {
        fprintf(file, "static unsigned f%d(unsigned x) { unsigned y = g[x %% 64] * %d;", i, 2 * i + 1);
        if (i % 10 == 0) fprintf(file, " if (y %% 3) y += table[x %% %d](y);", count);
        fprintf(file, " if (y & 8) y ^= f%d(x + y); return x ? f%d(y) + x : y; }\n", i / 2, i - 1);
    }
    fputs("unsigned (*const table[])(unsigned) = {", file);
    for (int i = 0; i < count; i++) fprintf(file, "f%d, ", i);
    fprintf(file, "};\nGPU_KERNEL void k(unsigned *p) { *p = f%d(*p); }\n", count - 1);
    ck_assert_int_eq(fclose(file), 0);
}

struct image {
    size_t size, blocks;
    bool is_interpreted;
};

static struct image build(const char *option) {
    struct outcome outcome = RUN(CGPU_CC, "--target=vulkan", option, "k.c", "-o", "k.spv");
    ck_assert_msg(outcome.status == 0, "%.1000s", outcome.errors);
    outcome = RUN(SPIRV_VAL, "--target-env", "vulkan1.2", "k.spv");
    ck_assert_msg(outcome.status == 0, "%.1000s", outcome.errors);
    struct image image = {.is_interpreted = strstr(RUN(CGPU, "inspect", "k.spv").output, "slow: interpreted") != NULL};
    read_whole_file("k.spv", &image.size);
    for (const char *at = RUN(SPIRV_DIS, "--raw-id", "k.spv").output; (at = strstr(at, "OpLabel")); at++)
        image.blocks++;
    return image;
}

START_TEST(compiled_code_grows_with_the_source) {
    write_program(40);
    struct image small = build("--interpret=large");
    ck_assert(!small.is_interpreted);
    write_program(160);
    ck_assert_uint_le(build("--interpret=never").size, 6 * small.size);
}

START_TEST(a_large_kernel_gives_the_driver_no_more_than_a_small_one) {
    write_program(40);
    struct image small = build("--interpret=always");
    write_program(400);
    struct image large = build("--interpret=large");
    ck_assert(small.is_interpreted && large.is_interpreted);
    ck_assert_uint_le(large.blocks, 3 * small.blocks / 2);
    ck_assert_uint_le(large.size, 15 * small.size);
}

START_TEST(interpreting_can_be_ruled_out) {
    write_program(400);
    ck_assert_int_eq(RUN(CGPU_CC, "--target=vulkan", "--interpret=never", "k.c", "-o", "k.spv").status, 0);
    assert_lacks(RUN(CGPU, "inspect", "k.spv").output, "interpreted");
    assert_contains(RUN(CGPU_CC, "--interpret=yes", "k.c").errors,
                    "--interpret takes large, always or never, not 'yes'");
}

START_TEST(a_third_malloc_carries_few_values_around_the_dispatch_loop) {
    FILE *file = fopen("k.c", "w");
    ck_assert(file);
    fputs("#include <gpu.h>\n#include <stdlib.h>\n"
          "GPU_KERNEL void k(void **p, unsigned n) { p[0] = malloc(n), p[1] = malloc(n + 1), p[2] = malloc(n + 2); }\n",
          file);
    ck_assert_int_eq(fclose(file), 0);
    const char *code = RUN(CGPU_CC, "--target=vulkan", "--print-after=inline_calls", "k.c", "-o", "k.spv").errors;
    // A real call within malloc's loops would carry their state too.
    const char *callee = strstr(code, "define internal");
    ck_assert(callee);
    assert_contains(callee, "@malloc(");
    assert_lacks(callee + 1, "define internal");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_test(tests, compiled_code_grows_with_the_source);
    tcase_add_test(tests, a_large_kernel_gives_the_driver_no_more_than_a_small_one);
    tcase_add_test(tests, interpreting_can_be_ruled_out);
    tcase_add_test(tests, a_third_malloc_carries_few_values_around_the_dispatch_loop);
}
