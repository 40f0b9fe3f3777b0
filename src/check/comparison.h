#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/simulation.h"

namespace tessera::check {

/// What one backend makes of a deck.
struct Trial {
    Description description;
    Potential potential;
    std::vector<Vec3> forces;
    State end;
};

/// Evaluates the start as it is given, then takes some steps as a run would.
Trial try_out(Simulation& simulation, const Settings& settings, int steps);

struct Comparison {
    std::string table;
    int disagreements = 0;
};

/// The limits suit a single-precision backend against another, or against the reference.
Comparison compare(const Settings& settings, const std::array<Trial, 2>& trials);

}  // namespace tessera::check
