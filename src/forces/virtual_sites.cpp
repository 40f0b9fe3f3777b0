#include "forces/virtual_sites.h"

#include <algorithm>

#include "domain/templates.h"

namespace tessera::forces {

VirtualSites::VirtualSites(const domain::Domain& domain, const System& system) : domain_(domain) {
    const std::vector<int> first_atoms = domain::first_template_atoms(system);
    std::vector<SiteTemplate> templates(first_atoms.back());
    std::vector<SiteParent> parents;
    std::vector<bool> in_use(system.molecule_types.size());
    for (const MoleculeBlock& block : system.blocks) {
        if (block.count > 0) in_use[block.type] = true;
    }

    bool only_means = true;
    for (int type = 0; type < size_of(in_use); ++type) {
        if (!in_use[type]) continue;
        const std::span molecule = std::span(templates).subspan(first_atoms[type]);
        for (const VirtualSite& site : system.molecule_types[type].sites) {
            SiteTemplate& record = molecule[site.site];
            record = {1, static_cast<int>(site.kind), size_of(parents), size_of(site.parents)};
            for (int k = 0; k < size_of(site.parents); ++k) {
                const double parameter = k < size_of(site.parameters) ? site.parameters[k] : 0;
                parents.push_back({site.parents[k] - site.site, static_cast<float>(parameter)});
                record.level = std::max(record.level, molecule[site.parents[k]].level + 1);
            }
            levels_ = std::max(levels_, record.level);
            only_means = only_means && site.kind == SiteKind::weighted;
        }
    }
    if (empty()) return;

    templates_ = {domain.device, templates};
    parents_ = {domain.device, parents};
    shapes_ = {domain.device, static_cast<std::size_t>(domain.atoms.owned_slots)};
    near_ = {domain.device, shapes_.size()};
    program_ = domain.device.compile("forces/virtual_sites.cl",
                                     domain.constants().set("ONLY_MEANS", only_means));
}

void VirtualSites::add_after_sort(gpu::Plan& plan) const {
    if (empty()) return;
    domain_.launch(
        plan, gpu::Phase::sort, program_->kernel("find_parents"), domain_.atoms.owned_slots,
        {{"templates", templates_}, {"parents", parents_}, {"shapes", shapes_}, {"near", near_}});
}

void VirtualSites::add_construct(gpu::Plan& plan) const {
    for (int level = 1; level <= levels_; ++level) {
        domain_.halo->add_share_positions(plan);
        domain_.launch(
            plan, gpu::Phase::update, program_->kernel("construct_sites"),
            domain_.atoms.owned_slots,
            {{"level", level}, {"shapes", shapes_}, {"near", near_}, {"parents", parents_}});
    }
}

void VirtualSites::add_spread(gpu::Plan& plan, const StepWorkload& workload) const {
    for (int level = levels_; level >= 1; --level) {
        domain_.launch(plan, gpu::Phase::update, program_->kernel("spread_sites"),
                       domain_.atoms.owned_slots,
                       {{"level", level},
                        {"shapes", shapes_},
                        {"near", near_},
                        {"parents", parents_},
                        {"with_virial", int{workload.virial}}});
        domain_.halo->add_return_forces(plan);
    }
}

}  // namespace tessera::forces
