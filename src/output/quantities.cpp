#include "output/quantities.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "model/stepping.h"
#include "output/lambda_slopes.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr const char* energy_unit = "kJ/mol";
constexpr const char* axis_names = "XYZ";

Quantity observed(const char* name, const char* unit, double Observables::*member) {
    return {name, unit, [=](const Sample&, const Observables& seen) { return seen.*member; }};
}

Quantity detail(Quantity quantity) {
    quantity.is_detail = true;
    return quantity;
}

std::vector<std::string> with_connections(const std::vector<std::string>& terms,
                                          const System& system) {
    Energies all;
    for (const std::string& term : terms) all[term] = 0;
    for (const MoleculeBlock& block : system.blocks) {
        if (block.count > 0 && system.molecule_types[block.type].had_constant_bonds)
            all[shape_of(TermKind::connection).energy] = 0;
    }
    return all.terms();
}

std::vector<Quantity> potential_quantities(const System& system,
                                           const std::vector<std::string>& terms) {
    std::vector<Quantity> list;
    for (const std::string& term : with_connections(terms, system)) {
        list.push_back({term, energy_unit, [=](const Sample& sample, auto&) {
                            return sample.potential.energies[term];
                        }});
    }
    list.push_back(observed("Potential", energy_unit, &Observables::potential));
    return list;
}

void add_lambda_slopes(std::vector<Quantity>& list, const FreeEnergySettings& settings) {
    for (const LambdaPart part : separate_parts(settings)) {
        list.push_back(
            {slope_names[static_cast<int>(part)], energy_unit, [=](const Sample& sample, auto&) {
                 return reported_slope(settings, sample.potential.by_lambda, part);
             }});
    }
}

bool has_shear(const Matrix3& tensor) {
    return tensor[1].x != 0 || tensor[2].x != 0 || tensor[2].y != 0;
}

/// The diagonal of a box, and then what lies below it.
std::vector<std::array<int, 2>> box_elements(const Settings& settings) {
    const BarostatSettings& barostat = settings.barostat;
    if ((barostat.method == Barostat::none || !has_shear(barostat.compressibility)) &&
        !settings.driving.shears())
        return {{0, 0}, {1, 1}, {2, 2}};
    return {{0, 0}, {1, 1}, {2, 2}, {1, 0}, {2, 0}, {2, 1}};
}

void add_box(std::vector<Quantity>& list, const Settings& settings) {
    const auto elements = box_elements(settings);
    for (const auto& element : elements) {
        std::string name = format("Box-{}", axis_names[element[0]]);
        if (elements.size() > 3) name += axis_names[element[1]];
        list.push_back(detail({name, "nm", [=](const Sample& sample, auto&) {
                                   const Box& box = sample.box;
                                   return Matrix3{box.a, box.b, box.c}[element[0]][element[1]];
                               }}));
    }
    list.push_back(observed("Volume", "nm^3", &Observables::volume));
    list.push_back(detail(observed("Density", "kg/m^3", &Observables::density)));
}

void add_enthalpy(std::vector<Quantity>& list) {
    list.push_back(detail(observed("pV", energy_unit, &Observables::pv)));
    list.push_back(detail(observed("Enthalpy", energy_unit, &Observables::enthalpy)));
}

void add_box_velocity(std::vector<Quantity>& list, const Settings& settings) {
    for (const auto& element : box_elements(settings)) {
        list.push_back(
            detail({format("Box-Vel-{}{}", axis_names[element[0]], axis_names[element[1]]), "nm/ps",
                    [=](const Sample& sample, auto&) {
                        return sample.box_velocity[element[0]][element[1]];
                    }}));
    }
}

