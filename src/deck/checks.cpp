#include "deck/checks.h"

#include <algorithm>
#include <numbers>

#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

/// PDB files may put the last digit of a name first.
bool is_same_name(std::string_view in_topology, std::string_view in_file, std::size_t width) {
    if (in_topology.substr(0, width) == in_file) return true;
    return !in_file.empty() && is_digit(in_file[0]) &&
           in_topology == std::string(in_file.substr(1)) + in_file[0];
}

struct Vibration {
    double period = std::numeric_limits<double>::max();
    const MoleculeType* molecule = nullptr;
    AtomPair atoms{};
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
double stiffness_of(const Term& term) {
    const Parameters& p = term.parameters;
    switch (term.kind) {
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

Vibration fastest_bond(const System& system) {
    Vibration fastest;
    for (const MoleculeType& type : system.molecule_types) {
        const auto rigid = rigid_pairs(type);
        for (const Term& term : type.terms) {
            const double stiffness = stiffness_of(term);
            if (stiffness <= 0) continue;
            const AtomPair atoms{term.atoms[0], term.atoms[1]};
            const double first = type.atoms[atoms[0]].mass;
            const double second = type.atoms[atoms[1]].mass;
            if (first <= 0 || second <= 0 || rigid.contains(std::minmax(atoms[0], atoms[1])))
                continue;
            const double reduced_mass = first * second / (first + second);
            const double period = 2 * std::numbers::pi * std::sqrt(reduced_mass / stiffness);
            if (period < fastest.period) fastest = {period, &type, atoms};
        }
    }
    return fastest;
}

}  // namespace

bool check_atoms(const System& system, const Coordinates& coordinates, Problems& problems) {
    if (size_of(coordinates.positions) != system.atom_count()) {
        problems.error({coordinates.start.file,
                        coordinates.labels.empty() ? 0 : coordinates.labels.back().line},
                       "this file has {} atoms, but the topology has {}",
                       coordinates.positions.size(), system.atom_count());
        return false;
    }
    int differing = 0;
    int first = 0;
    std::string_view expected;
    system.for_each_atom([&](const Atom& atom, int index) {
        if (is_same_name(atom.name, coordinates.labels[index].name(), coordinates.name_width))
            return;
        if (differing++ > 0) return;
        first = index;
        expected = atom.name;
    });
    if (differing > 0) {
        const Coordinates::Label& label = coordinates.labels[first];
        problems.warning({coordinates.start.file, label.line},
                         "atom {} is named {} here but {} in the topology ({} atom names differ); "
                         "are the molecules in the same order?",
                         first + 1, label.name(), expected, differing);
    }
    return true;
}

void check_cutoffs(const Mdp& mdp, const Settings& settings, const Box& box) {
    const auto check = [&](std::string_view option, double radius) {
        if (radius < box.longest_cutoff()) return;
        mdp.reject(option, format("the cut-off must be below half the box, which allows {:.4g} nm",
                                  box.longest_cutoff()));
    };
    check("rcoulomb", settings.coulomb.cutoff);
    check("rvdw", settings.van_der_waals.cutoff);
    if (settings.pair_list.drift_tolerance < 0) check("rlist", settings.pair_list.radius);
}

void check_time_step(const Mdp& mdp, const Settings& settings, const System& system) {
    constexpr int fewest_steps_per_period = 5;  // as in grompp
    if (settings.minimises()) return;
    const auto [period, molecule, atoms] = fastest_bond(system);
    if (!molecule || period >= fewest_steps_per_period * settings.time_step) return;
    mdp.problems().warning(
        mdp.place("dt"),
        "the time step dt = {} is too long for the bond between atoms {} ({}) and {} ({}) of {}, "
        "whose period of {:.2g} ps needs {} steps; shorten dt or constrain the bond",
        settings.time_step, atoms[0] + 1, molecule->atoms[atoms[0]].name, atoms[1] + 1,
        molecule->atoms[atoms[1]].name, molecule->name, period, fewest_steps_per_period);
}

void check_net_charge(const Settings& settings, const System& system, Place topology,
                      Problems& problems) {
    constexpr double rounding = 0.01;
    double charge = 0;
    for (const MoleculeBlock& block : system.blocks) {
        for (const Atom& atom : system.molecule_types[block.type].atoms)
            charge += block.count * atom.charge;
    }
    if (std::abs(charge) < rounding) return;
    const bool has_background = settings.coulomb.method == Electrostatics::pme;
    problems.note(topology, "the system has a net charge of {:.4g}{}", charge,
                  has_background ? ", which PME offsets with a uniform background" : "");
}

}  // namespace tessera::deck
