// Finding a driver, reading its devices, and choosing a device and an image.
#include "test/host/rig.h"

#include "host/os.h"

#include <stdlib.h>

static const gpu_device_properties *properties_of(const gpu_context *context) {
    return gpu_device_get_properties(gpu_context_device(context));
}

static void require_choice(const gpu_context_desc *desc, const char *name) {
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(desc, &context));
    const gpu_device_properties *device = properties_of(context);
    ck_assert_str_eq(device->backend == GPU_BACKEND_CPU ? "cpu" : device->name, name);
    gpu_context_close(context);
}

static void require_common_properties(const gpu_device_properties *device) {
    ck_assert_str_eq(device->name, "Mock A");
    ck_assert_ptr_null(device->defect);
    ck_assert(device->kind == GPU_DEVICE_DISCRETE && device->compute_major == 9 && device->compute_minor == 0);
    ck_assert(device->memory_size == MOCK_MEMORY_SIZE && device->compute_units == 40 && device->clock_mhz == 1500);
    REQUIRE_BYTES(&device->max_block, (&(gpu_dim3){1024, 512, 64}), sizeof(gpu_dim3));
    REQUIRE_BYTES(&device->max_grid, (&(gpu_dim3){INT32_MAX, 65535, 65534}), sizeof(gpu_dim3));
    ck_assert(device->max_block_threads == 1024 && device->uuid[15] == 0xa0);
}

START_TEST(cuda_describes_its_device) {
    use_vendor(ON_CUDA);
    gpu_driver *driver;
    gpu_device *device;
    REQUIRE_OK(gpu_driver_open(GPU_BACKEND_CUDA, &driver));
    ck_assert_str_eq(gpu_driver_version(driver), "13.0");
    REQUIRE_ERROR(gpu_driver_device(driver, 1, &device), GPU_ERROR_NO_DEVICE, "the driver has 1");
    REQUIRE_OK(gpu_driver_device(driver, 0, &device));
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.device = device}, &context));
    gpu_driver_close(driver);
    require_common_properties(properties_of(context));
    ck_assert_str_eq(properties_of(context)->architecture, "sm_90");
    ck_assert(gpu_context_warp_size(context) == 32 &&
              properties_of(context)->max_shared_size == MOCK_LARGE_SHARED_SIZE);
    gpu_context_close(context);
}

START_TEST(each_hip_has_its_own_name_and_layout) {
    static const struct {
        const char *library, *hidden, *shown;
        int version;
    } runtimes[] = {{"libamdhip64.so.5", "hipGetDevicePropertiesR0600", "5.7", 50731921},
                    {"libamdhip64.so.6", NULL, "6.3", 60342134},
                    {"libamdhip64.so.7", NULL, "7.1", 70125424},
                    {"/opt/rocm/lib/libamdhip64.so.7", NULL, "7.1", 70125424}};
    use_vendor(ON_HIP);
    rig.library = runtimes[_i].library;
    rig.hidden[0] = runtimes[_i].hidden;
    mock.version = runtimes[_i].version;
    gpu_driver *driver;
    gpu_device *device;
    REQUIRE_OK(gpu_driver_open(GPU_BACKEND_HIP, &driver));
    ck_assert_str_eq(gpu_driver_version(driver), runtimes[_i].shown);
    REQUIRE_OK(gpu_driver_device(driver, 0, &device));
    require_common_properties(gpu_device_get_properties(device));
    ck_assert_str_eq(gpu_device_get_properties(device)->architecture, "gfx942:sramecc+:xnack-");
    ck_assert_uint_eq(gpu_device_get_properties(device)->warp_size, 64);
    gpu_driver_close(driver);
}

START_TEST(a_runtime_that_is_loaded_comes_before_a_newer_one) {
    gpu_context_desc desc = use_vendor(ON_HIP);
    rig.library = "libamdhip64.so.7";
    rig.loaded = _i ? "libamdhip64.so" : "libamdhip64.so.6";
    require_choice(&desc, "Mock A");
    ck_assert_str_eq(rig.asked, "");
}

START_TEST(only_what_is_loaded_is_found_so) {
    char reason[256];
    ck_assert_ptr_null(os_find_loaded_library("libanl.so.1")); // Part of glibc, which nothing here needs.
    void *library = os_open_library("libanl.so.1", reason, sizeof reason);
    ck_assert(library && os_find_loaded_library("libanl.so.1") == library);
}

