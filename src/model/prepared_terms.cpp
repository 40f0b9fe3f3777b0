#include "model/prepared_terms.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "model/box.h"
#include "model/cmap.h"
#include "model/nonbonded.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera {
namespace {

bool is_periodic(TermKind kind) {
    return kind == TermKind::proper_dihedral || kind == TermKind::periodic_improper;
}

/// Adds k (1 + cos(n phi - phi0)).
void add_harmonic(const Term& term, std::vector<double>& series) {
    const double phi0 = term.parameters[0], k = term.parameters[1];
    const auto multiplicity = std::lround(term.parameters[2]);
    const std::size_t n = std::abs(multiplicity);
    series.resize(std::max(series.size(), 2 * n + 1));
    series[0] += k;
    series[n == 0 ? 0 : 2 * n - 1] += k * std::cos(phi0);
    if (n > 0) series[2 * n] += (multiplicity < 0 ? -k : k) * std::sin(phi0);
}

std::vector<double> flat_bottomed_coefficients(const Term& term) {
    // The sphere, a cylinder along z, layers across x, y and z, and cylinders along x, y and z.
    static constexpr std::array<Vec3, 8> geometries = {
        {{1, 1, 1}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}};
    const Vec3 axes = geometries.at(std::lround(term.parameters[0]) - 1);
    return {axes.x, axes.y, axes.z, term.parameters[1], term.parameters[2]};
}

std::vector<double> tabulated_coefficients(const Term& term, const System& system) {
    double first_cubic = 0;
    for (const Cmap& map : system.cmaps) first_cubic += 4 * square(map.size);
    for (const BondedTable& table : system.bonded_tables) {
        const double cubics = size_of(table.energies);
        if (table.atoms == shape_of(term.kind).atoms && table.number == term.parameters[0])
            return {first_cubic, cubics, 1 / table.spacing, term.parameters[1]};
        first_cubic += cubics;
    }
    throw std::logic_error("the system lacks the table of one of its terms");
}

/// Hermite's cubics. As in GROMACS, a straight line goes on for one interval past the last point.
void append_cubics(const BondedTable& table, std::vector<double>& splines) {
    for (int point = 0; point + 1 < size_of(table.energies); ++point) {
        const double rise = table.energies[point + 1] - table.energies[point];
        const double here = table.slopes[point] * table.spacing;
        const double next = table.slopes[point + 1] * table.spacing;
        splines.insert(splines.end(), {table.energies[point], here, 3 * rise - 2 * here - next,
                                       here + next - 2 * rise});
    }
    splines.insert(splines.end(),
                   {table.energies.back(), table.slopes.back() * table.spacing, 0, 0});
}

/// The centre as GROMACS finds it: from only the first of each run of equal molecules. An atom
/// counts once for each harmonic restraint, or if it has none, for each flat-bottomed one.
Vec3 centre_of_restrained_mass(const System& system) {
    Vec3 moment;
    double mass = 0;
    const MoleculeType* previous = nullptr;
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        if (std::exchange(previous, &type) == &type) return;
        std::vector<int> harmonic(type.atoms.size()), flat_bottomed(type.atoms.size());
        for (const Term& term : type.terms) {
            harmonic[term.atoms[0]] += term.kind == TermKind::position_restraint;
            flat_bottomed[term.atoms[0]] += term.kind == TermKind::flat_bottomed_restraint;
        }
        for (int atom = 0; atom < size_of(type.atoms); ++atom) {
            const int count = harmonic[atom] > 0 ? harmonic[atom] : flat_bottomed[atom];
            moment += count * type.atoms[atom].mass * system.restraint_positions[first + atom];
            mass += count * type.atoms[atom].mass;
        }
    });
    return mass > 0 ? moment / mass : Vec3{};
}

}  // namespace

std::vector<double> coefficients_of(const Term& term, const System& system, double prefactor) {
    if (is_tabulated(term.kind)) return tabulated_coefficients(term, system);
    const auto& p = term.parameters;
    switch (term.kind) {
        case TermKind::g96_angle:
        case TermKind::restricted_angle:
        case TermKind::restricted_dihedral:
            return {std::cos(p[0]), p[1]};
        case TermKind::improper_dihedral:
            return {std::cos(p[0]), std::sin(p[0]), 0, p[1]};
        case TermKind::dihedral_restraint:
            return {std::cos(p[0]), std::sin(p[0]), p[1], p[2]};
        case TermKind::pair:

            return {6 * p[0], 12 * p[1], prefactor * p[2]};
        case TermKind::flat_bottomed_restraint:
            return flat_bottomed_coefficients(term);
        case TermKind::cmap: {
            const int map = static_cast<int>(p[0]);
            double first_cell = 0;
            for (int before = 0; before < map; ++before) {
                first_cell += square(system.cmaps[before].size);
            }
            return {first_cell, static_cast<double>(system.cmaps[map].size)};
        }
        default:
            return {p.begin(), p.begin() + shape_of(term.kind).parameters};
    }
}

