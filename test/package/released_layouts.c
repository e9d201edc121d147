// The enumerators and layouts that have been released, on a 64-bit host. Programs have these numbers built in, so no
// line here may ever change; a release adds its own. The test is that this file compiles.
#include <gpu.h>
#include <gpu/algorithms.h>
#include <gpu/allocator.h>
#include <gpu/base64.h>
#include <gpu/concurrent_map.h>
#include <gpu/f128.h>
#include <gpu/half.h>
#include <gpu/host.h>
#include <gpu/json.h>
#include <gpu/list.h>
#include <gpu/map.h>
#include <gpu/random.h>

#define FROZEN(condition, what) _Static_assert(condition, #what " has been released, and must not change")
#define ENUMERATION(T) FROZEN(sizeof(T) == sizeof(int), T)
#define VALUE(name, value) FROZEN((name) == (value), name)
/// Not for the structs of properties: the library allocates those, so they may grow at the end.
#define SIZE(T, size, alignment) FROZEN(sizeof(T) == (size) && _Alignof(T) == (alignment), T)
#define FIELD(T, name, offset, size) \
    FROZEN(offsetof(T, name) == (offset) && sizeof(__typeof__(((T *)0)->name)) == (size), T.name)

ENUMERATION(gpu_failure_kind);
VALUE(GPU_FAILURE_NONE, 0);
VALUE(GPU_FAILURE_ASSERT, 1);
VALUE(GPU_FAILURE_PANIC, 2);
VALUE(GPU_FAILURE_ABORT, 3);
VALUE(GPU_FAILURE_EXIT, 4);
VALUE(GPU_FAILURE_UNREACHABLE, 5);
VALUE(GPU_FAILURE_BOUNDS, 6);
VALUE(GPU_FAILURE_OVERFLOW, 7);
VALUE(GPU_FAILURE_DIVISION_BY_ZERO, 8);
VALUE(GPU_FAILURE_SHIFT, 9);
VALUE(GPU_FAILURE_NULL_POINTER, 10);
VALUE(GPU_FAILURE_INVALID_FREE, 11);
VALUE(GPU_FAILURE_STACK_OVERFLOW, 12);
VALUE(GPU_FAILURE_DIVERGENCE, 13);
VALUE(GPU_FAILURE_RACE, 14);
VALUE(GPU_FAILURE_MISALIGNED, 15);

ENUMERATION(gpu_status);
VALUE(GPU_SUCCESS, 0);
VALUE(GPU_ERROR_INVALID_VALUE, 1);
VALUE(GPU_ERROR_OUT_OF_MEMORY, 2);
VALUE(GPU_ERROR_DRIVER_NOT_FOUND, 3);
VALUE(GPU_ERROR_DRIVER_INCOMPATIBLE, 4);
VALUE(GPU_ERROR_NO_DEVICE, 5);
VALUE(GPU_ERROR_INVALID_IMAGE, 6);
VALUE(GPU_ERROR_NO_IMAGE, 7);
VALUE(GPU_ERROR_NOT_FOUND, 8);
VALUE(GPU_ERROR_UNSUPPORTED, 9);
VALUE(GPU_ERROR_ASSERT, 10);
VALUE(GPU_ERROR_EXIT, 11);
VALUE(GPU_ERROR_DEVICE_LOST, 12);
VALUE(GPU_ERROR_FORKED, 13);
VALUE(GPU_ERROR_DRIVER, 14);

ENUMERATION(gpu_backend);
VALUE(GPU_BACKEND_ANY, 0);
VALUE(GPU_BACKEND_CUDA, 1);
VALUE(GPU_BACKEND_HIP, 2);
VALUE(GPU_BACKEND_VULKAN, 3);
VALUE(GPU_BACKEND_CPU, 4);

ENUMERATION(gpu_feature);
VALUE(GPU_FEATURE_FLOAT16, 1);
VALUE(GPU_FEATURE_FLOAT64, 2);
VALUE(GPU_FEATURE_INT8, 4);
VALUE(GPU_FEATURE_INT16, 8);
VALUE(GPU_FEATURE_INT64_ATOMICS, 16);
VALUE(GPU_FEATURE_SHARED_INT64_ATOMICS, 32);
VALUE(GPU_FEATURE_WARP_OPERATIONS, 64);

