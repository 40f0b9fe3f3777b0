// Builds the virtual sites of one level, or spreads their forces. One work-item takes one slot.
#include "kernels/box.h"
#include "kernels/force_array.h"
#include "kernels/forces/records.h"
#include "kernels/formulas/virtual_sites.h"
#include "kernels/status.h"
#include "kernels/sums.h"

#define GROUP_SIZE TEAM_GROUP(128)

typedef struct {
    int kind, parent_count;  // no parents: there is nothing to do
    GLOBAL const SiteParent* parents;
    GLOBAL const int* slot_at;  // by offset from the site
} Site;

INLINE int parent_slot(Site site, int parent) {
    return site.slot_at[site.parents[parent].offset];
}

/// A site whose parent is not on this rank was left behind by atoms that ran away.
INLINE Site find_site(int slot, int owned_slots, int level, GLOBAL const AtomInfo* atom_info,
                      GLOBAL const int* slot_of_atom, GLOBAL const SiteTemplate* templates,
                      GLOBAL const SiteParent* parents, GLOBAL Status* status) {
    Site site = {SITE_WEIGHTED, 0, parents, slot_of_atom};
    if (slot >= owned_slots) return site;
    const AtomInfo info = atom_info[slot];
    if (info.atom == NO_ATOM) return site;
    const SiteTemplate shape = templates[info.template_atom];
    if (shape.level != level) return site;

    site.kind = shape.kind;
    site.parents += shape.first_parent;
    site.slot_at += info.atom;
    for (int parent = 0; parent < shape.parent_count; ++parent) {
        if (parent_slot(site, parent) != NO_SLOT) continue;
        halt(status, HALT_RUNAWAY_ATOM, 0, info.atom);
        return site;
    }
    site.parent_count = shape.parent_count;
    return site;
}

INLINE float3 arm_to(Site site, int parent, GLOBAL const float4* positions, Cell cell) {
    return nearest_image(
        cell, xyz(positions[parent_slot(site, parent)]) - xyz(positions[parent_slot(site, 0)]));
}

/// The sum of box vectors that nearest_image() would take away, free of the separation's rounding.
INLINE float3 whole_boxes_in(Cell cell, float3 separation) {
    const float3 boxes = fractional(cell, separation - nearest_image(cell, separation));
    return rint(boxes.x) * cell.a + rint(boxes.y) * cell.b + rint(boxes.z) * cell.c;
}

/// For a site that is not a mean.
INLINE void load_frame(Site site, GLOBAL const float4* positions, Cell cell, float* parameters,
                       float3* arms) {
    UNROLL
    for (int k = 0; k < MAX_SITE_ARMS; ++k) {
        parameters[k] = k < site.parent_count ? site.parents[k].parameter : 0.0f;
        arms[k] = k + 1 < site.parent_count ? arm_to(site, k + 1, positions, cell)
                                            : make_float3(0.0f, 0.0f, 0.0f);
    }
}

KERNEL(GROUP_SIZE)
void construct_sites(int level, int owned_slots, GLOBAL const AtomInfo* RESTRICT atom_info,
                     GLOBAL const int* RESTRICT slot_of_atom,
                     GLOBAL const SiteTemplate* RESTRICT templates,
                     GLOBAL const SiteParent* RESTRICT parents,
                     GLOBAL const DeviceBox* RESTRICT box, GLOBAL Status* status,
                     GLOBAL float4* positions) {
    const int slot = global_id();
    const Site site =
        find_site(slot, owned_slots, level, atom_info, slot_of_atom, templates, parents, status);
    if (site.parent_count == 0 || is_halted(status)) return;

    const Cell cell = load_cell(box);
    float3 offset = make_float3(0.0f, 0.0f, 0.0f);
    if (ONLY_MEANS || site.kind == SITE_WEIGHTED) {
        for (int parent = 1; parent < site.parent_count; ++parent) {
            offset += site.parents[parent].parameter * arm_to(site, parent, positions, cell);
        }
    } else {
        float parameters[MAX_SITE_ARMS];
        float3 arms[MAX_SITE_ARMS];
        load_frame(site, positions, cell, parameters, arms);
        offset = site_offset(site.kind, parameters, arms);
    }

    // The site keeps its image, on which the pair list relies.
    const float4 old = positions[slot];
    const float3 built = xyz(positions[parent_slot(site, 0)]) + offset;
    positions[slot] = with_w(built - whole_boxes_in(cell, built - xyz(old)), old.w);
}

INLINE void spread_through_frame(Site site, float3 force, GLOBAL const float4* positions, Cell cell,
                                 GLOBAL Force* forces, Virial* virial) {
    float parameters[MAX_SITE_ARMS];
    float3 arms[MAX_SITE_ARMS], shares[MAX_SITE_ARMS];
    load_frame(site, positions, cell, parameters, arms);
    site_shares(site.kind, parameters, arms, force, shares);
    add_to_virial(virial, site_offset(site.kind, parameters, arms), -force);
    float3 rest = force;
    UNROLL
    for (int k = 0; k < MAX_SITE_ARMS; ++k) {
        if (k + 1 >= site.parent_count) continue;
        add_force(forces, parent_slot(site, k + 1), shares[k]);
        add_to_virial(virial, arms[k], shares[k]);
        rest -= shares[k];
    }
    add_force(forces, parent_slot(site, 0), rest);
}

KERNEL(GROUP_SIZE)
void spread_sites(int level, int owned_slots, GLOBAL const AtomInfo* RESTRICT atom_info,
                  GLOBAL const int* RESTRICT slot_of_atom,
                  GLOBAL const SiteTemplate* RESTRICT templates,
                  GLOBAL const SiteParent* RESTRICT parents, GLOBAL const DeviceBox* RESTRICT box,
                  GLOBAL Status* status, GLOBAL const float4* RESTRICT positions, int with_virial,
                  GLOBAL Force* forces, GLOBAL long* RESTRICT potential_sums) {
    DECLARE_TEAM(team);
    const int slot = global_id();
    const Site site =
        find_site(slot, owned_slots, level, atom_info, slot_of_atom, templates, parents, status);
    Virial virial = no_virial();
    if (site.parent_count > 0) {
        const float3 force = take_force(forces, slot);
        if (ONLY_MEANS || site.kind == SITE_WEIGHTED) {
            for (int parent = 0; parent < site.parent_count; ++parent) {
                add_force(forces, parent_slot(site, parent),
                          site.parents[parent].parameter * force);
            }
        } else {
            spread_through_frame(site, force, positions, load_cell(box), forces, &virial);
        }
    }
    // A mean leaves the virial as it is.
    if (!with_virial) virial = no_virial();
    if (!ONLY_MEANS) team_add_virial(team, potential_sums, virial);
}
