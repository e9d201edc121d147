// Sources as people save and write them, run on the twin.
#include "test/compiler/compiler.h"

#include <sys/stat.h>
#include <unistd.h>

#define GREETING "#include <stdio.h>\nint main(void) { printf(\"%s %d\\n\", \"hi\", __LINE__); }\n"

static const struct {
    const char *path, *text, *output;
} programs[] = {
    {"crlf.c",
     "#include <stdio.h>\r\n#define TWO \\\r\n 2\r\nint main(void) {\r\n printf(\"%d %d\\n\", TWO, __LINE__); }\r\n",
     "2 5\n"},
    {"bom.c", "\xef\xbb\xbf" GREETING, "hi 2\n"},
    {"unended.c", "#include <stdio.h>\nint main(void) { puts(\"x\"); } // no newline", "x\n"},
    {"utf8.c",
     "#include <stdio.h>\nint \xc3\xa9t\xc3\xa9 = 3; // \xe2\x98\x83\nint main(void) { printf(\"\xe2\x98\x83 "
     "\\\"%d\\\\\", \xc3\xa9t\xc3\xa9); }",
     "\xe2\x98\x83 \"3\\"},
    {"latin1.c", "// caf\xe9\n" GREETING, "hi 3\n"},
    {"a folder/it's \"quoted\" $(touch ran); &.c", GREETING, "hi 2\n"},
    {"a folder/3d-\xe6\xb3\xa2.v2.c", GREETING, "hi 2\n"},
    {"inline.c", "#include <stdio.h>\ninline int one(void) { return 1; }\nint main(void) { printf(\"%d\", one()); }",
     "1"},
    {"linux.c",
     "#include <inttypes.h>\n#include <stdio.h>\n"
     "int main(void) { uint64_t n = UINT64_MAX; size_t *p = &n; printf(\"%lx %\" PRIx64, n, *p >> 60 | UINT64_C(16)); "
     "}",
     "ffffffffffffffff 1f"},
    {"fast.c",
     "#include <inttypes.h>\n#include <stdio.h>\n"
     "int main(void) { uint_fast16_t n = UINT_FAST32_MAX; printf(\"%\" PRIxFAST16 \" %zu\", n, sizeof(int_fast32_t)); "
     "}",
     "ffffffffffffffff 8"},
    {"lengths.c",
     "#include <stdio.h>\n#pragma clang diagnostic ignored \"-Wformat\"\n"
     "#define ALL \"%w8d %w16u %w32x %w64d %wf8u %wf16x %qd %Zu %C%S|\", 255, -1, -1, -5L, 257, 1L << 32, -6LL, 7L, "
     "65, L\"b\"\n"
     "int main(void) { char text[99]; printf(ALL); snprintf(text, sizeof text, ALL); puts(text); }",
     "-1 65535 ffffffff -5 1 100000000 -6 7 Ab|-1 65535 ffffffff -5 1 100000000 -6 7 Ab|\n"},
    {"headers.c",
     "#include <endian.h>\n#include <malloc.h>\n#include <memory.h>\n#include <stdio.h>\n#include <tgmath.h>\n"
     "#include <wchar.h>\n"
     "int main(void) { printf(\"%x %lx %zu %lc\", htobe16(0x1234), le64toh(5), sizeof sqrt(2.0f), (wint_t)L'w'); }",
     "3412 5 4 w"},
    {"bits.c",
     "#include <stdbit.h>\n#include <stdio.h>\n"
     "#define SHOW(x) printf(\"%u %u %u %u,%u %u %u %u,%u %u %d %u,%lx %lx|\", stdc_leading_zeros(x), "
     "stdc_leading_ones(x), stdc_trailing_zeros(x), stdc_trailing_ones(x), stdc_first_leading_zero(x), "
     "stdc_first_leading_one(x), stdc_first_trailing_zero(x), stdc_first_trailing_one(x), stdc_count_zeros(x), "
     "stdc_count_ones(x), stdc_has_single_bit(x), stdc_bit_width(x), 0ul + stdc_bit_floor(x), 0ul + stdc_bit_ceil(x))\n"
     "int main(void) { SHOW((unsigned char)0xc7); SHOW(0u); SHOW(1ul << 40); SHOW((unsigned short)12); }",
     "0 2 0 3,3 1 4 1,3 5 0 8,80 0|32 0 32 0,1 0 1 0,32 0 0 0,0 1|"
     "23 0 40 0,1 24 1 41,63 1 1 41,10000000000 10000000000|12 0 2 0,1 13 1 3,14 2 0 4,8 10|"},
    {"own_heap.c",
     "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nchar pool[64];\nsize_t used;\n"
     "void *malloc(size_t size) { return pool + (used += size) - size; }\n"
     "int main(void) { char *copy = strdup(\"abc\"); printf(\"%s %s %zu\", copy, pool, used); }",
     "abc abc 4"},
    {"own_math.c",
     "#define cospif(x) 5\n#include <math.h>\n#include <stdio.h>\n"
     "static float rsqrtf(float x) { return x; }\nint rsqrt(int x) { return -x; }\nenum { cospi = 3 };\n"
     "typedef int sinpil;\nstatic sinpil sinpif = 4;\n"
     "int main(void) { int rsqrtl = 6; printf(\"%g %d %d %d %d %d %g\", rsqrtf(4), rsqrt(2), cospi, sinpif, cospif(0), "
     "rsqrtl, sinpi(1.5)); }",
     "4 -2 3 4 5 6 -1"},
    {"argv.c", "#include <stdio.h>\nint main(int n, char **v) { printf(\"%d %s %d\", n, v[0], !v[1]); }", "1 main 1"},
    {"alias.c",
     "#include <stdio.h>\nint a(void) { return 4; }\nint b(void) __attribute__((alias(\"a\")));\n"
     "__attribute__((weak)) int c(void);\nint main(void) { printf(\"%d %d\", b(), !c); }",
     "4 1"},
    {"lenient.c",
     "#include <stdio.h>\n#pragma clang diagnostic ignored \"-Wformat\"\n"
     "int main(void) { printf(\"%ld %s %d\", -1, \"s\", 5L); }",
     "-1 s 5"},
};

