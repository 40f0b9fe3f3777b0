#pragma once

#include <vector>

#include "domain/layout.h"
#include "model/pair_physics.h"

namespace tessera::alchemy {

#include "kernels/alchemy/records.h"

/// Lambdas as kernels read them: one set after the other.
inline std::vector<float> in_floats(const std::vector<Lambdas>& sets) {
    std::vector<float> values;
    for (const Lambdas& lambdas : sets) {
        for (const double lambda : lambdas.values) values.push_back(static_cast<float>(lambda));
    }
    return values;
}

}  // namespace tessera::alchemy
