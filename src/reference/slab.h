#pragma once

#include "model/prepared_slab.h"
#include "reference/force.h"

namespace tessera::reference {

class Walls : public Force {
public:
    Walls(const System& system, const Settings& settings) : system_(system), slab_(settings.slab) {}

    std::vector<EnergyTerm> energy_terms() const override { return {energy_term::lj_short_range}; }
    void add_to(Evaluation& result, const State& state) override;

private:
    const System& system_;
    SlabSettings slab_;
};

/// ewald-geometry = 3dc. As in GROMACS, it has no virial.
class DipoleCorrection : public Force {
public:
    DipoleCorrection(const System& system, const Settings& settings);

    std::vector<EnergyTerm> energy_terms() const override {
        return {energy_term::coulomb_reciprocal};
    }
    void add_to(Evaluation& result, const State& state) override;

private:
    const System& system_;
    DipoleConstants constants_;
    std::vector<int> leaders_;  // by atom
};

}  // namespace tessera::reference
