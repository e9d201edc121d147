#include "digits.h"

uint32_t digit_sum(uint32_t number) {
    uint32_t sum = 0;
    for (; number; number /= DIGITS_BASE) sum += number % DIGITS_BASE;
    return sum;
}
