#pragma once

#include <vector>

#include "model/prepared_terms.h"
#include "model/state.h"
#include "reference/force.h"

namespace tessera::reference {

/// Bonded terms, 1-4 pairs and restraints.
class ListedTerms : public Force {
public:
    ListedTerms(const System& system, const Settings& settings);

    std::vector<EnergyTerm> energy_terms() const override;
    void add_to(Evaluation& result, const State& state) override;
    void find_stronger(StrongestForce& strongest, int atom, const State& state) const override;

private:
    struct Value;

    /// Calls visit(Value) for every term.
    template <class Visit>
    void evaluate_all(const State& state, Visit visit) const;
    Value evaluate(const PreparedTerm& term, int first_atom, const State& state) const;
    static Value evaluate(const Restraint& restraint, const State& state);

    /// A value for each pair.
    static std::vector<Value> evaluate(const DistanceRestraint& restraint, const State& state);

    const System& system_;
    std::vector<TermKind> kinds_;
    std::vector<std::vector<PreparedTerm>> by_molecule_type_;
    std::vector<PreparedTerm> intermolecular_;
    std::vector<Restraint> restraints_;
    std::vector<DistanceRestraint> distance_restraints_;
    std::vector<double> splines_;
};

}  // namespace tessera::reference
