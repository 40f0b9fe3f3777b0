#pragma once

#include "deck/deck.h"
#include "deck/groups.h"

namespace tessera::deck {

/// Reads the pull options into a deck that has all else. With `checks_positions`, the deck's
/// positions are those that the run starts from.
void read_pulling(const Mdp& mdp, const std::vector<IndexGroup>& index,
                  const DefaultGroups& defaults, bool checks_positions, Deck& deck);

}  // namespace tessera::deck
