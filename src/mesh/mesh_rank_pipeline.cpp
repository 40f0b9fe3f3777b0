// The mesh on a rank of its own, the last. It gets a copy of every rank's owned slots, works on
// them as a single rank would, and returns the forces.

#include "mesh/pipeline.h"
#include "mpi/every_rank.h"
#include "mpi/round_trip.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;

// Positions, atom info and forces travel by one round trip.
static_assert(sizeof(AtomInfo) == sizeof(float4));

/// Shares the box and the sums with `domain`.
domain::Domain domain_of_copies(const domain::Domain& domain, std::size_t slots) {
    domain::Domain copies = domain;
    copies.ranks = {};
    copies.atoms = {.owned_slots = static_cast<int>(slots),
                    .slots = static_cast<int>(slots),
                    .positions = {domain.device, slots},
                    .atom_info = {domain.device, slots},
                    .forces = {domain.device, slots * domain.atoms.force_bytes()}};
    return copies;
}

/// Returns the number of slots that arrive here.
std::size_t connect_to_last_rank(const domain::Domain& domain, const mpi::RoundTrip& trip) {
    const int last = domain.ranks.size() - 1;
    const std::size_t own = domain.atoms.owned_slots;
    mpi::Parts parts;
    std::size_t offset = 0;
    for (const std::size_t size : from_every_rank(domain.ranks, own)) {
        parts.push_back({static_cast<int>(parts.size()), offset, size});
        offset += size;
    }
    if (domain.ranks.rank() != last) parts.clear();
    trip.connect({{last, 0, own}}, parts, sizeof(float4));
    return parts.empty() ? 0 : offset;
}

class MeshRankPipeline : public Pipeline {
public:
    MeshRankPipeline(const domain::Domain& domain, const std::vector<GridSource>& grid_sources)
        : domain_(domain),
          trip_(*domain.transport, mpi::Transport::Purpose::mesh),
          copies_(domain_of_copies(domain, connect_to_last_rank(domain, trip_))),
          program_(domain.device.compile("mesh/mesh_rank.cl", domain.constants())),
          own_forces_(domain.device, domain.atoms.owned_slots),
          all_forces_(domain.device, copies_.atoms.slots) {
        if (copies_.atoms.slots == 0) return;
        for (const GridSource& grid_source : grid_sources) {
            const Shapes shapes = choose_shapes(grid_source, domain.device.capabilities());
            pipelines_.push_back(make_whole_pipeline(copies_, grid_source, shapes));
        }
    }

    void add_after_sort(gpu::Plan& plan) override {
        trip_.outward->add_round(plan, domain_.atoms.atom_info.memory(),
                                 copies_.atoms.atom_info.memory());
        trip_.outward->add_round(plan, domain_.atoms.positions.memory(),
                                 copies_.atoms.positions.memory());
        for (const auto& pipeline : pipelines_) pipeline->add_after_sort(plan);
    }

    void add_start(gpu::Plan& plan) const override {
        trip_.outward->add_send(plan, domain_.atoms.positions.memory(),
                                copies_.atoms.positions.memory());
    }

    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override {
        trip_.outward->add_receive(plan);
        for (const auto& pipeline : pipelines_) {
            pipeline->add_start(plan);
            pipeline->add_finish(plan, workload, step_offset);
        }
        add_force_kernel(plan, "pack_forces", copies_.atoms, all_forces_);
        trip_.homeward->add_round(plan, all_forces_.memory(), own_forces_.memory());
        add_force_kernel(plan, "unpack_forces", domain_.atoms, own_forces_);
    }

    int rounds() const override { return 1; }

    Traffic traffic() const override { return trip_.traffic(); }

private:
    void add_force_kernel(gpu::Plan& plan, std::string_view name, const domain::LocalAtoms& atoms,
                          const gpu::Buffer<float4>& message) const {
        plan.launch(Phase::mesh_copies, program_->kernel(name), atoms.owned_slots,
                    {{"forces", atoms.forces}, {"message", message}, {"slots", atoms.owned_slots}});
    }

    const domain::Domain& domain_;
    mpi::RoundTrip trip_;
    domain::Domain copies_;  // with no slots on the other ranks
    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<float4> own_forces_, all_forces_;
    std::vector<std::unique_ptr<Pipeline>> pipelines_;
};

}  // namespace

std::unique_ptr<Pipeline> make_mesh_rank_pipeline(const domain::Domain& domain,
                                                  const std::vector<GridSource>& grid_sources) {
    return std::make_unique<MeshRankPipeline>(domain, grid_sources);
}

}  // namespace tessera::mesh
