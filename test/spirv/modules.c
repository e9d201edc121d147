// What the compiler writes: its size, its features, its barriers and its refusals. None of this needs a device.
#include "common/image.h"
#include "test/support/process.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#define PRELUDE \
    "#include <assert.h>\n#include <gpu.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#line 1\n"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct module {
    struct manifest_kernel kernel; ///< The first.
    size_t size;
    char *assembly;
};

static struct outcome compile(const char *source, const char *option) {
    FILE *file = fopen("k.c", "w");
    ck_assert(file && fprintf(file, PRELUDE "%s\n", source) > 0 && fclose(file) == 0);
    return RUN(CGPU_CC, "--target=vulkan", "--emit=spv", option, "k.c", "-o", "k.spv");
}

static void validate(const char *path, const char *name) {
    struct outcome outcome = RUN(SPIRV_VAL, "--target-env", "vulkan1.2", path);
    ck_assert_msg(outcome.status == 0, "%s is invalid: %.1000s", name, outcome.errors);
}

static struct module build_with(const char *source, const char *option) {
    struct outcome outcome = compile(source, option);
    ck_assert_msg(outcome.status == 0, "%.1000s", outcome.errors);
    validate("k.spv", "the module");
    gpu_image image = {0}, code;
    struct manifest manifest;
    image.data = read_whole_file("k.spv", &image.size);
    ck_assert_int_eq(image_open(image, &manifest, &code), GPU_SUCCESS);
    return (struct module){manifest.kernels[0], image.size, RUN(SPIRV_DIS, "--no-indent", "k.spv").output};
}

static struct module build(const char *source) { return build_with(source, "-O2"); }

static size_t count_in(const struct module *module, const char *part) {
    size_t count = 0;
    for (const char *at = module->assembly; (at = strstr(at, part)); at++) count++;
    return count;
}

static const char *const levels[] = {"-O0", "-O2"};

START_TEST(ten_calls_of_large_functions_cost_less_than_two_copies) {
#define CONVERSIONS(calls)                                                                                        \
    "#define CONVERT(i) snprintf(text, 40, formats[i], values[i], i); values[i + 1] += strtod(text + i, NULL);\n" \
    "GPU_KERNEL void k(char *text, const char **formats, double *values) {" calls "}"
    size_t once = build_with(CONVERSIONS("CONVERT(0)"), levels[_i]).size;
    size_t ten_times = build_with(CONVERSIONS("CONVERT(0) CONVERT(1) CONVERT(2) CONVERT(3) CONVERT(4) CONVERT(5) "
                                              "CONVERT(6) CONVERT(7) CONVERT(8) CONVERT(9)"),
                                  levels[_i])
                           .size;
    ck_assert_uint_lt(ten_times, 2 * once);
}

START_TEST(a_tree_of_calls_does_not_explode) {
    enum { DEPTH = 30 };
    struct text source = {0};
    text_printf(&source, "static int f0(int *p, int x) { return p[x]; }\n");
    for (int i = 1; i <= DEPTH; i++)
        text_printf(&source, "static int f%d(int *p, int x) { return f%d(p, x) ? f%d(p, x + %d) : 1; }\n", i, i - 1,
                    i - 1, i);
    text_printf(&source, "GPU_KERNEL void k(int *p) { *p = f%d(p, 0); }", DEPTH);
    ck_assert_uint_lt(build_with(source.data, levels[_i]).size, 1 << 20);
}

/// lavapipe computes nonsense, and says nothing, inside more than 80 ifs.
START_TEST(a_long_chain_of_exits_is_not_nested_deeply) {
    struct text source = {0};
    text_printf(&source, "GPU_KERNEL void k(volatile int *p) {");
    for (int i = 0; i < 300; i++) text_printf(&source, "if (p[%d] == %d) { p[0] = 1; return; }\n", i, i);
    text_printf(&source, "}");
    struct module module = build(source.data);
    ck_assert_uint_ge(count_in(&module, "OpSelectionMerge"), 300);
    ck_assert_int_eq(RUN(SPIRV_VAL, "--max-control-flow-nesting-depth", "40", "k.spv").status, 0);
}

