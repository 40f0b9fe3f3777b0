#include "model/sites.h"

#include "kernels/host_dialect.h"
#include "support/arithmetic.h"

// After the dialect:
#include "kernels/formulas/virtual_sites.h"

namespace tessera {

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

void construct_sites(const System& system, const Box& box, std::span<Vec3> positions) {
    system.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        const std::span<Vec3> molecule = positions.subspan(first_atom);
        for (const VirtualSite& site : type.sites) {
            molecule[site.site] =
                molecule[site.parents[0]] + offset_of(site, arms_of(site, box, molecule));
        }
    });
}

}  // namespace tessera
