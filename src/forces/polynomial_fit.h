#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace tessera::forces {

/// A function of r^2 to approximate between r = 0 and a cut-off.
struct FitTarget {
    std::function<double(double)> value;
    double cutoff = 0;
    double centre = 0;     // the polynomial is in r^2 minus this
    int weight_power = 0;  // errors are weighted by (r / cutoff) to this power
    double tolerance = 0;  // for their root mean square over r
};

/// The least-squares polynomial of the lowest degree that meets the tolerance, highest power first.
std::vector<double> fit_polynomial(const FitTarget& target);

/// Two polynomials in r^2, highest power first.
struct Ratio {
    std::vector<double> numerator, denominator;
};

/// The shortest ratio that meets the tolerance and has no pole within the cut-off, if there is one.
/// It does not use the target's centre.
std::optional<Ratio> fit_ratio(const FitTarget& target);

}  // namespace tessera::forces
