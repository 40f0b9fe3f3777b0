#pragma once

#include "model/pull_code.h"
#include "reference/force.h"

namespace tessera::reference {

class Pull : public Force {
public:
    Pull(const System& system, const Settings& settings)
        : code_(system, settings),
          has_potentials_(settings.pull.has_potentials()),
          states_(settings.free_energy.states) {}

    std::vector<EnergyTerm> energy_terms() const override {
        if (!has_potentials_) return {};
        return {energy_term::pull};
    }

    void add_to(Evaluation& result, const State& state) override {
        PullCode::Result pulled = code_.evaluate(state, result.forces);
        if (has_potentials_) result.potential.energies[energy_term::pull] += pulled.energy;
        if (pulled.slope != 0)
            result.potential.by_lambda.add_linear(LambdaPart::restraint, pulled.slope, states_);
        result.potential.virial += pulled.virial;
        result.potential.pull = std::move(pulled.readings);
        pulled.next.save(result.next_states);
        if (pulled.fault != PULL_IS_SOUND)
            result.obstacle = describe_pull_fault(pulled.faulty_coordinate, pulled.fault);
    }

    void find_stronger(StrongestForce& strongest, int atom, const State& state) const override {
        std::vector<Vec3> forces(state.positions.size());
        code_.evaluate(state, forces);
        if (const double force = length(forces[atom]); strongest.yields_to(force))
            strongest = {energy_term::pull, {atom}, force};
    }

private:
    PullCode code_;
    bool has_potentials_;
    std::vector<Lambdas> states_;
};

}  // namespace tessera::reference
