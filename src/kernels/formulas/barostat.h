#pragma once

#include "kernels/formulas/random.h"
#include "kernels/formulas/triangle.h"

// A barostat acts once for its whole interval, by a strain: each position and box vector r becomes
// r + r * strain.

enum { BAROSTAT_NONE, BAROSTAT_BERENDSEN, BAROSTAT_C_RESCALE, BAROSTAT_PARRINELLO_RAHMAN };
enum {
    COUPLING_ISOTROPIC,
    COUPLING_SEMI_ISOTROPIC,
    COUPLING_ANISOTROPIC,
    COUPLING_SURFACE_TENSION
};

/// Pressures are in kJ/mol/nm^3. With surface tension, XX and YY of `pressure` are that.
typedef struct {
    int method;
    int coupling;
    real interval;  // ps between couplings
    real coupling_time;
    real thermal_energy;
    Triangle pressure;
    Triangle compressibility;
} Piston;

typedef struct {
    Triangle strain;

    real work;  // done by the system
} Deformation;

/// Averages the directions that pcoupltype ties together; only anisotropic coupling shears.
INLINE Triangle tie_directions(Triangle m, int coupling) {
    if (coupling == COUPLING_ANISOTROPIC) return m;
    const bool isotropic = coupling == COUPLING_ISOTROPIC;
    const real plane = isotropic ? triangle_trace(m) / 3 : (m.at[XX] + m.at[YY]) / 2;
    const Triangle tied = {{plane, plane, isotropic ? plane : m.at[ZZ], 0, 0, 0}};
    return tied;
}

/// What drives the box towards a surface tension: in the plane, the pressure beyond that along z
/// less the tension over the height. Each barostat takes the pressure along z as GROMACS does.
INLINE Triangle excess_for_tension(const Piston* piston, Triangle pressure, real height) {
    const real tension = piston->pressure.at[XX];
    const real in_plane = (pressure.at[XX] + pressure.at[YY]) / 2;
    real along_z = pressure.at[ZZ] - piston->pressure.at[ZZ];
    real lateral = in_plane - pressure.at[ZZ] + tension / height;
    if (piston->method == BAROSTAT_C_RESCALE) lateral += along_z;
    if (piston->method == BAROSTAT_BERENDSEN) {
        // It looks ahead to the new height, and its compressibilities are of an area and a length.
        const real softness = piston->compressibility.at[ZZ];
        const real relief = softness > 0 ? along_z * piston->interval / piston->coupling_time : 0;
        lateral = REAL(1.5) * (in_plane - (pressure.at[ZZ] - relief) +
                               tension / (height * (1 + softness * relief)));
        along_z *= 3;
    }
    const Triangle excess = {{lateral, lateral, along_z, 0, 0, 0}};
    return excess;
}

/// Berendsen's relaxation. With noise it is the stochastic cell rescaling of Bernetti and Bussi,
/// J. Chem. Phys. 153, 114107.
INLINE Triangle relaxing_strain(const Piston* piston, Triangle excess_pressure, real volume,
                                RandomStream stream) {
    const real3 first = draw_normals(&stream);
    const real3 second = draw_normals(&stream);
    const Triangle noise = {{first.x, first.y, first.z, second.x, second.y, second.z}};
    const real thermal_energy = piston->method == BAROSTAT_C_RESCALE ? piston->thermal_energy : 0;
    Triangle strain;
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) {
        const real elements = i > ZZ ? 2 : 1;  // a shear stands for both sides of the diagonal
        const real mobility = elements * piston->compressibility.at[i] * piston->interval /
                              (3 * piston->coupling_time);
        strain.at[i] = mobility * excess_pressure.at[i] +
                       sqrt(2 * mobility * thermal_energy / volume) * noise.at[i];
    }
    strain = tie_directions(strain, piston->coupling);
    UNROLL
    for (int i = XX; i <= ZZ; ++i) strain.at[i] = expm1(strain.at[i]);
    return strain;
}

