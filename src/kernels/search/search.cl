// The pair search. A team finds the atoms within the outer radius of one cluster.
//
// Seen through all periodic images, owned atoms are ordered by (image along c, z cell, image along
// b, y cell, image along a, slot). A cluster takes the atoms that come after it, so each pair is
// listed once. Of the halo it takes every atom: a pair across ranks is imported by one of them
// only.
#include "kernels/search/cell_grid.h"
#include "kernels/search/entry.h"
#include "kernels/search/exclusions.h"
#include "kernels/search/probe.h"
#include "kernels/status.h"

#define GROUP_SIZE TEAM_GROUP(TUNED_GROUP_SIZE)
#define TEAMS (GROUP_SIZE / TEAM_SIZE)

/// Covers the rounding of cell boundaries.
#define CELL_MARGIN 1e-3f

typedef struct {
    ExclusionRange exclusions[CLUSTER_SIZE];
    int run_ends[TEAM_SIZE];     // cumulative candidate counts of the runs
    int run_offsets[TEAM_SIZE];  // from a candidate's number to its slot
} TeamMemory;

/// What stays the same during one cluster's search.
typedef struct {
    int cluster;
    int own_y, own_z;  // the cluster's column
    bool among_owned;
    float reach;
    CellGrid grid;
    CellMap map;
    GLOBAL const int* cell_starts;
    GLOBAL const float4* positions;
    GLOBAL const int* lj_types;
    GLOBAL const DeviceBox* box;
    ExclusionTables exclusions;
    LOCAL TeamMemory* memory;
} Search;

/// Masked entries are never pruned, so they go straight to the inner row. The outer row fills from
/// both ends: with Lennard-Jones from the front, without from the back.
typedef struct {
    GLOBAL uint* outer;
    GLOBAL uint* inner;
    GLOBAL uint* masks;
    int capacity, mask_capacity;
    RowSizes sizes;
} Row;

INLINE uint mask_of(const Search* search, int slot, int image, int atom, bool near) {
    uint mask = 0;
    if (HAS_EXCLUSIONS && near) {
        mask = MASK_EXCLUDED * exclusion_bits(search->exclusions, search->memory->exclusions,
                                              search->cluster, atom);
    }
    if (slot / CLUSTER_SIZE == search->cluster && image == image_index(0, 0, 0)) {
        mask |= MASK_ABSENT * ((0xffu << (slot % CLUSTER_SIZE)) & 0xffu);
    }
    return mask;
}

#if CPU_SHAPES
#include "kernels/search/cpu/runs.h"
#else
/// Appends each work-item's candidate atom, if it is within the cluster's radius.
INLINE void consider(Team team, const Search* search, const Probe* probe, Row* row,
                     bool has_candidate, int slot, int image) {
    const uint entry = make_entry(slot, image);
    bool near = false, lennard_jones = false;
    uint mask = 0;
    if (has_candidate) {
        const int atom = search->exclusions.atom_info[slot].atom;
        lennard_jones = search->lj_types[slot] != NO_LENNARD_JONES;
        near = reaches(probe, xyz(entry_position(entry, search->positions, search->box)));
        mask = mask_of(search, slot, image, atom, near);
    }
    const TeamMask masked = team_ballot(team, mask != 0);
    const TeamMask front = team_ballot(team, near && mask == 0 && lennard_jones);
    const TeamMask back = team_ballot(team, near && mask == 0 && !lennard_jones);
    if (mask != 0) {
        const int at = row->sizes.masked + count_votes_before(masked);
        if (at < row->mask_capacity) {
            row->inner[at] = entry;
            row->masks[at] = mask;
        }
    } else if (near) {
        const int from_end = lennard_jones ? row->sizes.lennard_jones + count_votes_before(front)
                                           : row->sizes.charge_only + count_votes_before(back);
        if (from_end < row->capacity)
            row->outer[lennard_jones ? from_end : row->capacity - 1 - from_end] = entry;
    }
    row->sizes.masked += count_votes(masked);
    row->sizes.lennard_jones += count_votes(front);
    row->sizes.charge_only += count_votes(back);
}

/// Each work-item supplies a run of slots; the team shares their candidates evenly.
INLINE void consider_runs(Team team, const Search* search, const Probe* probe, Row* row, int2 run,
                          int image) {
    const int size = run.y - run.x;
    const int before = team_prefix_int(team, size);
    const int candidates = team_shuffle_int(team, before + size, TEAM_SIZE - 1);
    search->memory->run_ends[team_lane()] = before + size;
    search->memory->run_offsets[team_lane()] = run.x - before;
    team_barrier();
    int current = 0;
    for (int base = 0; base < candidates; base += TEAM_SIZE) {
        const int candidate = min(base + team_lane(), candidates - 1);
        while (candidate >= search->memory->run_ends[current]) ++current;
        consider(team, search, probe, row, base + team_lane() < candidates,
                 candidate + search->memory->run_offsets[current], image);
    }
    team_barrier();
}
#endif