START_TEST(it_builds_and_runs) {
    ck_assert_int_eq(mkdir("a folder", S_IRWXU), 0);
    write_text_file(programs[_i].path, programs[_i].text);
    ck_assert_str_eq(RUN_ON_TWIN(programs[_i].path), programs[_i].output);
    COMPILE(ONE_IMAGE, "-g", programs[_i].path, "-o", "out.gpu");
    ck_assert_int_ne(access("ran", F_OK), 0);
}

START_TEST(a_failure_names_an_awkward_path) {
    write_text_file("it's \"a\\b\".c", "#include <assert.h>\r\nint main(void) {\r\n assert(1 > 2); }\r\n");
    assert_refused(RUN(CGPU, "run", "--backend", "cpu", "it's \"a\\b\".c"), "it's \"a\\b\".c:3: assertion failed");
}

START_TEST(an_awkward_path_stays_one_string_in_the_ptx) {
    write_text_file("a\"b\\c\xc3\xa9.c", GREETING);
    assert_contains(COMPILE("-g", "--emit=ptx", "a\"b\\c\xc3\xa9.c", "-o", "-"), "a?b?c??.c\"\n");
}

static const char *const pipelines[] = {
    "cat k.c | \"$0\" --target=cpu /dev/stdin -o k.gpu",
    "\"$0\" --target=cpu /dev/stdin -o k.gpu <k.c",
    "mkfifo piped.c; cat k.c >piped.c & \"$0\" --target=cpu piped.c -o k.gpu",
};

START_TEST(a_piped_source_keeps_its_kernels) {
    write_text_file("k.c", PRELUDE "GPU_KERNEL void k(void) { printf(\"%d\", __LINE__); }\nint main(void) {}\n");
    quiet_output(RUN("/bin/sh", "-c", pipelines[_i], CGPU_CC));
    ck_assert_str_eq(RUN_ON_TWIN("--kernel", "k", "k.gpu"), "1");
}

static const char *const interrupts[] = {"TERM", "HUP", "KILL"};

/// The compiler has made its folder once it has read the first pipe, and then waits for the second.
START_TEST(an_interrupt_leaves_no_temporary_folder) {
    const char *script = "mkdir tmp; mkfifo a.c b.c; { TMPDIR=tmp \"$0\" a.c b.c & echo >a.c; exec 3>b.c; "
                         "ls tmp; kill -$1 $!; wait; } 2>/dev/null | cut -c -7; ls tmp";
    ck_assert_str_eq(RUN("/bin/sh", "-c", script, CGPU_CC, interrupts[_i]).output, "cgpu-cc\n");
}

static const struct {
    const char *statement, *report;
} warp_helpers[] = {
    {"-DSTATEMENT=odd ? sum(1) : sum(2)",
     "k.c:1: divergence: the lanes of a warp reach this warp call through different "
     "calls, and this one through k.c:4"},
    {"-DSTATEMENT=odd ? relay(1) : 1 + relay(2)", "and this one through k.c:2"},
    {"-DSTATEMENT=odd ? pointer(1) : sum(2)", "k.c:1: divergence"},
    {"-DSTATEMENT=sum(odd) + relay(1) + pointer(2)", NULL},
    {"-DSTATEMENT=(odd && relay(0)) + relay(1)", NULL},
    {"-DSTATEMENT=gpu_warp_id() ? sum(1) : relay(2)", NULL},
};

