// The probes' kernels, written word by word so that the library builds with no shader compiler.
// They have cgpu-cc's interface, and each thread works on its own probe_record, in an array at the data's address.
#pragma once

#include "common/text.h"

#include <stdint.h>

#define PROBE_KERNEL "probe"
enum { PROBE_BLOCK_THREADS = 64 };

enum probe_field { PROBE_A, PROBE_B, PROBE_C, PROBE_FMA, PROBE_QUOTIENT, PROBE_ROOT, PROBE_FIELD_COUNT };

/// A narrower value is in the low bits of its field.
struct probe_record {
    uint64_t fields[PROBE_FIELD_COUNT];
};

/// Stores fma(A, B, C), A / B and sqrt(A), for reals of `width` bits.
void probe_write_arithmetic(uint32_t width, struct text *out);
/// Loops A times, and stores in B how often it did. C gets a value that keeps the loop from being folded.
void probe_write_loop(struct text *out);
/// Takes the root of each float whose bits are from A up to B, and leaves in A how far it came. Bit 31 of C is set if
/// any was more than one place off, by the signs of Tuckerman's test.
void probe_write_roots(struct text *out);
