// Manifests, images and bundles.
#include "common/packing.h"
#include "test/host/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADING "//cgpu image 1 cuda \"sm_80\" checked=1\n"
#define KERNEL(name, bytes)                        \
    "//cgpu kernel \"" name "\" arguments=" #bytes \
    " shared=1 private=2 block=3,4,5 max_threads=6 features=7 services=8\n"
#define PARAMETER(kind, offset, size)                                         \
    "//cgpu parameter \"p\" \"int\" " #kind " offset=" #offset " size=" #size \
    " element=int32 element_size=4 lane=bytes alignment=4\n"
#define END "//cgpu end\n"

static gpu_status read_text(const char *text, struct manifest *manifest) {
    return manifest_read(text, strlen(text), manifest);
}

START_TEST(a_manifest_is_written_as_it_was_read) {
    static const char text[] = HEADING KERNEL("a", 32) PARAMETER(value, 0, 4) PARAMETER(slice, 8, 16) KERNEL(
        "b\\c3\\a9",
        0) "//cgpu global \"g\" size=5000000000 offset=16\n//cgpu format stderr \"\\22%d\\5c\\0a//cgpu end\\0a\"\n" END;
    struct manifest manifest;
    REQUIRE_OK(read_text(text, &manifest));
    ck_assert(manifest.checked && manifest.backend == GPU_BACKEND_CUDA && manifest.kernel_count == 2);
    const struct manifest_kernel *a = manifest_find_kernel(&manifest, "a");
    ck_assert(a->shared_size == 1 && a->private_size == 2 && a->block.z == 5 && a->features == 7 && a->services == 8);
    ck_assert(a->parameters[1].kind == PARAMETER_SLICE && a->parameters[1].element.type == GPU_TYPE_INT32);
    ck_assert(manifest_find_kernel(&manifest, "b\xc3\xa9") && !manifest_find_kernel(&manifest, "b"));
    ck_assert_uint_eq(manifest_find_global(&manifest, "g")->size, 5000000000);
    ck_assert_str_eq(manifest.formats[0].text, "\"%d\\\n//cgpu end\n");
    struct text written = {0};
    manifest_write(&manifest, &written);
    ck_assert_str_eq(written.data, text);
    text_free(&written);
    manifest_free(&manifest);
    for (size_t length = 0; length < strlen(text); length++)
        ck_assert_int_eq(manifest_read(text, length, &manifest), GPU_ERROR_INVALID_IMAGE);
}

START_TEST(an_impossible_manifest_is_refused) {
    static const char *const cases[][2] = {
        {HEADING PARAMETER(value, 0, 4) END, "line 2 of its manifest should have a kernel before it"},
        {HEADING KERNEL("a", 4097) END, "no more than 4096"},
        {HEADING KERNEL("a", 4) PARAMETER(value, 4, 4) END, "no more than 0"},
        {HEADING KERNEL("a", 8) PARAMETER(pointer, 0, 4) END, "a size that fits"},
        {HEADING KERNEL("a", 8) PARAMETER(value, 0, 4) PARAMETER(value, 2, 4) END, "past the last"},
        {HEADING KERNEL("a", 0) KERNEL("a", 0) END, "sorts after"},
        {HEADING KERNEL("a\\00", 0) END, "well-formed"},
        {HEADING "//cgpu global \"g\" size=99999999999999999999 offset=0\n" END, "no more than"},
        {"//cgpu image 0 cuda \"\" checked=0\n" END, "a version"},
        {"//cgpu image 1 any \"\" checked=0\n" END, "a backend"},
    };
    struct manifest manifest;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        REQUIRE_ERROR(read_text(cases[i][0], &manifest), GPU_ERROR_INVALID_IMAGE, cases[i][1]);
    REQUIRE_ERROR(read_text("//cgpu image 2 of another shape", &manifest), GPU_ERROR_UNSUPPORTED, "version 2");
}

static const uint32_t spirv[] = {0x07230203, 0x10500, 0, 9, 0, 2 << 16 | 17, 1, 3 << 16 | 14, 0, 1, 2 << 16 | 19, 1};
static const struct {
    gpu_backend backend;
    gpu_image code;
} kinds[] = {{GPU_BACKEND_CUDA, {".version 7.0\n", 13}},
             {GPU_BACKEND_HIP, {"\177ELF\0\1\2", 7}},
             {GPU_BACKEND_VULKAN, {spirv, sizeof spirv}}};
enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

static gpu_image seal(int kind, char *format, struct text *image) {
    struct manifest manifest = {1, kinds[kind].backend, "some",
                                .formats = &(struct manifest_format){format, GPU_STDOUT}, .format_count = 1};
    image_seal(kinds[kind].code, &manifest, image);
    return (gpu_image){image->data, image->length};
}

START_TEST(a_sealed_image_gives_its_manifest_back) {
    static char format[200000];
    memset(format, 'f', sizeof format - 1);
    struct text image = {0};
    struct manifest manifest;
    gpu_image code;
    REQUIRE_OK(image_open(seal(_i, format, &image), &manifest, &code));
    ck_assert(manifest.backend == kinds[_i].backend && strcmp(manifest.formats[0].text, format) == 0);
    ck_assert_uint_eq(code.size, kinds[_i].backend == GPU_BACKEND_HIP ? kinds[_i].code.size : image.length);
    manifest_free(&manifest);
    REQUIRE_OK(image_open(kinds[_i].code, &manifest, &code));
    ck_assert(manifest_is_foreign(&manifest));
    text_free(&image);
}

/// Whether it passes for an image of cgpu's. The copy has the exact size, for AddressSanitizer.
static bool opens(const char *bytes, size_t size) {
    char *copy = malloc(size + !size);
    gpu_image images[BUNDLE_MAX_IMAGES], code;
    size_t count;
    struct manifest manifest = {0};
    bool opened = bundle_read((gpu_image){memcpy(copy, bytes, size), size}, images, &count) == GPU_SUCCESS &&
                  image_open(images[0], &manifest, &code) == GPU_SUCCESS && !manifest_is_foreign(&manifest);
    manifest_free(&manifest);
    free(copy);
    return opened;
}

START_TEST(every_cut_and_every_changed_bit_is_noticed) {
    struct text image = {0}, bundle = {0};
    gpu_image sealed = seal(_i % KIND_COUNT, "%d", &image);
    bundle_write(&sealed, 1, &bundle);
    struct text *text = _i < KIND_COUNT ? &image : &bundle;
    ck_assert(opens(text->data, text->length));
    for (size_t at = 0; at < text->length; at++) {
        if (opens(text->data, at)) ck_abort_msg("a cut at %zu", at);
        for (int bit = 0; bit < 8; bit++) {
            text->data[at] = (char)(text->data[at] ^ 1 << bit);
            if (opens(text->data, text->length)) ck_abort_msg("bit %d of byte %zu of %zu", bit, at, text->length);
            text->data[at] = (char)(text->data[at] ^ 1 << bit);
        }
    }
    text_free(&image);
    text_free(&bundle);
}

START_TEST(a_bundle_lists_its_images_and_has_a_version) {
    gpu_image given[KIND_COUNT], found[BUNDLE_MAX_IMAGES];
    for (size_t i = 0; i < KIND_COUNT; i++) given[i] = kinds[i].code;
    struct text bundle = {0};
    bundle_write(given, KIND_COUNT, &bundle);
    size_t count;
    REQUIRE_OK(bundle_read((gpu_image){bundle.data, bundle.length}, found, &count));
    ck_assert_uint_eq(count, KIND_COUNT);
    for (size_t i = 0; i < count; i++) {
        ck_assert(found[i].size == given[i].size && ((const char *)found[i].data - bundle.data) % 16 == 0);
        REQUIRE_BYTES(found[i].data, given[i].data, given[i].size);
    }
    bundle.data[8] = 2;
    REQUIRE_ERROR(bundle_read((gpu_image){bundle.data, bundle.length}, found, &count), GPU_ERROR_UNSUPPORTED,
                  "version 2, and this cgpu reads up to version 1");
    text_free(&bundle);
}

/// Written from docs/formats.md. Every later release must read it.
START_TEST(the_packed_form_is_fixed) {
    static const char packed[] = "CGPUPACK\x1f\0\0\0\0\0\0\0"
                                 "\x09\0\0\0\x13\0\0\0"
                                 "abcdefghi"
                                 "\3\0\0\0\0\0\0\0"
                                 "xyz";
    void *bytes;
    size_t size;
    REQUIRE_OK(image_unpack((gpu_image){packed, sizeof packed - 1}, &bytes, &size));
    ck_assert_uint_eq(size, 31);
    REQUIRE_BYTES(bytes, "abcdefghibcdefghibcdefghibcdxyz", size);
    free(bytes);
}