/// The gap, in cells, between an interval and one cell.
INLINE float gap_to_cell(float lower, float upper, int cell, int cells) {
    const float below = cell > 0 ? (float)cell - upper : 0.0f;
    const float above = cell < cells - 1 ? lower - (float)(cell + 1) : 0.0f;
    return fmax(fmax(below, above), 0.0f);
}

/// Compares a column of an image with the cluster's own: negative, zero or positive.
INLINE int column_order(const Search* search, int4 image, int y, int z) {
    if (!search->among_owned || image.z != 0) return 1;
    if (z != search->own_z) return z - search->own_z;
    if (image.y != 0) return image.y;
    return y != search->own_y ? y - search->own_y : image.x;
}

/// The slots of one column that may be in reach of a bounding box, given in cell coordinates.
INLINE int2 run_in_column(const Search* search, float3 lower, float3 upper, int4 image, int y,
                          int z) {
    const float gap_y =
        gap_to_cell(lower.y, upper.y, y, search->grid.cells_y) / search->map.scale.y;
    const float gap_z =
        gap_to_cell(lower.z, upper.z, z, search->grid.cells_z) / search->map.scale.z;
    const float left = search->reach * search->reach - gap_y * gap_y - gap_z * gap_z;
    const int order = column_order(search, image, y, z);
    if (!(left > 0.0f) || order < 0) return make_int2(0, 0);

    const float reach_x = sqrt(left) * search->map.scale.x;
    GLOBAL const int* starts =
        search->cell_starts + first_cell_of(search->grid, z * search->grid.cells_y + y);
    const int first = order == 0 ? search->cluster * CLUSTER_SIZE
                                 : starts[cell_along(lower.x - reach_x, search->grid.cells_x)];
    return make_int2(first,
                     max(first, starts[cell_along(upper.x + reach_x, search->grid.cells_x) + 1]));
}

INLINE void search_image(Team team, const Search* search, const Probe* probe, Row* row,
                         int4 image) {
    const int index = image_index(image.x, image.y, image.z);
    const float3 shift = xyz(search->box->image_shifts[index]);
    const float3 lower = (probe->lower - shift) * search->map.scale - search->map.offset;
    const float3 upper = (probe->upper - shift) * search->map.scale - search->map.offset;
    const float3 reach = search->reach * search->map.scale;
    const int first_y = cell_along(lower.y - reach.y, search->grid.cells_y);
    const int first_z = search->among_owned && image.z == 0
                            ? search->own_z
                            : cell_along(lower.z - reach.z, search->grid.cells_z);
    const int width = cell_along(upper.y + reach.y, search->grid.cells_y) - first_y + 1;
    const int columns = width * (cell_along(upper.z + reach.z, search->grid.cells_z) - first_z + 1);
    for (int base = 0; base < columns; base += TEAM_SIZE) {
        const int column = base + team_lane();
        int2 run = make_int2(0, 0);
        if (column < columns)
            run = run_in_column(search, lower, upper, image, first_y + column % width,
                                first_z + column / width);
        consider_runs(team, search, probe, row, run, index);
    }
}

/// The first and last images along an axis that overlap an interval.
INLINE int2 images_along(bool periodic, float lower, float upper, float inverse_edge, int most) {
    const float limit = periodic ? (float)most : 0.0f;
    return make_int2((int)fmin(fmax(floor(lower * inverse_edge), -limit), limit),
                     (int)fmin(fmax(floor(upper * inverse_edge), -limit), limit));
}

INLINE void search_images(Team team, const Search* search, const Probe* probe, Row* row, Cell box,
                          int periodic_axes) {
    const float3 reach = make_float3(search->reach, search->reach, search->reach);
    const float3 lower = probe->lower - reach, upper = probe->upper + reach;
    const int last_c = images_along(periodic_axes > 2, lower.z, upper.z, box.images_per_z, 1).y;
    for (int c = 0; c <= last_c; ++c) {
        const float lean_y = (float)c * box.c.y;
        const int2 along_b = images_along(periodic_axes > 1, lower.y - lean_y, upper.y - lean_y,
                                          box.inverse.y, IMAGES_Y);
        for (int b = along_b.x; b <= along_b.y; ++b) {
            const float lean_x = (float)c * box.c.x + (float)b * box.b.x;
            const int2 along_a = images_along(periodic_axes > 0, lower.x - lean_x, upper.x - lean_x,
                                              box.inverse.x, IMAGES_X);
            for (int a = along_a.x; a <= along_a.y; ++a)
                search_image(team, search, probe, row, make_int4(a, b, c, 0));
        }
    }
}

