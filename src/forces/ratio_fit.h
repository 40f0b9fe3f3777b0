#pragma once

#include <optional>

#include "forces/polynomial_fit.h"

namespace tessera::forces {

/// Two polynomials in r^2, highest power first.
struct Ratio {
    std::vector<double> numerator, denominator;
};

/// The shortest ratio that meets the tolerance and has no pole within the cut-off, if there is one.
/// It does not use the target's centre.
std::optional<Ratio> fit_ratio(const FitTarget& target);

}  // namespace tessera::forces
