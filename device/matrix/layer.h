// What gpu/matrix.h needs from a target. device/matrix/default.c defines all of it in plain arithmetic, and a layer
// replaces what its hardware does better. A replacement may fall back on plain.h, if its sums have the layout there.
//
// Formats, flags, shapes and element numbers are constants once all is inlined. Strides count bytes. Every lane of a
// full warp makes each call. What an operand's words mean is the layer's own affair, and may differ by format.
#pragma once

#include "device/target.h"

#include <gpu/matrix.h>

/// Unrolls a loop whose count is a constant after inlining, and else leaves it alone.
#define UNROLLED _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("clang loop unroll(disable)")

enum {
    DEPTH_BYTES = 32,      ///< Of one operand tile.
    CHUNK_BYTES = 16,      ///< What one thread copies at a time, and what every address and stride is a multiple of.
    PRODUCT_THREADS = 128, ///< A block product's threads come in groups of this many, as Hopper's instruction needs.
};

static inline INLINE uint32_t format_size(__cgpu_tile_format format) {
    return format == __CGPU_I8 ? 1 : format == __CGPU_F16 || format == __CGPU_BF16 ? 2 : 4;
}

// Warp tiles. A layer also replaces gpu_tile_row and gpu_tile_column, if its sums are not laid out as in plain.h.

/// Whether the next four use matrix instructions. Then block products are made of them too.
bool __cgpu_target_has_tiles(__cgpu_tile_format format);

/// A *line* is a row of A or a column of B. If `along_depth`, each line lies together and `stride` parts the lines.
/// Otherwise `stride` parts the elements of a line, and neighbouring lines lie side by side.
void __cgpu_target_load_a(uint32_t *a, const void *from, size_t stride, bool along_depth, __cgpu_tile_format format);
void __cgpu_target_load_b(uint32_t *b, const void *from, size_t stride, bool along_depth, __cgpu_tile_format format);
/// `pairs` are the lane's eight sums, already rounded to the format, two in each word.
void __cgpu_target_to_a(uint32_t *a, const uint32_t pairs[4], __cgpu_tile_format format, const char *site);
/// `sum` is eight floats, or eight int32_t.
void __cgpu_target_multiply_add(void *sum, const uint32_t *a, const uint32_t *b, __cgpu_tile_format format,
                                const char *site);

/// A constant: the bits in which the lanes that share a row differ. If there is one, a lane's two rows are the same.
uint32_t __cgpu_target_row_lanes(void);
/// Rounds two floats to nearest, into the low and the high half of a word. What a NaN holds may be lost.
uint32_t __cgpu_target_round_pair(float low, float high, __cgpu_tile_format format);

// Block products. By default a shared tile is row-major with __CGPU_ROW_PADDING bytes after each row, and a product is
// done when its call returns. A layer that changes the layout replaces the product too.

void *__cgpu_target_shared_tile_at(__cgpu_shared_tile tile, uint32_t row, uint32_t byte);
/// gpu_copy_async, of which only the first `bytes`, from 0 to 16, are read. The others are zeros.
/// Returns false, and does nothing, where there is no instruction for that.
bool __cgpu_target_copy_part(void *shared, const void *global, uint32_t bytes);
/// Makes this thread's writes to shared tiles visible to the products that follow the next barrier.
void __cgpu_target_publish_tiles(void);
/// Returns false, and does nothing, to leave the product to device/matrix/product.c.
bool __cgpu_target_block_product(const __cgpu_product *product, const char *site);
void __cgpu_target_product_wait(void *sums, uint32_t tiles, uint32_t pending);
