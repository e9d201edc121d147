// Records the message behind a gpu_status, for gpu_error_message on the same thread.
#pragma once

#include "common/printf_like.h"

#include <gpu/host.h>

/// The macros give back their `status`. An argument may be the current message, to add context to it.
/// The function is exported for cgpu::algorithms alone, and is not part of the API.
GPU_API PRINTF_LIKE(2, 3) __attribute__((cold)) void gpu_error_record_(int vendor_code, const char *format, ...);
#define fail(status, ...) (gpu_error_record_(0, __VA_ARGS__), (status))
#define fail_with_code(status, vendor_code, ...) (gpu_error_record_(vendor_code, __VA_ARGS__), (status))
#define fail_out_of_host_memory() fail(GPU_ERROR_OUT_OF_MEMORY, "out of host memory")

/// Returns from the calling function if `call` fails.
#define TRY(call)                                 \
    do {                                          \
        gpu_status tried_ = (call);               \
        if (tried_ != GPU_SUCCESS) return tried_; \
    } while (0)
