#pragma once

#include <memory>

#include "search/cell_sort.h"
#include "search/list_schedule.h"
#include "search/pair_topology.h"

namespace tessera::search {

/// The room in each row of a list.
struct RowCapacity {
    int entries = 0;
    int masks = 0;
};

/// Enough for most rows at this density.
RowCapacity expected_capacity(double density, double radius);

/// For each owned cluster, the atoms of one sorted range that are near it. A search fills the outer
/// list; pruning copies what is near enough to matter soon into the inner one, which forces use.
class PairList {
public:
    PairList(const domain::Domain& domain, const PairTopology& topology, const CellSort& owned,
             const CellSort& partners, const ListSchedule& schedule, RowCapacity capacity,
             const Tuning& tuning = {});

    /// A row that does not fit halts the device with HALT_LIST_OVERFLOW.
    void add_search(gpu::Plan& plan) const;
    void add_prune(gpu::Plan& plan) const;

    /// Outside these clusters, rows are empty.
    struct Clusters {
        int first = 0, end = 0;
    };
    Clusters busy_clusters() const { return busy_; }

    /// Finds them for a halo, which few clusters are near. Once called, it must follow every
    /// search.
    void narrow();

    /// Makes the room that the status asks for. Lists and plans from before are void.
    void grow(const Status& status);

    int clusters() const { return domain_.atoms.owned_slots / CLUSTER_SIZE; }
    std::size_t work_items() const;  // a team for each cluster
    RowCapacity capacity() const { return capacity_; }
    const gpu::Buffer<uint>& entries() const { return inner_; }
    const gpu::Buffer<uint>& masks() const { return masks_; }
    const gpu::Buffer<RowSizes>& sizes() const { return inner_sizes_; }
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
    gpu::Buffer<int2>
        reach_of_rows_;  // how far from the end, and from the start, some have entries
    Clusters busy_;
};

}  // namespace tessera::search
