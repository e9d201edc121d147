// What the PTX must and must not hold.
#include "test/compiler/compiler.h"

#include <stdio.h>

static char *ptx_of(const char *source, const char *option) {
    write_text_file("k.c", source);
    return COMPILE("--emit=ptx", option, "k.c", "-o", "-");
}

START_TEST(the_version_is_pinned) {
    assert_contains(ptx_of(SIMPLE_KERNEL, "--cuda-arch=sm_75"), ".version 7.3\n.target sm_75\n");
    assert_contains(ptx_of(SIMPLE_KERNEL, "--cuda-arch=sm_80"), ".version 7.3\n.target sm_80\n");
    assert_contains(ptx_of(SIMPLE_KERNEL, "--cuda-arch=sm_90"), ".version 7.8\n.target sm_90\n");
}

START_TEST(unused_library_code_stays_out) {
    const char *ptx = ptx_of(SIMPLE_KERNEL, _i ? "-O0" : "-O2");
    assert_lacks(ptx, ".func");
    assert_lacks(ptx, "__cgpu_link");
}

START_TEST(an_ordered_atomic_has_its_fences) {
    const struct {
        const char *option;
        int before, after;
    } orders[] = {{"-DORDER=GPU_RELAXED", 0, 0},
                  {"-DORDER=GPU_ACQUIRE", 0, 1},
                  {"-DORDER=GPU_RELEASE", 1, 0},
                  {"-DORDER=GPU_ACQ_REL", 1, 1},
                  {"-DORDER=GPU_SEQ_CST", 1, 1}};
    const char *const sources[] = {PRELUDE "GPU_KERNEL void k(int *p) { p[1] = gpu_atomic_add_explicit(p, 2, ORDER); }",
                                   PRELUDE
                                   "GPU_KERNEL void k(int *p) { p[1] = gpu_atomic_cas_explicit(p, 2, 3, ORDER); }"};
    const char *ptx = ptx_of(sources[_i % 2], orders[_i / 2].option);
    const char *atomic = strstr(ptx, "\tatom."), *fence = strstr(ptx, "fence.");
    if (!atomic) ck_abort_msg("no atomic in %s", ptx);
    ck_assert_int_eq(fence && fence < atomic, orders[_i / 2].before);
    ck_assert_int_eq(strstr(atomic, "fence.") != NULL, orders[_i / 2].after);
    assert_lacks(ptx, ".sys");
}

START_TEST(fast_math_chooses_the_hardware) {
    const char *source = PRELUDE "GPU_KERNEL void k(float *p) { p[0] = tanhf(p[0]); p[1] = __builtin_log2f(p[1]);\n"
                                 "sincosf(p[2], p + 2, p + 3); p[4] /= sqrtf(p[5]); }";
    const char *fast = ptx_of(source, "-ffast-math"), *contracted = ptx_of(source, "-ffp-contract=fast");
    const char *declined = COMPILE("--emit=ptx", "-ffast-math", "-fno-approx-func", "k.c", "-o", "-");
    const char *const instructions[] = {"tanh.approx", "lg2.approx", "sin.approx", "cos.approx", "rsqrt.approx"};
    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++) {
        assert_contains(fast, instructions[i]);
        assert_lacks(contracted, instructions[i]);
        assert_lacks(declined, instructions[i]);
    }
    assert_lacks(COMPILE("--emit=ptx", "-ffast-math", "--cuda-arch=sm_70", "k.c", "-o", "-"), "tanh.approx");
    assert_lacks(ptx_of("#include <gpu.h>\nfloat sinf(float x) { return x; }\n"
                        "GPU_KERNEL void k(float *p) { p[0] = sinf(p[1]); }",
                        "-ffast-math"),
                 "sin.approx");
}

/// Each reduction of an angle has one comparison with 2^17, and each exponential one with 126.
START_TEST(math_calls_are_shared_and_hoisted) {
    const char *ptx = ptx_of(PRELUDE "GPU_KERNEL void k(float *p, float a, float b, int n) {\n"
                                     "GPU_UNROLL_BY(4) for (int i = 0; i < n; i++)\n"
                                     "    p[i] = p[i] * sinf(a) + cosf(a) * expf(b) + expf(b); }",
                             "-O2");
    const char *const limits[] = {"0f48000000", "0f42FC0000"};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const char *first = strstr(ptx, limits[i]);
        if (!first) ck_abort_msg("no %s in %s", limits[i], ptx);
        assert_lacks(first + 1, limits[i]);
    }
}

START_TEST(a_square_is_a_product) {
    const char *source = PRELUDE "GPU_KERNEL void k(float *p, double *q) { *p = powf(*p, 2); *q = pow(*q, 2); }";
    const char *ptx = ptx_of(source, _i ? "-ffast-math" : "-O2");
    assert_lacks(ptx, "fma.");
    assert_lacks(ptx, "approx");
}

START_TEST(doubles_of_many_digits_come_from_constant_memory) {
    const char *ptx = ptx_of(PRELUDE "GPU_KERNEL void k(double *p) { p[0] = p[0] * 0.1 + 1.5; }", "-O2");
    assert_contains(ptx, "ld.const.b64");
    assert_lacks(ptx, "0d3FB999999999999A");
    assert_contains(ptx, "0d3FF8000000000000");
}

