// Spreading and gathering on a CPU, where caches replace a GPU's tiles and atomics are slow.

#include "kernels/mesh/cpu/batch.h"

typedef struct {
    int begin, end;
} Layer;

INLINE void add_to_layer(GLOBAL float* grid, Patch patch, Layer layer, const Batch* batch, int lane,
                         float strength, bool unbroken) {
    const Place place = place_of_lane(batch, lane);
    const Row of_x = strength * row_of_lane(batch->weights[0], lane);
    Row of_xy[ORDER];
    UNROLL
    for (int j = 0; j < ORDER; ++j) of_xy[j] = of_lane(batch->weights[1], j, lane) * of_x;
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        const int z = wrapped_once(place.first[2] + k, 2);
        if (z < layer.begin || z >= layer.end) continue;
        const float of_z = of_lane(batch->weights[2], k, lane);
        UNROLL
        for (int j = 0; j < ORDER; ++j) {
            add_to_row(grid + z * patch_step(patch, 2), place, patch, j, unbroken, of_z * of_xy[j]);
        }
    }
}

/// The last layer also takes the planes beyond the patch, to detect atoms that have left it.
INLINE bool reaches_layer(GLOBAL const float4* cluster, Cell cell, Patch patch, Layer layer) {
    const int planes = (layer.end == patch.size[2] ? GRID_Z : layer.end) - layer.begin;
    const int8 first = places_along(load_eight_atoms(cluster).z * cell.inverse.z, patch, 2).first;
    const int8 ahead = first + (ORDER - 1 - layer.begin);
    const int8 wrapped = ahead < 0 ? ahead + GRID_Z : ahead >= GRID_Z ? ahead - GRID_Z : ahead;
    return true_of_eight(wrapped < planes + ORDER - 1) != 0;
}

/// Each work-item looks at every atom and writes only its own layer of planes. So every point gets
/// its terms in the order of the slots.
KERNEL(1)
void spread_layers(GLOBAL const float4* RESTRICT positions,
                   GLOBAL const AtomInfo* RESTRICT atom_info,
                   GLOBAL const float* RESTRICT dispersion_charges,
                   GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                   GLOBAL float* RESTRICT grid, GLOBAL Status* status, int slots) {
    const Cell cell = load_cell(box);
    const Patch patch = load_patch(patch_record);
    const Layer layer = {patch.size[2] * global_id() / global_size(),
                         patch.size[2] * (global_id() + 1) / global_size()};
    if (layer.begin == layer.end) return;
    for (int first = 0; first < slots; first += CLUSTER_SIZE) {
        if (atom_info[first].atom == NO_ATOM) continue;
        if (!reaches_layer(positions + first, cell, patch, layer)) continue;
        Batch batch;
        make_batch(&batch, positions + first, cell, patch);
        NO_UNROLL
        for (int lane = 0; lane < CLUSTER_SIZE; ++lane) {
            const int slot = first + lane;
            const float strength =
                strength_of(slot, positions[slot], atom_info, dispersion_charges);
            const Place place = place_of_lane(&batch, lane);
            if (strength == 0.0f) continue;
            if (!is_within_patch(place, patch)) {
                atomic_or_int(&status->has_left_patch, 1);
            } else if (is_unbroken(place, patch)) {
                add_to_layer(grid, patch, layer, &batch, lane, strength, true);
            } else {
                add_to_layer(grid, patch, layer, &batch, lane, strength, false);
            }
        }
    }
}

INLINE float sum_across(Row row) {
    float sum = row[0];
    UNROLL
    for (int i = 1; i < ORDER; ++i) sum += row[i];
    return sum;
}

/// The potential's gradient at an atom, in grid units.
INLINE float3 gradient_of(GLOBAL float* potential, Patch patch, const Batch* batch, int lane,
                          bool unbroken) {
    const Place place = place_of_lane(batch, lane);
    Row value = (Row)(0.0f), by_y = value, by_z = value;
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        GLOBAL float* plane =
            potential + wrapped_once(place.first[2] + k, 2) * patch_step(patch, 2);
        Row plane_value = (Row)(0.0f), plane_by_y = plane_value;
        UNROLL
        for (int j = 0; j < ORDER; ++j) {
            const Row values = read_row(plane, place, patch, j, unbroken);
            plane_value += of_lane(batch->weights[1], j, lane) * values;
            plane_by_y += of_lane(batch->slopes[1], j, lane) * values;
        }
        value += of_lane(batch->weights[2], k, lane) * plane_value;
        by_y += of_lane(batch->weights[2], k, lane) * plane_by_y;
        by_z += of_lane(batch->slopes[2], k, lane) * plane_value;
    }
    const Row of_x = row_of_lane(batch->weights[0], lane);
    return make_float3(sum_across(row_of_lane(batch->slopes[0], lane) * value),
                       sum_across(of_x * by_y), sum_across(of_x * by_z));
}

KERNEL(1)
void gather_atoms(GLOBAL const float4* RESTRICT positions,
                  GLOBAL const AtomInfo* RESTRICT atom_info,
                  GLOBAL const float* RESTRICT dispersion_charges,
                  GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                  GLOBAL float* RESTRICT potential, GLOBAL Force* RESTRICT forces, int slots) {
    const Cell cell = load_cell(box);
    const Patch patch = load_patch(patch_record);
    const int share = (slots / CLUSTER_SIZE + global_size() - 1) / global_size() * CLUSTER_SIZE;
    const int end = min(share * (global_id() + 1), slots);
    for (int first = share * global_id(); first < end; first += CLUSTER_SIZE) {
        if (atom_info[first].atom == NO_ATOM) continue;
        Batch batch;
        make_batch(&batch, positions + first, cell, patch);
        NO_UNROLL
        for (int lane = 0; lane < CLUSTER_SIZE; ++lane) {
            const int slot = first + lane;
            const float strength =
                strength_of(slot, positions[slot], atom_info, dispersion_charges);
            const Place place = place_of_lane(&batch, lane);
            if (strength == 0.0f || !is_within_patch(place, patch)) continue;
            const float3 gradient = is_unbroken(place, patch)
                                        ? gradient_of(potential, patch, &batch, lane, true)
                                        : gradient_of(potential, patch, &batch, lane, false);
            // No atomics: a CPU runs one kernel at a time.
            add_force_alone(forces, slot, with_w(force_from(gradient, strength, cell), 0.0f));
        }
    }
}
