#pragma once

// Pull constraints. After a drift they kick whole groups along the directions that their
// coordinates had before it, as SHAKE does with atoms. An impulse here is a mass times a distance.

#include "kernels/formulas/pull.h"

/// A group as the constraints see it.
typedef struct {
    real3 move;     // of its centre, in the drift
    real3 impulse;  // which moves it further
    real inverse_mass, friction_loss;
} PullBody;

typedef struct {
    real3 axes, link, along;  // the last two from before the drift
    int coordinate, geometry, from, to;
    real target, impulse;
    real whole_impulse;  // of the move with friction, while that without is solved
} PullTie;

/// A distance's target may have just passed zero; the next step's forces then stop the run.
INLINE PullTie make_pull_tie(int coordinate, int from, int to, PullRule rule_after_drift,
                             real3 link) {
    const bool is_distance = rule_after_drift.geometry == PULL_DISTANCE;
    PullTie tie;
    tie.axes = rule_after_drift.axes;
    tie.link = link;
    tie.along = is_distance ? link * inverse_length(link) : rule_after_drift.direction;
    tie.coordinate = coordinate;
    tie.geometry = rule_after_drift.geometry;
    tie.from = from;
    tie.to = to;
    tie.target = is_distance ? fabs(rule_after_drift.reference) : rule_after_drift.reference;
    tie.impulse = tie.whole_impulse = 0;
    return tie;
}

/// By how much the link must yet grow along the tie. It is no number if nothing would do.
INLINE real tie_shortfall(PullTie tie, PullBody from, PullBody to) {
    const real3 change =
        (to.move + to.impulse * to.inverse_mass) - (from.move + from.impulse * from.inverse_mass);
    const real3 link = tie.link + tie.axes * change;
    const real projected = dot(link, tie.along);
    if (tie.geometry != PULL_DISTANCE) return tie.target - projected;
    const real3 across = link - tie.along * projected;
    return sqrt(tie.target * tie.target - dot(across, across)) - projected;
}

enum { PULL_TIES_HOLD = -1, MOST_PULL_SWEEPS = 1000 };

/// Finds the impulses from the bodies' moves. Returns a tie that cannot be met, if there is one.
INLINE int solve_pull_ties(int tie_count, GLOBAL PullTie* ties, GLOBAL PullBody* bodies,
                           real tolerance, real resolution) {
    for (int index = 0; index < tie_count; ++index) {
        ties[index].impulse = 0;
        bodies[ties[index].from].impulse = bodies[ties[index].to].impulse = make_real3(0, 0, 0);
    }
    int unmet = 0;
    for (int sweep = 0; sweep < MOST_PULL_SWEEPS && unmet != PULL_TIES_HOLD; ++sweep) {
        for (int index = 0; index < tie_count; ++index) {
            const PullTie tie = ties[index];
            const real impulse = tie_shortfall(tie, bodies[tie.from], bodies[tie.to]) /
                                 (bodies[tie.from].inverse_mass + bodies[tie.to].inverse_mass);
            ties[index].impulse += impulse;
            bodies[tie.from].impulse -= tie.along * impulse;
            bodies[tie.to].impulse += tie.along * impulse;
        }
        unmet = PULL_TIES_HOLD;
        for (int index = 0; index < tie_count; ++index) {
            const PullTie tie = ties[index];
            const real limit = fmax(tolerance, resolution * sqrt(dot(tie.link, tie.link)));
            if (!(fabs(tie_shortfall(tie, bodies[tie.from], bodies[tie.to])) <= limit))
                unmet = index;
        }
    }
    return unmet;
}

/// Friction and noise act in the middle of a Langevin drift. This is the move without them.
INLINE real3 move_before_friction(real3 move, real3 last_velocity, real time_step) {
    return move * REAL(2) - last_velocity * time_step;
}

/// With Langevin dynamics it answers the other forces in full, and then the friction and the noise.
/// The velocities gain less, since friction has already taken a share of what those forces gave.
INLINE real tie_force(PullTie tie, PullBody from, PullBody to, real time_step) {
    const real loss =
        (from.friction_loss * from.inverse_mass + to.friction_loss * to.inverse_mass) /
        (from.inverse_mass + to.inverse_mass);
    return (2 * tie.whole_impulse - (1 - loss) * tie.impulse) / (time_step * time_step);
}

/// The lever of a tie's force in the virial. As in GROMACS, a periodic direction has none.
INLINE real3 tie_lever(PullTie tie) {
    return tie.along * (pull_links_in_virial(tie.geometry) > 0 ? dot(tie.link, tie.along) : 0);
}
