#pragma once

#include "deck/tpr/contents.h"

namespace tessera::deck::tpr {

/// Makes the system of state A, without its groups, and refuses by name what Tessera lacks. After
/// an error only its atoms and blocks are valid.
System make_system(const Contents& contents, bool has_state_b, Place place, Problems& problems);

}  // namespace tessera::deck::tpr
