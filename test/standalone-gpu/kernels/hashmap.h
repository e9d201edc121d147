#pragma once

#include <gpu/types.h>

enum { STEPS = 150, KEYS = 61, WORD_SIZE = 12 };

/// Adds `amount` to a key's value, or removes the key if that is zero.
struct step {
    uint64_t key;
    char word[WORD_SIZE];
    uint32_t amount;
};

/// What each map said at a step: the new value, or whether the key was there.
struct answer {
    uint64_t by_integer, by_string;
};

struct filling {
    uint64_t stored, intact, used;
    bool has_refused_key;
};