static const struct {
    const char *body;
    uint64_t features;
} needs[] = {
    {"printf(\"%f %s\\n\", f[0], (char *)f); assert(f[1]);", 0},
    {"snprintf((char *)f, 20, \"%g\", f[9]);", 0},
    {"f[0] = strtof((char *)d, NULL) + sinf(f[1]) / powf(f[2], f[3]);", 0},
    {"d[0] = f[0] < 1 ? -d[1] : fabs(d[2]); printf(\"%f\", d[3]);", 0},
    {"((char *)f)[1] = ((short *)f)[3]; *(_Float16 *)d *= (_Float16)f[5];", 0},
    {"free(*(void **)d); *(void **)d = malloc(f[0]);", 0},
    {"d[0] += 1;", GPU_FEATURE_FLOAT64},
    {"d[0] = sqrt(d[1]);", GPU_FEATURE_FLOAT64},
    {"gpu_atomic_add((uint64_t *)d, 1);", GPU_FEATURE_INT64_ATOMICS},
    {"GPU_SHARED uint64_t sum; f[0] = gpu_atomic_add(&sum, 1);", GPU_FEATURE_SHARED_INT64_ATOMICS},
    {"f[0] = gpu_shfl_up(f[1], 1);", GPU_FEATURE_WARP_OPERATIONS},
};

START_TEST(a_kernel_needs_only_what_it_uses) {
    struct text source = {0};
    text_printf(&source,
                "GPU_KERNEL void k(float *f, double *d) { %s }\n"
                "GPU_KERNEL void neighbour(double *d) { gpu_atomic_add(d, gpu_warp_reduce_sum(d[1])); }",
                needs[_i / 2].body);
    ck_assert_uint_eq(build_with(source.data, levels[_i % 2]).kernel.features, needs[_i / 2].features);
}

// The kernels below have no shared memory of their own.
enum { TALLY = 4, MAILBOXES = 16 };

static const struct {
    const char *body;
    size_t barriers, shared_size;
    const char *note;
} barriers[] = {
    // Plain
    {"for (int i = 0; i < n; i++) { if (t < i) p[t]++; SYNC; }", 1, 0, NULL},
    {"if (gpu_block_idx(GPU_X) >= p[0]) return; SYNC; p[t]++;", 1, 0, NULL},
    {"SYNC; assert(p[t]); if (t > n) return; p[t]++;", 1, 0, NULL},
    {"p[t] = gpu_warp_reduce_sum(t); SYNC; if (gpu_warp_id() == 0) p[t] = gpu_warp_reduce_sum(p[t]);", 1, 0, NULL},
    // Predicated
    {"if (t >= n) return; SYNC; p[t]++;", 1, 0, NULL},
    {"if (t < n) { SYNC; p[t]++; } p[t + 1] = 2;", 1, 0, NULL},
    {"assert(p[t]); SYNC; p[t]++;", 1, 0, NULL},
    {"int i = 0; while (p[i] != t) i++; if (i == 3) return; SYNC; p[t]++;", 1, 0, NULL},
    {"if (gpu_atomic_add(p, 1) == 3) return; SYNC; p[t]++;", 1, 0, NULL},
    {"if (gpu_warp_id() == 3) return; p[t] = gpu_warp_reduce_sum(t); SYNC; p[t]++;", 1, 0, NULL},
    {"if (t >= n) { printf(\"%d\", t); return; } if (n / 2 > 4) SYNC; p[t]++; SYNC; p[t]++;", 2, 0, NULL},
    {"for (int i = 0; i < t; i++) SYNC;", 2, TALLY, NULL},
    {"for (int i = 0; i < n; i++) { assert(p[t]++); SYNC; }", 2, TALLY, NULL},
    {"if (t >= n) return; do { p[t]++; SYNC; } while (--n);", 3, TALLY, NULL},
    {"if (t >= n) return; SYNC; do { p[t]++; SYNC; } while (--n);", 3, TALLY, NULL},
    {"if (t >= n) return; if (p[0]) SYNC; p[t + 1]++;", 3, TALLY + MAILBOXES, NULL},
    // With a dispatch loop
    {"for (int i = 0; i < n; i++) {\n if ((i + t) % 3 == 0) continue;\n SYNC; p[t]++; }", 2, TALLY,
     "slow: k.c:2: dispatch-loop form, since threads may part here before a barrier\n"},
    {"for (int i = 0; i < n; i++)\n\n if (i == t % n)\n p[t] = gpu_any(p[t]);", 0, 0,
     "slow: k.c:3: dispatch-loop form, since lanes may part here before a warp call\n"},
    {"int f(int);\n p[t] = f(n); } int f(int n) { return n ? f(n - 1) ^ f(n / 2) * 3 : 1;", 0, 0,
     "slow: k.c:2: a real call, through a dispatch loop\n"},
};

