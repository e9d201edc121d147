// The end-to-end suite: every group, in both variants, on every device that is present.
#include "common/backends.h"
#include "run.h"
#include "test/support/backends.h"
#include "tools/cgpu/lavapipe.h"

#include <time.h>

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77, HEAP_SIZE = 8 << 20 };

static const char usage[] =
    "usage: standalone-gpu [OPTION]...\n"
    "Runs each group of tests on each device, and compares the results with the host's.\n\n"
    "  --backend LIST  only these of cuda, hip, vulkan and cpu; by default CGPU_BACKEND's, or all\n"
    "  --group LIST    only these groups\n"
    "  --variant LIST  only debug (-O0 -g) or fast (-O3) kernels\n"
    "  --small         small inputs, for a slow device or an emulator\n"
    "  --require LIST  fail if one of these backends has no usable device; CGPU_REQUIRE adds to it\n"
    "  --help          show this text\n\n"
    "A list is separated by commas. The exit status is 1 after a failure, and 77 if nothing could run.\n\n"
    "Groups:";

static const char *const variant_names[VARIANT_COUNT] = {"debug", "fast"};

/// Each set has a bit for each member.
struct options {
    uint64_t backends, groups, variants, required;
    bool small;
};

static bool has(uint64_t set, size_t member) { return set >> member & 1; }

static const char *backend_name(size_t index) {
    return index == GPU_BACKEND_ANY ? "" : index < BACKEND_LIMIT ? gpu_backend_name((gpu_backend)index) : NULL;
}
static const char *group_name(size_t index) { return index < group_count ? groups[index].name : NULL; }
static const char *variant_name(size_t index) { return index < VARIANT_COUNT ? variant_names[index] : NULL; }

static _Noreturn void refuse(const char *problem, const char *text, size_t length) {
    fprintf(stderr, "standalone-gpu: %s '%.*s'; try --help\n", problem, (int)length, text);
    exit(EXIT_USAGE);
}

static uint64_t read_set(const char *list, const char *(*name_of)(size_t)) {
    for (uint64_t set = 0;; list++) {
        size_t length = strcspn(list, ","), index = 0;
        while (name_of(index) && (strlen(name_of(index)) != length || strncmp(name_of(index), list, length) != 0))
            index++;
        if (!length || !name_of(index)) refuse("unknown name", list, length);
        set |= UINT64_C(1) << index;
        list = strchr(list, ',');
        if (!list) return set;
    }
}

static _Noreturn void show_help(void) {
    fputs(usage, stdout);
    for (size_t i = 0; i < group_count; i++) printf("%s%s", i % 8 ? " " : "\n  ", groups[i].name);
    putchar('\n');
    exit(EXIT_SUCCESS);
}

static uint64_t selected_backends(void) {
    uint64_t set = 0;
    for (size_t row = 0; row < BACKEND_COUNT; row++) {
        gpu_backend backend = gpu_backend_at(row);
        set |= (uint64_t)backend_is_selected(backend) << backend;
    }
    return set;
}

static struct options read_options(char **arguments) {
    struct options options = {0};
    const struct {
        const char *flag;
        uint64_t *set;
        const char *(*name_of)(size_t);
    } lists[] = {{"--backend", &options.backends, backend_name},
                 {"--group", &options.groups, group_name},
                 {"--variant", &options.variants, variant_name},
                 {"--require", &options.required, backend_name}};
    for (const char *flag; (flag = *arguments++);) {
        if (strcmp(flag, "--help") == 0) show_help();
        if (strcmp(flag, "--small") == 0) {
            options.small = true;
            continue;
        }
        size_t i = 0;
        while (i < COUNT_OF(lists) && strcmp(flag, lists[i].flag) != 0) i++;
        if (i == COUNT_OF(lists)) refuse("unknown option", flag, strlen(flag));
        if (!*arguments) refuse("no list after", flag, strlen(flag));
        *lists[i].set |= read_set(*arguments++, lists[i].name_of);
    }
    options.backends = (options.backends ? options.backends : selected_backends()) | options.required;
    if (!options.groups) options.groups = UINT64_MAX;
    if (!options.variants) options.variants = UINT64_MAX;
    const char *required = getenv("CGPU_REQUIRE");
    if (required && *required) options.required |= read_set(required, backend_name);
    return options;
}

