// The state of the process that the library is called in: its floating-point modes, its standard descriptors, its
// address space and its forks.
#include "surroundings.gpu.h"
#include "test/host/checks.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VALUE_COUNT = 6, BLOCK_COUNT = 64, CHILD_SECONDS = 60, MIB = 1 << 20, WRONG_RESULT = 100 };
static const char expected_text[] = "2 0.1000000000000000055511151\n";

static gpu_status launch_calculation(gpu_context *context, float values[VALUE_COUNT]) {
    static const float inputs[VALUE_COUNT] = {1, 1, 1, FLT_MIN};
    gpu_module *module;
    gpu_buffer *buffer;
    gpu_status status = gpu_module_load(context, surroundings_image(), NULL, &module);
    if (!status) status = GPU_BUFFER_ALLOC(context, float, VALUE_COUNT, &buffer);
    if (!status) status = gpu_buffer_copy_from_host(buffer, inputs, VALUE_COUNT);
    if (!status) status = calculate_launch(module, gpu_launch_linear(BLOCK_COUNT, 1), buffer);
    if (!status) status = gpu_context_synchronize(context);
    return status ? status : gpu_buffer_copy_to_host(buffer, values, VALUE_COUNT);
}

/// Gives a gpu_status or WRONG_RESULT, and does no arithmetic of its own.
static int calculate(gpu_context *context) {
    static const float kept[VALUE_COUNT] = {1, 1, 0x1.555556p-2f, 0x1p-127f, 1, 1};
    static const float flushed[VALUE_COUNT] = {1, 1, 0x1.555556p-2f, 0, 1, 1};
    float values[VALUE_COUNT];
    gpu_status status = launch_calculation(context, values);
    if (status != GPU_SUCCESS) return (int)status;
    bool may_flush = gpu_device_get_properties(gpu_context_device(context))->flushes_float_subnormals;
    bool right = same_bytes(values, kept, sizeof values) || (may_flush && same_bytes(values, flushed, sizeof values));
    return right ? GPU_SUCCESS : WRONG_RESULT;
}

static struct text printed[2];
static const gpu_context_desc collecting = {.print = collect_text, .print_user_data = printed};

/// Runs `body` in a child, which must exit by itself. Gives its status.
static int in_child(int (*body)(int argument), int argument) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(CHILD_SECONDS);
        exit(body(argument));
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_msg(WIFEXITED(status), "with %d, the child ended: %s", argument, strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

// Floating-point modes

/// The control bits of the vector unit, and those of them that flush subnormals.
#ifdef __x86_64__
#include <xmmintrin.h>
enum { FLUSH_BITS = 0x8040 };
static unsigned read_control(void) { return _mm_getcsr() & ~0x3fu; }
static void write_control(unsigned bits) { _mm_setcsr(bits); }
#else
enum { FLUSH_BITS = 1 << 24 };
static unsigned read_control(void) {
    uint64_t bits;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return (unsigned)bits;
}
static void write_control(unsigned bits) { __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)bits)); }
#endif

static unsigned control_in_callback;

static void note_control(void *texts, gpu_output output, const char *text, size_t length) {
    control_in_callback = read_control();
    collect_text(texts, output, text, length);
}

static void calculate_in_modes(int device, int rounding, int traps, unsigned flush_bits) {
    // A pipeline from a cache would not be compiled in these modes.
    setenv("CGPU_VULKAN_CACHE", "0", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    fesetround(rounding);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    write_control(read_control() | flush_bits);
    unsigned before = read_control();
    int traps_before = fegetexcept();

    gpu_context *context = open_device(device, &(gpu_context_desc){.print = note_control, .print_user_data = printed});
    gpu_event *event;
    double seconds;
    int outcome = calculate(context);
    REQUIRE_OK(gpu_event_create(context, &event));
    REQUIRE_OK(gpu_event_record(event, NULL));
    REQUIRE_OK(gpu_event_elapsed(event, event, &seconds));
    gpu_context_close(context);

    bool restored = read_control() == before && fegetround() == rounding && fegetexcept() == traps_before;
    fesetenv(FE_DFL_ENV);
    ck_assert_int_eq(outcome, GPU_SUCCESS);
    ck_assert(restored);
    ck_assert_uint_eq(control_in_callback, before);
    ck_assert_str_eq(printed[GPU_STDOUT].data, expected_text);
}

START_TEST(rounding_upward_stays_with_the_caller) { calculate_in_modes(_i, FE_UPWARD, 0, 0); }

START_TEST(rounding_downward_and_flushing_stay_with_the_caller) { calculate_in_modes(_i, FE_DOWNWARD, 0, FLUSH_BITS); }

START_TEST(traps_stay_with_the_caller) { calculate_in_modes(_i, FE_TONEAREST, FE_ALL_EXCEPT, 0); }

// Descriptors

static int tested_device;

static bool are_unusable(int descriptors) {
    for (int number = 0; number <= STDERR_FILENO; number++) {
        char byte = 0;
        if (!(descriptors >> number & 1)) continue;
        if ((number == STDIN_FILENO ? read(number, &byte, 1) : write(number, &byte, 1)) >= 0 || errno != EBADF)
            return false;
    }
    return true;
}

static void close_descriptors(int descriptors) {
    for (int number = 0; number <= STDERR_FILENO; number++)
        if (descriptors >> number & 1) close(number);
}

/// `descriptors` has a bit for each one to close.
static int calculate_without(int descriptors) {
    const gpu_context_desc *desc = descriptors >> STDOUT_FILENO & 1 ? NULL : &collecting;
    close_descriptors(descriptors);
    gpu_context *context = open_device(tested_device, desc);
    if (calculate(context) || !are_unusable(descriptors)) return EXIT_FAILURE;
    // A daemon closes them when it has already started.
    close_descriptors(descriptors);
    return calculate(context) || !are_unusable(descriptors);
}

START_TEST(no_file_takes_a_closed_standard_descriptor) {
    tested_device = _i;
    static const int sets[] = {1 << STDIN_FILENO, 1 << STDOUT_FILENO, 1 << STDERR_FILENO, 7};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) ck_assert_int_eq(in_child(calculate_without, sets[i]), 0);
}

