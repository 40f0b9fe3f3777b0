#pragma once

#include "model/system.h"

namespace tessera {

/// Classes of the atom types that have equal rows in a table, numbered by their first members.
struct DistinctTypes {
    explicit DistinctTypes(const LennardJonesTable& table);

    std::vector<int> of_type;
    std::vector<int> examples;  // the first type of each class
};

}  // namespace tessera