static void add_tally(struct tally *total, struct tally part) {
    total->launches += part.launches;
    total->checks += part.checks;
    total->failures += part.failures;
    total->skips += part.skips;
}

static void print_tally(struct tally tally) {
    printf("%5" PRIu64 " launches %9" PRIu64 " checks %3" PRIu64 " failures", tally.launches, tally.checks,
           tally.failures);
    if (tally.skips) printf(" %" PRIu64 " skipped", tally.skips);
}

static double seconds_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/// A device that the bundles have no image for is a skip.
static gpu_context *open_context(gpu_device *device, struct tally *total) {
    gpu_context_desc desc = {.device = device, .heap_size = HEAP_SIZE, .print = capture_text};
    gpu_context *context = NULL;
    gpu_module *module = NULL;
    gpu_status status = gpu_context_open(&desc, &context);
    if (status == GPU_SUCCESS) status = gpu_module_load(context, groups[0].images[FAST_VARIANT](), NULL, &module);
    if (status == GPU_SUCCESS) {
        gpu_module_unload(module);
        return context;
    }
    bool is_skip = status == GPU_ERROR_NO_IMAGE;
    printf("  %s: %s\n", is_skip ? "skipped" : "FAILED", gpu_error_message());
    add_tally(total, (struct tally){.skips = is_skip, .failures = !is_skip});
    gpu_context_close(context);
    return NULL;
}

static void test_device(gpu_device *device, const struct options *options, struct tally *total) {
    const gpu_device_properties *properties = gpu_device_get_properties(device);
    printf("%s: %s (%s)\n", gpu_backend_name(properties->backend), properties->name, properties->architecture);
    if (properties->defect) {
        printf("  skipped: %s\n", properties->defect);
        total->skips++;
        return;
    }
    gpu_context *context = NULL;
    for (size_t i = 0; i < group_count; i++) {
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
            if (!has(options->groups, i) || !has(options->variants, variant)) continue;
            if (!context) context = open_context(device, total);
            if (!context) return;
            double start = seconds_now();
            struct tally tally = run_group(context, &groups[i], variant, options->small);
            const char *verdict = tally.failures ? "FAIL" : tally.skips ? "skip" : "ok";
            printf("  %-4s %-14s %-5s %6.2f s", verdict, groups[i].name, variant_names[variant], seconds_now() - start);
            print_tally(tally);
            putchar('\n');
            add_tally(total, tally);
            if (!tally.failures && !tally.skips) continue;
            // What an unfinished group left behind must not fail the next.
            gpu_context_close(context);
            context = NULL;
        }
    }
    gpu_context_close(context);
}

static void test_backend(gpu_backend backend, const struct options *options, struct tally *total) {
    uint64_t launches_before = total->launches;
    gpu_driver *driver = NULL;
    gpu_status status = gpu_driver_open(backend, &driver);
    size_t device_count = status == GPU_SUCCESS ? gpu_driver_device_count(driver) : 0;
    if (!device_count) {
        printf("%s: skipped: %s\n", gpu_backend_name(backend), driver ? "no device" : gpu_error_message());
        total->skips++;
    }
    for (size_t i = 0; i < device_count; i++) {
        gpu_device *device;
        if (gpu_driver_device(driver, i, &device) == GPU_SUCCESS) {
            test_device(device, options, total);
        } else {
            printf("%s: FAILED: %s\n", gpu_backend_name(backend), gpu_error_message());
            total->failures++;
        }
    }
    gpu_driver_close(driver);
    if (has(options->required, backend) && total->launches == launches_before) {
        printf("%s: FAILED: it is required, and nothing ran on it\n", gpu_backend_name(backend));
        total->failures++;
    }
}

int main(int argc, char **argv) {
    struct options options = read_options(argv + (argc > 0));
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    lavapipe_offer(LAVAPIPE_FOLDER);
    struct tally total = {0};
    for (size_t row = 0; row < BACKEND_COUNT; row++) {
        gpu_backend backend = gpu_backend_at(row);
        if (has(options.backends, backend)) test_backend(backend, &options, &total);
    }
    printf("%s:", total.failures ? "FAILED" : total.launches ? "passed" : "skipped");
    print_tally(total);
    putchar('\n');
    return total.failures ? EXIT_FAILURE : total.launches ? EXIT_SUCCESS : EXIT_SKIPPED;
}
