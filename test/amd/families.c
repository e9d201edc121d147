// Generic targets: what cgpu-cc writes for a family, and what the host makes of it for each member, as LLVM reads it.
#include "common/amd_families.h"
#include "common/image.h"
#include "host/hip/objects.h"
#include "test/support/process.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { FAMILIES = 4 };

#define PLAIN "#include <gpu.h>\nGPU_KERNEL void k(float *p) { *p *= 3; }\n"

static gpu_image build(const char *source, const char *architecture, const char *label) {
    write_text_file("k.c", source);
    struct outcome outcome = RUN(CGPU_CC, "--emit=hsaco", "--amdgpu-arch", architecture, "k.c", "-o", "k.hsaco");
    ck_assert_msg(outcome.status == 0, "%.1000s", outcome.errors);
    gpu_image image = {0}, code;
    struct manifest manifest;
    image.data = read_whole_file("k.hsaco", &image.size);
    ck_assert_int_eq(image_open(image, &manifest, &code), GPU_SUCCESS);
    ck_assert_str_eq(manifest.architecture, label);
    manifest_free(&manifest);
    return code;
}

static void require_object_for(gpu_image code, const char *processor) {
    FILE *file = fopen("loaded.o", "wb");
    ck_assert(file && fwrite(code.data, 1, code.size, file) == code.size && fclose(file) == 0);
    const char *said = RUN(READOBJ, "--file-headers", "--notes", "loaded.o").output;
    char wanted[64];
    assert_contains(said, "ABIVersion: 3\n");
    assert_lacks(said, "GENERIC");
    snprintf(wanted, sizeof wanted, "-%s\namdhsa.version", processor);
    assert_contains(said, wanted);
    snprintf(wanted, sizeof wanted, "EF_AMDGPU_MACH_AMDGCN_%s ", processor);
    for (char *at = wanted; *at; at++) *at = (char)toupper(*at);
    assert_contains(said, wanted);
}

START_TEST(each_member_gets_a_version_5_object_of_its_own) {
    const struct amd_family *family = &amd_families()[_i];
    ck_assert_ptr_null(amd_families()[FAMILIES].name);
    gpu_image code = build(PLAIN, family->name, family->members[0].name);
    for (const struct amd_member *member = family->members; member->name; member++) {
        struct text copy = {0};
        bool is_copied = hip_relabel(code, member->name, &copy);
        require_object_for(is_copied ? (gpu_image){copy.data, copy.length} : code, member->name);
        text_free(&copy);
    }
}

static long registers_for(const char *architecture) {
    build("#include <gpu.h>\nGPU_KERNEL void k(volatile float *p) { float all[160];\n"
          "GPU_UNROLL for (int i = 0; i < 160; i++) all[i] = p[i];\n"
          "GPU_UNROLL for (int i = 0; i < 160; i++) p[159 - i] = all[i]; }\n",
          architecture, "gfx1100");
    const char *field = ".vgpr_count:", *said = RUN(READOBJ, "--notes", "k.hsaco").output;
    assert_contains(said, field);
    return strtol(strstr(said, field) + strlen(field), NULL, 10);
}

/// With 1,024 threads in a block, gfx1100 has 192 registers for each, and gfx1102 has 128.
START_TEST(generic_code_fits_the_smallest_member) {
    ck_assert_int_gt(registers_for("gfx1100"), 128);
    ck_assert_int_le(registers_for("gfx11-generic"), 128);
}

static const char *const with_tiles = "#include <gpu/matrix.h>\nGPU_KERNEL void k(float *out, const gpu_half *in) {\n"
                                      "gpu_tile_a(gpu_half) a; gpu_tile_b(gpu_half) b; gpu_tile_f32 sum = {0};\n"
                                      "gpu_tile_load_a(&a, in, 32, GPU_TILE_ROW_MAJOR);\n"
                                      "gpu_tile_load_b(&b, in, 32, GPU_TILE_COLUMN_MAJOR);\n"
                                      "gpu_tile_multiply_add(&sum, &a, &b); *out = sum.elements[0]; }\n";

START_TEST(gfx950_gets_no_mfma_that_was_timed_for_gfx942) {
    ck_assert_ptr_null(amd_family_of(build(with_tiles, "gfx9-4-generic:xnack-", "gfx942:xnack-")));
    ck_assert_ptr_nonnull(amd_family_of(build(with_tiles, "gfx11-generic", "gfx1100")));
}

START_TEST(gfx950_joins_the_defaults_only_for_tiles) {
    write_text_file("k.c", _i ? with_tiles : PLAIN);
    ck_assert_int_eq(RUN(CGPU_CC, "--target=hip", "k.c", "-o", "k.gpu").status, 0);
    size_t size;
    const char *bundle = read_whole_file("k.gpu", &size), *line = "//cgpu image 1 hip \"gfx950\"";
    ck_assert_int_eq(memmem(bundle, size, line, strlen(line)) != NULL, _i);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, each_member_gets_a_version_5_object_of_its_own, 0, FAMILIES);
    tcase_add_test(tests, generic_code_fits_the_smallest_member);
    tcase_add_loop_test(tests, gfx950_joins_the_defaults_only_for_tiles, 0, 2);
    tcase_add_test(tests, gfx950_gets_no_mfma_that_was_timed_for_gfx942);
}
