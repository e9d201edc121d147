// What the compiler makes of a source that is large in one way. These tests count, and do not time.
#include "test/compiler/compiler.h"

#include <stdio.h>
#include <stdlib.h>

static FILE *start_source(void) {
    FILE *source = fopen("k.c", "w");
    ck_assert_ptr_nonnull(source);
    fputs(PRELUDE "volatile unsigned one = 1;\n#define TEN(x) x x x x x x x x x x\n", source);
    return source;
}

static size_t count_in(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

#define ON_ONE_CPU "--emit=so", "k.c", "-o", "k.so"

static char *module_after(const char *option) {
    struct outcome outcome = RUN(CGPU_CC, option, ON_ONE_CPU);
    ck_assert_int_eq(outcome.status, 0);
    return outcome.errors;
}

static void assert_prints(unsigned expected) {
    ck_assert_uint_eq(strtoul(quiet_output(RUN(CGPU, "run", "--backend", "cpu", "k.so")), NULL, 10), expected);
}

static void write_main(const char *body) {
    FILE *source = start_source();
    fprintf(source, "int main(void) { unsigned a = one; %s printf(\"%%u\", a); }\n", body);
    fclose(source);
}

static size_t size_of_state_machine(long states) {
    FILE *source = start_source();
    srandom(1);
    fputs("GPU_KERNEL void k(unsigned *g, unsigned left) { unsigned a = one;\n", source);
    for (long i = 0; i < states; i++)
        fprintf(source, "s%ld: if (!left--) return; a = a * %ld + g[a %% 64]++; if (a & 64) goto s%ld;\n", i, 2 * i + 3,
                random() % states);
    fputs("}\n", source);
    fclose(source);
    size_t size;
    COMPILE("--emit=spv", "k.c", "-o", "k.spv");
    read_whole_file("k.spv", &size);
    return size;
}

START_TEST(code_grows_with_the_number_of_gotos) {
    ck_assert_uint_le(size_of_state_machine(300), 12 * size_of_state_machine(30));
}

START_TEST(the_exits_of_a_loop_share_their_variables) {
    enum { EXITS = 200 };
    FILE *source = start_source();
    fputs("GPU_KERNEL void k(unsigned *g) { for (unsigned a = one;;) {\n", source);
    for (int i = 0; i < EXITS; i++)
        fprintf(source, "a = a * 3 + g[a %% 64]; if (one) { g[%d] = a / %d; one = a; return; }\n", i, i + 3);
    fputs("}}\n", source);
    fclose(source);
    COMPILE("--emit=spv", "k.c", "-o", "k.spv");
    size_t size, variables = 0;
    const uint32_t *words = (const uint32_t *)read_whole_file("k.spv", &size);
    enum { HEADER_WORDS = 5, OP_VARIABLE = 59 };
    for (size_t at = HEADER_WORDS; at < size / 4; at += words[at] >> 16)
        variables += (words[at] & 0xffff) == OP_VARIABLE;
    ck_assert_uint_lt(variables, EXITS / 4);
}

START_TEST(the_divisions_by_one_value_share_its_reciprocal) {
    write_main("int b = one; TEN(a = a % (unsigned)b + (int)a / b + one;)");
    struct outcome outcome = RUN(CGPU_CC, "-O0", "--emit=spv", "--print-after=share_reciprocals", "k.c", "-o", "k.spv");
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_uint_eq(count_in(outcome.errors, "call float @__cgpu_builtin_rsqrt("), 2); // One for each signedness.
}

START_TEST(always_inline_does_not_double_the_code_for_ever) {
    enum { LEVELS = 40 };
    FILE *source = start_source();
    fputs("#define F static inline __attribute__((always_inline)) unsigned\nF f0(unsigned x) { return x; }\n", source);
    unsigned expected = 1;
    for (int i = 1; i <= LEVELS; i++) {
        fprintf(source, "F f%d(unsigned x) { return x & 1 ? f%d(x / 2 + one) : f%d(x * 5 + one); }\n", i, i - 1, i - 1);
        expected = expected & 1 ? expected / 2 + 1 : expected * 5 + 1;
    }
    fprintf(source, "int main(void) { printf(\"%%u\", f%d(one)); }\n", LEVELS);
    fclose(source);
    COMPILE(ON_ONE_CPU);
    assert_prints(expected);
}

START_TEST(a_chain_of_single_calls_is_inlined_in_pieces) {
    enum { LINKS = 100 };
    FILE *source = start_source();
    fputs("static void link0(void) {}\n", source);
    for (int i = 1; i <= LINKS; i++) fprintf(source, "static void link%d(void) { TEN(one++;) link%d(); }\n", i, i - 1);
    fprintf(source, "int main(void) { link%d(); printf(\"%%u\", one); }\n", LINKS);
    fclose(source);
    size_t pieces = count_in(module_after("--print-after=optimize_for_cpu"), "void @__cgpu_local_link") / 2;
    ck_assert_msg(pieces > 1 && pieces <= LINKS / 10, "%zu pieces", pieces);
    assert_prints(1 + 10 * LINKS);
}

START_TEST(a_function_takes_in_only_so_many_loops) {
    write_main("TEN(TEN(printf(\"%.0u\", 0); printf(\"%.0u\", 0); printf(\"%.0u\", 0); printf(\"%.0u\", 0);))");
    // Of 401 calls, those past the first 300 are left, and the definition.
    ck_assert_uint_eq(count_in(module_after("--print-after=optimize_for_cpu"), "@__cgpu_print_words("), 101 + 1);
    assert_prints(1);
}

START_TEST(a_function_with_hundreds_of_loops_is_optimized_lightly) {
    write_main("TEN(TEN(while (++a % 3) one; while (++a % 5) one; while (++a % 7) one; while (++a % 2) one;))");
    assert_contains(module_after("--print-after=limit_effort"), "optnone");
    unsigned expected = 1;
    for (int i = 0; i < 400; i++)
        while (++expected % (unsigned[]){3, 5, 7, 2}[i % 4]) continue;
    assert_prints(expected);
}

START_TEST(a_function_with_thousands_of_blocks_is_optimized_lightly) {
    write_main("TEN(TEN(TEN(if (one & a) a += one; if (one & ++a) a += 2 * one;)))");
    const char *module = module_after("--print-after=limit_effort");
    assert_contains(module, "optnone");
    assert_contains(module, "!\"branch_weights\", i32 1, i32 1");
    unsigned expected = 1;
    for (int i = 0; i < 1000; i++) expected += expected % 2 + 3;
    assert_prints(expected);
}

START_TEST(a_long_block_is_cut_for_the_code_generator) {
    write_main("TEN(TEN(TEN(a = a * 3 + one;)))");
    ck_assert_uint_ge(count_in(module_after("--print-after=cpu_cut_long_code"), "br label"), 10);
    unsigned expected = 1;
    for (int i = 0; i < 1000; i++) expected = expected * 3 + 1;
    assert_prints(expected);
}

START_TEST(a_function_past_a_limit_is_refused) {
    write_main("TEN(TEN(TEN(TEN(a++; a++; a++; a++; a++; a++; a++; a++; TEN(a++;)))))");
    assert_refused(RUN(CGPU_CC, ON_ONE_CPU), "instructions, and the limit for one function is 500000");
    write_main("TEN(TEN(TEN(TEN(if (a) {} if (a) {} if (a) {} if (a) {} if (a) {}))))");
    assert_refused(RUN(CGPU_CC, ON_ONE_CPU), "k.c:3: error: 'main' has 100001 basic blocks");
}

enum { FOR_CUDA, FOR_HIP, GPU_COUNT };
static const char *const gpu_options[GPU_COUNT][3] = {
    {"--emit=ptx", "--cuda-arch=sm_90", "--print-after=split_functions"},
    {"--emit=hsaco", "--amdgpu-arch=gfx942", "--print-after=amdgcn_split_functions"}};

static char *module_for_gpu(int which) {
    struct outcome outcome =
        RUN(CGPU_CC, gpu_options[which][0], gpu_options[which][1], gpu_options[which][2], "k.c", "-o", "k.bin");
    ck_assert_int_eq(outcome.status, 0);
    return outcome.errors;
}

START_TEST(a_function_of_many_blocks_is_split_for_gpus) {
    write_main("TEN(TEN(TEN(if (one) one = 2;)) TEN(if (one) one = 3;))");
    size_t functions = 0;
    for (char *next = module_for_gpu(_i), *end; (end = strstr(next, "\n}\n")); next = end + 1, functions++) {
        *end = '\0';
        ck_assert_uint_le(count_in(next, "; preds"), 250);
    }
    ck_assert_uint_ge(functions, 10);
}

START_TEST(the_pieces_of_a_kernel_get_its_indexes_on_hip) {
    FILE *source = start_source();
    fputs("GPU_KERNEL void k(void) { TEN(TEN(TEN(if (one) one = gpu_thread_idx(GPU_X) + gpu_block_idx(GPU_X);))) }\n",
          source);
    fclose(source);
    char *module = module_for_gpu(FOR_HIP), *piece = strstr(module, "define internal void @k.cgpu_piece"), group[32];
    ck_assert_ptr_nonnull(piece);
    snprintf(group, sizeof group, "attributes #%ld = ", strtol(strchr(piece, '#') + 1, NULL, 10));
    const char *attributes = strtok(strstr(module, group), "\n");
    assert_contains(attributes, "amdgpu-no-workitem-id-y");
    assert_lacks(attributes, "-id-x");
}

START_TEST(a_long_block_is_cut_for_gpus) {
    write_main("TEN(TEN(TEN(a = a * 3 + one; one = a;)))");
    ck_assert_uint_ge(count_in(module_for_gpu(_i), "br label"), 10);
}

START_TEST(many_addresses_get_bases_of_their_own) {
    write_main("static unsigned g[64]; g[one] = 1; TEN(TEN(TEN(a ^= g[a % 64];)) TEN(a ^= g[a % 64];))");
    ck_assert_uint_ge(count_in(module_for_gpu(_i), "freeze ptr"), 100);
}

START_TEST(a_long_table_of_addresses_becomes_rows) {
    FILE *source = start_source();
    fputs("const char *table[4000] = {", source);
    for (int i = 0; i < 11 * 256 + 184; i++) fprintf(source, "\"%d\",", i);
    fputs("};\nint main(void) { return *table[one]; }\n", source);
    fclose(source);
    struct outcome outcome =
        RUN(CGPU_CC, gpu_options[_i][0], gpu_options[_i][1], "--print-after=cut_pointer_tables", "k.c", "-o", "k.bin");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.errors, "[256 x ptr], [184 x ptr] }");
}