ENUMERATION(gpu_device_kind);
VALUE(GPU_DEVICE_DISCRETE, 0);
VALUE(GPU_DEVICE_INTEGRATED, 1);
VALUE(GPU_DEVICE_SOFTWARE, 2);
VALUE(GPU_DEVICE_CPU, 3);

ENUMERATION(gpu_output);
VALUE(GPU_STDOUT, 0);
VALUE(GPU_STDERR, 1);

ENUMERATION(gpu_limit);
VALUE(GPU_LIMIT_STACK_SIZE, 0);
VALUE(GPU_LIMIT_PRINT_BUFFER_SIZE, 1);
VALUE(GPU_LIMIT_HEAP_SIZE, 2);

ENUMERATION(gpu_type);
VALUE(GPU_TYPE_BYTES, 0);
VALUE(GPU_TYPE_INT8, 1);
VALUE(GPU_TYPE_UINT8, 2);
VALUE(GPU_TYPE_INT16, 3);
VALUE(GPU_TYPE_UINT16, 4);
VALUE(GPU_TYPE_INT32, 5);
VALUE(GPU_TYPE_UINT32, 6);
VALUE(GPU_TYPE_INT64, 7);
VALUE(GPU_TYPE_UINT64, 8);
VALUE(GPU_TYPE_FLOAT16, 9);
VALUE(GPU_TYPE_BFLOAT16, 10);
VALUE(GPU_TYPE_FLOAT32, 11);
VALUE(GPU_TYPE_FLOAT64, 12);
VALUE(GPU_TYPE_BOOL, 13);
VALUE(GPU_TYPE_OTHER, 14);

ENUMERATION(gpu_arg_kind);
VALUE(GPU_ARG_BUFFER, 1);
VALUE(GPU_ARG_PTR, 2);
VALUE(GPU_ARG_SCALAR, 3);
VALUE(GPU_ARG_BYTES, 4);

ENUMERATION(gpu_operator);
VALUE(GPU_SUM, 0);
VALUE(GPU_MIN, 1);
VALUE(GPU_MAX, 2);

ENUMERATION(gpu_scan_kind);
VALUE(GPU_INCLUSIVE, 0);
VALUE(GPU_EXCLUSIVE, 1);

ENUMERATION(gpu_sort_order);
VALUE(GPU_ASCENDING, 0);
VALUE(GPU_DESCENDING, 1);

SIZE(gpu_dim3, 12, 4);
FIELD(gpu_dim3, x, 0, 4);
FIELD(gpu_dim3, y, 4, 4);
FIELD(gpu_dim3, z, 8, 4);

FIELD(gpu_device_properties, name, 0, 8);
FIELD(gpu_device_properties, architecture, 8, 8);
FIELD(gpu_device_properties, defect, 16, 8);
FIELD(gpu_device_properties, backend, 24, 4);
FIELD(gpu_device_properties, kind, 28, 4);
FIELD(gpu_device_properties, uuid, 32, 16);
FIELD(gpu_device_properties, compute_major, 48, 4);
FIELD(gpu_device_properties, compute_minor, 52, 4);
FIELD(gpu_device_properties, features, 56, 8);
FIELD(gpu_device_properties, memory_size, 64, 8);
FIELD(gpu_device_properties, max_buffer_size, 72, 8);
FIELD(gpu_device_properties, compute_units, 80, 4);
FIELD(gpu_device_properties, clock_mhz, 84, 4);
FIELD(gpu_device_properties, warp_size, 88, 4);
FIELD(gpu_device_properties, max_block_threads, 92, 4);
FIELD(gpu_device_properties, max_block, 96, 12);
FIELD(gpu_device_properties, max_grid, 108, 12);
FIELD(gpu_device_properties, max_shared_size, 120, 4);
FIELD(gpu_device_properties, flushes_float_subnormals, 124, 1);
FIELD(gpu_device_properties, flushes_double_subnormals, 125, 1);
FIELD(gpu_device_properties, forward_progress, 126, 1);

SIZE(gpu_image, 16, 8);
FIELD(gpu_image, data, 0, 8);
FIELD(gpu_image, size, 8, 8);

