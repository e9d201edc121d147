// Finds the code objects in the bundles that the build made.
#include "objects.h"

#include "common/image.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const architectures[ARCHITECTURE_COUNT] = {"gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"};
struct object *objects;
int object_count, probe_count;

static void require(bool holds, const char *subject, const char *problem) {
    if (holds) return;
    fprintf(stderr, "%s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

static void add_bundle(const char *path) {
    struct text file = {0};
    require(text_append_file(&file, path, IMAGE_MAX_SIZE) == 0, path, "cannot be read");
    gpu_image images[BUNDLE_MAX_IMAGES];
    size_t count, found = 0;
    require(bundle_read((gpu_image){file.data, file.length}, images, &count) == GPU_SUCCESS, path, "is no bundle");
    for (size_t i = 0; i < count; i++) {
        struct object object = {.bundle = path};
        require(image_open(images[i], &object.manifest, &object.code) == GPU_SUCCESS, path, "has a damaged image");
        if (object.manifest.backend != GPU_BACKEND_HIP) continue;
        require(found < ARCHITECTURE_COUNT && strcmp(object.manifest.architecture, architectures[found]) == 0, path,
                "has an architecture that is not the next default one");
        found++;
        struct object *more = realloc(objects, (size_t)(object_count + 1) * sizeof *objects);
        require(more, path, "does not fit in memory");
        (objects = more)[object_count++] = object;
    }
    require(found == ARCHITECTURE_COUNT, path, "lacks a default architecture");
}

static void add_bundles(const char *pattern) {
    glob_t paths;
    require(glob(pattern, 0, NULL, &paths) == 0, pattern, "has not been built");
    for (size_t i = 0; i < paths.gl_pathc; i++) add_bundle(paths.gl_pathv[i]);
}

void add_tests(TCase *tests) {
    add_bundles(TEST_FOLDER "/amd/*.gpu");
    probe_count = object_count;
    add_bundles(TEST_FOLDER "/standalone-gpu/*.gpu");
    add_metadata_tests(tests);
    add_code_tests(tests);
}
