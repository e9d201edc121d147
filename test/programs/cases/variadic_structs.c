// Structs, unions, vectors and complex numbers go through an ellipsis whole, from globals and from locals.
#include <stdarg.h>
#include <stdio.h>

struct padded {
    char tag;
    double value;
};
struct bytes {
    unsigned char r, g, b;
};
struct __attribute__((packed)) packed {
    char tag;
    int value;
};
struct __attribute__((aligned(64))) aligned {
    short value;
};
struct wrapped {
    struct padded inner;
};
union either {
    struct padded padded;
    unsigned char raw[16];
};
struct pair {
    int first, second;
};
typedef int vector __attribute__((vector_size(32)));

struct padded table[] = {{'a', 1.5}, {'b', 2.5}};
struct pair pair = {31, 32};
struct wrapped wrapped = {{'w', 8.25}};
union either either = {.raw = {1, 2, 3, 4, 5, 6, 7, 8}};

static void show(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    for (; *kinds; kinds++) {
        if (*kinds == 'i') printf(" %d", va_arg(list, int));
        if (*kinds == 'd') printf(" %g", va_arg(list, double));
        if (*kinds == 'p') printf(" %g", va_arg(list, struct padded).value);
        if (*kinds == 'b') printf(" %d", va_arg(list, struct bytes).b);
        if (*kinds == 'k') printf(" %d", va_arg(list, struct packed).value);
        if (*kinds == 'a') printf(" %d", va_arg(list, struct aligned).value);
        if (*kinds == 'w') printf(" %g", va_arg(list, struct wrapped).inner.value);
        if (*kinds == 'u') printf(" %d", va_arg(list, union either).raw[5]);
        if (*kinds == '2') printf(" %d", va_arg(list, struct pair).second);
        if (*kinds == 'v') printf(" %d", va_arg(list, vector)[7]);
        if (*kinds == 'z') printf(" %g", __imag__ va_arg(list, _Complex double));
        if (*kinds == 'c') printf(" %g", __imag__ va_arg(list, _Complex float));
    }
    va_end(list);
    printf("\n");
}

int main(void) {
    struct padded local = {'l', 3.5};
    struct pair own = {41, 42};
    show("ippip", 1, table[0], table[1], 2, local);
    show("iidid", 1, table[1].tag, table[1].value, local.tag, local.value);
    show("i2iii2ii", 1, pair, pair.first, pair.second, 2, own, own.first, own.second);
    show("bkbai", (struct bytes){1, 2, 3}, (struct packed){1, 70000}, (struct bytes){4, 5, 6}, (struct aligned){77}, 9);
    show("iwbuiv", 1, wrapped, (struct bytes){1, 2, 3}, either, 2, (vector){1, 2, 3, 4, 5, 6, 7, 8});
    show("icizi", 1, __builtin_complex(1.0f, 2.0f), 3, __builtin_complex(4.0, 5.0), 6);
}
