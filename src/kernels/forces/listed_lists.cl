// Turns the fused terms of the molecule types into this rank's entries, after a sort. There is one
// list for each shape of fused term, so that a team runs one formula, and entries follow the order
// of their owners' slots, so that it reads and adds to few cache lines.
//
// A source is an atom that may own fused terms: an owned slot, or after those, an atom that owns
// intermolecular terms. One team takes one chunk of sources for one list.
#include "kernels/forces/records.h"
#include "kernels/layout.h"

#define GROUP_SIZE TEAM_GROUP(128)

typedef struct {
    int atom, first, count;  // its templates
} Source;

INLINE Source find_source(int index, int list, int owned_slots, int extra_owner_count,
                          int rows_per_list, GLOBAL const AtomInfo* atom_info,
                          GLOBAL const int* slot_of_atom, GLOBAL const int* extra_owners,
                          GLOBAL const int* template_starts) {
    Source source = {NO_ATOM, 0, 0};
    int row = 0;
    const int extra = index - owned_slots;
    if (extra < 0) {
        source.atom = atom_info[index].atom;
        row = atom_info[index].template_atom;
    } else if (extra < extra_owner_count) {
        const int slot = slot_of_atom[extra_owners[extra]];
        if (slot != NO_SLOT && slot < owned_slots) source.atom = extra_owners[extra];
        row = rows_per_list - extra_owner_count + extra;
    }
    if (source.atom != NO_ATOM) {
        source.first = template_starts[list * rows_per_list + row];
        source.count = template_starts[list * rows_per_list + row + 1] - source.first;
    }
    return source;
}

/// Turns the sizes of chunks into their starts. One team takes one list.
KERNEL(GROUP_SIZE)
void place_chunks(int lists, int chunks, GLOBAL int* RESTRICT chunk_starts) {
    DECLARE_TEAM(team);
    int placed = 0;
    for (int first = 0; first < chunks; first += TEAM_SIZE) {
        const int index = team_id() * chunks + first + team_lane();
        const bool exists = team_id() < lists && first + team_lane() < chunks;
        const int count = exists ? chunk_starts[index] : 0;
        const int before = team_prefix_int(team, count);
        if (exists) chunk_starts[index] = placed + before;
        placed += team_sum_int(team, count);
    }
}

/// A fused term with an atom that this rank lacks stays unused and uncounted, which the engine
/// notices. For an order that repeats, a first launch that `only_counts` leaves sizes for
/// place_chunks.
KERNEL(GROUP_SIZE)
void fill_entries(int only_counts, int lists, int chunks, int owned_slots, int extra_owner_count,
                  int rows_per_list, GLOBAL const AtomInfo* RESTRICT atom_info,
                  GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const int* RESTRICT extra_owners,
                  GLOBAL const int* RESTRICT template_starts,
                  GLOBAL const FusedTermTemplate* RESTRICT templates,
                  GLOBAL const int* RESTRICT list_starts, GLOBAL int* RESTRICT list_sizes,
                  GLOBAL int* RESTRICT chunk_starts, GLOBAL TermLayout* RESTRICT layouts,
                  GLOBAL int4* RESTRICT entry_slots, GLOBAL int* RESTRICT fifth_slots,
                  GLOBAL Status* status) {
    DECLARE_TEAM(team);
    const int list = min(team_id() / chunks, lists - 1), chunk = team_id() - list * chunks;
    const Source source =
        find_source(chunk * TEAM_SIZE + team_lane(), list, owned_slots, extra_owner_count,
                    rows_per_list, atom_info, slot_of_atom, extra_owners, template_starts);
    const int total = team_sum_int(team, source.count);
    if (only_counts && team_lane() == 0 && chunk < chunks) chunk_starts[team_id()] = total;
    int start = 0;
    if (team_lane() == 0 && total > 0) {
        start = DETERMINISTIC ? chunk_starts[team_id()] : atomic_add_int(&list_sizes[list], total);
    }
    start = list_starts[list] + team_shuffle_int(team, start, 0);
    start += team_prefix_int(team, source.count);

    int complete = 0;
    GLOBAL const int* slot_at = slot_of_atom + max(source.atom, 0);
    for (int k = 0; k < source.count && !only_counts; ++k) {
        const FusedTermTemplate fused = templates[source.first + k];
        const int4 slots = make_int4(slot_at[fused.offsets.x], slot_at[fused.offsets.y],
                                     slot_at[fused.offsets.z], slot_at[fused.offsets.w]);
        const int fifth = slot_at[fused.fifth_offset];
        if (min(min(min(slots.x, slots.y), min(slots.z, slots.w)), fifth) == NO_SLOT) continue;
        layouts[start + k] = fused.layout;
        entry_slots[start + k] = slots;
        if (fused.layout.atoms == 5) fifth_slots[start + k] = fifth;
        ++complete;
    }
    complete = team_sum_int(team, complete);
    if (team_lane() == 0 && complete > 0) atomic_add_int(&status->listed_terms, complete);
}
