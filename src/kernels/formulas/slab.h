#pragma once

// Walls, and the correction that takes the field of a slab's images along z out of PME.

/// An energy, and its force along the coordinate that it was given.
typedef struct {
    real energy, force;
    real virial;  // -1/2 distance times force
} WallPush;

/// repulsion r^-(power + 6) - attraction r^-power, which goes on as a straight line below
/// `linear_below`. As in GROMACS, the virial takes that distance for any shorter one.
INLINE WallPush wall_push(int power, real attraction, real repulsion, real linear_below,
                          real distance) {
    const real r = fmax(distance, linear_below), inverse_r = 1 / r;
    const real cube = inverse_r * inverse_r * inverse_r;
    const real falling = cube * (power == 3 ? 1 : power == 4 ? inverse_r : cube);
    const real pull = attraction * falling, push = repulsion * falling * cube * cube;
    WallPush result;
    result.force = ((power + 6) * push - power * pull) * inverse_r;
    result.energy = push - pull + (r - distance) * result.force;
    result.virial = REAL(-0.5) * r * result.force;
    return result;
}

/// The energy is strength (M^2 - Q sum of q z^2 - Q^2 L^2 / 12) for a dipole M, a net charge Q and
/// a box of height L: Yeh and Berkowitz's, with the terms of Ballenegger, Arnold and Cerda for Q.
typedef struct {
    real strength;  // 2 pi / (4 pi epsilon), over the volume of the mesh's cell
    real dipole, net_charge;
} SlabMoments;

INLINE real dipole_force(SlabMoments slab, real charge, real z) {
    return -2 * slab.strength * charge * (slab.dipole - slab.net_charge * z);
}

INLINE real dipole_energy_of_atom(SlabMoments slab, real charge, real z) {
    return -slab.strength * slab.net_charge * charge * z * z;
}

/// What the atoms' shares leave.
INLINE real dipole_energy_of_slab(SlabMoments slab, real height) {
    const real spread = slab.net_charge * height;
    return slab.strength * (slab.dipole * slab.dipole - spread * spread / 12);
}