SIZE(gpu_context_desc, 88, 8);
FIELD(gpu_context_desc, device, 0, 8);
FIELD(gpu_context_desc, backend, 8, 4);
FIELD(gpu_context_desc, image, 16, 16);
FIELD(gpu_context_desc, stack_size, 32, 8);
FIELD(gpu_context_desc, print_buffer_size, 40, 8);
FIELD(gpu_context_desc, heap_size, 48, 8);
FIELD(gpu_context_desc, cpu_warp_size, 56, 4);
FIELD(gpu_context_desc, print, 64, 8);
FIELD(gpu_context_desc, print_user_data, 72, 8);
FIELD(gpu_context_desc, sleep_while_waiting, 80, 1);

SIZE(gpu_failure, 1088, 8);
FIELD(gpu_failure, kind, 0, 4);
FIELD(gpu_failure, thread_count, 4, 4);
FIELD(gpu_failure, kernel, 8, 256);
FIELD(gpu_failure, file, 264, 256);
FIELD(gpu_failure, message, 520, 512);
FIELD(gpu_failure, line, 1032, 4);
FIELD(gpu_failure, block, 1036, 12);
FIELD(gpu_failure, thread, 1048, 12);
FIELD(gpu_failure, index, 1064, 8);
FIELD(gpu_failure, length, 1072, 8);
FIELD(gpu_failure, exit_status, 1080, 4);

SIZE(gpu_context_usage, 32, 8);
FIELD(gpu_context_usage, memory_free, 0, 8);
FIELD(gpu_context_usage, heap_used, 8, 8);
FIELD(gpu_context_usage, heap_failures, 16, 8);
FIELD(gpu_context_usage, prints_dropped, 24, 8);

SIZE(gpu_element, 16, 8);
FIELD(gpu_element, type, 0, 4);
FIELD(gpu_element, size, 8, 8);

SIZE(gpu_ptr, 8, 8);
FIELD(gpu_ptr, address, 0, 8);

SIZE(gpu_module_desc, 16, 8);
FIELD(gpu_module_desc, log, 0, 8);
FIELD(gpu_module_desc, log_size, 8, 8);

FIELD(gpu_function_properties, name, 0, 8);
FIELD(gpu_function_properties, parameter_count, 8, 8);
FIELD(gpu_function_properties, features, 16, 8);
FIELD(gpu_function_properties, block, 24, 12);
FIELD(gpu_function_properties, max_block_threads, 36, 4);
FIELD(gpu_function_properties, registers, 40, 4);
FIELD(gpu_function_properties, private_size, 44, 4);
FIELD(gpu_function_properties, static_shared_size, 48, 4);
FIELD(gpu_function_properties, max_dynamic_shared_size, 52, 4);

SIZE(gpu_launch_config, 40, 8);
FIELD(gpu_launch_config, grid, 0, 12);
FIELD(gpu_launch_config, block, 12, 12);
FIELD(gpu_launch_config, dynamic_shared_size, 24, 8);
FIELD(gpu_launch_config, stream, 32, 8);

SIZE(gpu_arg, 32, 8);
FIELD(gpu_arg, kind, 0, 4);
FIELD(gpu_arg, element, 8, 16);
FIELD(gpu_arg, as, 24, 8);

SIZE(gpu_algorithms_desc, 16, 8);
FIELD(gpu_algorithms_desc, stream, 0, 8);
FIELD(gpu_algorithms_desc, never_wait, 8, 1);

SIZE(gpu_fold, 24, 8);
FIELD(gpu_fold, module, 0, 8);
FIELD(gpu_fold, name, 8, 8);
FIELD(gpu_fold, identity, 16, 8);

SIZE(gpu_float2, 8, 8);
SIZE(gpu_float4, 16, 16);
SIZE(gpu_int2, 8, 8);
SIZE(gpu_int4, 16, 16);
SIZE(gpu_uint2, 8, 8);
SIZE(gpu_uint4, 16, 16);
SIZE(gpu_double2, 16, 16);
SIZE(gpu_double4, 32, 32);
SIZE(gpu_uchar2, 2, 2);
SIZE(gpu_uchar4, 4, 4);

// The kernels' types. A host program that reads them from a buffer, or makes room for them, has these numbers too.

ENUMERATION(gpu_axis);
VALUE(GPU_X, 0);
VALUE(GPU_Y, 1);
VALUE(GPU_Z, 2);

