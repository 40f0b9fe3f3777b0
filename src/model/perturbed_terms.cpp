#include "model/perturbed_terms.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "kernels/formulas/lambda_parts.h"
#include "model/corrections.h"
#include "model/nonbonded.h"
#include "model/prepared_terms.h"
#include "support/arithmetic.h"

namespace tessera {
namespace {

static_assert(LAMBDA_PARTS == lambda_part_count &&
              LAMBDA_RESTRAINT == static_cast<int>(LambdaPart::restraint));

using Values = std::array<double, PERTURBED_PARAMETERS>;

/// As kernels/formulas/mixed_terms.h takes them.
Values values_of(Term term, const TermParameters& state, const System& system) {
    using enum TermKind;
    const TermParameters& p = term.parameters = state;
    switch (term.kind) {
        case pair:
        case nonbonded_pair:
            return {6 * p[0], 12 * p[1], p[2]};
        case g96_bond:
            return {square(p[0]), p[1]};
        case improper_dihedral:
            return {p[0], 0, p[1]};
        case proper_dihedral:
        case periodic_improper:
        case dihedral_restraint:
            return {p[0], p[1], p[2]};
        default:
            Values values{};
            std::ranges::copy(coefficients_of(term, system, 0), values.begin());
            return values;
    }
}

LambdaPart part_of(TermKind kind) {
    using enum TermKind;
    switch (kind) {
        case pair:
        case nonbonded_pair:
            return LambdaPart::van_der_waals;
        case restraint_bond:
        case angle_restraint:
        case angle_restraint_z:
        case dihedral_restraint:
            return LambdaPart::restraint;
        case harmonic_bond:
        case g96_bond:
        case morse_bond:
        case harmonic_potential:
        case harmonic_angle:
        case g96_angle:
        case linear_angle:
        case urey_bradley:
        case proper_dihedral:
        case ryckaert_bellemans:
        case fourier_dihedral:
        case improper_dihedral:
        case periodic_improper:
            return LambdaPart::bonded;
        default:
            if (is_tabulated(kind)) return LambdaPart::bonded;
            throw std::logic_error("a term of this kind cannot be perturbed");
    }
}

void append_listed(std::vector<PerturbedTerm>& all, const std::vector<Term>& terms,
                   const System& system) {
    for (const Term& term : terms) {
        const TermShape shape = shape_of(term.kind);
        if (!term.is_left_to_free_energy() || shape.atoms == 1) continue;
        PerturbedTerm& mixed = all.emplace_back(
            PerturbedTerm{.kind = term.kind,
                          .atoms = {term.atoms.begin(), term.atoms.begin() + shape.atoms},
                          .a = values_of(term, term.parameters, system),
                          .b = values_of(term, term.in_state_b.value_or(term.parameters), system),
                          .part = part_of(term.kind),
                          .own_term = shape.energy});
        if (term.kind == TermKind::pair) {
            mixed.form = FORM_SOFT_PAIR;
            mixed.coulomb_term = energy_term::coulomb_14;
        } else if (term.kind == TermKind::nonbonded_pair) {
            mixed.form = FORM_PLAIN_PAIR;
            mixed.coulomb_term = energy_term::coulomb_short_range;
        }
    }
}

/// The corrections of excluded pairs, and what each atom's self energy gains on the way to B.
void append_exclusions(std::vector<PerturbedTerm>& all, const MoleculeType& molecule,
                       const std::vector<double>& grid_charges) {
    const auto product = [&](AtomState first, AtomState second, double share) {
        return Values{0, 0, share * first.charge * second.charge,
                      share * grid_charges[first.type] * grid_charges[second.type]};
    };
    const auto append = [&](std::vector<int> atoms, const Values& a, const Values& b) {
        if (a == Values{} && b == Values{}) return;
        all.push_back({FORM_EXCLUSION,
                       {},
                       std::move(atoms),
                       a,
                       b,
                       LambdaPart::van_der_waals,
                       energy_term::lj_short_range,
                       energy_term::coulomb_short_range});
    };
    for (int index = 0; index < size_of(molecule.atoms); ++index) {
        const Atom& atom = molecule.atoms[index];
        const AtomState in_a = atom.state_a(), in_b = atom.state_b();
        Values gain = product(in_b, in_b, 0.5);
        std::ranges::transform(gain, product(in_a, in_a, 0.5), gain.begin(), std::minus{});
        append({index}, {}, gain);

        if (molecule.exclusions.empty()) continue;
        for (const int partner : molecule.exclusions[index]) {
            const Atom& other = molecule.atoms[partner];
            if (partner < index || !(atom.in_state_b || other.in_state_b)) continue;
            append({index, partner}, product(in_a, other.state_a(), 1),
                   product(in_b, other.state_b(), 1));
        }
    }
}

Values values_of(const Restraint& restraint) {
    const std::vector<double>& k = restraint.term.coefficients;
    const Vec3 fraction = restraint.fraction, offset = restraint.fixed_offset;
    return {k[0], k[1], k[2], fraction.x, fraction.y, fraction.z, offset.x, offset.y, offset.z};
}

void append_restraints(std::vector<PerturbedTerm>& all, const System& system, const System& in_b,
                       const Settings& settings) {
    const std::vector<Restraint> a = prepare_restraints(system, settings, true);
    const std::vector<Restraint> b = prepare_restraints(in_b, settings, true);
    for (int index = 0; index < size_of(a); ++index) {
        all.push_back({FORM_RESTRAINT,
                       {},
                       {a[index].term.atoms[0]},
                       values_of(a[index]),
                       values_of(b[index]),
                       LambdaPart::restraint,
                       shape_of(TermKind::position_restraint).energy});
    }
}

/// What the analytic corrections gain on the way to B. The first atom's rank adds it.
PerturbedTerm volume_term(const System& system, const System& in_b, const Settings& settings) {
    const Corrections a(system, settings), b(in_b, settings);
    return {
        .form = FORM_VOLUME,
        .atoms = {0},
        .b = {b.dispersion.energy - a.dispersion.energy, b.dispersion.virial - a.dispersion.virial,
              b.dispersion_constant - a.dispersion_constant,
              b.net_charge.energy - a.net_charge.energy, b.net_charge.virial - a.net_charge.virial},
        .own_term = a.corrects_dispersion ? energy_term::dispersion_correction : "",
        .coulomb_term =
            settings.coulomb.method == Electrostatics::pme ? energy_term::coulomb_reciprocal : ""};
}

}  // namespace

bool has_perturbed_terms(const System& system, const Settings& settings) {
    return settings.free_energy.is_on ||
           std::ranges::count(system.term_kinds(), TermKind::nonbonded_pair) > 0;
}

std::vector<PerturbedTerm> perturbed_terms(const System& system, const Settings& settings) {
    const std::vector<double> grid_charges = settings.van_der_waals.pme
                                                 ? dispersion_charges(system.lennard_jones)
                                                 : std::vector<double>(system.lennard_jones.types);
    std::vector<std::vector<PerturbedTerm>> by_type;
    for (const MoleculeType& molecule : system.molecule_types) {
        append_listed(by_type.emplace_back(), molecule.terms, system);
        append_exclusions(by_type.back(), molecule, grid_charges);
    }
    std::vector<PerturbedTerm> all;
    system.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        for (PerturbedTerm term : by_type[&type - system.molecule_types.data()]) {
            for (int& atom : term.atoms) atom += first_atom;
            all.push_back(std::move(term));
        }
    });
    append_listed(all, system.intermolecular_terms, system);

    const System in_b = with_state_b(system);
    append_restraints(all, system, in_b, settings);
    all.push_back(volume_term(system, in_b, settings));
    std::ranges::stable_sort(
        all, {}, [](const PerturbedTerm& term) { return std::tuple(term.form, term.kind); });
    return all;
}

std::vector<int> perturbed_atoms(const System& system) {
    std::vector<int> atoms;
    system.for_each_atom([&](const Atom& atom, int index) {
        if (atom.in_state_b) atoms.push_back(index);
    });
    return atoms;
}

System with_state_b(const System& system) {
    System copy = system;
    const auto take_state_b = [](std::vector<Term>& terms) {
        for (Term& term : terms) term.parameters = term.in_state_b.value_or(term.parameters);
    };
    for (MoleculeType& molecule : copy.molecule_types) {
        for (Atom& atom : molecule.atoms) {
            const AtomState in_b = atom.state_b();
            atom.charge = in_b.charge;
            atom.type = in_b.type;
        }
        take_state_b(molecule.terms);
    }
    take_state_b(copy.intermolecular_terms);
    if (!system.restraint_positions_b.empty()) {
        copy.restraint_positions = system.restraint_positions_b;
        copy.restraint_box = system.restraint_box_b;
        copy.restraint_centres = system.restraint_centres_b;
    }
    return copy;
}

}  // namespace tessera
