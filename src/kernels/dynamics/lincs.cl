// LINCS. A work-group holds a block of coupled atoms in local memory and makes several sweeps in
// one launch. Both ends of a constraint work out the same impulse, so nothing is scattered.
// Constants: LINCS_BLOCK; LINKS, the most constraints on one atom; HAS_FROZEN; HAS_FLOW.
#include "kernels/box.h"
#include "kernels/dynamics/driving.h"
#include "kernels/dynamics/list_guard.h"
#include "kernels/dynamics/perturbation.h"
#include "kernels/dynamics/virial.h"
#include "kernels/formulas/constraints.h"
#include "kernels/status.h"

/// A constraint, as one of its atoms sees it.
typedef struct {
    int partner;
    float distance, length_change;
    float3 bond;  // from the partner
    float3 flow;  // across the bond; it is not in the rates
    float inverse_mass_sum;
    float impulse;  // summed over the sweeps so far
} Link;

/// `places` holds positions and weights, which are negative for atoms that this rank lacks.
INLINE Link load_link(BlockLink stored, LOCAL const float4* places, Cell cell) {
    const float4 own = places[local_id()];
    const float4 other = places[max(stored.partner, 0)];
    Link link;
    const bool acts = HAS_FROZEN ? own.w >= 0.0f && other.w >= 0.0f && own.w + other.w > 0.0f
                                 : own.w > 0.0f && other.w > 0.0f;
    link.partner = acts ? stored.partner : NO_PARTNER;
    link.distance = stored.distance;
    link.length_change = 0.0f;
    link.bond = acts ? nearest_image(cell, xyz(own) - xyz(other)) : make_float3(1.0f, 0.0f, 0.0f);
    link.inverse_mass_sum = own.w + other.w;
    link.flow = make_float3(0.0f, 0.0f, 0.0f);
    link.impulse = 0.0f;
    return link;
}

INLINE float3 relative_rate(const Link* link, float4 own, LOCAL const float4* rates) {
    const float3 stored = xyz(own) - xyz(rates[max(link->partner, 0)]);
    return HAS_FLOW ? stored + link->flow : stored;
}

/// A GPU also works through the links that are idle: without branches, it overlaps their latencies.
INLINE float3 sweep_once(Link* links, LOCAL const float4* rates, float time, const bool projects) {
    const float4 own = rates[local_id()];
    float3 total = make_float3(0.0f, 0.0f, 0.0f);
    UNROLL
    for (int i = 0; i < LINKS; ++i) {
        Link* link = &links[i];
        const bool is_idle = link->partner == NO_PARTNER;
        if (CPU_SHAPES && is_idle) continue;
        const float3 relative = relative_rate(link, own, rates);
        const float needed =
            projects
                ? lincs_projection(link->bond, relative, link->inverse_mass_sum)
                : lincs_impulse(link->bond, link->distance, relative, time, link->inverse_mass_sum);
        const float impulse = is_idle ? 0.0f : needed;
        link->impulse += impulse;
        total += impulse * link->bond;
    }
    return xyz(own) + own.w * total;
}

INLINE bool lengths_hold(const Link* links, LOCAL const float4* rates, float time,
                         float tolerance) {
    bool hold = true;
    UNROLL
    for (int i = 0; i < LINKS; ++i) {
        if (links[i].partner == NO_PARTNER) continue;
        const float3 relative = relative_rate(&links[i], rates[local_id()], rates);
        hold = hold && length_holds(links[i].bond + time * relative, links[i].distance, tolerance);
    }
    return hold;
}

/// Half of each constraint's squared error; the partner adds the other half.
INLINE float squared_errors(const Link* links, LOCAL const float4* rates, float time) {
    float sum = 0.0f;
    UNROLL
    for (int i = 0; i < LINKS; ++i) {
        if (links[i].partner == NO_PARTNER) continue;
        const float3 relative = relative_rate(&links[i], rates[local_id()], rates);
        sum += squared_parts(relative_error(links[i].bond + time * relative, links[i].distance));
    }
    return 0.5f * sum;
}

/// Half of each constraint's; the partner adds the other half.
INLINE Impulses impulses_of(const Link* links) {
    Impulses sums = no_impulses();
    UNROLL
    for (int i = 0; i < LINKS; ++i) {
        if (links[i].partner == NO_PARTNER) continue;
        add_impulse(&sums, links[i].bond, 0.5f * links[i].impulse * links[i].bond,
                    links[i].length_change);
    }
    return sums;
}

