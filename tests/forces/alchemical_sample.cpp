#include "forces/alchemical_sample.h"

#include "support/arithmetic.h"

namespace tessera::testing {
namespace {

constexpr int dummy = 2;

LennardJonesTable small_atoms() {
    const std::array<LennardJones, 3> own = {{{2e-5, 3e-10}, {6e-5, 2e-9}, {}}};
    LennardJonesTable table = {size_of(own)};
    for (const LennardJones& first : own) {
        for (const LennardJones& second : own)
            table.pairs.push_back(
                {std::sqrt(first.c6 * second.c6), std::sqrt(first.c12 * second.c12)});
    }
    return table;
}

/// Changes each parameter by another share, except multiplicities and tables' numbers.
MoleculeType perturbed_molecule_with(TermKind kind) {
    using enum TermKind;
    MoleculeType type = molecule_with(kind);
    for (Atom& atom : type.atoms) atom.type = dummy;  // or they would clash
    Term& term = type.terms.front();
    TermParameters& in_b = term.in_state_b.emplace(term.parameters);
    const bool is_periodic = kind == proper_dihedral || kind == periodic_improper ||
                             kind == angle_restraint || kind == angle_restraint_z;
    for (int k = is_tabulated(kind) ? 1 : 0; k < (is_periodic ? 2 : max_term_parameters); ++k)
        in_b[k] *= 0.96 + 0.04 * k * k + 0.01 * k;
    return type;
}

MoleculeType changing_molecule() {
    MoleculeType type = chain_molecule(6);
    const std::array<std::array<AtomState, 2>, 6> states = {{{{{0, 0.4}, {dummy, 0}}},
                                                             {{{dummy, 0}, {1, -0.5}}},
                                                             {{{1, -0.3}, {0, 0.2}}},
                                                             {{{0, 0.25}, {0, 0.25}}},
                                                             {{{dummy, 0.1}, {dummy, 0.3}}},
                                                             {{{1, -0.2}, {1, -0.2}}}}};
    for (int index = 0; index < size_of(states); ++index) {
        Atom& atom = type.atoms[index];
        auto [in_a, in_b] = states[index];
        atom.type = in_a.type;
        atom.charge = in_a.charge;
        in_b.mass = atom.mass;
        if (in_b != atom.state_a()) atom.in_state_b = in_b;
    }
    type.terms = {{TermKind::pair, {0, 3}, {2e-3, 1e-6, 0.08}, TermParameters{}},
                  {TermKind::nonbonded_pair, {1, 5}, {2e-3, 1e-6, -0.1}}};
    return type;
}

/// Its ends are excluded from each other, and 1.05 nm apart.
void add_rod(SampleSystem& sample) {
    MoleculeType rod = chain_molecule(2);
    rod.atoms[0].charge = 0.6;
    rod.atoms[1].charge = -0.6;
    rod.atoms[1].in_state_b = {dummy, 0.1, rod.atoms[1].mass};
    sample.add(rod, 1);
    std::vector<Vec3>& positions = sample.state.positions;
    positions.back() = positions[positions.size() - 2] + Vec3{0.7, 0.35, 0.7};
}

FreeEnergySettings three_states() {
    return {
        .is_on = true,
        .states = {{}, {{0, 0.1, 0.3, 0.6, 0.45, 0.8}}, {{1, 1, 0.9, 0.85, 1, 1}}},
        .state = 1,
        .soft_core = {
            .form = SoftCore::Form::beutler, .coulomb = true, .least_sigma = 0.16, .alpha = 0.5}};
}

}  // namespace

SampleSystem alchemical_sample() {
    using enum TermKind;
    SampleSystem sample;
    sample.add(changing_molecule(), 4);
    add_rod(sample);
    for (const TermKind kind :
         {harmonic_bond, g96_bond, morse_bond, harmonic_potential, tabulated_bond, harmonic_angle,
          g96_angle, linear_angle, urey_bradley, tabulated_angle, proper_dihedral,
          ryckaert_bellemans, improper_dihedral, periodic_improper, tabulated_dihedral,
          position_restraint, angle_restraint, angle_restraint_z, dihedral_restraint})
        sample.add(perturbed_molecule_with(kind), 1);
    sample.add(perturbed_molecule_with(restraint_bond), 8);
    MoleculeType dipole = chain_molecule(2);
    dipole.atoms[0].charge = 0.3;
    dipole.atoms[1].charge = -0.3;
    sample.add(dipole, 30);

    // One atom lies well within the soft cores of two others.
    std::vector<Vec3>& positions = sample.state.positions;
    positions.back() = positions[0] + Vec3{0.03, -0.09, 0.05};
    positions[positions.size() - 2] = positions.back() + Vec3{0.1, -0.1, 0.1};

    System& system = sample.system;
    system.lennard_jones = small_atoms();
    system.intermolecular_terms = {{harmonic_bond, {2, 7}, {0.5, 0}, TermParameters{0.6, 90}}};
    sample.place_restraints();
    system.restraint_positions_b = system.restraint_positions;
    system.restraint_box_b = system.restraint_box;
    sample.place_restraints();
    system.energy_groups.names = {"first", "second"};
    for (int atom = 0; atom < system.atom_count(); ++atom)
        system.energy_groups.of_atom.push_back(atom % 3 == 0 ? 1 : 0);

    Settings& settings = sample.settings;
    settings.coulomb = {.method = Electrostatics::pme, .cutoff = 0.9};
    settings.van_der_waals = {
        .cutoff = 0.9, .dispersion_correction = DispersionCorrection::all_energy_and_pressure};
    settings.mesh.grid = {25, 25, 25};
    settings.barostat.restraint_scaling = RestraintScaling::all;
    settings.free_energy = three_states();
    return sample;
}

}  // namespace tessera::testing
