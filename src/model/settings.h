#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/free_energy.h"
#include "model/pull.h"
#include "model/slab.h"
#include "model/vec3.h"

namespace tessera {

// Settings hold what a deck means: the reader has already resolved every "choose for me" value.
// An interval is a number of steps, and zero means never.

enum class Integrator {
    leap_frog,
    velocity_verlet,
    langevin,
    steepest_descent,
    conjugate_gradient
};
enum class Electrostatics { cutoff, reaction_field, pme };
enum class Modifier { none, potential_shift, potential_switch, force_switch };
enum class DispersionCorrection {
    none,
    energy,
    energy_and_pressure,
    all_energy,
    all_energy_and_pressure
};
enum class Thermostat { none, berendsen, v_rescale, nose_hoover };
enum class Barostat { none, berendsen, c_rescale, parrinello_rahman };
enum class BoxCoupling { isotropic, semi_isotropic, anisotropic, surface_tension };
enum class MotionRemoval { none, linear, angular };
enum class RestraintScaling { none, all, centre_of_mass };
enum class Annealing { none, single, periodic };

/// Where C-rescale takes its temperature from: ensemble-temperature-setting's auto, variable and
/// constant.
enum class EnsembleTemperature { of_all_baths, of_first_bath, constant };

/// E(t) = amplitude cos(frequency (t - peak_time)) exp(-(t - peak_time)^2 / (2 width^2)).
/// With zero width there is no envelope.
struct ElectricField {
    double amplitude = 0;  // V/nm
    double frequency = 0;  // 1/ps
    double peak_time = 0;
    double width = 0;
};

struct CoulombSettings {
    Electrostatics method = Electrostatics::cutoff;
    Modifier modifier = Modifier::potential_shift;
    double cutoff = 1;
    double epsilon_r = 1;   // zero means infinity
    double epsilon_rf = 0;  // zero means infinity
    double ewald_tolerance = 1e-5;
};

struct VanDerWaalsSettings {
    bool pme = false;
    Modifier modifier = Modifier::potential_shift;
    double cutoff = 1;
    double switch_start = 0;
    double ewald_tolerance = 1e-3;
    DispersionCorrection dispersion_correction = DispersionCorrection::none;
};

struct MeshSettings {
    std::array<int, 3> grid{};  // zeros without PME
    int order = 4;

    // Of prolate functions, which a simulation may choose and a deck never has.
    double splitting_bandwidth = 0;  // zero for Ewald's Gaussian
    double window_bandwidth = 0;     // zero for a B-spline

    double points() const { return 1.0 * grid[0] * grid[1] * grid[2]; }
    bool is_compact() const { return splitting_bandwidth > 0; }
    bool operator==(const MeshSettings&) const = default;
};

struct PairListSettings {
    double drift_tolerance = 0.005;   // kJ/mol/ps per atom; negative: radius and interval hold
    double pressure_tolerance = 0.5;  // bar; negative for none
    double radius = 1;
    int interval = 10;
};

struct ConstraintSettings {
    int lincs_order = 4;
    int lincs_iterations = 1;
    double lincs_warning_angle = 30;        // degrees
    std::optional<double> shake_tolerance;  // relative error to reach, if the deck asks for SHAKE
};

struct HeatBath {
    double temperature = 0;
    double coupling_time = -1;  // negative: not coupled
    Annealing annealing = Annealing::none;
    std::vector<double> annealing_times;
    std::vector<double> annealing_temperatures;
};

struct ThermostatSettings {
    Thermostat method =
        Thermostat::none;  // none with Langevin dynamics, which uses the baths itself
    int interval = 10;
    int chain_length = 1;
    std::vector<HeatBath> baths;    // one for each of System::thermostat_groups, or none
    bool interval_is_open = false;  // the deck leaves it to be chosen
};

struct BarostatSettings {
    Barostat method = Barostat::none;
    BoxCoupling coupling = BoxCoupling::isotropic;
    int interval = 10;
    double coupling_time = 1;
    Matrix3 pressure{};         // bar; with surface tension, xx and yy are that, in bar nm
    Matrix3 compressibility{};  // 1/bar
    RestraintScaling restraint_scaling = RestraintScaling::none;
    EnsembleTemperature temperature_source = EnsembleTemperature::of_all_baths;
    double constant_temperature = 0;
    bool interval_is_open = false;  // the deck leaves it to be chosen
};

/// What keeps a system away from equilibrium: at most one of the three.
struct DrivingSettings {
    std::vector<Vec3> accelerations;  // for each named one of System::acceleration_groups, or none
    double cosine_acceleration = 0;   // along x, with one period along z

