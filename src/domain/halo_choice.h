#pragma once

#include <memory>
#include <vector>

#include "domain/bonded_reach.h"
#include "domain/domain.h"
#include "domain/rank_halo.h"
#include "domain/zones.h"

namespace tessera::domain {

/// Fills the halo at a search, in two rounds: first the atoms within the pair-list radius, then, by
/// global index, the bonded partners that are still missing.
///
/// Every call but add_drop() is collective. Each round first counts its atoms, so that the caller
/// can check the halo's capacity.
class HaloChoice {
public:
    /// The last `link_slots` halo slots are kept for the bonded partners.
    HaloChoice(const Domain& domain, const BondedReach& links, int link_slots);

    const std::shared_ptr<RankHalo>& halo() const { return halo_; }

    void add_drop(gpu::Plan& plan) const;

    int count_near_atoms(const Decomposition& decomposition, double radius);

    /// Imports into the first halo slots, unordered. add_adopt() finds them after the sort.
    void add_import_near_atoms(gpu::Plan& plan);
    void add_adopt(gpu::Plan& plan, const gpu::Buffer<int>& destinations) const;

    int count_linked_atoms();
    void import_linked_atoms();

private:
    std::vector<Extent> gather_extents() const;
    void add_select(gpu::Plan& plan, bool fill) const;
    void add_send_records(gpu::Plan& plan, const mpi::Parcels& outgoing,
                          const mpi::Parcels& incoming, int first_export, int first_slot);

    /// The requested atoms that this rank owns. `counts` gets their number by requesting rank.
    std::vector<Export> answer_requests(std::vector<int>& counts);
    void add_register(gpu::Plan& plan, int first_import, int count) const;

    const Domain& domain_;
    int link_slots_;
    bool has_links_;
    std::shared_ptr<gpu::Program> program_;
    std::shared_ptr<RankHalo> halo_;
    mpi::ParcelPost post_;
    gpu::Buffer<int> link_starts_, link_offsets_;
    gpu::Buffer<int2> extra_links_;
    gpu::Buffer<int> extent_, counts_, requests_, all_requests_;
    gpu::Buffer<Zone> zones_;

    // State of the current search.
    int zone_count_ = 0, periodic_axes_ = 0, requested_ = 0;
    float radius_ = 0;
};

}  // namespace tessera::domain
