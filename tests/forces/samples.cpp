#include "samples.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

Vec3 random_direction(std::mt19937& random) {
    std::normal_distribution<double> normal;
    const Vec3 vector{normal(random), normal(random), normal(random)};
    return vector / length(vector);
}

Cmap wavy_map(int size) {
    Cmap map{size, {}};
    const double spacing = 2 * std::numbers::pi / size;
    for (int row = 0; row < size; ++row) {
        for (int column = 0; column < size; ++column) {
            map.energies.push_back(9 * std::sin(row * spacing + 1) *
                                   std::cos(2 * column * spacing));
        }
    }
    return map;
}

BondedTable wavy_table(int atoms, int number, double range, int points) {
    BondedTable table{atoms, number, range / (points - 1)};
    const double frequency = 4 * std::numbers::pi / range;
    for (int point = 0; point < points; ++point) {
        const double phase = frequency * point * table.spacing + number;
        table.energies.push_back(std::sin(phase));
        table.slopes.push_back(frequency * std::cos(phase));
    }
    return table;
}

std::array<double, max_term_parameters> sample_parameters(TermKind kind) {
    using enum TermKind;
    switch (kind) {  // clang-format off
        case harmonic_bond:
        case harmonic_potential:      return {0.13, 9000};
        case g96_bond:                return {0.13, 2e5};
        case morse_bond:              return {0.13, 40, 15};
        case cubic_bond:              return {0.13, 5000, -4};
        case connection:              return {};
        case fene_bond:               return {0.3, 900};
        case restraint_bond:          return {0.142, 0.147, 0.156, 9000};
        case harmonic_angle:
        case g96_angle:
        case restricted_angle:        return {1.7, 90};
        case bond_cross:              return {0.12, 0.18, 4000};
        case bond_angle_cross:        return {0.12, 0.13, 0.2, 4000};
        case urey_bradley:            return {1.7, 90, 0.2, 3000};
        case quartic_angle:           return {1.7, 1, 20, 50, -30, 40};
        case linear_angle:            return {0.4, 2000};
        case proper_dihedral:         return {0.7, 8, 3};
        case periodic_improper:       return {2.9, 8, -2};
        case improper_dihedral:       return {2.9, 10};
        case ryckaert_bellemans:
        case fourier_dihedral:        return {9, 12, -13, -3, 26, -31};
        case restricted_dihedral:     return {1.2, 0.5};
        case bending_torsion:         return {3, 2, -4, 5, 3, -2};
        case cmap:                    return {1};
        case nonbonded_pair:
        case pair:                    return {2e-3, 1e-6, 0.2};
        case position_restraint:      return {900, 500, 200};
        case flat_bottomed_restraint: return {7, 0.05, 900};
        case dihedral_restraint:      return {-2.8, 0.6, 20};
        case distance_restraint:      return {0, conservative_weighting, 0.142, 0.147, 0.156, 9000};
        case angle_restraint:
        case angle_restraint_z:       return {0.6, 20, 2};
        case tabulated_potential:     return {7, 20};
        case tabulated_bond:
        case tabulated_angle:
        case tabulated_dihedral:      return {1, 12};
    }  // clang-format on
    return {};
}

}  // namespace

SampleSystem::SampleSystem() {
    state.box = {{2.6, 0, 0}, {0.7, 2.5, 0}, {-0.8, 0.4, 2.7}};
    system.restraint_box = {state.box.a, state.box.b, state.box.c};
    system.lennard_jones = {2, std::vector<LennardJones>(4)};
    system.cmaps = {wavy_map(12), wavy_map(24)};
    system.bonded_tables = {wavy_table(2, 1, 2, 400), wavy_table(2, 7, 3, 150),
                            wavy_table(3, 1, std::numbers::pi, 181),
                            wavy_table(4, 1, 2 * std::numbers::pi, 73)};
}

