#include "reference/perturbed.h"

#include <set>
#include <utility>

#include "kernels/host_dialect.h"
#include "model/corrections.h"
#include "model/nonbonded.h"
#include "model/perturbed_terms.h"
#include "model/prepared_terms.h"
#include "reference/cell_list.h"
#include "support/arithmetic.h"

#include "kernels/formulas/perturbed_term.h"

namespace tessera::reference {
namespace {

using Links = std::array<Vec3, MAX_LINKS>;

/// One pair or term at the present positions.
struct Interaction {
    const PerturbedTerm& term;  // for a pair within the cut-off, only its names and atoms
    Links links;
    std::function<TermOutcome(const Lambdas&)> at;
};

Vec3 force_on(int member, const TermOutcome& outcome) {
    return outcome.gradient[member] - (member > 0 ? outcome.gradient[member - 1] : Vec3{});
}

class PerturbedForce : public Force {
public:
    PerturbedForce(const System& system, const Settings& settings)
        : system_(system),
          free_energy_(free_energy_of(settings)),
          cutoff_(settings.longest_cutoff()),
          physics_(pair_physics(settings)),
          listed_physics_(listed_pair_physics(settings)),
          splines_(prepare_splines(system)),
          grid_charges_(dispersion_charges(system.lennard_jones)),
          terms_(perturbed_terms(system, settings)) {
        system.for_each_molecule([&](const MoleculeType& type, int first) {
            for (const Atom& atom : type.atoms) atoms_.push_back(&atom);
            for (int atom = 0; atom < size_of(type.exclusions); ++atom) {
                if (!type.atoms[atom].in_state_b) continue;
                for (const int other : type.exclusions[atom])
                    excluded_.insert(
                        {first + std::min(atom, other), first + std::max(atom, other)});
            }
        });
    }

    std::vector<EnergyTerm> energy_terms() const override {
        std::set<EnergyTerm> names;
        for (const PerturbedTerm& term : terms_) names.insert({term.own_term, term.coulomb_term});
        names.erase("");
        return {names.begin(), names.end()};
    }

    void declare(Parameters& parameters) override {
        declare_lambda(parameters, free_energy_, [](const FreeEnergySettings&) {});
    }

    void add_to(Evaluation& result, const State& state) override {
        const Lambdas& lambdas = result.potential.by_lambda.lambdas;
        for_each_interaction(state, lambdas, [&](const Interaction& interaction) {
            const PerturbedTerm& term = interaction.term;
            const TermOutcome now = interaction.at(lambdas);
            for (int k = 0; k < size_of(term.atoms); ++k) {
                result.forces[term.atoms[k]] += force_on(k, now);
                if (k > 0)
                    result.potential.virial +=
                        outer(0.5 * interaction.links[k - 1], now.gradient[k - 1]);
            }
            for (int axis = 0; axis < 3; ++axis)
                result.potential.virial[axis][axis] += now.virial_diagonal[axis];
            add_energies(result.potential, interaction, now);
            if (term.form == FORM_CHAIN &&
                leaves_its_table(nullptr, static_cast<int>(term.kind), term.a.data(),
                                 interaction.links.data()))
                result.obstacle = describe_bond_beyond_table(term.atoms[0]);
        });
    }

    void find_stronger(StrongestForce& strongest, int atom, const State& state) const override {
        const Lambdas lambdas =
            lambdas_at(with_parameters(free_energy_, state.parameters), state.step);
        for_each_interaction(state, lambdas, [&](const Interaction& interaction) {
            const PerturbedTerm& term = interaction.term;
            const auto member = std::ranges::find(term.atoms, atom);
            if (member == term.atoms.end()) return;
            const TermOutcome now = interaction.at(lambdas);
            const double force =
                length(force_on(static_cast<int>(member - term.atoms.begin()), now));
            const bool is_coulomb = std::abs(now.coulomb.energy) > 12 * std::abs(now.own.energy);
            if (force != 0 && strongest.yields_to(force))
                strongest = {is_coulomb ? term.coulomb_term : term.own_term, term.atoms, force};
        });
    }

private:
    using Visit = std::function<void(const Interaction&)>;

    void add_energies(Potential& potential, const Interaction& interaction,
                      const TermOutcome& now) const {
        const PerturbedTerm& term = interaction.term;
        if (!term.own_term.empty()) potential.energies[term.own_term] += now.own.energy;
        if (!term.coulomb_term.empty()) potential.energies[term.coulomb_term] += now.coulomb.energy;
        LambdaDependence& by_lambda = potential.by_lambda;
        by_lambda.slopes[term.part] += now.own.slope;
        by_lambda.slopes[LambdaPart::coulomb] += now.coulomb.slope;
        for (int index = 0; index < size_of(by_lambda.foreign); ++index) {
            const TermOutcome there = interaction.at(free_energy_.states[index]);
            by_lambda.foreign[index] +=
                (there.own.energy - now.own.energy) + (there.coulomb.energy - now.coulomb.energy);
        }
        if (potential.group_pairs.empty() || !term.is_group_pair()) return;

        const AtomGroups& groups = system_.energy_groups;
        GroupPairEnergies& pair = potential.group_pairs[group_pair_index(
            groups[term.atoms.front()], groups[term.atoms.back()], groups.count())];
        const bool is_listed = term.form == FORM_SOFT_PAIR;
        (is_listed ? pair.lj_14 : pair.lj_short_range) += now.own.energy;
        (is_listed ? pair.coulomb_14 : pair.coulomb_short_range) += now.coulomb.energy;
    }

