#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/pull_code.h"

namespace tessera {

/// The pull code's constraints in double precision. They act after those of the molecules.
class PullConstraints {
public:
    struct Result {
        Matrix3 virial{};
        std::optional<int> failed_atom;  // of a constraint that cannot be met; then nothing moved
    };

    PullConstraints(const System& system, const Settings& settings);

    /// Corrects the positions and velocities that a drift has led to from `before`, and completes
    /// the step's readings, unless there are none. As in GROMACS, they get the reference that the
    /// drift has met.
    Result correct_drift(const State& before, State& after, std::span<PullReading> readings) const;

    /// Makes a state that is no continuation meet the constraints. Throws InputError if it cannot.
    void constrain_start(State& state) const;

private:
    struct Solution;
    Solution solve(const State& before, std::int64_t end_step,
                   const std::vector<Vec3>& moves) const;

    PullCode code_;
    double tolerance_;
    Integrator integrator_;
};

}  // namespace tessera
