#include "output/quantities.h"

#include <algorithm>

#include "model/stepping.h"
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

void add_box(std::vector<Quantity>& list, const Settings& settings) {
    const auto add = [&](const char* name, Vec3 Box::*vector, int axis) {
        list.push_back(detail(
            {name, "nm", [=](const Sample& sample, auto&) { return (sample.box.*vector)[axis]; }}));
    };
    const BarostatSettings& barostat = settings.barostat;
    const Matrix3& yields = barostat.compressibility;
    if (barostat.method != Barostat::none &&
        (yields[1].x != 0 || yields[2].x != 0 || yields[2].y != 0)) {
        add("Box-XX", &Box::a, 0);
        add("Box-YY", &Box::b, 1);
        add("Box-ZZ", &Box::c, 2);
        add("Box-YX", &Box::b, 0);
        add("Box-ZX", &Box::c, 0);
        add("Box-ZY", &Box::c, 1);
    } else {
        add("Box-X", &Box::a, 0);
        add("Box-Y", &Box::b, 1);
        add("Box-Z", &Box::c, 2);
    }
    list.push_back(observed("Volume", "nm^3", &Observables::volume));
    list.push_back(detail(observed("Density", "kg/m^3", &Observables::density)));
    if (barostat.method == Barostat::none) return;
    list.push_back(detail(observed("pV", energy_unit, &Observables::pv)));
    list.push_back(detail(observed("Enthalpy", energy_unit, &Observables::enthalpy)));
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

void add_motion(std::vector<Quantity>& list, const Settings& settings) {
    list.push_back(observed("Kinetic En.", energy_unit, &Observables::kinetic));
    list.push_back(observed("Total Energy", energy_unit, &Observables::total));
    if (has_conserved_energy(settings)) {
        list.push_back(observed("Conserved En.", energy_unit, &Observables::conserved));
    }
    list.push_back(observed("Temperature", "K", &Observables::temperature));
    list.push_back(observed("Pressure", "bar", &Observables::pressure));
    add_box(list, settings);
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

void add_group_temperatures(std::vector<Quantity>& list, const AtomGroups& groups) {
    for (int group = 0; group < size_of(groups.names); ++group) {
        list.push_back(
            detail({"T-" + groups.names[group], "K", [=](auto&, const Observables& seen) {
                        return seen.group_temperatures.at(group);
                    }}));
    }
}

}  // namespace

std::vector<Quantity> quantities_of(const System& system, const Settings& settings,
                                    const std::vector<std::string>& terms) {
    std::vector<Quantity> list;
    for (const std::string& term : terms) {
        list.push_back({term, energy_unit, [=](const Sample& sample, auto&) {
                            return sample.potential.energies[term];
                        }});
    }
    list.push_back(observed("Potential", energy_unit, &Observables::potential));
    if (!settings.minimises()) add_motion(list, settings);
    add_group_pairs(list, system.energy_groups,
                    std::ranges::count(terms, energy_term::coulomb_14) > 0);
    if (!settings.minimises()) add_group_temperatures(list, system.thermostat_groups);
    return list;
}

std::vector<std::string> names_of(const std::vector<Quantity>& quantities) {
    std::vector<std::string> names;
    for (const Quantity& quantity : quantities) names.push_back(quantity.name);
    return names;
}

}  // namespace tessera::output
