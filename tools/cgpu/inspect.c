#include "common/amd_families.h"
#include "common/image.h"
#include "common/twin.h"
#include "common/wire.h"
#include "tools/cgpu/cgpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void print_name(const char *name) {
    for (; *name; name++) putchar((unsigned char)*name < ' ' || *name == '\x7f' ? '?' : *name);
}

static void print_signature(const struct manifest_kernel *kernel) {
    fputs("  kernel ", stdout);
    print_name(kernel->name);
    putchar('(');
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct manifest_parameter *parameter = &kernel->parameters[i];
        size_t length = strlen(parameter->c_type);
        if (i) fputs(", ", stdout);
        print_name(parameter->c_type);
        if (length && parameter->c_type[length - 1] != '*') putchar(' ');
        print_name(parameter->name);
    }
    puts(kernel->parameter_count ? ")" : "void)");
}

void print_kernel(const struct manifest_kernel *kernel) {
    print_signature(kernel);
    fputs("      features: ", stdout);
    print_set(manifest_device_features(kernel), gpu_feature_name);
    fputs("; uses: ", stdout);
    print_set(kernel->services, manifest_service_name);
    printf("\n      bytes: %u of arguments, %u shared, %u private%s\n", kernel->argument_size, kernel->shared_size,
           kernel->private_size, kernel->features & MANIFEST_FEATURE_PRIVATE_BUFFER ? " in global memory" : "");
    if (kernel->block.x) printf("      block: %u x %u x %u\n", kernel->block.x, kernel->block.y, kernel->block.z);
    if (kernel->max_block_threads) printf("      block: at most %u threads\n", kernel->max_block_threads);
}

/// Whether a shared object's string table has the name of the kernel's form for gangs.
static bool has_gangs(gpu_image code, const char *kernel) {
    const char *bytes = code.data;
    size_t prefix_size = strlen(TWIN_GANGS_PREFIX), name_size = strlen(kernel) + 1;
    for (size_t at = 0; at + prefix_size + name_size <= code.size; at++)
        if (memcmp(bytes + at, TWIN_GANGS_PREFIX, prefix_size) == 0 &&
            memcmp(bytes + at + prefix_size, kernel, name_size) == 0)
            return true;
    return false;
}

static void print_kernels(gpu_image code, const struct manifest *manifest) {
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        const struct manifest_kernel *kernel = &manifest->kernels[i];
        print_kernel(kernel);
        if (manifest->backend == GPU_BACKEND_CPU && needs_fibers(kernel) && !has_gangs(code, kernel->name))
            puts("      slow: runs on fibers");
    }
}

static gpu_status print_image(gpu_image bundle, gpu_image image) {
    struct manifest manifest;
    gpu_image code;
    gpu_status status = bundle_open_image(bundle, image, &manifest, &code);
    if (status == GPU_ERROR_UNSUPPORTED && image_format_of(bundle) == IMAGE_BUNDLE) {
        printf("skipped, %zu bytes: %s\n", image.size, gpu_error_message());
        return GPU_SUCCESS;
    }
    TRY(status);
    if (manifest_is_foreign(&manifest)) {
        static const char *const formats[] = {[IMAGE_PTX] = "PTX", [IMAGE_ELF] = "ELF", [IMAGE_SPIRV] = "SPIR-V"};
        printf("%s with no manifest, %zu bytes\n", formats[image_format_of(image)], image.size);
        return image_format_of(image) == IMAGE_SPIRV ? print_foreign_spirv(code) : GPU_SUCCESS;
    }
    printf("%s ", gpu_backend_name(manifest.backend));
    print_name(manifest.architecture);
    if (manifest.backend == GPU_BACKEND_HIP && amd_family_of(code)) printf(" (%s)", amd_family_of(code)->name);
    printf(": format %u, %zu bytes%s\n", manifest.version, image.size, manifest.checked ? ", checked" : "");
    if (manifest.backend == GPU_BACKEND_VULKAN)
        status = print_spirv_kernels(code, &manifest);
    else
        print_kernels(code, &manifest);
    for (size_t i = 0; i < manifest.global_count; i++) {
        if (strcmp(manifest.globals[i].name, WIRE_LINK_SYMBOL) == 0) continue;
        fputs("  global ", stdout);
        print_name(manifest.globals[i].name);
        printf(": %" PRIu64 " bytes\n", manifest.globals[i].size);
    }
    manifest_free(&manifest);
    return status;
}

static gpu_status print_bundle(gpu_image bundle) {
    gpu_image images[BUNDLE_MAX_IMAGES];
    size_t count;
    TRY(bundle_read(bundle, images, &count));
    for (size_t i = 0; i < count; i++) TRY(print_image(bundle, images[i]));
    return GPU_SUCCESS;
}

int command_inspect(char **arguments) {
    const char *path = NULL;
    gpu_status (*print)(gpu_image bundle) = print_bundle;
    size_t path_count = 0;
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "--glsl") == 0) {
            print = print_glsl;
            continue;
        }
        if (**arguments == '-') return usage_error("inspect has no option '%s'", *arguments);
        path = *arguments;
        path_count++;
    }
    if (path_count != 1) return usage_error("inspect takes one file");
    struct text file = {0};
    gpu_status status = image_read_file(path, &file);
    if (status == GPU_SUCCESS) status = print((gpu_image){file.data, file.length});
    text_free(&file);
    if (status == GPU_SUCCESS) return EXIT_SUCCESS;
    fprintf(stderr, "cgpu: %s: %s\n", path, gpu_error_message());
    return EXIT_FAILURE;
}
