#include "test/vulkan/harness.h"

#include "common/text.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8, LOG_LIMIT = 1 << 24 };

static char root[PATH_MAX / 4], folder[PATH_MAX / 2], log_path[PATH_MAX];
static bool validates;
static pid_t runner;

/// Asks in a child process, since Check forks for each test and a driver does not survive that.
static bool has_device(const char *lack) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        gpu_context *context;
        gpu_status status = gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_VULKAN}, &context);
        if (status == GPU_SUCCESS)
            printf("device: %s\n", gpu_device_get_properties(gpu_context_device(context))->name);
        else
            printf("%s: %s\n", lack, gpu_error_message());
        fflush(stdout);
        _exit(status != GPU_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) exit(EXIT_FAILURE);
    return status == 0;
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place) {
    (void)about, (void)type, (void)place;
    return remove(path);
}

static void remove_root(void) {
    if (getpid() == runner) nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void start_test(void) {
    snprintf(folder, sizeof folder, "%s/XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(log_path, sizeof log_path, "%s/validation.log", folder);
    setenv("XDG_CACHE_HOME", folder, true);
    if (validates) setenv("CGPU_VULKAN_VALIDATE", log_path, true);
}

static void end_test(void) {
    char *messages = take_validation_messages();
    ck_assert_msg(!messages, "the validation layers said: %.1500s", messages);
}

static void keep_driver_caches(void) {
    // Only cgpu's cache is to start empty. Mesa would compile each shader again for each test.
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/mesa", root);
    setenv("MESA_SHADER_CACHE_DIR", path, false);
}

void use_vulkan(TCase *tests) {
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/cgpu-vulkan-XXXXXX", temporary ? temporary : "/tmp");
    runner = getpid();
    if (!mkdtemp(root) || atexit(remove_root) != 0) exit(EXIT_FAILURE);
    keep_driver_caches();
    unsetenv("CGPU_BACKEND");
    unsetenv("CGPU_VULKAN_CACHE");
    bool must_validate = getenv("CGPU_VULKAN_VALIDATE") != NULL;
    setenv("CGPU_VULKAN_VALIDATE", "1", false);
    validates = has_device("skipped: validation");
    unsetenv("CGPU_VULKAN_VALIDATE");
    if (!validates && (must_validate || !has_device("skipped: vulkan"))) {
        const char *required = getenv("CGPU_REQUIRE");
        if (required && strstr(required, "vulkan")) exit(EXIT_FAILURE);
        skip_all("no Vulkan device");
    }
    tcase_add_checked_fixture(tests, start_test, end_test);
}

bool is_validating(void) { return validates; }

char *take_validation_messages(void) {
    struct text messages = {0};
    if (text_append_file(&messages, log_path, LOG_LIMIT) == 0) {
        remove(log_path);
        return messages.data;
    }
    text_free(&messages);
    return access(log_path, F_OK) == 0 ? strdup("too much to read") : NULL;
}

const char *test_folder(void) { return folder; }

gpu_context *open_vulkan(void) {
    gpu_context *context;
    REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_VULKAN}, &context));
    return context;
}

gpu_module *load_image(gpu_context *context, gpu_image image) {
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(context, image, NULL, &module));
    return module;
}

gpu_buffer *make_words(gpu_context *context, size_t count) {
    gpu_buffer *buffer;
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, count, &buffer));
    REQUIRE_OK(gpu_buffer_zero(buffer));
    return buffer;
}

void *read_back(const gpu_buffer *buffer) {
    void *contents = malloc(gpu_buffer_length(buffer) * gpu_buffer_element(buffer).size);
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, contents, gpu_buffer_length(buffer)));
    return contents;
}

uint32_t first_word(const gpu_buffer *buffer) {
    uint32_t word;
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, &word, 1));
    return word;
}
