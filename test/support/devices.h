// Runs a Check test on each device that is present: the best usable one of every backend. Link with test-devices.
//
//     START_TEST(doubles) {
//         gpu_context *context = open_device(_i, NULL);
//         ...
//     }
//     void add_tests(TCase *tests) { add_device_test(tests, doubles); }
//
// CGPU_BACKEND picks one backend. A missing one is reported as skipped, or fails the program if CGPU_REQUIRE, a list
// such as "cpu,vulkan", names it.
#pragma once

#include "test/support/test.h"

#include <gpu/host.h>

#define REQUIRE_OK(call)                                                                                              \
    do {                                                                                                              \
        gpu_status status_ = (call);                                                                                  \
        if (status_ != GPU_SUCCESS) ck_abort_msg("%s: %s: %s", #call, gpu_status_name(status_), gpu_error_message()); \
    } while (0)

void add_device_test(TCase *tests, const TTest *test);
/// Adds it for one backend alone, or reports it as skipped.
void add_backend_test(TCase *tests, const TTest *test, gpu_backend backend);
/// As add_device_test, but the twin runs it at each of its widths.
void add_warp_test(TCase *tests, const TTest *test);

/// Opens the device that the test's `_i` stands for. `desc` may be NULL.
gpu_context *open_device(int index, const gpu_context_desc *desc);
