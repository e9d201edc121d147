// Text to binary floating point, for every width.
#pragma once

#include "device/numbers/binary.h"
#include "device/numbers/digits.h"

/// Reads a number as strtod does, and returns its bits. `workspace` has the format's DIGITS_WORDS.
wide __cgpu_parse_real(const char *text, char **end, binary_format format, uint32_t *workspace);
