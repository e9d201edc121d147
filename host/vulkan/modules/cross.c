#include "host/vulkan/modules/cross.h"

#include "host/os.h"

#if defined(_WIN32)
#define LIBRARY_NAME "spirv-cross-c-shared.dll"
#elif defined(__APPLE__)
#define LIBRARY_NAME "libspirv-cross-c-shared.0.dylib"
#else
#define LIBRARY_NAME "libspirv-cross-c-shared.so.0"
#endif

enum { GLSL_VERSION = 460 };

gpu_status cross_check(const struct cross *cross, int result) {
    if (result == 0) return GPU_SUCCESS;
    return fail(result == CROSS_ERROR_OUT_OF_MEMORY ? GPU_ERROR_OUT_OF_MEMORY : GPU_ERROR_INVALID_IMAGE,
                "SPIRV-Cross cannot handle the module: %s", cross->context_get_last_error_string(cross->context));
}

#define LOAD(result, name, ...)                                                      \
    cross->name = (result (*)(__VA_ARGS__))os_find_function(library, "spvc_" #name); \
    if (!cross->name) return fail(GPU_ERROR_UNSUPPORTED, LIBRARY_NAME " has no spvc_" #name);

static gpu_status load_library(struct cross *cross) {
    char reason[512];
    void *library = os_open_library(LIBRARY_NAME, reason, sizeof reason);
    if (!library)
        return fail(GPU_ERROR_UNSUPPORTED, "reading another compiler's SPIR-V, or showing GLSL, needs SPIRV-Cross: %s",
                    reason);
    CROSS_FUNCTIONS(LOAD)
    return GPU_SUCCESS;
}

gpu_status cross_open(struct cross *cross, const struct spirv *module, unsigned backend) {
    TRY(load_library(cross));
    if (cross->context_create(&cross->context) != 0) return fail_out_of_host_memory();
    cross_parsed parsed = NULL;
    CROSS_CALL(cross, context_parse_spirv, cross->context, module->words, module->count, &parsed);
    CROSS_CALL(cross, context_create_compiler, cross->context, backend, parsed, CROSS_CAPTURE_MODE_TAKE_OWNERSHIP,
               &cross->compiler);
    return GPU_SUCCESS;
}

void cross_close(struct cross *cross) {
    if (cross->context) cross->context_destroy(cross->context);
}

static gpu_status write_glsl(struct cross *cross, const char *entry_point, struct text *glsl) {
    cross_options options = NULL;
    const char *source = NULL;
    CROSS_CALL(cross, compiler_set_entry_point, cross->compiler, entry_point, MODEL_COMPUTE);
    CROSS_CALL(cross, compiler_create_compiler_options, cross->compiler, &options);
    CROSS_CALL(cross, compiler_options_set_uint, options, CROSS_COMPILER_OPTION_GLSL_VERSION, GLSL_VERSION);
    CROSS_CALL(cross, compiler_options_set_uint, options, CROSS_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true);
    CROSS_CALL(cross, compiler_install_compiler_options, cross->compiler, options);
    CROSS_CALL(cross, compiler_compile, cross->compiler, &source);
    text_append(glsl, source, strlen(source));
    return glsl->failed ? fail_out_of_host_memory() : GPU_SUCCESS;
}

gpu_status cross_write_glsl(const struct spirv *module, const char *entry_point, struct text *glsl) {
    struct cross cross = {0};
    gpu_status status = cross_open(&cross, module, CROSS_BACKEND_GLSL);
    if (status == GPU_SUCCESS) status = write_glsl(&cross, entry_point, glsl);
    cross_close(&cross);
    return status;
}
