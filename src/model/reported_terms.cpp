#include "model/reported_terms.h"

namespace tessera {

std::vector<EnergyTerm> reported_terms(const System& system, const Settings& settings) {
    using enum EnergyTerm;
    std::array<bool, energy_term_count> in_use{};
    const auto flag = [&](EnergyTerm term) -> bool& { return in_use[static_cast<int>(term)]; };
    const auto flag_all = [&](const std::vector<Term>& terms) {
        for (const Term& term : terms) flag(shape_of(term.kind).energy) = true;
    };
    for (const MoleculeBlock& block : system.blocks) {
        if (block.count > 0) flag_all(system.molecule_types[block.type].terms);
    }
    flag_all(system.intermolecular_terms);

    flag(coulomb_14) = flag(lj_14);
    flag(lj_short_range) = flag(coulomb_short_range) = true;
    flag(dispersion_correction) =
        settings.van_der_waals.dispersion_correction != DispersionCorrection::none;
    flag(coulomb_reciprocal) = settings.coulomb.method == Electrostatics::pme;
    flag(lj_reciprocal) = settings.van_der_waals.pme;

    std::vector<EnergyTerm> terms;
    for (int term = 0; term < energy_term_count; ++term) {
        if (in_use[term]) terms.push_back(static_cast<EnergyTerm>(term));
    }
    return terms;
}

}  // namespace tessera
