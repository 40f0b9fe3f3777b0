#pragma once

#include <cstddef>
#include <span>
#include <vector>

// How long each rank's device works in a step.
namespace tessera::domain {

/// How much longer the slowest works than the average.
double imbalance_of(std::span<const double> loads);

/// Ranks on one card wait for each other's kernels, so their own times are noise. This gives each
/// the mean of those with the same number in `cards`. Zero is a device that no other rank has.
std::vector<double> pooled_by_card(std::span<const double> loads,
                                   std::span<const std::size_t> cards);

}  // namespace tessera::domain
