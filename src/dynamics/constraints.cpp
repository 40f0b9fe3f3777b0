#include "dynamics/constraints.h"

#include <algorithm>

#include "domain/templates.h"
#include "dynamics/lincs_blocks.h"
#include "dynamics/water_sites.h"
#include "model/update_groups.h"

namespace tessera::dynamics {
namespace {

std::vector<GroupTemplate> group_templates(const MoleculeType& molecule, bool carries_sites) {
    const UpdateGroups division = divide_into_update_groups(molecule);
    std::vector<GroupTemplate> templates(molecule.atoms.size(), {.list = NO_LIST});
    for (const UpdateGroup& group : division.groups) {
        GroupTemplate& led = templates[group.atoms[0]];
        led.lengths = to_float4({group.lengths[0], group.lengths[1], group.lengths[2]});
        const auto [first, second, third] = group.length_changes;
        led.length_changes = to_float4({first, second, third});
        led.list = group.kind == GroupKind::water  ? LIST_OF_WATERS
                   : group.kind == GroupKind::star ? LIST_OF_STARS
                                                   : LIST_OF_LONE_ATOMS;
        for (int member = 1; member < group.size; ++member) {
            led.offset[member - 1] = group.atoms[member] - group.atoms[0];
        }
    }
    for (const Constraint& constraint : division.coupled) {
        for (const int atom : constraint.atoms) templates[atom].list = LIST_OF_COUPLED_ATOMS;
    }
    if (!carries_sites) return templates;
    for (const auto& [oxygen, site, weight] :
         water_sites_of(molecule).value_or(std::vector<WaterSite>{})) {
        templates[oxygen].offset[2] = site - oxygen;
        templates[oxygen].lengths.w = static_cast<float>(weight);
        templates[site].list = NO_LIST;
    }
    return templates;
}

}  // namespace

GroupList::GroupList(const domain::Domain& domain, const System& system, const Driving& driving,
                     const Perturbation& perturbation, bool carries_sites)
    : domain_(domain), driving_(driving), perturbation_(perturbation) {
    std::vector<GroupTemplate> templates;
    for (const MoleculeType& type : system.molecule_types) {
        std::ranges::copy(group_templates(type, carries_sites), std::back_inserter(templates));
    }
    const std::vector<int> first_templates = domain::first_template_atoms(system);
    std::array<int, GROUP_LISTS> totals{};
    for (const MoleculeBlock& block : system.blocks) {
        for (int atom = first_templates[block.type]; atom < first_templates[block.type + 1];
             ++atom) {
            if (templates[atom].list != NO_LIST) totals[templates[atom].list] += block.count;
        }
    }
    if (totals[LIST_OF_LONE_ATOMS] < domain.system_atoms) {
        for (int list = 0; list < GROUP_LISTS; ++list) {
            const int fewest_atoms = list == LIST_OF_WATERS ? 3 : list == LIST_OF_STARS ? 2 : 1;
            const int capacity = std::min(totals[list], domain.atoms.owned_slots / fewest_atoms);
            starts_[list + 1] = starts_[list] + round_up<int>(capacity, LIST_ALIGNMENT);
        }
        program_ = domain.device.compile("dynamics/groups.cl",
                                         driving.constants().include(perturbation.constants()));
    }
    templates_ = {domain.device, templates};
    list_starts_ = {domain.device, std::vector<int>(starts_.begin(), starts_.end())};
    list_ends_ = {domain.device, starts_.size()};
    entries_ = {domain.device, static_cast<std::size_t>(size())};
    lengths_ = {domain.device, entries_.size()};
    length_changes_ = {domain.device, perturbation.changes_lengths() ? entries_.size() : 0};
}

void GroupList::add_after_sort(gpu::Plan& plan) const {
    if (empty()) return;
    // A single rank fills the same entries every time.
    if (domain_.ranks.size() > 1) plan.clear(gpu::Phase::sort, entries_.all());
    plan.copy(gpu::Phase::sort, list_starts_.all(), list_ends_.all());
    domain_.launch(plan, gpu::Phase::sort, program_->kernel("list_groups"),
                   domain_.atoms.owned_slots,
                   {{"templates", templates_},
                    {"list_ends", list_ends_},
                    {"entries", entries_},
                    {"lengths", lengths_},
                    {"length_changes", length_changes_}});
}

void GroupList::add_constrain(gpu::Plan& plan, const ConstraintPass& pass) const {
    if (empty()) return;
    domain_.launch(
        plan, gpu::Phase::update, program_->kernel("constrain_groups"),
        start_of(LIST_OF_LONE_ATOMS),
        {{"entries", entries_},
         {"lengths", lengths_},
         {"length_changes", length_changes_},
         {"rates", pass.rates},
         {"status", pass.status},
         {"time", static_cast<float>(pass.time)},
         {"driving", driving_.parameters()},
         {"lambda_ahead", perturbation_.lambda_after(pass.are_velocities ? pass.time : 0)},
         {"are_velocities", pass.are_velocities ? 1 : 0},
         {"frozen_share", static_cast<float>(pass.frozen_share)},
         {"holds_frozen", pass.holds_frozen ? 1 : 0},
         {"must_hold", pass.must_hold ? 1 : 0},
         {"step_offset", pass.step_offset}});
}

void GroupList::add_measure(gpu::Plan& plan, const gpu::Buffer<float4>& rates, double virial_factor,
                            double time) const {
    const int count = start_of(virial_factor != 0 ? LIST_OF_LONE_ATOMS : LIST_OF_WATERS);
    if (count == 0) return;
    domain_.launch(plan, gpu::Phase::update, program_->kernel("measure_groups"), count,
                   {{"entries", entries_},
                    {"lengths", lengths_},
                    {"length_changes", length_changes_},
                    {"rates", rates},
                    {"virial_factor", static_cast<float>(virial_factor)},
                    {"lambda_ahead", perturbation_.lambda_after(time)},
                    {"deterministic", domain_.deterministic ? 1 : 0}});
}

Lincs::Lincs(const domain::Domain& domain, const System& system, const ConstraintSettings& settings,
             const Driving& driving, const Perturbation& perturbation)
    : domain_(domain),
      driving_(driving),
      perturbation_(perturbation),
      effort_(lincs_effort(system, settings)) {
    // Each LINCS sweep invalidates one more layer at a block's or halo's edge; the check needs one.
    const int halo_depth = settings.lincs_order + 2;
    const LincsBlocks blocks = divide_into_blocks(system, halo_depth);
    if (blocks.members.empty()) return;
    launches_ = domain.ranks.size() > 1 ? divide_up(effort_.sweeps, halo_depth - 1) : 1;
    if (blocks.overlap > 0) {
        launches_ = round_up(divide_up(effort_.sweeps, blocks.overlap - 1), 2);
        spare_ = {domain.device, static_cast<std::size_t>(domain.atoms.slots)};
    }
    domain.halo->expect_other_values();
    members_ = {domain.device, blocks.members};
    links_ = {domain.device, blocks.links};
    length_changes_ = {domain.device, blocks.length_changes};
    kernel_ = domain.device
                  .compile("dynamics/lincs.cl", driving.constants()
                                                    .include(perturbation.constants())
                                                    .set("LINCS_BLOCK", blocks.size)
                                                    .set("LINKS", blocks.links_per_atom))
                  ->kernel("sweep_constraints");
}

void Lincs::add_constrain(gpu::Plan& plan, const ConstraintPass& pass) const {
    gpu::Buffer<float4> from = pass.rates;
    gpu::Buffer<float4> to = spare_.size() > 0 ? spare_ : pass.rates;
    for (int launch = 0; launch < launches_; ++launch) {
        const bool is_last = launch == launches_ - 1;
        const bool checks = pass.must_hold && pass.time != 0 && is_last;
        domain_.halo->add_share(plan, from);
        domain_.launch(
            plan, gpu::Phase::update, kernel_, members_.size(),
            {{"members", members_},
             {"stored_links", links_},
             {"length_changes", length_changes_},
             {"from", from},
             {"to", to},
             {"status", pass.status},
             {"sweeps", (effort_.sweeps + launch) / launches_},
             {"time", static_cast<float>(pass.time)},
             {"tolerance", static_cast<float>(checks ? effort_.tolerance : 0)},
             {"virial_factor", static_cast<float>(pass.virial_factor)},
             {"driving", driving_.parameters()},
             {"lambda_ahead", perturbation_.lambda_after(pass.are_velocities ? pass.time : 0)},
             {"are_velocities", pass.are_velocities ? 1 : 0},
             {"frozen_share", static_cast<float>(pass.frozen_share)},
             {"holds_frozen", is_last && pass.holds_frozen ? 1 : 0},
             {"drifts", pass.drifts && is_last ? 1 : 0},
             {"measures", pass.measures && is_last ? 1 : 0},
             {"step_offset", pass.step_offset}});
        std::swap(from, to);
    }
}

}  // namespace tessera::dynamics
