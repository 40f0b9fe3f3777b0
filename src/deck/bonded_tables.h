#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "deck/problems.h"
#include "model/system.h"

namespace tessera::deck {

/// Reads the tables that the system's terms name. Bond table 3 is the file among `named` that ends
/// in _b3.xvg, or else table_b3.xvg in `folder`; angles have an a, and dihedrals a d.
void read_bonded_tables(const std::vector<std::string>& named, const std::filesystem::path& folder,
                        Place topology, System& system, Problems& problems);

}  // namespace tessera::deck
