#pragma once

#include "kernels/formulas/random.h"
#include "kernels/formulas/triangle.h"

/// An atom that moves further than this in one step (nm) has run away. A coarse-grained bead
/// at 2 nm/ps and 40 fs covers a sixth of it.
#define RUNAWAY_DISTANCE REAL(0.5)

/// The share of a velocity that friction takes in one step.
INLINE real langevin_loss(real time_step, real coupling_time) {
    return coupling_time > 0 ? -expm1(-time_step / coupling_time) : 0;
}

/// What one step of Langevin noise adds to a velocity, from which friction takes the share `loss`
/// (Goga and others, J. Chem. Theory Comput. 8, 3637).
INLINE real3 langevin_noise(real inverse_mass, real loss, real thermal_energy,
                            RandomStream stream) {
    return sqrt(thermal_energy * inverse_mass * loss * (2 - loss)) * draw_normals(&stream);
}

/// Sums over a COM-removal group, with positions measured from the centre of the box. The last
/// three are needed only to remove rotation.
typedef struct {
    real mass;
    real3 momentum;
    real3 first_moment;
    real3 angular_momentum;
    Triangle second_moment;
} MotionSums;

/// The velocity field drift + spin x position, and its kinetic energy.
typedef struct {
    real3 drift;
    real3 spin;
    real energy;
} RigidMotion;

INLINE MotionSums no_motion() {
    const real3 zero = make_real3(0, 0, 0);
    const MotionSums sums = {0, zero, zero, zero, zero_triangle()};
    return sums;
}

/// The nearest image of a position, as seen from the centre of the box.
INLINE real3 from_box_centre(real3 position, Triangle box) {
    const real3 half_way = make_real3(REAL(0.5), REAL(0.5), REAL(0.5));
    real3 offset = position - times_lower(half_way, box);
    offset -= rint(offset.z / box.at[ZZ]) * make_real3(box.at[ZX], box.at[ZY], box.at[ZZ]);
    offset -= rint(offset.y / box.at[YY]) * make_real3(box.at[YX], box.at[YY], 0);
    offset.x -= rint(offset.x / box.at[XX]) * box.at[XX];
    return offset;
}

INLINE void add_translation(MotionSums* sums, real mass, real3 velocity) {
    sums->mass += mass;
    sums->momentum += mass * velocity;
}

INLINE void add_rotation(MotionSums* sums, real mass, real3 position, real3 velocity) {
    sums->first_moment += mass * position;
    sums->angular_momentum += mass * cross(position, velocity);
    add_outer_product(&sums->second_moment, position, mass * position);
}

INLINE RigidMotion rigid_motion(MotionSums sums, bool with_rotation) {
    RigidMotion motion = {make_real3(0, 0, 0), make_real3(0, 0, 0), 0};
    if (sums.mass <= 0) return motion;
    motion.drift = sums.momentum / sums.mass;
    motion.energy = dot(motion.drift, sums.momentum) / 2;
    if (!with_rotation) return motion;

    const real3 centre = sums.first_moment / sums.mass;
    const real3 angular_momentum = sums.angular_momentum - cross(centre, sums.momentum);
    Triangle spread = sums.second_moment;
    add_outer_product(&spread, centre, -sums.first_moment);
    const real size = triangle_trace(spread);
    if (size <= REAL(1e-6) * (sums.mass + triangle_trace(sums.second_moment))) return motion;

    // Dividing by the size keeps the determinant in range. A linear body has no inertia about its
    // axis, hence the small addition to the diagonal.
    Triangle inertia = zero_triangle();
    add_triangle(&inertia, -1 / size, spread);
    const real diagonal = 1 + REAL(1e-6);
    motion.spin =
        solve_columns(make_real3(diagonal + inertia.at[XX], inertia.at[YX], inertia.at[ZX]),
                      make_real3(inertia.at[YX], diagonal + inertia.at[YY], inertia.at[ZY]),
                      make_real3(inertia.at[ZX], inertia.at[ZY], diagonal + inertia.at[ZZ]),
                      angular_momentum / size);
    motion.drift -= cross(motion.spin, centre);
    motion.energy += dot(motion.spin, angular_momentum) / 2;
    return motion;
}
