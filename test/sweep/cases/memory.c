// The memory functions of compiler-rt, at every alignment and in each kind of memory, against glibc.
#include "test/sweep/case.h"

#include <string.h>

enum { AREA = 160, MAX_OFFSET = 24 };

#ifdef __CGPU__
int bcmp(const void *, const void *, size_t);
// cgpu-cc puts these in place of a call whose length is not yet known.
__typeof__(memmove) __cgpu_memcpy, __cgpu_memmove;
__typeof__(memset) __cgpu_memset;
#else
/// Two offsets, a length, an int and some bytes.
static void spans(struct draw *draw) {
    static const size_t lengths[] = {0, 1, 3, 4, 7, 8, 9, 16, 23, AREA / 2 - MAX_OFFSET};
    size_t reach = draw->is_special ? 9 : MAX_OFFSET, to = choose(draw, reach), from = choose(draw, reach);
    GIVE(draw, to);
    GIVE(draw, from);
    GIVE(draw, draw->is_special ? CHOOSE(draw, lengths) : choose(draw, AREA / 2 - MAX_OFFSET));
    char *bytes = draw->input->text;
    for (int i = 0; i < AREA; i++) bytes[i] = (char)random_next(draw->seed);
    GIVE(draw, (int)random_next(draw->seed));
}
#endif

#define TO (area + IN(0, size_t))
#define OVERLAPPING (area + IN(1, size_t))
#define APART (OVERLAPPING + AREA / 2)
#define LENGTH IN(2, size_t)

static void copy_area(char *to, const char *from) {
    for (int i = 0; i < AREA; i++) to[i] = from[i];
}

#define IN_GLOBAL char *area = out->text + AREA
#define IN_PRIVATE _Alignas(16) char area[AREA]
#ifdef __CGPU__
#define IN_SHARED                                             \
    GPU_SHARED _Alignas(16) char areas[LINEAR_THREADS][AREA]; \
    char *area = areas[gpu_thread_idx(GPU_X)]
#else
#define IN_SHARED IN_PRIVATE
#endif

#define MEMORY_CASE(name, declaration, result)  \
    CASE(name, FROM(spans), .has_text = true) { \
        declaration;                            \
        copy_area(area, in->text);              \
        PUT(result);                            \
        copy_area(out->text, area);             \
    }
#define IN_EACH_MEMORY(name, result)              \
    MEMORY_CASE(name##_global, IN_GLOBAL, result) \
    MEMORY_CASE(name##_shared, IN_SHARED, result) \
    MEMORY_CASE(name##_private, IN_PRIVATE, result)

#define OFFSET(pointer) offset_in(area, pointer)

/// Makes the two spans equal, but perhaps for one byte.
static const char *nearly_equal(char *to, const char *from, size_t length, int change) {
    for (size_t i = 0; i < length; i++) to[i] = from[i];
    if (length && change % 4) to[(unsigned)change / 256 % length] = (char)change;
    return to;
}
#define NEARLY_EQUAL nearly_equal(TO, APART, LENGTH, IN(3, int))

IN_EACH_MEMORY(memcpy, OFFSET(memcpy(TO, APART, LENGTH)))
IN_EACH_MEMORY(memmove, OFFSET(memmove(TO, OVERLAPPING, LENGTH)))
IN_EACH_MEMORY(memset, OFFSET(memset(TO, IN(3, int), LENGTH)))
IN_EACH_MEMORY(memcmp, sign_of(memcmp(NEARLY_EQUAL, APART, LENGTH)))
MEMORY_CASE(bcmp, IN_GLOBAL, DEVICE_OR_HOST(bcmp, memcmp)(NEARLY_EQUAL, APART, LENGTH) != 0)

#define OTHER_FORMS(name, second)                                                           \
    MEMORY_CASE(name##_by_address, IN_GLOBAL, OFFSET(BY_ADDRESS(name)(TO, second, LENGTH))) \
    MEMORY_CASE(name##_constant, IN_GLOBAL, OFFSET(DEVICE_OR_HOST(__cgpu_##name, name)(TO, second, 37)))
OTHER_FORMS(memcpy, APART)
OTHER_FORMS(memmove, OVERLAPPING)
OTHER_FORMS(memset, IN(3, int))
