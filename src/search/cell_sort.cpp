#include "search/cell_sort.h"

#include <algorithm>
#include <cmath>

#include "domain/transfer.h"
#include "support/arithmetic.h"

namespace tessera::search {
namespace {

/// Finer cells mean fewer search candidates; about two atoms share a cell. With 2, 4 and 8, an H200
/// sorts and searches 1.1 million atoms in 1975, 1923 and 1904 us, and the grid doubles.
constexpr double cells_per_cluster = 4;

/// Bounds the grid of a small system in a large box.
constexpr double most_cells_per_atom = 8;
constexpr double cells_always_allowed = 1e5;

int columns_of(const CellGrid& grid) {
    return grid.cells_y * grid.cells_z;
}

}  // namespace

CellGrid make_cell_grid(const domain::Region& region, const Box& box, double density, int atoms) {
    const Vec3 share = region.upper - region.lower, size = share * box.diagonal();
    const double most_cells = std::max(cells_always_allowed, most_cells_per_atom * atoms);
    const double cluster_volume = std::max(
        double{CLUSTER_SIZE} / density, cells_per_cluster * size.x * size.y * size.z / most_cells);
    const double edge = std::cbrt(cluster_volume);
    const auto cells = [](double length, double width) {
        return std::max(1, static_cast<int>(std::lround(length / width)));
    };

    CellGrid grid{};
    grid.cells_x = cells(size.x, edge / cells_per_cluster);
    grid.cells_z = cells(size.z, edge);
    grid.cells_y = cells(size.y, edge);
    grid.periodic_axes = region.periodic_axes;
    grid.lower = to_float4(region.lower);
    grid.resolution =
        to_float4({grid.cells_x / share.x, grid.cells_y / share.y, grid.cells_z / share.z});
    return grid;
}

int slots_needed(const CellGrid& grid, int atoms) {
    return round_up<int>(atoms + (CLUSTER_SIZE - 1) * std::min(columns_of(grid), atoms),
                         CLUSTER_SIZE);
}

CellSort::CellSort(const domain::Domain& domain, int first_slot, int slots, const CellGrid& grid)
    : domain_(domain),
      first_slot_(first_slot),
      slots_(slots),
      program_(domain.device.compile("search/sort.cl", {})),
      grid_(domain.device, 1),
      cluster_columns_(domain.device, divide_up<int>(slots, CLUSTER_SIZE)),
      destinations_(domain.device, slots),
      lifted_positions_(domain.device, slots),
      lifted_velocities_(domain.device, slots),
      lifted_box_(domain.device, 3),
      lifted_atom_info_(domain.device, slots),
      places_(domain.device, slots),
      keys_(domain.device, slots) {
    set_grid(grid);
}

void CellSort::set_grid(const CellGrid& grid) {
    shape_ = grid;
    grid_.write_one(grid);
    const auto columns = static_cast<std::size_t>(columns_of(grid));
    const std::size_t cells = columns * (grid.cells_x + 1);
    if (cells > cell_starts_.size()) {
        cell_counts_ = {domain_.device, cells};
        cell_starts_ = {domain_.device, cells};
    }
    if (columns > column_clusters_.size()) column_clusters_ = {domain_.device, columns};
}

void CellSort::add_sort(gpu::Plan& plan) const {
    using gpu::Phase;
    const int column_teams = columns_of(shape_) * domain_.device.capabilities().team_size;
    domain_.launch(plan, Phase::sort, program_->kernel("lift_atoms"), slots_,
                   {{"grid", grid_},
                    {"first_slot", first_slot_},
                    {"slots", slots_},
                    {"lifted_positions", lifted_positions_},
                    {"lifted_velocities", lifted_velocities_},
                    {"lifted_atom_info", lifted_atom_info_},
                    {"lifted_box", lifted_box_},
                    {"cell_counts", cell_counts_},
                    {"places", places_}});
    domain_.launch(plan, Phase::sort, program_->kernel("scan_columns"), column_teams,
                   {{"grid", grid_},
                    {"cell_counts", cell_counts_},
                    {"cell_starts", cell_starts_},
                    {"column_clusters", column_clusters_}});
    domain_.launch(plan, Phase::sort, program_->kernel("stack_columns"), column_teams,
                   {{"grid", grid_},
                    {"first_slot", first_slot_},
                    {"column_clusters", column_clusters_},
                    {"cell_starts", cell_starts_},
                    {"cluster_columns", cluster_columns_}});
    domain_.launch(plan, Phase::sort, program_->kernel("list_cells"), slots_,
                   {{"first_slot", first_slot_},
                    {"slots", slots_},
                    {"lifted_positions", lifted_positions_},
                    {"lifted_atom_info", lifted_atom_info_},
                    {"places", places_},
                    {"cell_starts", cell_starts_},
                    {"keys", keys_}});
    domain_.launch(plan, Phase::sort, program_->kernel("settle_atoms"), slots_,
                   {{"first_slot", first_slot_},
                    {"slots", slots_},
                    {"lifted_positions", lifted_positions_},
                    {"lifted_velocities", lifted_velocities_},
                    {"lifted_atom_info", lifted_atom_info_},
                    {"places", places_},
                    {"cell_starts", cell_starts_},
                    {"keys", keys_},
                    {"destinations", destinations_}});
}

State CellSort::last_sorted() const {
    const std::vector<float4> box = lifted_box_.read();
    const std::vector<AtomInfo> atom_info = lifted_atom_info_.read();
    State state;
    state.box = {to_vec3(box[0]), to_vec3(box[1]), to_vec3(box[2]), box[2].w != 0};
    state.positions = domain::collect(domain_, lifted_positions_.read(), atom_info);
    state.velocities = domain::collect(domain_, lifted_velocities_.read(), atom_info);
    return state;
}

}  // namespace tessera::search
