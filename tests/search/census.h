#pragma once

#include <array>
#include <map>

#include "search/pair_list.h"

namespace tessera::testing {

/// Two atoms and the periodic image of the second, in a form that is the same in either order.
using PairKey = std::array<int, 5>;

struct PairFacts {
    double distance = 0;
    int times_listed = 0;
    bool listed_as_excluded = false;
};

/// Every pair within the radius, by brute force, and what the inner list says of it.
std::map<PairKey, PairFacts> census(const domain::Domain& domain, const search::PairList& list,
                                    double radius);

}  // namespace tessera::testing