START_TEST(a_kernel_pays_only_for_the_ways_in_which_its_threads_can_part) {
    struct text source = {0};
    text_printf(&source, "GPU_KERNEL void k(int *p, int n) { int t = gpu_thread_idx(GPU_X); %s }", barriers[_i].body);
    struct module module = build_with(source.data, "-DSYNC=gpu_sync_threads()");
    ck_assert_uint_eq(count_in(&module, "OpControlBarrier %uint_2"), barriers[_i].barriers);
    ck_assert_uint_eq(module.kernel.shared_size, barriers[_i].shared_size);
    const char *listing = RUN(CGPU, "inspect", "k.spv").output;
    assert_contains(listing, barriers[_i].note ? barriers[_i].note : "kernel k(");
    if (!barriers[_i].note) assert_lacks(listing, "slow");
}

START_TEST(a_recursion_saves_only_what_changes_and_in_one_place) {
    struct module module = build("static int walk(const int *tree, int size, int node) { return node >= size ? 0 : "
                                 "(walk(tree, size, 2 * node) * 3 ^ walk(tree, size, 2 * node + 1)) * 5 + tree[node]; }"
                                 "GPU_KERNEL void k(int *p, int n) { *p = walk(p, n, p[1]); }");
    // The return address, the node and the first result; and nothing else is in private memory.
    ck_assert_uint_eq(module.kernel.private_size, sizeof(int[3]));
    ck_assert_uint_eq(count_in(&module, "OpAccessChain %_ptr_Function_uint"), 2 * 3);
}

START_TEST(a_loop_that_recurses_stays_rolled) {
    const char *source = "static int f(int n) { int sum = 5; for (int i = 0; i < 3; i++) if (n >> i & 1)"
                         "sum += __builtin_popcount(INNER); return sum; } GPU_KERNEL void k(int *p) { *p = f(*p); }";
    struct module plain = build_with(source, "-DINNER=n+i"), recursive = build_with(source, "-DINNER=f(n/2-i)");
    ck_assert_uint_eq(count_in(&plain, "OpBitCount"), 3);
    ck_assert_uint_eq(count_in(&recursive, "OpBitCount"), count_in(&recursive, "OpEntryPoint"));
}

START_TEST(lanes_form_groups_unless_they_go_through_a_dispatch_loop) {
    const char *source = "static int f(int n) { return n ? f(n - 1) ^ f(n / 2) * 3 : 1; }"
                         "GPU_KERNEL void k(uint64_t *p) { *p = gpu_active_lanes_with(KEY); }";
    struct module plain = build_with(source, "-DKEY=*p"), recursive = build_with(source, "-DKEY=f(*p)");
    assert_contains(plain.assembly, "OpGroupNonUniformBallot");
    ck_assert_uint_eq(plain.kernel.features, GPU_FEATURE_WARP_OPERATIONS);
    assert_lacks(recursive.assembly, "OpGroupNonUniform");
}

START_TEST(a_loop_with_a_rare_call_stays_a_loop) {
    struct module module = build("__attribute__((noinline)) static int rare(int *p, int x) { return p[x]++; }"
                                 "GPU_KERNEL void k(int *p, int n) { int sum = rare(p, n);"
                                 "for (int i = 0; i < n; i++) sum += p[i] < 0 ? rare(p, i) : 1; *p = sum; }");
    ck_assert_uint_eq(count_in(&module, "OpLoopMerge"), 2);
}

