// The least value of a narrow type, divided by -1 in a wider type, is positive.
#include <stdint.h>
#include <stdio.h>

volatile int least8 = INT8_MIN, least16 = INT16_MIN, least32 = INT32_MIN, minus_one = -1;

__attribute__((noinline)) static int divide8(int8_t a, int8_t b) { return a / b; }
__attribute__((noinline)) static int divide16(int16_t a, int16_t b) { return a / b; }
__attribute__((noinline)) static long long divide32(int32_t a, int32_t b) { return (long long)a / b; }

int main(void) {
    printf("%d %d %lld\n", divide8((int8_t)least8, (int8_t)minus_one), divide16((int16_t)least16, (int16_t)minus_one),
           divide32(least32, minus_one));
}
