#include "dynamics/water_sites.h"

#include <algorithm>

#include "model/update_groups.h"

namespace tessera::dynamics {

std::optional<std::vector<WaterSite>> water_sites_of(const MoleculeType& molecule) {
    const UpdateGroups division = divide_into_update_groups(molecule);
    std::vector<WaterSite> sites;
    for (const VirtualSite& site : molecule.sites) {
        const int oxygen = site.parents.front();
        const UpdateGroup& group = division.groups[division.group_of_atom[oxygen]];
        const bool belongs = site.kind == SiteKind::weighted && group.kind == GroupKind::water &&
                             std::ranges::equal(site.parents, std::span(group.atoms).first(3)) &&
                             site.parameters[1] == site.parameters[2] &&
                             std::ranges::count(sites, oxygen, &WaterSite::oxygen) == 0;
        if (!belongs) return std::nullopt;
        sites.push_back({oxygen, site.site, site.parameters[1]});
    }
    return sites;
}

bool sites_suit_the_update(const System& system, const Settings& settings) {
    if (settings.integrator == Integrator::velocity_verlet || settings.minimises() ||
        settings.pull.has_constraints() || settings.driving.deforms() ||
        !system.frozen_axes.empty())
        return false;
    bool has_sites = false;
    for (const MoleculeBlock& block : system.blocks) {
        const auto sites = water_sites_of(system.molecule_types[block.type]);
        if (!sites) return false;
        has_sites = has_sites || !sites->empty();
    }
    return has_sites;
}

}  // namespace tessera::dynamics
