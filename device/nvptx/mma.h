// NVIDIA's warp-wide matrix instructions, from sm_75 on. Sums are laid out as in plain.h.
//
// An operand is four 8 by 8 matrices of 16-bit pairs, a word of each in every lane: lane 4g + p has word p of line g.
// A's go down and then along the depth, and B's along the depth and then across.
#pragma once

#include "device/matrix/plain.h"
#include "device/nvptx/spaces.h"

enum { OPERAND_WORDS = 4, FIRST_WITH_MMA = 75, FIRST_WITH_DEEP_MMA = 80 };

/// Which half of the lines, and which half of the depth, one of an operand's matrices covers.
static inline INLINE uint32_t line_half(uint32_t matrix, bool is_a) { return is_a ? matrix % 2 : matrix / 2; }
static inline INLINE uint32_t depth_half(uint32_t matrix, bool is_a) { return line_half(matrix, !is_a); }

/// The line, and the word of it, that this lane holds of that matrix.
static inline INLINE uint32_t own_line(uint32_t matrix, bool is_a) {
    return gpu_lane_id() / ROW_LANES + 8 * line_half(matrix, is_a);
}

static inline INLINE uint32_t own_word(uint32_t matrix, bool is_a) {
    return gpu_lane_id() % ROW_LANES + ROW_LANES * depth_half(matrix, is_a);
}
