// The mesh on several ranks. Each spreads its atoms on a patch. Patches are summed into slabs of
// planes, slabs are transposed into shares of rows, and the potential comes back the same way.

#include <algorithm>

#include "mesh/convolution.h"
#include "mesh/interpolation.h"
#include "mesh/patch_survey.h"
#include "mesh/pipeline.h"
#include "mpi/every_rank.h"
#include "mpi/round_trip.h"
#include "support/arithmetic.h"
#include "support/errors.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;
using Grid = gpu::Buffer<float>;

Range planes_of(const Patch& patch) {
    return {patch.origin[2], patch.size[2]};
}

std::size_t plane_floats(const Patch& patch) {
    return static_cast<std::size_t>(patch.row) * patch.size[1];
}

/// Ranks read each other's grids, and each must find a number's form and place as it expects.
void require_alike_devices(const domain::Domain& domain, const TransformShape& shape) {
    const auto [first, middle, last] = shape.radices[1];
    const std::array<int, 5> own = {has_fixed_point_grid(domain), row_multiple(domain, shape),
                                    first, middle, last};
    if (std::ranges::count(from_every_rank(domain.ranks, own), own) == domain.ranks.size()) return;
    throw InputError(
        "the ranks' devices are too unlike to share a mesh: use devices of one kind, or "
        "--pme-ranks 1");
}

class SlabPipeline : public Pipeline {
public:
    SlabPipeline(const domain::Domain& domain, const GridSource& grid_source, const Shapes& shapes,
                 int takers)
        : domain_(domain),
          grid_source_(grid_source),
          slabs_(share_out(grid_source.grid.points[2], 1, domain.ranks.size(), takers)),
          shares_(share_out(grid_source.grid.points[1], row_multiple(domain, shapes.transform),
                            domain.ranks.size(), takers)),
          slab_(slabs_[domain.ranks.rank()]),
          share_(shares_[domain.ranks.rank()]),
          interpolation_(domain, grid_source, shapes.brick),
          survey_(domain, grid_source, interpolation_),
          program_(domain.device.compile(
              "mesh/slabs.cl",
              grid_source.constants().set("FIXED_POINT_GRID", has_fixed_point_grid(domain)))),
          patch_trip_(*domain.transport, mpi::Transport::Purpose::mesh),
          transpose_trip_(*domain.transport, mpi::Transport::Purpose::mesh),
          pieces_(domain.device, 2 * slabs_.size() + 1),
          planes_(domain.device, grid_source.grid.plane_floats() * slab_.count),
          potential_(domain.device, planes_.size()) {
        require_alike_devices(domain, shapes.transform);
        connect_transpose();
        if (slab_.count + share_.count == 0) return;
        convolution_ = make_convolution(domain, grid_source, shapes.transform, share_.count);
    }

    void add_after_sort(gpu::Plan& plan) override {
        survey_.add_after_sort(plan,
                               [this](const std::vector<Patch>& all) { connect_patches(all); });
    }

    void add_start(gpu::Plan& plan) const override {
        plan.clear(Phase::spread, patch_.all());
        if (has_atoms()) interpolation_.add_spread(plan, patch_);
        patch_trip_.outward->add_send(plan, patch_.memory(), messages_.memory());
    }

    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int) const override {
        patch_trip_.outward->add_receive(plan);
        if (slab_.count > 0) {
            add_piece_kernel(plan, "add_pieces", planes_);
            convolution_->add_forward(plan, planes_);
        }
        add_transposed_solve(plan, workload);
        if (slab_.count > 0) {
            convolution_->add_backward(plan, planes_, potential_);
            add_piece_kernel(plan, "cut_pieces", potential_);
        }
        patch_trip_.homeward->add_round(plan, messages_.memory(), patch_.memory());
        if (has_atoms()) interpolation_.add_gather(plan, patch_);
    }

    int rounds() const override { return 3; }

    Traffic traffic() const override { return patch_trip_.traffic() + transpose_trip_.traffic(); }

