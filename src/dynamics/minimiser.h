#pragma once

#include <cstdint>
#include <functional>

#include "model/settings.h"
#include "model/simulation.h"

namespace tessera::dynamics {

/// The lowest point so far.
struct Descent {
    enum class Outcome {
        descending,
        converged,  // the largest force is below the tolerance
        stalled,    // no lower energy can be resolved
        out_of_steps,
        interrupted,
        not_finite,  // the starting energy or forces are not
    };

    Outcome outcome = Outcome::descending;
    std::int64_t steps = 0;
    ForceNorms norms;  // with the potential, the largest force and its atom
};

/// Told of the start and of every step that lowers the energy, while the simulation is at that
/// structure. It returns false to interrupt.
using DescentObserver = std::function<bool(const Descent&)>;

/// Steepest descent or conjugate gradients, as the settings say, on
/// Simulation::minimiser_backend(). It leaves the simulation at the lowest structure, with zero
/// velocities.
Descent minimise(MinimiserBackend& backend, const Settings& settings,
                 const DescentObserver& observe);

}  // namespace tessera::dynamics
