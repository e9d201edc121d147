// The hash functions of the maps.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// The finalizer of SplitMix64: each bit of the result depends on every bit of `bits`.
static inline uint64_t hash_integer(uint64_t bits) {
    const uint64_t first_multiplier = 0xbf58476d1ce4e5b9u, second_multiplier = 0x94d049bb133111ebu;
    bits = (bits ^ bits >> 30) * first_multiplier;
    bits = (bits ^ bits >> 27) * second_multiplier;
    return bits ^ bits >> 31;
}

/// FNV-1a. Its low bits are weak, so the result goes through hash_integer before it picks a slot.
static inline uint64_t hash_bytes(const char *bytes, size_t length) {
    const uint64_t offset_basis = 0xcbf29ce484222325u, prime = 0x100000001b3u;
    uint64_t hash = offset_basis;
    for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)bytes[i]) * prime;
    return hash;
}