static const struct {
    const char *body;
    size_t ordering_global, others;
} orderings[] = {
    {"p[t] = 1; SYNC; q[t] = p[n];", 1, 0},
    {"int x = p[t + 1]; SYNC; p[t] = x;", 1, 0},
    {"((char *)p)[t] = 1; SYNC; p[n] = 2;", 1, 0},
    {"cells[t] = gpu_atomic_load(p); SYNC; cells[n] += q[t]; SYNC; q[t] = cells[1];", 2, 0},
    {"GPU_UNROLL_BY(1) for (int i = 0; i < n; i++) { SYNC; p[t + i] = 1; }", 1, 0},
    {"p[t] = 1; SYNC; cells[t] = 2; SYNC; q[t] = p[n] + cells[n];", 1, 1},
    {"cells[t] = t; SYNC; p[t] = cells[n];", 0, 1},
    {"int sum = 0; for (; n--; in += t) { cells[t] = *in; SYNC; sum += cells[n]; SYNC; } p[t] = sum;", 0, 2},
    {"int sum = 0; do { cells[t] = q[n]; SYNC; sum += cells[n]; SYNC; } while (--n); p[t] = sum;", 1, 2},
    {"cells[t] = p[t]; SYNC; for (; n; n /= 2) { cells[t] += cells[n]; SYNC; } p[t] = cells[0];", 1, 1},
    {"p[t] = 1; SYNC; do { cells[t] += q[n]; SYNC; } while (--n);", 1, 1},
    {"cells[t] = p[t]; SYNC; assert(cells[n]);", 0, 1},
};

START_TEST(a_barrier_orders_global_memory_wherever_that_can_matter) {
    struct text source = {0};
    text_printf(&source,
                "#define SYNC gpu_sync_threads()\nGPU_KERNEL void k(int *p, int *q, const int *restrict in, int n) {"
                "GPU_SHARED int cells[64]; int t = gpu_thread_idx(GPU_X); %s }",
                orderings[_i].body);
    struct module module = build(source.data);
    // The workgroup twice, and AcquireRelease | WorkgroupMemory | MakeAvailable | MakeVisible, plus 64 for
    // UniformMemory.
    ck_assert_uint_eq(count_in(&module, "OpControlBarrier %uint_2 %uint_2 %uint_24904"), orderings[_i].ordering_global);
    ck_assert_uint_eq(count_in(&module, "OpControlBarrier %uint_2 %uint_2 %uint_24840"), orderings[_i].others);
    if (orderings[_i].ordering_global) assert_lacks(module.assembly, "Aligned 4");
}

START_TEST(arithmetic_is_exact_unless_the_options_say_otherwise) {
    const char *source = "GPU_KERNEL void k(float *p) { p[0] = p[1] * p[2] + p[3] / p[4]; }";
    struct module exact = build(source), fast = build_with(source, "-ffast-math");
    ck_assert_uint_ge(count_in(&exact, "NoContraction"), count_in(&exact, "OpFMul") + count_in(&exact, "OpFAdd"));
    assert_contains(exact.assembly, "OpFunctionCall %uint %divide32");
    assert_lacks(fast.assembly, "NoContraction");
    assert_lacks(fast.assembly, "OpFunctionCall");
}

START_TEST(fast_math_needs_no_exact_fma) {
    const char *source = "GPU_KERNEL void k(float *p) { p[0] = fmaf(acosf(p[1]), erfcf(p[2]), log1pf(p[3])); }";
    assert_contains(build(source).assembly, "OpFunctionCall %uint %fma32");
    assert_lacks(build_with(source, "-ffast-math").assembly, "OpFunctionCall");
}

START_TEST(products_fuse_only_if_the_options_allow) {
    const char *source = "GPU_KERNEL void k(double *p) { p[0] = p[1] - p[2] * p[3]; }";
    struct module exact = build(source), contracted = build_with(source, "-ffp-contract=fast");
    assert_lacks(exact.assembly, " Fma ");
    assert_contains(contracted.assembly, " Fma ");
    assert_lacks(contracted.assembly, "OpFMul");
}

