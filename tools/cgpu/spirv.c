// What `cgpu inspect` learns of a SPIR-V image from its code, and from SPIRV-Cross.
#include "common/image.h"
#include "common/spirv_interface.h"
#include "host/vulkan/modules/cross.h"
#include "host/vulkan/modules/reflect.h"
#include "host/vulkan/pipelines/extract.h"
#include "tools/cgpu/cgpu.h"

#include <stdio.h>
#include <stdlib.h>

static void print_layout(const struct foreign_layout *layout) {
    fputs("      storage buffers at bindings:", stdout);
    for (uint32_t i = 0; i < layout->binding_count; i++) printf(" %u", layout->bindings[i]);
    printf("%s; push constants: %u bytes\n", layout->binding_count ? "" : " none", layout->push_size);
    if (!*layout->refusal) return;
    fputs("      cannot be launched: ", stdout);
    print_name(layout->refusal);
    putchar('\n');
}

static void print_notes(const struct spirv *module, const char *kernel) {
    size_t prefix = strlen(SPIRV_NOTE_PREFIX), name = strlen(kernel);
    FOR_EACH_INSTRUCTION(instruction, module) {
        if (spirv_opcode(instruction) == OP_FUNCTION) return;
        const char *note = spirv_opcode(instruction) == OP_STRING ? spirv_string(instruction, 2) : "";
        if (strncmp(note, SPIRV_NOTE_PREFIX, prefix) != 0 || strncmp(note + prefix, kernel, name) != 0 ||
            note[prefix + name] != ' ')
            continue;
        fputs("      slow:", stdout);
        print_name(note + prefix + name);
        putchar('\n');
    }
}

gpu_status print_spirv_kernels(gpu_image code, const struct manifest *manifest) {
    struct spirv module = {0};
    if (manifest->kernel_count) TRY(spirv_read(code, &module));
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        print_kernel(&manifest->kernels[i]);
        print_notes(&module, manifest->kernels[i].name);
    }
    free(module.words);
    return GPU_SUCCESS;
}

gpu_status print_foreign_spirv(gpu_image code) {
    struct spirv module;
    struct manifest manifest = {0};
    struct foreign_layout *layouts = NULL;
    TRY(spirv_read(code, &module));
    gpu_status status = reflect_kernels(&module, &manifest, &layouts);
    for (size_t i = 0; status == GPU_SUCCESS && i < manifest.kernel_count; i++) {
        print_kernel(&manifest.kernels[i]);
        print_layout(&layouts[i]);
    }
    manifest_free(&manifest);
    free(layouts);
    free(module.words);
    return status;
}

/// A kernel from cgpu-cc is shown as a device with exact arithmetic would get it, which is the shortest. Another
/// compiler's has no index. Older versions of SPIRV-Cross do not know dot products.
static gpu_status print_kernel_glsl(const struct spirv *module, const struct module_index *index,
                                    const struct manifest_kernel *kernel) {
    struct extraction extraction = {
        .kernel = kernel->name, .features = kernel->features, .native_routines = ~DOT_ROUTINES};
    struct text part = {0}, glsl = {0};
    gpu_status status = index ? extract_kernel(index, &extraction, &part) : GPU_SUCCESS;
    struct spirv shown = index ? spirv_of(&part) : *module;
    if (status == GPU_SUCCESS) status = cross_write_glsl(&shown, kernel->name, &glsl);
    if (status == GPU_SUCCESS) {
        fputs("// kernel ", stdout);
        print_name(kernel->name);
        printf("\n%s", glsl.data);
    }
    text_free(&part);
    text_free(&glsl);
    return status;
}

static gpu_status print_image_glsl(gpu_image image) {
    struct manifest manifest;
    struct spirv module = {0};
    struct foreign_layout *layouts = NULL;
    struct module_index index = {0};
    gpu_image code;
    TRY(image_open(image, &manifest, &code));
    gpu_status status = spirv_read(code, &module);
    bool foreign = manifest_is_foreign(&manifest);
    if (status == GPU_SUCCESS)
        status = foreign ? reflect_kernels(&module, &manifest, &layouts) : index_read(&module, &index);
    for (size_t i = 0; status == GPU_SUCCESS && i < manifest.kernel_count; i++)
        status = print_kernel_glsl(&module, foreign ? NULL : &index, &manifest.kernels[i]);
    index_free(&index);
    manifest_free(&manifest);
    free(layouts);
    free(module.words);
    return status;
}

gpu_status print_glsl(gpu_image bundle) {
    gpu_image images[BUNDLE_MAX_IMAGES];
    size_t count;
    TRY(bundle_read(bundle, images, &count));
    gpu_status status = fail(GPU_ERROR_NO_IMAGE, "there is no SPIR-V image to show as GLSL");
    for (size_t i = 0; i < count; i++) {
        if (image_format_of(images[i]) != IMAGE_SPIRV) continue;
        status = print_image_glsl(images[i]);
        if (status != GPU_ERROR_UNSUPPORTED) break;
    }
    return status;
}
