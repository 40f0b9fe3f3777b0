#pragma once

#include <map>
#include <string>
#include <vector>

#include "deck/deck.h"

namespace tessera::testing {

/// A deck's folder, as the contents of its files.
struct DeckTexts {
    std::string mdp;
    std::string topology;
    std::string coordinates;
    std::map<std::string, std::string> other_files;  // by name

    /// Reads them, whatever their problems. File names in the problems have no folder.
    deck::Deck read(const std::vector<std::string>& overrides = {}) const;

    /// Reads them, and throws with a list of the problems if there is an error.
    deck::Deck load(const std::vector<std::string>& overrides = {}) const;
};

/// A deck in inputs/, such as "peptide", or at an absolute path. Throws if it has an error.
deck::Deck load_input(const std::string& name, const std::vector<std::string>& overrides = {});

/// The same, with thermal velocities where the deck has none or asks for new ones.
deck::Deck load_moving(const std::string& name, const std::vector<std::string>& overrides = {});

/// Overrides with which a short test meets several searches.
inline const std::vector<std::string> short_lists = {"verlet-buffer-tolerance=-1", "rlist=1.05",
                                                     "nstlist=20"};

/// A .gro file in which every atom is named "A".
std::string gro_text(const std::vector<Vec3>& positions, const Box& box);

/// One line for each problem.
std::string problems_of(const deck::Deck& deck);

}  // namespace tessera::testing
