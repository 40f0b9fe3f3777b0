#include "reference/sites.h"

#include <utility>

#include "kernels/host_dialect.h"
#include "support/arithmetic.h"

#include "kernels/formulas/virtual_sites.h"

namespace tessera::reference {
namespace {

static_assert(SITE_FOUR_FIXED_DISTANCE_NORMAL ==
              static_cast<int>(SiteKind::four_fixed_distance_normal));

/// From the site's first parent to each of the others.
std::vector<Vec3> arms_of(const VirtualSite& site, const Box& box, std::span<const Vec3> molecule) {
    std::vector<Vec3> arms;
    for (int k = 1; k < size_of(site.parents); ++k) {
        arms.push_back(box.nearest_image(molecule[site.parents[k]] - molecule[site.parents[0]]));
    }
    return arms;
}

Vec3 offset_of(const VirtualSite& site, const std::vector<Vec3>& arms) {
    if (site.kind != SiteKind::weighted) {
        return site_offset(static_cast<int>(site.kind), site.parameters.data(), arms.data());
    }
    Vec3 offset;
    for (int k = 0; k < size_of(arms); ++k) offset += site.parameters[k + 1] * arms[k];
    return offset;
}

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

void construct_sites(const System& system, const Box& box, std::span<Vec3> positions) {
    system.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        const std::span<Vec3> molecule = positions.subspan(first_atom);
        for (const VirtualSite& site : type.sites) {
            molecule[site.site] =
                molecule[site.parents[0]] + offset_of(site, arms_of(site, box, molecule));
        }
    });
}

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
