// Bundles, the images in them, and another compiler's PTX.
#include "common/image.h"
#include "common/packing.h"
#include "host/cuda/ptx.h"
#include "test/fuzz/fuzz.h"

static bool lies_within(gpu_image part, gpu_image whole) {
    size_t offset = (uintptr_t)part.data - (uintptr_t)whole.data;
    return offset <= whole.size && part.size <= whole.size - offset;
}

/// A few bytes may stand for a gigabyte, which is sound, and too slow here.
static bool unpacks_to_much(gpu_image image) {
    uint64_t size = 0;
    if (image_is_packed(image)) memcpy(&size, (const char *)image.data + strlen("CGPUPACK"), sizeof size);
    return size > 1 << 20 && size <= IMAGE_MAX_SIZE;
}

static void open_all(gpu_image bundle) {
    gpu_image images[BUNDLE_MAX_IMAGES], code;
    size_t count;
    if (bundle_read(bundle, images, &count) != GPU_SUCCESS) return;
    for (size_t i = 0; i < count; i++) {
        MUST(lies_within(images[i], bundle));
        struct manifest manifest;
        if (unpacks_to_much(images[i])) continue;
        if (bundle_open_image(bundle, images[i], &manifest, &code) != GPU_SUCCESS) continue;
        MUST(manifest.unpacked_image ? code.data == manifest.unpacked_image : lies_within(code, images[i]));
        struct ptx_header header;
        if (manifest_is_foreign(&manifest) && ptx_read_header(code, &header) == GPU_SUCCESS &&
            ptx_read_kernels(code, &manifest) == GPU_SUCCESS)
            for (size_t k = 0; k < manifest.kernel_count; k++)
                MUST(manifest_find_kernel(&manifest, manifest.kernels[k].name));
        manifest_free(&manifest);
    }
}

/// No mutation finds a checksum, so this takes the input as all that follows a sound header.
static void open_behind_header(const uint8_t *data, size_t size) {
    struct text bundle = {0};
    bundle_write_header(data[0] * (size_t)(data[0] / 128 + 1), (gpu_image){data + 1, size - 1}, &bundle);
    text_append(&bundle, data + 1, size - 1);
    void *exact = malloc(bundle.length);
    MUST(exact);
    open_all((gpu_image){memcpy(exact, bundle.data, bundle.length), bundle.length});
    free(exact);
    text_free(&bundle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    open_all((gpu_image){data, size});
    if (size > 0) open_behind_header(data, size);
    return 0;
}
