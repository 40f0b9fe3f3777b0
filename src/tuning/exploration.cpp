#include "tuning/exploration.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <random>

#include "support/arithmetic.h"

namespace tessera::tuning {
namespace {

using Times = std::map<Point, double>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int fewest_points = 12, most_points = 80;
constexpr double sample_share = 0.5;

std::vector<Timing> fastest_first(const Times& times) {
    std::vector<Timing> timings;
    for (const auto& [point, time] : times) timings.push_back({point, time});
    std::ranges::sort(timings, {}, &Timing::time);
    return timings;
}

/// Deals each axis's levels like cards, so that all come up equally often.
class Dealer {
public:
    Dealer(const Shape& shape, std::uint64_t seed)
        : shape_(shape), packs_(shape.size()), random_(seed) {}

    Point deal() {
        Point point;
        for (int axis = 0; axis < size_of(shape_); ++axis) {
            std::vector<int>& pack = packs_[axis];
            if (pack.empty()) {
                for (int level = 0; level < shape_[axis]; ++level) pack.push_back(level);
                std::shuffle(pack.begin(), pack.end(), random_);
            }
            point.push_back(pack.back());
            pack.pop_back();
        }
        return point;
    }

private:
    const Shape& shape_;
    std::vector<std::vector<int>> packs_;
    std::mt19937_64 random_;
};

/// Fits log times, since effects on a time multiply. A failure counts as the slowest time.
Regression fit(const Times& times) {
    double slowest = std::numeric_limits<double>::min();
    for (const auto& [point, time] : times) {
        if (time < infinity) slowest = std::max(slowest, time);
    }
    std::vector<Point> points;
    std::vector<double> values;
    for (const auto& [point, time] : times) {
        points.push_back(point);
        values.push_back(std::log(std::min(time, slowest)));
    }
    return {points, values};
}

/// Walks downhill on the model over points that are not yet measured, one axis at a time. The time
/// is the model's, or infinite if all neighbours are measured.
Timing descend(const Shape& shape, const Regression& model, const Times& times,
               const Point& start) {
    Timing best = {start, infinity};
    for (Point from; from != best.point;) {
        from = best.point;
        for (int axis = 0; axis < size_of(shape); ++axis) {
            Point next = from;
            for (next[axis] = 0; next[axis] < shape[axis]; ++next[axis]) {
                const double predicted = times.contains(next) ? infinity : model.predict(next);
                if (predicted < best.time) best = {next, predicted};
            }
        }
    }
    return best;
}

Point most_promising(const Shape& shape, const Times& times) {
    constexpr int fewest_starts = 8;
    const Regression model = fit(times);
    Timing best = {{}, infinity};
    int starts = 0;
    for (const Timing& start : fastest_first(times)) {
        const Timing found = descend(shape, model, times, start.point);
        if (found.time < best.time) best = found;
        if (++starts >= fewest_starts && best.time < infinity) break;
    }
    return best.point;
}

}  // namespace

int count_points(const Shape& shape) {
    int points = 1;
    for (const int levels : shape) points *= levels;
    return points;
}

int usual_budget(const Shape& shape) {
    return std::clamp(count_points(shape) / 10, fewest_points, most_points);
}

std::vector<Timing> explore(const Shape& shape, const Measure& measure, const Budget& budget,
                            std::uint64_t seed) {
    const int points = std::min(budget.points, count_points(shape));
    Times times;
    const auto spent = [&] {
        return std::max(static_cast<double>(times.size()) / points, budget.time_spent());
    };
    Dealer dealer(shape, seed);
    do {
        const Point point =
            times.empty() || spent() < sample_share ? dealer.deal() : most_promising(shape, times);
        if (!times.contains(point)) times[point] = measure(point).value_or(infinity);
    } while (spent() < 1);
    return fastest_first(times);
}

std::vector<Timing> measure_everything(const Shape& shape, const Measure& measure) {
    Times times;
    for (int index = 0; index < count_points(shape); ++index) {
        Point point;
        int rest = index;
        for (const int levels : shape) {
            point.push_back(rest % levels);
            rest /= levels;
        }
        times[point] = measure(point).value_or(infinity);
    }
    return fastest_first(times);
}

}  // namespace tessera::tuning
