#include "model/thermodynamics.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>
#include <random>
#include <span>

#include "model/corrections.h"
#include "model/perturbed_terms.h"
#include "model/units.h"
#include "model/update_groups.h"
#include "support/arithmetic.h"

namespace tessera {
namespace {

/// Each constraint takes a half from each of its atoms, as far as they have any left.
void subtract_constraints(const MoleculeType& molecule, std::span<double> degrees) {
    for (const Constraint& constraint : molecule.constraints) {
        double& first = degrees[constraint.atoms[0]];
        double& second = degrees[constraint.atoms[1]];
        const double from_first = std::min(first, second > 0 ? 0.5 : 1.0);
        const double from_second = std::min(second, first > 0 ? 0.5 : 1.0);
        first -= from_first;
        second -= from_second;
    }
    for (const Settle& settle : molecule.settles) {
        for (int atom = settle.oxygen; atom < settle.oxygen + 3; ++atom) {
            degrees[atom] = std::max(0.0, degrees[atom] - 1);
        }
    }
}

unsigned free_axes_of(const System& system, const Atom& atom, int index) {
    return atom.mass > 0 ? 0b111 & ~system.frozen_axes_of(index) : 0;
}

/// Of the pressure that a barostat holds, the part that does work on the volume.
double reference_pressure_of(const BarostatSettings& barostat) {
    return barostat.coupling == BoxCoupling::surface_tension ? barostat.pressure[2].z
                                                             : trace(barostat.pressure) / 3;
}

double constraints_outside_settle(const System& system) {
    const std::vector<UpdateGroups> by_type = update_groups_of(system);
    double count = 0;
    for (const MoleculeBlock& block : system.blocks) {
        double in_molecule = size_of(by_type[block.type].coupled);
        for (const UpdateGroup& group : by_type[block.type].groups) {
            if (group.kind == GroupKind::star) in_molecule += group.size - 1;
        }
        count += in_molecule * block.count;
    }
    return count;
}

double temperature_of(double kinetic, double degrees) {
    return degrees > 0 ? 2 * kinetic / (degrees * units::boltzmann) : 0;
}

/// By Box and Muller's method, since the standard's distributions differ between libraries.
double draw_normal(std::mt19937_64& engine) {
    const auto uniform = [&] { return (static_cast<double>(engine() >> 11) + 0.5) * 0x1p-53; };
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace

bool removes_motion(const System& system, const Settings& settings, int group) {
    if (settings.motion_removal == MotionRemoval::none) return false;
    if (settings.motion_removal_interval <= 0 || settings.minimises()) return false;
    return system.motion_groups.count() == 1 || system.motion_groups.names[group] != "rest";
}

std::vector<double> degrees_by_atom(const System& system) {
    std::vector<double> degrees;
    system.for_each_atom([&](const Atom& atom, int index) {
        degrees.push_back(std::popcount(free_axes_of(system, atom, index)));
    });
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        subtract_constraints(type, std::span(degrees).subspan(first));
    });
    return degrees;
}

std::vector<double> degrees_of_freedom(const System& system, const Settings& settings) {
    const std::vector<double> degrees = degrees_by_atom(system);
    const int baths = system.thermostat_groups.count();
    const int com_groups = system.motion_groups.count();
    std::vector<double> of_bath(baths);
    std::vector<double> of_com_group(com_groups);
    std::vector<unsigned> free_axes(com_groups);
    std::vector<std::vector<double>> shared_atoms(baths, std::vector<double>(com_groups));
    system.for_each_atom([&](const Atom& atom, int index) {
        if (system.is_wholly_frozen(index)) return;
        const int com_group = system.motion_groups[index];
        of_bath[system.thermostat_groups[index]] += degrees[index];
        of_com_group[com_group] += degrees[index];
        free_axes[com_group] |= free_axes_of(system, atom, index);
        shared_atoms[system.thermostat_groups[index]][com_group] += 1;
    });

    // A pull constraint takes one degree from the first atoms of its groups.
    for (const PullCoordinate& coordinate : settings.pull.coordinates) {
        for (const int group : coordinate.groups) {
            if (coordinate.type != PULL_CONSTRAINT || group == 0) continue;
            const int atom = settings.pull.groups[group - 1].atoms.front();
            const double loss = coordinate.groups[0] == 0 ? 1 : 0.5;
            of_bath[system.thermostat_groups[atom]] -= loss;
            of_com_group[system.motion_groups[atom]] -= loss;
        }
    }

    // A motion group's loss is shared among the thermostat groups by their numbers of its atoms.
    const unsigned removed_axes = settings.slab.has_walls ? 0b011 : 0b111;
    const auto per_com_group = [&](int com_group) {
        return settings.motion_removal == MotionRemoval::angular
                   ? 6
                   : std::popcount(free_axes[com_group] & removed_axes);
    };
    for (int bath = 0; bath < baths; ++bath) {
        double atoms = 0;
        double kept = 0;
        for (int com_group = 0; com_group < com_groups; ++com_group) {
            const double removed =
                removes_motion(system, settings, com_group) ? per_com_group(com_group) : 0;
            atoms += shared_atoms[bath][com_group];
            if (of_com_group[com_group] > removed) {
                kept += shared_atoms[bath][com_group] * (1 - removed / of_com_group[com_group]);
            }
        }
        if (atoms > 0) of_bath[bath] *= kept / atoms;
    }
    return of_bath;
}

bool perturbs_masses(const System& system) {
    return std::ranges::any_of(system.molecule_types, [](const MoleculeType& type) {
        return std::ranges::any_of(
            type.atoms, [](const Atom& atom) { return atom.state_b().mass != atom.mass; });
    });
}

bool perturbs_constraints(const System& system) {
    return std::ranges::any_of(system.molecule_types, [](const MoleculeType& type) {
        return std::ranges::any_of(type.constraints, [](const Constraint& constraint) {
            return constraint.length_change() != 0;
        });
    });
}

double bath_temperature(const HeatBath& bath, double time) {
    const std::vector<double>& times = bath.annealing_times;
    const std::vector<double>& temperatures = bath.annealing_temperatures;
    if (bath.annealing == Annealing::none || times.empty()) return bath.temperature;
    if (bath.annealing == Annealing::periodic && times.back() > 0) {
        time = std::fmod(time, times.back());
    }
    const auto next = std::ranges::lower_bound(times, time) - times.begin();
    if (next == 0) return temperatures.front();
    if (next == size_of(times)) return temperatures.back();
    const double progress = (time - times[next - 1]) / (times[next] - times[next - 1]);
    return std::lerp(temperatures[next - 1], temperatures[next], progress);
}

Thermodynamics::Thermodynamics(const System& system, const Settings& settings)
    : degrees_(degrees_of_freedom(system, settings)),
      total_degrees_(std::accumulate(degrees_.begin(), degrees_.end(), 0.0)),
      reference_pressure_(reference_pressure_of(settings.barostat)),
      dispersion_virial_(Corrections(system, settings).dispersion.virial),
      dispersion_virial_in_state_b_(
          settings.free_energy.is_on ? Corrections(with_state_b(system), settings).dispersion.virial
                                     : dispersion_virial_),
      constraints_(constraints_outside_settle(system)) {
    system.for_each_atom([&](const Atom& atom, int) {
        mass_ += atom.mass;
        mass_in_state_b_ += atom.state_b().mass;
    });
}

Observables Thermodynamics::observe(const Sample& sample) const {
    Observables seen;
    seen.potential = sample.potential.energies.potential();
    seen.kinetic = trace(sample.kinetic);
    seen.total = seen.potential + seen.kinetic;
    seen.conserved = seen.total + sample.bath_energy;
    seen.temperature = temperature_of(seen.kinetic, total_degrees_);
    for (int group = 0; group < size_of(sample.group_kinetic); ++group) {
        seen.group_temperatures.push_back(
            temperature_of(sample.group_kinetic[group], degrees_[group]));
    }

    seen.volume = sample.box.volume();
    const Lambdas& lambdas = sample.potential.by_lambda.lambdas;
    seen.density = mixed(mass_, mass_in_state_b_, lambdas[LambdaPart::mass]) / seen.volume *
                   units::kilograms_per_cubic_metre;
    seen.pressure_tensor = 2 * units::bar_per_energy_density / seen.volume *
                           (sample.kinetic - sample.potential.virial);
    const Matrix3& tensor = seen.pressure_tensor;
    seen.pressure = trace(tensor) / 3;
    const double dispersion_virial = mixed(dispersion_virial_, dispersion_virial_in_state_b_,
                                           lambdas[LambdaPart::van_der_waals]);
    seen.dispersion_pressure -=
        2 * units::bar_per_energy_density * dispersion_virial / square(seen.volume);
    seen.surface_tension = (tensor[2].z - (tensor[0].x + tensor[1].y) / 2) * sample.box.c.z;
    seen.pv = reference_pressure_ * seen.volume / units::bar_per_energy_density;
    seen.enthalpy = seen.total + seen.pv;
    if (constraints_ > 0) {
        seen.constraint_rmsd = std::sqrt(sample.potential.constraint_errors / constraints_);
    }
    return seen;
}

void generate_velocities(const System& system, double temperature, std::uint64_t seed,
                         State& state) {
    std::mt19937_64 engine(seed);
    state.velocities.assign(system.atom_count(), {});
    Vec3 momentum;
    double mass = 0;
    double twice_kinetic = 0;
    int massive_atoms = 0;
    system.for_each_atom([&](const Atom& atom, int index) {
        if (atom.mass <= 0) return;
        Vec3& velocity = state.velocities[index];
        for (int axis = 0; axis < 3; ++axis) {
            velocity[axis] = draw_normal(engine) / std::sqrt(atom.mass);
        }
        momentum += atom.mass * velocity;
        mass += atom.mass;
        twice_kinetic += atom.mass * dot(velocity, velocity);
        ++massive_atoms;
    });
    if (massive_atoms == 0) return;

    // As in grompp, the draw is scaled to the exact temperature before its drift is taken out.
    const double scale =
        std::sqrt(3 * massive_atoms * units::boltzmann * temperature / twice_kinetic);
    system.for_each_atom([&](const Atom& atom, int index) {
        if (atom.mass <= 0) return;
        state.velocities[index] = scale * (state.velocities[index] - momentum / mass);
    });
}

}  // namespace tessera
