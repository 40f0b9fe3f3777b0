// Positions for a bias on the host, and its forces. Lists of atoms are padded with NO_ATOM.
#include "kernels/force_array.h"
#include "kernels/forces/bias_records.h"
#include "kernels/status.h"
#include "kernels/sums.h"

INLINE int owned_slot(int atom, GLOBAL const int* slot_of_atom, int owned_slots) {
    const int slot = atom == NO_ATOM ? (int)NO_SLOT : slot_of_atom[atom];
    return slot < owned_slots ? slot : (int)NO_SLOT;
}

/// Leaves zero bits for the atoms of other ranks, so that a sum over the ranks has them all.
KERNEL(128)
void fetch_for_bias(int count, GLOBAL const int* RESTRICT atoms, int owned_slots,
                    GLOBAL const int* RESTRICT slot_of_atom,
                    GLOBAL const float4* RESTRICT positions, GLOBAL const DeviceBox* RESTRICT box,
                    GLOBAL const Status* RESTRICT status, GLOBAL float4* RESTRICT rows) {
    const int index = global_id();
    if (index == 0) {
        rows[FETCHED_BOX] = box->a;
        rows[FETCHED_BOX + 1] = box->b;
        rows[FETCHED_BOX + 2] = box->c;
        rows[FETCHED_HALT] = make_float4(as_float(status->halt), 0.0f, 0.0f, 0.0f);
    }
    if (index >= count) return;
    const int slot = owned_slot(atoms[index], slot_of_atom, owned_slots);
    rows[FETCHED_ATOMS + index] =
        slot == NO_SLOT ? make_float4(0.0f, 0.0f, 0.0f, 0.0f) : positions[slot];
}

KERNEL(128)
void scale_by_bias(GLOBAL const float4* RESTRICT rows, int owned_slots,
                   GLOBAL Force* RESTRICT forces) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    forces[slot] = to_force(with_w(read_force(forces, slot) * rows[PUSHED_VIRIAL + 1].w, 0.0f));
}

KERNEL(128)
void push_by_bias(int count, int adds_virial, int adds_energy, int energy_sum,
                  GLOBAL const float4* RESTRICT rows, int owned_slots,
                  GLOBAL const int* RESTRICT slot_of_atom, GLOBAL Force* RESTRICT forces,
                  GLOBAL long* RESTRICT potential_sums) {
    const int index = global_id();
    if (index < 3 && adds_virial) {
        const float4 row = rows[PUSHED_VIRIAL + index];
        add_to_sum(potential_sums, SUM_VIRIAL + 3 * index, row.x);
        add_to_sum(potential_sums, SUM_VIRIAL + 3 * index + 1, row.y);
        add_to_sum(potential_sums, SUM_VIRIAL + 3 * index + 2, row.z);
    }
    if (index == 0 && adds_energy) add_to_sum(potential_sums, energy_sum, rows[PUSHED_VIRIAL].w);
    if (index >= count) return;
    GLOBAL const float4* row = &rows[PUSHED_ATOMS + index];
    const int slot = owned_slot(as_int(row->w), slot_of_atom, owned_slots);
    if (slot != NO_SLOT) add_force_alone(forces, slot, with_w(xyz(*row), 0.0f));
}