/// A cosine acceleration drives a flow whose amplitude is inversely proportional to the viscosity.
void add_viscosity(std::vector<Quantity>& list, double acceleration) {
    list.push_back({"2CosZ*Vel-X", "nm/ps",
                    [](const Sample& sample, auto&) { return sample.cosine_amplitude; }});
    list.push_back({"1/Viscosity", "m s/kg", [=](const Sample& sample, const Observables& seen) {
                        constexpr double metre = 1e9, second = 1e12;
                        const double wave_number = 2 * std::numbers::pi * metre / sample.box.c.z;
                        return sample.cosine_amplitude / (acceleration * second) *
                               square(wave_number) / seen.density;
                    }});
}

template <class Tensor>
void add_tensor(std::vector<Quantity>& list, const char* name, const char* unit, Tensor tensor) {
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            list.push_back(detail({format("{}-{}{}", name, axis_names[row], axis_names[column]),
                                   unit, [=](const Sample& sample, const Observables& seen) {
                                       return tensor(sample, seen)[row][column];
                                   }}));
        }
    }
}

/// GROMACS leaves the conserved energy out where it is the total, and with a shearing piston.
bool gromacs_has_conserved_energy(const Settings& settings) {
    const BarostatSettings& barostat = settings.barostat;
    if (barostat.method == Barostat::parrinello_rahman && has_shear(barostat.pressure))
        return false;
    return settings.thermostat.method != Thermostat::none || barostat.method != Barostat::none;
}

void add_motion(std::vector<Quantity>& list, std::vector<Quantity>& extras,
                const Settings& settings) {
    list.push_back(observed("Kinetic En.", energy_unit, &Observables::kinetic));
    list.push_back(observed("Total Energy", energy_unit, &Observables::total));
    if (has_conserved_energy(settings)) {
        (gromacs_has_conserved_energy(settings) ? list : extras)
            .push_back(observed("Conserved En.", energy_unit, &Observables::conserved));
    }
    list.push_back(observed("Temperature", "K", &Observables::temperature));
}

bool uses_lincs(const System& system, const Settings& settings) {
    return !settings.constraints.shake_tolerance &&
           std::ranges::any_of(system.blocks, [&](const MoleculeBlock& block) {
               return block.count > 0 && !system.molecule_types[block.type].constraints.empty();
           });
}

void add_pressure_tensor(std::vector<Quantity>& list) {
    add_tensor(list, "Vir", energy_unit,
               [](const Sample& sample, const Observables&) { return sample.potential.virial; });
    add_tensor(list, "Pres", "bar",
               [](const Sample&, const Observables& seen) { return seen.pressure_tensor; });
    list.push_back(detail(observed("#Surf*SurfTen", "bar nm", &Observables::surface_tension)));
}

void add_group_pairs(std::vector<Quantity>& list, const AtomGroups& groups, bool has_pairs) {
    if (groups.count() < 2) return;
    int pair = 0;
    for (int first = 0; first < groups.count(); ++first) {
        for (int second = first; second < groups.count(); ++second, ++pair) {
            const auto add = [&](const char* kind, double GroupPairEnergies::*member) {
                list.push_back(
                    detail({format("{}:{}-{}", kind, groups.names[first], groups.names[second]),
                            energy_unit, [=](const Sample& sample, auto&) {
                                return sample.potential.group_pairs.at(pair).*member;
                            }}));
            };
            add("Coul-SR", &GroupPairEnergies::coulomb_short_range);
            add("LJ-SR", &GroupPairEnergies::lj_short_range);
            if (!has_pairs) continue;
            add("Coul-14", &GroupPairEnergies::coulomb_14);
            add("LJ-14", &GroupPairEnergies::lj_14);
        }
    }
}

void add_group_temperatures(std::vector<Quantity>& list, const std::vector<std::string>& groups) {
    for (int group = 0; group < size_of(groups); ++group) {
        list.push_back(detail({"T-" + groups[group], "K", [=](auto&, const Observables& seen) {
                                   return seen.group_temperatures.at(group);
                               }}));
    }
}

