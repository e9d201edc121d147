// Programs that must not build, each with its line and its cause.
#include "test/compiler/compiler.h"

#include <stdio.h>
#include <unistd.h>

static const struct {
    const char *source, *message;
} refusals[] = {
    {"int helper(void) { return 1; }", "has no kernel"},
    {"GPU_KERNEL void k(void) {\n int x = ; }", "k.c:2:10: error"},
    {"extern int missing;\nGPU_KERNEL void k(int *p) { *p = missing; }", "k.c:2: error: undefined symbol 'missing'"},
    {"GPU_KERNEL void k(void) {\n fopen(\"a\", \"r\"); }",
     "k.c:2: error: undefined symbol 'fopen': kernels have no files"},
    {"#include <pthread.h>\nGPU_KERNEL void k(pthread_t *t) { pthread_create(t, 0, 0, 0); }", "'pthread_create'"},
    {"GPU_KERNEL void k(long double wide) {}", "k.c:1: error: 'wide' has the type long double"},
    {"struct in { long double mass[2]; }; struct out { struct in *body; };\nGPU_KERNEL void k(struct out *o) {}",
     "k.c:2: error: 'o.body.mass' has the type long double"},
    {"GPU_KERNEL void k(GPU_SLICE(long double) s) {}", "'s.data' has the type long double"},
    {"GPU_KERNEL void k(_BitInt(100) odd) {}", "'odd' has the type _BitInt(100)"},
    {"struct none {};\nGPU_KERNEL void k(struct none nothing) {}", "'nothing' is empty"},
    {"struct big { char bytes[4093]; };\nGPU_KERNEL void k(int n, struct big last) {}",
     "limit of 4096 bytes at 'last'"},
    {"GPU_KERNEL void k(int n, ...) {}", "variable number of arguments"},
    {"GPU_KERNEL int k(void) { return 1; }", "must return void"},
    {"GPU_KERNEL void caf\xc3\xa9(void) {}", "must be ASCII"},
    {"GPU_KERNEL void k(int *p) {\n GPU_SHARED int total = 0; *p = total; }",
     "k.c:2: error: the shared variable 'total'"},
    {"GPU_KERNEL GPU_BLOCK_SIZE(64, 64) void k(void) {}", "4096 threads"},
    {"GPU_KERNEL GPU_BLOCK_SIZE(0) void k(void) {}", "from 1 to 1024"},
    {"GPU_KERNEL GPU_BLOCK_SIZE(1, 2, 3, 4) void k(void) {}", "1 to 3 numbers"},
    {"GPU_BLOCK_SIZE(4) void helper(void) {}\nint main(void) {}", "k.c:1: error: 'helper' has GPU_BLOCK_SIZE"},
    {"GPU_KERNEL void k(void) {\n printf(\"%d %s\", 1); }", "k.c:2: error: the format's %s has no argument"},
    {"GPU_KERNEL void k(void) { printf(\"%f\", 1); }", "argument 2 does not have the type"},
    {"GPU_KERNEL void k(void) { printf(\"%1$d\", 1); }", "numbered arguments"},
    {"GPU_KERNEL void k(int n) { int a[n];\n a[0] = none; }", "k.c:2:9: error: use of undeclared identifier 'none'"},
    {"GPU_KERNEL void k(void) {\n __asm__ goto(\"\" :::: out); out:; }", "k.c:2: error: kernels have no asm goto"},
    {"void never(void);\nint on; static int is_on(void) { return on; } int main(void) { if (is_on()) never(); }",
     "k.c:2: error: undefined symbol 'never'"},
    {"int idle(int) __attribute__((const));\nint main(void) { (void)idle(1); }", "undefined symbol 'idle'"},
    {"int twice(int x) { return 2 * x; }\nint main(void) { return ((int (*)(void))twice)(); }",
     "k.c:2: error: the call of 'twice' does not match"},
    {"char *name(void) { return \"\"; }\nint main(void) { return ((int (*)(void))name)(); }",
     "k.c:2: error: the call of 'name' does not match"},
    {"GPU_KERNEL void k(void) {\n __asm__ volatile(\"trap;\"); }", "k.c:2: error: inline assembly"},
    {"GPU_KERNEL void k(unsigned *p) { *p = __nvvm_read_ptx_sreg_clock(); }", "NVIDIA's alone"},
    {"GPU_KERNEL void k(int n) {\n if (n || gpu_target_backend() == GPU_BACKEND_CUDA) __asm__(\"trap;\"); }",
     "k.c:2: error: inline assembly"},
    {"long tick(void) __asm__(\"llvm.amdgcn.s.getpc\"); GPU_KERNEL void k(int *p) { *p = tick(); }", "AMD's alone"},
    {"__attribute__((constructor)) void early(void) {}\nint main(void) {}",
     "k.c:1: error: kernels have no constructors"},
    {"GPU_SHARED int tile[4]; int *first = tile;\nint main(void) { return *first; }",
     "k.c:1: error: 'first' cannot start as the address of the shared variable 'tile'"},
    {"_Atomic struct { char bytes[3]; } odd, other;\nint main(void) { odd = other; }",
     "k.c:2: error: an atomic object must have 1, 2, 4 or 8 bytes"},
    {"void *malloc(size_t size) { return NULL; }\nGPU_KERNEL void k(void **p) { free(*p); }",
     "k.c:1: error: the sources define malloc, so they must define free too"},
    {"extern int missing;\nint *address = &missing;\nint main(void) {}", "k.c:2: error: undefined symbol 'missing'"},
    {"GPU_KERNEL void k(int **p) {\n GPU_SHARED int tile; static int *first = &tile; *p = first++; }",
     "k.c:2: error: 'first' cannot start as the address of the shared variable 'tile'"},
    {"_Thread_local int own; int *first = &own;\nint main(void) { return *first; }",
     "k.c:1: error: 'first' cannot start as the address of the thread-local variable 'own'"},
    {"#include <fenv.h>\nint main(void) { return fesetround(FE_TONEAREST); }", "always round to nearest"},
    {"GPU_KERNEL void k(__int128 *p) { gpu_atomic_add(p, 1); }", "error"},
};

