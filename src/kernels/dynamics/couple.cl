// From the sums of a step to its sample, its new box and the adjustments of every atom.
// Constants: HAS_BAROSTAT, HAS_FROZEN, SKIPS_FROZEN (in a strain), HAS_COSINE, HAS_FLOW and
// SCALES_ATOMS.
#include "kernels/dynamics/baths.h"
#include "kernels/dynamics/driving.h"
#include "kernels/dynamics/list_guard.h"
#include "kernels/dynamics/packing.h"
#include "kernels/dynamics/virial.h"
#include "kernels/formulas/barostat.h"
#include "kernels/formulas/thermostat.h"
#include "kernels/status.h"

/// A CPU gains nothing from a group, whose barrier would double the time to compile.
enum { COUPLE_GROUP = CPU_SHAPES ? 1 : 128, INFINITY_BITS = 0x7f800000 };

/// What the parts of one coupling share.
typedef struct {
    GLOBAL const CouplingParameters* parameters;
    GLOBAL const AnnealingPoint* annealing;
    GLOBAL const float2* totals;
    GLOBAL CouplingMemory* memory;
    GLOBAL Adjustments* adjustments;
    long step;
} Coupler;

INLINE void book_energy(const Coupler* coupler, float taken) {
    coupler->memory->bath_energy += (long)rint(taken * (float)BATH_UNITS_PER_KILOJOULE);
}

INLINE float thermal_energy_of(const Coupler* coupler, int bath) {
    return bath_thermal_energy(coupler->parameters, coupler->annealing, bath, coupler->step);
}

INLINE float ensemble_thermal_energy(const Coupler* coupler) {
    const int bath = coupler->parameters->ensemble_bath;
    return bath == NO_BATH ? coupler->parameters->ensemble_thermal_energy
                           : thermal_energy_of(coupler, bath);
}

INLINE void remove_motion(const Coupler* coupler) {
    GLOBAL const CouplingParameters* parameters = coupler->parameters;
    GLOBAL const float2* totals = coupler->totals + SUM_BATHS + parameters->baths * SUMS_PER_BATH;
    for (int com_group = 0; com_group < parameters->com_groups; ++com_group) {
        if (com_group == parameters->moving_com_group) continue;
        const RigidMotion motion = rigid_motion(
            total_motion(totals + com_group * SUMS_PER_COM_GROUP), parameters->removes_rotation);
        coupler->adjustments->drift[com_group] = with_w(motion.drift, 0.0f);
        coupler->adjustments->spin[com_group] = with_w(motion.spin, 0.0f);
        if (!HAS_FLOW) book_energy(coupler, motion.energy);  // with a flow, it was never counted
    }
}

/// `chains` holds the velocities of all links, and then their positions.
INLINE void couple_baths(const Coupler* coupler, GLOBAL float* chains) {
    GLOBAL const CouplingParameters* parameters = coupler->parameters;
    const int links = parameters->baths * parameters->chain_length;
    drift_chain(chains + links, chains, links, 0.5f * parameters->thermostat_interval);
    for (int bath = 0; bath < parameters->baths; ++bath) {
        const BathContact contact = {
            coupler->totals[SUM_BATHS + bath * SUMS_PER_BATH + BATH_PRESENT].x,
            parameters->bath[bath].degrees_of_freedom, thermal_energy_of(coupler, bath),
            parameters->bath[bath].coupling_time, parameters->thermostat_interval};
        const float gain =
            thermostat_gain(parameters->thermostat, contact,
                            random_stream(parameters->seed, coupler->step, RANDOM_FOR_BATH, bath),
                            chains + bath * parameters->chain_length, parameters->chain_length);
        coupler->adjustments->speed_gain[bath] = speed_gain(gain);
        book_energy(coupler, -gain * contact.kinetic);
    }
    drift_chain(chains + links, chains, links, 0.5f * parameters->thermostat_interval);
    coupler->memory->thermostat_step = coupler->step;
}

