// The cell grid and the pair list in device memory.
#pragma once

/// A division of part of the box into cells. The cells along x form a column, and columns are
/// ordered by z and then y. The outermost cells also take whatever lies beyond them.
typedef struct {
    float4 lower;       // the first corner, as a fraction of the box's diagonal
    float4 resolution;  // cells per box diagonal
    int cells_x, cells_y, cells_z;
    int periodic_axes;  // the first this many axes span the whole box and wrap around
} CellGrid;

/// An entry of a pair list is an atom's slot and, above it, the index of a periodic image.
enum { ENTRY_SLOT_BITS = 24, ENTRY_SLOT_MASK = (1 << ENTRY_SLOT_BITS) - 1 };

/// A mask has two bits for each atom of the cluster. An excluded pair keeps its Ewald or
/// reaction-field correction; an absent one is the atom itself, or belongs to another entry.
enum { MASK_EXCLUDED = 1, MASK_ABSENT = 1 << CLUSTER_SIZE };

/// A row holds entries with a mask, then those with Lennard-Jones, then those with a charge alone.
typedef struct {
    int masked, lennard_jones, charge_only, unused;
} RowSizes;

/// The Lennard-Jones type of an atom that has no such interaction.
enum { NO_LENNARD_JONES = 0 };
