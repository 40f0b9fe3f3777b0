#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "output/quantities.h"
#include "output/statistics.h"

namespace tessera::output {

// An EDR file is a header and then frames. These are version 5, in single precision.

/// Lists of numbers that follow a frame's energies. The types are in the order of their numbers.
struct EnergyBlock {
    int id = 0;
    std::vector<std::variant<std::vector<int>, std::vector<float>, std::vector<double>>> lists;
};

struct EnergyFrame {
    std::int64_t step = 0;
    double time = 0;
    double time_step = 0;
    std::int64_t steps_since_frame = 0;
    std::vector<double> values;
    std::vector<Moments> since_frame;  // from these, `gmx energy` averages over every sample
    std::vector<EnergyBlock> blocks;
};

std::string encode_edr_header(const std::vector<Quantity>& quantities);
std::string encode_edr_frame(const EnergyFrame& frame);

struct EnergySeries {
    std::string name;
    std::string unit;
    std::vector<double> values;
};

struct EnergyTable {
    std::vector<std::int64_t> steps;
    std::vector<double> times;
    std::vector<EnergySeries> series;

    /// The series of that name, or null.
    const EnergySeries* find(const std::string& name) const;
};

/// The whole frames of a file that Tessera wrote, or is writing. Throws InputError for any other.
EnergyTable read_edr(const std::filesystem::path& path);

}  // namespace tessera::output
