#include "reference/coupling.h"

#include "kernels/host_dialect.h"
#include "model/coupling_rules.h"
#include "model/thermodynamics.h"
#include "model/triangles.h"
#include "model/units.h"
#include "support/arithmetic.h"

// After the dialect:
#include "kernels/formulas/barostat.h"
#include "kernels/formulas/motion.h"
#include "kernels/formulas/thermostat.h"

namespace tessera::reference {
namespace {

// Settings reach the formulas, here and on devices, as plain numbers.
static_assert(THERMOSTAT_BERENDSEN == static_cast<int>(Thermostat::berendsen));
static_assert(THERMOSTAT_V_RESCALE == static_cast<int>(Thermostat::v_rescale));
static_assert(THERMOSTAT_NOSE_HOOVER == static_cast<int>(Thermostat::nose_hoover));
static_assert(BAROSTAT_BERENDSEN == static_cast<int>(Barostat::berendsen));
static_assert(BAROSTAT_C_RESCALE == static_cast<int>(Barostat::c_rescale));
static_assert(BAROSTAT_PARRINELLO_RAHMAN == static_cast<int>(Barostat::parrinello_rahman));
static_assert(COUPLING_SEMI_ISOTROPIC == static_cast<int>(BoxCoupling::semi_isotropic));
static_assert(COUPLING_ANISOTROPIC == static_cast<int>(BoxCoupling::anisotropic));

Triangle to_triangle(const Matrix3& matrix) {
    Triangle triangle;
    store_triangle(matrix, triangle.at);
    return triangle;
}

Triangle box_of(const State& state) {
    return to_triangle({state.box.a, state.box.b, state.box.c});
}

}  // namespace

Coupling::Coupling(const System& system, const Settings& settings)
    : system_(system),
      settings_(settings),
      degrees_of_freedom_(degrees_of_freedom(system, settings)) {
    system.for_each_atom([&](const Atom& atom, int) { masses_.push_back(atom.mass); });
}

void Coupling::declare(Parameters& parameters) {
    for (int index = 0; index < size_of(settings_.thermostat.baths); ++index) {
        HeatBath& bath = settings_.thermostat.baths[index];
        if (bath.annealing != Annealing::none) continue;
        parameters.declare(temperature_parameter(system_, index), bath.temperature,
                           [&bath](double temperature) { bath.temperature = temperature; });
    }
}

KineticEnergy Coupling::kinetic_energy(const State& state) const {
    KineticEnergy kinetic{{}, std::vector<double>(system_.thermostat_groups.count())};
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        const Vec3 velocity = state.velocities[atom];
        const Matrix3 tensor = outer(masses_[atom] / 2 * velocity, velocity);
        kinetic.tensor += tensor;
        kinetic.of_group[system_.thermostat_groups[atom]] += trace(tensor);
    }
    return kinetic;
}

std::vector<double> Coupling::couple_velocities(const StepWorkload& workload, State& state) const {
    if (!workload.changes_velocities()) return {};
    const std::vector<double> kinetic = kinetic_energy(state).of_group;
    if (workload.motion_removal) remove_motion(state);
    return workload.thermostat ? rescale_velocities(kinetic, state) : std::vector<double>{};
}

double Coupling::thermal_energy(int bath, const State& state) const {
    const std::vector<HeatBath>& baths = settings_.thermostat.baths;
    if (bath >= size_of(baths)) return 0;
    return units::boltzmann * bath_temperature(baths[bath], settings_.time_at(state.step));
}

double Coupling::ensemble_thermal_energy(const State& state) const {
    const BarostatSettings& barostat = settings_.barostat;
    if (barostat.temperature_source == EnsembleTemperature::constant)
        return units::boltzmann * barostat.constant_temperature;
    return thermal_energy(ensemble_bath(settings_.thermostat), state);
}

