// The generated header, in host programs that must and must not compile.
#include "test/compiler/compiler.h"

#include <sys/stat.h>

#define STRICT "-Wall", "-Wextra", "-Werror", "-pedantic", "-I.", "-I", HEADERS

static void write_sources(const char *header) {
    ck_assert_int_eq(mkdir("my kernels", S_IRWXU), 0);
    write_text_file("my kernels/point.h", "#pragma once\ntypedef struct { int x; char tag; } point;\n"
                                          "static inline int twice(point p) { return 2 * p.x; }\n");
    write_text_file(
        "my kernels/k.c", PRELUDE
        "#include \"point.h\"\nstruct hidden { short a, b; };\n"
        "GPU_KERNEL void show(GPU_SLICE(const int) new, point module, gpu_float2 config, bool args, struct hidden h) "
        "{\n"
        "    printf(\"?\?/ %zu %d %c %g %d %d\", new.length, twice(module), module.tag, config.y, args, h.b);\n}\n"
        "GPU_KERNEL void store(float *out) { *out = 1; }\nGPU_KERNEL void idle(void) {}\n");
    COMPILE("--target=cpu", "-w", "my kernels/k.c", "-o", header);
}

static const char program[] =
    "#include \"3d\xe6\xb3\xa2 */.gpu.h\"\n"
    "int main(void) {\n"
    "    gpu_context *context; gpu_module *module; gpu_buffer *buffer;\n"
    "    point p = {21, 'q'}; gpu_float2 v = {1, 2.5f}; short hidden[2] = {8, 9};\n"
    "    return twice(p) != 42 || gpu_context_open(NULL, &context) || gpu_module_load(context, __image(), NULL, "
    "&module) ||\n"
    "           GPU_BUFFER_ALLOC(context, int, 5, &buffer) || idle_launch(module, gpu_launch_linear(1, 1)) ||\n"
    "           show_launch(module, gpu_launch_linear(1, 1), buffer, p, v, true, GPU_VALUE(hidden)) ||\n"
    "           gpu_context_synchronize(context);\n"
    "}\n";

static const char *const compilers[][3] = {
    {HOST_CC, "-xc", "-std=c11"}, {CLANG, "-xc", "-std=c11"}, {CLANG, "-xc++", "-std=c++11"}};

START_TEST(a_strict_program_launches_through_it) {
    ck_assert_int_eq(mkdir("3d\xe6\xb3\xa2 *", S_IRWXU), 0);
    write_sources("3d\xe6\xb3\xa2 */.gpu.h");
    write_text_file("main.c", program);
    quiet_output(RUN(compilers[_i][0], STRICT, compilers[_i][1], compilers[_i][2], "main.c", "-xnone", HOST_LIBRARY,
                     "-o", "main"));
    ck_assert_str_eq(quiet_output(RUN("env", "CGPU_BACKEND=cpu", "./main")), "?\?/ 5 42 q 2.5 1 9");
}

START_TEST(two_builds_of_one_file_share_a_program) {
    write_text_file("k.c", PRELUDE "#include <gpu/half.h>\n"
                                   "GPU_KERNEL void show(GPU_SLICE(T) all, T x, const gpu_half *h) {\n"
                                   "    printf(\"%zu %zu,\", all.length, sizeof x);\n}\n");
    COMPILE("--target=cpu", "-w", "k.c", "-DT=float", "--prefix=f32_", "-o", "f32.gpu.h");
    COMPILE("--target=cpu", "-w", "k.c", "-DT=double", "--prefix", "f64_", "-o", "f64.gpu.h");
    write_text_file(
        "main.c",
        "#include \"f32.gpu.h\"\n#include \"f64.gpu.h\"\n#include <gpu/half.h>\n"
        "int main(void) {\n"
        "    gpu_context *c; gpu_module *f32, *f64; gpu_buffer *b; gpu_launch_config one = gpu_launch_linear(1, 1);\n"
        "    return GPU_TYPE_OF(gpu_bfloat16) != GPU_TYPE_BFLOAT16 || gpu_context_open(NULL, &c) ||\n"
        "           gpu_module_load(c, f32_image(), NULL, &f32) || gpu_module_load(c, f64_image(), NULL, &f64) ||\n"
        "           gpu_buffer_alloc(c, GPU_BYTES, 64, &b) || f32_show_launch(f32, one, GPU_PART(b, 4, 12), 1, b) ||\n"
        "           f64_show_launch(f64, one, GPU_PART_AT(c, gpu_buffer_ptr(b), 16), 1, b) ||\n"
        "           gpu_context_synchronize(c);\n"
        "}\n");
    quiet_output(RUN(compilers[_i][0], STRICT, compilers[_i][1], compilers[_i][2], "main.c", "-xnone", HOST_LIBRARY,
                     "-o", "main"));
    ck_assert_str_eq(quiet_output(RUN("env", "CGPU_BACKEND=cpu", "./main")), "3 4,2 8,");
    assert_refused(RUN(CGPU_CC, "k.c", "--prefix=1st", "-o", "k.h"), "--prefix takes");
}