START_TEST(the_cause_is_named) {
    FILE *file = fopen("k.c", "w");
    ck_assert(file && fprintf(file, "%s%s\n", PRELUDE, refusals[_i].source) > 0 && fclose(file) == 0);
    assert_refused(RUN(CGPU_CC, "--target=cpu", "k.c"), refusals[_i].message);
    ck_assert_int_ne(access("k.gpu", F_OK), 0);
}

START_TEST(a_second_definition_is_named) {
    write_text_file("a.c", SIMPLE_KERNEL);
    write_text_file("b.c", SIMPLE_KERNEL);
    assert_refused(RUN(CGPU_CC, "a.c", "b.c"), "b.c:2: error: 'fill' is already defined at a.c:2");
}

static const char *const targets[] = {"--target=cuda", "--target=hip", "--target=vulkan", "--target=cpu"};

START_TEST(a_wrong_declaration_is_named) {
    write_text_file("a.c", PRELUDE "float twice(float);\nGPU_KERNEL void k(float *p) { *p = twice(*p); }");
    write_text_file("b.c", "double twice(double x) { return 2 * x; }\n");
    assert_refused(RUN(CGPU_CC, targets[_i], "a.c", "b.c"), "a.c:2: error: the call of 'twice' does not match");
}

START_TEST(too_much_shared_memory_for_cuda_is_named) {
    write_text_file("k.c", PRELUDE "GPU_KERNEL void k(int *p) { GPU_SHARED char all[49153]; all[p[0]] = 1; "
                                   "gpu_sync_threads(); p[2] = all[p[1]]; }");
    assert_refused(RUN(CGPU_CC, ONE_IMAGE, "k.c"), "k.c:1: error: the kernel 'k' has 49153 bytes");
}

