#include "model/validation_of_molecules.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <set>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera {
namespace {

struct Vibration {
    double period = std::numeric_limits<double>::max();
    const MoleculeType* molecule = nullptr;
    std::array<int, 2> atoms{};
};

std::set<std::pair<int, int>> rigid_pairs(const MoleculeType& type) {
    std::set<std::pair<int, int>> pairs;
    for (const Constraint& constraint : type.constraints) {
        pairs.insert(std::minmax(constraint.atoms[0], constraint.atoms[1]));
    }
    for (const Settle& settle : type.settles) {
        const int oxygen = settle.oxygen;
        pairs.insert({{oxygen, oxygen + 1}, {oxygen, oxygen + 2}, {oxygen + 1, oxygen + 2}});
    }
    return pairs;
}

/// The curvature of a bond's potential at its minimum.
double stiffness_of(TermKind kind, const TermParameters& p) {
    switch (kind) {
        case TermKind::harmonic_bond:
            return p[1];
        case TermKind::g96_bond:
            return 2 * p[1] * square(p[0]);
        case TermKind::morse_bond:
            return 2 * p[1] * square(p[2]);
        case TermKind::cubic_bond:
            return 2 * p[1];
        default:
            return 0;
    }
}

Vibration fastest_bond(const System& system, bool in_state_b) {
    const auto mass_of = [&](const Atom& atom) {
        return in_state_b ? atom.state_b().mass : atom.mass;
    };
    Vibration fastest;
    for (const MoleculeType& type : system.molecule_types) {
        const auto rigid = rigid_pairs(type);
        for (const Term& term : type.terms) {
            const double stiffness =
                stiffness_of(term.kind, in_state_b ? term.in_state_b.value_or(term.parameters)
                                                   : term.parameters);
            if (stiffness <= 0) continue;
            const std::array atoms{term.atoms[0], term.atoms[1]};
            const double first = mass_of(type.atoms[atoms[0]]);
            const double second = mass_of(type.atoms[atoms[1]]);
            if (first <= 0 || second <= 0 || rigid.contains(std::minmax(atoms[0], atoms[1])))
                continue;
            const double reduced_mass = first * second / (first + second);
            const double period = 2 * std::numbers::pi * std::sqrt(reduced_mass / stiffness);
            if (period < fastest.period) fastest = {period, &type, atoms};
        }
    }
    return fastest;
}

void check_time_step(const System& system, const Settings& settings, Findings& found) {
    constexpr int fewest_steps_per_period = 5;  // as in grompp
    const Vibration in_a = fastest_bond(system, false);
    const Vibration in_b = settings.free_energy.is_on ? fastest_bond(system, true) : in_a;
    const auto [period, molecule, atoms] = in_b.period < in_a.period ? in_b : in_a;
    if (!molecule || period >= fewest_steps_per_period * settings.time_step) return;
    found.push_back(
        {Severity::warning, "dt",
         format("the time step dt = {} is too long for the bond between atoms {} ({}) and {} ({}) "
                "of {}, "
                "whose period of {:.2g} ps needs {} steps; shorten dt or constrain the bond",
                settings.time_step, atoms[0] + 1, molecule->atoms[atoms[0]].name, atoms[1] + 1,
                molecule->atoms[atoms[1]].name, molecule->name, period, fewest_steps_per_period)});
}

/// Each constraint is taken to remove a degree of freedom, which a redundant one does not.
void check_constraint_count(const MoleculeType& type, Findings& found) {
    const auto atoms = std::ranges::count_if(type.atoms, [](const Atom& a) { return a.mass > 0; });
    const auto internal_degrees = atoms > 2 ? 3 * atoms - 6 : atoms / 2;
    const int constraints = size_of(type.constraints) + 3 * size_of(type.settles);
    if (constraints <= internal_degrees) return;
    found.push_back({Severity::warning, "",
                     format("{} has {} constraints but only {} internal degrees of freedom, so its "
                            "temperature is miscounted; remove the redundant ones",
                            type.name, constraints, internal_degrees)});
}

/// Whether two atoms of very unequal mass each hang by their only constraint on a centre that has
/// others too. The angle between them then exchanges little energy with the rest.
bool has_isolated_vibration(const MoleculeType& type) {
    constexpr double mass_ratio = 13;  // as in grompp: hydrogen against oxygen, not against carbon
    std::vector<std::vector<int>> partners(type.atoms.size());
    for (const Constraint& constraint : type.constraints) {
        partners[constraint.atoms[0]].push_back(constraint.atoms[1]);
        partners[constraint.atoms[1]].push_back(constraint.atoms[0]);
    }
    return std::ranges::any_of(partners, [&](const std::vector<int>& of_centre) {
        double lightest = std::numeric_limits<double>::infinity();
        double heaviest = 0;
        for (const int atom : of_centre) {
            if (partners[atom].size() > 1) continue;
            lightest = std::min(lightest, type.atoms[atom].mass);
            heaviest = std::max(heaviest, type.atoms[atom].mass);
        }
        return of_centre.size() > 2 && heaviest > mass_ratio * lightest;
    });
}

void check_equipartition(const MoleculeType& type, const Settings& settings, Findings& found) {
    const ConstraintSettings& solver = settings.constraints;
    const bool is_accurate =
        settings.pair_list.drift_tolerance <= 1e-4 &&
        (solver.shake_tolerance ? *solver.shake_tolerance <= 5e-6
                                : solver.lincs_iterations >= 2 && solver.lincs_order >= 4);
    if (is_accurate || settings.integrator == Integrator::langevin) return;
    if (!has_isolated_vibration(type)) return;
    found.push_back(
        {Severity::note, "constraints",
         format("the constraints of {} leave an angle so isolated that small errors can heat or "
                "cool it; constraints = h-bonds or integrator = sd avoids that",
                type.name)});
}

}  // namespace

void validate_molecules(const System& system, const Settings& settings, Findings& found) {
    if (settings.minimises()) return;
    check_time_step(system, settings, found);
    for (const MoleculeType& type : system.molecule_types) {
        check_constraint_count(type, found);
        check_equipartition(type, settings, found);
    }
}

}  // namespace tessera