// Forks

static int calculate_on(int backend) {
    gpu_context_desc desc = collecting;
    desc.backend = (gpu_backend)backend;
    gpu_context *context;
    gpu_status status = gpu_context_open(&desc, &context);
    return status ? (int)status : calculate(context);
}

START_TEST(a_forked_child_runs_or_is_refused_and_exits) {
    unsetenv("CGPU_VULKAN_VALIDATE"); // The layers' own exit handler hangs in any child of a process that uses them.
    gpu_context *context = open_device(_i, &collecting);
    gpu_backend backend = gpu_device_get_properties(gpu_context_device(context))->backend;
    ck_assert_int_eq(calculate(context), GPU_SUCCESS);
    ck_assert_int_eq(in_child(calculate_on, backend), backend == GPU_BACKEND_CPU ? GPU_SUCCESS : GPU_ERROR_FORKED);
    // Enough threads to take the place of every one that the parent's driver has.
    setenv("CGPU_CPU_THREADS", "64", true);
    ck_assert_int_eq(in_child(calculate_on, GPU_BACKEND_CPU), GPU_SUCCESS);
    ck_assert_int_eq(calculate(context), GPU_SUCCESS);
    gpu_context_close(context);
}

START_TEST(a_child_may_use_vulkan_once_the_parent_has_closed_it) {
    gpu_context *context = open_device(_i, &collecting);
    ck_assert_int_eq(calculate(context), GPU_SUCCESS);
    gpu_context_close(context);
    ck_assert_int_eq(in_child(calculate_on, GPU_BACKEND_VULKAN), GPU_SUCCESS);
}

// Address space

static gpu_backend tested_backend;

static void leave_address_space(int mebibytes) {
    struct text pages = {0};
    if (text_append_file(&pages, "/proc/self/statm", 4096) != 0) abort();
    rlim_t size = strtoul(pages.data, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + (rlim_t)mebibytes * MIB;
    text_free(&pages);
    if (setrlimit(RLIMIT_AS, &(struct rlimit){size, size}) != 0) abort();
}

static int limit_then_open(int mebibytes) {
    leave_address_space(mebibytes);
    return calculate_on(tested_backend);
}

static int open_then_limit(int mebibytes) {
    gpu_context *context = open_device(tested_device, &collecting);
    leave_address_space(mebibytes);
    return calculate(context);
}

static int find_backend(int device) {
    return gpu_device_get_properties(gpu_context_device(open_device(device, NULL)))->backend;
}

static int is_hardware(int device) {
    return gpu_device_get_properties(gpu_context_device(open_device(device, NULL)))->kind < GPU_DEVICE_SOFTWARE;
}

/// Raises the limit by a third at a time, until the work succeeds.
static void find_enough_space(int (*body)(int mebibytes), bool on_hardware) {
    enum { AMPLE_MEBIBYTES = 16 << 10 };
    for (int mebibytes = 0; mebibytes < AMPLE_MEBIBYTES; mebibytes += mebibytes / 3 + 16) {
        int outcome = in_child(body, mebibytes);
        if (outcome == GPU_SUCCESS) return;
        // A GPU's driver that cannot be mapped, or cannot reserve its own ranges, has its own names for that.
        ck_assert_msg(on_hardware ? outcome != WRONG_RESULT : outcome == GPU_ERROR_OUT_OF_MEMORY, "%d MiB gave %d, %s",
                      mebibytes, outcome,
                      outcome == WRONG_RESULT ? "a wrong result" : gpu_status_name((gpu_status)outcome));
    }
    ck_assert_msg(on_hardware, "no limit was high enough");
}

START_TEST(a_lack_of_address_space_is_an_error) {
    tested_device = _i;
    tested_backend = (gpu_backend)in_child(find_backend, _i);
    bool on_hardware = in_child(is_hardware, _i);
    find_enough_space(limit_then_open, on_hardware);
    find_enough_space(open_then_limit, on_hardware);
}

void add_tests(TCase *tests) {
    add_device_test(tests, rounding_upward_stays_with_the_caller);
    add_device_test(tests, rounding_downward_and_flushing_stay_with_the_caller);
    add_device_test(tests, traps_stay_with_the_caller);
    add_device_test(tests, no_file_takes_a_closed_standard_descriptor);
    add_device_test(tests, a_forked_child_runs_or_is_refused_and_exits);
    add_backend_test(tests, a_child_may_use_vulkan_once_the_parent_has_closed_it, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_lack_of_address_space_is_an_error, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_lack_of_address_space_is_an_error, GPU_BACKEND_CPU);
}
