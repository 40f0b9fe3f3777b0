#pragma once

#include <cstdint>
#include <vector>

#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"

namespace tessera {

/// Whether the centre-of-mass motion of one of System::motion_groups is removed.
bool removes_motion(const System& system, const Settings& settings, int group);

/// One for each axis along which a massive atom is free, less its share of the constraints.
std::vector<double> degrees_by_atom(const System& system);

/// For each thermostat group, as grompp counts them: less constraints and removed motion.
std::vector<double> degrees_of_freedom(const System& system, const Settings& settings);

bool perturbs_masses(const System& system);
bool perturbs_constraints(const System& system);

/// The temperature that a bath has at a time, after annealing.
double bath_temperature(const HeatBath& bath, double time);

/// What follows from a Sample.
struct Observables {
    double potential = 0, kinetic = 0, total = 0, conserved = 0;
    double temperature = 0;
    std::vector<double> group_temperatures;
    Matrix3 pressure_tensor{};
    double pressure = 0;
    double dispersion_pressure = 0;  // the dispersion correction's share
    double surface_tension = 0;      // bar nm, summed over the surfaces normal to z
    double volume = 0;
    double density = 0;           // kg/m^3
    double pv = 0, enthalpy = 0;  // at the barostat's reference pressure
    double constraint_rmsd = 0;   // relative
};

class Thermodynamics {
public:
    Thermodynamics(const System& system, const Settings& settings);

    Observables observe(const Sample& sample) const;

private:
    std::vector<double> degrees_;
    double total_degrees_ = 0;
    double mass_ = 0, mass_in_state_b_ = 0;
    double reference_pressure_ = 0;
    double dispersion_virial_ = 0, dispersion_virial_in_state_b_ = 0;  // times the volume
    double constraints_ = 0;  // that Potential::constraint_errors sums over
};

/// Replaces the velocities with a draw from the Maxwell-Boltzmann distribution that has no net
/// momentum. The same seed gives the same velocities. Constraints are left to constrain_start().
void generate_velocities(const System& system, double temperature, std::uint64_t seed,
                         State& state);

}  // namespace tessera
