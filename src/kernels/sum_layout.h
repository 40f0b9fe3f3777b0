// How sums are stored. A sum is several 64-bit integers, each for one range of magnitudes, so it
// keeps 24 bits of every addend, does not depend on their order, and spans all of float's range.
#pragma once

enum {
    SUM_LIMB_BITS = 20,      // limb k takes addends below 2^(20 (k + 1))
    SUM_FRACTION_BITS = 24,  // and counts them in units of 2^(20 k - 24)
    SUM_FINITE_LIMBS = 7,
    SUM_LIMBS = SUM_FINITE_LIMBS + 1,  // the last counts addends that were not finite
    SUM_COPIES = 8,                    // to spread the atomics
    SUM_WORDS = SUM_COPIES * SUM_LIMBS,
};

/// The first sums of the potential. After the group pairs come those that forces allocate by name.
enum {
    SUM_VIRIAL = 0,             // nine, by rows: -1/2 sum of r (x) f
    SUM_CONSTRAINT_ERRORS = 9,  // of the squared relative errors in lengths
    SUM_GROUP_PAIRS = 10,
    NO_SUM = -1,  // the index of a term that the system lacks
};

/// Relative errors are counted in such parts, or their squares would vanish in a sum.
enum { ERROR_PARTS = 1 << 20 };

/// Within the sums of one pair of energy groups.
enum { GROUP_COULOMB, GROUP_LJ, GROUP_COULOMB_14, GROUP_LJ_14, SUMS_PER_GROUP_PAIR };
