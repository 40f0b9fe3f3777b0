#pragma once

#include <vector>

#include "model/parameters.h"
#include "model/stepping.h"
#include "reference/driving.h"

namespace tessera::reference {

struct KineticEnergy {
    Matrix3 tensor{};
    std::vector<double> of_group;
    double cosine_amplitude = 0;  // of the streaming that it leaves out
    double slope = 0;             // by the lambda of the masses, at constant velocities
};

/// Everything that acts on the system from outside: heat baths, the barostat and motion removal.
/// Each books the energy that it takes in the state's bath energy.
class Coupling {
public:
    Coupling(const System& system, const Settings& settings, const Driving& driving);

    /// The baths' temperatures are parameters.
    void declare(Parameters& parameters);

    /// Gives the masses their values at these lambdas.
    void follow(const Lambdas& lambdas);

    KineticEnergy kinetic_energy(const State& state) const;

    /// Motion removal and then the thermostat, as far as they are among the workload.
    /// Returns the factors by which the thermostat scaled its groups' velocities, if it acted.
    std::vector<double> couple_velocities(const StepWorkload& workload, State& state) const;

    void couple_box(const StepWorkload& workload, const Matrix3& kinetic, const Matrix3& virial,
                    State& state) const;

    /// Chooses box vectors of the same lattice whose skew is at most one half.
    void limit_box_skew(State& state) const;

    /// What Langevin friction and noise add to each velocity in this step.
    std::vector<Vec3> langevin_changes(const State& state) const;

private:
    double thermal_energy(int bath, const State& state) const;
    double ensemble_thermal_energy(const State& state) const;
    void remove_motion(State& state) const;
    std::vector<double> scaling_factors(const std::vector<double>& kinetic, State& state) const;

    const System& system_;
    Settings settings_;
    const Driving& driving_;
    std::vector<double> masses_, mass_changes_;
    std::vector<double> degrees_of_freedom_;
};

}  // namespace tessera::reference
