// The instructions of an object, as llvm-objdump lists them.
#include "objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/// What a straight run of instructions has left undone.
struct pending {
    bool shared_store, global_store;
    bool invalidation; ///< A barrier has been passed, and the cache may still hold lines from before it.
};

static bool is(const char *line, const char *start) { return strncmp(line, start, strlen(start)) == 0; }

static bool waits_for_shared(const char *line) {
    return (is(line, "s_waitcnt ") && strstr(line, "lgkmcnt(0)")) ||
           (is(line, "s_wait_") && strstr(line, "dscnt 0x0 "));
}

static bool waits_for_stores(const char *line) {
    return is(line, "s_waitcnt_vscnt null, 0x0 ") || is(line, "s_wait_storecnt 0x0 ") ||
           is(line, "s_wait_storecnt_dscnt 0x0 ");
}

// On gfx9 a block's waves share one cache that keeps global accesses in order. From gfx10 a block spans two caches.
static void follow(const struct object *object, const char *line, struct pending *pending, int *barriers) {
    bool is_flat_store = is(line, "flat_store");
    if (is(line, "ds_write") || is(line, "ds_store") || is_flat_store) pending->shared_store = true;
    if (is(line, "global_store") || is_flat_store) pending->global_store = is_rdna(object);
    if (waits_for_shared(line)) pending->shared_store = false;
    if (waits_for_stores(line)) pending->global_store = false;
    if (is(line, "buffer_gl0_inv") || is(line, "global_inv")) pending->invalidation = false;

    if (is(line, "s_barrier ") || is(line, "s_barrier_signal")) {
        REQUIRE(object, !pending->shared_store && !pending->global_store, "no release before %s", line);
        pending->invalidation = is_rdna(object);
        ++*barriers;
    }
    bool leaves = is(line, "s_branch") || is(line, "s_setpc") || is(line, "s_endpgm");
    if (leaves || is(line, "global_load") || is(line, "flat_load"))
        REQUIRE(object, !pending->invalidation, "no acquire between a barrier and %s", line);
    if (leaves) *pending = (struct pending){0};
}

/// Lists every object of one architecture in one run, since starting the program takes longer than most listings.
static FILE *disassemble(int architecture) {
    struct text command = {0};
    text_printf(&command, "'%s' -d --symbolize-operands", OBJDUMP);
    for (int i = architecture; i < object_count; i += ARCHITECTURE_COUNT) {
        int file = memfd_create("object", 0);
        ck_assert_int_eq(write(file, objects[i].code.data, objects[i].code.size), (ssize_t)objects[i].code.size);
        text_printf(&command, " /dev/fd/%d", file);
    }
    FILE *listing = popen(command.data, "r"); // NOLINT(bugprone-command-processor): the build chose the command.
    ck_assert_ptr_nonnull(listing);
    text_free(&command);
    return listing;
}

/// Reads on to the next object's heading, and returns whether there is one.
static bool check_listing(const struct object *object, FILE *listing) {
    struct pending pending = {0};
    int barriers = 0;
    size_t ends = 0;
    char line[512], *more;
    while ((more = fgets(line, sizeof line, listing)) && !is(line, "/dev/fd/")) {
        if (line[0] != '\t') { // A label, where any store may arrive unfinished.
            pending.shared_store = true;
            pending.global_store = is_rdna(object);
            continue;
        }
        // The runtime hears of both as an interrupt.
        REQUIRE(object, !is(line + 1, "s_trap") && !strstr(line, "MSG_INTERRUPT"), "it has %s", line);
        ends += is(line + 1, "s_endpgm");
        follow(object, line + 1, &pending, &barriers);
    }
    REQUIRE(object, ends > 0, "its listing has %zu ends", ends);
    REQUIRE(object, barriers > 0 || object >= objects + probe_count, "its listing has %d barriers", barriers);
    return more;
}

START_TEST(nothing_traps_and_every_barrier_is_fenced) {
    FILE *listing = disassemble(_i);
    char line[512];
    while (fgets(line, sizeof line, listing) && !is(line, "/dev/fd/")) continue;
    for (int i = _i; i < object_count; i += ARCHITECTURE_COUNT)
        ck_assert_int_eq(check_listing(&objects[i], listing), i + ARCHITECTURE_COUNT < object_count);
    ck_assert_int_eq(pclose(listing), 0);
}
END_TEST

void add_code_tests(TCase *tests) {
    tcase_add_loop_test(tests, nothing_traps_and_every_barrier_is_fenced, 0, ARCHITECTURE_COUNT);
}
