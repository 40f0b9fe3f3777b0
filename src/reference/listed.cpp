#include "reference/listed.h"

#include "kernels/host_dialect.h"
#include "model/corrections.h"
#include "support/arithmetic.h"

#include "kernels/formulas/distance_restraint.h"
#include "kernels/formulas/external.h"
#include "kernels/formulas/terms.h"

namespace tessera::reference {

static_assert(MAX_LINKS + 1 == max_term_atoms);

struct ListedTerms::Value {
    TermKind kind{};
    std::array<int, max_term_atoms> atoms{};
    std::array<Vec3, max_term_atoms> forces{};
    double energy = 0;
    double coulomb_energy = 0;  // of a pair
    Matrix3 virial{};
    bool is_beyond_table = false;
};

ListedTerms::ListedTerms(const System& system, const Settings& settings)
    : system_(system),
      kinds_(system.term_kinds()),
      intermolecular_(prepare_chain_terms(system.intermolecular_terms, system, settings)),
      restraints_(prepare_restraints(system, settings)),
      distance_restraints_(prepare_distance_restraints(system)),
      splines_(prepare_splines(system)) {
    for (const MoleculeType& type : system.molecule_types) {
        by_molecule_type_.push_back(prepare_chain_terms(type.terms, system, settings));
    }
}

ListedTerms::Value ListedTerms::evaluate(const PreparedTerm& term, int first_atom,
                                         const State& state) const {
    Value value{term.kind};
    const int links = shape_of(term.kind).atoms - 1;
    for (int k = 0; k <= links; ++k) value.atoms[k] = first_atom + term.atoms[k];

    std::array<Vec3, MAX_LINKS> link{}, gradient{};
    for (int k = 0; k < links; ++k) {
        link[k] = state.box.nearest_image(state.positions[value.atoms[k + 1]] -
                                          state.positions[value.atoms[k]]);
    }
    value.energy =
        chain_term(nullptr, static_cast<int>(term.kind), term.coefficients.data(),
                   size_of(term.coefficients), splines_.data(), link.data(), gradient.data());
    value.is_beyond_table = leaves_its_table(nullptr, static_cast<int>(term.kind),
                                             term.coefficients.data(), link.data());
    if (term.kind == TermKind::pair) {
        value.coulomb_energy = listed_coulomb_energy(term.coefficients[2], link[0]);
    }
    for (int k = 0; k < links; ++k) {
        value.forces[k] += gradient[k];
        value.forces[k + 1] -= gradient[k];
        value.virial += outer(0.5 * link[k], gradient[k]);
    }
    return value;
}

ListedTerms::Value ListedTerms::evaluate(const Restraint& restraint, const State& state) {
    Value value{restraint.term.kind, restraint.term.atoms};
    const Vec3 reference = state.box.cartesian(restraint.fraction) + restraint.fixed_offset;
    const Vec3 displacement = state.box.nearest_image(state.positions[value.atoms[0]] - reference);
    const std::vector<double>& c = restraint.term.coefficients;
    Vec3 gradient;
    value.energy =
        value.kind == TermKind::position_restraint
            ? position_restraint({c[0], c[1], c[2]}, displacement, &gradient)
            : flat_bottomed_restraint({c[0], c[1], c[2]}, c[3], c[4], displacement, &gradient);
    value.forces[0] = -gradient;
    const Vec3 diagonal = restraint_virial(displacement, restraint.fixed_offset, gradient);
    for (int axis = 0; axis < 3; ++axis) value.virial[axis][axis] = diagonal[axis];
    return value;
}

std::vector<ListedTerms::Value> ListedTerms::evaluate(const DistanceRestraint& restraint,
                                                      const State& state) {
    std::vector<Vec3> links;
    double sum_of_powers = 0;
    for (const auto [first, second] : restraint.pairs) {
        links.push_back(state.box.nearest_image(state.positions[second] - state.positions[first]));
        sum_of_powers += inverse_sixth_power(links.back());
    }
    const int pairs = size_of(links);
    const RestrainedDistance whole =
        restrain_distance({restraint.low, restraint.high, restraint.linear_from, restraint.k},
                          sum_of_powers, restraint.is_conservative ? 1 : pairs);
    std::vector<Value> values;
    for (int k = 0; k < pairs; ++k) {
        const Vec3 gradient = restrained_pair_gradient(whole, restraint.is_conservative, links[k]);
        values.push_back({.kind = TermKind::distance_restraint,
                          .atoms = {restraint.pairs[k][0], restraint.pairs[k][1]},
                          .forces = {gradient, -gradient},
                          .energy = whole.energy / pairs,
                          .virial = outer(0.5 * links[k], gradient)});
    }
    return values;
}

template <class Visit>
void ListedTerms::evaluate_all(const State& state, Visit visit) const {
    system_.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        for (const PreparedTerm& term : by_molecule_type_[&type - system_.molecule_types.data()]) {
            visit(evaluate(term, first_atom, state));
        }
    });
    for (const PreparedTerm& term : intermolecular_) visit(evaluate(term, 0, state));
    for (const Restraint& restraint : restraints_) visit(evaluate(restraint, state));
    for (const DistanceRestraint& restraint : distance_restraints_) {
        for (const Value& value : evaluate(restraint, state)) visit(value);
    }
}

std::vector<EnergyTerm> ListedTerms::energy_terms() const {
    std::vector<EnergyTerm> terms;
    for (const TermKind kind : kinds_) {
        terms.push_back(shape_of(kind).energy);
        if (kind == TermKind::pair) terms.push_back(energy_term::coulomb_14);
    }
    return terms;
}

void ListedTerms::add_to(Evaluation& result, const State& state) {
    Potential& potential = result.potential;
    const AtomGroups& groups = system_.energy_groups;
    std::array<double, term_kind_count> energies{};
    double coulomb_energy = 0;
    evaluate_all(state, [&](const Value& value) {
        const TermShape shape = shape_of(value.kind);
        for (int k = 0; k < shape.atoms; ++k) result.forces[value.atoms[k]] += value.forces[k];
        potential.virial += value.virial;
        energies[static_cast<int>(value.kind)] += value.energy;
        coulomb_energy += value.coulomb_energy;
        if (value.is_beyond_table) result.obstacle = describe_bond_beyond_table(value.atoms[0]);
        if (value.kind != TermKind::pair || potential.group_pairs.empty()) return;

        GroupPairEnergies& pair = potential.group_pairs[group_pair_index(
            groups[value.atoms[0]], groups[value.atoms[1]], groups.count())];
        pair.lj_14 += value.energy;
        pair.coulomb_14 += value.coulomb_energy;
    });
    for (const TermKind kind : kinds_) {
        potential.energies[shape_of(kind).energy] += energies[static_cast<int>(kind)];
        if (kind == TermKind::pair) potential.energies[energy_term::coulomb_14] += coulomb_energy;
    }
}

void ListedTerms::find_stronger(StrongestForce& strongest, int atom, const State& state) const {
    evaluate_all(state, [&](const Value& value) {
        const TermShape shape = shape_of(value.kind);
        for (int k = 0; k < shape.atoms; ++k) {
            if (value.atoms[k] != atom || !strongest.yields_to(length(value.forces[k]))) continue;
            const bool coulomb = std::abs(value.coulomb_energy) > 12 * std::abs(value.energy);
            strongest = {coulomb ? energy_term::coulomb_14 : shape.energy,
                         {value.atoms.begin(), value.atoms.begin() + shape.atoms},
                         length(value.forces[k])};
        }
    });
}

}  // namespace tessera::reference