START_TEST(missing_and_incompatible_drivers_differ) {
    gpu_context_desc desc = use_vendor(ON_CUDA);
    gpu_context *context;
    rig.library = "none";
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_DRIVER_NOT_FOUND, "libcuda.so.1");
    rig.library = "libcuda.so";
    mock.start_result = 34;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_DRIVER_INCOMPATIBLE, "stub");
    ck_assert_int_eq(gpu_error_vendor_code(), 34);
    mock.start_result = 803;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_DRIVER_INCOMPATIBLE, "different versions");
    mock.start_result = 100;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_DEVICE, "no device");
    mock.start_result = 999;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_DRIVER, "cuInit failed with error 999: the mock's own");
    mock.start_result = 0;
    rig.hidden[0] = "cuMemAlloc_v2";
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_DRIVER_INCOMPATIBLE, "lacks cuMemAlloc_v2");
    require_choice(NULL, "cpu");
}

START_TEST(an_old_hip_is_passed_over) {
    gpu_context_desc desc = use_vendor(ON_HIP);
    gpu_context *context;
    rig.hidden[0] = "hipGetDevicePropertiesR0600";
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_DRIVER_INCOMPATIBLE, "HIP 6.3");
    mock.version = 50120531;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_DEVICE, "version 5 code objects");
    require_choice(NULL, "cpu");
    ck_assert_ptr_nonnull(strstr(rig.asked, "libvulkan.so.1"));
}

START_TEST(a_missing_option_takes_only_its_feature) {
    static const char *const optional[VENDOR_COUNT][8] = {
        {"cuFuncSetAttribute", "cuCtxSetLimit", "cuMemGetInfo_v2", "cuOccupancyMaxActiveBlocksPerMultiprocessor",
         "cuPointerGetAttribute", "cuEventElapsedTime_v2", "cuGetErrorString"},
        {"hipDeviceGetUuid", "hipDeviceSetLimit", "hipMemGetInfo", "hipPointerGetAttribute",
         "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"}};
    gpu_context_desc desc = use_vendor(_i);
    memcpy(rig.hidden, optional[_i], sizeof rig.hidden);
    struct session s = open_sample(_i, desc);
    ck_assert_uint_eq(properties_of(s.context)->max_shared_size, MOCK_USUAL_SHARED_SIZE);
    gpu_context_usage usage;
    REQUIRE_OK(gpu_context_get_usage(s.context, &usage));
    ck_assert_uint_eq(usage.memory_free, 0);
    gpu_function *speak;
    uint32_t threads;
    REQUIRE_OK(gpu_module_function(s.module, "speak", &speak));
    REQUIRE_OK(gpu_function_suggest_block_size(speak, 0, &threads));
    ck_assert_uint_eq(threads, 256);
    if (_i == ON_HIP) { // Its images bring the default stack with them.
        REQUIRE_OK(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0));
        REQUIRE_OK(gpu_context_set_limit(s.context, GPU_LIMIT_STACK_SIZE, MANIFEST_HIP_STACK_SIZE + 1));
    }
    REQUIRE_ERROR(gpu_module_launch(s.module, "deep", ONE_THREAD, NULL, 0), GPU_ERROR_UNSUPPORTED,
                  "GPU_LIMIT_STACK_SIZE");
    REQUIRE_OK(gpu_function_launch(speak, ONE_THREAD, GPU_ARGS(7, 1)));
    gpu_context_close(s.context);
    ck_assert_str_eq(rig.printed[GPU_STDOUT].data, "7 line 0\n");
}

static void add_devices(void) {
    mock.device_count = 3;
    mock.devices[0] = (struct mock_device){"Mock Small", "gfx1036", 8, 7, true};
    mock.devices[1] = (struct mock_device){"Mock 4090", "gfx1100", 8, 9, false};
    mock.devices[2] = (struct mock_device){"Mock Last", "gfx942", 9, 0, false};
}

