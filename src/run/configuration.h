#pragma once

#include <vector>

#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"
#include "run/replicas.h"

// What travels in an exchange. Thermostats, barostats, seeds and lists stay with their replica.
namespace tessera::run {

struct Configuration {
    Box box;
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;          // in units of each atom's thermal speed
    std::vector<double> followed_centres;  // of pull groups
};

/// A replica's thermal speeds, by which it gives up and takes on configurations.
class ThermalScale {
public:
    ThermalScale(const System& system, const Settings& settings, double temperature);

    /// Leaves the state without atoms.
    Configuration take_configuration(State& state) const;

    /// `state` with these atoms.
    State with(const State& state, const Configuration& configuration) const;

    double kinetic_energy(const Configuration& configuration) const;

private:
    double thermal_energy_;
    std::vector<double> speeds_;  // by atom; zero for one without mass
};

/// The configuration of sources[r] for each local replica r, of which `own` has the local ones. A
/// replica that is its own source gets none. Every rank calls; `received` holds what came from
/// others.
std::vector<const Configuration*> fetch(const Replicas& replicas, const std::vector<int>& sources,
                                        std::vector<Configuration>& own, int atoms,
                                        std::vector<Configuration>& received);

}  // namespace tessera::run
