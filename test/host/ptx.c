// Another compiler's PTX.
#include "host/cuda/ptx.h"
#include "common/separate_compilation.h"
#include "test/host/rig.h"

static const char foreign[] = "//\n// .entry in_a_comment(\n/* .entry too */ .version 8.4\n.target sm_52, debug\n"
                              ".file 1 \"/a/.entry b.cu\"\n"
                              ".extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);\n"
                              ".visible .entry zeta(.param .u32 declared_first);\n"
                              ".visible .entry zeta(.param .u32 zeta_param_0) .pragma \"nounroll\"; { ret; }\n"
                              ".visible .entry _Z3bareIfEv\n{ ret; }\n"
                              ".weak .entry add(\n\t.param .u64 .ptr .global .align 16 add_param_0,\n"
                              "\t.param .f32 add_param_1, .param .b32 add_param_2)\n.maxntid 128, 1, 1\n{ ret; }\n"
                              ".entry $by_value(.param .align 8 .b8 p[24], .param .u8 q) { ret; }\n";

static gpu_image image_of(const char *text) { return (gpu_image){text, strlen(text)}; }

START_TEST(kernels_and_parameters_are_found) {
    struct ptx_header header;
    REQUIRE_OK(ptx_read_header(image_of(foreign), &header));
    ck_assert(header.major == 8 && header.minor == 4 && header.target == 52 && !header.suffix);
    struct manifest manifest = {0};
    REQUIRE_OK(ptx_read_kernels(image_of(foreign), &manifest));
    struct text found = {0};
    for (size_t i = 0; i < manifest.kernel_count; i++) {
        const struct manifest_kernel *kernel = &manifest.kernels[i];
        text_printf(&found, "%s:", kernel->name);
        for (const struct manifest_parameter *p = kernel->parameters;
             p && p < kernel->parameters + kernel->parameter_count; p++)
            text_printf(&found, " %s %s %u", p->name, p->c_type, p->size);
        text_printf(&found, "\n");
    }
    ck_assert_str_eq(found.data,
                     "$by_value: p .b8[24] 24 q .u8 1\n_Z3bareIfEv:\n"
                     "add: add_param_0 .u64 8 add_param_1 .f32 4 add_param_2 .b32 4\nzeta: zeta_param_0 .u32 4\n");
    text_free(&found);
    manifest_free(&manifest);
}

static void keep_arguments(const struct mock_launch *launch) {
    static const size_t sizes[] = {8, 4, 4};
    for (size_t i = 0; launch->pointers && i < 3; i++) memcpy(rig.echoed + 8 * i, launch->pointers[i], sizes[i]);
}

START_TEST(foreign_kernels_are_checked_and_launched) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    mock.run = keep_arguments;
    gpu_buffer *buffer;
    REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, float, 1, &buffer));
    REQUIRE_OK(gpu_module_load(s.context, image_of(foreign), NULL, &s.module));
    REQUIRE_OK(gpu_module_launch(s.module, "add", ONE_THREAD, GPU_ARGS(buffer, 1.f, 9)));
    REQUIRE_BYTES(rig.echoed, ((uint64_t[]){gpu_buffer_ptr(buffer).address, 0x3f800000, 9}), 24);
    REQUIRE_ERROR(gpu_module_launch(s.module, "add", ONE_THREAD, GPU_ARGS(buffer, 1.f)), GPU_ERROR_INVALID_VALUE,
                  "add_param_2");
    REQUIRE_ERROR(gpu_module_launch(s.module, "add", ONE_THREAD, GPU_ARGS(buffer, 1., 9)), GPU_ERROR_INVALID_VALUE,
                  "add_param_1");
    REQUIRE_OK(gpu_module_global(s.module, "counter", &buffer));
    REQUIRE_ERROR(gpu_module_global(s.module, "absent", &buffer), GPU_ERROR_NOT_FOUND, "'absent'");
    // Nothing says whether such a kernel recurses, so it gets a stack when the program has asked for a size.
    ck_assert_uint_eq(mock.stack_limit, 1024);
    REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_STACK_SIZE, 30000));
    REQUIRE_OK(gpu_module_launch(s.module, "_Z3bareIfEv", ONE_THREAD, NULL, 0));
    ck_assert_uint_ge(mock.stack_limit, 30000);
    gpu_context_close(s.context);
}

START_TEST(bad_ptx_is_refused) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
#define HEADING ".version 7.0\n.target sm_70\n"
#define LOAD(text) gpu_module_load(s.context, image_of(text), NULL, &s.module)
    REQUIRE_ERROR(LOAD("// A C file.\nint x;"), GPU_ERROR_INVALID_IMAGE, ".version and .target");
    REQUIRE_ERROR(LOAD(".version 9.2\n.target sm_80\n"), GPU_ERROR_NO_IMAGE, "PTX 9.2, and the driver, for CUDA 13.0");
    REQUIRE_ERROR(LOAD(HEADING ".entry k(.param .texref t) {}"), GPU_ERROR_INVALID_IMAGE,
                  "parameter 1 of the PTX kernel 'k'");
    REQUIRE_ERROR(LOAD(HEADING ".entry k(.param .u32 a"), GPU_ERROR_INVALID_IMAGE, "have no end");
    REQUIRE_OK(LOAD(HEADING ".entry k(.param .b8 a[4097]) {}"));
    REQUIRE_ERROR(gpu_module_launch(s.module, "k", ONE_THREAD, NULL, 0), GPU_ERROR_UNSUPPORTED, "the limit is 4096");
    gpu_context_close(s.context);
}

static const struct {
    const char *hidden, *loaded, *log;
    int version, link_result;
    unsigned options;
} linkers[] = {
    {NULL, MOCK_LINKED_CODE, "", 13000, 0, 2},
    {NULL, MOCK_LINKED_CODE, "", 12080, 0, 1},
    {NULL, HEADING, "compiled as a whole, since cuLinkComplete failed with error 999", 13000, 999, 2},
    {"cuLinkComplete", HEADING, "", 13000, 0, 0},
};

START_TEST(an_image_that_asks_goes_through_the_linker) {
    gpu_context_desc desc = use_vendor(ON_CUDA);
    rig.hidden[0] = linkers[_i].hidden;
    mock.version = linkers[_i].version;
    mock.link_result = linkers[_i].link_result;
    mock.keeps_code = true;
    struct session s = open_sample(ON_CUDA, desc);
    REQUIRE_OK(LOAD(HEADING SEPARATE_COMPILATION_LINE "64\n")); // Too late to count.
    ck_assert_uint_eq(mock.link_options, 0);
    char log[200];
    REQUIRE_OK(gpu_module_load(s.context, image_of("//\n" SEPARATE_COMPILATION_LINE "72\n" HEADING),
                               &(gpu_module_desc){.log = log, .log_size = sizeof log}, &s.module));
    ck_assert_str_eq(mock.code, linkers[_i].loaded);
    ck_assert_msg(*linkers[_i].log ? strstr(log, linkers[_i].log) != NULL : !*log, "%s", log);
    ck_assert_uint_eq(mock.link_options, linkers[_i].options);
    ck_assert_uint_eq(mock.linked_registers, linkers[_i].options ? 72 : 0);
    gpu_context_close(s.context);
    ck_assert_int_eq(mock.objects, 0);
}

void add_ptx_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_image_that_asks_goes_through_the_linker, 0, sizeof linkers / sizeof *linkers);
    tcase_add_test(tests, kernels_and_parameters_are_found);
    tcase_add_test(tests, foreign_kernels_are_checked_and_launched);
    tcase_add_test(tests, bad_ptx_is_refused);
}
