#include "mesh/mesh.h"

#include "support/errors.h"
#include "support/format.h"

namespace tessera::mesh {

Mesh::Mesh(const domain::Domain& domain, const System& system, const Settings& settings,
           int dedicated_ranks) {
    const int ranks = domain.ranks.size();
    if (dedicated_ranks < 0 || dedicated_ranks >= ranks) {
        throw InputError(
            format("--pme-ranks {} must be from 0 to {}, to leave a rank for the atoms",
                   dedicated_ranks, ranks - 1));
    }
    const std::vector<GridSource> grid_sources = grid_sources_of(system, settings);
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

void Mesh::add_forces(gpu::Plan& plan, domain::Outputs outputs, int step_offset) const {
    add_start(plan);
    add_finish(plan, outputs, step_offset);
}

void Mesh::add_start(gpu::Plan& plan) const {
    for (const auto& pipeline : pipelines_) pipeline->add_start(plan);
}

void Mesh::add_finish(gpu::Plan& plan, domain::Outputs outputs, int step_offset) const {
    for (const auto& pipeline : pipelines_) pipeline->add_finish(plan, outputs, step_offset);
}

int Mesh::rounds() const {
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
