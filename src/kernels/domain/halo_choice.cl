// Choosing, at a search, which owned atoms go into other ranks' halos.
#include "kernels/domain/records.h"

#define GROUP_SIZE 128

/// Marks in slot_of_atom an atom that has been requested from its owner.
#define REQUESTED (-2)

KERNEL(GROUP_SIZE)
void drop_halo(int first_slot, int slots, GLOBAL float4* positions, GLOBAL float4* velocities,
               GLOBAL AtomInfo* atom_info, GLOBAL int* slot_of_atom) {
    const int slot = first_slot + global_id();
    if (slot >= slots || atom_info[slot].atom == NO_ATOM) return;
    const Slots atoms = {positions, velocities, atom_info};
    atomic_cas_int(&slot_of_atom[atom_info[slot].atom], slot, NO_SLOT);
    make_padding(atoms, slot);
}

/// The bounding box, as maxima of x, y, z, -x, -y, -z. Several slots per work-item save atomics.
KERNEL(GROUP_SIZE)
void measure_extent(GLOBAL const float4* RESTRICT positions,
                    GLOBAL const AtomInfo* RESTRICT atom_info, int slots, GLOBAL int* extent) {
    float greatest[6];
    for (int k = 0; k < 6; ++k) greatest[k] = -(float)PADDING_POSITION;
    for (int slot = global_id(); slot < slots; slot += global_size()) {
        if (atom_info[slot].atom == NO_ATOM) continue;
        const float4 at = positions[slot];
        const float signed_coordinates[6] = {at.x, at.y, at.z, -at.x, -at.y, -at.z};
        for (int k = 0; k < 6; ++k) greatest[k] = fmax(greatest[k], signed_coordinates[k]);
    }
    for (int k = 0; k < 6; ++k)
        atomic_max_int(&extent[k], (int)ceil(greatest[k] * (float)EXTENT_SCALE));
}

INLINE float gap(float coordinate, float lower, float upper) {
    return fmax(fmax(lower - coordinate, coordinate - upper), 0.0f);
}

/// Runs twice: to count exports by peer, then with `cursors` at each peer's offset, to list them.
KERNEL(GROUP_SIZE)
void select_exports(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT positions,
                    GLOBAL const AtomInfo* RESTRICT atom_info, int slots,
                    GLOBAL const Zone* RESTRICT zones, int zone_count, int periodic_axes,
                    float radius, int fill, GLOBAL int* cursors, GLOBAL Export* RESTRICT exports) {
    const int slot = global_id();
    if (slot >= slots || atom_info[slot].atom == NO_ATOM) return;
    const Cell cell = load_cell(box);
    const float3 position = xyz(positions[slot]);
    for (int index = 0; index < zone_count; ++index) {
        const Zone zone = zones[index];
        const float3 toward_peer =
            make_float3((float)zone.image.x, (float)zone.image.y, (float)zone.image.z);
        const float3 at = shifted(cell, position, toward_peer);
        const float3 gaps =
            make_float3(periodic_axes > 0 ? 0.0f : gap(at.x, zone.lower.x, zone.upper.x),
                        periodic_axes > 1 ? 0.0f : gap(at.y, zone.lower.y, zone.upper.y),
                        gap(at.z, zone.lower.z, zone.upper.z));
        if (!(dot(gaps, gaps) < radius * radius)) continue;
        const int place = atomic_add_int(&cursors[zone.image.w], 1);
        if (!fill) continue;
        const float3 image = image_in_brick(cell, position, toward_peer, periodic_axes);
        const Export chosen = {slot, (int)image.x, (int)image.y, (int)image.z};
        exports[place] = chosen;
    }
}

KERNEL(GROUP_SIZE)
void pack_records(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Export* RESTRICT exports,
                  int first, int count, GLOBAL float4* positions, GLOBAL float4* velocities,
                  GLOBAL AtomInfo* atom_info, GLOBAL AtomRecord* RESTRICT outbox) {
    const int index = global_id();
    if (index >= count) return;
    const Slots atoms = {positions, velocities, atom_info};
    const Export chosen = exports[first + index];
    AtomRecord record = read_record(atoms, chosen.slot);
    record.position = exported_position(load_cell(box), chosen, record.position);
    outbox[index] = record;
}

KERNEL(GROUP_SIZE)
void unpack_records(GLOBAL const AtomRecord* RESTRICT inbox, int count, int first_slot,
                    GLOBAL float4* positions, GLOBAL float4* velocities,
                    GLOBAL AtomInfo* atom_info) {
    const Slots atoms = {positions, velocities, atom_info};
    if (global_id() < count) write_record(atoms, first_slot + global_id(), inbox[global_id()]);
}

/// Enters halo atoms in slot_of_atom. An owned slot wins, and then the last of several images.
KERNEL(GROUP_SIZE)
void register_halo(GLOBAL const int* RESTRICT import_slots, int first, int count, int owned_slots,
                   GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL int* slot_of_atom) {
    if (global_id() >= count) return;
    const int slot = import_slots[first + global_id()];
    GLOBAL int* named = &slot_of_atom[atom_info[slot].atom];
    const int before = atomic_or_int(named, 0);
    if (before < 0 || before >= owned_slots) atomic_max_int(named, slot);
}

INLINE void request(int atom, GLOBAL int* slot_of_atom, GLOBAL int* requests, int capacity) {
    if (atomic_cas_int(&slot_of_atom[atom], NO_SLOT, REQUESTED) != NO_SLOT) return;
    const int place = atomic_add_int(&requests[0], 1);
    if (place < capacity) requests[1 + place] = atom;
}

/// Lists the bonded partners of owned atoms that this rank lacks, preceded by their count.
KERNEL(GROUP_SIZE)
void request_links(GLOBAL const AtomInfo* RESTRICT atom_info, int slots,
                   GLOBAL const int* RESTRICT link_starts, GLOBAL const int* RESTRICT link_offsets,
                   GLOBAL const int2* RESTRICT extra_links, int extra_count,
                   GLOBAL int* slot_of_atom, GLOBAL int* requests, int capacity) {
    const int slot = global_id();
    if (slot < slots && atom_info[slot].atom != NO_ATOM) {
        const AtomInfo info = atom_info[slot];
        for (int k = link_starts[info.template_atom]; k < link_starts[info.template_atom + 1];
             ++k) {
            request(info.atom + link_offsets[k], slot_of_atom, requests, capacity);
        }
    }
    for (int k = global_id(); k < extra_count; k += global_size()) {
        const int holder = atomic_or_int(&slot_of_atom[extra_links[k].x], 0);
        if (holder >= 0 && holder < slots)
            request(extra_links[k].y, slot_of_atom, requests, capacity);
    }
}

/// Replaces each requested atom index by its owned slot, or NO_SLOT.
KERNEL(GROUP_SIZE)
void answer_requests(GLOBAL const int* RESTRICT slot_of_atom, int owned_slots, int count,
                     GLOBAL int* RESTRICT requests) {
    if (global_id() >= count) return;
    const int slot = slot_of_atom[requests[global_id()]];
    requests[global_id()] = slot >= 0 && slot < owned_slots ? slot : NO_SLOT;
}
