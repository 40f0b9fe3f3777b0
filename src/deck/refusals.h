#pragma once

#include "deck/mdp.h"

namespace tessera::deck {

/// Refuses the combinations that Tessera cannot run. Single values are refused in the table of
/// options, and kinds of interaction in the table of functions.
void refuse_combinations(const Mdp& mdp, const Settings& settings);

}  // namespace tessera::deck
