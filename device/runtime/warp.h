// Steps of the warp calls that a layer may replace with its own.
#pragma once

#include "device/target.h"

/// `lane` if it is live, else the caller's own.
uint32_t __cgpu_live_lane(uint32_t lane, const char *site);

/// Reduces `*value` over the lanes of `live` with one instruction, or returns false if there is none.
bool __cgpu_reduce_natively(uint32_t *value, gpu_warp_mask live, int operation, bool is_signed);