private:
    bool has_atoms() const { return patch_.size() > 0; }

    void connect_transpose() {
        const std::size_t row = grid_source_.grid.row_floats();
        const std::size_t of_slab = row * slab_.count, of_share = row * share_.count;
        mpi::Parts near, far;
        std::vector<int2> share_of_row;
        for (int rank = 0; rank < domain_.ranks.size(); ++rank) {
            const Range rows = shares_[rank], planes = slabs_[rank];
            near.push_back({rank, of_slab * rows.first, of_slab * rows.count});
            far.push_back({rank, of_share * planes.first, of_share * planes.count});
            share_of_row.insert(share_of_row.end(), rows.count, {rows.first, rows.count});
        }
        transpose_trip_.connect(near, far, sizeof(float));
        share_of_row_ = {domain_.device, share_of_row};
        columns_ = {domain_.device, of_share * grid_source_.grid.points[2]};
    }

    void connect_patches(const std::vector<Patch>& patches) {
        const int period = grid_source_.grid.points[2];
        const Patch& own = patches[domain_.ranks.rank()];
        mpi::Parts near, far;
        std::vector<Piece> pieces;
        std::size_t offset = 0;
        for (int rank = 0; rank < domain_.ranks.size(); ++rank) {
            for (const Overlap& part : overlaps_of(planes_of(own), slabs_[rank], period)) {
                near.push_back(
                    {rank, plane_floats(own) * part.in_patch, plane_floats(own) * part.planes});
            }
            for (const Overlap& part : overlaps_of(planes_of(patches[rank]), slab_, period)) {
                pieces.push_back(
                    {patches[rank], part.in_slab, part.planes, static_cast<int>(offset)});
                far.push_back({rank, offset, plane_floats(patches[rank]) * part.planes});
                offset += far.back().size;
            }
        }
        patch_trip_.connect(near, far, sizeof(float));
        pieces.emplace_back();
        pieces_.write(pieces);
        domain_.headroom->make_room(patch_, plane_floats(own) * own.size[2]);
        domain_.headroom->make_room(messages_, offset);
    }

    std::size_t row_work_items() const {
        return static_cast<std::size_t>(slab_.count) * grid_source_.grid.points[1] *
               domain_.device.capabilities().team_size;
    }

    void add_piece_kernel(gpu::Plan& plan, std::string_view name, const Grid& slab) const {
        plan.launch(Phase::mesh_copies, program_->kernel(name), row_work_items(),
                    {{"slab", slab},
                     {"messages", messages_},
                     {"pieces", pieces_},
                     {"rows", slab_.count * grid_source_.grid.points[1]}});
    }

    /// The potential's array is free meanwhile, and holds the messages.
    void add_transposed_solve(gpu::Plan& plan, const StepWorkload& workload) const {
        const auto add_reordering = [&](bool is_outward) {
            if (slab_.count == 0) return;
            plan.launch(Phase::mesh_copies, program_->kernel("transpose_rows"), row_work_items(),
                        {{"slab", planes_},
                         {"messages", potential_},
                         {"shares", share_of_row_},
                         {"planes", slab_.count},
                         {"is_outward", int{is_outward}}});
        };
        add_reordering(true);
        transpose_trip_.outward->add_round(plan, potential_.memory(), columns_.memory());
        if (share_.count > 0) convolution_->add_solve(plan, columns_, share_, workload);
        transpose_trip_.homeward->add_round(plan, columns_.memory(), potential_.memory());
        add_reordering(false);
    }

    const domain::Domain& domain_;
    GridSource grid_source_;
    std::vector<Range> slabs_, shares_;  // by rank: planes, and rows
    Range slab_, share_;                 // this rank's

    Interpolation interpolation_;
    PatchSurvey survey_;
    std::unique_ptr<Convolution> convolution_;
    std::shared_ptr<gpu::Program> program_;
    mpi::RoundTrip patch_trip_, transpose_trip_;

    gpu::Buffer<Piece> pieces_;
    gpu::Buffer<int2> share_of_row_;
    Grid patch_, messages_, planes_, potential_, columns_;
};

}  // namespace

std::unique_ptr<Pipeline> make_slab_pipeline(const domain::Domain& domain,
                                             const GridSource& grid_source, const Shapes& shapes,
                                             int transforming_ranks) {
    return std::make_unique<SlabPipeline>(domain, grid_source, shapes, transforming_ranks);
}

}  // namespace tessera::mesh
