// Spreading and gathering on a CPU, where caches do what tiles do on a GPU and atomics are dear.

#include "kernels/mesh/stencil.h"

INLINE void add_to_plane(GLOBAL float* plane, Taps x, Taps y, float strength) {
    const bool is_unbroken = x.offsets[ORDER - 1] > x.offsets[0];
    UNROLL
    for (int j = 0; j < ORDER; ++j) {
        const float weight = strength * y.weights[j];
        GLOBAL float* row = plane + y.offsets[j];
        if (is_unbroken) {
            UNROLL
            for (int i = 0; i < ORDER; ++i) row[x.offsets[0] + i] += weight * x.weights[i];
        } else {
            UNROLL
            for (int i = 0; i < ORDER; ++i) row[x.offsets[i]] += weight * x.weights[i];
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
        const int last_plane = wrapped_index(place.first[2] + ORDER - 1, 2);
        if (wrapped_index(last_plane - begin, 2) >= end - begin + ORDER - 1) continue;

        const Taps x = taps_on_patch(place, patch, 0), y = taps_on_patch(place, patch, 1);
        const Taps z = taps_on_patch(place, patch, 2);
        for (int k = 0; k < ORDER; ++k) {
            const int plane = wrapped_index(place.first[2] + k, 2);
            if (plane < begin || plane >= end) continue;
            add_to_plane(grid + z.offsets[k], x, y, strength * z.weights[k]);
        }
    }
}

KERNEL(64)
void gather_atoms(GLOBAL const float4* RESTRICT positions,
                  GLOBAL const Identity* RESTRICT identities,
                  GLOBAL const float* RESTRICT dispersion_charges,
                  GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Patch* RESTRICT patch_record,
                  GLOBAL const float* RESTRICT potential, GLOBAL Force* forces, int slots) {
    const int slot = global_id();
    if (slot >= slots) return;
    const float strength = strength_of(slot, positions[slot], identities, dispersion_charges);
    if (strength == 0.0f) return;
    const Cell cell = load_cell(box);
    const Patch patch = load_patch(patch_record);
    const Place place = place_of(positions[slot], cell, patch);
    if (!is_within_patch(place, patch)) return;
    add_force(forces, slot, force_from(gradient_on_patch(place, patch, potential), strength, cell));
}
