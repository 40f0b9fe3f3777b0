#include "mesh/mesh.h"

#include "gpu/shapes.h"
#include "model/oversized_mesh.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/host.h"

namespace tessera::mesh {
namespace {

/// The least that this rank needs, if the last `transforming` ranks share the transform.
double least_bytes(const domain::Domain& domain, const std::vector<GridSource>& grid_sources,
                   int transforming) {
    if (domain.ranks.rank() < domain.ranks.size() - transforming) return 0;
    const double grids = transforming > 1 ? 2 : 1;  // a slab has its potential apart
    const double influences = runs_gpu_shapes(domain.device.capabilities()) ? 0 : 0.5;
    double bytes = 0;
    for (const GridSource& source : grid_sources)
        bytes += (grids + influences) * source.grid.bytes();
    return bytes / transforming;
}

/// Spares a grid that cannot fit the wait for its kernels.
void check_room(const gpu::DeviceInfo& device, double bytes) {
    const gpu::Capabilities& has = device.capabilities;
    if (has.global_memory == 0) return;  // a device that only compiles
    const double room =
        has.is_gpu ? static_cast<double>(has.global_memory) : available_host_bytes();
    if (bytes > room) throw OutOfMemory(format("{} can give {}", device.name, memory_text(room)));
}

std::vector<std::unique_ptr<Pipeline>> make_pipelines(domain::Domain& domain,
                                                      const std::vector<GridSource>& grid_sources,
                                                      int transforming) {
    std::vector<std::unique_ptr<Pipeline>> pipelines;
    const bool is_alone = domain.ranks.size() == 1;
    if (transforming == 1 && !is_alone) {
        pipelines.push_back(make_mesh_rank_pipeline(domain, grid_sources));
        return pipelines;
    }
    for (const GridSource& grid_source : grid_sources) {
        const Shapes shapes =
            choose_shapes(grid_source, domain.device.capabilities(), domain.ranks.size());
        if (is_alone) {
            pipelines.push_back(make_whole_pipeline(domain, grid_source, shapes));
        } else if (grid_source.prolate && transforming == domain.ranks.size()) {
            pipelines.push_back(make_replicated_pipeline(domain, grid_source, shapes));
        } else {
            pipelines.push_back(make_slab_pipeline(domain, grid_source, shapes, transforming));
        }
    }
    return pipelines;
}

}  // namespace

Mesh::Mesh(domain::Domain& domain, const System& system, const Settings& settings,
           int dedicated_ranks, bool box_may_be_skewed) {
    const int ranks = domain.ranks.size();
    if (dedicated_ranks < 0 || dedicated_ranks >= ranks) {
        throw InputError(
            format("--pme-ranks {} must be from 0 to {}, to leave a rank for the atoms",
                   dedicated_ranks, ranks - 1));
    }
    std::vector<GridSource> grid_sources = grid_sources_of(system, settings);
    for (GridSource& source : grid_sources) {
        source.may_be_skewed = box_may_be_skewed;
        source.energy_sum = domain.potential_sums.allocate_energy(
            source.is_dispersion ? energy_term::lj_reciprocal : energy_term::coulomb_reciprocal);
    }
    if (grid_sources.empty()) return;
    const int transforming = dedicated_ranks > 0 ? dedicated_ranks : ranks;
    const double bytes = least_bytes(domain, grid_sources, transforming);
    try {
        check_room(domain.device.info(), bytes);
        pipelines_ = make_pipelines(domain, grid_sources, transforming);
    } catch (const OutOfMemory& shortage) {
        refuse_oversized_mesh(settings.mesh.grid, bytes, shortage.what());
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
    for (const auto& pipeline : pipelines_) total = total + pipeline->traffic();
    return total;
}

}  // namespace tessera::mesh
