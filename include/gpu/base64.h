// Base64, as RFC 4648 defines it. Text has a length, and no zero byte is read or written after it.
#pragma once

#include <gpu/types.h>

typedef enum gpu_base64_form {
    GPU_BASE64_STANDARD, ///< With + and /, padded with = to a multiple of four characters.
    GPU_BASE64_URL,      ///< With - and _. Padding is not written, and is optional when read.
} gpu_base64_form;

typedef enum gpu_base64_status { GPU_BASE64_OK, GPU_BASE64_ERROR_INVALID, GPU_BASE64_ERROR_NO_ROOM } gpu_base64_status;

typedef struct gpu_base64_result {
    gpu_base64_status status;
    size_t length; ///< Of the output: what was written or, with GPU_BASE64_ERROR_NO_ROOM, what is needed.
    size_t offset; ///< With GPU_BASE64_ERROR_INVALID, the first character at fault, or the text's length if it stops
                   ///< short.
} gpu_base64_result;

/// Enough room to encode `size` bytes, or to decode `length` characters, in either form.
#define GPU_BASE64_ENCODED_SIZE(size) (((size) + 2) / 3 * 4)
#define GPU_BASE64_DECODED_SIZE(length) (((length) + 3) / 4 * 3)

/// Encodes `size` bytes into `text`, which has room for `capacity` characters. Writes nothing unless all fit.
gpu_base64_result gpu_base64_encode(char *text, size_t capacity, const void *data, size_t size, gpu_base64_form form);

/// Decodes `length` characters into `data`, which has room for `capacity` bytes and may be `text` itself. White space
/// is invalid, and so are spare bits that are not zero. After an error, `data` may hold a part of the output.
gpu_base64_result gpu_base64_decode(void *data, size_t capacity, const char *text, size_t length, gpu_base64_form form);
