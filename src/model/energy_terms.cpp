#include "model/energy_terms.h"

#include <algorithm>

namespace tessera {
namespace {

std::vector<EnergyTerm> order_of_gromacs() {
    using namespace energy_term;
    std::vector<EnergyTerm> order = {
#define TERM_KIND(kind, atoms, parameters, energy) energy,
#include "kernels/formulas/term_kinds.h"
#undef TERM_KIND
    };
    order.insert(std::ranges::find(order, "LJ-14") + 1,
                 {coulomb_14, lj_short_range, dispersion_correction, coulomb_short_range,
                  coulomb_reciprocal, lj_reciprocal});
    order.push_back(pull);
    return order;
}

}  // namespace

double Energies::operator[](EnergyTerm term) const {
    const auto found = values.find(term);
    return found == values.end() ? 0 : found->second;
}

std::vector<std::string> Energies::terms() const {
    static const std::vector<EnergyTerm> order = order_of_gromacs();
    std::vector<std::string> names;
    for (const auto& [name, value] : values) names.push_back(name);
    std::ranges::stable_sort(names, {},
                             [](EnergyTerm term) { return std::ranges::find(order, term); });
    return names;
}

double Energies::potential() const {
    double total = 0;
    for (const auto& [name, value] : values) total += value;
    return total;
}

}  // namespace tessera