START_TEST(each_card_names_its_matrix_unit) {
    enum { COMMON = 1 << GPU_TYPE_FLOAT16 | 1 << GPU_TYPE_INT8, ALL = COMMON | 1 << GPU_TYPE_BFLOAT16 };
    static const struct {
        struct mock_device card;
        const char *on_cuda, *on_hip;
        uint32_t cuda_types, hip_types;
    } cases[] = {{{"Mock", "gfx1030", 7, 0, false}, "none", "none", 0, 0},
                 {{"Mock", "gfx90c:xnack-", 7, 5, false}, "mma", "none", COMMON, 0},
                 {{"Mock", "gfx90a:sramecc+", 8, 9, false}, "mma", "mfma", ALL, ALL},
                 {{"Mock", "gfx942", 9, 0, false}, "wgmma", "mfma", ALL, ALL},
                 {{"Mock", "gfx1100", 10, 0, false}, "mma", "wmma", ALL, ALL},
                 {{"Mock", "gfx1201", 12, 0, false}, "mma", "wmma", ALL, ALL}};
    gpu_context_desc desc = use_vendor(_i);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpu_driver *driver;
        gpu_device *device;
        mock.devices[0] = cases[i].card;
        REQUIRE_OK(gpu_driver_open(desc.backend, &driver));
        REQUIRE_OK(gpu_driver_device(driver, 0, &device));
        const gpu_device_properties *properties = gpu_device_get_properties(device);
        ck_assert_str_eq(gpu_matrix_unit_name(properties->matrix_unit),
                         _i == ON_CUDA ? cases[i].on_cuda : cases[i].on_hip);
        ck_assert_uint_eq(properties->matrix_types, _i == ON_CUDA ? cases[i].cuda_types : cases[i].hip_types);
        gpu_driver_close(driver);
    }
}

START_TEST(the_environment_chooses_among_devices) {
    gpu_context_desc desc = use_vendor(_i);
    gpu_context *context;
    add_devices();
    require_choice(NULL, "Mock 4090");
    ck_assert_ptr_null(strstr(rig.asked, _i == ON_CUDA ? "hip" : "vulkan"));
    static const char *const choices[][2] = {
        {"1", "Mock Last"}, {"2", "Mock Small"}, {"4090", "Mock 4090"}, {"sMALL", "Mock Small"}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        setenv("CGPU_DEVICE", choices[i][0], 1);
        require_choice(NULL, choices[i][1]);
    }
    setenv("CGPU_DEVICE", "absent", 1);
    REQUIRE_ERROR(gpu_context_open(NULL, &context), GPU_ERROR_NO_DEVICE, "CGPU_DEVICE=absent");
    unsetenv("CGPU_DEVICE");
    setenv("CGPU_BACKEND", "metal", 1);
    REQUIRE_ERROR(gpu_context_open(NULL, &context), GPU_ERROR_INVALID_VALUE,
                  "CGPU_BACKEND: there is no backend 'metal'");
    setenv("CGPU_BACKEND", "cpu", 1);
    require_choice(NULL, "cpu");
    require_choice(&desc, "Mock 4090");
    setenv("CGPU_CPU_WARP_SIZE", "12", 1);
    REQUIRE_ERROR(gpu_context_open(NULL, &context), GPU_ERROR_INVALID_VALUE, "CGPU_CPU_WARP_SIZE is '12'");
}

START_TEST(each_backend_can_be_switched_off) {
    use_vendor(_i);
    gpu_context *context;
    setenv("CGPU_DISABLE", "vulkan, hip,cuda", 1);
    require_choice(NULL, "cpu");
    ck_assert_str_eq(rig.asked, "");
    setenv("CGPU_DISABLE", "cuda,hip,vulkan,cpu", 1);
    REQUIRE_ERROR(gpu_context_open(NULL, &context), GPU_ERROR_NO_DEVICE, "cpu is switched off by CGPU_DISABLE");
}

