#pragma once

#include <vector>

#include "model/settings.h"
#include "model/simulation.h"
#include "model/system.h"

namespace tessera {

/// A term that adds energy / V to the potential and virial / V to each diagonal element of the
/// virial, in a box of volume V.
struct VolumeTerm {
    double energy = 0;
    double virial = 0;
};

/// The parts of the potential that do not depend on the positions. Pair kernels leave them out:
/// they never pair an atom with itself.
struct Corrections {
    Corrections(const System& system, const Settings& settings);

    /// Adds them all, under GROMACS's terms, and to the potential's group pairs if it has any.
    void add_to(Potential& potential, const Box& box) const;

    /// What a barostat needs.
    VolumeTerm volume_terms() const {
        return {dispersion.energy + net_charge.energy, dispersion.virial + net_charge.virial};
    }

    bool corrects_dispersion = false;
    VolumeTerm dispersion;
    VolumeTerm net_charge;
    double dispersion_constant = 0;
    std::vector<GroupPairEnergies> self_energies;  // one for each energy group
};

/// Where a pair of energy groups, in either order, is in Potential::group_pairs.
constexpr int group_pair_index(int first, int second, int groups) {
    const int low = first < second ? first : second, high = first + second - low;
    return low * groups - low * (low + 1) / 2 + high;
}

/// The size of Potential::group_pairs.
constexpr int group_pair_count(int groups) {
    return groups > 1 ? groups * (groups + 1) / 2 : 0;
}

}  // namespace tessera