std::vector<PreparedTerm> prepare_chain_terms(const std::vector<Term>& terms, const System& system,
                                              const Settings& settings) {
    const double prefactor = NonbondedConstants(settings).coulomb_prefactor;
    std::vector<PreparedTerm> prepared;
    std::map<std::pair<TermKind, std::array<int, 4>>, int> series_on;
    for (const Term& term : terms) {
        if (term.kind == TermKind::connection || shape_of(term.kind).atoms == 1) continue;
        if (term.kind == TermKind::distance_restraint || term.is_left_to_free_energy()) continue;
        if (!is_periodic(term.kind)) {
            prepared.push_back({term.kind, term.atoms, coefficients_of(term, system, prefactor)});
        } else if (term.parameters[1] != 0) {
            std::array<int, 4> atoms = {term.atoms[0], term.atoms[1], term.atoms[2], term.atoms[3]};
            if (atoms[0] > atoms[3]) std::ranges::reverse(atoms);
            const auto [series, is_new] =
                series_on.try_emplace({term.kind, atoms}, size_of(prepared));
            if (is_new) prepared.push_back({term.kind, term.atoms, {}});
            add_harmonic(term, prepared[series->second].coefficients);
        }
    }
    return prepared;
}

std::vector<double> prepare_splines(const System& system) {
    std::vector<double> splines = cmap_patches(system.cmaps);
    for (const BondedTable& table : system.bonded_tables) append_cubics(table, splines);
    return splines;
}

std::string describe_bond_beyond_table(int atom) {
    return format("a tabulated bond of atom {} is longer than its table", atom + 1);
}

std::vector<DistanceRestraint> prepare_distance_restraints(const System& system) {
    std::vector<DistanceRestraint> restraints;
    if (std::ranges::count(system.term_kinds(), TermKind::distance_restraint) == 0) return {};
    const auto add_all = [&](const std::vector<Term>& terms, int first) {
        const Term* previous = nullptr;
        for (const Term& term : terms) {
            if (term.kind != TermKind::distance_restraint) continue;
            const auto& p = term.parameters;
            if (!previous || previous->parameters[0] != p[0])
                restraints.push_back({{}, p[1] == conservative_weighting, p[2], p[3], p[4], p[5]});
            restraints.back().pairs.push_back({first + term.atoms[0], first + term.atoms[1]});
            previous = &term;
        }
    };
    system.for_each_molecule(
        [&](const MoleculeType& type, int first) { add_all(type.terms, first); });
    add_all(system.intermolecular_terms, 0);
    return restraints;
}

std::vector<Restraint> prepare_restraints(const System& system, const Settings& settings,
                                          bool perturbed) {
    std::vector<Restraint> restraints;
    if (system.restraint_positions.empty()) return restraints;
    const auto add_all = [&](const std::vector<Term>& terms, int first) {
        for (const Term& term : terms) {
            if (shape_of(term.kind).atoms != 1 || term.in_state_b.has_value() != perturbed)
                continue;
            const int atom = first + term.atoms[0];
            restraints.push_back({.term = {term.kind, {atom}, coefficients_of(term, system, 0)},
                                  .fixed_offset = system.restraint_positions[atom]});
        }
    };
    system.for_each_molecule(
        [&](const MoleculeType& type, int first) { add_all(type.terms, first); });
    add_all(system.intermolecular_terms, 0);
    std::ranges::stable_sort(restraints, {},
                             [](const Restraint& one) { return one.term.atoms[0]; });

    const RestraintScaling scaling = settings.barostat.restraint_scaling;
    if (scaling == RestraintScaling::none) return restraints;
    const Box box = {system.restraint_box[0], system.restraint_box[1], system.restraint_box[2]};
    const Vec3 centre = centre_of_restrained_mass(system);
    for (Restraint& restraint : restraints) {
        Vec3 scaled = centre;
        if (scaling == RestraintScaling::all) {
            scaled = restraint.fixed_offset;
        } else if (!system.restraint_centres.empty()) {
            scaled = system.restraint_centres[restraint.term.atoms[0]];
        }
        if (settings.slab.has_walls) scaled.z = 0;  // only periodic axes follow the box
        restraint.fraction = box.fractional(scaled);
        restraint.fixed_offset -= scaled;
    }
    return restraints;
}

}  // namespace tessera
