#pragma once

#include <memory>

#include "search/cell_sort.h"
#include "search/list_schedule.h"
#include "search/pair_topology.h"

namespace tessera::search {

/// That share a row in the pair kernel.
inline constexpr int most_teams_per_row = 8;

/// The capacity of each row of a pair list.
struct RowCapacity {
    int entries = 0;
    int masks = 0;
};

/// A capacity that suffices for most rows at this density.
RowCapacity expected_capacity(double density, double radius);

/// A dual pair list: for each owned cluster, its neighbours in one sorted range of slots. A search
/// fills the outer list; pruning copies the nearer entries to the inner list, which forces use.
class PairList {
public:
    PairList(const domain::Domain& domain, const PairTopology& topology, const CellSort& owned,
             const CellSort& partners, const ListSchedule& schedule, RowCapacity capacity,
             const Tuning& tuning = {});

    /// A row that does not fit halts the device with HALT_LIST_OVERFLOW.
    void add_search(gpu::Plan& plan) const;
    void add_prune(gpu::Plan& plan) const;

    /// The range of clusters outside which all rows are empty.
    struct Clusters {
        int first = 0, end = 0;
    };
    Clusters busy_clusters() const { return busy_; }

    /// Fits busy_clusters() to the non-empty rows, which are few in a halo's list. Once called, it
    /// must be called after every search.
    void narrow();

    /// Enlarges the rows after an overflow. Invalidates the lists and the recorded plans.
    void grow(const Status& status);

    /// Plans from before are void.
    void set_schedule(const ListSchedule& schedule) { schedule_ = schedule; }

    bool is_of_halo() const { return !partners_.sorts_owned_atoms(); }
    int clusters() const { return domain_.atoms.owned_slots / CLUSTER_SIZE; }
    std::size_t work_items() const;  // a team for each cluster
    RowCapacity capacity() const { return capacity_; }
    const gpu::Buffer<uint>& entries() const { return inner_; }
    const gpu::Buffer<uint>& masks() const { return masks_; }
    const gpu::Buffer<RowSizes>& sizes() const { return inner_sizes_; }
    const gpu::Buffer<uint>& outer_entries() const { return outer_; }
    const gpu::Buffer<RowSizes>& outer_sizes() const { return outer_sizes_; }

private:
    void allocate();

    const domain::Domain& domain_;
    const PairTopology& topology_;
    const CellSort& owned_;
    const CellSort& partners_;
    ListSchedule schedule_;
    RowCapacity capacity_;
    std::shared_ptr<gpu::Program> prune_;
    gpu::Buffer<uint> outer_, inner_, masks_;
    gpu::Buffer<RowSizes> outer_sizes_, inner_sizes_;
    gpu::Buffer<int2> reach_of_rows_;  // non-empty rows' reach from the end and start
    Clusters busy_;
    bool is_narrowed_ = false;
};

}  // namespace tessera::search
