#include "reference/coupling.h"

#include "kernels/host_dialect.h"
#include "model/coupling_rules.h"
#include "model/driving.h"
#include "model/thermodynamics.h"
#include "model/triangles.h"
#include "model/units.h"
#include "support/arithmetic.h"

// After the dialect:
#include "kernels/formulas/barostat.h"
#include "kernels/formulas/driving.h"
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
static_assert(COUPLING_SURFACE_TENSION == static_cast<int>(BoxCoupling::surface_tension));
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

Coupling::Coupling(const System& system, const Settings& settings, const Driving& driving)
    : system_(system),
      settings_(settings),
      driving_(driving),
      degrees_of_freedom_(degrees_of_freedom(system, settings)) {
    system.for_each_atom([&](const Atom& atom, int) {
        masses_.push_back(atom.mass);
        mass_changes_.push_back(atom.state_b().mass - atom.mass);
    });
}

void Coupling::follow(const Lambdas& lambdas) {
    system_.for_each_atom([&](const Atom& atom, int index) {
        masses_[index] = atom.mass + lambdas[LambdaPart::mass] * mass_changes_[index];
    });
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
    KineticEnergy kinetic{{},
                          std::vector<double>(system_.thermostat_groups.count()),
                          driving_.cosine_amplitude(state)};
    const std::vector<Vec3> thermal = driving_.thermal_velocities(state);
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        const Vec3 velocity = thermal[atom];
        const Matrix3 tensor = outer(masses_[atom] / 2 * velocity, velocity);
        kinetic.tensor += tensor;
        kinetic.slope += mass_changes_[atom] / 2 * dot(velocity, velocity);
        kinetic.of_group[system_.thermostat_groups[atom]] += trace(tensor);
    }
    return kinetic;
}

std::vector<double> Coupling::couple_velocities(const StepWorkload& workload, State& state) const {
    if (!workload.changes_velocities()) return {};
    const std::vector<double> kinetic = kinetic_energy(state).of_group;
    const std::vector<Vec3> thermal = driving_.thermal_velocities(state);
    if (workload.motion_removal) remove_motion(state);
    if (!workload.thermostat) return {};

    const std::vector<double> factors = scaling_factors(kinetic, state);
    const bool streams = settings_.driving.has_flow() || settings_.driving.cosine_acceleration != 0;
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        const double factor = factors[system_.thermostat_groups[atom]];
        Vec3& velocity = state.velocities[atom];
        velocity = streams ? velocity + (factor - 1) * thermal[atom] : factor * velocity;
    }
    return factors;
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
        if (system_.is_wholly_frozen(atom)) continue;
        Vec3 velocity = state.velocities[atom];
        if (settings_.driving.has_flow()) {  // as in GROMACS, that of the image inside the box
            const Vec3 position = state.positions[atom];
            velocity +=
                flow_at(settings_.driving, state.box, state.box.wrapped(position) - position);
        }
        add_translation(&sums[groups[atom]], masses_[atom], velocity);
        add_rotation(&sums[groups[atom]], masses_[atom],
                     from_box_centre(state.positions[atom], box), state.velocities[atom]);
    }
    std::vector<RigidMotion> motions;
    for (MotionSums& of_group : sums) {
        if (settings_.slab.has_walls) of_group.momentum.z = 0;  // they hold it in check
        motions.push_back(
            rigid_motion(of_group, settings_.motion_removal == MotionRemoval::angular));
        if (!settings_.driving.has_flow()) state.coupling.bath_energy += motions.back().energy;
    }
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        if (masses_[atom] <= 0) continue;
        const RigidMotion& motion = motions[groups[atom]];
        state.velocities[atom] -= free_part_of(
            system_, atom,
            motion.drift + cross(motion.spin, from_box_centre(state.positions[atom], box)));
    }
}

std::vector<double> Coupling::scaling_factors(const std::vector<double>& kinetic,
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
    const Triangle box = box_of(state);
    Triangle box_velocity = to_triangle(state.coupling.box_velocity);
    Deformation change = {strain_of_motion(&piston, box, box_velocity), 0};
    if (workload.barostat) {
        change = deform(&piston, to_triangle(kinetic), to_triangle(virial), box, &box_velocity,
                        random_stream(state.seed, state.step, RANDOM_FOR_BOX, 0));
    }
    state.coupling.box_velocity = lower_matrix(box_velocity.at);
    state.coupling.bath_energy += change.work;
    if (!workload.strain) return;

    const Triangle slowing = velocity_strain_of(&piston, change.strain);
    const bool skips_frozen = barostat_skips_frozen(system_, settings_);
    remove_flow(system_, settings_, state);
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        Vec3 &position = state.positions[atom], &velocity = state.velocities[atom];
        position += skips_frozen ? shift_unless_frozen(position, box, state.box.is_periodic_in_z,
                                                       change.strain, system_.frozen_axes_of(atom))
                                 : times_lower(position, change.strain);
        velocity += free_part_of(system_, atom, times_lower(velocity, slowing));
    }
    state.box = settings_.slab.bounded(box_from_triangle(strained_box(box, change.strain).at));
    add_flow(system_, settings_, state);
}

void Coupling::limit_box_skew(State& state) const {
    Triangle box = box_of(state);
    Triangle box_velocity = to_triangle(state.coupling.box_velocity);
    limit_skew(&box, &box_velocity);
    const Box limited = settings_.slab.bounded(box_from_triangle(box.at));
    if (limited == state.box) return;
    remove_flow(system_, settings_, state);
    state.box = limited;
    state.coupling.box_velocity = lower_matrix(box_velocity.at);
    add_flow(system_, settings_, state);
}

std::vector<Vec3> Coupling::langevin_changes(const State& state) const {
    std::vector<Vec3> changes(masses_.size());
    const std::vector<HeatBath>& baths = settings_.thermostat.baths;
    for (int atom = 0; atom < size_of(masses_); ++atom) {
        const int bath = system_.thermostat_groups[atom];
        if (masses_[atom] <= 0 || bath >= size_of(baths)) continue;
        Vec3 velocity = state.velocities[atom];
        if (settings_.driving.has_flow())
            velocity -= flow_at(settings_.driving, state.box, state.positions[atom]);
        const double loss = langevin_loss(settings_.time_step, baths[bath].coupling_time);
        const Vec3 noise =
            langevin_noise(1 / masses_[atom], loss, thermal_energy(bath, state),
                           random_stream(state.seed, state.step, RANDOM_FOR_ATOM, atom));
        changes[atom] = free_part_of(system_, atom, noise - loss * velocity);
    }
    return changes;
}

}  // namespace tessera::reference
