#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "domain/domain.h"
#include "mesh/grid_source.h"
#include "mesh/shapes.h"
#include "mpi/transport.h"

namespace tessera::mesh {

using mpi::Traffic;

/// What another kernel needs to work on a single rank's grid.
struct WholeGrid {
    gpu::Constants constants;      // for kernels/mesh/stencil.h
    gpu::Buffer<float> strengths;  // by template atom; those of perturbed atoms may be changed
    gpu::Buffer<float> potential;  // from the mesh's finish to its next start
};

/// Takes strengths from the atoms to the grid and back to their forces.
class Pipeline {
public:
    virtual ~Pipeline() = default;

    virtual void add_after_sort(gpu::Plan& plan) = 0;
    virtual void add_start(gpu::Plan& plan) const = 0;
    virtual void add_finish(gpu::Plan& plan, const StepWorkload& workload,
                            int step_offset) const = 0;

    /// As Force::message_rounds().
    virtual int rounds() const = 0;
    virtual Traffic traffic() const = 0;
    virtual std::optional<WholeGrid> whole_grid() const { return {}; }
};

/// For a single rank.
std::unique_ptr<Pipeline> make_whole_pipeline(const domain::Domain& domain,
                                              const GridSource& grid_source, const Shapes& shapes);

/// For several ranks, of which the last `transforming_ranks` share the transform.
std::unique_ptr<Pipeline> make_slab_pipeline(const domain::Domain& domain,
                                             const GridSource& grid_source, const Shapes& shapes,
                                             int transforming_ranks);

/// For several ranks, each of which transforms the whole grid.
std::unique_ptr<Pipeline> make_replicated_pipeline(const domain::Domain& domain,
                                                   const GridSource& grid_source,
                                                   const Shapes& shapes);

/// For several ranks, of which the last spreads, transforms and gathers for all.
std::unique_ptr<Pipeline> make_mesh_rank_pipeline(const domain::Domain& domain,
                                                  const std::vector<GridSource>& grid_sources);

}  // namespace tessera::mesh
