#pragma once

#include <span>
#include <vector>

#include "model/state.h"
#include "model/stepping.h"
#include "model/update_groups.h"

namespace tessera::reference {

/// What constraints act on.
enum class Rates {
    velocities,  // which differ between periodic images, if there is a flow
    displacements_or_forces,
    starting_displacements  // which move wholly frozen atoms too
};

/// All of a system's constraints. The system must outlive them.
class Constraints {
public:
    /// A minimiser's constraints take every atom to have the same mass.
    Constraints(const System& system, const Settings& settings);

    /// Gives the masses and lengths their values at these lambdas.
    void follow(const Lambdas& lambdas);

    struct Result {
        Matrix3 impulse_moment{};  // the sum of r (x) impulse
        double impulse_work = 0;   // of the outward impulse times the length's change to state B
        std::vector<int> failed;   // the atoms of a constraint that could not be met
    };

    /// Changes the rates so that positions + time * rates meet the constraints. The rates of an
    /// update group that fails stay as they were.
    Result constrain(const State& state, double time, std::span<Vec3> rates, Rates kind) const;

    /// Removes the parts of the rates that change a constrained length. Returns the sum of r (x)
    /// change.
    Matrix3 project(const State& state, std::span<Vec3> rates, Rates kind) const;

    /// Removes the parts of the rates along frozen axes, which constraints may have given them.
    void hold_frozen(std::span<Vec3> rates) const;

    /// As in Potential::constraint_errors, for positions `time` after the present lambdas.
    double squared_errors(const State& state, double time = 0) const;

    /// Zero for a virtual site.
    const std::vector<double>& inverse_masses() const { return inverse_masses_; }

private:
    /// One application of the constraints. It projects if its time is zero.
    struct Pass {
        const State& state;
        double time;
        std::span<Vec3> rates;
        Rates kind;
    };

    Result apply(const Pass& pass) const;
    void constrain_groups(const Pass& pass, Result& result) const;
    void sweep(const Pass& pass, Result& result) const;
    double weight_of(const Pass& pass, int atom) const;

    /// In slow growth, velocities lead to the lengths of another step.
    double lambda_of_lengths(const Pass& pass) const;

    /// How much faster than `to` itself its image next to `from` moves.
    Vec3 image_rate(const Pass& pass, int from, int to) const;

    const System& system_;
    DrivingSettings driving_;
    bool has_equal_masses_;
    double lambda_ = 0, lambda_per_time_;  // of the lengths
    std::vector<double> inverse_masses_;
    std::vector<UpdateGroup> groups_;  // these two have the system's atom indices
    std::vector<Constraint> coupled_;
    LincsEffort effort_;
};

}  // namespace tessera::reference