/// The second derivative of the box under Parrinello-Rahman coupling, with GROMACS's box masses.
INLINE Triangle box_acceleration(const Piston* piston, Triangle excess_pressure, Triangle box) {
    const real* p = excess_pressure.at;
    const Triangle inverse = lower_inverse(box);
    const real* b = inverse.at;
    // The transposed inverse box times the pressure, folded onto the lower triangle.
    Triangle push = {{b[XX] * p[XX] + b[YX] * p[YX] + b[ZX] * p[ZX], b[YY] * p[YY] + b[ZY] * p[ZY],
                      b[ZZ] * p[ZZ],
                      (b[XX] + b[YY]) * p[YX] + b[YX] * p[YY] + b[ZY] * p[ZX] + b[ZX] * p[ZY],
                      (b[XX] + b[ZZ]) * p[ZX] + b[YX] * p[ZY] + b[ZX] * p[ZZ],
                      (b[YY] + b[ZZ]) * p[ZY] + b[ZY] * p[ZZ]}};
    if (piston->coupling != COUPLING_ANISOTROPIC) {
        const Triangle pressure = tie_directions(excess_pressure, piston->coupling);
        UNROLL
        for (int i = XX; i <= ZZ; ++i) push.at[i] = pressure.at[i] * b[i] * b[i];
        push = tie_directions(push, piston->coupling);
        UNROLL
        for (int i = XX; i <= ZZ; ++i) push.at[i] *= box.at[i];
    }
    const real frequency = REAL(6.283185307179586) / piston->coupling_time;
    const real longest = fmax(box.at[XX], fmax(box.at[YY], box.at[ZZ]));
    const real factor = frequency * frequency * triangle_volume(box) / (3 * longest);
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) push.at[i] *= factor * piston->compressibility.at[i];
    return push;
}

INLINE Triangle strain_of_motion(const Piston* piston, Triangle box, Triangle box_velocity) {
    Triangle strain = zero_triangle();
    add_triangle(&strain, piston->interval, lower_product(lower_inverse(box), box_velocity));
    return tie_directions(strain, piston->coupling);
}

/// Velocities shrink as lengths grow, except with Berendsen's barostat.
INLINE Triangle velocity_strain_of(const Piston* piston, Triangle strain) {
    Triangle result = zero_triangle();
    if (piston->method == BAROSTAT_BERENDSEN) return result;
    Triangle scaling = strain;
    UNROLL
    for (int i = XX; i <= ZZ; ++i) scaling.at[i] += 1;
    add_triangle(&result, -1, lower_product(strain, lower_inverse(scaling)));
    return result;
}

/// One pressure-coupling step. Only Parrinello-Rahman uses and changes `box_velocity`; its strain
/// may be applied some steps later, from strain_of_motion().
INLINE Deformation deform(const Piston* piston, Triangle kinetic, Triangle virial, Triangle box,
                          Triangle* box_velocity, RandomStream stream) {
    const real volume = triangle_volume(box);
    Triangle stress = zero_triangle();  // pressure times volume
    add_triangle(&stress, 2, kinetic);
    add_triangle(&stress, -2, virial);
    Triangle excess_pressure = zero_triangle();
    add_triangle(&excess_pressure, 1 / volume, stress);
    if (piston->coupling == COUPLING_SURFACE_TENSION) {
        excess_pressure = excess_for_tension(piston, excess_pressure, box.at[ZZ]);
    } else {
        add_triangle(&excess_pressure, -1, piston->pressure);
    }

    Deformation result = {zero_triangle(), 0};
    Triangle working_strain = zero_triangle();
    if (piston->method == BAROSTAT_PARRINELLO_RAHMAN) {
        // This pressure lies between two strains, and does half the work of each.
        add_triangle(&working_strain, REAL(0.5), strain_of_motion(piston, box, *box_velocity));
        add_triangle(box_velocity, piston->interval,
                     box_acceleration(piston, excess_pressure, box));
        result.strain = strain_of_motion(piston, box, *box_velocity);
        add_triangle(&working_strain, REAL(0.5), result.strain);
    } else {
        result.strain = relaxing_strain(piston, excess_pressure, volume, stream);
        working_strain = result.strain;
    }

    // Berendsen leaves the velocities alone.
    if (piston->method == BAROSTAT_BERENDSEN) add_triangle(&stress, -2, kinetic);
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) result.work += stress.at[i] * working_strain.at[i];
    return result;
}

INLINE Triangle strained_box(Triangle box, Triangle strain) {
    add_triangle(&box, 1, lower_product(box, strain));
    return box;
}

/// How many times to subtract an earlier box vector from a later one that is too skewed.
INLINE real excess_lean(real lean, real earlier_length) {
    const real limit = REAL(0.501);  // the margin keeps a dodecahedron from flipping to and fro
    return fabs(lean) > limit * earlier_length ? rint(lean / earlier_length) : 0;
}

/// Chooses box vectors of the same lattice whose skew is at most one half.
INLINE void limit_skew(Triangle* box, Triangle* box_velocity) {
    Triangle change = {{1, 1, 1, 0, 0, 0}};
    change.at[YX] = -excess_lean(box->at[YX], box->at[XX]);
    change.at[ZY] = -excess_lean(box->at[ZY], box->at[YY]);
    change.at[ZX] = -excess_lean(box->at[ZX] + change.at[ZY] * box->at[YX], box->at[XX]);
    *box = lower_product(change, *box);
    *box_velocity = lower_product(change, *box_velocity);
}
