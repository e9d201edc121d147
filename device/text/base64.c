// Base64. The alphabet is computed, since a table would cost a load for each character.
#include <gpu/base64.h>

enum { LOWER_CASE = 26, DIGITS = 52, PLUS = 62, SLASH = 63, NOT_BASE64, DIGIT_BITS = 6 };

static char character_of(uint32_t digit, gpu_base64_form form) {
    if (digit < LOWER_CASE) return (char)('A' + digit);
    if (digit < DIGITS) return (char)('a' + digit - LOWER_CASE);
    if (digit < PLUS) return (char)('0' + digit - DIGITS);
    if (form == GPU_BASE64_URL) return digit == PLUS ? '-' : '_';
    return digit == PLUS ? '+' : '/';
}

static uint32_t digit_of(char c, gpu_base64_form form) {
    if (c >= 'A' && c <= 'Z') return (uint32_t)(c - 'A');
    if (c >= 'a' && c <= 'z') return (uint32_t)(c - 'a') + LOWER_CASE;
    if (c >= '0' && c <= '9') return (uint32_t)(c - '0') + DIGITS;
    if (c == character_of(PLUS, form)) return PLUS;
    return c == character_of(SLASH, form) ? SLASH : NOT_BASE64;
}

gpu_base64_result gpu_base64_encode(char *text, size_t capacity, const void *data, size_t size, gpu_base64_form form) {
    size_t digit_count = size + (size + 2) / 3;
    size_t length = form == GPU_BASE64_URL ? digit_count : GPU_BASE64_ENCODED_SIZE(size);
    if (length > capacity) return (gpu_base64_result){GPU_BASE64_ERROR_NO_ROOM, length, 0};
    const uint8_t *bytes = data;
    for (size_t in = 0, out = 0; in < size; in += 3) {
        uint32_t group = 0;
        for (size_t i = in; i < in + 3; i++) group = group << 8 | (i < size ? bytes[i] : 0);
        for (int shift = 3 * DIGIT_BITS; shift >= 0 && out < length; shift -= DIGIT_BITS, out++)
            text[out] = (char)(out < digit_count ? character_of(group >> shift & SLASH, form) : '=');
    }
    return (gpu_base64_result){GPU_BASE64_OK, length, 0};
}

static gpu_base64_result invalid_at(size_t offset) { return (gpu_base64_result){GPU_BASE64_ERROR_INVALID, 0, offset}; }

gpu_base64_result gpu_base64_decode(void *data, size_t capacity, const char *text, size_t length,
                                    gpu_base64_form form) {
    size_t in = 0, size = 0;
    uint32_t bits = 0, bit_count = 0;
    for (uint32_t digit; in < length && (digit = digit_of(text[in], form)) != NOT_BASE64; in++) {
        bits = bits << DIGIT_BITS | digit;
        bit_count += DIGIT_BITS;
        if (bit_count < 8) continue;
        bit_count -= 8;
        if (size < capacity) ((uint8_t *)data)[size] = (uint8_t)(bits >> bit_count);
        size++;
    }
    if ((in < length && text[in] != '=') || in % 4 == 1) return invalid_at(in);
    if (bits & ((1u << bit_count) - 1)) return invalid_at(in - 1);
    if (form != GPU_BASE64_URL || in < length)
        for (; in % 4; in++)
            if (in == length || text[in] != '=') return invalid_at(in);
    if (in < length) return invalid_at(in);
    return (gpu_base64_result){size <= capacity ? GPU_BASE64_OK : GPU_BASE64_ERROR_NO_ROOM, size, 0};
}