START_TEST(the_callers_own_context_stays) {
    gpu_context_desc desc = use_vendor(_i);
    add_devices();
    gpu_driver *driver;
    REQUIRE_OK(gpu_driver_open(desc.backend, &driver));
    gpu_context *contexts[2];
    gpu_stream *streams[2];
    gpu_buffer *buffers[2];
    for (size_t i = 0; i < 2; i++) {
        REQUIRE_OK(gpu_driver_device(driver, i, &desc.device));
        REQUIRE_OK(gpu_context_open(&desc, &contexts[i]));
        REQUIRE_OK(gpu_stream_create(contexts[i], &streams[i]));
        REQUIRE_OK(GPU_BUFFER_ALLOC(contexts[i], int, 4, &buffers[i]));
    }
    for (int own = _i == ON_CUDA ? -1 : 0; own < mock.device_count; own++) {
        mock_set_current_device(own);
        for (size_t i = 0; i < 4; i++) {
            REQUIRE_OK(gpu_buffer_zero_async(buffers[i % 2], streams[i % 2]));
            REQUIRE_OK(gpu_stream_synchronize(streams[i % 2]));
            ck_assert_int_eq(mock_current_device(), own);
        }
    }
    REQUIRE_ERROR(gpu_buffer_zero_async(buffers[0], streams[1]), GPU_ERROR_INVALID_VALUE, "another context");
    for (size_t i = 0; i < 2; i++) gpu_context_close(contexts[i]);
    gpu_driver_close(driver);
    ck_assert(mock_current_device() == 2 && mock.objects == 0);
}

static void require_loaded(gpu_context_desc desc, gpu_image bundle, const char *code) {
    gpu_context *context;
    gpu_module *module;
    mock.keeps_code = true;
    desc.image = bundle;
    REQUIRE_OK(gpu_context_open(&desc, &context));
    REQUIRE_OK(gpu_module_load(context, bundle, NULL, &module));
    ck_assert_str_eq(mock.code, code);
    gpu_context_close(context);
}

START_TEST(cuda_gets_the_newest_ptx_that_card_and_driver_take) {
    gpu_context_desc desc = use_vendor(ON_CUDA);
    gpu_image images[] = {make_image("sm_80", "7.3", ""), make_image("sm_90", "7.8", ""),
                          make_image("sm_75", "7.3", ""), make_image("sm_100a", "8.6", "")};
    struct text text = {0};
    bundle_write(images, 4, &text);
    gpu_image bundle = desc.image = (gpu_image){text.data, text.length};
    require_loaded(desc, bundle, ".version 7.8\n.target sm_90\n");
    mock.devices[0].major = 12;
    require_loaded(desc, bundle, ".version 7.8\n.target sm_90\n");
    mock.devices[0].major = 10;
    require_loaded(desc, bundle, ".version 8.6\n.target sm_100a\n");
    mock.version = 12060;
    require_loaded(desc, bundle, ".version 7.8\n.target sm_90\n");
    mock.version = 11040;
    require_loaded(desc, bundle, ".version 7.3\n.target sm_80\n");
    gpu_context *context;
    mock.version = 11020;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_IMAGE,
                  "PTX 7.3, and the driver, for CUDA 11.2, reads up to PTX 7.2");
    desc.backend = GPU_BACKEND_ANY;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_IMAGE, "cpu: the bundle has code for cuda only");
    mock.devices[0].major = 7;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_IMAGE, "--cuda-arch=sm_70");
    text_free(&text);
}

START_TEST(hip_gets_the_object_for_its_card) {
    gpu_context_desc desc = use_vendor(ON_HIP);
    gpu_image images[] = {make_image("gfx94", "", ""), make_image("gfx942:xnack+", "", ""),
                          make_image("gfx942", "", ""), make_image("gfx942:xnack-", "", "")};
    struct text text = {0};
    bundle_write(images, 4, &text);
    gpu_image bundle = desc.image = (gpu_image){text.data, text.length};
    require_loaded(desc, bundle, "\177ELF gfx942:xnack-");
    mock.devices[0].architecture = "gfx942";
    require_loaded(desc, bundle, "\177ELF gfx942");
    mock.devices[0].architecture = "gfx90c:xnack-";
    gpu_context *context;
    desc.backend = GPU_BACKEND_ANY;
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_IMAGE, "--amdgpu-arch=gfx90c:xnack-");
    ck_assert_ptr_nonnull(strstr(rig.asked, "libvulkan.so.1"));
    desc.image = sample_image(ON_CUDA);
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_IMAGE, "--target=hip --amdgpu-arch=gfx90c:xnack-");
    text_free(&text);
}

/// The header's processor is at byte 48.
#define GENERIC_CODE(machine, processor) \
    "                                    " machine " amdgcn-amd-amdhsa--" processor " gfx11-generic"