ENUMERATION(gpu_base64_form);
VALUE(GPU_BASE64_STANDARD, 0);
VALUE(GPU_BASE64_URL, 1);

ENUMERATION(gpu_base64_status);
VALUE(GPU_BASE64_OK, 0);
VALUE(GPU_BASE64_ERROR_INVALID, 1);
VALUE(GPU_BASE64_ERROR_NO_ROOM, 2);

ENUMERATION(gpu_f128_order);
VALUE(GPU_F128_LESS, -1);
VALUE(GPU_F128_EQUAL, 0);
VALUE(GPU_F128_GREATER, 1);
VALUE(GPU_F128_UNORDERED, 2);

ENUMERATION(gpu_json_status);
VALUE(GPU_JSON_OK, 0);
VALUE(GPU_JSON_ERROR_SYNTAX, 1);
VALUE(GPU_JSON_ERROR_TRUNCATED, 2);
VALUE(GPU_JSON_ERROR_ENCODING, 3);
VALUE(GPU_JSON_ERROR_DEPTH, 4);
VALUE(GPU_JSON_ERROR_LENGTH, 5);
VALUE(GPU_JSON_ERROR_MEMORY, 6);

ENUMERATION(gpu_json_type);
VALUE(GPU_JSON_ABSENT, 0);
VALUE(GPU_JSON_NULL, 1);
VALUE(GPU_JSON_BOOL, 2);
VALUE(GPU_JSON_NUMBER, 3);
VALUE(GPU_JSON_STRING, 4);
VALUE(GPU_JSON_ARRAY, 5);
VALUE(GPU_JSON_OBJECT, 6);

typedef GPU_SLICE(float) slice;
SIZE(slice, 16, 8);
FIELD(slice, data, 0, 8);
FIELD(slice, length, 8, 8);

SIZE(gpu_half, 2, 2);
FIELD(gpu_half, bits, 0, 2);
SIZE(gpu_bfloat16, 2, 2);
FIELD(gpu_bfloat16, bits, 0, 2);

SIZE(gpu_f128, 16, 8);
FIELD(gpu_f128, low, 0, 8);
FIELD(gpu_f128, high, 8, 8);

SIZE(gpu_base64_result, 24, 8);
FIELD(gpu_base64_result, status, 0, 4);
FIELD(gpu_base64_result, length, 8, 8);
FIELD(gpu_base64_result, offset, 16, 8);

SIZE(gpu_json, 40, 8);
FIELD(gpu_json, root, 0, 8);
FIELD(gpu_json, error_offset, 8, 8);

SIZE(gpu_allocator, 16, 8);
SIZE(gpu_bump, 16, 8);
SIZE(gpu_fixed, 24, 8);
SIZE(gpu_custom, 16, 8);
FIELD(gpu_custom, alloc, 0, 8);
FIELD(gpu_custom, free, 8, 8);

typedef GPU_LIST(float) list;
SIZE(list, 40, 8);
FIELD(list, data, 0, 8);
FIELD(list, length, 8, 8);
FIELD(list, capacity, 16, 8);

SIZE(gpu_map, 40, 8);
FIELD(gpu_map, count, 0, 8);
FIELD(gpu_map, capacity, 8, 8);
SIZE(gpu_string_map, 40, 8);
FIELD(gpu_string_map, count, 0, 8);
SIZE(gpu_concurrent_map, 16, 8);
FIELD(gpu_concurrent_map, capacity, 8, 8);

SIZE(gpu_random, 48, 8);
FIELD(gpu_random, seed, 0, 8);
FIELD(gpu_random, stream, 8, 8);
FIELD(gpu_random, position, 16, 8);

// A field that is put into padding moves nothing, but old programs leave it undefined. Each of these lists every field.
#pragma GCC diagnostic error "-Wmissing-field-initializers"
const gpu_context_desc whole_context_desc = {NULL, GPU_BACKEND_ANY, {NULL, 0}, 0, 0, 0, 0, NULL, NULL, false};
const gpu_algorithms_desc whole_algorithms_desc = {NULL, false};
const gpu_failure whole_failure = {GPU_FAILURE_NONE, 0, "", "", "", 0, {0, 0, 0}, {0, 0, 0}, 0, 0, 0};
const gpu_arg whole_arg = {GPU_ARG_BUFFER, {GPU_TYPE_BYTES, 0}, {NULL}};
