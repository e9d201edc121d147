#pragma once

#include <stdint.h>

uint32_t digit_sum(uint32_t number);
