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
    size_t index;
    int count; ///< Of its values.
};

#define GIVE(draw, value)                               \
    do {                                                \
        SET_VALUE((draw)->input, (draw)->count, value); \
        (draw)->count++;                                \
    } while (0)

/// A number below `count`. The special inputs take every combination of their choices, and the others are seeded.
size_t choose(struct draw *draw, size_t count);
#define CHOOSE(draw, array) (array)[choose(draw, COUNT_OF(array))]

/// Adds one of the `pieces` to the end of `text`, `count` times.
void append_pieces(struct draw *draw, char *text, size_t count, const char *const *pieces, size_t piece_count);
#define APPEND(draw, text, count, pieces) append_pieces(draw, text, count, pieces, COUNT_OF(pieces))

generator floats, doubles, quads;
/// Often of about the size of the value before, so that sums cancel and quotients are short.
generator nearby_floats, nearby_doubles, nearby_quads;
/// Any 128 bits, so that their low part serves as any narrower integer.
generator integers;
/// A long: mostly within three times the range of a double's exponent.
generator exponents;
/// Two strings, at `text` and at SECOND_TEXT, and their lengths. The second is often much like a part of the first.
generator string_pairs;
/// A size_t on the scale of those strings.
generator sizes;
/// The bits of a half or a bfloat16.
generator encodings16;
