#include "mesh/mesh.h"

#include "support/errors.h"
#include "support/format.h"

namespace tessera::mesh {

Mesh::Mesh(domain::Domain& domain, const System& system, const Settings& settings,
           int dedicated_ranks) {
    const int ranks = domain.ranks.size();
    if (dedicated_ranks < 0 || dedicated_ranks >= ranks) {
        throw InputError(
            format("--pme-ranks {} must be from 0 to {}, to leave a rank for the atoms",
                   dedicated_ranks, ranks - 1));
    }
    std::vector<GridSource> grid_sources = grid_sources_of(system, settings);
    for (GridSource& source : grid_sources) {
        source.energy_sum = domain.potential_sums.allocate_energy(
            source.is_dispersion ? energy_term::lj_reciprocal : energy_term::coulomb_reciprocal);
    }
    if (dedicated_ranks == 1 && !grid_sources.empty()) {
        pipelines_.push_back(make_mesh_rank_pipeline(domain, grid_sources));
        return;
    }
    const int transforming = dedicated_ranks > 0 ? dedicated_ranks : ranks;
    for (const GridSource& grid_source : grid_sources) {
        const Shapes shapes = choose_shapes(grid_source, domain.device.capabilities());
        pipelines_.push_back(ranks == 1
                                 ? make_whole_pipeline(domain, grid_source, shapes)
                                 : make_slab_pipeline(domain, grid_source, shapes, transforming));
    }
}

void Mesh::add_after_sort(gpu::Plan& plan) const {
    for (const auto& pipeline : pipelines_) pipeline->add_after_sort(plan);
}

void Mesh::add_start(gpu::Plan& plan, const StepWorkload&, int) const {
    for (const auto& pipeline : pipelines_) pipeline->add_start(plan);
}

void Mesh::add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    for (const auto& pipeline : pipelines_) pipeline->add_finish(plan, workload, step_offset);
}

int Mesh::message_rounds() const {
    int total = 0;
    for (const auto& pipeline : pipelines_) total += pipeline->rounds();
    return total;
}

Traffic Mesh::traffic() const {
    Traffic total;
    for (const auto& pipeline : pipelines_) {
        total.bytes += pipeline->traffic().bytes;
        total.messages += pipeline->traffic().messages;
    }
    return total;
}

}  // namespace tessera::mesh
