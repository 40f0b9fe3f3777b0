#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/box.h"

namespace tessera {

/// What thermostats and barostats remember between steps. Empty vectors stand for zeros.
struct CouplingState {
    std::vector<double> chain_velocities;  // Nose-Hoover, by group and then link
    Matrix3 box_velocity{};                // Parrinello-Rahman
    double bath_energy = 0;                // what the conserved energy adds to the total
    std::vector<double> chain_positions;   // the integrals of chain_velocities over time

    bool operator==(const CouplingState&) const = default;
};

/// What a device has chosen its pair lists and cell grids for. A restart that is to repeat the run
/// needs them unchanged.
struct ListConditions {
    Box box;                 // at the start of the run; the grid of ranks follows from it
    double temperature = 0;  // that covers the fastest atoms too
    double density = 0;      // atoms per nm^3 around a typical atom; zero: take all from the state
    Vec3 edges;              // the box's diagonal
    double strain_rate = 0;  // the share by which an edge shrinks in a step
    std::int64_t chosen_at = 0;

    bool operator==(const ListConditions&) const = default;
};

/// Values that forces and coupling read as they run, such as a bath's temperature, by name.
using ParameterValues = std::map<std::string, double, std::less<>>;

/// What forces remember between steps, each under a name of its own without a slash.
using ForceStates = std::map<std::string, std::vector<double>, std::less<>>;

/// Everything that changes, as it stands before the forces of `step` are computed.
struct State {
    std::int64_t step = 0;
    std::uint64_t seed = 0;
    Box box;
    std::vector<Vec3> positions;   // any periodic image of each atom
    std::vector<Vec3> velocities;  // half a step earlier, except with velocity Verlet; may be empty
    CouplingState coupling;
    ListConditions lists;
    ParameterValues parameters;  // those that have been set; the rest are as the deck has them
    ForceStates forces;
    bool is_visited = false;   // the forces that asked to see this step have seen it
    bool keeps_sites = false;  // virtual sites count where they are; then no step may be taken
};

/// A state that has been taken, but not yet put in order. Any thread may call it, once.
using PendingState = std::function<State()>;

inline PendingState as_pending(State state) {
    return [state = std::move(state)]() mutable { return std::move(state); };
}

}  // namespace tessera
