// What the tests on the mock driver share. The linker sends the library's allocations, and its search for a driver,
// through here.
#pragma once

#include "common/image.h"
#include "test/host/checks.h"
#include "test/mocks/mock.h"

#include <gpu/interop.h>

/// A loop test's `_i` is one of these.
enum vendor_index { ON_CUDA, ON_HIP, VENDOR_COUNT };
#define add_vendor_test(tests, test) tcase_add_loop_test(tests, test, 0, VENDOR_COUNT)

struct rig {
    const char *library;     ///< The one name under which the mock is found. NULL lets the system search.
    const char *loaded;      ///< A name under which the process has loaded the mock already, or NULL.
    const char *hidden[8];   ///< Symbols that it lacks.
    char asked[512];         ///< Every library that was looked for.
    long failing_allocation; ///< The allocation of this number fails.
    atomic_long allocations;
    struct text printed[2];     ///< By gpu_output.
    struct mock_launch latest;  ///< Of the kernel `echo`,
    unsigned char echoed[4096]; ///< and its arguments.
};
extern struct rig rig;

/// Installs the mock as CUDA 13 or HIP 6, and gives a descriptor that chooses it and collects what is printed.
gpu_context_desc use_vendor(int vendor);

/// What the sanitizer's allocator has handed out.
size_t bytes_allocated(void);
/// How many comparisons the library has made so far, and words it has shifted with memmove: a measure of its work that
/// no other load disturbs.
uint64_t work_done(void);

/// An image for `target`, such as "sm_80" or "gfx942", with these lines in its manifest. It is never freed.
gpu_image make_image(const char *target, const char *ptx_version, const char *lines);
/// The same, with `ptx`, or any other code, after the header.
gpu_image make_image_with_code(const char *target, const char *ptx_version, const char *lines, const char *ptx);

/// The manifest of the sample, whose kernels are:
///
///     add(float *data, float by, uint32_t count)   needs no service
///     allocate(uint32_t pages)                     marks that many pages of the heap as used
///     deep(void)                                   needs a stack
///     echo(GPU_SLICE(int) all, char c, struct wide w, gpu_float4 *v)   copies its arguments to the rig
///     fixed(void)                                  has a block of 8 x 4
///     scribble(uint64_t seed)                      fills what kernels can write with noise
///     speak(uint32_t tag, uint32_t count)          prints "TAG line N\n" that many times
///     stop(uint32_t kind, int32_t status)          fails, or exits
extern const char sample_lines[];
gpu_image sample_image(int vendor);
void run_sample_kernel(const struct mock_launch *launch);
size_t sample_parameter_size(const char *kernel, size_t index);

struct session {
    gpu_context *context;
    gpu_module *module;
};
/// Opens a context with `desc`, and loads the sample.
struct session open_sample(int vendor, gpu_context_desc desc);

void add_api_scaling_tests(TCase *tests);
void add_driver_tests(TCase *tests);
void add_fault_tests(TCase *tests);
void add_driver_graph_tests(TCase *tests);
void add_memory_tests(TCase *tests);
void add_image_tests(TCase *tests);
void add_interop_tests(TCase *tests);
void add_launch_tests(TCase *tests);
void add_ordering_tests(TCase *tests);
void add_output_tests(TCase *tests);
void add_printer_tests(TCase *tests);
void add_ptx_tests(TCase *tests);
void add_scaling_tests(TCase *tests);
