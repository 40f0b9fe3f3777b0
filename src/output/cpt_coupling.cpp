#include "output/cpt_coupling.h"

#include <algorithm>
#include <numbers>

#include "model/thermodynamics.h"
#include "model/units.h"
#include "support/arithmetic.h"

namespace tessera::output {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

double energy_of_piston(const BarostatSettings& barostat, const State& state) {
    if (barostat.method != Barostat::parrinello_rahman) return 0;
    const Vec3 edges = state.box.diagonal();
    const double inertia =
        3 * square(barostat.coupling_time / full_turn) * std::max({edges.x, edges.y, edges.z});
    double energy = state.box.volume() * trace(barostat.pressure) / 3;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column <= row; ++column) {
            const double softness = barostat.compressibility[row][column];
            const double speed = state.coupling.box_velocity[row][column];
            if (softness > 0) energy += inertia / softness * square(speed) / 2;
        }
    }
    return energy / units::bar_per_energy_density;
}

}  // namespace

std::vector<double> thermal_energies_of_links(const System& system, const Settings& settings,
                                              const State& state) {
    const ThermostatSettings& thermostat = settings.thermostat;
    if (thermostat.method != Thermostat::nose_hoover) return {};
    const std::vector<double> degrees = degrees_of_freedom(system, settings);
    std::vector<double> energies;
    for (int group = 0; group < size_of(thermostat.baths); ++group) {
        const HeatBath& bath = thermostat.baths[group];
        const bool is_coupled = bath.coupling_time > 0 && degrees[group] > 0;
        const double each =
            is_coupled ? units::boltzmann * bath_temperature(bath, settings.time_at(state.step))
                       : 0;
        energies.push_back(degrees[group] * each);
        energies.insert(energies.end(), thermostat.chain_length - 1, each);
    }
    return energies;
}

double energy_of_coupling_variables(const System& system, const Settings& settings,
                                    const State& state) {
    const std::vector<double> thermal = thermal_energies_of_links(system, settings, state);
    CouplingState coupling = state.coupling;
    coupling.chain_positions.resize(thermal.size());
    coupling.chain_velocities.resize(thermal.size());
    double energy = energy_of_piston(settings.barostat, state);
    for (int link = 0; link < size_of(thermal); ++link) {
        const HeatBath& bath = settings.thermostat.baths[link / settings.thermostat.chain_length];
        const double speed = coupling.chain_velocities[link] * bath.coupling_time / full_turn;
        energy += thermal[link] * (coupling.chain_positions[link] + square(speed) / 2);
    }
    return energy;
}

}  // namespace tessera::output
