#pragma once

#include "support/arithmetic.h"
#include "testing/decks.h"

namespace tessera::testing {

/// The example peptide with the water within a radius, alone in a box of 4 nm and without coupling.
/// The overrides must set `rlist` and `nstlist`.
inline deck::Deck peptide_droplet(double radius, std::vector<std::string> overrides) {
    overrides.insert(overrides.end(),
                     {"tcoupl=no", "comm-mode=none", "DispCorr=no", "verlet-buffer-tolerance=-1"});
    deck::Deck deck = load_moving("peptide", overrides);
    const State whole = deck.state;
    const Vec3 centre =
        whole.positions[deck.system.molecule_types[deck.system.blocks[0].type].atoms.size() / 2];
    deck.state = {.box = Box::rectangular(4, 4, 4)};
    std::vector<MoleculeBlock> blocks;
    deck.system.for_each_molecule([&](const MoleculeType& type, int first) {
        if (length(whole.box.nearest_image(whole.positions[first] - centre)) > radius && first > 0)
            return;
        blocks.push_back({static_cast<int>(&type - deck.system.molecule_types.data()), 1});
        for (int atom = first; atom < first + size_of(type.atoms); ++atom) {
            deck.state.positions.push_back(whole.box.nearest_image(whole.positions[atom] - centre) +
                                           Vec3{1, 1, 1});
            deck.state.velocities.push_back(whole.velocities[atom]);
        }
    });
    deck.system.blocks = blocks;
    deck.system.thermostat_groups = deck.system.motion_groups = {};
    deck.settings.thermostat.baths.clear();
    return deck;
}

}  // namespace tessera::testing