static const struct {
    const char *body, *part;
    size_t count;
} selections[] = {
    {"gpu_float4 v = *(gpu_float4 *)p; f[0] = v.x * v.y + v.w;", "OpLoad %v4uint", 1},
    {"int s = 0; for (int i = 0; i < 32; i += 8) s += (int8_t)(p[0] >> i) * (uint8_t)(p[1] >> i); p[2] = s;",
     "OpFunctionCall %uint %dot_mixed", 1},
    {"typedef _Float16 four __attribute__((ext_vector_type(4))); *(four *)p *= *(four *)f;",
     "OpFunctionCall %uint %multiply16x2", 2},
    {"uint32_t n = p[0]; p[1] /= n; p[2] %= n; p[3] /= n;", "OpConvertFToU", 1},
    {"p[1] /= gpu_warp_size(); p[2] %= gpu_warp_size();", "OpConvertFToU", 0},
    {"*f = 1 / sqrtf(f[1]);", "%divide32", 0},
    {"static const char table[] = \"abcdefghijk\"; *p = table[*p];", "OpFunctionCall %uint %read_only8", 1},
    {"static const int table[] = {5, 3, 8, 1}; *p = table[*p];", "NonWritable", 1},
    {"*p = p[*p];", "NonWritable", 0},
    {"*f = -f[1] * f[2] + f[3];", "OpFNegate", 0},
    // A NaN's payload is put back only where it can be seen.
    {"*f = gpu_half_to_float(*(gpu_half *)p);", "OpIsNan", 2},
    {"*(gpu_half *)p = gpu_half_from_float(*f * gpu_half_to_float(*(gpu_half *)p));", "OpIsNan", 0},
};

START_TEST(operations_take_their_fast_shape) {
    struct text source = {0};
    text_printf(&source, "#include <gpu/half.h>\nGPU_KERNEL void k(uint32_t *p, float *f) { %s }", selections[_i].body);
    struct module module = build(source.data);
    ck_assert_uint_eq(count_in(&module, selections[_i].part), selections[_i].count);
}

START_TEST(a_copy_stores_only_at_its_wait) {
    struct module module = build("#include <gpu/collective.h>\n"
                                 "GPU_KERNEL void k(gpu_uint4 *p, volatile float *f) { GPU_SHARED gpu_uint4 row[9];"
                                 "gpu_copy_async(row + gpu_lane_id(), p); *f *= 3; gpu_copy_wait(0); *p = row[1]; }");
    const char *work = strstr(module.assembly, "OpFMul");
    ck_assert(work && strstr(work, "OpFunctionCall %void %shared_store128"));
}

START_TEST(copies_after_a_wait_are_held_again) {
    struct module module = build("#include <gpu/collective.h>\n"
                                 "GPU_KERNEL void k(gpu_uint4 *p, volatile float *f) { GPU_SHARED gpu_uint4 row[99];"
                                 "gpu_uint4 *own = row + gpu_lane_id();"
                                 "GPU_UNROLL for (int i = 0; i < 8; i++) gpu_copy_async(own + i, p + i);"
                                 "gpu_copy_wait(0);"
                                 "gpu_copy_async(own + 9, p + 9); *f *= 3; gpu_copy_wait(0); *p = row[9]; }");
    const char *work = strstr(module.assembly, "OpFMul");
    ck_assert(work && strstr(work, "OpFunctionCall %void %shared_store128"));
}

START_TEST(pointers_of_known_origin_cost_nothing) {
    struct module module = build("GPU_KERNEL void k(gpu_float4 **rows) { GPU_SHARED gpu_float4 tile[64];"
                                 "uint32_t t = gpu_flat_thread_idx(); tile[t] = rows[0][t]; gpu_sync_threads();"
                                 "rows[1][t] = tile[t ^ 1]; }");
    assert_lacks(module.assembly, "OpBranchConditional");
    ck_assert_uint_eq(count_in(&module, "OpLoad %v4uint"), 1);
    ck_assert_uint_eq(count_in(&module, "NonPrivatePointer 16"), 2);
    ck_assert_uint_eq(module.kernel.private_size, 0);
}

START_TEST(an_address_in_the_source_is_in_global_memory) {
    struct module module = build_with(
        "GPU_KERNEL void k(int n) { int own[9] = {0}; volatile int *p = n ? own : (int *)0x7f1234560000; p[n]++; }",
        levels[_i]);
    assert_contains(module.assembly, "OpConvertUToPtr");
}

