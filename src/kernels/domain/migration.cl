// Handing atoms to the ranks whose domains they have entered. An update group follows its leader.
#include "kernels/domain/records.h"

#define GROUP_SIZE 128

/// A leader this little outside the brick is not wrapped, lest rounding move it back and forth.
#define BRICK_TOLERANCE 1e-5f

INLINE bool is_in_brick(float3 fraction) {
    const float furthest =
        fmax(fabs(fraction.x - 0.5f), fmax(fabs(fraction.y - 0.5f), fabs(fraction.z - 0.5f)));
    return furthest < 0.5f + BRICK_TOLERANCE;
}

/// As Decomposition::owner_of(). `uppers` has each domain's far corner.
INLINE int owner_of(float3 fraction, GLOBAL const float4* uppers, int along_x, int along_y,
                    int along_z) {
    int rank = 0;
    for (int z = 1; z < along_z && fraction.z >= uppers[rank].z; ++z) rank += along_x * along_y;
    for (int y = 1; y < along_y && fraction.y >= uppers[rank].y; ++y) rank += along_x;
    for (int x = 1; x < along_x && fraction.x >= uppers[rank].x; ++x) rank += 1;
    return rank;
}

/// Finds each atom's new rank, and the shift that puts it beside its leader in the brick. Counts
/// departing atoms by rank.
KERNEL(GROUP_SIZE)
void route_atoms(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT positions,
                 GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const int* RESTRICT slot_of_atom,
                 GLOBAL const int* RESTRICT leader_offsets, GLOBAL const float4* RESTRICT uppers,
                 int along_x, int along_y, int along_z, int rank, int slots,
                 GLOBAL float4* RESTRICT routes, GLOBAL int* counts) {
    const int slot = global_id();
    if (slot >= slots || atom_info[slot].atom == NO_ATOM) return;
    const AtomInfo info = atom_info[slot];
    const Cell cell = load_cell(box);
    const float3 position = xyz(positions[slot]);
    float3 leader = xyz(positions[slot_of_atom[info.atom + leader_offsets[info.template_atom]]]);
    if (!is_in_brick(leader * cell.inverse)) {
        leader =
            shifted(cell, leader, image_in_brick(cell, leader, make_float3(0.0f, 0.0f, 0.0f), 3));
    }
    const float3 middle = 0.5f * make_float3(cell.a.x, cell.b.y, cell.c.z);
    const float3 image =
        image_in_brick(cell, position - leader + middle, make_float3(0.0f, 0.0f, 0.0f), 3);
    const int owner = owner_of(leader * cell.inverse, uppers, along_x, along_y, along_z);
    routes[slot] = with_w(image, (float)owner);
    if (owner != rank) atomic_add_int(&counts[owner], 1);
}

/// Packs departing atoms. `cursors` starts at each rank's offset in the outbox.
KERNEL(GROUP_SIZE)
void evict_atoms(GLOBAL const DeviceBox* RESTRICT box, GLOBAL const float4* RESTRICT routes,
                 int rank, int slots, int periodic_axes, GLOBAL float4* positions,
                 GLOBAL float4* velocities, GLOBAL AtomInfo* atom_info, GLOBAL int* slot_of_atom,
                 GLOBAL int* cursors, GLOBAL AtomRecord* RESTRICT outbox) {
    const int slot = global_id();
    if (slot >= slots || atom_info[slot].atom == NO_ATOM) return;
    const Slots atoms = {positions, velocities, atom_info};
    const float4 route = routes[slot];

    // The sort wraps the periodic axes atom by atom; undoing that here would add rounding each
    // time.
    const float3 image = make_float3(periodic_axes > 0 ? 0.0f : route.x,
                                     periodic_axes > 1 ? 0.0f : route.y, route.z);
    AtomRecord record = read_record(atoms, slot);
    record.position =
        with_w(shifted(load_cell(box), xyz(record.position), image), record.position.w);
    if ((int)route.w == rank) {
        positions[slot] = record.position;
        return;
    }
    outbox[atomic_add_int(&cursors[(int)route.w], 1)] = record;
    slot_of_atom[record.info.atom] = NO_SLOT;
    make_padding(atoms, slot);
}

/// Arriving atoms take any free slots; the next sort orders them.
KERNEL(GROUP_SIZE)
void admit_atoms(GLOBAL const AtomRecord* RESTRICT inbox, int arrivals, int slots,
                 GLOBAL float4* positions, GLOBAL float4* velocities, GLOBAL AtomInfo* atom_info,
                 GLOBAL int* tickets) {
    const int slot = global_id();
    if (slot >= slots || atom_info[slot].atom != NO_ATOM) return;
    const Slots atoms = {positions, velocities, atom_info};
    const int ticket = atomic_add_int(tickets, 1);
    if (ticket < arrivals) write_record(atoms, slot, inbox[ticket]);
}
