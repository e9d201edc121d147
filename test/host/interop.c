// Memory and streams that belong to others, with DLPack as its own header defines it.
#include "test/host/rig.h"

#include <dlpack/dlpack.h>
#include <gpu/half.h>

#ifndef DLPACK_MAJOR_VERSION
// The installed header is older than 1.0.
struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
};
#define DLPACK_FLAG_BITMASK_READ_ONLY 1
#endif

static void count_deletion(DLManagedTensor *tensor) { ++*(int *)tensor->manager_ctx; }

static float values[] = {0, 1, 2, 3, 4, 5, 6};
static int deletions;

static DLManagedTensor make_tensor(int vendor) {
    static int64_t shape[] = {2, 1, 3}, strides[] = {3, 99, 1};
    DLTensor tensor = {values,       {vendor == ON_HIP ? kDLROCM : kDLCUDA, 0}, 3, {kDLFloat, 32, 1}, shape, strides,
                       sizeof(float)};
    return (DLManagedTensor){tensor, &deletions, count_deletion};
}

START_TEST(an_imported_tensor_lives_as_long_as_its_views) {
    struct session s = open_sample(_i, use_vendor(_i));
    DLManagedTensor tensor = make_tensor(_i);
    gpu_buffer *buffer, *view;
    REQUIRE_OK(gpu_buffer_from_dlpack(s.context, &tensor, &buffer));
    ck_assert(gpu_buffer_length(buffer) == 6 && gpu_buffer_element(buffer).type == GPU_TYPE_FLOAT32);
    REQUIRE_OK(gpu_buffer_view(buffer, 4, 2, &view));
    gpu_buffer_free(buffer);
    REQUIRE_OK(gpu_module_launch(s.module, "add", ONE_THREAD, GPU_ARGS(view, 10.f, 2)));
    ck_assert(values[4] == 4 && values[5] == 15 && values[6] == 16 && deletions == 0);
    mock.spinning_waits = 0;
    gpu_buffer_free(view);
    ck_assert(deletions == 1 && mock.spinning_waits == 0);
    tensor.dl_tensor.dtype.lanes = 2;
    tensor.dl_tensor.ndim = 0;
    REQUIRE_OK(gpu_buffer_from_dlpack(s.context, &tensor, &buffer));
    ck_assert(gpu_buffer_length(buffer) == 1 && gpu_buffer_element(buffer).type == GPU_TYPE_OTHER);
    ck_assert_uint_eq(gpu_buffer_element(buffer).size, 8);
    gpu_context_close(s.context);
    ck_assert_int_eq(deletions, 2);
}

START_TEST(a_tensor_in_use_is_deleted_when_the_work_is_done) {
    struct session s = open_sample(_i, use_vendor(_i));
    DLManagedTensor tensor = make_tensor(_i);
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_buffer_from_dlpack(s.context, &tensor, &buffer));
    mock.spinning_waits = 0;
    mock.streams_busy = true;
    gpu_buffer_free(buffer);
    ck_assert(deletions == 0 && mock.spinning_waits == 0);
    REQUIRE_OK(gpu_context_synchronize(s.context));
    ck_assert_int_eq(deletions, 1);
    gpu_context_close(s.context);
}

static void count_versioned(struct DLManagedTensorVersioned *tensor) { ++*(int *)tensor->manager_ctx; }