START_TEST(variables_share_memory_unless_both_are_alive) {
    struct module module =
        build_with("static int pick(int *p, int n) { int own[1000]; own[p[0]] = n; return own[p[1]]; }"
                   "GPU_KERNEL void k(int *p) { int kept[500]; kept[p[2]] = 1; p[3] = pick(p, 1); p[4] = pick(p + 1, "
                   "2); p[5] = pick(p + 2, 3) + kept[p[6]]; }",
                   levels[_i]);
    ck_assert_uint_eq(module.kernel.private_size, sizeof(int[1000 + 500]));
}

START_TEST(odd_kernels_give_valid_modules) {
    static const char *const sources[] = {
        "GPU_KERNEL void k(void) {}",
        "GPU_KERNEL void k(volatile int *p) { for (;;) { if (*p) gpu_sync_threads(); } }",
        "GPU_KERNEL void k(volatile int *p) { if (p[gpu_lane_id()]) for (;;) p[1]++; }",
        "GPU_KERNEL void k(void) { __builtin_unreachable(); }",
        "GPU_KERNEL void k(int *p) { *p = *(int *)0 + *(volatile int *)64; }",
        "GPU_KERNEL void fma32(float *p) { *p = fmaf(p[0], p[1], p[2]); }",
        "GPU_KERNEL void k(int *p) { int x = *p; __asm__ volatile(\"\" : \"+r\"(x) : : \"memory\"); *p = x; }",
        "static int f(int n) { return f(n + 1) * f(n); } GPU_KERNEL void k(int *p) { *p = f(*p); }",
        "int a, b; long gap = 5 + (long)&a; GPU_KERNEL void k(long *p) { *p = gap + (&a - &b) + (&a < &b); }",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) build_with(sources[i], levels[_i]);
}

static const struct {
    const char *source, *message;
} refusals[] = {
    {"GPU_KERNEL void k(void) {\n __asm__ volatile(\"trap;\"); }", "k.c:2: error: inline assembly"},
    {"GPU_KERNEL void k(uint64_t *p) {\n *p = __builtin_readcyclecounter(); }", "k.c:2: error: llvm.readcyclecounter"},
    {"GPU_KERNEL void k(int **p) {\n **(int __attribute__((address_space(3))) **)p = 1; }",
     "k.c:2: error: a pointer with an address space"},
    {"GPU_SHARED int cell; int *pointer = &cell; GPU_KERNEL void k(void) { *pointer = 1; }",
     "'pointer' cannot start as the address of the shared variable 'cell'"},
    {"GPU_KERNEL void k(int *p) { int all[3 << 27]; all[p[0]] = 1; p[2] = all[p[1]]; }",
     "kernel 'k' needs 1610612736 bytes"},
};

#define SUM_OF_LOCAL(count, pointer, steps)                                              \
    "#define TEN(x) x x x x x x x x x x\n#define STEP sum = sum * 3 + at[sum & 3];\n"    \
    "GPU_KERNEL void k(unsigned *p) { unsigned own[" count "], sum = *p; own[p[1]] = 1;" \
    "volatile unsigned *at = " pointer ";" steps "*p = sum; }"
#define MANY_STEPS "TEN(TEN(TEN(STEP STEP)))"

static const struct {
    const char *source;
    bool has_buffer;
    size_t entry_points;
} private_memories[] = {
    {SUM_OF_LOCAL("3072", "p[2] ? own : p", "STEP"), false, 1},
    {SUM_OF_LOCAL("3073", "p[2] ? own : p", "STEP"), true, 1},
    {SUM_OF_LOCAL("p[3]", "p[2] ? own : p", "STEP"), false, 2},
    {SUM_OF_LOCAL("8", "own", MANY_STEPS), false, 1},
    {SUM_OF_LOCAL("8", "p[2] ? own : p", MANY_STEPS), true, 1},
};

