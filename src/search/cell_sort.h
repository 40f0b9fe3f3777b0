#pragma once

#include <memory>
#include <vector>

#include "domain/decomposition.h"
#include "domain/domain.h"
#include "search/layout.h"

namespace tessera::search {

/// A grid whose columns cut atoms of this density into near-cubic clusters.
CellGrid make_cell_grid(const domain::Region& region, const Box& box, double density, int atoms);

/// The most slots that `atoms` atoms may need, with the padding at the end of each column.
int slots_needed(const CellGrid& grid, int atoms);

/// Sorts a range of a domain's slots in space, and wraps their atoms along the periodic axes.
class CellSort {
public:
    CellSort(const domain::Domain& domain, int first_slot, int slots, const CellGrid& grid);

    /// Invalidates the plans recorded so far.
    void set_grid(const CellGrid& grid);

    void add_sort(gpu::Plan& plan) const;

    /// The box, positions and velocities as of the last sort.
    State last_sorted() const;

    bool sorts_owned_atoms() const { return first_slot_ == 0; }
    const CellGrid& shape() const { return shape_; }
    const gpu::Buffer<CellGrid>& grid() const { return grid_; }
    const gpu::Buffer<int>& cell_starts() const { return cell_starts_; }
    const gpu::Buffer<int>& cluster_columns() const { return cluster_columns_; }

    /// The slot to which the last sort took each atom of the range.
    const gpu::Buffer<int>& destinations() const { return destinations_; }

private:
    const domain::Domain& domain_;
    int first_slot_;
    int slots_;
    CellGrid shape_{};
    std::shared_ptr<gpu::Program> program_;

    gpu::Buffer<CellGrid> grid_;
    gpu::Buffer<int> cell_counts_, cell_starts_, column_clusters_, cluster_columns_, destinations_;
    gpu::Buffer<float4> lifted_positions_, lifted_velocities_, lifted_box_;
    gpu::Buffer<AtomInfo> lifted_atom_info_;
    gpu::Buffer<int2> places_, keys_;
};

}  // namespace tessera::search
