#pragma once

#include <vector>

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::reference {

/// Accelerations and a deforming box. Unlike a device, the reference keeps the flow in the
/// velocities, so that atoms simply obey Newton's laws. The system must outlive it.
class Driving {
public:
    Driving(const System& system, const Settings& settings);

    void accelerate(double time, State& state) const;

    /// Once the atoms have moved.
    void move_box(State& state) const;

    /// Of the flow that a cosine acceleration drives; zero without one.
    double cosine_amplitude(const State& state) const;

    /// The velocities less the streaming, which is no heat.
    std::vector<Vec3> thermal_velocities(const State& state) const;

private:
    const System& system_;
    Settings settings_;
    std::vector<Vec3> accelerations_;  // by group
};

}  // namespace tessera::reference