START_TEST(large_locals_and_large_kernels_take_the_private_buffer) {
    struct module module = build(private_memories[_i].source);
    bool has_buffer = private_memories[_i].has_buffer;
    ck_assert_uint_eq(module.kernel.features, has_buffer ? MANIFEST_FEATURE_PRIVATE_BUFFER : 0);
    ck_assert_uint_eq(count_in(&module, "OpEntryPoint"), private_memories[_i].entry_points);
    ck_assert_int_eq(count_in(&module, "OpAccessChain %_ptr_Function_uint") == 0, has_buffer);
    ck_assert_int_eq(strstr(RUN(CGPU, "inspect", "k.spv").output, "private in global memory") != NULL, has_buffer);
}

START_TEST(what_cannot_be_built_is_named) {
    struct outcome outcome = compile(refusals[_i].source, "-O2");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.errors, refusals[_i].message);
}

START_TEST(every_module_of_the_build_is_valid) {
    glob_t bundles;
    size_t checked = 0;
    ck_assert_int_eq(glob(BUILD_FOLDER "/{*,*/*}/*.gpu", GLOB_BRACE, NULL, &bundles), 0);
    for (size_t i = 0; i < bundles.gl_pathc; i++) {
        gpu_image bundle = {0}, images[BUNDLE_MAX_IMAGES];
        size_t count;
        bundle.data = read_whole_file(bundles.gl_pathv[i], &bundle.size);
        ck_assert_int_eq(bundle_read(bundle, images, &count), GPU_SUCCESS);
        while (count--) {
            if (image_format_of(images[count]) != IMAGE_SPIRV) continue;
            FILE *file = fopen("k.spv", "wb");
            ck_assert(file && fwrite(images[count].data, images[count].size, 1, file) == 1 && fclose(file) == 0);
            validate("k.spv", bundles.gl_pathv[i]);
            checked++;
        }
    }
    ck_assert_uint_gt(checked, 0);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, ten_calls_of_large_functions_cost_less_than_two_copies, 0, COUNT_OF(levels));
    tcase_add_loop_test(tests, a_tree_of_calls_does_not_explode, 0, COUNT_OF(levels));
    tcase_add_test(tests, a_long_chain_of_exits_is_not_nested_deeply);
    tcase_add_loop_test(tests, a_kernel_needs_only_what_it_uses, 0, COUNT_OF(needs) * COUNT_OF(levels));
    tcase_add_loop_test(tests, a_kernel_pays_only_for_the_ways_in_which_its_threads_can_part, 0, COUNT_OF(barriers));
    tcase_add_test(tests, a_recursion_saves_only_what_changes_and_in_one_place);
    tcase_add_test(tests, a_loop_that_recurses_stays_rolled);
    tcase_add_loop_test(tests, large_locals_and_large_kernels_take_the_private_buffer, 0, COUNT_OF(private_memories));
    tcase_add_test(tests, lanes_form_groups_unless_they_go_through_a_dispatch_loop);
    tcase_add_test(tests, a_loop_with_a_rare_call_stays_a_loop);
    tcase_add_loop_test(tests, a_barrier_orders_global_memory_wherever_that_can_matter, 0, COUNT_OF(orderings));
    tcase_add_test(tests, arithmetic_is_exact_unless_the_options_say_otherwise);
    tcase_add_test(tests, fast_math_needs_no_exact_fma);
    tcase_add_test(tests, products_fuse_only_if_the_options_allow);
    tcase_add_loop_test(tests, operations_take_their_fast_shape, 0, COUNT_OF(selections));
    tcase_add_test(tests, a_copy_stores_only_at_its_wait);
    tcase_add_test(tests, copies_after_a_wait_are_held_again);
    tcase_add_test(tests, pointers_of_known_origin_cost_nothing);
    tcase_add_loop_test(tests, an_address_in_the_source_is_in_global_memory, 0, COUNT_OF(levels));
    tcase_add_loop_test(tests, variables_share_memory_unless_both_are_alive, 0, COUNT_OF(levels));
    tcase_add_loop_test(tests, odd_kernels_give_valid_modules, 0, COUNT_OF(levels));
    tcase_add_loop_test(tests, what_cannot_be_built_is_named, 0, COUNT_OF(refusals));
    tcase_add_test(tests, every_module_of_the_build_is_valid);
}