INLINE void record_coupling(const Coupler* coupler, GLOBAL const float* chains, int sample,
                            GLOBAL SampleHeader* header, GLOBAL float* rows) {
    const int baths = coupler->parameters->baths;
    const int chain_values = 2 * baths * coupler->parameters->chain_length;
    GLOBAL float* row = rows + sample * (baths + chain_values);
    for (int bath = 0; bath < baths; ++bath) row[bath] = coupler->adjustments->speed_gain[bath];
    for (int i = 0; i < chain_values; ++i) row[baths + i] = chains[i];
    header->has_speed_gains = coupler->memory->thermostat_step == coupler->step;
    store_triangle(header->box_velocity, load_triangle(coupler->memory->box_velocity));
}

INLINE Triangle whole_virial(GLOBAL const CouplingParameters* parameters,
                             GLOBAL const float2* potential_totals, Triangle box) {
    Triangle virial;
    UNROLL
    for (int i = 0; i < TRIANGLE_SIZE; ++i) {
        virial.at[i] = potential_totals[SUM_VIRIAL + 3 * virial_row(i) + virial_column(i)].x;
        if (i <= ZZ) virial.at[i] += parameters->virial_times_volume / triangle_volume(box);
    }
    return virial;
}

/// Returns the box after the next strain.
INLINE Triangle couple_box(const Coupler* coupler, GLOBAL const float2* potential_totals,
                           Triangle box, int workload) {
    GLOBAL const CouplingParameters* parameters = coupler->parameters;
    const Piston piston = {parameters->barostat,
                           parameters->box_coupling,
                           parameters->barostat_interval,
                           parameters->barostat_time,
                           ensemble_thermal_energy(coupler),
                           load_triangle(parameters->pressure),
                           load_triangle(parameters->compressibility)};
    Triangle box_velocity = load_triangle(coupler->memory->box_velocity);
    Deformation change = {strain_of_motion(&piston, box, box_velocity), 0.0f};
    if (workload & WORKLOAD_BAROSTAT) {
        change = deform(&piston, total_triangle(coupler->totals + SUM_KINETIC),
                        whole_virial(parameters, potential_totals, box), box, &box_velocity,
                        random_stream(parameters->seed, coupler->step, RANDOM_FOR_BOX, 0));
    }
    store_triangle(coupler->memory->box_velocity, box_velocity);
    store_triangle(coupler->adjustments->strain, change.strain);
    store_triangle(coupler->adjustments->velocity_strain,
                   velocity_strain_of(&piston, change.strain));
    book_energy(coupler, change.work);
    return strained_box(box, change.strain);
}

INLINE bool is_proper_box(Triangle box) {
    const uint infinity = INFINITY_BITS;  // as integers, negative numbers and NaN are larger still
    return as_uint(box.at[XX]) < infinity && as_uint(box.at[YY]) < infinity &&
           as_uint(box.at[ZZ]) < infinity;
}

/// One work-group. It takes the sums, and the potential's too if `potential_count` is not zero.
KERNEL(COUPLE_GROUP)
void couple(GLOBAL const CouplingParameters* parameters, GLOBAL const AnnealingPoint* annealing,
            GLOBAL long* sums, GLOBAL long* potential_sums, GLOBAL float2* totals,
            GLOBAL CouplingMemory* memory, GLOBAL float* chains, GLOBAL Adjustments* adjustments,
            GLOBAL int* sample_count, GLOBAL SampleHeader* sample_headers,
            GLOBAL float2* sample_totals, GLOBAL float* sample_baths,
            GLOBAL const Streaming* streaming, GLOBAL DeviceBox* box, GLOBAL Status* status,
            int count, int potential_count, int workload, int step_offset) {
    const bool runs = !is_halted(status);
    const int sample = *sample_count;
    const bool records = runs && (workload & WORKLOAD_SAMPLE) && sample < SAMPLE_CAPACITY;
    bool is_finite = true;
    for (int i = local_id(); i < count + potential_count; i += COUPLE_GROUP) {
        const float2 total = take_sum(i < count ? sums : potential_sums, i < count ? i : i - count);
        totals[i] = total;
        if (records) sample_totals[sample * (count + potential_count) + i] = total;
        if (records && (as_uint(total.x) & INFINITY_BITS) == INFINITY_BITS) is_finite = false;
    }
    group_barrier();
    if (!is_finite) halt(status, HALT_NOT_FINITE, step_offset, NO_ATOM);
    if (!runs || local_id() != 0) return;

    const Coupler coupler = {parameters, annealing,   totals,
                             memory,     adjustments, status->step + step_offset};
    const Triangle old_box = box_triangle(box);
    store_triangle(adjustments->old_box, old_box);
    if (workload & WORKLOAD_SAMPLE) *sample_count = sample + 1;
    if (records) {
        sample_headers[sample].step = coupler.step;
        sample_headers[sample].bath_energy = memory->bath_energy;
        sample_headers[sample].cosine_amplitude = HAS_COSINE ? streaming->cosine_amplitude : 0.0f;
        store_triangle(sample_headers[sample].box,
                       HAS_FLOW || SCALES_ATOMS ? load_triangle(streaming->last_box) : old_box);
    }
    if (workload & WORKLOAD_MOTION_REMOVAL) remove_motion(&coupler);
    if (workload & WORKLOAD_THERMOSTAT) couple_baths(&coupler, chains);
    if (records) record_coupling(&coupler, chains, sample, sample_headers + sample, sample_baths);
    if (HAS_BAROSTAT && (workload & (WORKLOAD_BAROSTAT | WORKLOAD_STRAIN))) {
        const Triangle new_box = couple_box(&coupler, totals + count, old_box, workload);
        if (!is_proper_box(new_box)) {
            halt(status, HALT_NOT_FINITE, step_offset, NO_ATOM);
        } else if (workload & WORKLOAD_STRAIN) {
            store_box_triangle(box, new_box);
            UNROLL
            for (int axis = XX; axis <= ZZ; ++axis) watch_edge(status, axis, new_box.at[axis]);
        }
    }
}

