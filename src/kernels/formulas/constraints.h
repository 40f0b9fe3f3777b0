#pragma once

typedef bool Solved;
#include "kernels/formulas/settle.h"
#include "kernels/formulas/triangle.h"

// Constraints act on velocities: they change them so that positions meet the constraints once they
// have moved on for `time`. Only separations enter, so precision does not depend on where a
// molecule is. With a time of one, the velocities are displacements.

enum { GROUP_ATOMS = 4, GROUP_ARMS = GROUP_ATOMS - 1 };

/// An update group. Its unused arms, lengths and inverse masses are zero.
typedef struct {
    int size;
    bool is_water;
    real inverse_mass[GROUP_ATOMS];
    real length[GROUP_ARMS];         // of each arm; a water's third is between its hydrogens
    real length_change[GROUP_ARMS];  // from state A to state B
    real3 arm[GROUP_ARMS];           // from the leader to each other atom
} RigidGroup;

/// The derivative of a star's squared bond lengths, now `moved`, by an impulse along one old bond.
INLINE real3 star_response(const RigidGroup* star, const real3* moved, int pulled) {
    real response[GROUP_ARMS];
    UNROLL
    for (int arm = 0; arm < GROUP_ARMS; ++arm) {
        const real weight =
            star->inverse_mass[0] + (arm == pulled ? star->inverse_mass[arm + 1] : 0);
        response[arm] = 2 * weight * dot(moved[arm], star->arm[pulled]);
        if (arm == pulled && arm + 1 >= star->size) response[arm] = 1;
    }
    return make_real3(response[0], response[1], response[2]);
}

/// Newton's method on all bonds of a star (such as CH3) at once; usually two or three iterations.
INLINE bool constrain_star(const RigidGroup* star, real time, real3* velocity) {
    // The error is squared by each iteration, so one that starts below this ends at rounding.
    const real nearly_converged = sizeof(real) == 4 ? REAL(2e-4) : REAL(1e-8);
    const int most_iterations = 20;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        real3 moved[GROUP_ARMS];
        real shortfall[GROUP_ARMS];
        bool converged = true;
        UNROLL
        for (int arm = 0; arm < GROUP_ARMS; ++arm) {
            const real arm_time = arm + 1 < star->size ? time : 0;
            const real wanted = star->length[arm] * star->length[arm];
            moved[arm] = star->arm[arm] + arm_time * (velocity[arm + 1] - velocity[0]);
            shortfall[arm] = wanted - dot(moved[arm], moved[arm]);
            converged = converged && fabs(shortfall[arm]) <= nearly_converged * wanted;
        }
        const real3 pull =
            solve_columns(star_response(star, moved, 0), star_response(star, moved, 1),
                          star_response(star, moved, 2),
                          make_real3(shortfall[0], shortfall[1], shortfall[2])) *
            fast_reciprocal(time);
        const real3 impulse[GROUP_ARMS] = {pull.x * star->arm[0], pull.y * star->arm[1],
                                           pull.z * star->arm[2]};
        velocity[0] -= star->inverse_mass[0] * (impulse[0] + impulse[1] + impulse[2]);
        UNROLL
        for (int arm = 0; arm < GROUP_ARMS; ++arm) {
            velocity[arm + 1] += star->inverse_mass[arm + 1] * impulse[arm];
        }
        if (converged) return true;
    }
    return false;
}

/// False if the atoms move too far for the constraints to be met.
INLINE bool constrain_group(const RigidGroup* group, real time, real3* velocity) {
    if (group->is_water)
        return settle(group->arm, group->length, group->inverse_mass, time, velocity);
    return group->size == 1 || constrain_star(group, time, velocity);
}

/// Removes the parts of the velocities that change a constrained length (RATTLE).
INLINE void project_group(const RigidGroup* group, real3* velocity) {
    if (group->size == 1) return;
    const real* w = group->inverse_mass;
    const bool water = group->is_water;
    const real3 a = group->arm[0];
    const real3 b = group->arm[1];
    const real3 c = water ? b - a : group->arm[2];
    const real3 c_rate = water ? velocity[2] - velocity[1] : velocity[3] - velocity[0];
    const real ab = w[0] * dot(a, b);
    const real ac = (water ? -w[1] : w[0]) * dot(a, c);
    const real bc = (water ? w[2] : w[0]) * dot(b, c);
    const real aa = (w[0] + w[1]) * dot(a, a);
    const real bb = group->size > 2 ? (w[0] + w[2]) * dot(b, b) : 1;
    const real cc = water || group->size > 3 ? (water ? w[1] + w[2] : w[0] + w[3]) * dot(c, c) : 1;
    const real3 pull =
        -solve_columns(make_real3(aa, ab, ac), make_real3(ab, bb, bc), make_real3(ac, bc, cc),
                       make_real3(dot(a, velocity[1] - velocity[0]),
                                  dot(b, velocity[2] - velocity[0]), dot(c, c_rate)));
    const real3 between_hydrogens = (water ? pull.z : 0) * c;
    const real3 on_third_arm = (water ? 0 : pull.z) * c;
    velocity[0] -= w[0] * (pull.x * a + pull.y * b + on_third_arm);
    velocity[1] += w[1] * (pull.x * a - between_hydrogens);
    velocity[2] += w[2] * (pull.y * b + between_hydrogens);
    velocity[3] += w[3] * on_third_arm;
}

