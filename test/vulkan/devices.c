// Which devices are listed, in what order, and which are refused.
#include "test/vulkan/mix.h"

#include <stdlib.h>

#define DISCRETE VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
#define INTEGRATED VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
#define SOFTWARE VK_PHYSICAL_DEVICE_TYPE_CPU

static gpu_driver *open_driver(void) {
    gpu_driver *driver;
    REQUIRE_OK(gpu_driver_open(GPU_BACKEND_VULKAN, &driver));
    return driver;
}

static gpu_driver *open_fakes(const struct fake_device *devices, uint32_t count) {
    unsetenv("CGPU_DEVICE");
    forced.devices = devices;
    forced.device_count = count;
    return open_driver();
}

static gpu_device *device_at(gpu_driver *driver, size_t index) {
    gpu_device *device;
    REQUIRE_OK(gpu_driver_device(driver, index, &device));
    return device;
}

static const gpu_device_properties *properties_at(gpu_driver *driver, size_t index) {
    return gpu_device_get_properties(device_at(driver, index));
}

START_TEST(discrete_card_comes_first_and_once_in_any_order) {
    enum { COUNT = 4, ORDERS = 24 };
    static const struct fake_device all[COUNT] = {
        {.name = "software", .type = SOFTWARE, .uuid = 1},
        {.name = "integrated", .type = INTEGRATED, .uuid = 2},
        {.name = "discrete", .type = DISCRETE, .uuid = 3},
        {.name = "layered", .type = DISCRETE, .uuid = 3, .version = VK_API_VERSION_1_2},
    };
    unsetenv("CGPU_VULKAN_VALIDATE");
    setenv("CGPU_DISABLE", "cuda,hip", true);
    gpu_driver *keeps_drivers_loaded = open_driver();
    for (int order = 0; order < ORDERS; order++) {
        struct fake_device devices[COUNT];
        for (int i = 0, rest = order; i < COUNT; rest /= ++i) {
            devices[i] = all[i];
            devices[i] = devices[rest % (i + 1)];
            devices[rest % (i + 1)] = all[i];
        }
        gpu_driver *driver = open_fakes(devices, COUNT);
        ck_assert_uint_eq(gpu_driver_device_count(driver), 3);
        ck_assert_str_eq(properties_at(driver, 0)->name, "discrete");
        ck_assert_str_eq(properties_at(driver, 1)->name, "integrated");
        ck_assert_str_eq(properties_at(driver, 2)->name, "software");
        gpu_driver_close(driver);
        if (order % 8 != 0) continue;
        gpu_context *context;
        REQUIRE_OK(gpu_context_open(NULL, &context));
        ck_assert_str_eq(gpu_device_get_properties(gpu_context_device(context))->name, "discrete");
        gpu_context_close(context);
    }
    gpu_driver_close(keeps_drivers_loaded);
}

START_TEST(bus_address_tells_cards_apart_across_drivers) {
    static const struct fake_device devices[] = {
        {"first, by its maker", DISCRETE, .uuid = 1, .pci_bus = 1, .driver = VK_DRIVER_ID_AMD_OPEN_SOURCE},
        {"first, by Mesa", DISCRETE, .uuid = 2, .pci_bus = 1, .driver = VK_DRIVER_ID_MESA_RADV},
        {"second", DISCRETE, .uuid = 3, .pci_bus = 2, .driver = VK_DRIVER_ID_MESA_RADV},
    };
    unsetenv("CGPU_VULKAN_VALIDATE");
    gpu_driver *driver = open_fakes(devices, COUNT_OF(devices));
    ck_assert_uint_eq(gpu_driver_device_count(driver), 2);
    ck_assert_str_eq(properties_at(driver, 0)->name, "first, by its maker");
    ck_assert_str_eq(properties_at(driver, 1)->name, "second");
    gpu_driver_close(driver);
}

START_TEST(software_needs_asking_for) {
    static const struct fake_device software = {.name = "slowpipe", .type = SOFTWARE};
    setenv("CGPU_DISABLE", "cuda,hip,cpu", true);
    gpu_driver_close(open_fakes(&software, 1));
    gpu_context *context;
    REQUIRE_ERROR(gpu_context_open(NULL, &context), GPU_ERROR_NO_DEVICE, "slowpipe is a software device");
    gpu_context_close(open_vulkan());
    setenv("CGPU_DEVICE", "slowpipe", true);
    REQUIRE_OK(gpu_context_open(NULL, &context));
    gpu_context_close(context);
}

