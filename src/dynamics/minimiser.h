#pragma once

#include <cstdint>
#include <functional>

#include "model/settings.h"
#include "model/simulation.h"

namespace tessera::dynamics {

/// A minimisation's progress: the lowest energy so far.
struct Descent {
    enum class Outcome {
        descending,
        converged,  // the largest force is below the tolerance
        stalled,    // no lower energy can be resolved
        out_of_steps,
        interrupted,
        not_finite,  // the starting energy or forces are NaN or infinite
    };

    Outcome outcome = Outcome::descending;
    std::int64_t steps = 0;
    ForceNorms norms;  // with the potential, the largest force and its atom
};

/// Called at the start and after each step that lowers the energy, while the simulation holds that
/// structure. Returns false to interrupt.
using DescentObserver = std::function<bool(const Descent&)>;

/// Minimises by steepest descent or conjugate gradients, as the settings say. Leaves the simulation
/// at the lowest structure, with zero velocities.
Descent minimise(MinimiserBackend& backend, const Settings& settings,
                 const DescentObserver& observe);

}  // namespace tessera::dynamics
