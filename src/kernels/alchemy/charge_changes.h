// Perturbed charges with one transform. With E the mesh's energy, q the charges at this lambda and
// d = q_B - q_A, the mixture of the two states' energies is E(q) + lambda (1 - lambda) E(d), and
// its slope is the sum of d times the potential of q, plus (1 - 2 lambda) E(d). The mesh computes
// E(q). Few charges change, so E(d) is an Ewald sum of its own, split so widely that it needs only
// the nearest image of each pair and some hundred waves.
#pragma once

#include "kernels/alchemy/scene.h"
#include "kernels/formulas/influence.h"
#include "kernels/mesh/stencil.h"

/// Times the shortest edge. Half a box away, 1e-4 of a pair's potential is left.
#define WIDE_SPLITTING 5.5f

/// The longest wave vector, in cycles for each unit of that splitting. It misses 2e-5 of the
/// energy.
#define WAVE_REACH 0.955f

#define PI 3.14159265f

typedef struct {
    GLOBAL const ChargeChange* changes;
    int count;
    GLOBAL const float* potential;
} ChangeTables;

typedef struct {
    Cell cell;
    float beta;
    float weight, slope;  // of E(d)
} WideSum;

INLINE WideSum wide_sum(const Scene* scene) {
    const Cell cell = load_cell(scene->box);
    const float lambda = scene->lambdas[LAMBDA_COULOMB];
    const WideSum sum = {
        cell, WIDE_SPLITTING * fmax(cell.inverse.x, fmax(cell.inverse.y, cell.inverse.z)),
        lambda * (1.0f - lambda), 1.0f - 2.0f * lambda};
    return sum;
}

/// `slope` is any more of it than the energy gives.
INLINE void tally_wide_sum(Team team, const Scene* scene, WideSum sum, Virial virial, float energy,
                           float slope) {
    if (WITH_VIRIAL) tally_virial(team, scene, virial);
    if (!WITH_ENERGIES) return;
    tally(team, scene, RECIPROCAL_SUM, sum.weight * energy);
    tally(team, scene, MESH_SLOPE_SUM, sum.slope * energy + slope);
}

INLINE float potential_at(float4 position, Cell cell, GLOBAL const float* potential) {
    const Patch patch = load_patch(0);
    const Place place = place_of(position, cell, patch);
    const Taps x = taps_on_patch(place, patch, 0), y = taps_on_patch(place, patch, 1),
               z = taps_on_patch(place, patch, 2);
    float value = 0.0f;
    UNROLL
    for (int point = 0; point < ORDER * ORDER * ORDER; ++point) {
        const int i = point % ORDER, j = point / ORDER % ORDER, k = point / (ORDER * ORDER);
        value += x.weights[i] * y.weights[j] * z.weights[k] *
                 potential[x.offsets[i] + y.offsets[j] + z.offsets[k]];
    }
    return value;
}

/// What the deck's splitting gives the mesh beyond the wide one, for one pair of the square of all.
/// The work-item of an atom's pair with itself also reads the potential there.
INLINE void add_changed_pair(Team team, const Scene* scene, ChangeTables tables, int index) {
    const PairPhysics physics = {PAIR_PHYSICS};
    const WideSum sum = wide_sum(scene);
    const int row = index / tables.count, column = index % tables.count;
    Virial virial = no_virial();
    float energy = 0.0f, slope = 0.0f;
    if (row < tables.count && column <= row && (WITH_ENERGIES || sum.weight != 0.0f)) {
        const ChargeChange first = tables.changes[row], second = tables.changes[column];
        const int slot = scene->slot_of_atom[first.atom], other = scene->slot_of_atom[second.atom];
        const float4 position = scene->positions[slot];
        const float3 separation =
            nearest_image(sum.cell, xyz(position) - xyz(scene->positions[other]));
        const float r2 = dot(separation, separation);
        const PairTerm wide = ewald_correction(r2, sum.beta);
        const PairTerm narrow = ewald_correction(r2, physics.beta);
        const float charges = physics.coulomb_prefactor * first.change * second.change *
                              (row == column ? 0.5f : 1.0f);

        // A mesh has no wave of length zero, so the mean over the box is taken off.
        const float mean = charges * PI * scene->box->inverse.w *
                           (1.0f / (sum.beta * sum.beta) - 1.0f / (physics.beta * physics.beta));
        energy = charges * (wide.energy - narrow.energy) - mean;
        const float3 force = sum.weight * charges * (wide.force - narrow.force) * separation;
        add_to_virial(&virial, separation, force);
        add_to_diagonal(&virial, 0.5f * sum.weight * make_float3(mean, mean, mean));
        if (row != column) {
            add_force(scene->forces, slot, force);
            add_force(scene->forces, other, -force);
        } else if (WITH_ENERGIES) {
            slope = first.change * potential_at(position, sum.cell, tables.potential);
        }
    }
    tally_wide_sum(team, scene, sum, virial, energy, slope);
}

