// Builds the virtual sites of one level, or spreads their forces. One work-item takes one slot.
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/forces/records.h"
#include "kernels/formulas/virtual_sites.h"
#include "kernels/status.h"
#include "kernels/sums.h"

#define GROUP_SIZE TEAM_GROUP(128)

/// Leaves each slot its site's template, and the slots and parameters of the first parents. A step
/// then reaches their positions with three loads in turn, in place of eight or more. A site whose
/// parent is not on this rank was left behind by atoms that ran away.
KERNEL(128)
void find_parents(int owned_slots, GLOBAL const AtomInfo* RESTRICT atom_info,
                  GLOBAL const int* RESTRICT slot_of_atom,
                  GLOBAL const SiteTemplate* RESTRICT templates,
                  GLOBAL const SiteParent* RESTRICT parents, GLOBAL Status* status,
                  GLOBAL SiteTemplate* RESTRICT shapes, GLOBAL NearParents* RESTRICT near) {
    const int slot = global_id();
    if (slot >= owned_slots) return;
    const AtomInfo info = atom_info[slot];
    SiteTemplate shape = {0, 0, 0, 0};
    if (info.atom != NO_ATOM) shape = templates[info.template_atom];
    for (int k = 0; k < shape.parent_count; ++k) {
        const SiteParent parent = parents[shape.first_parent + k];
        const int parent_slot = slot_of_atom[info.atom + parent.offset];
        if (parent_slot == NO_SLOT) {
            halt(status, HALT_RUNAWAY_ATOM, 0, info.atom);
            shape.level = 0;
        }
        if (k >= NEAR_PARENTS) continue;
        near[slot].slots[k] = parent_slot;
        near[slot].parameters[k] = parent.parameter;
    }
    shapes[slot] = shape;
}

typedef struct {
    int kind, parent_count;
    NearParents near;  // one that is missing is the first again, with a parameter of zero
    GLOBAL const SiteParent* parents;
    GLOBAL const AtomInfo* info;
    GLOBAL const int* slot_of_atom;
} Site;

INLINE Site load_site(SiteTemplate shape, NearParents near, GLOBAL const SiteParent* parents,
                      GLOBAL const AtomInfo* info, GLOBAL const int* slot_of_atom) {
    UNROLL
    for (int k = 1; k < NEAR_PARENTS; ++k) {
        if (k < shape.parent_count) continue;
        near.slots[k] = near.slots[0];
        near.parameters[k] = 0.0f;
    }
    const Site site = {shape.kind, shape.parent_count, near, parents + shape.first_parent,
                       info,       slot_of_atom};
    return site;
}

INLINE int far_parent_slot(const Site* site, int parent) {
    return site->slot_of_atom[site->info->atom + site->parents[parent].offset];
}

/// From the first parent to the next ones. Returns the first's position.
INLINE float3 load_arms(const Site* site, GLOBAL const float4* positions, Cell cell, float3* arms) {
    const float3 first = xyz(positions[site->near.slots[0]]);
    UNROLL
    for (int k = 0; k < MAX_SITE_ARMS; ++k)
        arms[k] = nearest_image(cell, xyz(positions[site->near.slots[k + 1]]) - first);
    return first;
}

KERNEL(GROUP_SIZE)
void construct_sites(int level, int owned_slots, GLOBAL const SiteTemplate* RESTRICT shapes,
                     GLOBAL const NearParents* RESTRICT near,
                     GLOBAL const SiteParent* RESTRICT parents,
                     GLOBAL const AtomInfo* RESTRICT atom_info,
                     GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const DeviceBox* RESTRICT box,
                     GLOBAL const Status* RESTRICT status, GLOBAL float4* positions) {
    const int slot = min(global_id(), owned_slots - 1);
    const SiteTemplate shape = shapes[slot];
    const Cell cell = load_cell(box);
    if (is_halted(status) || shape.level != level || global_id() >= owned_slots) return;

    const float4 old = positions[slot];
    const Site site = load_site(shape, near[slot], parents, &atom_info[slot], slot_of_atom);
    float3 arms[MAX_SITE_ARMS];
    const float3 first = load_arms(&site, positions, cell, arms);
    float3 offset = make_float3(0.0f, 0.0f, 0.0f);
    if (ONLY_MEANS || site.kind == SITE_WEIGHTED) {
        UNROLL
        for (int k = 0; k < MAX_SITE_ARMS; ++k) offset += site.near.parameters[k + 1] * arms[k];
        for (int k = NEAR_PARENTS; k < site.parent_count; ++k) {
            offset += site.parents[k].parameter *
                      nearest_image(cell, xyz(positions[far_parent_slot(&site, k)]) - first);
        }
    } else {
        offset = site_offset(site.kind, site.near.parameters, arms);
    }

    // The site keeps its image, on which the pair list relies.
    positions[slot] = with_w(image_near(cell, first + offset, xyz(old)), old.w);
}

INLINE void spread_by_weights(const Site* site, float3 force, GLOBAL Force* forces) {
    UNROLL
    for (int k = 0; k < NEAR_PARENTS; ++k) {
        if (k < site->parent_count)
            add_force(forces, site->near.slots[k], site->near.parameters[k] * force);
    }
    for (int k = NEAR_PARENTS; k < site->parent_count; ++k)
        add_force(forces, far_parent_slot(site, k), site->parents[k].parameter * force);
}

INLINE void spread_through_frame(const Site* site, float3 force, GLOBAL const float4* positions,
                                 Cell cell, GLOBAL Force* forces, Virial* virial) {
    float3 arms[MAX_SITE_ARMS], shares[MAX_SITE_ARMS];
    load_arms(site, positions, cell, arms);
    site_shares(site->kind, site->near.parameters, arms, force, shares);
    add_to_virial(virial, site_offset(site->kind, site->near.parameters, arms), -force);
    float3 rest = force;
    UNROLL
    for (int k = 0; k < MAX_SITE_ARMS; ++k) {
        if (k + 1 >= site->parent_count) continue;
        add_force(forces, site->near.slots[k + 1], shares[k]);
        add_to_virial(virial, arms[k], shares[k]);
        rest -= shares[k];
    }
    add_force(forces, site->near.slots[0], rest);
}

KERNEL(GROUP_SIZE)
void spread_sites(int level, int owned_slots, GLOBAL const SiteTemplate* RESTRICT shapes,
                  GLOBAL const NearParents* RESTRICT near,
                  GLOBAL const SiteParent* RESTRICT parents,
                  GLOBAL const AtomInfo* RESTRICT atom_info,
                  GLOBAL const int* RESTRICT slot_of_atom, GLOBAL const DeviceBox* RESTRICT box,
                  GLOBAL const float4* RESTRICT positions, int with_virial, GLOBAL Force* forces,
                  GLOBAL long* RESTRICT potential_sums) {
    DECLARE_TEAM(team);
    const int slot = min(global_id(), owned_slots - 1);
    const SiteTemplate shape = shapes[slot];
    Virial virial = no_virial();
    if (shape.level == level && global_id() < owned_slots) {
        const Site site = load_site(shape, near[slot], parents, &atom_info[slot], slot_of_atom);
        const float3 force = take_force(forces, slot);
        if (ONLY_MEANS || site.kind == SITE_WEIGHTED) {
            spread_by_weights(&site, force, forces);
        } else {
            spread_through_frame(&site, force, positions, load_cell(box), forces, &virial);
        }
    }
    // A mean leaves the virial as it is.
    if (!with_virial) virial = no_virial();
    if (!ONLY_MEANS) team_add_virial(team, potential_sums, virial);
}
