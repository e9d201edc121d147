// The parts of the C library that depend on how a module is linked.
#include "test/compiler/compiler.h"

#include <stdio.h>

#define HOSTED_PRELUDE                                                                                        \
    "#include <alloca.h>\n#include <errno.h>\n#include <fcntl.h>\n#include <fenv.h>\n#include <inttypes.h>\n" \
    "#include <sys/mman.h>\n#include <sys/stat.h>\n"                                                          \
    "#include <pthread.h>\n#include <signal.h>\n#include <string.h>\n#include <time.h>\n#include <unistd.h>\n" PRELUDE

#define FAILS(condition) "errno = 0; assert(" #condition " && errno == ENOSYS);\n"

START_TEST(hosted_calls_fail_as_c_allows) {
    // clang-format off
    write_text_file("k.c", HOSTED_PRELUDE "int main(void) { char text[L_tmpnam]; time_t now; pthread_t thread; fenv_t modes;\n"
        "struct timespec span = {0}; struct tm day = {0}; struct stat file;\n"
        FAILS(!fopen("a", "r")) FAILS(!freopen("a", "r", stdout)) FAILS(!fdopen(1, "w")) FAILS(!tmpfile())
        FAILS(!tmpnam(text)) FAILS(remove("a") == -1) FAILS(rename("a", "b") == -1) FAILS(creat("a", 0) == -1)
        FAILS(open("a", O_CREAT, 0600) == -1) FAILS(fcntl(0, F_GETFL) == -1) FAILS(read(0, text, 1) == -1)
        FAILS(write(1, "", 1) == -1) FAILS(lseek(0, 0, SEEK_SET) == -1) FAILS(close(0) == -1) FAILS(!getenv("HOME"))
        FAILS(system("ls") == -1) FAILS(!system(0)) FAILS(atexit(abort)) FAILS(fork() == -1) FAILS(raise(SIGINT))
        FAILS(signal(SIGINT, SIG_IGN) == SIG_ERR) FAILS(time(&now) == -1 && now == -1) FAILS(clock() == -1)
        FAILS(clock_gettime(0, &span) == -1) FAILS(!timespec_get(&span, TIME_UTC)) FAILS(nanosleep(&span, 0) == -1)
        FAILS(sleep(3) == 3) FAILS(usleep(1) == -1) FAILS(mktime(&day) == -1) FAILS(!gmtime(&now))
        FAILS(unlink("a") == -1) FAILS(access("a", R_OK) == -1) FAILS(ftruncate(1, 0) == -1) FAILS(!isatty(1))
        FAILS(stat("a", &file) == -1) FAILS(fstat(0, &file) == -1) FAILS(mkdir("a", S_IRWXU) == -1)
        FAILS(chmod("a", 0) == -1) FAILS(mmap(0, 1, PROT_READ, MAP_ANON, -1, 0) == MAP_FAILED)
        FAILS(munmap(text, 1) == -1) FAILS(mprotect(text, 1, PROT_NONE) == -1)
        FAILS(!localtime(&now)) FAILS(!strftime(text, 9, "%Y", &day))
        "assert(pthread_create(&thread, 0, 0, 0) == ENOSYS && pthread_self() == 1 && difftime(2, 5) == -3);\n"
        "assert(!fegetenv(&modes) && !fesetenv(&modes) && !fesetround(fegetround()) && fesetround(1));\n"
        "int first = printf(\"%5d|%s|\", 7, \"ab\"); printf(\"%d|\", first); return fprintf(stdout, \"%.1f\", 0.25) != 3; }");
    // clang-format on
    ck_assert_str_eq(RUN_ON_TWIN("-fhosted", "k.c"), "    7|ab|9|0.2");
}

START_TEST(printf_returns_zero_unless_hosted) {
    write_text_file("k.c", PRELUDE "int main(void) { volatile char *format = \"b\"; return printf(\"a\") + "
                                   "printf((char *)format, 0); }");
    ck_assert_str_eq(RUN_ON_TWIN("k.c"), "ab");
}

START_TEST(one_build_names_every_absent_call) {
    write_text_file("k.c", HOSTED_PRELUDE
                    "extern int lost;\nint main(void) {\n fopen(\"a\", \"r\");\n time(0);\n return lost; }");
    struct outcome outcome = RUN(CGPU_CC, "--target=cpu", "k.c");
    assert_refused(outcome, "k.c:3: error: undefined symbol 'fopen'");
    assert_refused(outcome, "k.c:4: error: undefined symbol 'time'");
    assert_refused(outcome, "k.c:5: error: undefined symbol 'lost'");
}

