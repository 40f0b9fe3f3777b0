#pragma once

#include <vector>

#include "engine/device_simulation.h"

namespace tessera::tuning {

/// Checks and times tunings, each from the same state of one deck.
class Benchmark {
public:
    /// Runs the deck briefly with the default tuning, to melt any lattice, and keeps that state's
    /// forces as the reference.
    Benchmark(gpu::Device& device, const System& system, const Settings& settings, State start);

    /// Seconds per step. Throws if the forces differ from those of the defaults, or a step fails.
    double time(const search::Tuning& tuning) const;

private:
    void check_forces(const std::vector<Vec3>& forces) const;

    gpu::Device& device_;
    const System& system_;
    const Settings& settings_;
    State start_;
    std::vector<Vec3> forces_;
};

}  // namespace tessera::tuning