START_TEST(a_read_only_tensor_is_never_written) {
    static const struct {
        const char *type, *kind;
        bool accepted;
    } parameters[] = {{"const float *restrict", "pointer", true}, {"float const *", "pointer", true},
                      {"GPU_SLICE(const float)", "slice", true},  {"const float[]", "pointer", true},
                      {"float *const", "pointer", false},         {"GPU_SLICE(float)", "slice", false},
                      {"const char **", "pointer", false},        {"constant_t *", "pointer", false},
                      {"not_const *", "pointer", false}};
    struct session s = open_sample(_i, use_vendor(_i));
    struct DLManagedTensorVersioned tensor = {{2, 0},
                                              &deletions,
                                              count_versioned,
                                              DLPACK_FLAG_BITMASK_READ_ONLY,
                                              make_tensor(_i).dl_tensor},
                                    *exported;
    gpu_buffer *buffer, *view;
    DLManagedTensor *plain;
    REQUIRE_ERROR(gpu_buffer_from_dlpack_versioned(s.context, &tensor, &buffer), GPU_ERROR_UNSUPPORTED, "DLPack 2.0");
    tensor.version.major = 1, tensor.version.minor = 9;
    REQUIRE_OK(gpu_buffer_from_dlpack_versioned(s.context, &tensor, &buffer));
    REQUIRE_OK(gpu_buffer_view(buffer, 1, 2, &view));
    REQUIRE_ERROR(gpu_buffer_zero(view), GPU_ERROR_INVALID_VALUE, "read-only");
    REQUIRE_ERROR(gpu_buffer_copy_from_host(GPU_PART(view, 0, 1), values, 1), GPU_ERROR_INVALID_VALUE, "read-only");
    REQUIRE_ERROR(gpu_buffer_to_dlpack(view, &plain), GPU_ERROR_INVALID_VALUE, "read-only");
    REQUIRE_ERROR(gpu_module_launch(s.module, "add", ONE_THREAD, GPU_ARGS(view, 1.f, 1)), GPU_ERROR_INVALID_VALUE,
                  "does not point to const");
    for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++) {
        struct text lines = {0};
        gpu_module *module;
        text_printf(&lines,
                    "//cgpu kernel \"k\" arguments=16 shared=0 private=0 block=0,0,0 max_threads=0 features=0 "
                    "services=0\n//cgpu parameter \"p\" \"%s\" %s offset=0 size=%d element=float32 element_size=4 "
                    "lane=bytes alignment=4\n",
                    parameters[i].type, parameters[i].kind, *parameters[i].kind == 's' ? 16 : 8);
        REQUIRE_OK(gpu_module_load(s.context, make_image(_i == ON_HIP ? "gfx942" : "sm_80", "7.3", lines.data), NULL,
                                   &module));
        gpu_status status = gpu_module_launch(module, "k", ONE_THREAD, GPU_ARGS(view));
        ck_assert_msg((status == GPU_SUCCESS) == parameters[i].accepted, "%s", parameters[i].type);
        text_free(&lines);
    }
    REQUIRE_OK(gpu_buffer_to_dlpack_versioned(view, &exported));
    gpu_context_close(s.context);
    ck_assert(exported->version.major == 1 && exported->flags == DLPACK_FLAG_BITMASK_READ_ONLY && deletions == 0);
    ck_assert(exported->dl_tensor.data == values + 2 && exported->dl_tensor.shape[0] == 2);
    exported->deleter(exported);
    ck_assert(deletions == 1 && mock.objects == 0);
}

START_TEST(reals_of_16_bits_are_exported_as_such) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    gpu_buffer *buffer;
    struct DLManagedTensorVersioned *tensor;
    REQUIRE_OK(gpu_buffer_alloc(s.context, _i ? GPU_ELEMENT(gpu_bfloat16) : GPU_ELEMENT(gpu_half), 3, &buffer));
    REQUIRE_OK(gpu_buffer_to_dlpack_versioned(buffer, &tensor));
    DLDataType type = tensor->dl_tensor.dtype;
    ck_assert(tensor->dl_tensor.ndim == 1 && type.code == (_i ? kDLBfloat : kDLFloat) && type.bits == 16 &&
              !tensor->flags);
    tensor->deleter(tensor);
    gpu_context_close(s.context);
}

#define REQUIRE_REFUSED(field, value, status, words)                                       \
    do {                                                                                   \
        DLManagedTensor tensor = make_tensor(ON_CUDA);                                     \
        tensor.dl_tensor.field = value;                                                    \
        REQUIRE_ERROR(gpu_buffer_from_dlpack(s.context, &tensor, &buffer), status, words); \
    } while (0)

START_TEST(a_tensor_that_does_not_fit_stays_its_owners) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    gpu_buffer *buffer;
    REQUIRE_REFUSED(device.device_id, 1, GPU_ERROR_INVALID_VALUE, "on device 1");
    REQUIRE_REFUSED(device.device_type, kDLCPU, GPU_ERROR_INVALID_VALUE, "type 1");
    REQUIRE_REFUSED(strides, ((int64_t[]){1, 1, 2}), GPU_ERROR_INVALID_VALUE, "not contiguous");
    REQUIRE_REFUSED(shape, ((int64_t[]){2, -1, 3}), GPU_ERROR_INVALID_VALUE, "axis 1");
    REQUIRE_REFUSED(shape, ((int64_t[]){INT64_MAX, 1, 3}), GPU_ERROR_INVALID_VALUE, "axis 0");
    REQUIRE_REFUSED(shape, NULL, GPU_ERROR_INVALID_VALUE, "no shape");
    REQUIRE_REFUSED(dtype.bits, 4, GPU_ERROR_UNSUPPORTED, "4 bits");
    REQUIRE_REFUSED(data, NULL, GPU_ERROR_INVALID_VALUE, "address 0x4");
    gpu_context_close(s.context);
    ck_assert_int_eq(deletions, 0);
}

