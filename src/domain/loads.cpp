#include "domain/loads.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace tessera::domain {
namespace {

double mean_of(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

double imbalance_of(std::span<const double> loads) {
    const double mean = mean_of(loads);
    return mean > 0 ? std::ranges::max(loads) / mean - 1 : 0;
}

std::vector<double> pooled_by_card(std::span<const double> loads,
                                   std::span<const std::size_t> cards) {
    std::map<std::size_t, std::vector<double>> on_card;
    for (std::size_t rank = 0; rank < loads.size(); ++rank)
        on_card[cards[rank]].push_back(loads[rank]);
    std::vector<double> pooled;
    for (std::size_t rank = 0; rank < loads.size(); ++rank)
        pooled.push_back(cards[rank] == 0 ? loads[rank] : mean_of(on_card[cards[rank]]));
    return pooled;
}

}  // namespace tessera::domain
