// The mock driver. An alias must lie in the unit of its function, so the other parts are included.
#include "host/vendor/entries.h"
#include "host/vendor/types.h"
#include "test/mocks/mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, NOT_FOUND = 500, ALIGNMENT = 256 };

struct mock mock = {.version = 13000,
                    .device_count = 1,
                    .devices = {{"Mock A", "gfx942:sramecc+:xnack-", 9, 0, false}},
                    .stack_limit = 1024};

#define REQUIRE(condition) ((condition) ? (void)0 : misuse(__func__, #condition))
#define TRY(call)                    \
    do {                             \
        int result_ = (call);        \
        if (result_) return result_; \
    } while (0)

static _Noreturn void misuse(const char *call, const char *condition) {
    fprintf(stderr, "the mock driver's %s needs %s\n", call, condition);
    abort();
}

static bool torn_down;

static void tear_down(void) { torn_down = true; }

// Counts are relaxed, or they would order the threads and hide a race from ThreadSanitizer.
static long count(atomic_long *counter, long step) {
    return atomic_fetch_add_explicit(counter, step, memory_order_relaxed) + step;
}

static _Thread_local int last_error;

int mock_last_error(void) { return last_error; }

/// As HIP 7 does, which a later success does not undo.
static int keep_error(int result) {
    if (result && mock.is_hip && (result != RESULT_NOT_READY || mock.version < 70000000)) last_error = result;
    return result;
}

/// Gives the error that this call should return.
static int any_call(void) {
    REQUIRE(!torn_down);
    return keep_error(count(&mock.calls, 1) == mock.failing_call ? mock.failure : 0);
}

static _Thread_local int current_device = -1;

int mock_current_device(void) { return mock.is_hip && current_device < 0 ? 0 : current_device; }

void mock_set_current_device(int device) { current_device = device; }

static int device_call(void) {
    TRY(any_call());
    REQUIRE(mock_current_device() >= 0);
    return atomic_load_explicit(&mock.lost, memory_order_relaxed) ? MOCK_FAULT : 0;
}

// Devices and contexts

static int start(unsigned flags) {
    static bool started;
    REQUIRE(flags == 0);
    if (!started) REQUIRE(atexit(tear_down) == 0);
    started = true;
    TRY(any_call());
    return mock.start_result;
}

static int answer(int *to, int value) {
    TRY(any_call());
    *to = value;
    return 0;
}

static int version_of(int *version) { return answer(version, mock.version); }
static int device_count(int *devices) { return answer(devices, mock.device_count); }
static int device_handle(int *device, int ordinal) { return answer(device, ordinal); }
static int get_device(int *device) { return answer(device, mock_current_device()); }

static int take_error(void) {
    int taken = last_error;
    last_error = 0;
    return taken;
}

static int error_string(vendor_result result, const char **text) {
    *text = result == 999 ? "the mock's own words" : NULL;
    return *text ? 0 : RESULT_INVALID_VALUE;
}

static int device_uuid(vendor_uuid *uuid, int device) {
    TRY(any_call());
    memset(uuid, 0xa0 + device, 16);
    return 0;
}

static int device_name(char *name, int size, int device) {
    snprintf(name, (size_t)size, "%s", mock.devices[device].name);
    return any_call();
}

static int device_memory(size_t *bytes, int device) {
    REQUIRE(device < mock.device_count);
    *bytes = MOCK_MEMORY_SIZE;
    return any_call();
}

static int device_attribute(int *value, vendor_device_attribute attribute, int ordinal) {
    const struct mock_device *device = &mock.devices[ordinal];
    const int values[] = {[DEVICE_MAX_THREADS] = 1024,     [DEVICE_MAX_BLOCK_X] = 1024,
                          [DEVICE_MAX_BLOCK_Y] = 512,      [DEVICE_MAX_BLOCK_Z] = 64,
                          [DEVICE_MAX_GRID_X] = INT32_MAX, [DEVICE_MAX_GRID_Y] = 65535,
                          [DEVICE_MAX_GRID_Z] = 65534,     [DEVICE_USUAL_SHARED_SIZE] = MOCK_USUAL_SHARED_SIZE,
                          [DEVICE_WARP_SIZE] = 32,         [DEVICE_CLOCK_KHZ] = 1500000,
                          [DEVICE_COMPUTE_UNITS] = 40,     [DEVICE_INTEGRATED] = device->integrated,
                          [DEVICE_MAJOR] = device->major,  [DEVICE_LARGE_SHARED_SIZE] = MOCK_LARGE_SHARED_SIZE,
                          [DEVICE_MINOR] = device->minor};
    return answer(value, values[attribute]);
}