static gpu_status open_in_bundle(gpu_image image, struct manifest *manifest) {
    struct text bundle = {0};
    gpu_image code;
    bundle_write(&image, 1, &bundle);
    void *exact = memcpy(malloc(image.size), image.data, image.size);
    gpu_status status =
        bundle_open_image((gpu_image){bundle.data, bundle.length}, (gpu_image){exact, image.size}, manifest, &code);
    free(exact);
    text_free(&bundle);
    return status;
}

START_TEST(a_packed_image_opens_unless_it_is_damaged) {
    static char format[3000];
    memset(format, 'f', sizeof format - 1);
    struct text image = {0}, packed = {0};
    image_pack(seal(_i, format, &image), &packed);
    ck_assert_uint_lt(packed.length, image.length - 2900);
    struct manifest manifest;
    REQUIRE_OK(open_in_bundle((gpu_image){packed.data, packed.length}, &manifest));
    ck_assert_str_eq(manifest.formats[0].text, format);
    manifest_free(&manifest);
    for (size_t at = 1; at < packed.length; at++) {
        if (open_in_bundle((gpu_image){packed.data, at}, &manifest) == GPU_SUCCESS) ck_abort_msg("a cut at %zu", at);
        for (int bit = 0; bit < 8; bit++) {
            packed.data[at] = (char)(packed.data[at] ^ 1 << bit);
            if (open_in_bundle((gpu_image){packed.data, packed.length}, &manifest) == GPU_SUCCESS)
                ck_abort_msg("bit %d of byte %zu", bit, at);
            packed.data[at] = (char)(packed.data[at] ^ 1 << bit);
        }
    }
    text_free(&image);
    text_free(&packed);
}

START_TEST(a_later_releases_types_are_known_by_their_size) {
    static const char text[] = HEADING KERNEL("a", 8) "//cgpu parameter \"p\" \"int8x4 *\" pointer offset=0 size=8 "
                                                      "element=int8x4 element_size=4 lane=float8 alignment=4\n" END;
    struct manifest manifest;
    REQUIRE_OK(read_text(text, &manifest));
    const struct manifest_parameter *parameter = manifest.kernels[0].parameters;
    ck_assert(parameter->element.type == GPU_TYPE_OTHER && parameter->element.size == 4);
    ck_assert_int_eq(parameter->lane_type, GPU_TYPE_BYTES);
    manifest_free(&manifest);
}

/// What later releases might put in a bundle, and why this one passes each over.
static const char *const later_images[][2] = {
    {"//cgpu image 2 cuda in another shape\n", "format version 2"},
    {"//cgpu image 1 metal \"m1\" checked=0\n" END "//cgpu checksum none\n", "backend 'metal'"},
    {"//cgpu image 1 cuda2 \"sm_80\" checked=0\n" END "//cgpu checksum none\n", "backend 'cuda2'"},
    {"MTLB and then some code", "unknown kind"},
};

START_TEST(a_later_releases_image_is_skipped) {
    const char *reason = later_images[_i][1];
    gpu_image later = {later_images[_i][0], strlen(later_images[_i][0])};
    gpu_context_desc desc = use_vendor(ON_CUDA);
    struct text fitting = {0}, unfit = {0}, too_new = {0}, alone = {0};
    bundle_write((gpu_image[]){later, sample_image(ON_CUDA), later}, 3, &fitting);
    bundle_write((gpu_image[]){sample_image(ON_HIP), later}, 2, &unfit);
    bundle_write((gpu_image[]){later, make_image("sm_120", "8.7", "")}, 2, &too_new);
    bundle_write(&later, 1, &alone);

    gpu_context *context;
    gpu_module *module;
    desc.image = (gpu_image){fitting.data, fitting.length};
    REQUIRE_OK(gpu_context_open(&desc, &context));
    REQUIRE_OK(gpu_module_load(context, desc.image, NULL, &module));
    REQUIRE_OK(gpu_module_launch(module, "deep", ONE_THREAD, NULL, 0));
#define LOAD(bundle) gpu_module_load(context, (gpu_image){(bundle).data, (bundle).length}, NULL, &module)
    REQUIRE_ERROR(LOAD(unfit), GPU_ERROR_NO_IMAGE, reason);
    REQUIRE_ERROR(LOAD(unfit), GPU_ERROR_NO_IMAGE, "code for hip only");
    REQUIRE_ERROR(LOAD(too_new), GPU_ERROR_NO_IMAGE, reason);
    REQUIRE_ERROR(LOAD(too_new), GPU_ERROR_NO_IMAGE, "build with --cuda-arch=sm_90");
    REQUIRE_ERROR(LOAD(alone), GPU_ERROR_UNSUPPORTED, reason);
    gpu_context_close(context);
    text_free(&fitting), text_free(&unfit), text_free(&too_new), text_free(&alone);
}

