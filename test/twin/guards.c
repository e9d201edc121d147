// A kernel's guard picks the same threads in the twin's loops as it does on the host.
#include "test/twin/kernels/guards.h"

#include "guards.gpu.h"
#include "test/device/rig.h"

#include <stdlib.h>

enum { BLOCKS = 4, THREADS = 100, COUNT = BLOCKS * THREADS };

#define DEFINE_REFERENCE(name, guard) \
    static bool name(uint64_t id, uint64_t offset, uint64_t bound) { return guard; }
GUARDS(DEFINE_REFERENCE)

static void check_guard(const char *kernel, bool (*holds)(uint64_t id, uint64_t offset, uint64_t bound)) {
    // Each, less 150, puts a place where some type wraps round in the middle of the second block.
    static const uint64_t edges[] = {150, 0, UINT64_C(1) << 31, UINT64_C(1) << 32, UINT64_C(1) << 63};
    static const int distances[] = {-151, -150, -52, -51, -50, -1, 0, 48, 49, 50, 200, 1000};
    gpu_buffer *buffer = zeroed(sizeof(uint32_t[COUNT]));
    for (size_t n = 0; n < COUNT_OF(edges) * COUNT_OF(edges) * COUNT_OF(distances); n++) {
        uint64_t offset = edges[n % COUNT_OF(edges)] - 150;
        uint64_t bound =
            edges[n / COUNT_OF(edges) % COUNT_OF(edges)] + distances[n / COUNT_OF(edges) / COUNT_OF(edges)];
        REQUIRE_OK(gpu_buffer_zero(buffer));
        RUN(kernel, shape(BLOCKS, THREADS), buffer, offset, bound);
        const uint32_t *marks = download(buffer);
        for (uint32_t id = 0; id < COUNT; id++)
            EXPECT_EQUAL(marks[id], holds(id, offset, bound), "%u of %s, offset %#" PRIx64 ", bound %#" PRIx64, id,
                         kernel, offset, bound);
    }
}

START_TEST(guards_hold_where_indexes_wrap) {
    rig_start(_i, guards_image());
#define CHECK_GUARD(name, guard) check_guard(#name, name);
    GUARDS(CHECK_GUARD)
}

void add_tests(TCase *tests) {
    setenv("CGPU_BACKEND", "cpu", true);
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, guards_hold_where_indexes_wrap);
}
