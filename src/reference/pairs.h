#pragma once

#include <vector>

#include "model/nonbonded.h"
#include "model/state.h"
#include "reference/force.h"

namespace tessera::reference {

class CellList;

/// Lennard-Jones and Coulomb interactions within the cut-offs, between unperturbed atoms.
class Pairs : public Force {
public:
    Pairs(const System& system, const Settings& settings);

    std::vector<EnergyTerm> energy_terms() const override {
        return {energy_term::lj_short_range, energy_term::coulomb_short_range};
    }
    void add_to(Evaluation& result, const State& state) override;
    void find_stronger(StrongestForce& strongest, int atom, const State& state) const override;

private:
    struct Particle {
        double charge;
        int type;
        bool is_perturbed;
        int molecule_start;
        const std::vector<int>* exclusions;  // within the molecule; may be null
    };
    struct Value;

    bool excludes(int atom, int other) const;
    Value evaluate(int atom, int other, double r2) const;
    void add_partners(Evaluation& result, const CellList& cells, int atom) const;

    const System& system_;
    NonbondedConstants constants_;
    std::vector<Particle> particles_;
    std::vector<double> dispersion_charges_;
};

}  // namespace tessera::reference