#define DECLARE_OFFSET(field, in_5, in_6) size_t field;
#define OFFSET_IN_5(field, in_5, in_6) in_5,
#define OFFSET_IN_6(field, in_5, in_6) in_6,
struct layout {
    HIP_PROPERTIES(DECLARE_OFFSET)
};
#define PUT(field, T, ...) memcpy(bytes + layout.field, (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}))

static int fill_properties(char *bytes, size_t size, struct layout layout, const struct mock_device *device) {
    memset(bytes, 0x5a, size);
    memcpy(bytes + layout.name, device->name, strlen(device->name) + 1);
    memcpy(bytes + layout.gcnArchName, device->architecture, strlen(device->architecture) + 1);
    PUT(totalGlobalMem, size_t, MOCK_MEMORY_SIZE);
    PUT(sharedMemPerBlock, size_t, MOCK_USUAL_SHARED_SIZE);
    PUT(warpSize, int, 64);
    PUT(maxThreadsPerBlock, int, 1024);
    PUT(maxThreadsDim, int, 1024, 512, 64);
    PUT(maxGridSize, int, INT32_MAX, 65535, 65534);
    PUT(clockRate, int, 1500000);
    PUT(major, int, device->major);
    PUT(minor, int, device->minor);
    PUT(multiProcessorCount, int, 40);
    PUT(integrated, int, device->integrated);
    return any_call();
}

static int properties_5(vendor_properties *bytes, int device) {
    REQUIRE(mock.version < 60000000);
    return fill_properties(bytes, HIP_5_PROPERTIES_SIZE, (struct layout){HIP_PROPERTIES(OFFSET_IN_5)},
                           &mock.devices[device]);
}

static int properties_6(vendor_properties *bytes, int device) {
    return fill_properties(bytes, HIP_6_PROPERTIES_SIZE, (struct layout){HIP_PROPERTIES(OFFSET_IN_6)},
                           &mock.devices[device]);
}

static int retain_context(vendor_context *context, int device) {
    TRY(any_call());
    count(&mock.objects, 1);
    *context = &mock.devices[device];
    return 0;
}

static int release_context(int device) {
    REQUIRE(device < mock.device_count);
    count(&mock.objects, -1);
    return any_call();
}

static int get_context(vendor_context *context) {
    TRY(any_call());
    *context = current_device < 0 ? NULL : &mock.devices[current_device];
    return 0;
}

static int set_device(int device) {
    TRY(any_call());
    count(&mock.switches, 1);
    current_device = device;
    return 0;
}

static int set_context(vendor_context context) {
    return set_device(context ? (int)((struct mock_device *)context - mock.devices) : -1);
}

static int get_limit(size_t *bytes, vendor_limit limit) {
    REQUIRE(limit == LIMIT_STACK);
    *bytes = mock.stack_limit;
    return device_call();
}

static int set_limit(vendor_limit limit, size_t bytes) {
    TRY(device_call());
    if (limit != LIMIT_STACK || bytes > MOCK_MAX_STACK_SIZE) return RESULT_INVALID_VALUE;
    mock.stack_limit = bytes;
    return 0;
}

static int memory_info(size_t *available, size_t *total) {
    *total = MOCK_MEMORY_SIZE;
    *available = (mock.memory_size ? mock.memory_size : MOCK_MEMORY_SIZE) - (size_t)mock.device_bytes;
    return device_call();
}

#include "test/mocks/objects.h"

#include "test/mocks/graphs.h"

#define EXPORT(field, name, need, parameters) int name parameters __attribute__((alias(#field)));
#define EXPORT_BOTH(field, cuda, hip, need, parameters) \
    EXPORT(field, cuda, need, parameters) EXPORT(field, hip, need, parameters)
SHARED_ENTRIES(EXPORT_BOTH)
CUDA_ENTRIES(EXPORT)
CUDA_REVISED_ENTRIES(EXPORT)
HIP_ENTRIES(EXPORT)

// The driver keeps these for programs built long ago. Their arguments differ from today's.
#define LEGACY(name) \
    int name(void) { misuse(#name, "never to be called"); }
LEGACY(cuDeviceTotalMem)
LEGACY(cuDevicePrimaryCtxRelease)
LEGACY(cuMemGetInfo)
LEGACY(cuMemAlloc)
LEGACY(cuMemFree)
LEGACY(cuMemHostGetDevicePointer)
LEGACY(cuMemcpyHtoDAsync)
LEGACY(cuMemcpyDtoHAsync)
LEGACY(cuMemcpyDtoDAsync)
LEGACY(cuMemcpy3DAsync)
LEGACY(cuGraphAddKernelNode)
LEGACY(cuGraphExecKernelNodeSetParams)
LEGACY(cuGraphAddDependencies)
LEGACY(cuLinkCreate)
LEGACY(cuLinkAddData)
LEGACY(cuModuleGetGlobal)
LEGACY(cuStreamDestroy)
LEGACY(cuEventDestroy)
