// A cluster's atoms in local memory, where a team meets them with one entry of its row after
// another.
#pragma once

typedef bool Condition;
#define pair_rsqrt fast_rsqrt
#define pair_quotient(above, below) ((above)*fast_reciprocal(below))

#include "kernels/forces/pair_interaction.h"
#include "kernels/search/entry.h"

/// With few Lennard-Jones types the tile holds the cluster's parameters for each of them, and a
/// pair needs no address of its own. Rows are padded so that different types fall in different
/// banks.
#define TILE_TYPES (LJ_TYPES <= MOST_TILE_TYPES ? LJ_TYPES : 1)
#define TILE_ROW (CLUSTER_SIZE + 2)

typedef struct {
    float4 atoms[CLUSTER_SIZE];  // the charges include the prefactor
    float2 parameters[TILE_TYPES * TILE_ROW];
    int table_rows[CLUSTER_SIZE];
    float grid_charges[CLUSTER_SIZE];
} Tile;

typedef struct {
    GLOBAL const DeviceBox* RESTRICT box;
    GLOBAL const float4* RESTRICT positions;
    GLOBAL const int* RESTRICT lj_types;
    GLOBAL const float2* RESTRICT lj_table;
    GLOBAL const float* RESTRICT grid_charges;
} PairInputs;

/// The single atom of an entry.
typedef struct {
    float4 position;
    int slot;
    int lj_type;
} Partner;

INLINE void load_tile(LOCAL Tile* tile, PairInputs inputs, int cluster) {
    const int first = cluster * CLUSTER_SIZE;
    for (int i = team_lane(); i < CLUSTER_SIZE; i += TEAM_SIZE) {
        const float4 atom = inputs.positions[first + i];
        tile->atoms[i] = with_w(xyz(atom), atom.w * COULOMB_PREFACTOR);
        if (LJ_TYPES > MOST_TILE_TYPES) tile->table_rows[i] = inputs.lj_types[first + i] * LJ_TYPES;
        if (LJ_PME) tile->grid_charges[i] = inputs.grid_charges[inputs.lj_types[first + i]];
    }
    if (LJ_TYPES <= MOST_TILE_TYPES && !UNIFORM_LJ) {
        for (int k = team_lane(); k < LJ_TYPES * CLUSTER_SIZE; k += TEAM_SIZE) {
            const int i = k % CLUSTER_SIZE, type = k / CLUSTER_SIZE;
            tile->parameters[type * TILE_ROW + i] =
                inputs.lj_table[inputs.lj_types[first + i] * LJ_TYPES + type];
        }
    }
    team_barrier();
}

INLINE Partner load_partner(PairInputs inputs, uint entry, const bool with_lennard_jones) {
    Partner partner;
    partner.position = entry_position(entry, inputs.positions, inputs.box);
    partner.slot = entry_slot(entry);
    partner.lj_type = with_lennard_jones && !UNIFORM_LJ ? inputs.lj_types[partner.slot] : 1;
    return partner;
}

INLINE Pair make_pair(LOCAL const Tile* tile, PairInputs inputs, int i, float charge,
                      Partner partner, uint mask) {
    Pair pair;
    pair.charges = charge * partner.position.w;
    float2 lj;
    if (UNIFORM_LJ) {
        lj = make_float2(UNIFORM_SIX_C6, UNIFORM_TWELVE_C12);
    } else if (LJ_TYPES <= MOST_TILE_TYPES) {
        lj = tile->parameters[partner.lj_type * TILE_ROW + i];
    } else {
        lj = inputs.lj_table[tile->table_rows[i] + partner.lj_type];
    }
    pair.six_c6 = lj.x;
    pair.twelve_c12 = lj.y;
    pair.grid_c6 = LJ_PME ? tile->grid_charges[i] * inputs.grid_charges[partner.lj_type] : 0.0f;
    pair.excluded = HAS_EXCLUSIONS && (mask & (MASK_EXCLUDED << i)) != 0;
    return pair;
}

INLINE bool interacts(float r2, uint mask, int i) {
    const uint absent = as_it_is(mask & (MASK_ABSENT << i));
    return r2 < CUTOFF_SQUARED && absent == 0;
}
