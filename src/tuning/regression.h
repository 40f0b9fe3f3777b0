#pragma once

#include <vector>

namespace tessera::tuning {

/// How many levels each axis of a space has, and a level on each axis.
using Shape = std::vector<int>;
using Point = std::vector<int>;

/// Kernel ridge regression. The model is a sum of one effect for each axis, correlated between
/// neighbouring levels, and of weaker effects for each pair of axes.
class Regression {
public:
    Regression(std::vector<Point> points, const std::vector<double>& values);

    double predict(const Point& point) const;

private:
    std::vector<Point> points_;
    std::vector<double> weights_;
    double mean_;
};

}  // namespace tessera::tuning
