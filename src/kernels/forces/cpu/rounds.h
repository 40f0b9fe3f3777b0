#pragma once

// A round has an entry of a cluster's row in each lane. A batch of rounds is gathered, meets the
// cluster two atoms at a time, whose forces so stay in registers, and is scattered. Each of these
// loops is a function that is not inlined, which gives it all the registers.

#include "kernels/force_array.h"
#include "kernels/forces/cpu/lj_table.h"
#include "kernels/search/cpu/entries.h"

typedef IntLanes Condition;
#define real Lanes
#define real3 Lanes3
#define pair_rsqrt rsqrt_of_lanes
#define pair_quotient(above, below) ((above) / (below))
#include "kernels/forces/pair_interaction.h"
#undef real
#undef real3

/// On a Zen 5, one atom at a time is 6% slower with AVX-512, and four are 10% slower with AVX2.
enum { ATOMS_AT_ONCE = 2 };

typedef struct {
    Lanes3 force;
    float x, y, z;
    float charge;  // with the prefactor
    float grid_charge;
    int lj_type;
    int index;  // in the cluster
} Atom;

typedef struct {
    Lanes4 partners;
    Lanes3 forces;
    Offsets slots, lj_types;
    IntLanes masks;
    Lanes grid_charges;
} Round;

/// Where the parts of a row end in a batch. A round that straddles two belongs to the earlier.
typedef struct {
    int masked, lennard_jones, all;
} RoundCounts;

typedef struct {
    Lanes3 virial_x, virial_y, virial_z;  // of the partners
    Lanes coulomb_energy, lj_energy;
} Totals;

/// Lanes beyond the `count` entries repeat the round's first, far away. Returns the regions of the
/// slots.
NOT_INLINE IntLanes gather_partners(Round* RESTRICT round, GLOBAL const uint* RESTRICT entries,
                                    int count, GLOBAL const float4* RESTRICT positions,
                                    GLOBAL const DeviceBox* RESTRICT box, int region_shift) {
    IntLanes regions = 0;
    NO_UNROLL
    for (; count > 0; count -= LANE_COUNT, entries += LANE_COUNT, ++round) {
        const IntLanes named = load_ints(entries, count, entries[0]);
        regions |= (IntLanes)(1) << ((named & (int)ENTRY_SLOT_MASK) >> region_shift);
        Lanes4 partners = gather_images(named, positions, box, &round->slots);
        partners.x = LANE_NUMBERS < count ? partners.x : -(float)PADDING_POSITION;
        round->partners = partners;
        round->forces.x = round->forces.y = round->forces.z = 0.0f;
    }
    return regions;
}

NOT_INLINE void gather_types(Round* RESTRICT round, int rounds, GLOBAL const int* RESTRICT lj_types,
                             GLOBAL const float* RESTRICT grid_charges) {
    NO_UNROLL
    for (const Round* end = round + rounds; round < end; ++round) {
        UNROLL
        for (int lane = 0; lane < LANE_COUNT; ++lane) {
            // Four floats to a slot are also its four bytes here.
            const int type =
                *(GLOBAL const int*)((GLOBAL const char*)lj_types + round->slots.of_lane[lane]);
            round->lj_types.of_lane[lane] = type;
            if (LJ_PME) ((float*)&round->grid_charges)[lane] = grid_charges[type];
        }
    }
}

INLINE Pair make_pair(const Atom* atom, const Round* round, const LennardJonesTable* table,
                      const int part) {
    LennardJones lj = {UNIFORM_SIX_C6, UNIFORM_TWELVE_C12};
    if (part != CHARGE_ONLY && !UNIFORM_LJ) lj = look_up(table, atom->lj_type, &round->lj_types);
    const Pair pair = {
        atom->charge * round->partners.w, lj.six_c6, lj.twelve_c12,
        atom->grid_charge * round->grid_charges,
        part == MASKED ? (round->masks & (MASK_EXCLUDED << atom->index)) != 0 : (Condition)(0)};
    return pair;
}

INLINE void meet_rounds(const Atom* atoms, Lanes3* on_atoms, Round* round, const Round* end,
                        const LennardJonesTable* table, Totals* RESTRICT totals, const int part) {
    NO_UNROLL
    for (; round < end; ++round) {
        Lanes3 on_partners = round->forces;
        UNROLL
        for (int i = 0; i < ATOMS_AT_ONCE; ++i) {
            const Atom* atom = atoms + i;
            const Lanes3 d = {round->partners.x - atom->x, round->partners.y - atom->y,
                              round->partners.z - atom->z};
            const Lanes r2 = squared_distance(d);
            Condition counts = r2 < CUTOFF_SQUARED;
            if (part == MASKED) counts &= (round->masks & (MASK_ABSENT << atom->index)) == 0;
            const Interaction result =
                interact(make_pair(atom, round, table, part), r2, part != CHARGE_ONLY);
            const Lanes force = counts ? result.force : 0.0f;
            add_scaled(&on_partners, force, d);
            add_scaled(&on_atoms[i], -force, d);
            if (WITH_ENERGIES) {
                totals->coulomb_energy += counts ? result.coulomb_energy : 0.0f;
                totals->lj_energy += counts ? result.lj_energy : 0.0f;
            }
        }
        round->forces = on_partners;
    }
}

/// Without RESTRICT, the atoms are read where they are used, which costs no register.
NOT_INLINE void meet_batch(Atom* atoms, Round* batch, RoundCounts counts,
                           const LennardJonesTable* table, Totals* RESTRICT totals) {
    Lanes3 on_atoms[ATOMS_AT_ONCE];
    UNROLL
    for (int i = 0; i < ATOMS_AT_ONCE; ++i) on_atoms[i] = atoms[i].force;
    const bool has_lennard_jones = !HAS_CHARGE_ONLY_ATOMS || atoms->lj_type != NO_LENNARD_JONES;
    Round* unmasked = batch + counts.masked;
    Round* charge_only = has_lennard_jones ? batch + counts.lennard_jones : unmasked;
    meet_rounds(atoms, on_atoms, batch, unmasked, table, totals, MASKED);
    meet_rounds(atoms, on_atoms, unmasked, charge_only, table, totals, LENNARD_JONES);
    if (HAS_CHARGE_ONLY_ATOMS)
        meet_rounds(atoms, on_atoms, charge_only, batch + counts.all, table, totals, CHARGE_ONLY);
    UNROLL
    for (int i = 0; i < ATOMS_AT_ONCE; ++i) atoms[i].force = on_atoms[i];
}

/// Positions in the virial count from `origin`.
NOT_INLINE void scatter_forces(const Round* RESTRICT round, int rounds,
                               GLOBAL Force* RESTRICT forces, float4 origin,
                               Totals* RESTRICT totals) {
    NO_UNROLL
    for (const Round* end = round + rounds; round < end; ++round) {
        float4 rows[LANE_COUNT];
        out_of_lanes(round->forces, round->forces.z, rows);
        UNROLL
        for (int lane = 0; lane < LANE_COUNT; ++lane) {
            const size_t bytes = round->slots.of_lane[lane] * (sizeof(Force) / 4);
            accumulate((GLOBAL Force*)((GLOBAL char*)forces + bytes), to_force(rows[lane]));
        }
        if (WITH_VIRIAL) {
            add_scaled(&totals->virial_x, round->partners.x - origin.x, round->forces);
            add_scaled(&totals->virial_y, round->partners.y - origin.y, round->forces);
            add_scaled(&totals->virial_z, round->partners.z - origin.z, round->forces);
        }
    }
}
