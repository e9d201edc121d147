// Built with ThreadSanitizer: eight threads on one context, of each mock and each device.
#include "api.gpu.h"
#include "test/host/crowd.h"
#include "test/host/rig.h"

START_TEST(on_a_mock) {
    gpu_context_desc desc = use_vendor(_i);
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(&desc, &context));
    run_crowd(context, sample_image(_i), &rig.printed[GPU_STDOUT]);
    ck_assert_int_eq(mock.objects, 0);
}

START_TEST(on_a_device) {
    gpu_context_desc desc = {.print = collect_text, .print_user_data = rig.printed};
    run_crowd(open_device(_i, &desc), api_image(), &rig.printed[GPU_STDOUT]);
}

START_TEST(a_long_drain_shares_out_its_formatting) {
    gpu_context_desc desc = use_vendor(ON_CUDA);
    desc.print_buffer_size = 1 << 20;
    struct session s = open_sample(ON_CUDA, desc);
    REQUIRE_OK(gpu_module_launch(s.module, "speak", ONE_THREAD, GPU_ARGS(1, 40000)));
    gpu_context_close(s.context);
    ck_assert_ptr_nonnull(strstr(rig.printed[GPU_STDOUT].data, "1 line 39998\n1 line 39999\n"));
}

void add_tests(TCase *tests) {
    add_vendor_test(tests, on_a_mock);
    tcase_add_test(tests, a_long_drain_shares_out_its_formatting);
    add_device_test(tests, on_a_device);
}
