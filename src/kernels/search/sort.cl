// A counting sort of a range of slots into cells. Each column starts a new cluster, so any eight
// slots of a cluster are close together. The order depends on the positions alone.
#include "kernels/domain/records.h"
#include "kernels/search/cell_grid.h"
#include "kernels/status.h"

#define GROUP_SIZE 128

/// Moves a position by whole vectors until `coordinate` is in [0, edge). Wrapping twice changes
/// nothing, so a sort can be repeated.
INLINE float3 wrap_along(float3 position, float coordinate, float3 vector, float edge) {
    const bool inside = coordinate >= 0.0f && coordinate < edge;
    return inside ? position : position - floor(coordinate / edge) * vector;
}

INLINE float keep_inside(float coordinate, float edge) {
    return coordinate >= edge ? edge * (1.0f - 1.2e-7f) : fmax(coordinate, 0.0f);
}

INLINE float3 wrap(Cell box, int periodic_axes, float3 position) {
    if (periodic_axes > 2 && is_periodic_in_z(box)) {
        position = wrap_along(position, position.z, box.c, box.c.z);
        position.z = keep_inside(position.z, box.c.z);
    }
    if (periodic_axes > 1) {
        position = wrap_along(position, position.y, box.b, box.b.y);
        position.y = keep_inside(position.y, box.b.y);
    }
    if (periodic_axes > 0) {
        position = wrap_along(position, position.x, box.a, box.a.x);
        position.x = keep_inside(position.x, box.a.x);
    }
    return position;
}

/// Takes the atoms out of their slots, and counts them by cell.
KERNEL(GROUP_SIZE)
void lift_atoms(GLOBAL const Status* status, GLOBAL const DeviceBox* RESTRICT box,
                GLOBAL const CellGrid* RESTRICT grid, int first_slot, int slots,
                GLOBAL float4* RESTRICT positions, GLOBAL float4* RESTRICT velocities,
                GLOBAL AtomInfo* RESTRICT atom_info, GLOBAL float4* RESTRICT lifted_positions,
                GLOBAL float4* RESTRICT lifted_velocities,
                GLOBAL AtomInfo* RESTRICT lifted_atom_info, GLOBAL float4* RESTRICT lifted_box,
                GLOBAL int* RESTRICT cell_counts, GLOBAL int2* RESTRICT places) {
    const int index = global_id(), slot = first_slot + index;
    if (index >= slots || is_halted(status)) return;
    if (index == 0) {
        lifted_box[0] = box->a;
        lifted_box[1] = box->b;
        lifted_box[2] = box->c;
    }
    const AtomInfo info = atom_info[slot];
    lifted_atom_info[index] = info;
    if (info.atom != NO_ATOM) {
        const Cell cell = load_cell(box);
        const CellMap map = cell_map(*grid, cell);
        const float4 atom = positions[slot];
        const float3 position = wrap(cell, grid->periodic_axes, xyz(atom));
        const float3 at = position * map.scale - map.offset;
        const int column =
            cell_along(at.z, grid->cells_z) * grid->cells_y + cell_along(at.y, grid->cells_y);
        const int home = first_cell_of(*grid, column) + cell_along(at.x, grid->cells_x);
        places[index] = make_int2(home, atomic_add_int(&cell_counts[home], 1));
        lifted_positions[index] = with_w(position, atom.w);
        lifted_velocities[index] = velocities[slot];
    }
    const Slots atoms = {positions, velocities, atom_info};
    make_padding(atoms, slot);
}

/// A team turns one column's counts into offsets within it, and leaves the counts zero.
KERNEL(TEAM_GROUP(GROUP_SIZE))
void scan_columns(GLOBAL const Status* status, GLOBAL const CellGrid* RESTRICT grid,
                  GLOBAL int* RESTRICT cell_counts, GLOBAL int* RESTRICT cell_starts,
                  GLOBAL int* RESTRICT column_clusters) {
    DECLARE_TEAM(team);
    const int column = team_id();
    if (column >= grid->cells_y * grid->cells_z || is_halted(status)) return;
    const int first_cell = first_cell_of(*grid, column);
    int atoms = 0;
    for (int base = 0; base <= grid->cells_x; base += TEAM_SIZE) {
        const int x = base + team_lane();
        const int count = x <= grid->cells_x ? cell_counts[first_cell + x] : 0;
        const int before = team_prefix_int(team, count);
        if (x <= grid->cells_x) {
            cell_starts[first_cell + x] = atoms + before;
            cell_counts[first_cell + x] = 0;
        }
        atoms += team_shuffle_int(team, before + count, TEAM_SIZE - 1);
    }
    if (team_lane() == 0) column_clusters[column] = (atoms + CLUSTER_SIZE - 1) / CLUSTER_SIZE;
}

