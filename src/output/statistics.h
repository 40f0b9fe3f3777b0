#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace tessera::output {

/// The running mean and spread of a quantity, by Welford's update.
struct Moments {
    std::int64_t count = 0;
    double mean = 0;
    double squared_deviations = 0;
    double min = 0, max = 0;

    void add(double value) {
        min = count == 0 ? value : std::min(min, value);
        max = count == 0 ? value : std::max(max, value);
        const double deviation = value - mean;
        mean += deviation / static_cast<double>(++count);
        squared_deviations += deviation * (value - mean);
    }

    double standard_deviation() const {
        return count > 0 ? std::sqrt(squared_deviations / static_cast<double>(count)) : 0;
    }
};

/// A running least-squares line through (time, value).
struct Trend {
    Moments time, value;
    double co_deviations = 0;

    void add(double at_time, double new_value) {
        const double time_deviation = at_time - time.mean;
        time.add(at_time);
        value.add(new_value);
        co_deviations += time_deviation * (new_value - value.mean);
    }

    /// Zero until there are two points.
    double slope() const {
        return time.squared_deviations > 0 ? co_deviations / time.squared_deviations : 0;
    }
};

/// What a run has measured so far. The vectors have one element for each quantity.
struct Statistics {
    std::vector<std::string> names;
    std::vector<Moments> whole_run;
    std::vector<Moments> since_frame;  // since the last .edr frame
    std::int64_t frame_step = 0;
    Trend conserved_energy;
};

}  // namespace tessera::output
