#include "forces/exclusion_check.h"

#include "model/excluded_pairs.h"
#include "model/update_groups.h"

namespace tessera::forces {

ExclusionCheck::ExclusionCheck(const domain::Domain& domain, const System& system,
                               const Settings& settings)
    : domain_(domain) {
    const std::vector<std::vector<MeshExclusion>> by_type = mesh_exclusions(system, settings);
    domain::PackedRows<ExcludedPartner> rows;
    for (int type = 0; type < size_of(by_type); ++type) {
        const MoleculeType& molecule = system.molecule_types[type];
        const std::vector<int> group = divide_into_update_groups(molecule).group_of_atom;
        std::vector<std::vector<ExcludedPartner>> partners(molecule.atoms.size());
        for (const MeshExclusion& pair : by_type[type]) {
            const auto [first, second] = pair.atoms;
            if (group[first] == group[second]) continue;  // constraints hold them together
            partners[first].push_back({second - first, static_cast<float>(square(pair.cutoff))});
            linked_.push_back({type, {first, second}});
        }
        for (const std::vector<ExcludedPartner>& row : partners) {
            rows.values.insert(rows.values.end(), row.begin(), row.end());
            rows.end_row();
        }
    }
    if (linked_.empty()) return;
    starts_ = {domain.device, rows.starts};
    partners_ = {domain.device, rows.values};
    program_ = domain.device.compile("forces/exclusion_check.cl", {});
}

void ExclusionCheck::add_after_sort(gpu::Plan& plan) const {
    if (!program_) return;
    domain_.launch(plan, gpu::Phase::search, program_->kernel("check_exclusions"),
                   domain_.atoms.owned_slots, {{"starts", starts_}, {"partners", partners_}});
}

}  // namespace tessera::forces
