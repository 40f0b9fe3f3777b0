#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/state.h"
#include "model/stepping.h"
#include "model/update_groups.h"

namespace tessera::reference {

/// All of a system's constraints. They act on rates: velocities, displacements or forces.
class Constraints {
public:
    /// A minimiser's constraints take every atom to have the same mass.
    Constraints(const System& system, const Settings& settings);

    struct Result {
        Matrix3 impulse_moment{};  // the sum of r (x) impulse
        std::vector<int> failed;   // the atoms of a constraint that could not be met
    };

    /// Changes the rates so that positions + time * rates meet the constraints. The rates of an
    /// update group that fails stay as they were.
    Result constrain(const State& state, double time, std::span<Vec3> rates) const;

    /// Removes the parts of the rates that change a constrained length. Returns the sum of r (x)
    /// change.
    Matrix3 project(const State& state, std::span<Vec3> rates) const;

    /// As in Potential::constraint_errors.
    double squared_errors(const State& state) const;

    /// Zero for a virtual site.
    const std::vector<double>& inverse_masses() const { return inverse_masses_; }

private:
    /// LINCS, which projects if there is no time. Returns the sum of r (x) impulse.
    Matrix3 sweep(const State& state, std::optional<double> time, std::span<Vec3> rates) const;

    std::vector<double> inverse_masses_;
    std::vector<UpdateGroup> groups_;  // these two have the system's atom indices
    std::vector<Constraint> coupled_;
    LincsEffort effort_;
};

}  // namespace tessera::reference
