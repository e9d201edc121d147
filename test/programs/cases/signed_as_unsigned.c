// A negative byte or short that became an unsigned word is a large real.
#include <stdint.h>
#include <stdio.h>

volatile int32_t input = -0x1234;

int main(void) {
    printf("%.0f %.0f %.0f\n", (double)(float)(uint32_t)((int16_t)input >> 8), (double)(float)(uint32_t)(int8_t)input,
           (double)(uint32_t)(int16_t)input);
}
