#include "alchemy/perturbed_pair_list.h"

#include <algorithm>
#include <limits>

#include "domain/templates.h"
#include "model/nonbonded.h"
#include "model/perturbed_terms.h"
#include "support/errors.h"

namespace tessera::alchemy {
namespace {

/// A perturbed atom brings its own cluster's row, and an entry in an eighth as many other rows.
constexpr int rows_per_perturbed_atom = 2;

/// Kernels count the members of all entries in an int.
constexpr std::int64_t most_entries = std::numeric_limits<int>::max() / (2 * CLUSTER_SIZE);

std::vector<AtomStates> states_by_template(const System& system) {
    const std::vector<double> grid = dispersion_charges(system.lennard_jones);
    return domain::per_template_atom(system, [&](const MoleculeType& molecule, int index) {
        const Atom& atom = molecule.atoms[index];
        const AtomState a = atom.state_a(), b = atom.state_b();
        return AtomStates{{static_cast<float>(a.charge), static_cast<float>(b.charge)},
                          {static_cast<float>(grid[a.type]), static_cast<float>(grid[b.type])},
                          {a.type, b.type},
                          atom.in_state_b ? 1 : 0};
    });
}

}  // namespace

PerturbedPairList::PerturbedPairList(const domain::Domain& domain, const System& system)
    : domain_(domain),
      perturbed_atoms_(size_of(perturbed_atoms(system))),
      atom_states_(domain.device, states_by_template(system)),
      count_(domain.device, 1),
      program_(perturbed_atoms_ > 0 ? domain.device.compile("alchemy/pair_list.cl", {}) : nullptr) {
}

void PerturbedPairList::make_room_for(Lists lists) {
    lists_ = std::move(lists);
    std::int64_t room = 0;
    for (const search::PairList* list : lists_) {
        const std::int64_t rows =
            std::min<std::int64_t>(list->clusters(), rows_per_perturbed_atom * perturbed_atoms_);
        room += rows * list->capacity().entries;
    }
    if (room > most_entries)
        throw InputError(
            "one rank cannot list the pairs of so many perturbed atoms: use more ranks");
    room_ = static_cast<int>(room);
    entries_ = {};  // free the old list before allocating the new
    entries_ = {domain_.device, static_cast<std::size_t>(std::max(room_, 1))};
}

void PerturbedPairList::add_selection(gpu::Plan& plan) const {
    if (!program_) return;
    plan.clear(gpu::Phase::search, count_.all());
    for (const search::PairList* list : lists_) {
        domain_.launch(plan, gpu::Phase::search, program_->kernel("select_pairs"),
                       list->work_items(),
                       {{"clusters", list->clusters()},
                        {"capacity", list->capacity().entries},
                        {"mask_capacity", list->capacity().masks},
                        {"outer_sizes", list->outer_sizes()},
                        {"outer", list->outer_entries()},
                        {"inner", list->entries()},
                        {"masks", list->masks()},
                        {"atom_states", atom_states_},
                        {"room", room_},
                        {"count", count_},
                        {"selected", entries_}});
    }
}

}  // namespace tessera::alchemy