START_TEST(a_checked_build_finds_a_warp_call_reached_two_ways) {
    write_text_file("k.c", PRELUDE "int sum(int x) { return gpu_warp_reduce_sum(x); }\n"
                                   "int relay(int x) { return x ? sum(x) : 0; }\nint (*pointer)(int) = sum, out;\n"
                                   "GPU_KERNEL void k(void) { int odd = gpu_lane_id() & 1; out = STATEMENT; }\n");
    struct outcome outcome = RUN(CGPU, "run", "--backend", "cpu", "--checked", "--kernel", "k", "--block", "64",
                                 warp_helpers[_i].statement, "k.c");
    if (warp_helpers[_i].report)
        assert_refused(outcome, warp_helpers[_i].report);
    else
        quiet_output(outcome);
}

START_TEST(a_successful_exit_hides_no_other) {
    write_text_file("k.c", PRELUDE "GPU_KERNEL void k(void) { exit(gpu_thread_idx(GPU_X) == 63 ? 3 : 0); }\n");
    ck_assert_int_eq(RUN(CGPU, "run", "--backend", "cpu", "--kernel", "k", "--block", "64", "k.c").status, 3);
}

START_TEST(main_gives_its_status) {
    write_text_file("k.c", "int main(void) { return 7; }\n");
    ck_assert_int_eq(RUN(CGPU, "run", "--backend", "cpu", "k.c").status, 7);
}

static const struct {
    const char *statement, *message;
} signals[] = {
    {"return one / (one - 1);", "k.c:2: division by zero"},
    {"return (-2147483647 - one) % -one;", "k.c:2: signed overflow"},
    {"int __attribute__((vector_size(8))) v = {one, one - 1}; return (v / v)[1];", "k.c:2: division by zero"},
    {"__builtin_trap();", "k.c:2: aborted"},
};

START_TEST(what_would_be_a_signal_is_reported) {
    write_text_file("k.c", "volatile int one = 1;\nint main(void) { STATEMENT }\n");
    char option[128] = "-DSTATEMENT=";
    strncat(option, signals[_i].statement, sizeof option - strlen(option) - 1);
    assert_refused(RUN(CGPU, "run", "--backend", "cpu", option, "k.c"), signals[_i].message);
}

static const char *const null_accesses[] = {
    "-DSTATEMENT=function()",
    "-DSTATEMENT=copy = *row",
    "-DSTATEMENT=*row = copy",
    "-DSTATEMENT=gpu_atomic_add(cell + 2, 1)",
    "-DSTATEMENT=gpu_atomic_store(cell, 1)",
    "-DSTATEMENT=memset(cell, 0, none + 1)",
};

START_TEST(a_checked_build_finds_each_use_of_null) {
    write_text_file("k.c", "#include <string.h>\n" PRELUDE
                           "void (*function)(void); struct { int cells[9]; } *row, copy; int *cell; size_t none;\n"
                           "int main(void) { memcpy(cell, row, none);\n STATEMENT; }\n");
    assert_refused(RUN(CGPU, "run", "--backend", "cpu", "--checked", null_accesses[_i], "k.c"), "k.c:3: null pointer");
}

static const char *const misaligned_accesses[] = {
    "-DACCESS=*(int *)(bytes + 1)",
    "-DACCESS=*(volatile int *)(bytes + 2)",
    "-DACCESS=__atomic_fetch_add((int *)(bytes + 2), 1, 0)",
    "-DACCESS=*(long *)(array + at)",
    "-DACCESS=((short *)&array[at])[1] = 1",
};

START_TEST(a_checked_build_finds_a_misaligned_access) {
    write_text_file("k.c", "int cells[4]; char *bytes = (char *)cells, array[32]; int at = 1;\n"
                           "struct __attribute__((packed)) { char tag; int value; } packed;\n"
                           "int main(void) { packed.value = *(int *)(bytes + 4);\n"
                           "    return ACCESS; }\n");
    assert_refused(RUN(CGPU, "run", "--backend", "cpu", "--checked", misaligned_accesses[_i], "k.c"),
                   "k.c:4: misaligned pointer");
}

START_TEST(a_checked_build_allows_what_is_meant_to_be_unaligned) {
    write_text_file("k.c", "typedef long loose __attribute__((aligned(1)));\n"
                           "struct __attribute__((packed)) record { char tag; long value; };\n"
                           "char odd[3], array[32]; int at = 8;\n"
                           "int main(void) { char local[17] = {0};\n"
                           "    long sum = *(long *)(local + at) + *(loose *)(array + 1) + odd[at - 8];\n"
                           "    sum += *(long *)(array + at) + ((struct record *)(array + at))->value;\n"
                           "    sum += *(long *)(local + at);\n"
                           "    return (int)(sum + *(long *)(array + at)); }\n");
    quiet_output(RUN(CGPU, "run", "--backend", "cpu", "--checked", "k.c"));
}