START_TEST(an_exported_tensor_outlives_its_buffer_and_context) {
    struct session s = open_sample(_i, use_vendor(_i));
    gpu_buffer *buffer, *vectors;
    DLManagedTensor *plain, *rows;
    REQUIRE_OK(GPU_BUFFER_ALLOC(s.context, float, 6, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, values, 6));
    REQUIRE_OK(gpu_buffer_view_as(buffer, GPU_ELEMENT(gpu_float2), &vectors));
    REQUIRE_OK(gpu_buffer_to_dlpack(buffer, &plain));
    REQUIRE_OK(gpu_buffer_to_dlpack(vectors, &rows));
    gpu_buffer_free(buffer);
    gpu_context_close(s.context);
    DLTensor a = plain->dl_tensor, b = rows->dl_tensor;
    ck_assert(a.device.device_type == (_i == ON_HIP ? kDLROCM : kDLCUDA) && a.device.device_id == 0 && !a.byte_offset);
    ck_assert(a.ndim == 1 && a.shape[0] == 6 && a.strides[0] == 1 && a.dtype.code == kDLFloat && a.dtype.bits == 32);
    ck_assert(b.ndim == 2 && b.shape[0] == 3 && b.shape[1] == 8 && b.strides[0] == 8 && b.dtype.code == kDLUInt);
    plain->deleter(plain);
    REQUIRE_BYTES(b.data, values, 6 * sizeof(float));
    rows->deleter(rows);
    ck_assert_int_eq(mock.objects, 0);
}

START_TEST(adopted_objects_are_used_and_not_destroyed) {
    struct session owner = open_sample(_i, use_vendor(_i)), s = open_sample(_i, use_vendor(_i));
    gpu_stream *stream, *adopted_stream;
    gpu_buffer *buffer, *adopted;
    gpu_function *function;
    REQUIRE_OK(gpu_stream_create(owner.context, &stream));
    REQUIRE_OK(GPU_BUFFER_ALLOC(owner.context, float, 7, &buffer));
    REQUIRE_OK(gpu_stream_adopt(s.context, gpu_stream_native(stream), &adopted_stream));
    REQUIRE_ERROR(gpu_buffer_adopt(s.context, (gpu_ptr){256}, GPU_BYTES, 1, &adopted), GPU_ERROR_INVALID_VALUE,
                  "0x100");
    REQUIRE_OK(gpu_buffer_adopt(s.context, gpu_buffer_ptr(buffer), GPU_ELEMENT(float), 7, &adopted));
    REQUIRE_OK(gpu_buffer_copy_from_host_async(adopted, values, 7, adopted_stream));
    REQUIRE_OK(gpu_module_function(s.module, "add", &function));
    ck_assert(gpu_module_native(s.module) && gpu_function_native(function));
    ck_assert_ptr_eq(gpu_context_native(s.context), _i == ON_CUDA ? &mock.devices[0] : NULL);
    gpu_context_close(s.context);
    float found[7];
    REQUIRE_OK(gpu_buffer_copy_to_host_async(buffer, found, 7, stream));
    REQUIRE_OK(gpu_stream_synchronize(stream));
    REQUIRE_BYTES(found, values, sizeof found);
    gpu_context_close(owner.context);
    ck_assert_int_eq(mock.objects, 0);
}

void add_interop_tests(TCase *tests) {
    add_vendor_test(tests, an_imported_tensor_lives_as_long_as_its_views);
    add_vendor_test(tests, a_tensor_in_use_is_deleted_when_the_work_is_done);
    add_vendor_test(tests, a_read_only_tensor_is_never_written);
    tcase_add_loop_test(tests, reals_of_16_bits_are_exported_as_such, 0, 2);
    tcase_add_test(tests, a_tensor_that_does_not_fit_stays_its_owners);
    add_vendor_test(tests, an_exported_tensor_outlives_its_buffer_and_context);
    add_vendor_test(tests, adopted_objects_are_used_and_not_destroyed);
}
