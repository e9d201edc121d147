#include "test/support/devices.h"

#include "common/backends.h"
#include "test/support/backends.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const uint32_t twin_widths[] = {32, 8, 16, 64};
enum { TWIN_WIDTH_COUNT = sizeof twin_widths / sizeof *twin_widths };

/// The twin comes last, so that its other widths follow every device's first entry.
static struct {
    gpu_backend backend;
    uint32_t warp_size;
} entries[BACKEND_COUNT + TWIN_WIDTH_COUNT];
static int device_count, entry_count;

/// Asks in a child process, since Check forks for each test and a driver does not survive that.
static bool is_present(gpu_backend backend) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        gpu_driver *driver;
        const char *reason, *name = gpu_backend_name(backend);
        gpu_device *device = find_device(backend, &driver, &reason);
        if (device)
            printf("device %d: %s: %s\n", device_count, name, gpu_device_get_properties(device)->name);
        else
            printf("skipped: %s: %s\n", name, reason);
        fflush(stdout);
        _exit(device ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)) return status == 0;
    fprintf(stderr, "looking for a %s device crashed\n", gpu_backend_name(backend));
    exit(EXIT_FAILURE);
}

static void find_devices(void) {
    if (entry_count > 0) return;
    for (size_t row = 0; row < BACKEND_COUNT; row++) {
        gpu_backend backend = gpu_backend_at(row);
        if (!backend_is_selected(backend)) continue;
        if (is_present(backend)) {
            for (int i = 0; i < (backend == GPU_BACKEND_CPU ? TWIN_WIDTH_COUNT : 1); i++, entry_count++) {
                entries[entry_count].backend = backend;
                entries[entry_count].warp_size = twin_widths[i];
            }
            device_count++;
        } else if (backend_is_required(backend)) {
            fprintf(stderr, "CGPU_REQUIRE names %s, which is missing\n", gpu_backend_name(backend));
            exit(EXIT_FAILURE);
        }
    }
    if (entry_count == 0) skip_all("no device");
}

void add_device_test(TCase *tests, const TTest *test) {
    find_devices();
    tcase_add_loop_test(tests, test, 0, device_count);
}

void add_backend_test(TCase *tests, const TTest *test, gpu_backend backend) {
    find_devices();
    int index = 0;
    while (index < device_count && entries[index].backend != backend) index++;
    if (index < device_count) {
        tcase_add_loop_test(tests, test, index, index + 1);
    } else if (backend_is_selected(backend)) {
        char reason[32];
        snprintf(reason, sizeof reason, "no %s device", gpu_backend_name(backend));
        add_skipped_test(test, reason);
    } else {
        note_deselected_test();
    }
}

void add_warp_test(TCase *tests, const TTest *test) {
    find_devices();
    tcase_add_loop_test(tests, test, 0, entry_count);
}

gpu_context *open_device(int index, const gpu_context_desc *desc) {
    gpu_context_desc chosen = desc ? *desc : (gpu_context_desc){0};
    gpu_driver *driver;
    const char *reason;
    chosen.device = find_device(entries[index].backend, &driver, &reason);
    ck_assert_msg(chosen.device, "%s", reason);
    if (!chosen.cpu_warp_size) chosen.cpu_warp_size = entries[index].warp_size;
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(&chosen, &context));
    gpu_driver_close(driver);
    return context;
}