/// A team turns one column's offsets into slots. Columns are few, so each adds up those before it.
KERNEL(TEAM_GROUP(GROUP_SIZE))
void stack_columns(GLOBAL const Status* status, GLOBAL const CellGrid* RESTRICT grid,
                   int first_slot, GLOBAL const int* RESTRICT column_clusters,
                   GLOBAL int* RESTRICT cell_starts, GLOBAL int* RESTRICT cluster_columns) {
    DECLARE_TEAM(team);
    const int column = team_id();
    const int columns = grid->cells_y * grid->cells_z;
    int share = 0;
    for (int earlier = team_lane(); earlier < min(column, columns); earlier += TEAM_SIZE)
        share += column_clusters[earlier];
    const int first_cluster = team_sum_int(team, share);
    // After a return ahead of the sum, PoCL 3.1 lets all members into the loops that the first
    // enters.
    if (column >= columns || is_halted(status)) return;
    for (int x = team_lane(); x <= grid->cells_x; x += TEAM_SIZE) {
        cell_starts[first_cell_of(*grid, column) + x] += first_slot + first_cluster * CLUSTER_SIZE;
    }
    for (int cluster = team_lane(); cluster < column_clusters[column]; cluster += TEAM_SIZE) {
        cluster_columns[first_cluster + cluster] = column;
    }
}

/// Lists each cell's atoms, in the arbitrary order of the counting atomics.
KERNEL(GROUP_SIZE)
void list_cells(GLOBAL const Status* status, int first_slot, int slots,
                GLOBAL const float4* RESTRICT lifted_positions,
                GLOBAL const AtomInfo* RESTRICT lifted_atom_info,
                GLOBAL const int2* RESTRICT places, GLOBAL const int* RESTRICT cell_starts,
                GLOBAL int2* RESTRICT keys) {
    const int index = global_id();
    if (index >= slots || is_halted(status) || lifted_atom_info[index].atom == NO_ATOM) return;
    const int2 place = places[index];
    keys[cell_starts[place.x] + place.y - first_slot] =
        make_int2(as_int(lifted_positions[index].x), lifted_atom_info[index].atom);
}

/// Orders each cell's atoms by key, which makes the sort reproducible.
KERNEL(GROUP_SIZE)
void settle_atoms(GLOBAL const Status* status, int first_slot, int slots,
                  GLOBAL const float4* RESTRICT lifted_positions,
                  GLOBAL const float4* RESTRICT lifted_velocities,
                  GLOBAL const AtomInfo* RESTRICT lifted_atom_info,
                  GLOBAL const int2* RESTRICT places, GLOBAL const int* RESTRICT cell_starts,
                  GLOBAL const int2* RESTRICT keys, GLOBAL float4* RESTRICT positions,
                  GLOBAL float4* RESTRICT velocities, GLOBAL AtomInfo* RESTRICT atom_info,
                  GLOBAL int* RESTRICT destinations, GLOBAL int* slot_of_atom) {
    const int index = global_id();
    if (index >= slots || is_halted(status)) return;
    const AtomInfo info = lifted_atom_info[index];
    if (info.atom == NO_ATOM) return;
    const float4 position = lifted_positions[index];
    const int2 place = places[index];
    const int start = cell_starts[place.x], end = cell_starts[place.x + 1];
    int slot = start;
    for (int other = start; other < end; ++other) {
        const int2 key = keys[other - first_slot];
        const bool tie_goes_first =
            key.y != info.atom ? key.y < info.atom : other < start + place.y;
        slot += key.x != as_int(position.x) ? key.x < as_int(position.x) : tie_goes_first;
    }
    positions[slot] = position;
    velocities[slot] = lifted_velocities[index];
    atom_info[slot] = info;
    destinations[index] = slot;
    if (first_slot == 0) slot_of_atom[info.atom] = slot;
}
