// The reference's forces and virial against finite differences of its own energy.
#pragma once

#include <gtest/gtest.h>

#include "forces/samples.h"
#include "reference/force_field.h"

namespace tessera::testing {

using reference::Evaluation;
using reference::ForceField;

inline constexpr double step = 1e-6;

template <class Change>
double slope_of_energy(ForceField& field, const State& state, Change change) {
    const auto energy_at = [&](double amount) {
        State changed = state;
        change(changed, amount);
        return field.compute(changed).potential.energies.potential();
    };
    return (energy_at(step) - energy_at(-step)) / (2 * step);
}

inline void expect_forces_match_energy(const SampleSystem& sample, int atoms) {
    ForceField field(sample.system, sample.settings);
    const std::vector<Vec3> forces = field.compute(sample.state).forces;
    double largest = 0;
    for (int atom = 0; atom < atoms; ++atom) {
        largest = std::max(largest, length(forces[atom]));
        for (int axis = 0; axis < 3; ++axis) {
            const double slope = slope_of_energy(field, sample.state, [&](State& state, double by) {
                state.positions[atom][axis] += by;
            });
            EXPECT_NEAR(forces[atom][axis], -slope, 1e-4 + 1e-6 * length(forces[atom]))
                << "atom " << atom << ", axis " << axis;
        }
    }
    EXPECT_GT(largest, 1);
}

enum class Elements { all, lower, diagonal };

/// The strains that keep the box triangular give six elements, and symmetry the others.
inline void expect_virial_matches_strain(const SampleSystem& sample,
                                         Elements elements = Elements::all) {
    ForceField field(sample.system, sample.settings);
    const Matrix3 virial = field.compute(sample.state).potential.virial;
    for (int from = 0; from < 3; ++from) {
        for (int to = elements == Elements::diagonal ? from : 0; to <= from; ++to) {
            const double slope = slope_of_energy(field, sample.state, [&](State& state, double by) {
                for (Vec3* side : {&state.box.a, &state.box.b, &state.box.c}) {
                    (*side)[to] += by * (*side)[from];
                }
                for (Vec3& position : state.positions) position[to] += by * position[from];
            });
            const double allowed = 1e-4 + 1e-6 * std::abs(slope);
            EXPECT_NEAR(virial[from][to], 0.5 * slope, allowed) << from << ", " << to;
            if (elements == Elements::lower) continue;
            EXPECT_NEAR(virial[to][from], 0.5 * slope, allowed) << to << ", " << from;
        }
    }
}

}  // namespace tessera::testing
