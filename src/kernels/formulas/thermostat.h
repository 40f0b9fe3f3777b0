#pragma once

#include "kernels/formulas/random.h"

// A thermostat acts once for its whole interval, by scaling a group's velocities. Each formula
// gives the gain: the relative change of the kinetic energy, which unlike the scale factor keeps
// its digits in a float.

enum { THERMOSTAT_NONE, THERMOSTAT_BERENDSEN, THERMOSTAT_V_RESCALE, THERMOSTAT_NOSE_HOOVER };

/// A thermostat group at the moment of coupling.
typedef struct {
    real kinetic;
    real degrees_of_freedom;
    real thermal_energy;  // k T of the bath
    real coupling_time;   // negative: not coupled
    real interval;        // ps between couplings
} BathContact;

INLINE real target_kinetic(BathContact bath) {
    return bath.degrees_of_freedom * bath.thermal_energy / 2;
}

INLINE real berendsen_gain(BathContact bath) {
    const real gain =
        bath.interval / bath.coupling_time * (target_kinetic(bath) / bath.kinetic - 1);
    return clamp(gain, REAL(-0.36), REAL(0.5625));  // as in GROMACS, a factor from 0.8 to 1.25
}

/// Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101, equation A7.
INLINE real v_rescale_gain(BathContact bath, RandomStream stream) {
    const real loss = bath.coupling_time > 0 ? -expm1(-bath.interval / bath.coupling_time) : 1;
    const real share = bath.thermal_energy / (2 * bath.kinetic);
    const real first = draw_normals(&stream).x;
    const real others = draw_chi_squared(&stream, bath.degrees_of_freedom - 1);
    return loss * (share * (first * first + others) - 1) +
           2 * first * sqrt(loss * (1 - loss) * share);
}

/// Advances the velocity of one link of a Nose-Hoover chain, under the friction of the next.
INLINE void push_link(GLOBAL real* chain, int links, int link, BathContact bath, real time) {
    const real frequency = REAL(6.283185307179586) / bath.coupling_time;
    real push = frequency * frequency * (bath.kinetic / target_kinetic(bath) - 1);
    if (link > 0) {
        const real mass_ratio = link == 1 ? bath.degrees_of_freedom : 1;
        push = mass_ratio * chain[link - 1] * chain[link - 1] - frequency * frequency;
    }
    const real damping = link + 1 < links ? exp(-time / 2 * chain[link + 1]) : 1;
    chain[link] = (chain[link] * damping + time * push) * damping;
}

/// Whether a group and its Nose-Hoover friction oscillate with more energy than equilibrium allows.
INLINE bool is_far_from_equilibrium(BathContact bath, real friction) {
    const real most_thermal_energies = 20;  // exceeded with a probability of 2e-9
    const real ratio = bath.kinetic / target_kinetic(bath);
    const real swing = friction * bath.coupling_time / REAL(6.283185307179586);
    return bath.degrees_of_freedom / 2 * (ratio - 1 - log(ratio) + swing * swing) >
           most_thermal_energies;
}

/// The reversible splitting of Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117.
INLINE real nose_hoover_gain(BathContact bath, GLOBAL real* chain, int links) {
    // GROMACS pushes a single link only before it scales. That is not canonical (water's kinetic
    // energy varied 27% too much at 25 couplings a period), but it shapes how a quench rings down.
    // So it is followed until the ringing has died away.
    if (links == 1 && is_far_from_equilibrium(bath, chain[0])) {
        push_link(chain, links, 0, bath, bath.interval);
        return expm1(-2 * bath.interval * chain[0]);
    }
    const int parts = links > 1 ? 8 : 1;  // later links are stiff far from equilibrium
    const real time = bath.interval / parts;
    const real kinetic_before = bath.kinetic;
    real exponent = 0;
    for (int part = 0; part < parts; ++part) {
        for (int link = links - 1; link >= 0; --link) push_link(chain, links, link, bath, time / 2);
        exponent -= 2 * time * chain[0];
        bath.kinetic = kinetic_before * exp(exponent);
        for (int link = 0; link < links; ++link) push_link(chain, links, link, bath, time / 2);
    }
    return expm1(exponent);
}

/// A chain's positions act on nothing, and are only reported. They move for half the interval
/// before a coupling, and for half after it.
INLINE void drift_chain(GLOBAL real* positions, GLOBAL const real* chain, int links, real time) {
    for (int link = 0; link < links; ++link) positions[link] += time * chain[link];
}

INLINE real thermostat_gain(int method, BathContact bath, RandomStream stream, GLOBAL real* chain,
                            int links) {
    if (bath.coupling_time < 0 || bath.degrees_of_freedom <= 0 || !(bath.kinetic > 0)) return 0;
    if (method == THERMOSTAT_V_RESCALE) return v_rescale_gain(bath, stream);
    if (bath.coupling_time == 0) return 0;
    if (method == THERMOSTAT_BERENDSEN) return berendsen_gain(bath);
    if (method == THERMOSTAT_NOSE_HOOVER && bath.thermal_energy > 0) {
        return nose_hoover_gain(bath, chain, links);
    }
    return 0;
}

/// The velocities' scale factor, less one.
INLINE real speed_gain(real kinetic_gain) {
    return kinetic_gain / (1 + sqrt(fmax(1 + kinetic_gain, (real)0)));
}
