#include "model/thermodynamics.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

#include "model/corrections.h"
#include "model/units.h"
#include "model/update_groups.h"
#include "support/arithmetic.h"

namespace tessera {
namespace {

/// Three for each massive atom, less a half for each constraint that holds it.
std::vector<double> degrees_by_atom(const MoleculeType& molecule) {
    std::vector<double> degrees;
    for (const Atom& atom : molecule.atoms) degrees.push_back(atom.mass > 0 ? 3 : 0);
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
    return degrees;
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

std::vector<double> degrees_of_freedom(const System& system, const Settings& settings) {
    std::vector<std::vector<double>> by_type;
    for (const MoleculeType& type : system.molecule_types) by_type.push_back(degrees_by_atom(type));

    const int baths = system.thermostat_groups.count();
    const int com_groups = system.motion_groups.count();
    std::vector<double> of_bath(baths);
    std::vector<double> of_com_group(com_groups);
    std::vector<std::vector<double>> shared_atoms(baths, std::vector<double>(com_groups));
    system.for_each_molecule([&](const MoleculeType& type, int atom) {
        for (const double degrees : by_type[&type - system.molecule_types.data()]) {
            of_bath[system.thermostat_groups[atom]] += degrees;
            of_com_group[system.motion_groups[atom]] += degrees;
            shared_atoms[system.thermostat_groups[atom]][system.motion_groups[atom]] += 1;
            ++atom;
        }
    });

    // A motion group's loss is shared among the thermostat groups by their numbers of its atoms.
    const double per_com_group = settings.motion_removal == MotionRemoval::angular ? 6
                                 : settings.slab.has_walls                         ? 2
                                                                                   : 3;
    for (int bath = 0; bath < baths; ++bath) {
        double atoms = 0;
        double kept = 0;
        for (int com_group = 0; com_group < com_groups; ++com_group) {
            const double removed = removes_motion(system, settings, com_group) ? per_com_group : 0;
            atoms += shared_atoms[bath][com_group];
            if (of_com_group[com_group] > removed) {
                kept += shared_atoms[bath][com_group] * (1 - removed / of_com_group[com_group]);
            }
        }
        if (atoms > 0) of_bath[bath] *= kept / atoms;
    }
    return of_bath;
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
      reference_pressure_(trace(settings.barostat.pressure) / 3),
      dispersion_virial_(Corrections(system, settings).dispersion.virial),
      constraints_(constraints_outside_settle(system)) {
    system.for_each_atom([&](const Atom& atom, int) { mass_ += atom.mass; });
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
    seen.density = mass_ / seen.volume * units::kilograms_per_cubic_metre;
    seen.pressure_tensor = 2 * units::bar_per_energy_density / seen.volume *
                           (sample.kinetic - sample.potential.virial);
    const Matrix3& tensor = seen.pressure_tensor;
    seen.pressure = trace(tensor) / 3;
    seen.dispersion_pressure -=
        2 * units::bar_per_energy_density * dispersion_virial_ / square(seen.volume);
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
