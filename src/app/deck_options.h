#pragma once

#include "app/command.h"
#include "deck/deck.h"
#include "mpi/session.h"

namespace tessera::app {

enum class Warnings { stop, pass };

/// The arguments that name a deck: DECK, -s, -f, -p, -c, -n, -r, --set and --maxwarn.
struct DeckOptions {
    deck::Sources sources;
    int allowed_warnings = 0;

    /// A command that takes several decks passes the list for them.
    void declare(Usage& usage, std::vector<std::string>* decks = nullptr);

    /// Reads the deck and, if `prints`, lists its problems on standard error. Throws InputError
    /// after an error, or after more warnings than are allowed if they stop this command.
    deck::Deck load(Warnings warnings, bool prints = true,
                    const mpi::Communicator& ranks = mpi::Session::world()) const;
};

/// For a trial that must start alike every time: fixes the seeds that the deck leaves open, and
/// draws the velocities that it asks for.
void prepare_trial(deck::Deck& deck);

}  // namespace tessera::app