static const struct {
    const char *scan, *report; ///< No report for one that fits.
} scans[] = {
    {"-DSCAN=sscanf(\"1 abc\", \"%d %s%n\", &number, word, &number) != 2", NULL},
    {"-DSCAN=sscanf(\"abcdef x\", \"%*2c%3s%d%d\", word, &number, NULL) != 1", NULL},
    {"-DSCAN=through_list(\"7 abc\", \"%d %[a-z]\", &number, word) != 2", NULL},
    {"-DSCAN=sscanf(\"1 abcd\", \"%*d %s\", word)", "k.c:6: invalid access: a write of 5 bytes"},
    {"-DSCAN=sscanf(\"1 2\", \"%d %lf\", &number, &number)", "k.c:6: invalid access: a write of 8 bytes"},
    {"-DSCAN=fscanf(fmemopen(\"abcdef\", 6, \"r\"), \"%5c\", word)", "k.c:6: invalid access: a write of 5 bytes"},
    {"-DSCAN=through_list(\"7 abcd\", \"%d %s\", &number, word)", "k.c:4: invalid access: a write of 5 bytes"},
};

START_TEST(a_checked_build_finds_what_scanf_would_overrun) {
    write_text_file("k.c", "#include <stdarg.h>\n#include <stdio.h>\n"
                           "int through_list(const char *text, const char *format, ...) { va_list list;\n"
                           "    va_start(list, format); return vsscanf(text, format, list); }\n"
                           "int main(void) { char word[4]; int number;\n"
                           "    return SCAN; }\n");
    struct outcome outcome = RUN(CGPU, "run", "--backend", "cpu", "--checked", "-Wno-format", scans[_i].scan, "k.c");
    if (scans[_i].report)
        assert_refused(outcome, scans[_i].report);
    else
        quiet_output(outcome);
}

START_TEST(structs_of_one_shape_cross_between_sources) {
    const char *types = "struct a { int *p; long n; } a(void);\nstruct b { char *p; long n; } b(void);\n";
    write_text_file("types.h", types);
    write_text_file("use.c", "#include \"types.h\"\nint main(void) { return a().n + b().n; }\n");
    write_text_file("a.c", "#include \"types.h\"\nstruct a a(void) { return (struct a){0, 1}; }\n");
    write_text_file("b.c", "#include \"types.h\"\nstruct b b(void) { return (struct b){0, -1}; }\n");
    RUN_ON_TWIN("use.c", "a.c", "b.c");
    COMPILE("--target=vulkan", "use.c", "a.c", "b.c", "-o", "out.gpu");
    COMPILE("--target=vulkan", "a.c", "b.c", "use.c", "-o", "out.gpu");
}

void add_source_tests(TCase *tests) {
    tcase_add_test(tests, structs_of_one_shape_cross_between_sources);
    tcase_add_loop_test(tests, it_builds_and_runs, 0, sizeof programs / sizeof *programs);
    tcase_add_test(tests, a_failure_names_an_awkward_path);
    tcase_add_loop_test(tests, a_checked_build_finds_each_use_of_null, 0, sizeof null_accesses / sizeof *null_accesses);
    tcase_add_loop_test(tests, a_checked_build_finds_a_misaligned_access, 0,
                        sizeof misaligned_accesses / sizeof *misaligned_accesses);
    tcase_add_test(tests, a_checked_build_allows_what_is_meant_to_be_unaligned);
    tcase_add_loop_test(tests, a_checked_build_finds_what_scanf_would_overrun, 0, sizeof scans / sizeof *scans);
    tcase_add_test(tests, an_awkward_path_stays_one_string_in_the_ptx);
    tcase_add_loop_test(tests, a_piped_source_keeps_its_kernels, 0, sizeof pipelines / sizeof *pipelines);
    tcase_add_loop_test(tests, an_interrupt_leaves_no_temporary_folder, 0, sizeof interrupts / sizeof *interrupts);
    tcase_add_loop_test(tests, a_checked_build_finds_a_warp_call_reached_two_ways, 0,
                        sizeof warp_helpers / sizeof *warp_helpers);
    tcase_add_test(tests, a_successful_exit_hides_no_other);
    tcase_add_test(tests, main_gives_its_status);
    tcase_add_loop_test(tests, what_would_be_a_signal_is_reported, 0, sizeof signals / sizeof *signals);
}
