// The table of groups, with their bundles embedded.
#include "group_list.h"
#include "run.h"

#define EMBED(name)                                                                                                   \
    __asm__(".pushsection .rodata\n.balign 16\n" #name "_start:\n.incbin \"" BUNDLE_FOLDER "/" #name ".gpu\"\n" #name \
            "_end:\n.popsection");                                                                                    \
    __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[];                             \
    static gpu_image name##_image(void) {                                                                             \
        return (gpu_image){name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start};                            \
    }

#define DECLARE_GROUP(name) \
    void test_##name(void); \
    EMBED(name##_debug) EMBED(name##_fast)
GROUPS(DECLARE_GROUP)

#define GROUP_ROW(name) {#name, test_##name, {name##_debug_image, name##_fast_image}},
const struct group groups[] = {GROUPS(GROUP_ROW)};
const size_t group_count = COUNT_OF(groups);
