// The arithmetic probe's inputs, and the judging of its results. It needs no libm.
#pragma once

#include "host/vulkan/probes/kernels.h"

enum { PROBE_CASE_COUNT = 1 << 15 };

/// Fills in A, B and C of PROBE_CASE_COUNT records, for reals of `width` bits.
void probe_make_cases(uint32_t width, struct probe_record *records);

/// Whether PROBE_FMA, PROBE_QUOTIENT or PROBE_ROOT is right in every record. Cases that involve a subnormal count only
/// if the device keeps them.
bool probe_is_exact(uint32_t width, bool keeps_subnormals, const struct probe_record *records, enum probe_field result);
/// Whether each PROBE_ROOT of floats is at most one place off, and right if it is special. A device that flushes
/// subnormals must take them for zeros.
bool probe_root_is_close(bool keeps_subnormals, const struct probe_record *records);
