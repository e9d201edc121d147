// Writes a PNG: a header, the rows as zlib compresses them, and an end.
#include "png.h"

#include "example.h"

#include <stdlib.h>
#include <zlib.h>

#define BIG_ENDIAN_BYTES(word) (uint8_t)((word) >> 24), (uint8_t)((word) >> 16), (uint8_t)((word) >> 8), (uint8_t)(word)

enum { BITS_PER_CHANNEL = 8, COLOR_RGB = 2, FILTER_SUB = 1 };

static void write_chunk(FILE *file, const char name[4], const uint8_t *data, size_t size) {
    uLong checksum = crc32(crc32(0, (const uint8_t *)name, 4), data, (uInt)size);
    fwrite((uint8_t[]){BIG_ENDIAN_BYTES(size)}, 4, 1, file);
    fwrite(name, 4, 1, file);
    fwrite(data, 1, size, file);
    fwrite((uint8_t[]){BIG_ENDIAN_BYTES(checksum)}, 4, 1, file);
}

bool write_png(FILE *file, uint32_t width, uint32_t height, const uint8_t *pixels) {
    size_t row_size = (size_t)width * CHANNELS, size = (1 + row_size) * height;
    uLongf packed_size = compressBound(size);
    uint8_t *rows = allocate(size, 1), *packed = allocate(packed_size, 1), *out = rows;
    // The difference from the pixel on the left compresses better than the pixel.
    for (uint32_t y = 0; y < height; y++, pixels += row_size) {
        *out++ = FILTER_SUB;
        for (size_t i = 0; i < row_size; i++) *out++ = (uint8_t)(pixels[i] - (i < CHANNELS ? 0 : pixels[i - CHANNELS]));
    }
    if (compress(packed, &packed_size, rows, size) != Z_OK) die("out of memory");

    const uint8_t header[] = {BIG_ENDIAN_BYTES(width), BIG_ENDIAN_BYTES(height), BITS_PER_CHANNEL, COLOR_RGB, 0, 0, 0};
    fputs("\x89PNG\r\n\x1a\n", file);
    write_chunk(file, "IHDR", header, sizeof header);
    write_chunk(file, "IDAT", packed, packed_size);
    write_chunk(file, "IEND", header, 0);
    free(rows);
    free(packed);
    return !ferror(file);
}
