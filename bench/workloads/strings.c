// Bytes and strings.
#include "workload.h"

GPU_KERNEL void edit_distance(int *distances, const char *words, const char *query, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint8_t row[33];
    for (int j = 0; j <= 32; j++) row[j] = (uint8_t)j;
    for (int i = 1; i <= 32; i++) {
        char letter = words[id * 32 + i - 1];
        int diagonal = row[0];
        row[0] = (uint8_t)i;
        for (int j = 1; j <= 32; j++) {
            int best = smaller(smaller(row[j], row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = row[j];
            row[j] = (uint8_t)best;
        }
    }
    distances[id] = row[32];
}
WORKLOAD(edit_distance, 1 << 19, PER_THREAD(WORDS, 1), {PER_THREAD(TEXT, 32), IN_ALL(TEXT, 32)});

/// Smith and Waterman's score. The low two bits of a byte are its base.
GPU_KERNEL void local_alignment(int *scores, const uint8_t *genome, const uint8_t *query, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    short previous[21] = {0}, current[21] = {0};
    int best = 0;
    for (int i = 0; i < 48; i++) {
        for (int j = 1; j <= 20; j++) {
            int match = (genome[id + i] & 3) == (query[j - 1] & 3) ? 3 : -2;
            int score = larger(larger(0, previous[j - 1] + match), larger(previous[j], current[j - 1]) - 2);
            current[j] = (short)score;
            best = larger(best, score);
        }
        for (int j = 0; j <= 20; j++) previous[j] = current[j];
    }
    scores[id] = best;
}
WORKLOAD(local_alignment, 1 << 19, PER_THREAD(WORDS, 1), {PADDED(BYTES, 1, 48), IN_ALL(BYTES, 20)});

/// The search of an LZ77 compressor, which gives a length and a distance.
GPU_KERNEL void longest_match(uint16_t *matches, const char *text, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    int best_length = 0, best_distance = 0;
    for (int distance = 1; distance <= 128 && distance <= id; distance++) {
        int length = 0;
        while (length < 15 && id + length < n && text[id + length] == text[id + length - distance]) length++;
        if (length > best_length) {
            best_length = length;
            best_distance = distance;
        }
    }
    matches[id] = (uint16_t)(best_length << 8 | best_distance);
}
WORKLOAD(longest_match, 1 << 21, PER_THREAD(SHORTS, 1), {PER_THREAD(TEXT, 1)});

/// Adds up a line's numbers and the hashes of its words.
GPU_KERNEL void tokenize(uint32_t *sums, const char *lines, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    enum { BETWEEN, IN_NUMBER, IN_WORD } state = BETWEEN;
    uint32_t sum = 0, value = 0;
    for (const char *at = lines + id * 80; at < lines + (id + 1) * 80; at++) {
        bool is_digit = *at >= '0' && *at <= '9';
        if (*at == ' ') {
            if (state != BETWEEN) sum += value;
            state = BETWEEN;
        } else if (state == BETWEEN) {
            state = is_digit ? IN_NUMBER : IN_WORD;
            value = is_digit ? *at - '0' : *at;
        } else if (state == IN_NUMBER && is_digit) {
            value = value * 10 + (*at - '0');
        } else {
            state = IN_WORD;
            value = (value ^ *at) * 16777619;
        }
    }
    sums[id] = sum;
}
WORKLOAD(tokenize, 1 << 20, PER_THREAD(WORDS, 1), {PER_THREAD(TEXT, 80)});

GPU_KERNEL void format_decimal(char *fields, const uint32_t *numbers, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    char digits[10], *field = fields + id * 11;
    int count = 0;
    uint32_t number = numbers[id] >> id % 16;
    do {
        digits[count++] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    for (int i = 0; i < count; i++) field[i] = digits[count - 1 - i];
    for (int i = count; i < 11; i++) field[i] = ' ';
}
WORKLOAD(format_decimal, 1 << 22, PER_THREAD(BYTES, 11), {PER_THREAD(WORDS, 1)});

TABLE char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

GPU_KERNEL void encode_base64(char *text, const uint8_t *bytes, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint32_t group = bytes[3 * id] << 16 | bytes[3 * id + 1] << 8 | bytes[3 * id + 2];
    for (int i = 0; i < 4; i++) text[4 * id + i] = alphabet[group >> (18 - 6 * i) & 63];
}
WORKLOAD(encode_base64, 1 << 25, PER_THREAD(BYTES, 4), {PER_THREAD(BYTES, 3)});
