#include "test/host/rig.h"

#include "host/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <sanitizer/allocator_interface.h>
#include <stdio.h>
#include <stdlib.h>

struct rig rig;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
void *__real_os_open_library(const char *name, char *reason, size_t reason_size);
void *__real_os_find_loaded_library(const char *name);
os_function *__real_os_find_function(void *library, const char *name);

static bool may_allocate(void) {
    return atomic_fetch_add_explicit(&rig.allocations, 1, memory_order_relaxed) + 1 != rig.failing_allocation;
}

void *__wrap_malloc(size_t size) { return may_allocate() ? __real_malloc(size) : NULL; }

void *__wrap_calloc(size_t count, size_t size) { return may_allocate() ? __real_calloc(count, size) : NULL; }

void *__wrap_realloc(void *old, size_t size) { return may_allocate() ? __real_realloc(old, size) : NULL; }

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    return may_allocate() ? __real_posix_memalign(memory, alignment, size) : ENOMEM;
}

void *__wrap_os_open_library(const char *name, char *reason, size_t reason_size) {
    if (!rig.library) return __real_os_open_library(name, reason, reason_size);
    size_t length = strlen(rig.asked);
    snprintf(rig.asked + length, sizeof rig.asked - length, "%s ", name);
    snprintf(reason, reason_size, "%s: cannot open shared object file", name);
    return strcmp(name, rig.library) == 0 ? &mock : NULL;
}

void *__wrap_os_find_loaded_library(const char *name) {
    if (!rig.library) return __real_os_find_loaded_library(name);
    return rig.loaded && strcmp(name, rig.loaded) == 0 ? &mock : NULL;
}

os_function *__wrap_os_find_function(void *library, const char *name) {
    for (const char *const *hidden = rig.hidden; *hidden; hidden++)
        if (strcmp(*hidden, name) == 0) return NULL;
    return __real_os_find_function(library == &mock ? RTLD_DEFAULT : library, name);
}

size_t bytes_allocated(void) { return __sanitizer_get_current_allocated_bytes(); }

// The library is instrumented for libFuzzer, so it calls these at each comparison.
static _Thread_local uint64_t work;
#define COUNT_COMPARISONS(name, T)                \
    void __sanitizer_cov_trace_##name(T a, T b) { \
        (void)a, (void)b;                         \
        work++;                                   \
    }
COUNT_COMPARISONS(cmp4, uint32_t)
COUNT_COMPARISONS(cmp8, uint64_t)
COUNT_COMPARISONS(const_cmp1, uint8_t)
COUNT_COMPARISONS(const_cmp4, uint32_t)
COUNT_COMPARISONS(const_cmp8, uint64_t)

#if __has_feature(address_sanitizer)
void *__real___asan_memmove(void *to, const void *from, size_t size);

void *__wrap___asan_memmove(void *to, const void *from, size_t size) {
    work += size / sizeof(uint64_t);
    return __real___asan_memmove(to, from, size);
}
#endif

uint64_t work_done(void) { return work; }

gpu_context_desc use_vendor(int vendor) {
    static const char *const variables[] = {"CGPU_BACKEND", "CGPU_DEVICE", "CGPU_DISABLE", "CGPU_CPU_WARP_SIZE"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) unsetenv(variables[i]);
    mock.is_hip = vendor == ON_HIP;
    mock.version = mock.is_hip ? 60342134 : 13000;
    mock.run = run_sample_kernel;
    mock.parameter_size = sample_parameter_size;
    rig.library = mock.is_hip ? "libamdhip64.so.6" : "libcuda.so.1";
    for (gpu_output output = GPU_STDOUT; output <= GPU_STDERR; output++) text_reserve(&rig.printed[output], 1 << 16);
    return (gpu_context_desc){.backend = mock.is_hip ? GPU_BACKEND_HIP : GPU_BACKEND_CUDA,
                              .print = collect_text,
                              .print_user_data = rig.printed,
                              .print_buffer_size = 1 << 16,
                              .heap_size = 1 << 16};
}

gpu_image make_image(const char *target, const char *ptx_version, const char *lines) {
    return make_image_with_code(target, ptx_version, lines, "");
}

gpu_image make_image_with_code(const char *target, const char *ptx_version, const char *lines, const char *ptx) {
    static struct text images[64];
    static size_t image_count;
    bool is_hip = target[0] == 'g';
    struct text text = {0}, code = {0}, *image = &images[image_count++];
    text_printf(&text, "//cgpu image 1 %s \"%s\" checked=0\n%s//cgpu end\n", is_hip ? "hip" : "cuda", target, lines);
    if (is_hip)
        text_printf(&code, "\177ELF %s%s", target, ptx);
    else
        text_printf(&code, ".version %s\n.target %s\n%s", ptx_version, target, ptx);
    struct manifest manifest;
    REQUIRE_OK(manifest_read(text.data, text.length, &manifest));
    image_seal((gpu_image){code.data, code.length}, &manifest, image);
    manifest_free(&manifest);
    text_free(&text);
    text_free(&code);
    return (gpu_image){image->data, image->length};
}

gpu_image sample_image(int vendor) {
    static gpu_image images[VENDOR_COUNT];
    if (!images[vendor].data) images[vendor] = make_image(vendor == ON_HIP ? "gfx942" : "sm_80", "7.3", sample_lines);
    return images[vendor];
}

struct session open_sample(int vendor, gpu_context_desc desc) {
    struct session session;
    REQUIRE_OK(gpu_context_open(&desc, &session.context));
    REQUIRE_OK(gpu_module_load(session.context, sample_image(vendor), NULL, &session.module));
    return session;
}
