// Global structs that are neighbours go through an ellipsis apart, from a macro and through a pointer too.
#include <stdarg.h>
#include <stdio.h>

struct three {
    int a, b, c;
};
struct tail {
    double value;
    char tag;
};
struct __attribute__((aligned(32))) wide {
    short value;
};
struct empty {};

struct three threes[] = {{1, 2, 3}, {4, 5, 6}};
struct {
    struct wide wide;
    struct tail tail;
    _Complex float z;
    struct empty empty;
} all = {{88}, {7.5, 't'}, 9, {}};

// Never inlined, so that the list of arguments is really passed.
__attribute__((noinline)) static void show(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    for (; *kinds; kinds++) {
        if (*kinds == 'i') printf(" %d", va_arg(list, int));
        if (*kinds == '3') printf(" %d", va_arg(list, struct three).c);
        if (*kinds == 't') printf(" %c", va_arg(list, struct tail).tag);
        if (*kinds == 'w') printf(" %d", va_arg(list, struct wide).value);
        if (*kinds == 'e') (void)va_arg(list, struct empty);
        if (*kinds == 'z') printf(" %g", __real__ va_arg(list, _Complex float));
    }
    va_end(list);
    printf("\n");
}

#define SHOW_BOTH() (show("it", 1, all.tail), show("3i", threes[1], 2))

int main(void) {
    void (*pointer)(const char *, ...) = show;
    struct three local = {10, 11, 12};
    show("i33i", 1, threes[0], threes[1], 2);
    pointer("33i3t3", threes[1], threes[1], threes[0].b, local, all.tail, threes[0]);
    show("izewi", 1, all.z, all.empty, all.wide, 2);
    SHOW_BOTH();
}
