// Code grows in proportion to the source, and a bundle with what its variables hold.
#include "test/compiler/compiler.h"

#include "common/separate_compilation.h"

#include <stdio.h>
#include <stdlib.h>

static FILE *start_source(void) {
    FILE *file = fopen("k.c", "w");
    ck_assert_ptr_nonnull(file);
    fputs("#include <gpu.h>\n", file);
    return file;
}

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

static size_t size_of_file(const char *path) {
    size_t size;
    free(read_whole_file(path, &size));
    return size;
}

/// The kernel `often` calls a function of 200 instructions so many times, and `seldom` calls it twice.
static void write_callers(int calls) {
    FILE *file = start_source();
    fputs("static void stir(unsigned *p) { unsigned x = *p;\n", file);
    for (int i = 0; i < 50; i++) fprintf(file, "x = (x ^ x >> 13) * 40503 + %d;\n", i + 1);
    fputs("*p = x; }\nGPU_KERNEL void often(unsigned *p) { unsigned x = *p;\n", file);
    for (int i = 0; i < calls; i++) fputs("stir(&x);\n", file);
    fputs("*p = x; }\nGPU_KERNEL void seldom(unsigned *p) { stir(p), stir(p + 1); }\n", file);
    fclose(file);
}

START_TEST(only_a_kernel_that_would_grow_too_much_keeps_its_calls) {
    write_callers(4);
    assert_lacks(COMPILE("--emit=ptx", "k.c", "-o", "-"), "call");
    write_callers(200);
    const char *ptx = COMPILE("--emit=ptx", "k.c", "-o", "-");
    ck_assert_uint_eq(count_of(ptx, "call.uni"), 200);
    assert_lacks(strstr(ptx, ".entry seldom"), "call");
    assert_lacks(ptx, SEPARATE_COMPILATION_LINE);
    COMPILE("--emit=hsaco", "k.c", "-o", "k.hsaco");
    ck_assert_uint_lt(size_of_file("k.hsaco"), 30000); // Inlined, the 40,000 instructions take over 160,000 bytes.
}

/// A kernel that calls one of so many functions, each with a frame of 1 KiB and some 100 instructions.
static const char *ptx_of_choice(int count, const char *bounds) {
    FILE *file = start_source();
    for (int i = 0; i < count; i++) {
        fprintf(file, "static int f%d(int x) { volatile char frame[1024];\n", i);
        for (int j = 0; j < 50; j++) fprintf(file, "frame[%d] = x;\n", i + j);
        fputs("return frame[x]; }\n", file);
    }
    fputs("static int recurse(int x) { return x ? recurse(x / 2) / 3 + x : 1; }\nint (*choices[])(int) = {", file);
    for (int i = 0; i < count; i++) fprintf(file, "f%d, ", i);
    fprintf(file, "};\nGPU_KERNEL %s void k(int *p) { *p = choices[*p](recurse(p[1])); }\n", bounds);
    fclose(file);
    return COMPILE("--emit=ptx", "k.c", "-o", "-");
}

START_TEST(much_code_behind_calls_is_compiled_separately) {
    const char *small = ptx_of_choice(20, ""), *direct_call = "recurse, (param0)";
    assert_lacks(small, SEPARATE_COMPILATION_LINE);
    ck_assert_uint_eq(count_of(small, direct_call), 2);
    // Two blocks of 9 warps put 5 warps on one file of 16,384 registers, which are given out in eights.
    const char *ptx = ptx_of_choice(130, "GPU_LAUNCH_BOUNDS(257, 2)");
    assert_contains(ptx, "\n" SEPARATE_COMPILATION_LINE "96\n.version");
    // Only the kernel's call is direct: the assembler would get the function's own wrong.
    ck_assert_uint_eq(count_of(ptx, direct_call), 1);
    // One frame is live at a time.
    long private_size = strtol(strstr(ptx, " private=") + strlen(" private="), NULL, 10);
    ck_assert_msg(private_size >= 1024 && private_size < 4096, "%ld", private_size);
}