void SampleSystem::add(const MoleculeType& type, int copies) {
    system.blocks.push_back({size_of(system.molecule_types), copies});
    system.molecule_types.push_back(type);
    std::uniform_real_distribution<double> unit;
    const auto any_image = [&] { return std::floor(2 * unit(random)); };
    for (int copy = 0; copy < copies; ++copy) {
        Vec3 position = state.box.cartesian({unit(random), unit(random), unit(random)});
        if (state.positions.empty()) position = {0.01, 0.01, 0.01};
        Vec3 heading = random_direction(random);
        for (int atom = 0; atom < size_of(type.atoms); ++atom) {
            state.positions.push_back(position -
                                      state.box.cartesian({any_image(), any_image(), any_image()}));
            // Turns of 50 to 80 degrees keep clear of straight angles and of overlaps.
            const Vec3 sideways = cross(heading, random_direction(random));
            const double turn = 0.9 + 0.5 * unit(random);
            heading = std::cos(turn) * heading + std::sin(turn) / length(sideways) * sideways;
            position += (0.135 + 0.03 * unit(random)) * heading;
        }
    }
}

void SampleSystem::place_restraints() {
    system.restraint_positions.clear();
    for (const Vec3 position : state.positions) {
        system.restraint_positions.push_back(position + 0.1 * random_direction(random));
    }
}

MoleculeType chain_molecule(int atoms) {
    MoleculeType type;
    type.exclusions.resize(atoms);
    for (int atom = 0; atom < atoms; ++atom) {
        type.atoms.push_back({.type = atom % 2, .mass = 10.0 + atom});
        for (int other = 0; other < atoms; ++other) {
            if (other != atom) type.exclusions[atom].push_back(other);
        }
    }
    return type;
}

Term sample_term(TermKind kind, int first_atom) {
    Term term{.kind = kind, .parameters = sample_parameters(kind)};
    std::iota(term.atoms.begin(), term.atoms.begin() + shape_of(kind).atoms, first_atom);
    if (kind == TermKind::pair) term.atoms[1] = first_atom + 3;
    return term;
}

MoleculeType molecule_with(TermKind kind) {
    MoleculeType type = chain_molecule(5);
    type.terms = {sample_term(kind)};
    if (kind == TermKind::distance_restraint) {
        for (const int first_atom : {1, 3}) {
            type.terms.push_back(sample_term(kind, first_atom));
            type.terms.back().parameters = {1, conservative_weighting, 0.1, 0.12, 0.135, 9000};
        }
    }
    return type;
}

MoleculeType peptide_like_molecule() {
    MoleculeType type = chain_molecule(6);
    for (int atom = 0; atom < 5; ++atom) {
        type.terms.push_back(sample_term(TermKind::harmonic_bond, atom));
        if (atom < 4) type.terms.push_back(sample_term(TermKind::harmonic_angle, atom));
        if (atom >= 3) continue;
        type.terms.push_back(sample_term(TermKind::pair, atom));
        Term dihedral = sample_term(TermKind::proper_dihedral, atom);
        type.terms.push_back(dihedral);
        std::reverse(dihedral.atoms.begin(), dihedral.atoms.begin() + 4);
        dihedral.parameters = {-1.1, 3, 2.0 * atom};
        type.terms.push_back(dihedral);
    }
    return type;
}

MoleculeType molecule_with_sites() {
    using enum SiteKind;
    MoleculeType type = chain_molecule(14);
    type.sites = {{weighted, 4, {2}, {1}},
                  {weighted, 5, {3, 1, 0, 2}, {0.5, -0.3, 0.6, 0.2}},
                  {two_fixed_distance, 6, {0, 1}, {-0.08}},
                  {three_fixed_distance, 7, {1, 0, 2}, {0.4, -0.1}},
                  {three_fixed_angle, 8, {0, 1, 2}, {-0.04, 0.09}},
                  {three_out_of_plane, 9, {1, 0, 2}, {-0.3, -0.4, 4}},
                  {four_fixed_distance_normal, 10, {1, 0, 2, 3}, {0.9, 1.1, 0.1}},
                  {three_out_of_plane, 13, {9, 0, 6}, {0.3, 0.4, -2}},
                  {weighted, 11, {13, 7}, {0.3, 0.7}},
                  {two_fixed_distance, 12, {11, 3}, {0.1}}};
    for (const VirtualSite& site : type.sites) {
        type.atoms[site.site].mass = 0;
        type.terms.push_back({TermKind::restraint_bond, {site.site, 3}, {0, 0, 1, 700}});
    }
    return type;
}

}  // namespace tessera::testing
