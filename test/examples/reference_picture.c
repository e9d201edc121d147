// Writes the bytes of the path tracer's picture, as the host's compiler and C library compute them.
#include "examples/path_tracer/tracer.c" // NOLINT(bugprone-suspicious-include): its helpers are static.

#include <stdio.h>

enum { WIDTH = 99, HEIGHT = 53, SAMPLES = 5 };

int main(void) {
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            vec sum = {0, 0, 0};
            for (uint32_t i = 0; i < SAMPLES; i++) sum = add(sum, sample_pixel(x, y, WIDTH, HEIGHT, i));
            printf("%c%c%c", to_byte(sum.x / SAMPLES), to_byte(sum.y / SAMPLES), to_byte(sum.z / SAMPLES));
        }
    return 0;
}
