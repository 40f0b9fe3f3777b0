#pragma once

#include <functional>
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

}  // namespace tessera::forces