/// Constrains rates over `time`, or projects them if that is zero. `from` and `to` may be the same
/// only if no blocks overlap. A zero `tolerance` or `virial_factor` skips the check or the virial.
KERNEL(LINCS_BLOCK)
void sweep_constraints(
    GLOBAL const BlockMember* RESTRICT members, GLOBAL const BlockLink* RESTRICT stored_links,
    GLOBAL const float* RESTRICT length_changes, GLOBAL const float* RESTRICT lambdas,
    float lambda_ahead, GLOBAL const int* RESTRICT slot_of_atom, GLOBAL float4* RESTRICT positions,
    GLOBAL const float4* from, GLOBAL float4* to, GLOBAL const AtomInfo* RESTRICT atom_info,
    GLOBAL const DeviceBox* RESTRICT box, GLOBAL const DrivingParameters* RESTRICT driving,
    GLOBAL Status* status, GLOBAL long* potential_sums, int owned_slots, int sweeps, float time,
    float tolerance, float virial_factor, int measures, int are_velocities, float frozen_share,
    int holds_frozen, int drifts, int step_offset) {
    SHARED float4 rates[2 * LINCS_BLOCK];
    SHARED float moments[TRIANGLE_SIZE * LINCS_BLOCK];
    SHARED float errors[LINCS_BLOCK];
    const BlockMember member = members[global_id()];
    const int slot = member.atom == NO_ATOM ? NO_SLOT : slot_of_atom[member.atom];
    const bool is_result =
        member.is_core && slot != NO_SLOT && slot < owned_slots && !is_halted(status);
    const float4 absent = make_float4(0.0f, 0.0f, 0.0f, -1.0f);
    const float4 start = slot == NO_SLOT ? absent : from[slot];
    const int frozen_axes = HAS_FROZEN && slot != NO_SLOT ? atom_info[slot].frozen_axes : 0;
    const float weight = weight_in_constraints(start.w, frozen_axes, frozen_share);
    LOCAL float4* places = rates + LINCS_BLOCK;  // until the first sweep
    rates[local_id()] = with_w(xyz(start), weight);
    const float4 position = slot == NO_SLOT ? absent : positions[slot];
    places[local_id()] = slot == NO_SLOT ? absent : with_w(xyz(position), weight);
    group_barrier();

    const Cell cell = load_cell(box);
    Link links[LINKS];
    UNROLL
    for (int i = 0; i < LINKS; ++i) {
        links[i] = load_link(stored_links[i * global_size() + global_id()], places, cell);
        if (PERTURBS_LENGTHS) {
            links[i].length_change = length_changes[i * global_size() + global_id()];
            links[i].distance += lambda_of_lengths(lambdas, lambda_ahead) * links[i].length_change;
        }
        if (HAS_FLOW && are_velocities) links[i].flow = flow_at(driving, box, links[i].bond);
    }
    group_barrier();

    for (int sweep = 0; sweep < sweeps; ++sweep) {
        LOCAL const float4* present = rates + (sweep & 1) * LINCS_BLOCK;
        const float3 rate = time == 0.0f ? sweep_once(links, present, time, true)
                                         : sweep_once(links, present, time, false);
        rates[(~sweep & 1) * LINCS_BLOCK + local_id()] = with_w(rate, weight);
        group_barrier();
    }

    LOCAL const float4* results = rates + (sweeps & 1) * LINCS_BLOCK;
    if (is_result) {
        const float3 rate = free_part(xyz(results[local_id()]), holds_frozen ? frozen_axes : 0);
        to[slot] = with_w(rate, start.w);
        if (drifts) {
            positions[slot] = with_w(xyz(position) + time * rate, position.w);
            watch_atom(status, status->guard.speeds, rate, start.w);
        }
        if (tolerance > 0.0f && !lengths_hold(links, results, time, tolerance)) {
            halt(status, HALT_CONSTRAINT_FAILURE, step_offset, member.atom);
        }
    }

    if (virial_factor != 0.0f) {
        const Impulses impulses = is_result ? impulses_of(links) : no_impulses();
        if (PERTURBS_LENGTHS && time != 0.0f)  // few atoms have any work to add
            add_to_sum(potential_sums, CONSTRAINT_SLOPE_SUM, -2.0f * virial_factor * impulses.work);
        UNROLL
        for (int element = 0; element < TRIANGLE_SIZE; ++element) {
            moments[local_id() * TRIANGLE_SIZE + element] = impulses.moment.at[element];
        }
    }
    if (measures) errors[local_id()] = is_result ? squared_errors(links, results, time) : 0.0f;
    group_barrier();
    if (measures && local_id() == TRIANGLE_SIZE) {
        float sum = 0.0f;
        for (int i = 0; i < LINCS_BLOCK; ++i) sum += errors[i];
        add_to_sum(potential_sums, SUM_CONSTRAINT_ERRORS, sum);
    }
    if (virial_factor != 0.0f && local_id() < TRIANGLE_SIZE) {
        float sum = 0.0f;
        for (int i = 0; i < LINCS_BLOCK; ++i) sum += moments[i * TRIANGLE_SIZE + local_id()];
        add_to_virial_sums(potential_sums, local_id(), virial_factor * sum);
    }
}