START_TEST(a_function_that_stays_whole_is_spared_or_refused_for_hip) {
    write_main("TEN(TEN(if (one) one = 2; if (one) one = 3; if (one) one = 4;))");
    assert_contains(module_for_gpu(FOR_HIP), "optnone");
    // Each block has a second way in, from far before it.
    enum { BLOCKS = 16000, REACH = 1000 };
    FILE *source = start_source();
    fputs("int main(void) {\n", source);
    for (int i = 0; i < BLOCKS; i++)
        fprintf(source, "s%d: if (one) goto s%d;\n", i, i + REACH < BLOCKS ? i + REACH : BLOCKS);
    fprintf(source, "s%d: one = 2; }\n", BLOCKS);
    fclose(source);
    assert_refused(RUN(CGPU_CC, "--target=hip", "--amdgpu-arch=gfx942", "k.c"), "and the limit for hip is 15000");
}

void add_growth_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_function_of_many_blocks_is_split_for_gpus, 0, GPU_COUNT);
    tcase_add_loop_test(tests, a_long_block_is_cut_for_gpus, 0, GPU_COUNT);
    tcase_add_loop_test(tests, many_addresses_get_bases_of_their_own, 0, GPU_COUNT);
    tcase_add_loop_test(tests, a_long_table_of_addresses_becomes_rows, 0, GPU_COUNT);
    tcase_add_test(tests, a_function_that_stays_whole_is_spared_or_refused_for_hip);
    tcase_add_test(tests, code_grows_with_the_number_of_gotos);
    tcase_add_test(tests, the_exits_of_a_loop_share_their_variables);
    tcase_add_test(tests, the_divisions_by_one_value_share_its_reciprocal);
    tcase_add_test(tests, the_pieces_of_a_kernel_get_its_indexes_on_hip);
    tcase_add_test(tests, always_inline_does_not_double_the_code_for_ever);
    tcase_add_test(tests, a_chain_of_single_calls_is_inlined_in_pieces);
    tcase_add_test(tests, a_function_takes_in_only_so_many_loops);
    tcase_add_test(tests, a_function_with_hundreds_of_loops_is_optimized_lightly);
    tcase_add_test(tests, a_function_with_thousands_of_blocks_is_optimized_lightly);
    tcase_add_test(tests, a_long_block_is_cut_for_the_code_generator);
    tcase_add_test(tests, a_function_past_a_limit_is_refused);
}
