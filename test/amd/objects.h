// The code objects under test: the suite's and the probes', for every default architecture.
#pragma once

#include "common/manifest.h"
#include "test/support/test.h"

struct object {
    const char *bundle; ///< For messages.
    struct manifest manifest;
    gpu_image code;
};

enum { ARCHITECTURE_COUNT = 5 };

/// Each bundle adds one for each architecture, in the same order. A loop test's `_i` is a place in this.
extern struct object *objects;
extern int object_count;
/// The probes come first.
extern int probe_count;

static inline bool is_rdna(const struct object *object) { return strncmp(object->manifest.architecture, "gfx9", 4); }

/// Fails the test, naming the object, unless the condition holds.
#define REQUIRE(object, condition, format, ...)                                                                 \
    do {                                                                                                        \
        if (!(condition))                                                                                       \
            ck_abort_msg("%s for %s: " format, (object)->bundle, (object)->manifest.architecture, __VA_ARGS__); \
    } while (0)

void add_metadata_tests(TCase *tests);
void add_code_tests(TCase *tests);