START_TEST(nothing_is_fused_unless_asked) {
    const char *source =
        PRELUDE "GPU_KERNEL void k(float *p) { p[0] = p[1] * p[2] + p[3]; p[4] = sqrtf(p[5] / p[6]); }";
    const char *exact = ptx_of(source, "-O3");
    const char *const rounded[] = {"mul.rn.f32", "add.rn.f32", "div.rn.f32", "sqrt.rn.f32"};
    for (size_t i = 0; i < sizeof rounded / sizeof *rounded; i++) assert_contains(exact, rounded[i]);
    assert_lacks(exact, "fma.");
    assert_contains(ptx_of(source, "-ffp-contract=fast"), "fma.rn.f32");
}

START_TEST(a_failure_never_traps) {
    const char *ptx =
        ptx_of(PRELUDE "GPU_KERNEL void k(int *p) { assert(p[0]); if (p[1]) abort(); if (p[2]) __builtin_trap(); }",
               _i ? "-O0" : "-O2");
    assert_contains(ptx, "exit;");
    assert_lacks(ptx, "trap;");
}

START_TEST(printing_a_float_needs_no_double) {
    const char *ptx = ptx_of(
        PRELUDE "GPU_KERNEL void k(float x, char *s) { printf(\"%f\", x); printf(\"%s %g\", s, x); printf(s, x); }",
        "-O2");
    assert_contains(ptx, "features=0 ");
    assert_lacks(ptx, ".f64");
}

START_TEST(each_architecture_gets_only_its_own_path) {
    const char *source = PRELUDE "static bool is_new(void) { return gpu_target_architecture() >= 80; }\n"
                                 "GPU_KERNEL void k(void) { if (is_new()) __asm__ volatile(\"pmevent 8;\");"
                                 "else __asm__ volatile(\"pmevent 7;\"); }";
    write_text_file("k.c", source);
    const char *ptx = COMPILE("--emit=ptx", "-O0", _i ? "--cuda-arch=sm_80" : "--cuda-arch=sm_75", "k.c", "-o", "-");
    assert_contains(ptx, _i ? "pmevent 8;" : "pmevent 7;");
    assert_lacks(ptx, _i ? "pmevent 7;" : "pmevent 8;");
}

START_TEST(assembly_is_allowed_for_cuda_alone) {
    assert_contains(ptx_of(PRELUDE "GPU_KERNEL void k(void) { __asm__ volatile(\"pmevent 3;\"); }", "-O2"),
                    "pmevent 3;");
}

START_TEST(short_loops_leave_a_local_array_in_registers) {
    const char *source =
        PRELUDE "GPU_KERNEL void k(float *p, int n) { float a[24]; a[0] = p[0];\n"
                "for (int i = 1; i < COUNT; i++) a[i] = (p[i * n] - a[i - 1]) / (4 - p[i] * a[i - 1]);\n"
                "for (int i = COUNT - 1; i > 0; i--) p[i * n] = a[i - 1] -= a[i] / p[i]; }";
    assert_lacks(ptx_of(source, "-DCOUNT=24"), ".local");
    assert_contains(ptx_of(source, "-DCOUNT=n"), ".local");
}

START_TEST(the_hardware_converts_halves) {
    const char *ptx =
        ptx_of(PRELUDE "#include <gpu/half.h>\n"
                       "GPU_KERNEL void k(gpu_half *p) { p[0] = gpu_half_from_float(gpu_half_to_float(p[1]) / 3); }",
               "-O2");
    assert_contains(ptx, "cvt.f32.f16");
    assert_contains(ptx, "cvt.rn.f16.f32");
    assert_lacks(ptx, "selp"); // Arithmetic need not keep a NaN's payload.
}

START_TEST(bytes_multiply_in_fours) {
    const char *source =
        PRELUDE "GPU_KERNEL void k(int *p) { int s = 0;"
                "for (int i = 0; i < 32; i += 8) s += (int8_t)(p[0] >> i) * (uint8_t)(p[1] >> i); *p = s; }";
    assert_contains(ptx_of(source, "-O2"), "dp4a.s32.u32");
}

START_TEST(a_call_through_a_pointer_aligns_its_arguments_as_the_callee_does) {
    const char *ptx =
        ptx_of(PRELUDE "struct __attribute__((packed)) s { long a, b; };\n"
                       "static long f(int i, struct s s) { return i + s.b; } long (*p)(int, struct s) = f;\n"
                       "GPU_KERNEL void k(struct s *s) { s->a = p(1, s[1]); }",
               "-O2");
    assert_contains(ptx, ".callprototype");
    assert_lacks(ptx, ".param .align 1 ");
}

void add_ptx_tests(TCase *tests) {
    tcase_add_test(tests, short_loops_leave_a_local_array_in_registers);
    tcase_add_test(tests, the_hardware_converts_halves);
    tcase_add_test(tests, bytes_multiply_in_fours);
    tcase_add_test(tests, a_call_through_a_pointer_aligns_its_arguments_as_the_callee_does);
    tcase_add_test(tests, the_version_is_pinned);
    tcase_add_loop_test(tests, unused_library_code_stays_out, 0, 2);
    tcase_add_loop_test(tests, an_ordered_atomic_has_its_fences, 0, 10);
    tcase_add_test(tests, fast_math_chooses_the_hardware);
    tcase_add_test(tests, math_calls_are_shared_and_hoisted);
    tcase_add_loop_test(tests, a_square_is_a_product, 0, 2);
    tcase_add_test(tests, doubles_of_many_digits_come_from_constant_memory);
    tcase_add_test(tests, nothing_is_fused_unless_asked);
    tcase_add_loop_test(tests, a_failure_never_traps, 0, 2);
    tcase_add_test(tests, printing_a_float_needs_no_double);
    tcase_add_loop_test(tests, each_architecture_gets_only_its_own_path, 0, 2);
    tcase_add_test(tests, assembly_is_allowed_for_cuda_alone);
}