void Coupling::remove_motion(State& state) const {
    const AtomGroups& groups = system_.motion_groups;
    const Triangle box = box_of(state);
    std::vector<MotionSums> sums(groups.count(), no_motion());
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        if (!removes_motion(system_, settings_, groups[atom])) continue;
        add_translation(&sums[groups[atom]], masses_[atom], state.velocities[atom]);
        add_rotation(&sums[groups[atom]], masses_[atom],
                     from_box_centre(state.positions[atom], box), state.velocities[atom]);
    }
    std::vector<RigidMotion> motions;
    for (MotionSums& of_group : sums) {
        if (settings_.slab.has_walls) of_group.momentum.z = 0;  // they hold it in check
        motions.push_back(
            rigid_motion(of_group, settings_.motion_removal == MotionRemoval::angular));
        state.coupling.bath_energy += motions.back().energy;
    }
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        if (masses_[atom] <= 0) continue;
        const RigidMotion& motion = motions[groups[atom]];
        state.velocities[atom] -=
            motion.drift + cross(motion.spin, from_box_centre(state.positions[atom], box));
    }
}

std::vector<double> Coupling::rescale_velocities(const std::vector<double>& kinetic,
                                                 State& state) const {
    const ThermostatSettings& thermostat = settings_.thermostat;
    std::vector<double>& chains = state.coupling.chain_velocities;
    const int links = thermostat.method == Thermostat::nose_hoover ? thermostat.chain_length : 0;
    chains.resize(kinetic.size() * links);
    state.coupling.chain_positions.resize(chains.size());
    const auto drift_chains = [&] {
        drift_chain(state.coupling.chain_positions.data(), chains.data(), size_of(chains),
                    thermostat.interval * settings_.time_step / 2);
    };
    drift_chains();
    std::vector<double> factors(kinetic.size(), 1);
    for (int bath = 0; bath < size_of(thermostat.baths); ++bath) {
        const BathContact contact = {
            kinetic[bath], degrees_of_freedom_[bath], thermal_energy(bath, state),
            thermostat.baths[bath].coupling_time, thermostat.interval * settings_.time_step};
        const double gain =
            thermostat_gain(static_cast<int>(thermostat.method), contact,
                            random_stream(state.seed, state.step, RANDOM_FOR_BATH, bath),
                            chains.data() + static_cast<std::ptrdiff_t>(bath) * links, links);
        state.coupling.bath_energy -= gain * kinetic[bath];
        factors[bath] += speed_gain(gain);
    }
    drift_chains();
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        state.velocities[atom] *= factors[system_.thermostat_groups[atom]];
    }
    return factors;
}

void Coupling::couple_box(const StepWorkload& workload, const Matrix3& kinetic,
                          const Matrix3& virial, State& state) const {
    const BarostatSettings& barostat = settings_.barostat;
    const Piston piston = {static_cast<int>(barostat.method),
                           static_cast<int>(barostat.coupling),
                           barostat.interval * settings_.time_step,
                           barostat.coupling_time,
                           ensemble_thermal_energy(state),
                           to_triangle(1 / units::bar_per_energy_density * barostat.pressure),
                           to_triangle(units::bar_per_energy_density * barostat.compressibility)};
    Triangle box = box_of(state);
    Triangle box_velocity = to_triangle(state.coupling.box_velocity);
    Deformation change = {strain_of_motion(&piston, box, box_velocity), 0};
    if (workload.barostat) {
        change = deform(&piston, to_triangle(kinetic), to_triangle(virial), box, &box_velocity,
                        random_stream(state.seed, state.step, RANDOM_FOR_BOX, 0));
    }
    if (workload.strain) {
        const Triangle slowing = velocity_strain_of(&piston, change.strain);
        for (Vec3& position : state.positions) position += times_lower(position, change.strain);
        for (Vec3& velocity : state.velocities) velocity += times_lower(velocity, slowing);
        box = strained_box(box, change.strain);
    }
    limit_skew(&box, &box_velocity);
    state.box = settings_.slab.bounded(box_from_triangle(box.at));
    state.coupling.box_velocity = lower_matrix(box_velocity.at);
    state.coupling.bath_energy += change.work;
}

std::vector<Vec3> Coupling::langevin_changes(const State& state) const {
    std::vector<Vec3> changes(masses_.size());
    const std::vector<HeatBath>& baths = settings_.thermostat.baths;
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        const int bath = system_.thermostat_groups[atom];
        if (masses_[atom] <= 0 || bath >= size_of(baths)) continue;
        changes[atom] =
            langevin_change(state.velocities[atom], 1 / masses_[atom],
                            langevin_loss(settings_.time_step, baths[bath].coupling_time),
                            thermal_energy(bath, state),
                            random_stream(state.seed, state.step, RANDOM_FOR_ATOM, atom));
    }
    return changes;
}

}  // namespace tessera::reference
