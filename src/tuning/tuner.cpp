#include "tuning/tuner.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::tuning {
namespace {

constexpr int finalists_of_search = 3, finalists_of_everything = 5;
constexpr std::uint64_t seed = 1;

}  // namespace

Tuner::Tuner(const Space& space, Timer timer, std::function<void(const std::string&)> tell)
    : space_(space), timer_(std::move(timer)), tell_(std::move(tell)) {}

std::optional<double> Tuner::time(const Tuning& tuning) {
    try {
        const double seconds = timer_(tuning);
        tell_(format("{:10.2f} us  {}", 1e6 * seconds, to_string(tuning)));
        return seconds;
    } catch (const std::runtime_error& error) {
        ++rejected_;
        tell_(format("     rejected  {}: {}", to_string(tuning), error.what()));
        return std::nullopt;
    }
}

Measure Tuner::measure() {
    return [this](const Point& point) {
        ++timed_;
        return time(space_.at(point));
    };
}

std::vector<Tuning> Tuner::best_of(const std::vector<Timing>& timings, int count) const {
    std::vector<Tuning> best;
    for (const Timing& timing : timings) {
        if (size_of(best) < count && std::isfinite(timing.time))
            best.push_back(space_.at(timing.point));
    }
    return best;
}

std::vector<Tuning> Tuner::search(const Budget& budget) {
    return best_of(explore(space_.shape(), measure(), budget, seed), finalists_of_search);
}

std::vector<Tuning> Tuner::search_everything() {
    return best_of(measure_everything(space_.shape(), measure()), finalists_of_everything);
}

std::vector<Result> Tuner::race(const std::vector<Tuning>& finalists, int rounds) {
    constexpr double failed = std::numeric_limits<double>::infinity();
    std::vector<std::vector<double>> times(finalists.size());
    for (int round = 0; round < rounds; ++round) {
        for (int k = 0; k < size_of(finalists); ++k)
            times[k].push_back(time(finalists[k]).value_or(failed));
    }
    std::vector<Result> results;
    for (int k = 0; k < size_of(finalists); ++k) {
        std::ranges::sort(times[k]);
        results.push_back(
            {finalists[k], times[k][times[k].back() == failed ? rounds - 1 : rounds / 2]});
    }
    return results;
}

Result fastest(const std::vector<Result>& results) {
    return std::ranges::min(results, {}, &Result::seconds);
}

}  // namespace tessera::tuning