/// Sums over the impulses of constraints. Divided by a time, they are sums over forces.
typedef struct {
    Triangle moment;  // of r (x) impulse, for the virial
    real work;        // of the outward impulse times the change of length, for dH/dl
} Impulses;

INLINE Impulses no_impulses() {
    const Impulses none = {zero_triangle(), 0};
    return none;
}

/// `impulse` acts on the atom that the bond points to.
INLINE void add_impulse(Impulses* sums, real3 bond, real3 impulse, real length_change) {
    add_outer_product(&sums->moment, bond, impulse);
    if (length_change != 0) sums->work += length_change * dot(unit_vector(bond), impulse);
}

/// For constraints that turned `unconstrained` into `velocity`.
INLINE void add_group_impulses(Impulses* sums, const RigidGroup* group, const real3* unconstrained,
                               const real3* velocity) {
    UNROLL
    for (int atom = 1; atom < GROUP_ATOMS; ++atom) {
        if (atom >= group->size) continue;
        const real3 impulse = (velocity[atom] - unconstrained[atom]) / group->inverse_mass[atom];
        add_impulse(sums, group->arm[atom - 1], impulse, group->length_change[atom - 1]);
    }
}

// LINCS (Hess and others, J. Comput. Chem. 18, 1463) inverts the coupling matrix by a power series.
// Each term of it is one sweep in which every constraint corrects itself as if it were alone. The
// correction for rotation is renewed at every sweep here, which costs no more than storing it.

/// One sweep's impulse, as a multiple of `bond`, on the atom that the bond points to.
INLINE real lincs_impulse(real3 bond, real wanted_length, real3 relative_velocity, real time,
                          real inverse_mass_sum) {
    const real inverse_length = fast_rsqrt(dot(bond, bond));
    const real3 direction = inverse_length * bond;
    const real3 shift = time * relative_velocity;
    const real along = dot(direction, shift);
    const real across_squared = dot(shift, shift) - along * along;
    const real wanted_along = sqrt(fmax(wanted_length * wanted_length - across_squared, (real)0));
    return (wanted_along - dot(direction, bond) - along) * inverse_length *
           fast_reciprocal(time * inverse_mass_sum);
}

/// As lincs_impulse(), for a sweep that removes the velocity along the bond.
INLINE real lincs_projection(real3 bond, real3 relative_velocity, real inverse_mass_sum) {
    return -dot(bond, relative_velocity) * fast_reciprocal(dot(bond, bond) * inverse_mass_sum);
}

INLINE real relative_error(real3 bond, real wanted_length) {
    return (length(bond) - wanted_length) / wanted_length;
}

INLINE bool length_holds(real3 bond, real wanted_length, real relative_tolerance) {
    return fabs(length(bond) - wanted_length) <= relative_tolerance * wanted_length;
}

/// For a group with wholly frozen atoms, which neither SETTLE nor the stars' equations can take. It
/// meets one constraint after another, and skips those between atoms without weight. A time of zero
/// projects.
INLINE bool constrain_anchored(const RigidGroup* group, real time, real3* velocity,
                               Impulses* sums) {
    const real squared_reduction = sizeof(real) == 4 ? REAL(1e-9) : REAL(1e-22);
    const int most_sweeps = 100;
    const real tolerance = REAL(1e-3);
    real first_change = 0;
    bool holds = true;
    NO_UNROLL
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        real change = 0;
        holds = true;
        UNROLL
        for (int side = 0; side < GROUP_ARMS; ++side) {
            const bool joins_hydrogens = group->is_water && side == 2;
            const int from = joins_hydrogens ? 1 : 0, to = joins_hydrogens ? 2 : side + 1;
            const real weight = group->inverse_mass[from] + group->inverse_mass[to];
            if (to >= group->size || weight == 0) continue;
            const real3 bond = joins_hydrogens ? group->arm[1] - group->arm[0] : group->arm[side];
            const real3 relative = velocity[to] - velocity[from];
            const real wanted = group->length[side];
            const real3 impulse =
                bond * (time == 0 ? lincs_projection(bond, relative, weight)
                                  : lincs_impulse(bond, wanted, relative, time, weight));
            velocity[from] -= group->inverse_mass[from] * impulse;
            velocity[to] += group->inverse_mass[to] * impulse;
            add_impulse(sums, bond, impulse, group->length_change[side]);
            change += dot(weight * impulse, weight * impulse);
            const real3 moved = bond + time * (velocity[to] - velocity[from]);
            holds = holds && (time == 0 || (length_holds(moved, wanted, tolerance) &&
                                            fabs(time) * length(weight * impulse) <= tolerance));
        }
        if (sweep == 0) first_change = change;
        if (change <= squared_reduction * first_change) break;
    }
    return holds;
}