START_TEST(a_name_that_ptx_reserves_is_named) {
    write_text_file("k.c", PRELUDE "int function_name;\nGPU_KERNEL void k(void) { function_name++; }");
    assert_refused(RUN(CGPU_CC, ONE_IMAGE, "k.c"), "k.c:1: error: PTX reserves the name 'function_name'");
}

START_TEST(an_alignment_that_a_driver_ignores_is_named) {
    write_text_file("k.c", PRELUDE "GPU_KERNEL void k(char **p) {\n static _Alignas(SIZE) char page[8]; *p = page; }");
    assert_refused(RUN(CGPU_CC, ONE_IMAGE, "-DSIZE=4096", "k.c"),
                   "k.c:2: error: 'page' asks for an alignment of 4096, and cuda keeps at most");
    assert_refused(RUN(CGPU_CC, "--target=hip", "-DSIZE=8192", "k.c"), "and hip keeps at most 4096");
    COMPILE("--target=vulkan,cpu", "-DSIZE=8192", "k.c");
}

static const char *const system_atomics[] = {
    "__scoped_atomic_fetch_add(p, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM)",
    "ADD(p, 0)",
    "ADD(p, p[1])",
    "__scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM)",
    "__hip_atomic_fetch_add(p, 1, __ATOMIC_RELAXED, 5)",
};

START_TEST(the_system_s_scope_is_kept_or_refused) {
    char source[512];
    snprintf(source, sizeof source,
             "#include <gpu.h>\n#define ADD(p, scope) __scoped_atomic_fetch_add(p, 1, __ATOMIC_RELAXED, scope)\n"
             "GPU_KERNEL void k(int *p) {\n ADD(p + 2, __MEMORY_SCOPE_DEVICE);\n %s;\n}\n",
             system_atomics[_i]);
    write_text_file("k.c", source);
    assert_refused(RUN(CGPU_CC, "--target=vulkan", "k.c"), "k.c:5: error: vulkan has no atomics of the system's scope");
    COMPILE("--target=hip,cpu", "--amdgpu-arch=gfx942", "k.c");
    const char *ptx = COMPILE("--emit=ptx", "k.c", "-o", "-");
    // LLVM 23 spells out the order and the scope that PTX has by default.
    if (!strstr(ptx, "atom.relaxed.gpu.global.add.u32")) assert_contains(ptx, "atom.global.add.u32");
    assert_contains(ptx, ".sys");
}

START_TEST(clang_23_may_hide_which_global_struct_a_macro_passes) {
    write_text_file("k.c", "struct { int a, b; } narrow; struct { _Alignas(16) int a; int b; } wide;\n"
                           "static void take(int count, ...) {}\n#define BOTH() (take(1, narrow), take(1, wide))\n"
                           "int main(void) { BOTH(); }\n");
    struct outcome outcome = RUN(CGPU_CC, "--target=vulkan", "k.c");
    if (LLVM_RELEASE == 22)
        quiet_output(outcome);
    else
        assert_refused(outcome, "k.c:4: error: with LLVM 23, this call must take its struct from a local variable");
}

START_TEST(what_no_kernel_reaches_may_be_undefined) {
    write_text_file("k.c",
                    PRELUDE "FILE *load(void) { return fopen(\"a\", \"r\"); }\nint main(void) { puts(\"fine\"); }");
    ck_assert_str_eq(RUN_ON_TWIN("k.c"), "fine\n");
}

void add_refusal_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_cause_is_named, 0, sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, a_second_definition_is_named);
    tcase_add_loop_test(tests, a_wrong_declaration_is_named, 0, sizeof targets / sizeof *targets);
    tcase_add_test(tests, too_much_shared_memory_for_cuda_is_named);
    tcase_add_test(tests, a_name_that_ptx_reserves_is_named);
    tcase_add_loop_test(tests, the_system_s_scope_is_kept_or_refused, 0,
                        sizeof system_atomics / sizeof *system_atomics);
    tcase_add_test(tests, an_alignment_that_a_driver_ignores_is_named);
    tcase_add_test(tests, clang_23_may_hide_which_global_struct_a_macro_passes);
    tcase_add_test(tests, what_no_kernel_reaches_may_be_undefined);
}
