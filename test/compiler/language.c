// What the whole programs cannot show of arrays of variable length and of jumps: their failures, and their options.
#include "test/compiler/compiler.h"

static const struct {
    const char *option, *body, *report;
} failures[] = {
    {"-O2", "volatile char a[n << 20]; a[0] = 1;", "k.c:2: stack overflow"},
    {"-O0", "volatile long a[-n]; a[0] = 1;", "k.c:2: stack overflow"},
    {"-O2", "for (;;) *(volatile char *)__builtin_alloca(n) = 1;", "k.c:2: stack overflow"},
    {"-O2", "void *to[] = {&&a, &&b, &n, &n}; goto *to[n]; a: puts(\"a\"); b:;", "a computed goto to no label"},
    {"-O2", "static jmp_buf never_set; longjmp(never_set, n);", "longjmp to a function that has returned"},
    {"--checked", "int a[n], *volatile p = a; p[2] = 1; p[n] = 1;", "past the end of an array of variable length"},
    {"--checked", "int *volatile p; { int a[n]; p = a; *p = 1; } *p = 2;", "k.c:2: invalid access"},
    {"--checked", "int a[n]; a[n] = 1;", "k.c:2: "},
};

START_TEST(a_failure_is_reported) {
    write_text_file("k.c", "#include <setjmp.h>\n" PRELUDE "int n = 3;\nint main(void) { BODY }\n");
    char body[256] = "-DBODY=";
    strncat(body, failures[_i].body, sizeof body - strlen(body) - 1);
    assert_refused(RUN(CGPU, "run", "--backend", "cpu", failures[_i].option, body, "k.c"), failures[_i].report);
}

START_TEST(a_source_with_such_arrays_keeps_its_warnings_and_its_depfile) {
    write_text_file("k.h", "static inline int last(int n, int a[n]) { return a[n - 1]; }\n");
    write_text_file("k.c",
                    "#include \"k.h\"\nint n = 2;\nint main(void) { int a[n]; a[1] = 0; n == 1; return last(n, a); }");
    struct outcome outcome = RUN(CGPU_CC, "-c", "-g", "-Wall", "-MMD", "k.c");
    ck_assert_str_eq(outcome.errors, "k.c:3:40: warning: equality comparison result unused [-Wunused-comparison]\n");
    ck_assert_str_eq(read_whole_file("k.d", NULL), "k.o: k.c k.h\n");
    RUN_ON_TWIN("-g", "--checked", "k.o");
    assert_refused(RUN(CGPU_CC, "-c", "-Wall", "-Werror", "k.c"), "error: equality comparison");
}

START_TEST(an_alloca_of_a_constant_size_stays_in_its_loop) {
    write_text_file("k.c", PRELUDE "GPU_KERNEL void k(void **p, int n) { while (n--) p[n] = __builtin_alloca(16); }");
    assert_contains(COMPILE("--emit=ptx", "k.c", "-o", "-"), "alloca.u64");
}

START_TEST(unaligned_accesses_are_an_option) {
    write_text_file("k.c", PRELUDE "_Alignas(8) char bytes[24]; void *odd = bytes + 1;\n"
                                   "int main(void) { *(long *)odd = 0x6f6c6c6568; puts(bytes + 1); }");
    assert_refused(RUN(CGPU, "run", "--backend", "cpu", "--checked", "k.c"), "misaligned");
    ck_assert_str_eq(RUN_ON_TWIN("--checked", "-munaligned-access", "k.c"), "hello\n");
    write_text_file("k.c", PRELUDE "GPU_KERNEL void copy(int *to, const int *from) { *to = *from; }");
    assert_lacks(COMPILE("--emit=ptx", "k.c", "-o", "-"), "ld.global.b8");
    assert_contains(COMPILE("--emit=ptx", "-munaligned-access", "k.c", "-o", "-"), "ld.global.b8");
}

START_TEST(the_builtins_for_jumps_and_frames_work) {
    write_text_file("k.c", PRELUDE "void *buffer[5]; int n = 3;\n"
                                   "static void fall(int i) { if (!i) __builtin_longjmp(buffer, 1); fall(i - 1); }\n"
                                   "int main(void) { char *text = __builtin_alloca(n); text[0] = 'a', text[1] = 0;\n"
                                   "if (__builtin_setjmp(buffer)) puts(text); else fall(n); exit(0); }");
    ck_assert_str_eq(RUN_ON_TWIN("k.c"), "a\n");
    write_text_file("k.c", PRELUDE "GPU_KERNEL void k(void **p) {\n"
                                   "p[0] = __builtin_return_address(0), p[1] = __builtin_frame_address(0); }");
    COMPILE("--target=cuda,vulkan", "--cuda-arch=sm_75", "k.c", "-o", "k.gpu");
}

void add_language_tests(TCase *tests) {
    tcase_add_test(tests, the_builtins_for_jumps_and_frames_work);
    tcase_add_loop_test(tests, a_failure_is_reported, 0, sizeof failures / sizeof *failures);
    tcase_add_test(tests, a_source_with_such_arrays_keeps_its_warnings_and_its_depfile);
    tcase_add_test(tests, an_alloca_of_a_constant_size_stays_in_its_loop);
    tcase_add_test(tests, unaligned_accesses_are_an_option);
}
