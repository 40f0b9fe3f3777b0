// The records of free energy, as the host writes them.
#pragma once

/// A template atom in the states A and B.
typedef struct {
    float charge[2];
    float grid_charge[2];  // on the LJ-PME grid
    int type[2];           // a row of the system's own Lennard-Jones table
    int is_perturbed, unused;
} AtomStates;

/// An entry of a pair list, with the members of its row's cluster that make perturbed pairs with
/// it.
typedef struct {
    uint cluster_and_members;  // one bit for each member, and the cluster above them
    uint entry;
} PerturbedEntry;

/// See model/perturbed_terms.h.
typedef struct {
    int atoms[PERTURBED_ATOMS];
    uchar atom_count, form, kind, part;
    int own_sum, coulomb_sum;  // or NO_SUM
    int is_group_pair;
    float a[PERTURBED_PARAMETERS], b[PERTURBED_PARAMETERS];
} PerturbedTermRecord;

typedef struct {
    int atom;
    float change;  // B's charge minus A's
} ChargeChange;
