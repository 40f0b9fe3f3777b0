#pragma once

#include <gtest/gtest.h>

#include "check/comparison.h"
#include "dynamics/minimiser.h"
#include "engine/device_simulation.h"
#include "model/thermodynamics.h"
#include "reference/simulation.h"
#include "support/arithmetic.h"
#include "support/format.h"
#include "testing/decks.h"

namespace tessera::testing {

/// A thousand rigid dipoles, 1 nm apart, that restraints pull into a fifteenth of that volume in
/// the middle of the box. On the way they outgrow the pair list, and the middle one of three
/// domains.
inline deck::Deck collapsing_gas(const std::string& integrator) {
    constexpr int side = 10;
    const auto lattice = [](double spacing) {
        std::vector<Vec3> positions;
        for (int site = 0; site < side * side * side; ++site) {
            const int x = site % side, y = site / side % side, z = site / (side * side);
            const Vec3 centre = Vec3{5, 5, 5} + spacing * Vec3{x - 4.5, y - 4.5, z - 4.5};
            const Vec3 arm = 0.05 * Vec3{0.6 * std::cos(site), 0.6 * std::sin(site), 0.8};
            positions.insert(positions.end(), {centre - arm, centre + arm});
        }
        return gro_text(positions, Box::rectangular(side, side, side));
    };
    const DeckTexts texts = {.mdp = R"(
            dt = 0.004
            nsteps = 15
            emtol = 0.001
            coulombtype = reaction-field
            rcoulomb = 0.9
            rvdw = 0.9
            verlet-buffer-tolerance = -1
            rlist = 1.3
            nstlist = 5
            nstcalcenergy = 4
            comm-mode = none
            tc-grps = System
            tau-t = 1
            ref-t = 300
            nsttcouple = 3)",
                             .topology = R"(
            [ defaults ]
            1 2
            [ atomtypes ]
            A 40 0 A 0.25 0.5
            [ moleculetype ]
            dipole 1
            [ atoms ]
            1 A 1 RES A 1 0.2
            2 A 1 RES A 1 -0.2
            [ constraints ]
            1 2 1 0.1
            [ position_restraints ]
            1 1 1000 1000 1000
            2 1 1000 1000 1000
            [ system ]
            A collapsing gas
            [ molecules ]
            dipole 1000)",
                             .coordinates = lattice(1),
                             .other_files = {{"restraint.gro", lattice(0.4)}}};
    deck::Deck deck = texts.load(
        {"integrator=" + integrator, integrator == "md-vv" ? "tcoupl=v-rescale" : "tcoupl=no"});
    generate_velocities(deck.system, 300, 1, deck.state);
    deck.state.seed = 7;
    return deck;
}

struct Collapse {
    check::Trial trial;
    std::vector<Sample> samples;  // a minimiser's have only the step and the potential
};

inline Collapse collapse(Simulation& simulation, const Settings& settings) {
    constexpr int steps = 76;  // a quarter of the restraints' period
    if (!settings.minimises())
        return {check::try_out(simulation, settings, steps), simulation.take_samples()};

    Collapse result = {check::try_out(simulation, settings, 0)};
    dynamics::minimise(
        *simulation.minimiser_backend(), settings, [&](const dynamics::Descent& descent) {
            result.samples.push_back({.step = descent.steps, .potential = descent.norms.potential});
            return true;
        });
    result.trial.end = simulation.state();
    result.trial.end.step = result.samples.back().step;  // so that the ends are compared
    return result;
}

/// Energies along the way may differ by `share` of the first.
inline void expect_as_reference(const Collapse& found, const deck::Deck& deck,
                                double share = 1e-5) {
    const Collapse expected = collapse(
        *reference::make_simulation(deck.system, deck.settings, deck.state), deck.settings);
    const check::Comparison comparison =
        check::compare(deck.settings, {found.trial, expected.trial});
    EXPECT_EQ(comparison.disagreements, 0) << comparison.table;

    ASSERT_GT(expected.samples.size(), 10u);
    ASSERT_EQ(found.samples.size(), expected.samples.size());
    const double limit = share * expected.trial.potential.energies.potential();
    for (int index = 0; index < size_of(found.samples); ++index) {
        const Sample &first = found.samples[index], &second = expected.samples[index];
        SCOPED_TRACE(format("at step {}", second.step));
        EXPECT_EQ(first.step, second.step);
        EXPECT_NEAR(first.potential.energies.potential(), second.potential.energies.potential(),
                    limit);
        EXPECT_NEAR(trace(first.kinetic), trace(second.kinetic), limit);
        EXPECT_NEAR(first.bath_energy, second.bath_energy, limit);
    }
}

/// Grows only when the pair list has overflowed.
inline int list_capacity(engine::DeviceSimulation& simulation) {
    return simulation.context().stages().list.capacity().entries;
}

/// Grows only when the ranks have built their stages anew.
inline int owned_slots(engine::DeviceSimulation& simulation) {
    return simulation.context().stages().domain.atoms.owned_slots;
}

}  // namespace tessera::testing
