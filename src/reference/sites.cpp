#include "reference/sites.h"

#include <utility>

#include "kernels/host_dialect.h"
#include "model/sites.h"
#include "support/arithmetic.h"

#include "kernels/formulas/virtual_sites.h"

namespace tessera::reference {
namespace {

static_assert(SITE_FOUR_FIXED_DISTANCE_NORMAL ==
              static_cast<int>(SiteKind::four_fixed_distance_normal));

std::vector<Vec3> shares_of(const VirtualSite& site, const std::vector<Vec3>& arms, Vec3 force) {
    std::vector<Vec3> shares(arms.size());
    if (site.kind == SiteKind::weighted) {
        for (int k = 0; k < size_of(arms); ++k) shares[k] = site.parameters[k + 1] * force;
    } else {
        site_shares(static_cast<int>(site.kind), site.parameters.data(), arms.data(), force,
                    shares.data());
    }
    return shares;
}

}  // namespace

void spread_site_forces(const System& system, const State& state, Evaluation& result) {
    system.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        const auto positions = std::span(state.positions).subspan(first_atom);
        const auto forces = std::span(result.forces).subspan(first_atom);
        for (auto site = type.sites.rbegin(); site != type.sites.rend(); ++site) {
            const std::vector<Vec3> arms = arms_of(*site, state.box, positions);
            const Vec3 force = std::exchange(forces[site->site], {});
            const std::vector<Vec3> shares = shares_of(*site, arms, force);
            forces[site->parents[0]] += force;
            result.potential.virial += outer(0.5 * offset_of(*site, arms), force);
            for (int k = 0; k < size_of(arms); ++k) {
                forces[site->parents[0]] -= shares[k];
                forces[site->parents[k + 1]] += shares[k];
                result.potential.virial += outer(-0.5 * arms[k], shares[k]);
            }
        }
    });
}

}  // namespace tessera::reference
