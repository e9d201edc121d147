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

void add_tests(TCase *tests) {
    add_vendor_test(tests, on_a_mock);
    add_device_test(tests, on_a_device);
}
