#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { CHANNELS = 3 };

/// `pixels` has a byte each of red, green and blue, row by row from the top. A failure sets errno.
bool write_png(FILE *file, uint32_t width, uint32_t height, const uint8_t *pixels);
