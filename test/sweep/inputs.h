// The generators of the cases' inputs. Each has a list of special values, and a seeded mixture.
#pragma once

#include "test/libc/inputs.h"
#include "test/sweep/sweep.h"

/// One input in the making.
struct draw {
    struct record *input;
    uint64_t *seed;
    bool is_special;
    uint64_t combination, combinations; ///< Which special input this is, and of how many so far.
    int count;                          ///< Of its values.
};

#define GIVE(draw, value)                               \
    do {                                                \
        SET_VALUE((draw)->input, (draw)->count, value); \
        (draw)->count++;                                \
    } while (0)

/// A number below `count`. The special inputs take every combination of their choices, and the others are seeded.
size_t choose(struct draw *draw, size_t count);
#define CHOOSE(draw, array) (array)[choose(draw, COUNT_OF(array))]

generator floats, doubles, quads;
/// Often of about the size of the value before, so that sums cancel and quotients are short.
generator nearby_floats, nearby_doubles, nearby_quads;
/// Any 128 bits, so that their low part serves as any narrower integer.
generator integers;
/// A long: mostly within three times the range of a double's exponent.
generator exponents;
/// The bits of a half or a bfloat16.
generator encodings16;
