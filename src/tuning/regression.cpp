#include "tuning/regression.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "support/arithmetic.h"

namespace tessera::tuning {
namespace {

/// The correlation of two levels of an axis, by their distance.
constexpr double likeness[] = {1, 0.6, 0.2, 0.03, 0};

// Variances, where that of one axis's effect is 1.
constexpr double pair_variance = 0.03;
constexpr double noise_variance = 0.005;

double covariance(const Point& first, const Point& second) {
    double singles = 0, pairs = 0;
    for (int axis = 0; axis < size_of(first); ++axis) {
        const double alike =
            likeness[std::min<int>(std::abs(first[axis] - second[axis]), std::size(likeness) - 1)];
        pairs += singles * alike;
        singles += alike;
    }
    return 1 + singles + pair_variance * pairs;
}

/// Gauss-Jordan elimination. A positive definite matrix needs no pivoting.
std::vector<double> solve(std::vector<std::vector<double>> matrix, std::vector<double> right) {
    const int size = size_of(right);
    for (int pivot = 0; pivot < size; ++pivot) {
        for (int row = 0; row < size; ++row) {
            if (row == pivot) continue;
            const double factor = matrix[row][pivot] / matrix[pivot][pivot];
            for (int column = pivot; column < size; ++column)
                matrix[row][column] -= factor * matrix[pivot][column];
            right[row] -= factor * right[pivot];
        }
    }
    for (int row = 0; row < size; ++row) right[row] /= matrix[row][row];
    return right;
}

}  // namespace

Regression::Regression(std::vector<Point> points, const std::vector<double>& values)
    : points_(std::move(points)),
      mean_(std::accumulate(values.begin(), values.end(), 0.0) / size_of(values)) {
    std::vector<std::vector<double>> matrix(points_.size());
    std::vector<double> deviations;
    for (int row = 0; row < size_of(points_); ++row) {
        for (const Point& other : points_) matrix[row].push_back(covariance(points_[row], other));
        matrix[row][row] += noise_variance;
        deviations.push_back(values[row] - mean_);
    }
    weights_ = solve(std::move(matrix), std::move(deviations));
}

double Regression::predict(const Point& point) const {
    double value = mean_;
    for (int k = 0; k < size_of(points_); ++k) value += weights_[k] * covariance(point, points_[k]);
    return value;
}

}  // namespace tessera::tuning
