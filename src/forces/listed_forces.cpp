#include "forces/listed_forces.h"

#include <algorithm>

#include "forces/listed_tables.h"
#include "gpu/shapes.h"

namespace tessera::forces {

namespace {

using gpu::Phase;

/// Allocates the energy terms, and tells the kernel which formulas it needs and where they add up.
gpu::Constants describe_terms(domain::Domain& domain, const System& system,
                              const FusedTermTables& tables) {
    std::vector<int> sum_of_kind(term_kind_count, NO_SUM);
    int coulomb_14_sum = NO_SUM;
    for (const TermKind kind : system.term_kinds()) {
        const TermShape shape = shape_of(kind);
        if (shape.atoms == 1) continue;
        sum_of_kind[static_cast<int>(kind)] = domain.potential_sums.allocate_energy(shape.energy);
        if (kind == TermKind::pair)
            coulomb_14_sum = domain.potential_sums.allocate_energy(energy_term::coulomb_14);
    }
    return gpu::Constants()
        .set("IS_MAIN_KIND", tables.is_main_kind)
        .set("ATTACHED_TERMS", tables.attached)
        .set("ANGLE_KIND", static_cast<int>(tables.attached_kinds.angle))
        .set("BOND_KIND", static_cast<int>(tables.attached_kinds.bond))
        .set("MOST_ATOMS", tables.most_atoms)
        .set("MOST_COEFFICIENTS", tables.most_coefficients)
        .set("ENERGY_GROUPS", system.energy_groups.count())
        .set("TERM_KINDS", term_kind_count)
        .set("SUM_OF_KIND", sum_of_kind)
        .set("COULOMB_14_SUM", coulomb_14_sum);
}

}  // namespace

ListedForces::ListedForces(domain::Domain& domain, const System& system, const Settings& settings)
    : domain_(domain), system_(system) {
    gpu::Device& device = domain.device;
    const FusedTermTables tables(system, settings);
    lists_ = size_of(tables.lists);
    rows_per_list_ = tables.rows_per_list;
    extra_owner_count_ = size_of(tables.extra_owners);
    template_starts_ = make_table(device, tables.templates.starts);
    templates_ = make_table(device, tables.templates.values);
    extra_owners_ = make_table(device, tables.extra_owners);
    coefficient_rows_ = make_table(device, tables.coefficient_rows);
    const std::vector<double> splines = prepare_splines(system);
    splines_ = make_table(device, std::vector<float>(splines.begin(), splines.end()));

    allocate_lists(tables);
    const gpu::Constants terms = describe_terms(domain, system, tables);
    if (lists_ == 0) return;
    list_program_ = device.compile("forces/listed_lists.cl", domain.constants());
    if (!runs_gpu_shapes(device.capabilities())) private_forces_.emplace(domain);
    const char* source = private_forces_ ? "forces/cpu/listed.cl" : "forces/listed.cl";
    program_ = {domain, [&device, source, terms](gpu::Constants constants, const StepWorkload&) {
                    return device.compile(source, constants.include(terms));
                }};
}

std::vector<domain::LinkedAtoms> ListedForces::linked_atoms() const {
    std::vector<domain::LinkedAtoms> linked;
    const auto link = [&](std::optional<int> type, const std::vector<Term>& terms) {
        for (const Term& term : terms) {
            const auto first = term.atoms.begin();
            linked.push_back({type, {first, first + shape_of(term.kind).atoms}});
        }
    };
    for (int type = 0; type < size_of(system_.molecule_types); ++type)
        link(type, system_.molecule_types[type].terms);
    link(std::nullopt, system_.intermolecular_terms);
    return linked;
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

void ListedForces::add_after_sort(gpu::Plan& plan) const {
    if (lists_ == 0) return;
    const std::size_t team_size = domain_.device.capabilities().team_size;
    const auto add_fill = [&](bool only_counts) {
        domain_.launch(plan, Phase::sort, list_program_->kernel("fill_entries"),
                       team_size * lists_ * chunks_,
                       {{"only_counts", only_counts ? 1 : 0},
                        {"lists", lists_},
                        {"chunks", chunks_},
                        {"extra_owner_count", extra_owner_count_},
                        {"rows_per_list", rows_per_list_},
                        {"extra_owners", extra_owners_},
                        {"template_starts", template_starts_},
                        {"templates", templates_},
                        {"list_starts", list_starts_},
                        {"list_sizes", list_sizes_},
                        {"chunk_starts", chunk_starts_},
                        {"layouts", layouts_},
                        {"entry_slots", entry_slots_},
                        {"fifth_slots", fifth_slots_}});
    };
    if (domain_.deterministic) {
        add_fill(true);
        plan.launch(Phase::sort, list_program_->kernel("place_chunks"), team_size * lists_,
                    {{"lists", lists_}, {"chunks", chunks_}, {"chunk_starts", chunk_starts_}});
    } else {
        plan.clear(Phase::sort, list_sizes_.all());
    }
    plan.clear(Phase::sort, layouts_.all());

    add_fill(false);
}

void ListedForces::add_forces(gpu::Plan& plan, const StepWorkload& workload,
                              int step_offset) const {
    if (entries_ == 0) return;
    const std::vector<gpu::Argument> arguments = {{"entries", entries_},
                                                  {"layouts", layouts_},
                                                  {"entry_slots", entry_slots_},
                                                  {"fifth_slots", fifth_slots_},
                                                  {"coefficient_rows", coefficient_rows_},
                                                  {"splines", splines_},
                                                  {"step_offset", step_offset}};
    const auto kernel = program_(workload).kernel("listed_forces");
    if (private_forces_) {
        private_forces_->launch(plan, Phase::bonded, kernel, arguments);
    } else {
        domain_.launch(plan, Phase::bonded, kernel, entries_, arguments);
    }
}

}  // namespace tessera::forces
