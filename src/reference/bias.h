#pragma once

#include "model/bias.h"
#include "model/corrections.h"
#include "reference/force.h"
#include "support/arithmetic.h"

namespace tessera::reference {

/// It must be the last of the forces.
class BiasForce : public Force {
public:
    BiasForce(const System& system, const Settings& settings, std::shared_ptr<Bias> bias)
        : corrections_(system, settings), bias_(std::move(bias)) {}

    std::vector<EnergyTerm> energy_terms() const override { return {bias_energy_term}; }

    void add_to(Evaluation& result, const State& state) override {
        bias_->note_new_positions();
        if (!bias_->has_seen(state.step)) show(result.potential, state);
        const Bias::Response& response = bias_->response();
        for (Vec3& force : result.forces) force *= response.scale;
        for (int index = 0; index < size_of(response.atoms); ++index)
            result.forces[response.atoms[index]] += response.forces[index];
        result.potential.energies[bias_energy_term] += response.energy;
        result.potential.virial += response.virial;
    }

private:
    void show(Potential unbiased, const State& state) {
        const Bias::Request& request = bias_->request(state.step);
        std::vector<Vec3> positions;
        for (const int atom : request.atoms) positions.push_back(state.positions[atom]);
        corrections_.add_to(unbiased, state.box);
        bias_->see(state.box, positions, request.needs_potential ? &unbiased : nullptr);
    }

    Corrections corrections_;
    std::shared_ptr<Bias> bias_;
};

}  // namespace tessera::reference
