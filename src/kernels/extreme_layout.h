// How the least and the greatest of many floats are stored: as the greatest of integer keys that
// sort as the floats do, one for each value and one for its negative.
#pragma once

enum { EXTREME_HIGH, EXTREME_NEGATED_LOW };

enum {
    EXTREME_COPIES = 8,   // to spread the atomics
    EXTREME_STRIDE = 32,  // a cache line for each copy
    EXTREME_WORDS = EXTREME_COPIES * EXTREME_STRIDE,
};

enum {
    MAGNITUDE_BITS = 0x7fffffff,  // a negative float's key has these inverted
    KEY_OF_NAN = 0x7fffffff,      // above all others, so that a NaN is never lost
};
