// Finds a source line in the debug information of one of the twin's images.
#pragma once

#include "common/text.h"

#include <stdint.h>

/// Appends "file:line" for an offset into the ELF file's code. False if the image has no line there.
bool find_source_line(const struct text *image, uint64_t address, struct text *site);