/// Each function calls the two before it, which makes 10^10 paths. The stack must still hold the longest.
START_TEST(a_kernel_with_countless_paths_of_calls_builds_for_amd) {
    enum { DEPTH = 50, FRAME = 256 };
    FILE *file = start_source();
    fputs("static int f0(int x) { return x; }\nstatic int f1(int x) { return -x; }\n", file);
    for (int i = 2; i < DEPTH + 2; i++)
        fprintf(file,
                "__attribute__((noinline)) static int f%d(int x) { volatile char frame[%d]; frame[x] = 1;\n"
                "return (x & 1 ? f%d(x / 2) : f%d(x / 3)) + frame[0]; }\n",
                i, FRAME, i - 1, i - 2);
    fprintf(file, "GPU_KERNEL void k(int *p) { *p = f%d(*p); }\n", DEPTH + 1);
    fclose(file);
    COMPILE("--emit=hsaco", "k.c", "-o", "k.hsaco");
    const char *sizes = strstr(quiet_output(RUN(CGPU, "inspect", "k.hsaco")), " shared, ");
    ck_assert_ptr_nonnull(sizes);
    long frames = strtol(sizes + strlen(" shared, "), NULL, 10) / FRAME;
    ck_assert_msg(frames >= DEPTH && frames < 3L * DEPTH, "%ld", frames);
}

/// How often the code generator's analysis starts afresh in a chain of so many products and sums.
static size_t cuts_in_chain(int count) {
    FILE *file = start_source();
    fputs("GPU_KERNEL void k(unsigned *p) { unsigned a = *p;\n", file);
    for (int i = 0; i < count; i++) fprintf(file, "a = a * 11 + p[a %% 64];\n");
    fputs("*p = a; }\n", file);
    fclose(file);
    struct outcome outcome = RUN(CGPU_CC, "--emit=ptx", "--print-after=cut_long_sums", "k.c", "-o", "k.ptx");
    ck_assert_int_eq(outcome.status, 0);
    return count_of(outcome.errors, "= freeze ");
}

START_TEST(only_a_long_sum_is_cut) {
    ck_assert_uint_eq(cuts_in_chain(100), 0);
    ck_assert_uint_eq(cuts_in_chain(160), 2 * 160 / 8);
}

START_TEST(zeros_take_no_room_in_a_bundle) {
    write_text_file("k.c",
                    "long first[300000] = {1}, last[300000] = {[299999] = 2}, both[300000] = {3, [299999] = 4};\n"
                    "int main(void) { return first[0] + last[299999] + both[0] - both[299999] - 2; }");
    COMPILE("--cuda-arch=sm_75", "--amdgpu-arch=gfx942", "k.c", "-o", "k.gpu");
    ck_assert_uint_lt(size_of_file("k.gpu"), 50000);
    assert_contains(quiet_output(RUN(CGPU, "inspect", "k.gpu")), "global last: 2400000 bytes");
    RUN_ON_TWIN("k.gpu");
}

START_TEST(a_large_table_is_written_in_words) {
    write_text_file("k.c",
                    SIMPLE_KERNEL "short table[1 << 14] = {0x0102, 0x0304, 0x0506, -1, [4 ... 16382] = 0x6565};");
    const char *ptx = COMPILE("--emit=ptx", "k.c", "-o", "-");
    assert_contains(ptx, ".align 8 .b64 table[4096] = {18446468122111377666,7306357456645743973,");
    assert_contains(ptx, ",111486167246181};\n");
}

static void write_ring(int count) {
    FILE *file = start_source();
    fputs(SIMPLE_KERNEL "struct node { struct node *next; };\n", file);
    for (int i = 0; i < count; i++) fprintf(file, "extern struct node n%d;\n", i);
    for (int i = 0; i < count; i++) fprintf(file, "struct node n%d = {&n%d};\n", i, (i + 1) % count);
    fclose(file);
}

START_TEST(a_chain_of_variables_that_would_crash_the_driver_is_refused) {
    write_ring(6000);
    assert_contains(COMPILE("--emit=ptx", "k.c", "-o", "-"), ".extern .global .align 8 .u64 n");
    write_ring(6001);
    assert_refused(RUN(CGPU_CC, ONE_IMAGE, "k.c", "-o", "k.gpu"), "a chain of more than 6000 variables");
}

void add_code_size_tests(TCase *tests) {
    tcase_add_test(tests, only_a_kernel_that_would_grow_too_much_keeps_its_calls);
    tcase_add_test(tests, much_code_behind_calls_is_compiled_separately);
    tcase_add_test(tests, a_kernel_with_countless_paths_of_calls_builds_for_amd);
    tcase_add_test(tests, only_a_long_sum_is_cut);
    tcase_add_test(tests, zeros_take_no_room_in_a_bundle);
    tcase_add_test(tests, a_large_table_is_written_in_words);
    tcase_add_test(tests, a_chain_of_variables_that_would_crash_the_driver_is_refused);
}
