#pragma once

#include <memory>
#include <vector>

#include "alchemy/records.h"
#include "search/pair_list.h"

namespace tessera::alchemy {

/// The entries of a rank's outer pair lists that make pairs with a perturbed atom. So it holds for
/// as long as they do, and misses no pair that they have.
class PerturbedPairList {
public:
    using Lists = std::vector<const search::PairList*>;

    PerturbedPairList(const domain::Domain& domain, const System& system);

    /// Before any plan is recorded, and again when a list has grown.
    void make_room_for(Lists lists);

    /// After the searches of those lists. Too many entries halt the device as an overflow of their
    /// rows does.
    void add_selection(gpu::Plan& plan) const;

    int room() const { return room_; }
    const gpu::Buffer<PerturbedEntry>& entries() const { return entries_; }
    const gpu::Buffer<int>& count() const { return count_; }
    const gpu::Buffer<AtomStates>& atom_states() const { return atom_states_; }  // by template atom

private:
    const domain::Domain& domain_;
    std::int64_t perturbed_atoms_;
    Lists lists_;
    int room_ = 0;
    gpu::Buffer<AtomStates> atom_states_;
    gpu::Buffer<PerturbedEntry> entries_;
    gpu::Buffer<int> count_;
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::alchemy
