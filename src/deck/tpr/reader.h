#pragma once

#include "deck/deck.h"

namespace tessera::deck::tpr {

/// Whether the deck is a .tpr file: its run input, or a deck with that extension.
bool is_named_in(const Sources& sources);

/// Reads that file, collecting every problem.
Deck read_deck(Sources sources);

/// The same, for the bytes of `sources.run_input`.
Deck read_deck(std::string_view bytes, const Sources& sources);

}  // namespace tessera::deck::tpr
