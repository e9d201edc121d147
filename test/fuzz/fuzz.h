// What the fuzzers of the host library share.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(holds) ((holds) ? (void)0 : (fprintf(stderr, "%s does not hold\n", #holds), abort()))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