    Matrix3 box_rates{};        // the velocities of the box vectors
    bool starts_flow = false;   // the first velocities lack the flow, and get it added
    bool scales_atoms = false;  // as before GROMACS 2024: positions follow the box, with no flow

    bool deforms() const { return box_rates != Matrix3{}; }
    bool shears() const { return box_rates[1].x != 0 || box_rates[2] * Vec3{1, 1, 0} != Vec3{}; }
    bool has_flow() const { return deforms() && !scales_atoms; }
    bool is_on() const { return !accelerations.empty() || cosine_acceleration != 0 || deforms(); }
};

struct MinimiserSettings {
    double force_tolerance = 10;
    double first_step = 0.01;
    int steepest_interval = 1000;
};

struct VelocityGeneration {
    double temperature = 300;
    std::optional<std::uint64_t> seed;  // empty: draw one
};

struct OutputSettings {
    int log_interval = 1000;
    int measure_interval = 100;  // nstcalcenergy; it divides energy_interval
    int energy_interval = 1000;
    int position_interval = 0;
    int velocity_interval = 0;
    int force_interval = 0;
    int compressed_interval = 0;
    double compressed_precision = 1000;
    bool prints_chains = false;  // Nose-Hoover's variables are among the energies
};

struct Settings {
    Integrator integrator = Integrator::leap_frog;
    double time_step = 0.001;
    double time_at_step_zero = 0;
    std::int64_t first_step = 0;
    std::int64_t steps = 0;     // negative: no limit
    bool continuation = false;  // if so, the start is not constrained
    bool periodic_molecules = false;
    bool reduced_units = false;         // a miniMD deck: its table is printed
    std::optional<std::uint64_t> seed;  // empty: draw one
    std::optional<VelocityGeneration> generate_velocities;

    CoulombSettings coulomb;
    VanDerWaalsSettings van_der_waals;
    MeshSettings mesh;
    SlabSettings slab;
    std::array<ElectricField, 3> electric_field{};
    PairListSettings pair_list;
    ConstraintSettings constraints;
    ThermostatSettings thermostat;
    BarostatSettings barostat;
    DrivingSettings driving;
    MotionRemoval motion_removal = MotionRemoval::linear;
    int motion_removal_interval = 100;
    MinimiserSettings minimiser;
    OutputSettings output;
    PullSettings pull;
    FreeEnergySettings free_energy;

    bool minimises() const {
        return integrator == Integrator::steepest_descent ||
               integrator == Integrator::conjugate_gradient;
    }
    bool uses_mesh() const { return coulomb.method == Electrostatics::pme || van_der_waals.pme; }
    bool box_moves() const { return barostat.method != Barostat::none || driving.deforms(); }
    double longest_cutoff() const { return std::fmax(coulomb.cutoff, van_der_waals.cutoff); }
    double time_at(std::int64_t step) const {
        return time_at_step_zero + static_cast<double>(step) * time_step;
    }
};

/// As the forces see it: a minimiser keeps its first lambda.
inline FreeEnergySettings free_energy_of(const Settings& settings) {
    FreeEnergySettings free_energy = settings.free_energy;
    if (settings.minimises()) free_energy.lambda_per_step = 0;
    return free_energy;
}

constexpr bool falls_on(std::int64_t step, int interval) {
    return interval > 0 && step % interval == 0;
}

}  // namespace tessera
