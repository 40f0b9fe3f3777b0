// After a search, finds the pairs with a perturbed atom in a pair list. A team scans one row.
#include "kernels/formulas/perturbed_forms.h"

#include "kernels/alchemy/records.h"
#include "kernels/search/entry.h"
#include "kernels/status.h"

typedef struct {
    uint real_atoms, perturbed;  // one bit for each member of the cluster
} Members;

INLINE bool is_perturbed(int slot, GLOBAL const AtomInfo* atom_info,
                         GLOBAL const AtomStates* atom_states) {
    const AtomInfo info = atom_info[slot];
    return info.atom != NO_ATOM && atom_states[info.template_atom].is_perturbed;
}

/// The members that make a perturbed pair with an entry. Excluded pairs are among the terms.
INLINE uint members_for(uint entry, uint mask, Members members, GLOBAL const AtomInfo* atom_info,
                        GLOBAL const AtomStates* atom_states) {
    const int slot = entry_slot(entry);
    if (atom_info[slot].atom == NO_ATOM) return 0;
    const uint skipped = mask / MASK_EXCLUDED | mask / MASK_ABSENT;
    return (is_perturbed(slot, atom_info, atom_states) ? members.real_atoms : members.perturbed) &
           ~skipped;
}

/// The room is in proportion to the rows' capacity, so a shortage asks for longer rows.
KERNEL(TEAM_GROUP(128))
void select_pairs(int clusters, int capacity, int mask_capacity,
                  GLOBAL const RowSizes* RESTRICT outer_sizes, GLOBAL const uint* RESTRICT outer,
                  GLOBAL const uint* RESTRICT inner, GLOBAL const uint* RESTRICT masks,
                  GLOBAL const AtomInfo* RESTRICT atom_info,
                  GLOBAL const AtomStates* RESTRICT atom_states, int room, GLOBAL int* count,
                  GLOBAL PerturbedEntry* RESTRICT selected, GLOBAL Status* status) {
    const int cluster = team_id();
    if (cluster >= clusters) return;
    Members members = {0, 0};
    for (int member = 0; member < CLUSTER_SIZE; ++member) {
        const int slot = cluster * CLUSTER_SIZE + member;
        if (atom_info[slot].atom != NO_ATOM) members.real_atoms |= 1u << member;
        if (is_perturbed(slot, atom_info, atom_states)) members.perturbed |= 1u << member;
    }

    // Masked entries begin the inner row. The outer one is filled from both ends.
    const RowSizes sizes = outer_sizes[cluster];
    const long row = (long)cluster * capacity;
    for (int index = team_lane(); index < size_of_row(sizes); index += TEAM_SIZE) {
        const int unmasked = index - sizes.masked, from_back = unmasked - sizes.lennard_jones;
        const uint entry = unmasked < 0    ? inner[row + index]
                           : from_back < 0 ? outer[row + unmasked]
                                           : outer[row + capacity - 1 - from_back];
        const uint mask = unmasked < 0 ? masks[(long)cluster * mask_capacity + index] : 0;
        const uint paired = members_for(entry, mask, members, atom_info, atom_states);
        if (paired == 0) continue;
        const int place = atomic_add_int(count, 1);
        if (place < room) {
            const PerturbedEntry found = {(uint)cluster << CLUSTER_SIZE | paired, entry};
            selected[place] = found;
        } else {
            atomic_max_int(&status->entries_needed, capacity + capacity / 4);
            halt(status, HALT_LIST_OVERFLOW, 0, NO_ATOM);
        }
    }
}
