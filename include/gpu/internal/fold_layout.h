// What the kernels of gpu/fold.h and the host code that launches them agree on. It is not part of the API.
#pragma once

#define __CGPU_FOLD_THREADS 256
#define __CGPU_FOLD_MAX_SIZE 64
/// The elements of a scan's tile that each thread takes. They fill an odd number of 16-byte vectors, which keeps
/// neighbouring threads in different banks, and the tile stays under the 32 KiB that every device has.
#define __CGPU_FOLD_RUN(size) (7 * 16 / (size))
#define __CGPU_FOLD_TILE(size) (__CGPU_FOLD_THREADS * __CGPU_FOLD_RUN(size))
/// The 64-bit words in which a tile of a single-pass scan publishes one element.
#define __CGPU_FOLD_WORDS(size) (((size) + 3) / 4)
/// The words from one tile's to the next. Tiles that share 32 bytes slow each other down.
#define __CGPU_FOLD_STRIDE(size) ((__CGPU_FOLD_WORDS(size) + 3) / 4 * 4)
/// The words before the first tile's. The first hands out tiles, and keeps a cache line to itself.
#define __CGPU_FOLD_HEADER 16
