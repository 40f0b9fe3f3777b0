// Spreading and gathering on a CPU, where caches do what tiles do on a GPU and atomics are dear.
// A row of a stencil is one of OpenCL's vectors.

#include "kernels/mesh/place.h"

// The splines of the three axes are computed side by side.
#define real float4
#include "kernels/formulas/bspline.h"
#undef real

#if ORDER == 4
#define ROW_WIDTH 4
typedef float4 Row;
#else
#define ROW_WIDTH 8
typedef float8 Row;
#endif
typedef Row __attribute__((aligned(4))) UnalignedRow;

typedef struct {
    float4 weights[ORDER], slopes[ORDER];
    int points[ORDER][3];
    bool is_unbroken;  // by the end of the row
} Stencil;

INLINE void make_stencil(Stencil* stencil, Place place, Patch patch) {
    const float4 fraction = (float4)(place.fraction[0], place.fraction[1], place.fraction[2], 0.0f);
    bspline_weights(ORDER, fraction, stencil->weights, stencil->slopes);
    stencil->is_unbroken = place.first[0] + ROW_WIDTH <= patch.size[0];
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            stencil->points[k][axis] = wrapped_once(place.first[axis] + k, axis);
        }
    }
}

INLINE Row along_x(const float4* values) {
    Row row = (Row)(0.0f);
    UNROLL
    for (int i = 0; i < ORDER; ++i) row[i] = values[i].x;
    return row;
}

INLINE void add_to_planes(GLOBAL float* grid, Patch patch, const Stencil* stencil, float strength,
                          int begin, int end, bool is_unbroken) {
    const Row of_x = strength * along_x(stencil->weights);
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        const int z = stencil->points[k][2];
        if (z < begin || z >= end) continue;
        const Row of_plane = stencil->weights[k].z * of_x;
        UNROLL
        for (int j = 0; j < ORDER; ++j) {
            GLOBAL float* row = grid + z * patch_step(patch, 2) + stencil->points[j][1] * patch.row;
            const Row terms = stencil->weights[j].y * of_plane;
            if (is_unbroken) {
                *(GLOBAL UnalignedRow*)(row + stencil->points[0][0]) += terms;
            } else {
                UNROLL
                for (int i = 0; i < ORDER; ++i) row[stencil->points[i][0]] += terms[i];
            }
        }
    }
}

/// Each work-item looks at every atom and writes only its own layer of planes. So every point gets
/// its terms in the order of the slots, however many work-items there are.
KERNEL(1)
void spread_layers(GLOBAL const float4* RESTRICT positions,
                   GLOBAL const Identity* RESTRICT identities,
                   GLOBAL const float* RESTRICT dispersion_charges,
                   GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                   GLOBAL float* RESTRICT grid, GLOBAL int* escaped, int slots) {
    const Cell cell = load_cell(box);
    const Patch patch = load_patch(patch_record);
    const int begin = patch.size[2] * global_id() / global_size();
    const int end = patch.size[2] * (global_id() + 1) / global_size();
    for (int slot = 0; slot < slots; ++slot) {
        const float strength = strength_of(slot, positions[slot], identities, dispersion_charges);
        if (strength == 0.0f) continue;
        const Place place = place_of(positions[slot], cell, patch);
        if (!is_within_patch(place, patch)) {
            atomic_or_int(escaped, 1);
            continue;
        }
        if (wrapped_index(place.first[2] + ORDER - 1 - begin, 2) >= end - begin + ORDER - 1)
            continue;

        Stencil stencil;
        make_stencil(&stencil, place, patch);
        if (stencil.is_unbroken) {
            add_to_planes(grid, patch, &stencil, strength, begin, end, true);
        } else {
            add_to_planes(grid, patch, &stencil, strength, begin, end, false);
        }
    }
}

INLINE float sum_across(Row row) {
    float sum = row[0];
    UNROLL
    for (int i = 1; i < ORDER; ++i) sum += row[i];
    return sum;
}

/// In grid units.
INLINE float3 gradient_of(GLOBAL const float* potential, Patch patch, const Stencil* stencil,
                          bool is_unbroken) {
    Row value = (Row)(0.0f), by_y = value, by_z = value;
    UNROLL
    for (int k = 0; k < ORDER; ++k) {
        GLOBAL const float* plane = potential + stencil->points[k][2] * patch_step(patch, 2);
        Row plane_value = (Row)(0.0f), plane_by_y = plane_value;
        UNROLL
        for (int j = 0; j < ORDER; ++j) {
            GLOBAL const float* row = plane + stencil->points[j][1] * patch.row;
            Row values = (Row)(0.0f);
            if (is_unbroken) {
                values = *(GLOBAL const UnalignedRow*)(row + stencil->points[0][0]);
            } else {
                UNROLL
                for (int i = 0; i < ORDER; ++i) values[i] = row[stencil->points[i][0]];
            }
            plane_value += stencil->weights[j].y * values;
            plane_by_y += stencil->slopes[j].y * values;
        }
        value += stencil->weights[k].z * plane_value;
        by_y += stencil->weights[k].z * plane_by_y;
        by_z += stencil->slopes[k].z * plane_value;
    }
    const Row of_x = along_x(stencil->weights);
    return make_float3(sum_across(along_x(stencil->slopes) * value), sum_across(of_x * by_y),
                       sum_across(of_x * by_z));
}

/// A CPU runs one kernel at a time, so nothing else adds to these forces meanwhile.
KERNEL(1)
void gather_atoms(GLOBAL const float4* RESTRICT positions,
                  GLOBAL const Identity* RESTRICT identities,
                  GLOBAL const float* RESTRICT dispersion_charges,
                  GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                  GLOBAL const float* RESTRICT potential, GLOBAL Force* RESTRICT forces,
                  int slots) {
    const Cell cell = load_cell(box);
    const Patch patch = load_patch(patch_record);
    const int share = (slots + global_size() - 1) / global_size();
    const int end = min(share * (global_id() + 1), slots);
    for (int slot = share * global_id(); slot < end; ++slot) {
        const float strength = strength_of(slot, positions[slot], identities, dispersion_charges);
        if (strength == 0.0f) continue;
        const Place place = place_of(positions[slot], cell, patch);
        if (!is_within_patch(place, patch)) continue;

        Stencil stencil;
        make_stencil(&stencil, place, patch);
        const float3 gradient = stencil.is_unbroken
                                    ? gradient_of(potential, patch, &stencil, true)
                                    : gradient_of(potential, patch, &stencil, false);
        const float3 force = force_from(gradient, strength, cell);
        if (DETERMINISTIC) {
            add_force(forces, slot, force);
        } else {
            ((GLOBAL float4*)forces)[slot] += with_w(force, 0.0f);
        }
    }
}
