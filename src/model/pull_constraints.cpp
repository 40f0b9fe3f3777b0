#include "model/pull_constraints.h"

#include "kernels/host_dialect.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

// After the dialect:
#include "kernels/formulas/pull_constraints.h"

namespace tessera {

struct PullConstraints::Solution {
    std::vector<PullTie> ties;
    std::vector<PullBody> bodies;
    std::vector<Vec3> shifts;  // by atom
    int unmet = PULL_TIES_HOLD;
};

PullConstraints::PullConstraints(const System& system, const Settings& settings)
    : code_(system, settings),
      tolerance_(settings.pull.constraint_tolerance),
      integrator_(settings.integrator) {}

/// Finds what to add to the atoms' moves, so that they lead to the references of `end_step`.
PullConstraints::Solution PullConstraints::solve(const State& before, std::int64_t end_step,
                                                 const std::vector<Vec3>& moves) const {
    constexpr double resolution = 1e-15;
    const PullCode::Result pulled = code_.evaluate(before);
    Solution solution = {.shifts = std::vector<Vec3>(moves.size())};
    for (int index = 0; index < size_of(code_.coordinates()); ++index) {
        const PullCoordinate& coordinate = code_.coordinates()[index];
        if (coordinate.type != PULL_CONSTRAINT) continue;
        const PullRule rule = {coordinate.type,
                               coordinate.geometry,
                               coordinate.axes,
                               coordinate.direction,
                               code_.reference_at(index, end_step, pulled.next),
                               0};
        solution.ties.push_back(make_pull_tie(index, coordinate.groups[0], coordinate.groups[1],
                                              rule, pulled.readings[index].links[0]));
    }
    std::vector<PullBody>& bodies = solution.bodies;
    for (const PullCode::Group& group : code_.groups()) {
        bodies.push_back(
            {.inverse_mass = group.inverse_mass, .friction_loss = group.friction_loss});
        for (int index = 0; index < size_of(group.mobilities); ++index)
            bodies.back().move += group.shares[index] * moves[group.atoms[index]];
    }
    solution.unmet = solve_pull_ties(size_of(solution.ties), solution.ties.data(), bodies.data(),
                                     tolerance_, resolution);
    for (int body = 0; body < size_of(bodies); ++body) {
        const PullCode::Group& group = code_.groups()[body];
        for (int index = 0; index < size_of(group.mobilities); ++index)
            solution.shifts[group.atoms[index]] += group.mobilities[index] * bodies[body].impulse;
    }
    return solution;
}

PullConstraints::Result PullConstraints::correct_drift(const State& before, State& after,
                                                       std::span<PullReading> readings) const {
    const double time = code_.time_step();
    std::vector<Vec3> moves = after.positions;
    for (int atom = 0; atom < size_of(moves); ++atom) moves[atom] -= before.positions[atom];
    const Solution whole = solve(before, before.step + 1, moves);
    for (int atom = 0; integrator_ == Integrator::langevin && atom < size_of(moves); ++atom)
        moves[atom] = move_before_friction(moves[atom], after.velocities[atom], time);
    const Solution kick =
        integrator_ == Integrator::langevin ? solve(before, before.step + 1, moves) : whole;

    Result result;
    if (const int unmet = std::max(whole.unmet, kick.unmet); unmet != PULL_TIES_HOLD) {
        result.failed_atom = code_.groups()[whole.ties[unmet].to].atoms.front();
        return result;
    }
    for (int atom = 0; atom < size_of(moves); ++atom) {
        after.positions[atom] += whole.shifts[atom];
        after.velocities[atom] += (2 * whole.shifts[atom] - kick.shifts[atom]) / time;
    }
    for (int index = 0; index < size_of(kick.ties); ++index) {
        PullTie tie = kick.ties[index];
        tie.whole_impulse = whole.ties[index].impulse;
        const double force = tie_force(tie, kick.bodies[tie.from], kick.bodies[tie.to], time);
        result.virial += -0.5 * outer(force * tie.along, tie_lever(tie));
        if (readings.empty()) continue;
        readings[tie.coordinate].force += force;
        readings[tie.coordinate].reference = tie.target;
    }
    return result;
}

void PullConstraints::constrain_start(State& state) const {
    std::vector<Vec3> moves(state.positions.size());
    const auto correct = [&](std::int64_t end_step, double scale, std::vector<Vec3>& corrected) {
        const Solution solution = solve(state, end_step, moves);
        if (solution.unmet != PULL_TIES_HOLD) {
            throw InputError(
                format("the starting positions cannot be made to meet the constraint "
                       "of pull coordinate {}",
                       solution.ties[solution.unmet].coordinate + 1));
        }
        for (int atom = 0; atom < size_of(moves); ++atom)
            corrected[atom] += scale * solution.shifts[atom];
    };
    correct(state.step, 1, state.positions);

    // Leap-frog's velocities are those that led here from a step earlier.
    if (integrator_ == Integrator::velocity_verlet) return;
    for (int atom = 0; atom < size_of(moves); ++atom)
        moves[atom] = -code_.time_step() * state.velocities[atom];
    correct(state.step - 1, -1 / code_.time_step(), state.velocities);
}

}  // namespace tessera
