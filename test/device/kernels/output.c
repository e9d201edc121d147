#include "output.h"

#include <gpu.h>
#include <stdio.h>
#include <stdlib.h>

GPU_KERNEL void print_conversions(int n, double x, const char *text, const char *format) {
    PRINT_ALL(printf, n, x, text, format);
}

GPU_KERNEL void print_plainly(char letter) {
    char word[] = {letter, 'b', '\0'};
    puts(word);
    word[0] = 'z'; // A string is copied by the call.
    putchar('c');
    fprintf(stderr, "%s!\n", word);
}

GPU_KERNEL void print_strings(void) {
    static const char *const words[] = {"", "one", "a rather longer one", "three"};
    uint32_t id = (uint32_t)gpu_global_id(GPU_X);
    printf("%u %s|%s|%s\n", id, words[id % 4], words[id / 4 % 4], words[id / 16 % 4]);
}

/// Prints "id round check" lines, and counts the calls that say they were dropped.
GPU_KERNEL void print_numbered(uint32_t first, uint32_t rounds, uint32_t *dropped) {
    uint32_t id = first + (uint32_t)gpu_global_id(GPU_X);
    for (uint32_t round = 0; round < rounds; round++)
        if (printf("%u %u %u\n", id, round, id ^ round) < 0) gpu_atomic_add(dropped, 1);
}

/// The same lines, with lanes in different branches, allocating and freeing in between.
GPU_KERNEL void print_and_allocate(uint32_t rounds) {
    uint32_t id = (uint32_t)gpu_global_id(GPU_X), *kept = NULL;
    for (uint32_t step = 0, round = 0; round < rounds; step++) {
        if (!kept && (id + step) % 3 == 0) {
            kept = malloc(16 << id % 4);
            if (!kept) abort();
            *kept = id ^ round;
        } else if (kept && (id + step) % 2 == 0) {
            printf("%u %u %u\n", id, round++, *kept);
            free(kept);
            kept = NULL;
        }
    }
}
