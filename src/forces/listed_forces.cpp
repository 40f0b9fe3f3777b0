#include "forces/listed_forces.h"

#include <algorithm>
#include <cstddef>

#include "forces/listed_tables.h"
#include "model/cmap.h"

namespace tessera::forces {

using gpu::Phase;

ListedForces::ListedForces(const domain::Domain& domain, const System& system,
                           const Settings& settings)
    : domain_(domain) {
    gpu::Device& device = domain.device;
    const FusedTermTables tables(system, settings);
    lists_ = size_of(tables.lists);
    rows_per_list_ = tables.rows_per_list;
    extra_owner_count_ = size_of(tables.extra_owners);
    template_starts_ = make_table(device, tables.templates.starts);
    templates_ = make_table(device, tables.templates.values);
    extra_owners_ = make_table(device, tables.extra_owners);
    coefficient_rows_ = make_table(device, tables.coefficient_rows);
    const std::vector<double> patches = cmap_patches(system.cmaps);
    cmap_patches_ = make_table(device, std::vector<float>(patches.begin(), patches.end()));

    const std::vector<RestraintRecord> restraints = restraint_records(system, settings);
    restraint_count_ = size_of(restraints);
    restraints_ = make_table(device, restraints);
    const std::vector<FieldRecord> field = field_records(settings);
    has_field_ = !field.empty();
    field_ = make_table(device, field);

    allocate_lists(tables);
    constants_ = constants(tables, system.energy_groups.count());
    if (lists_ > 0) list_program_ = device.compile("forces/listed_lists.cl", domain.constants());
    if (domain.device.capabilities().is_gpu &&
        entries_ > 0) {  // where programs compile in the background
        program_for(domain::Outputs::forces);
        program_for(domain::Outputs::energies);
    }
}

void ListedForces::allocate_lists(const FusedTermTables& tables) {
    gpu::Device& device = domain_.device;
    const int owned_slots = domain_.atoms.owned_slots, team_size = device.capabilities().team_size;
    std::vector<int> starts;
    for (const FusedTermTables::List& list : tables.lists) {
        const std::int64_t capacity =
            std::min(list.in_system, list.most_per_atom * owned_slots + list.intermolecular);
        starts.push_back(entries_);
        entries_ += round_up(static_cast<int>(capacity), team_size);
        system_total_ += list.in_system;
    }
    chunks_ = std::max(1, divide_up(owned_slots + extra_owner_count_, team_size));

    const auto at_least_one = [](int size) { return static_cast<std::size_t>(std::max(size, 1)); };
    list_starts_ = make_table(device, starts);
    list_sizes_ = {device, at_least_one(lists_)};
    chunk_starts_ = {device, at_least_one(domain_.deterministic ? lists_ * chunks_ : 0)};
    layouts_ = {device, at_least_one(entries_)};
    entry_slots_ = {device, at_least_one(entries_)};
    fifth_slots_ = {device, at_least_one(tables.most_atoms == 5 ? entries_ : 0)};
}

gpu::Constants ListedForces::constants(const FusedTermTables& tables, int energy_groups) const {
    std::array<int, term_kind_count> energy_of_kind{};
    for (int kind = 0; kind < term_kind_count; ++kind) {
        energy_of_kind[kind] = static_cast<int>(shape_of(static_cast<TermKind>(kind)).energy);
    }
    return domain_.constants()
        .set("MAIN_KINDS", tables.main_kinds)
        .set("ATTACHED_TERMS", tables.attached)
        .set("ANGLE_KIND", static_cast<int>(tables.attached_kinds.angle))
        .set("BOND_KIND", static_cast<int>(tables.attached_kinds.bond))
        .set("MOST_ATOMS", tables.most_atoms)
        .set("MOST_COEFFICIENTS", tables.most_coefficients)
        .set("HAS_RESTRAINTS", restraint_count_ > 0)
        .set("HAS_FIELD", has_field_)
        .set("ENERGY_GROUPS", energy_groups)
        .set("ENERGY_OF_KIND", std::span<const int>(energy_of_kind))
        .set("COULOMB_14_ENERGY", static_cast<int>(EnergyTerm::coulomb_14));
}

void ListedForces::add_after_sort(gpu::Plan& plan) const {
    if (lists_ == 0) return;
    const domain::LocalAtoms& atoms = domain_.atoms;
    const std::size_t team_size = domain_.device.capabilities().team_size;
    const auto add_fill = [&](bool only_counts) {
        plan.launch(Phase::sort, list_program_->kernel("fill_entries"),
                    team_size * lists_ * chunks_,
                    {{"only_counts", only_counts ? 1 : 0},
                     {"lists", lists_},
                     {"chunks", chunks_},
                     {"owned_slots", atoms.owned_slots},
                     {"extra_owner_count", extra_owner_count_},
                     {"rows_per_list", rows_per_list_},
                     {"atom_info", atoms.atom_info},
                     {"slot_of_atom", atoms.slot_of_atom},
                     {"extra_owners", extra_owners_},
                     {"template_starts", template_starts_},
                     {"templates", templates_},
                     {"list_starts", list_starts_},
                     {"list_sizes", list_sizes_},
                     {"chunk_starts", chunk_starts_},
                     {"layouts", layouts_},
                     {"entry_slots", entry_slots_},
                     {"fifth_slots", fifth_slots_},
                     {"status", domain_.status}});
    };
    if (domain_.deterministic) {
        add_fill(true);
        plan.launch(Phase::sort, list_program_->kernel("place_chunks"), team_size * lists_,
                    {{"lists", lists_}, {"chunks", chunks_}, {"chunk_starts", chunk_starts_}});
    } else {
        plan.clear(Phase::sort, list_sizes_.all());
    }
    plan.clear(Phase::sort, layouts_.all());
    plan.clear(Phase::sort, {domain_.status.memory(), offsetof(Status, listed_terms), sizeof(int)});
    add_fill(false);
}

gpu::Program& ListedForces::program_for(domain::Outputs outputs) const {
    std::shared_ptr<gpu::Program>& program = programs_[static_cast<int>(outputs)];
    if (!program) {
        program = domain_.device.compile(
            "forces/listed.cl", gpu::Constants(constants_)
                                    .set("WITH_VIRIAL", outputs >= domain::Outputs::virial)
                                    .set("WITH_ENERGIES", outputs == domain::Outputs::energies));
    }
    return *program;
}

void ListedForces::add_forces(gpu::Plan& plan, domain::Outputs outputs, int step_offset) const {
    const domain::LocalAtoms& atoms = domain_.atoms;
    const int work_items =
        std::max({entries_, restraint_count_, has_field_ ? atoms.owned_slots : 0});
    if (work_items == 0) return;

    plan.launch(Phase::bonded, program_for(outputs).kernel("listed_forces"), work_items,
                {{"entries", entries_},
                 {"layouts", layouts_},
                 {"entry_slots", entry_slots_},
                 {"fifth_slots", fifth_slots_},
                 {"coefficient_rows", coefficient_rows_},
                 {"cmap_patches", cmap_patches_},
                 {"restraint_count", restraint_count_},
                 {"restraints", restraints_},
                 {"field", field_},
                 {"step_offset", step_offset},
                 {"owned_slots", atoms.owned_slots},
                 {"slot_of_atom", atoms.slot_of_atom},
                 {"atom_info", atoms.atom_info},
                 {"positions", atoms.positions},
                 {"box", domain_.box},
                 {"status", domain_.status},
                 {"forces", atoms.forces},
                 {"sums", domain_.potential_sums}});
}

}  // namespace tessera::forces
