// A small mesh on several ranks. Each spreads its atoms on a patch and writes that once, in 16
// bits, for all to read. Each then solves the whole grid, so nothing travels back.

#include <algorithm>

#include "mesh/convolution.h"
#include "mesh/interpolation.h"
#include "mesh/patch_survey.h"
#include "mesh/pipeline.h"
#include "support/arithmetic.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;

std::size_t rows_of(const Patch& patch) {
    return static_cast<std::size_t>(patch.size[1]) * patch.size[2];
}

/// As kernels/mesh/shared_patches.cl lays a message out.
std::size_t words_of(const Patch& patch) {
    return rows_of(patch) * (1 + divide_up(patch.size[0], 2));
}

class ReplicatedPipeline : public Pipeline {
public:
    ReplicatedPipeline(const domain::Domain& domain, const GridSource& grid_source,
                       const Shapes& shapes)
        : domain_(domain),
          layout_(grid_source.grid),
          fixed_point_unit_(grid_source.fixed_point_unit),
          interpolation_(domain, grid_source, shapes.brick),
          survey_(domain, grid_source, interpolation_),
          convolution_(make_convolution(domain, grid_source, shapes.transform, layout_.points[1])),
          program_(domain.device.compile(
              "mesh/shared_patches.cl",
              grid_source.constants().set("FIXED_POINT_GRID", has_fixed_point_grid(domain)))),
          channel_(domain.transport->make_channel(mpi::Transport::Purpose::mesh)),
          patches_(domain.device, domain.ranks.size()),
          grid_(domain.device, layout_.plane_floats() * layout_.points[2]) {}

    void add_after_sort(gpu::Plan& plan) override {
        survey_.add_after_sort(plan, [this](const std::vector<Patch>& all) { connect(all); });
    }

    void add_start(gpu::Plan& plan) const override {
        interpolation_.add_spread(plan, charges_);
        plan.launch(Phase::mesh_copies, program_->kernel("pack_patch"), work_items(row_bound_),
                    {{"charges", charges_},
                     {"message", message_},
                     {"patches", patches_},
                     {"rank", domain_.ranks.rank()},
                     {"fixed_point_unit", fixed_point_unit_}});
        channel_->add_send(plan, message_.memory(), messages_.memory());
    }

    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int) const override {
        channel_->add_receive(plan);
        plan.launch(Phase::mesh_copies, program_->kernel("sum_patches"),
                    work_items(grid_.size() / layout_.row_floats()),
                    {{"grid", grid_},
                     {"messages", messages_},
                     {"patches", patches_},
                     {"ranks", domain_.ranks.size()},
                     {"fixed_point_unit", fixed_point_unit_}});
        convolution_->add_forward(plan, grid_);
        // The energy and the virial of the whole grid count once.
        convolution_->add_solve(plan, grid_, {0, layout_.points[1]},
                                domain_.ranks.is_root() ? workload : forces_only);
        convolution_->add_backward(plan, grid_, grid_);
        plan.launch(Phase::mesh_copies, program_->kernel("cut_patch"), work_items(row_bound_),
                    {{"grid", grid_},
                     {"potential", potential_},
                     {"patches", patches_},
                     {"rank", domain_.ranks.rank()}});
        interpolation_.add_gather(plan, potential_);
    }

    int rounds() const override { return 0; }

    Traffic traffic() const override { return channel_->traffic(); }

private:
    void connect(const std::vector<Patch>& patches) {
        const Patch& own = patches[domain_.ranks.rank()];
        mpi::Parts near, far;
        std::vector<SharedPatch> shared;
        std::size_t offset = 0;
        for (int rank = 0; rank < size_of(patches); ++rank) {
            near.push_back({rank, 0, words_of(own)});
            far.push_back({rank, offset, words_of(patches[rank])});
            shared.push_back({patches[rank], static_cast<int>(offset)});
            offset += far.back().size;
        }
        channel_->connect(near, far, sizeof(int));
        patches_.write(shared);
        gpu::Headroom& headroom = *domain_.headroom;
        headroom.make_room(row_bound_, rows_of(own));
        headroom.make_room(charges_, rows_of(own) * own.row);
        headroom.make_room(potential_, rows_of(own) * own.row);
        headroom.make_room(message_, words_of(own));
        headroom.make_room(messages_, offset);
    }

    std::size_t work_items(std::size_t rows) const {
        return rows * domain_.device.capabilities().team_size;
    }

    const domain::Domain& domain_;
    GridLayout layout_;
    float fixed_point_unit_;
    Interpolation interpolation_;
    PatchSurvey survey_;
    std::unique_ptr<Convolution> convolution_;
    std::shared_ptr<gpu::Program> program_;
    std::unique_ptr<mpi::Channel> channel_;

    std::size_t row_bound_ = 0;               // of this rank's patch
    gpu::Buffer<SharedPatch> patches_;        // by rank
    gpu::Buffer<float> charges_, potential_;  // on this rank's patch
    gpu::Buffer<int> message_, messages_;
    gpu::Buffer<float> grid_;
};

}  // namespace

std::unique_ptr<Pipeline> make_replicated_pipeline(const domain::Domain& domain,
                                                   const GridSource& grid_source,
                                                   const Shapes& shapes) {
    return std::make_unique<ReplicatedPipeline>(domain, grid_source, shapes);
}

}  // namespace tessera::mesh
