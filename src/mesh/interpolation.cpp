#include "mesh/interpolation.h"

#include <string>

#include "mesh/convolution.h"
#include "support/arithmetic.h"

namespace tessera::mesh {
namespace {

using gpu::Phase;

constexpr int slots_per_work_item = 256;  // of a CPU, when it gathers

Patch patch_of(const Extent& origin, const Extent& size, const BrickShape& shape) {
    constexpr int floats_in_sector = 8;
    Patch patch{.row = round_up(size[0], floats_in_sector)};
    for (int axis = 0; axis < 3; ++axis) {
        patch.origin[axis] = origin[axis];
        patch.size[axis] = size[axis];
        patch.bricks[axis] = divide_up(size[axis], shape.cells[axis]);
    }
    return patch;
}

int brick_count(const Patch& patch) {
    return patch.bricks[0] * patch.bricks[1] * patch.bricks[2];
}

gpu::Constants constants_of(const domain::Domain& domain, const GridSource& grid_source,
                            const BrickShape& shape, const Patch& whole) {
    gpu::Constants constants = grid_source.constants();
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, "XYZ"[axis]);
        constants.set("BRICK_" + name, shape.cells[axis])
            .set("TILE_" + name, shape.tile[axis])
            .set("BRICKS_" + name, whole.bricks[axis]);
    }
    const MeshWindow window = grid_source.window();
    std::vector<double> pieces = window.pieces();
    pieces.resize(static_cast<std::size_t>(grid_source.order) * window.terms());
    return constants.set("ORDER", grid_source.order)
        .set("PROLATE_WINDOW", !window.pieces().empty())
        .set("WINDOW_PIECES", pieces)
        .set("WINDOW_TERMS", window.terms())
        .set("DETERMINISTIC", domain.deterministic)
        .set("FIXED_POINT_GRID", has_fixed_point_grid(domain))
        .set("WHOLE_GRID", domain.ranks.size() == 1)
        .set("BRICK_GROUPS", resident_groups(shape.threads, shape.registers))
        .set("BRICK_THREADS", shape.threads);
}

}  // namespace

Interpolation::Interpolation(const domain::Domain& domain, const GridSource& grid_source,
                             const BrickShape& shape)
    : domain_(domain),
      in_bricks_(runs_gpu_shapes(domain.device.capabilities())),
      shape_(shape),
      fixed_point_unit_(grid_source.fixed_point_unit),
      whole_(patch_of({}, grid_source.grid.points, shape)),
      constants_(constants_of(domain, grid_source, shape, whole_)),
      program_(
          domain.device.compile(in_bricks_ ? "mesh/bricks.cl" : "mesh/cpu/layers.cl", constants_)),
      patch_record_(domain.device, 1),
      strengths_(domain.device, grid_source.strengths) {
    if (!in_bricks_) return;
    const auto bricks = static_cast<std::size_t>(brick_count(whole_));
    if (domain.ranks.size() == 1) brick_bound_ = bricks;
    const auto slots = static_cast<std::size_t>(domain.atoms.owned_slots);
    counts_ = {domain.device, bricks * COUNT_STRIDE};
    starts_ = {domain.device, bricks + 1};
    seats_ = {domain.device, slots};
    members_ = {domain.device, slots};
}

std::vector<gpu::Argument> Interpolation::with_patch(
    std::initializer_list<gpu::Argument> own) const {
    std::vector<gpu::Argument> arguments = {{"dispersion_charges", strengths_},
                                            {"patch_record", patch_record_}};
    arguments.insert(arguments.end(), own);
    return arguments;
}

std::size_t Interpolation::brick_work_items() const {
    return std::min<std::size_t>(brick_bound_, brick_count(whole_)) * shape_.threads;
}

void Interpolation::add_mark_cells(gpu::Plan& plan, const gpu::Buffer<int>& marks) const {
    const int slots = domain_.atoms.owned_slots;
    domain_.launch(plan, Phase::sort, program_->kernel("mark_cells"), slots,
                   with_patch({{"marks", marks}, {"slots", slots}}));
}

Patch Interpolation::move_patch(const Extent& origin, const Extent& size) {
    const Patch patch = patch_of(origin, size, shape_);
    patch_record_.write_one(patch);
    if (in_bricks_) domain_.headroom->make_room(brick_bound_, brick_count(patch));
    return patch;
}

void Interpolation::add_sort(gpu::Plan& plan) const {
    if (!in_bricks_) return;
    const int slots = domain_.atoms.owned_slots;
    domain_.launch(plan, Phase::sort, program_->kernel("count_bricks"), slots,
                   with_patch({{"counts", counts_}, {"seats", seats_}, {"slots", slots}}));
    domain_.launch(plan, Phase::sort, program_->kernel("start_bricks"), 1,
                   {{"counts", counts_}, {"starts", starts_}});
    domain_.launch(
        plan, Phase::sort, program_->kernel("fill_bricks"), slots,
        {{"seats", seats_}, {"starts", starts_}, {"members", members_}, {"slots", slots}});
}

void Interpolation::add_spread(gpu::Plan& plan, const gpu::Buffer<float>& grid) const {
    std::vector<gpu::Argument> arguments = with_patch({{"grid", grid}});
    if (in_bricks_) {
        arguments.insert(
            arguments.end(),
            {{"starts", starts_}, {"members", members_}, {"fixed_point_unit", fixed_point_unit_}});
        domain_.launch(plan, Phase::spread, program_->kernel("spread_bricks"), brick_work_items(),
                       arguments);
    } else {
        arguments.emplace_back("slots", domain_.atoms.owned_slots);
        const int layers = std::min(domain_.device.capabilities().compute_units, whole_.size[2]);
        domain_.launch(plan, Phase::spread, program_->kernel("spread_layers"), layers, arguments);
    }
}

void Interpolation::add_gather(gpu::Plan& plan, const gpu::Buffer<float>& potential) const {
    std::vector<gpu::Argument> arguments = with_patch({{"potential", potential}});
    if (in_bricks_) {
        arguments.insert(arguments.end(), {{"starts", starts_}, {"members", members_}});
        domain_.launch(plan, Phase::gather, program_->kernel("gather_bricks"), brick_work_items(),
                       arguments);
    } else {
        const int slots = domain_.atoms.owned_slots;
        arguments.emplace_back("slots", slots);
        domain_.launch(plan, Phase::gather, program_->kernel("gather_atoms"),
                       divide_up(slots, slots_per_work_item), arguments);
    }
}

}  // namespace tessera::mesh