KERNEL(128)
void adjust(GLOBAL const Adjustments* RESTRICT adjustments, GLOBAL float4* RESTRICT positions,
            GLOBAL float4* RESTRICT velocities, GLOBAL const AtomInfo* RESTRICT atom_info,
            GLOBAL const DeviceBox* RESTRICT box, GLOBAL const Streaming* RESTRICT streaming,
            GLOBAL const Status* RESTRICT status, int owned_slots, int with_rotation,
            int workload) {
    const int slot = global_id();
    if (slot >= owned_slots || is_halted(status)) return;
    const AtomInfo info = atom_info[slot];
    const float4 stored = velocities[slot];
    if (info.atom == NO_ATOM) return;

    // Changes are added, not multiplied in: rounding a factor near one would bias every atom alike.
    float3 velocity = xyz(stored);
    if (workload & WORKLOAD_MOTION_REMOVAL) {
        velocity -= xyz(adjustments->drift[info.motion_group]);
        if (with_rotation) {
            velocity -=
                cross(xyz(adjustments->spin[info.motion_group]),
                      from_box_centre(xyz(positions[slot]), load_triangle(adjustments->old_box)));
        }
    }
    if (workload & WORKLOAD_THERMOSTAT) {
        float3 thermal = velocity;
        if (HAS_COSINE || HAS_FLOW) {
            thermal = xyz(stored) - streaming_at(streaming, HAS_COSINE, positions[slot].z,
                                                 adjustments->old_box[ZZ]);
        }
        velocity += adjustments->speed_gain[info.thermostat_group] * thermal;
    }
    if (workload & WORKLOAD_STRAIN) {
        velocity += times_lower(velocity, load_triangle(adjustments->velocity_strain));
        const float4 position = positions[slot];
        const Triangle strain = load_triangle(adjustments->strain);
        const float3 shift =
            SKIPS_FROZEN
                ? shift_unless_frozen(xyz(position), load_triangle(adjustments->old_box),
                                      is_periodic_in_z(load_cell(box)), strain, info.frozen_axes)
                : times_lower(xyz(position), strain);
        positions[slot] = with_w(xyz(position) + shift, position.w);
    }
    if (HAS_FROZEN) velocity = free_part(velocity, info.frozen_axes);
    if (stored.w > 0.0f) velocities[slot] = with_w(velocity, stored.w);
}

KERNEL(1)
void limit_box_skew(GLOBAL DeviceBox* box, GLOBAL CouplingMemory* memory,
                    GLOBAL const Status* status) {
    if (is_halted(status)) return;
    Triangle vectors = box_triangle(box);
    Triangle box_velocity = load_triangle(memory->box_velocity);
    limit_skew(&vectors, &box_velocity);
    store_box_triangle(box, vectors);
    store_triangle(memory->box_velocity, box_velocity);
}