START_TEST(any_file_name_gives_an_identifier) {
    write_sources("3d \"x\"-\xc3\xa9.gpu.h");
    assert_contains(read_whole_file("3d \"x\"-\xc3\xa9.gpu.h", NULL), " _3d__x_____image(void)");
}

START_TEST(a_wrong_call_does_not_compile) {
    const char *const calls[] = {"-DARGUMENTS=(gpu_buffer *)0", "-DARGUMENTS=(float *)0", "-DARGUMENTS=1.0f",
                                 "-DARGUMENTS=(gpu_buffer *)0, 2"};
    write_sources("k.gpu.h");
    write_text_file("main.c",
                    "#include \"k.gpu.h\"\nint f(gpu_launch_config c) { return store_launch(0, c, ARGUMENTS); }\n");
    for (int i = 0; i < 4; i++) {
        struct outcome outcome = RUN(_i ? CLANG : HOST_CC, "-w", "-I", HEADERS, "-fsyntax-only", calls[i], "main.c");
        ck_assert_msg((outcome.status == 0) == (i == 0), "%s: %s", calls[i], outcome.errors);
    }
}

START_TEST(a_struct_of_another_layout_does_not_compile) {
    write_sources("k.gpu.h");
    write_text_file("main.c", "#include <gpu/host.h>\n#pragma pack(1)\n#include \"k.gpu.h\"\n");
    assert_refused(RUN(HOST_CC, STRICT, "-fsyntax-only", "main.c"), "point must have size 8 and alignment 4");
}

START_TEST(the_host_calls_a_kernel_file_s_helper) {
    write_text_file("k.c", PRELUDE "float update(float *f, int *i) {\n"
                                   "    gpu_atomic_add(f, 2.5f), gpu_atomic_max(f, NAN), gpu_atomic_sub(i, 3);\n"
                                   "    gpu_atomic_max(i, -9), gpu_atomic_min(i, -4);\n"
                                   "    return gpu_atomic_min(f, 2) + *f * *i;\n}\n"
                                   "GPU_KERNEL void k(float *f, int *i) { update(f + gpu_lane_id(), i); }\n");
    write_text_file("main.c", "float update(float *, int *);\n"
                              "int main(void) { return update(&(float){1}, &(int){0}) != 3.5f - 2 * 4; }\n");
    quiet_output(RUN(_i ? CLANG : HOST_CC, STRICT, "main.c", "k.c", "-lm", "-o", "main"));
    quiet_output(RUN("./main"));
}

void add_header_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_strict_program_launches_through_it, 0, 3);
    tcase_add_loop_test(tests, the_host_calls_a_kernel_file_s_helper, 0, 2);
    tcase_add_loop_test(tests, two_builds_of_one_file_share_a_program, 0, 3);
    tcase_add_test(tests, any_file_name_gives_an_identifier);
    tcase_add_loop_test(tests, a_wrong_call_does_not_compile, 0, 2);
    tcase_add_test(tests, a_struct_of_another_layout_does_not_compile);
}
