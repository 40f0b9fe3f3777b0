#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "deck/problems.h"
#include "model/settings.h"
#include "model/state.h"
#include "model/system.h"

namespace tessera::deck {

/// The input files of a deck. A file named explicitly overrides the one in the folder.
struct Sources {
    std::filesystem::path deck;  // a folder, a .tpr or a miniMD input file; may be empty
    std::filesystem::path mdp, topology, coordinates, index, restraints;
    std::vector<std::string> overrides;      // KEY=VALUE, applied to the mdp
    bool state_from_elsewhere = false;       // an earlier run supplies the velocities
    std::optional<Box> box;                  // the earlier run's; replaces the coordinate file's
    std::filesystem::path run_input;         // a .tpr, in place of all other files
    std::vector<std::string> bonded_tables;  // they win over those beside the topology
    std::filesystem::path restraints_b;      // the positions to restrain to in state B
};

struct Deck {
    System system;
    Settings settings;
    State state;  // as in the coordinate file, at the first step; without a seed
    std::vector<Problem> problems;

    /// After an error, only `problems` is meaningful.
    int count(Problem::Severity severity) const;
};

/// Reads a deck, collecting every problem instead of stopping at the first.
Deck read(const Sources& sources);

}  // namespace tessera::deck