START_TEST(a_damaged_name_is_no_new_backend) {
    struct text image = {0};
    gpu_image sealed = seal(0, "%d", &image), code;
    struct manifest manifest;
    *strstr(image.data, "uda") = 'o';
    REQUIRE_ERROR(image_open(sealed, &manifest, &code), GPU_ERROR_INVALID_IMAGE, "checksum");
    text_free(&image);
}

START_TEST(an_image_past_the_limit_is_refused_unread) {
    struct session s = open_sample(ON_CUDA, use_vendor(ON_CUDA));
    REQUIRE_ERROR(gpu_module_load(s.context, (gpu_image){"", IMAGE_MAX_SIZE + 1}, NULL, &s.module),
                  GPU_ERROR_INVALID_IMAGE, "the limit is 1073741824");
    REQUIRE_ERROR(gpu_module_load(s.context, (gpu_image){0}, NULL, &s.module), GPU_ERROR_INVALID_IMAGE, "empty");
    REQUIRE_ERROR(gpu_module_load(s.context, (gpu_image){"words", 5}, NULL, &s.module), GPU_ERROR_INVALID_IMAGE,
                  "not a cgpu bundle");
    FILE *sparse = tmpfile();
    ck_assert(sparse && ftruncate(fileno(sparse), IMAGE_MAX_SIZE + 1) == 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(sparse));
    rig.allocations = 0;
    gpu_status status = gpu_module_load_file(s.context, path, NULL, &s.module);
    ck_assert(rig.allocations == 0);
    REQUIRE_ERROR(status, GPU_ERROR_INVALID_IMAGE, "larger than the limit");
    fclose(sparse);
    REQUIRE_ERROR(gpu_module_load_file(s.context, "/", NULL, &s.module), GPU_ERROR_NOT_FOUND, "directory");
    gpu_context_close(s.context);
}

START_TEST(the_kernel_limit_is_exact) {
    struct text text = {0};
    struct manifest manifest;
    text_printf(&text, HEADING);
    for (int i = 0; i < MANIFEST_MAX_KERNELS; i++) text_printf(&text, KERNEL("%05d", 0), i);
    text_printf(&text, END);
    REQUIRE_OK(read_text(text.data, &manifest));
    manifest_free(&manifest);
    text.length -= strlen(END);
    text_printf(&text, KERNEL("last", 0) END);
    REQUIRE_ERROR(read_text(text.data, &manifest), GPU_ERROR_INVALID_IMAGE, "65536 kernels");
    text_free(&text);
}

void add_image_tests(TCase *tests) {
    tcase_add_test(tests, the_packed_form_is_fixed);
    tcase_add_loop_test(tests, a_packed_image_opens_unless_it_is_damaged, 0, KIND_COUNT);
    tcase_add_test(tests, a_manifest_is_written_as_it_was_read);
    tcase_add_test(tests, an_impossible_manifest_is_refused);
    tcase_add_loop_test(tests, a_sealed_image_gives_its_manifest_back, 0, KIND_COUNT);
    tcase_add_loop_test(tests, every_cut_and_every_changed_bit_is_noticed, 0, 2 * KIND_COUNT);
    tcase_add_test(tests, a_bundle_lists_its_images_and_has_a_version);
    tcase_add_test(tests, a_later_releases_types_are_known_by_their_size);
    tcase_add_loop_test(tests, a_later_releases_image_is_skipped, 0, sizeof later_images / sizeof *later_images);
    tcase_add_test(tests, a_damaged_name_is_no_new_backend);
    tcase_add_test(tests, an_image_past_the_limit_is_refused_unread);
    tcase_add_test(tests, the_kernel_limit_is_exact);
}