START_TEST(only_kernels_that_use_a_part_pay_for_it) {
    write_text_file("k.c", PRELUDE "GPU_KERNEL void k(char *text, FILE *to) { fputc(atoi(text), to); }");
    const char *code = RUN(CGPU_CC, ONE_IMAGE, "-O0", "--print-after=describe_kernels", "k.c").errors;
    assert_contains(code, "@strtol(");
    for (const char *const *word = (const char *const[]){"__cgpu_errno", "thread.locals", "alloc(", "stdin", NULL};
         *word; word++)
        assert_lacks(code, *word);

    write_text_file("k.c", PRELUDE
                    "thread_local char large[999], small;\nGPU_KERNEL void none(int *p) { *p = 1; }\n"
                    "GPU_KERNEL void a(int *p) { *p = small++; }\nGPU_KERNEL void b(int *p) { *p = large[*p]++; }");
    code = RUN(CGPU_CC, ONE_IMAGE, "-std=c23", "--print-after=lower_thread_locals", "k.c").errors;
    const char *first = strstr(code, "%thread.locals = alloca [1 x i8]");
    ck_assert(first && first > strstr(code, "@a(") && strstr(first, "%thread.locals = alloca [1000 x i8]"));
}

START_TEST(streams_keep_to_their_memory) {
    write_text_file(
        "k.c", HOSTED_PRELUDE
        "int main(void) { char cells[9] = \"????????\", *text; size_t size; int64_t number; int8_t small;\n"
        "FILE *f = fmemopen(cells, 6, \"w\"); assert(fwrite(\"abcdefgh\", 2, 4, f) == 3 && ferror(f) && errno == "
        "ENOSPC);\n"
        "assert(!memcmp(cells, \"abcde\\0??\", 8) && fprintf(f, \"%d\", 1) < 0 && fgetc(f) == EOF && errno == EBADF);\n"
        "assert(fseek(f, 7, SEEK_SET) && fseek(f, -7, SEEK_END) && errno == EINVAL && !fclose(f));\n"
        "f = fmemopen(cells, 5, \"r+\"); fprintf(f, \"%d\", 12); assert(!strcmp(cells, \"12cde\"));\n"
        "rewind(f); ungetc('7', f); assert(fscanf(f, \"%\" SCNd64, &number) == 1 && number == 712 && ftell(f) == 2);\n"
        "fclose(f); f = fmemopen(NULL, 4, \"w+\"); fputs(\"1 -5\", f); rewind(f);\n"
        "assert(fscanf(f, \"%*d%\" SCNd8, &small) == 1 && small == -5 && feof(f) && !fmemopen(cells, 1, \"q\")); "
        "fclose(f);\n"
        "f = open_memstream(&text, &size); fseek(f, 500, SEEK_SET); fputc('x', f); fflush(f);\n"
        "assert(size == 501 && !text[499] && !strcmp(text + 500, \"x\"));\n"
        "fseek(f, 1L << 50, SEEK_SET); assert(fputc('y', f) == EOF && errno == ENOMEM); fclose(f); free(text);\n"
        "assert(ftell(stdout) == -1 && errno == ESPIPE && fgetc(stdout) == EOF && !ferror(stdout) && fileno(stderr) == "
        "2);\n"
        "char words[] = \"a b\"; strtok(words, \" \"); puts(strtok(NULL, \" \")); return fclose(stdout); }");
    ck_assert_str_eq(RUN_ON_TWIN("--checked", "k.c"), "b\n");
}

START_TEST(a_source_keeps_its_own_names) {
    write_text_file("k.c",
                    PRELUDE "static int y0 = 1, y1 = 2, jn = 3;\nint getline(char *line, int size) { return size; }\n"
                            "int main(void) { printf(\"%d %g\", getline(0, y0 + y1 + jn), j0(0)); }");
    ck_assert_str_eq(RUN_ON_TWIN("k.c"), "6 1");
}

void add_hosted_tests(TCase *tests) {
    tcase_add_test(tests, hosted_calls_fail_as_c_allows);
    tcase_add_test(tests, printf_returns_zero_unless_hosted);
    tcase_add_test(tests, one_build_names_every_absent_call);
    tcase_add_test(tests, only_kernels_that_use_a_part_pay_for_it);
    tcase_add_test(tests, streams_keep_to_their_memory);
    tcase_add_test(tests, a_source_keeps_its_own_names);
}