START_TEST(generic_code_serves_its_family_unless_a_card_has_its_own) {
    gpu_context_desc desc = use_vendor(ON_HIP);
    gpu_image images[] = {make_image_with_code("gfx1100", "", "", GENERIC_CODE("\x41", "gfx1100")),
                          make_image("gfx1102", "", "")};
    struct text text = {0};
    bundle_write(images, 2, &text);
    gpu_image bundle = desc.image = (gpu_image){text.data, text.length};
    mock.devices[0].architecture = "gfx1100";
    require_loaded(desc, bundle, "\177ELF gfx1100" GENERIC_CODE("\x41", "gfx1100"));
    mock.devices[0].architecture = "gfx1151";
    require_loaded(desc, bundle, "\177ELF gfx1100" GENERIC_CODE("\x4a", "gfx1151"));
    mock.devices[0].architecture = "gfx1102";
    require_loaded(desc, bundle, "\177ELF gfx1102");
    gpu_context *context;
    mock.devices[0].architecture = "gfx1170";
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_IMAGE, "--amdgpu-arch=gfx1170");
    mock.devices[0].architecture = "gfx950:sramecc+:xnack-";
    desc.image = make_image_with_code("gfx942:xnack+", "", "", "gfx9-4-generic");
    REQUIRE_ERROR(gpu_context_open(&desc, &context), GPU_ERROR_NO_IMAGE, "--amdgpu-arch=gfx950");
    desc.image = make_image_with_code("gfx942:xnack-", "", "", "gfx9-4-generic");
    require_choice(&desc, "Mock A");
    text_free(&text);
}

START_TEST(a_failed_load_fills_the_log) {
    struct session s = open_sample(_i, use_vendor(_i));
    char log[64];
    gpu_module_desc desc = {log, sizeof log};
    gpu_module *module = NULL;
    mock.load_result = 218;
    mock.load_errors = "line 3: bad\nfatal";
    mock.load_notes = "8 registers";
    REQUIRE_ERROR(gpu_module_load(s.context, sample_image(_i), &desc, &module), GPU_ERROR_INVALID_IMAGE,
                  _i == ON_CUDA ? "line 3: bad" : "hipModuleLoadDataEx");
    ck_assert(gpu_error_vendor_code() == 218 && !module);
    ck_assert_ptr_eq(strstr(log, _i == ON_CUDA ? "line 3: bad\nfatal\n8 registers\n" : "hipModuleLoadDataEx failed"),
                     log);
    mock.load_result = 222;
    REQUIRE_ERROR(gpu_module_load(s.context, sample_image(_i), NULL, &module), GPU_ERROR_NO_IMAGE,
                  _i == ON_CUDA ? "PTX 7.3, and the driver, for CUDA 13.0" : "too new");
    REQUIRE_ERROR(gpu_module_load_file(s.context, "absent.gpu", NULL, &module), GPU_ERROR_NOT_FOUND,
                  "absent.gpu: No such");
    mock.load_result = 0;
    mock.load_errors = NULL;
    REQUIRE_OK(gpu_module_load(s.context, sample_image(_i), &desc, &module));
    ck_assert_str_eq(log, _i == ON_CUDA ? "8 registers\n" : "");
    gpu_context_close(s.context);
}

void add_driver_tests(TCase *tests) {
    tcase_add_test(tests, cuda_describes_its_device);
    tcase_add_loop_test(tests, each_hip_has_its_own_name_and_layout, 0, 4);
    tcase_add_loop_test(tests, a_runtime_that_is_loaded_comes_before_a_newer_one, 0, 2);
    tcase_add_test(tests, only_what_is_loaded_is_found_so);
    tcase_add_test(tests, missing_and_incompatible_drivers_differ);
    tcase_add_test(tests, an_old_hip_is_passed_over);
    add_vendor_test(tests, a_missing_option_takes_only_its_feature);
    add_vendor_test(tests, each_card_names_its_matrix_unit);
    add_vendor_test(tests, the_environment_chooses_among_devices);
    add_vendor_test(tests, each_backend_can_be_switched_off);
    add_vendor_test(tests, the_callers_own_context_stays);
    tcase_add_test(tests, cuda_gets_the_newest_ptx_that_card_and_driver_take);
    tcase_add_test(tests, hip_gets_the_object_for_its_card);
    tcase_add_test(tests, generic_code_serves_its_family_unless_a_card_has_its_own);
    add_vendor_test(tests, a_failed_load_fills_the_log);
}
