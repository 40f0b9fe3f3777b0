#include "dynamics/minimiser.h"

#include <algorithm>
#include <optional>

namespace tessera::dynamics {
namespace {

using Outcome = Descent::Outcome;

/// Above this force (kJ/mol/nm) atoms overlap, and the surface is too steep for a line search.
constexpr double overlap_force = 1e6;
constexpr double longest_displacement = 0.3;  // nm
constexpr int most_line_trials = 12;

double energy_of(const ForceNorms& norms) {
    return norms.potential.energies.potential();
}

bool is_finite(const ForceNorms& norms) {
    return std::isfinite(energy_of(norms)) && std::isfinite(norms.largest_force);
}

/// A point of a line search, in units of the first trial displacement.
struct LinePoint {
    double distance = 0;
    double pull = 0;  // the force along the line
};

class Minimiser {
public:
    Minimiser(MinimiserBackend& backend, const Settings& settings)
        : backend_(backend), settings_(settings), reach_(settings.minimiser.first_step) {}

    Descent run(const DescentObserver& observe) {
        backend_.rescale_displacement(0);
        lowest_.norms = backend_.evaluate();
        if (!is_finite(lowest_.norms)) return {Outcome::not_finite, 0, lowest_.norms};
        for (;;) {
            const bool goes_on = observe(lowest_);
            if (lowest_.norms.largest_force < settings_.minimiser.force_tolerance) {
                return finish(Outcome::converged);
            }
            if (!goes_on) return finish(Outcome::interrupted);
            if (!descend()) return finish(has_steps() ? Outcome::stalled : Outcome::out_of_steps);
        }
    }

private:
    bool has_steps() const { return settings_.steps < 0 || lowest_.steps < settings_.steps; }

    Descent finish(Outcome outcome) {
        if (at_lowest_) backend_.displace(0, 0);
        backend_.rescale_displacement(0);
        lowest_.outcome = outcome;
        return lowest_;
    }

    bool descend() {
        if (!has_steps() || lowest_.norms.largest_force == 0) return false;
        if (settings_.integrator == Integrator::conjugate_gradient &&
            lowest_.norms.largest_force < overlap_force) {
            if (conjugate_step()) return true;
            backend_.rescale_displacement(0);
            lowest_.norms = backend_.evaluate();
        }
        earlier_force_squared_ = 0;
        return steepest_step();
    }

    std::optional<ForceNorms> evaluate_if(bool moved) {
        at_lowest_ = false;
        if (!moved) return {};
        ForceNorms norms = backend_.evaluate();
        if (!is_finite(norms)) return {};
        return norms;
    }

    bool accept(const ForceNorms& norms) {
        lowest_.norms = norms;
        at_lowest_ = true;
        return true;
    }

    /// Steepest descent. As in GROMACS, each trial is a step, whose size grows 20% or halves.
    bool steepest_step() {
        bool moved = backend_.displace(reach_ / lowest_.norms.largest_force, 0);
        for (;;) {
            ++lowest_.steps;
            const std::optional<ForceNorms> trial = evaluate_if(moved);
            if (trial && energy_of(*trial) < energy_of(lowest_.norms)) {
                reach_ = std::min(1.2 * reach_, longest_displacement);
                return accept(*trial);
            }
            reach_ /= 2;
            if (reach_ < 10 * backend_.resolution() || !has_steps()) return false;
            moved = backend_.rescale_displacement(0.5);
        }
    }

    /// The Polak-Ribiere weight of the last direction, or zero to restart.
    double conjugacy() const {
        if (earlier_force_squared_ == 0) return 0;
        if (falls_on(lowest_.steps, settings_.minimiser.steepest_interval)) return 0;
        const ForceNorms& here = lowest_.norms;
        return std::max(0.0, here.force_squared - here.force_along_earlier_force) /
               earlier_force_squared_;
    }

    /// One line search along force + conjugacy * the last direction.
    bool conjugate_step() {
        const ForceNorms& here = lowest_.norms;
        double memory = conjugacy() / displacement_per_direction_;
        if (here.force_squared + memory * here.force_along_displacement <= 0) memory = 0;
        const double longest = here.largest_force + memory * here.displacement_length;
        const double pull = here.force_squared + memory * here.force_along_displacement;
        const double weight =
            earlier_force_squared_ == 0
                ? reach_ / longest
                : std::min(displacement_per_direction_, longest_displacement / longest);
        earlier_force_squared_ = here.force_squared;

        const bool moved = backend_.displace(weight, weight * memory);
        const double distance =
            search_line(moved, weight * pull, longest_displacement / (weight * longest));
        if (distance == 0) return false;
        ++lowest_.steps;
        displacement_per_direction_ = weight * distance;
        reach_ = lowest_.norms.displacement_length;
        return true;
    }

    /// Finds the zero of the force along the line, which is known far more precisely than the
    /// energy's minimum. Returns the accepted distance, or zero.
    double search_line(bool moved, double first_pull, double furthest) {
        const double start = energy_of(lowest_.norms);
        const double ceiling = start + backend_.resolution() * std::abs(start);
        LinePoint near = {0, first_pull};
        std::optional<LinePoint> far;
        double distance = 1;
        for (int trials = 1; trials <= most_line_trials; ++trials) {
            const std::optional<ForceNorms> trial = evaluate_if(moved);
            const LinePoint point = {distance,
                                     trial ? trial->force_along_displacement / distance : 0};
            const bool is_lower = trial && energy_of(*trial) <= ceiling;
            const bool is_flat = std::abs(point.pull) < 0.2 * first_pull;
            const bool is_last = trials > most_line_trials / 2 || (!far && distance >= furthest);
            if (is_lower && (is_flat || (is_last && energy_of(*trial) < start))) {
                accept(*trial);
                return distance;
            }
            const LinePoint before = near;
            if (is_lower && point.pull > 0) {
                near = point;
            } else {
                far = point;
            }
            const double next =
                far ? between(near, *far) : std::min(beyond(before, near), furthest);
            moved = backend_.rescale_displacement(next / distance);
            distance = next;
        }
        return 0;
    }

    static double between(LinePoint near, LinePoint far) {
        const double share = far.pull < 0 ? near.pull / (near.pull - far.pull) : 0.5;
        return std::lerp(near.distance, far.distance, std::clamp(share, 0.1, 0.9));
    }

    static double beyond(LinePoint first, LinePoint second) {
        const double most = 4;
        const double drop = first.pull - second.pull;
        const double share = drop > 0 ? std::min(first.pull / drop, most) : most;
        return std::lerp(first.distance, second.distance, share);
    }

    MinimiserBackend& backend_;
    const Settings& settings_;
    Descent lowest_;
    bool at_lowest_ = true;
    double reach_;  // steepest descent's step size, for the atom with the largest force
    double earlier_force_squared_ = 0;  // zero if the last step was not conjugate
    double displacement_per_direction_ = 1;
};

}  // namespace

Descent minimise(MinimiserBackend& backend, const Settings& settings,
                 const DescentObserver& observe) {
    return Minimiser(backend, settings).run(observe);
}

}  // namespace tessera::dynamics