    static Links links_of(const PerturbedTerm& term, const State& state, const Lambdas& lambdas) {
        const Box& box = state.box;
        Links links{};
        for (int k = 1; k < size_of(term.atoms); ++k) {
            links[k - 1] = box.nearest_image(state.positions[term.atoms[k]] -
                                             state.positions[term.atoms[k - 1]]);
        }
        if (term.form != FORM_RESTRAINT) return links;
        const Vec3 in_a = restraint_reference(term.a.data(), box.a, box.b, box.c);
        links[1] = restraint_reference(term.b.data(), box.a, box.b, box.c) - in_a;
        const Vec3 moved = lambdas[term.part] * links[1];
        links[0] = box.nearest_image(state.positions[term.atoms[0]] - in_a - moved) + moved;
        return links;
    }

    void for_each_interaction(const State& state, const Lambdas& now, const Visit& visit) const {
        const TermSetting setting = {&physics_, &listed_physics_, nullptr, splines_.data(),
                                     1 / state.box.volume()};
        for (const PerturbedTerm& term : terms_) {
            TwoStates states = {term.form, static_cast<int>(term.kind)};
            std::ranges::copy(term.a, states.a);
            std::ranges::copy(term.b, states.b);
            const Links links = links_of(term, state, now);
            visit({term, links, [&](const Lambdas& at) {
                       return perturbed_term(&setting, &states, at[term.part],
                                             at[LambdaPart::coulomb], links.data());
                   }});
        }
        if (std::ranges::none_of(atoms_,
                                 [](const Atom* atom) { return atom->in_state_b.has_value(); }))
            return;
        const CellList cells(state.box, state.positions, cutoff_);
        for (int atom = 0; atom < size_of(atoms_); ++atom) {
            cells.for_each_partner(atom, [&](int other, Vec3 separation) {
                if (atoms_[atom]->in_state_b || atoms_[other]->in_state_b)
                    visit_pair(atom, other, -separation, visit);
            });
        }
    }

    void store_pair_state(real* values, AtomState first, AtomState second) const {
        const LennardJones& lj = system_.lennard_jones(first.type, second.type);
        std::ranges::copy(std::array{6 * lj.c6, 12 * lj.c12, first.charge * second.charge,
                                     grid_charges_[first.type] * grid_charges_[second.type]},
                          values);
    }

    void visit_pair(int atom, int other, Vec3 link, const Visit& visit) const {
        if (excluded_.contains(std::minmax(atom, other))) return;
        TwoStates states{};
        store_pair_state(states.a, atoms_[atom]->state_a(), atoms_[other]->state_a());
        store_pair_state(states.b, atoms_[atom]->state_b(), atoms_[other]->state_b());
        const PerturbedTerm term = {.form = FORM_PLAIN_PAIR,
                                    .atoms = {atom, other},
                                    .own_term = energy_term::lj_short_range,
                                    .coulomb_term = energy_term::coulomb_short_range};
        visit({term, {link}, [&](const Lambdas& at) {
                   TermOutcome outcome{};
                   mixed_pair_term(&physics_, &states, false, at[LambdaPart::van_der_waals],
                                   at[LambdaPart::coulomb], link, &outcome);
                   return outcome;
               }});
    }

    const System& system_;
    FreeEnergySettings free_energy_;
    double cutoff_;
    PairPhysics physics_, listed_physics_;
    std::vector<double> splines_, grid_charges_;
    std::vector<PerturbedTerm> terms_;
    std::vector<const Atom*> atoms_;
    std::set<std::pair<int, int>> excluded_;  // pairs with a perturbed atom, ascending
};

class MixedForce : public Force {
public:
    MixedForce(std::shared_ptr<Force> in_a, std::shared_ptr<Force> in_b, LambdaPart part,
               std::vector<Lambdas> states)
        : in_a_(std::move(in_a)), in_b_(std::move(in_b)), part_(part), states_(std::move(states)) {}

    std::vector<EnergyTerm> energy_terms() const override { return in_a_->energy_terms(); }

    void add_to(Evaluation& result, const State& state) override {
        const double lambda = result.potential.by_lambda.lambdas[part_];
        const double in_a = add_weighted(result, *in_a_, 1 - lambda, state);
        const double in_b = add_weighted(result, *in_b_, lambda, state);
        result.potential.by_lambda.add_linear(part_, in_b - in_a, states_);
    }

private:
    /// Returns the force's whole energy.
    static double add_weighted(Evaluation& result, Force& force, double weight,
                               const State& state) {
        Evaluation alone = {.forces = std::vector<Vec3>(result.forces.size())};
        force.add_to(alone, state);
        for (int atom = 0; atom < size_of(alone.forces); ++atom)
            result.forces[atom] += weight * alone.forces[atom];
        result.potential.virial += weight * alone.potential.virial;
        for (const auto& [term, energy] : alone.potential.energies.values)
            result.potential.energies[term] += weight * energy;
        return alone.potential.energies.potential();
    }

    std::shared_ptr<Force> in_a_, in_b_;
    LambdaPart part_;
    std::vector<Lambdas> states_;
};

}  // namespace

std::shared_ptr<Force> make_perturbed_force(const System& system, const Settings& settings) {
    return std::make_shared<PerturbedForce>(system, settings);
}

std::shared_ptr<Force> mix_forces(std::shared_ptr<Force> in_a, std::shared_ptr<Force> in_b,
                                  LambdaPart part, const FreeEnergySettings& settings) {
    return std::make_shared<MixedForce>(std::move(in_a), std::move(in_b), part, settings.states);
}

}  // namespace tessera::reference
