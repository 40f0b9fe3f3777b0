#include "dynamics/minimiser.h"

#include <algorithm>
#include <optional>

namespace tessera::dynamics {
namespace {

using Outcome = Descent::Outcome;

/// Above this force (kJ/mol/nm) atoms overlap, and the surface is too steep for a line search.
constexpr double overlap_force = 1e6;
constexpr double longest_stride = 0.3;  // nm
constexpr int most_line_trials = 12;

double energy_of(const Survey& survey) {
    return survey.potential.energies.potential();
}

bool is_finite(const Survey& survey) {
    return std::isfinite(energy_of(survey)) && std::isfinite(survey.largest_force);
}

/// A point of a line search, in units of the first trial stride.
struct LinePoint {
    double distance = 0;
    double pull = 0;  // the force along the line
};

class Minimiser {
public:
    Minimiser(Landscape& landscape, const Settings& settings)
        : landscape_(landscape), settings_(settings), reach_(settings.minimiser.first_step) {}

    Descent run(const DescentObserver& observe) {
        landscape_.rescale_stride(0);
        lowest_.survey = landscape_.survey();
        if (!is_finite(lowest_.survey)) return {Outcome::not_finite, 0, lowest_.survey};
        for (;;) {
            const bool goes_on = observe(lowest_);
            if (lowest_.survey.largest_force < settings_.minimiser.force_tolerance) {
                return finish(Outcome::converged);
            }
            if (!goes_on) return finish(Outcome::interrupted);
            if (!descend()) return finish(has_steps() ? Outcome::stalled : Outcome::out_of_steps);
        }
    }

private:
    bool has_steps() const { return settings_.steps < 0 || lowest_.steps < settings_.steps; }

    Descent finish(Outcome outcome) {
        if (at_lowest_) landscape_.stride(0, 0);
        landscape_.rescale_stride(0);
        lowest_.outcome = outcome;
        return lowest_;
    }

    bool descend() {
        if (!has_steps() || lowest_.survey.largest_force == 0) return false;
        if (settings_.integrator == Integrator::conjugate_gradient &&
            lowest_.survey.largest_force < overlap_force) {
            if (conjugate_step()) return true;
            landscape_.rescale_stride(0);
            lowest_.survey = landscape_.survey();
        }
        earlier_force_squared_ = 0;
        return steepest_step();
    }

    std::optional<Survey> survey_if(bool moved) {
        at_lowest_ = false;
        if (!moved) return {};
        Survey survey = landscape_.survey();
        if (!is_finite(survey)) return {};
        return survey;
    }

    bool accept(const Survey& survey) {
        lowest_.survey = survey;
        at_lowest_ = true;
        return true;
    }

    /// As in GROMACS, every trial counts as a step, and the reach grows by a fifth or halves.
    bool steepest_step() {
        bool moved = landscape_.stride(reach_ / lowest_.survey.largest_force, 0);
        for (;;) {
            ++lowest_.steps;
            const std::optional<Survey> trial = survey_if(moved);
            if (trial && energy_of(*trial) < energy_of(lowest_.survey)) {
                reach_ = std::min(1.2 * reach_, longest_stride);
                return accept(*trial);
            }
            reach_ /= 2;
            if (reach_ < 10 * landscape_.resolution() || !has_steps()) return false;
            moved = landscape_.rescale_stride(0.5);
        }
    }

    /// Polak and Ribiere's weight of the last direction, or zero to start afresh.
    double conjugacy() const {
        if (earlier_force_squared_ == 0) return 0;
        if (falls_on(lowest_.steps, settings_.minimiser.steepest_interval)) return 0;
        const Survey& here = lowest_.survey;
        return std::max(0.0, here.force_squared - here.force_along_earlier_force) /
               earlier_force_squared_;
    }

    /// One search along force + conjugacy * the last direction.
    bool conjugate_step() {
        const Survey& here = lowest_.survey;
        double memory = conjugacy() / stride_per_direction_;
        if (here.force_squared + memory * here.force_along_stride <= 0) memory = 0;
        const double longest = here.largest_force + memory * here.stride_length;
        const double pull = here.force_squared + memory * here.force_along_stride;
        const double weight = earlier_force_squared_ == 0
                                  ? reach_ / longest
                                  : std::min(stride_per_direction_, longest_stride / longest);
        earlier_force_squared_ = here.force_squared;

        const bool moved = landscape_.stride(weight, weight * memory);
        const double distance =
            search_line(moved, weight * pull, longest_stride / (weight * longest));
        if (distance == 0) return false;
        ++lowest_.steps;
        stride_per_direction_ = weight * distance;
        reach_ = lowest_.survey.stride_length;
        return true;
    }

    /// Looks for where the force along the stride vanishes, which is known far more precisely than
    /// the energy. Returns the distance that it accepted, or zero.
    double search_line(bool moved, double first_pull, double furthest) {
        const double start = energy_of(lowest_.survey);
        const double ceiling = start + landscape_.resolution() * std::abs(start);
        LinePoint near = {0, first_pull};
        std::optional<LinePoint> far;
        double distance = 1;
        for (int trials = 1; trials <= most_line_trials; ++trials) {
            const std::optional<Survey> trial = survey_if(moved);
            const LinePoint point = {distance, trial ? trial->force_along_stride / distance : 0};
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
            moved = landscape_.rescale_stride(next / distance);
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

    Landscape& landscape_;
    const Settings& settings_;
    Descent lowest_;
    bool at_lowest_ = true;
    double reach_;  // how far the next steepest step moves the atom with the largest force
    double earlier_force_squared_ = 0;  // zero if the last step was not conjugate
    double stride_per_direction_ = 1;
};

}  // namespace

Descent minimise(Landscape& landscape, const Settings& settings, const DescentObserver& observe) {
    return Minimiser(landscape, settings).run(observe);
}

}  // namespace tessera::dynamics