void add_velocity_scaling(std::vector<Quantity>& list, const std::vector<std::string>& groups) {
    for (int group = 0; group < size_of(groups); ++group) {
        list.push_back(detail({"Lamb-" + groups[group], "", [=](const Sample& sample, auto&) {
                                   const std::vector<double>& factors = sample.velocity_scaling;
                                   return factors.empty() ? 1 : factors.at(group);
                               }}));
    }
}

void add_chains(std::vector<Quantity>& list, const std::vector<std::string>& groups,
                const Settings& settings) {
    const int links = settings.thermostat.chain_length;
    const bool numbers_links = settings.integrator == Integrator::velocity_verlet;
    for (int link = 0; link < size_of(groups) * links; ++link) {
        const std::string& group = groups[link / links];
        const std::string name = numbers_links ? format("{}-{}", link % links, group) : group;
        const auto add = [&](const char* kind, std::vector<double> Sample::*member) {
            list.push_back(detail({kind + name, "1/ps", [=](const Sample& sample, auto&) {
                                       const std::vector<double>& values = sample.*member;
                                       return values.empty() ? 0 : values.at(link);
                                   }}));
        };
        add("Xi-", &Sample::chain_positions);  // a pure number, but GROMACS gives it this unit
        add("vXi-", &Sample::chain_velocities);
    }
}

void add_thermostat(std::vector<Quantity>& list, const System& system, const Settings& settings) {
    std::vector<std::string> groups = system.thermostat_groups.names;
    if (groups.empty()) groups = {"rest"};
    add_group_temperatures(list, groups);
    const Thermostat method = settings.thermostat.method;
    if (method == Thermostat::berendsen || method == Thermostat::v_rescale) {
        add_velocity_scaling(list, groups);
    } else if (method == Thermostat::nose_hoover && settings.output.prints_chains) {
        add_chains(list, groups, settings);
    }
}

}  // namespace

std::vector<Quantity> quantities_of(const System& system, const Settings& settings,
                                    const std::vector<std::string>& terms) {
    std::vector<Quantity> list = potential_quantities(system, terms);
    std::vector<Quantity> extras;
    if (!settings.minimises()) add_motion(list, extras, settings);
    if (settings.van_der_waals.dispersion_correction != DispersionCorrection::none) {
        list.push_back(observed("Pres. DC", "bar", &Observables::dispersion_pressure));
    }
    list.push_back(observed("Pressure", "bar", &Observables::pressure));
    add_lambda_slopes(list, settings.free_energy);
    if (uses_lincs(system, settings)) {
        list.push_back(observed("Constr. rmsd", "", &Observables::constraint_rmsd));
    }
    const BarostatSettings& barostat = settings.barostat;
    if (settings.box_moves()) {
        add_box(list, settings);
        add_enthalpy(has_shear(barostat.pressure) ? extras : list);
    } else if (!settings.minimises()) {
        add_box(extras, settings);
    }
    add_pressure_tensor(list);
    if (barostat.method == Barostat::parrinello_rahman) add_box_velocity(list, settings);
    if (settings.driving.cosine_acceleration != 0)
        add_viscosity(list, settings.driving.cosine_acceleration);
    add_group_pairs(list, system.energy_groups,
                    std::ranges::count(terms, energy_term::coulomb_14) > 0);
    add_thermostat(list, system, settings);
    list.insert(list.end(), extras.begin(), extras.end());
    return list;
}

std::vector<Quantity> rerun_quantities_of(const System& system, const Settings& settings,
                                          const std::vector<std::string>& terms) {
    std::vector<Quantity> list = potential_quantities(system, terms);
    add_lambda_slopes(list, settings.free_energy);
    if (settings.box_moves()) add_box(list, settings);
    add_group_pairs(list, system.energy_groups,
                    std::ranges::count(terms, energy_term::coulomb_14) > 0);
    return list;
}

std::vector<std::string> names_of(const std::vector<Quantity>& quantities) {
    std::vector<std::string> names;
    for (const Quantity& quantity : quantities) names.push_back(quantity.name);
    return names;
}

}  // namespace tessera::output