START_TEST(device_under_the_floor_is_listed_last_with_its_reason) {
    static const struct fake_device devices[] = {
        {.name = "old", .type = DISCRETE, .uuid = 1, .version = VK_API_VERSION_1_1},
        {.name = "new", .type = INTEGRATED, .uuid = 2},
    };
    gpu_driver *driver = open_fakes(devices, COUNT_OF(devices));
    ck_assert_ptr_null(properties_at(driver, 0)->defect);
    ck_assert_str_eq(properties_at(driver, 1)->defect, "its driver offers Vulkan 1.1, and cgpu needs 1.2");
    gpu_driver_close(driver);
    forced.no_buffer_addresses = true;
    gpu_context *context;
    REQUIRE_ERROR(gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_VULKAN}, &context), GPU_ERROR_NO_DEVICE,
                  "lacks bufferDeviceAddress");
}

enum { INTEL = 0x8086, QUALCOMM = 0x5143 };
static const struct {
    uint32_t vendor;
    struct fake_subgroups subgroups;
    bool has_control;
    uint32_t warp_size; ///< Zero if the device is to be refused.
} widths[] = {
    {INTEL, {32, 8, 32, 64}, true, 16},       {INTEL, {32, 16, 32, 128}, true, 16},
    {INTEL, {32, 8, 32, 56}, true, 32},       {QUALCOMM, {128, 64, 128, 16}, true, 64},
    {QUALCOMM, {128, 64, 128, 16}, false, 0}, {QUALCOMM, {128, 128, 128, 16}, true, 0},
};

START_TEST(warp_size_suits_the_device_or_it_is_refused) {
    static const struct fake_device gpu = {.name = "gpu", .type = INTEGRATED};
    forced.vendor = widths[_i].vendor;
    forced.subgroups = widths[_i].subgroups;
    forced.no_subgroup_control = !widths[_i].has_control;
    gpu_driver *driver = open_fakes(&gpu, 1);
    const gpu_device_properties *device = properties_at(driver, 0);
    if (widths[_i].warp_size) {
        ck_assert_ptr_null(device->defect);
        ck_assert_uint_eq(device->warp_size, widths[_i].warp_size);
        ck_assert_uint_eq(device->max_block_threads, 1024);
    } else {
        ck_assert(device->defect && strstr(device->defect, "can have 128 lanes"));
    }
    gpu_driver_close(driver);
}

START_TEST(loader_stays_closed_unless_it_is_needed) {
    gpu_driver *driver;
    setenv("CGPU_DISABLE", "vulkan", true);
    REQUIRE_ERROR(gpu_driver_open(GPU_BACKEND_VULKAN, &driver), GPU_ERROR_DRIVER_NOT_FOUND, "switched off");
    ck_assert_int_eq(observed.loader_openings, 0);
    unsetenv("CGPU_DISABLE");
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_CPU}, &context));
    gpu_context_close(context);
    ck_assert_int_eq(observed.loader_openings, 0);
}

static bool runs_a_long_loop(gpu_device *device) {
    enum { STEPS = 1000000 };
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.device = device}, &context));
    gpu_buffer *words = make_words(context, 1);
    REQUIRE_OK(launch_mix(load_image(context, SHADER(mix_spv)), words, 1, STEPS));
    bool right = first_word(words) == mix_on_host(0, 1, STEPS);
    gpu_context_close(context);
    return right;
}

/// Debian 12's lavapipe, where it is installed, is one that must be flagged.
START_TEST(exactly_the_devices_that_cut_loops_short_are_refused) {
    gpu_driver *careful = open_driver();
    setenv("CGPU_VULKAN_ALLOW_DEFECTIVE", "1", true);
    gpu_driver *insistent = open_driver();
    for (size_t i = 0; i < gpu_driver_device_count(insistent); i++) {
        const gpu_device_properties *device = properties_at(insistent, i);
        if (device->defect) continue;
        size_t same = 0;
        while (memcmp(properties_at(careful, same)->uuid, device->uuid, sizeof device->uuid) != 0) same++;
        if (runs_a_long_loop(device_at(insistent, i))) {
            ck_assert_ptr_null(properties_at(careful, same)->defect);
            continue;
        }
        gpu_context *context;
        REQUIRE_ERROR(gpu_context_open(&(gpu_context_desc){.device = device_at(careful, same)}, &context),
                      GPU_ERROR_NO_DEVICE, "silently stops loops");
    }
    gpu_driver_close(insistent);
    gpu_driver_close(careful);
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_test(tests, discrete_card_comes_first_and_once_in_any_order);
    tcase_add_test(tests, bus_address_tells_cards_apart_across_drivers);
    tcase_add_test(tests, software_needs_asking_for);
    tcase_add_test(tests, device_under_the_floor_is_listed_last_with_its_reason);
    tcase_add_loop_test(tests, warp_size_suits_the_device_or_it_is_refused, 0, COUNT_OF(widths));
    tcase_add_test(tests, loader_stays_closed_unless_it_is_needed);
    tcase_add_test(tests, exactly_the_devices_that_cut_loops_short_are_refused);
}