/// A row that overflows is left empty, and halts the device so that the host enlarges the list.
INLINE RowSizes finish_row(GLOBAL Status* status, const Row* row) {
    const int entries = size_of_row(row->sizes);
    if (entries <= row->capacity && row->sizes.masked <= row->mask_capacity) return row->sizes;
    atomic_max_int(&status->entries_needed, entries);
    atomic_max_int(&status->masks_needed, row->sizes.masked);
    halt(status, HALT_LIST_OVERFLOW, 0, NO_ATOM);
    const RowSizes empty = {0, 0, 0, 0};
    return empty;
}

/// Whether a barostat has shrunk the box below what the cut-off needs (Box::longest_cutoff()), or
/// until the list needs more periodic images than an entry can encode.
INLINE bool is_too_small(Cell box, float cutoff, float radius) {
    const float3 c = period_c(box);
    const float half_vector = 0.5f * fmin(length(box.a), fmin(length(box.b), length(c)));
    const float longest_cutoff = fmin(half_vector, box.b.y - fabs(c.y));
    return cutoff > 1.00001f * longest_cutoff || radius > fmin(box.a.x, fmin(box.b.y, c.z));
}

KERNEL_RESIDENT(GROUP_SIZE, RESIDENT_GROUPS)
void search_pairs(GLOBAL Status* status, GLOBAL const DeviceBox* RESTRICT box,
                  GLOBAL const CellGrid* RESTRICT grid, GLOBAL const int* RESTRICT cell_starts,
                  GLOBAL const int* RESTRICT cluster_columns,
                  GLOBAL const float4* RESTRICT positions,
                  GLOBAL const AtomInfo* RESTRICT atom_info, GLOBAL const int* RESTRICT lj_types,
                  GLOBAL const int* RESTRICT exclusion_starts,
                  GLOBAL const int* RESTRICT exclusion_offsets, int clusters, int among_owned,
                  int periodic_axes, float cutoff, float radius, int capacity, int mask_capacity,
                  GLOBAL uint* RESTRICT outer, GLOBAL uint* RESTRICT inner,
                  GLOBAL uint* RESTRICT masks, GLOBAL RowSizes* RESTRICT outer_sizes,
                  GLOBAL int* reach_of_rows) {
    DECLARE_TEAM(team);
    SHARED TeamMemory memory[TEAMS];
    const int cluster = team_id();
    if (cluster >= clusters) return;
    const Cell cell = load_cell(box);
    if (global_id() == 0) status->hot_atoms = 0;
    if (global_id() == 0 && is_too_small(cell, cutoff, radius))
        halt(status, HALT_BOX_TOO_SMALL, 0, NO_ATOM);

    const long first = (long)cluster * capacity;
    Row row = {outer + first, inner + first, masks + (long)cluster * mask_capacity,
               capacity,      mask_capacity, {0, 0, 0, 0}};
    if (atom_info[cluster * CLUSTER_SIZE].atom != NO_ATOM) {
        const int column = among_owned ? cluster_columns[cluster] : 0;
        const Search search = {cluster,
                               column % grid->cells_y,
                               column / grid->cells_y,
                               among_owned != 0,
                               radius + CELL_MARGIN,
                               *grid,
                               cell_map(*grid, cell),
                               cell_starts,
                               positions,
                               lj_types,
                               box,
                               {atom_info, exclusion_starts, exclusion_offsets},
                               &memory[team_in_group()]};
        for (int i = team_lane(); i < CLUSTER_SIZE; i += TEAM_SIZE) {
            search.memory->exclusions[i] =
                exclusion_range(search.exclusions, cluster * CLUSTER_SIZE + i);
        }
        const Probe probe = make_probe(positions, cluster, radius);
        search_images(team, &search, &probe, &row, cell, periodic_axes);
    }
    if (team_lane() != 0) return;
    outer_sizes[cluster] = finish_row(status, &row);
    if (!among_owned && size_of_row(row.sizes) > 0) {
        atomic_max_int(&reach_of_rows[0], clusters - cluster);
        atomic_max_int(&reach_of_rows[1], cluster + 1);
    }
}

/// Lennard-Jones types by slot, so that the loops over pairs need no second look-up.
KERNEL(128)
void label_types(GLOBAL const AtomInfo* RESTRICT atom_info,
                 GLOBAL const int* RESTRICT template_types, int slots,
                 GLOBAL int* RESTRICT lj_types) {
    const int slot = global_id();
    if (slot >= slots) return;
    const AtomInfo info = atom_info[slot];
    lj_types[slot] = info.atom == NO_ATOM ? NO_LENNARD_JONES : template_types[info.template_atom];
}
