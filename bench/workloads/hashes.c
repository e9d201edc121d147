// Hashes, ciphers and integer arithmetic.
#include "workload.h"

HELPER uint32_t rotate_right(uint32_t value, int count) { return value >> count | value << (32 - count); }

TABLE uint32_t sha_start[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                               0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
TABLE uint32_t sha_rounds[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

/// One block of SHA-256.
GPU_KERNEL void sha256(uint32_t *digests, const uint32_t *messages, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint32_t w[64], state[8];
    for (int i = 0; i < 16; i++) w[i] = messages[i * n + id];
    for (int i = 16; i < 64; i++) {
        uint32_t early = rotate_right(w[i - 15], 7) ^ rotate_right(w[i - 15], 18) ^ w[i - 15] >> 3;
        uint32_t late = rotate_right(w[i - 2], 17) ^ rotate_right(w[i - 2], 19) ^ w[i - 2] >> 10;
        w[i] = w[i - 16] + early + w[i - 7] + late;
    }
    for (int i = 0; i < 8; i++) state[i] = sha_start[i];
    for (int i = 0; i < 64; i++) {
        uint32_t a = state[0], e = state[4];
        uint32_t first = state[7] + (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25)) +
                         ((e & state[5]) ^ (~e & state[6])) + sha_rounds[i] + w[i];
        uint32_t second = (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) +
                          ((a & state[1]) ^ (a & state[2]) ^ (state[1] & state[2]));
        for (int j = 7; j > 0; j--) state[j] = state[j - 1];
        state[4] += first;
        state[0] = first + second;
    }
    for (int i = 0; i < 8; i++) digests[i * n + id] = state[i] + sha_start[i];
}
WORKLOAD(sha256, 1 << 21, PER_THREAD(WORDS, 8), {PER_THREAD(WORDS, 16)});

HELPER void quarter_round(uint32_t *x, int a, int b, int c, int d) {
    x[a] += x[b];
    x[d] = rotate_right(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotate_right(x[b] ^ x[c], 20);
    x[a] += x[b];
    x[d] = rotate_right(x[d] ^ x[a], 24);
    x[c] += x[d];
    x[b] = rotate_right(x[b] ^ x[c], 25);
}

GPU_KERNEL void chacha20(uint32_t *stream, const uint32_t *key, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint32_t start[16], x[16];
    for (int i = 0; i < 16; i++) start[i] = key[i];
    start[12] = id;
    for (int i = 0; i < 16; i++) x[i] = start[i];
    for (int pair = 0; pair < 10; pair++) {
        for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++) quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++) stream[i * n + id] = x[i] + start[i];
}
WORKLOAD(chacha20, 1 << 21, PER_THREAD(WORDS, 16), {IN_ALL(WORDS, 16)});

GPU_KERNEL void crc32_bitwise(uint32_t *checksums, const uint8_t *packets, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint32_t crc = 0xffffffff;
    for (int i = 0; i < 60; i++) {
        crc ^= packets[id * 60 + i];
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
    }
    checksums[id] = ~crc;
}
WORKLOAD(crc32_bitwise, 1 << 20, PER_THREAD(WORDS, 1), {PER_THREAD(BYTES, 60)});

GPU_KERNEL void min_hash(uint64_t *signatures, const uint64_t *items, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint64_t least[8];
    for (int k = 0; k < 8; k++) least[k] = UINT64_MAX;
    for (int i = 0; i < 16; i++)
        for (int k = 0; k < 8; k++) {
            uint64_t hash = items[i * n + id] + k * 0x9e3779b97f4a7c15u;
            hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccdu;
            hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53u;
            hash ^= hash >> 33;
            if (hash < least[k]) least[k] = hash;
        }
    for (int k = 0; k < 8; k++) signatures[k * n + id] = least[k];
}
WORKLOAD(min_hash, 1 << 20, PER_THREAD(LONGS, 8), {PER_THREAD(LONGS, 16)});

GPU_KERNEL void modular_power(uint32_t *results, const uint32_t *bases, const uint32_t *moduli, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint64_t modulus = moduli[id] | 3, base = bases[id] % modulus, result = 1;
    for (uint64_t exponent = modulus - 1; exponent > 0; exponent /= 2) {
        if (exponent % 2) result = result * base % modulus;
        base = base * base % modulus;
    }
    results[id] = (uint32_t)result;
}
WORKLOAD(modular_power, 1 << 20, PER_THREAD(WORDS, 1), {PER_THREAD(WORDS, 1), PER_THREAD(WORDS, 1)});

GPU_KERNEL void euclid(uint32_t *divisors, const uint32_t *firsts, const uint32_t *seconds, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint32_t a = firsts[id], b = seconds[id];
    while (b != 0) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    divisors[id] = a;
}
WORKLOAD(euclid, 1 << 23, PER_THREAD(WORDS, 1), {PER_THREAD(WORDS, 1), PER_THREAD(WORDS, 1)});