/// A change's share of a wave's amplitude.
INLINE float2 changed_wave(const Scene* scene, Cell cell, ChargeChange atom, float3 frequencies) {
    const float3 position = xyz(scene->positions[scene->slot_of_atom[atom.atom]]);
    const float turns = dot(fractional(cell, position), frequencies);
    const float phase = 2.0f * PI * (turns - rint(turns));
    return atom.change * make_float2(cos(phase), sin(phase));
}

/// The team takes one wave, for which it shares the atoms. One that is too short has none.
INLINE void add_changed_wave(Team team, const Scene* scene, ChangeTables tables, WideSum sum,
                             float3 frequencies) {
    const PairPhysics physics = {PAIR_PHYSICS};
    const float3 m = combine(reciprocal_of(sum.cell), frequencies.x, frequencies.y, frequencies.z);
    const float reach = WAVE_REACH * sum.beta;
    const int atoms = dot(m, m) <= reach * reach ? tables.count : 0;
    float2 amplitude = make_float2(0.0f, 0.0f);
    for (int atom = team_lane(); atom < atoms; atom += TEAM_SIZE)
        amplitude += changed_wave(scene, sum.cell, tables.changes[atom], frequencies);
    amplitude = make_float2(team_sum(team, amplitude.x), team_sum(team, amplitude.y));

    // A wave stands for its opposite too, unless that is among those with no z as well.
    const float scale = physics.coulomb_prefactor * scene->box->inverse.w;
    const Influence influence =
        coulomb_influence(dot(m, m), sum.beta, frequencies.z == 0.0f ? 0.5f * scale : scale);
    const float3 push = 4.0f * PI * sum.weight * influence.value * m;
    for (int atom = team_lane(); atom < atoms && sum.weight != 0.0f; atom += TEAM_SIZE) {
        const ChargeChange changed = tables.changes[atom];
        const float2 own = changed_wave(scene, sum.cell, changed, frequencies);
        add_force(scene->forces, scene->slot_of_atom[changed.atom],
                  (own.y * amplitude.x - own.x * amplitude.y) * push);
    }

    const float power =
        team_lane() == 0 ? amplitude.x * amplitude.x + amplitude.y * amplitude.y : 0.0f;
    const float energy = influence.value * power;
    Virial virial = no_virial();
    add_to_virial(&virial, m, -sum.weight * influence.virial_factor * power * m);
    add_to_diagonal(&virial, -0.5f * sum.weight * make_float3(energy, energy, energy));
    tally_wide_sum(team, scene, sum, virial, energy, 0.0f);
}

/// The waves follow the box, whatever becomes of its shape.
INLINE void add_changed_waves(Team team, const Scene* scene, ChangeTables tables, int first,
                              int teams) {
    const WideSum sum = wide_sum(scene);
    const float reach = WAVE_REACH * sum.beta;
    const int most_x = (int)(reach * length(sum.cell.a)),
              most_y = (int)(reach * length(sum.cell.b));
    const int along_x = 2 * most_x + 1, along_y = 2 * most_y + 1;
    const int along_z = (int)(reach * length(sum.cell.c)) + 1;
    const bool is_needed = (WITH_ENERGIES || sum.weight != 0.0f) && reach > 0.0f;
    for (int wave = first; wave < (is_needed ? along_x * along_y * along_z : 0); wave += teams) {
        add_changed_wave(team, scene, tables, sum,
                         make_float3((float)(wave % along_x - most_x),
                                     (float)(wave / along_x % along_y - most_y),
                                     (float)(wave / (along_x * along_y))));
    }
}
