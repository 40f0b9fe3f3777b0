#include "output/pull_files.h"

#include <algorithm>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr const char* pullx_suffix = "_pullx.xvg";
constexpr const char* pullf_suffix = "_pullf.xvg";

/// Calls column(value, pattern of the legend, its arguments after the coordinate's number).
template <class Column>
void for_each_value_column(const PullOutput& output, const PullCoordinate& coordinate,
                           const PullReading& reading, Column column) {
    column(reading.value * coordinate.user_units(), "{}");
    if (output.prints_reference) column(reading.reference * coordinate.user_units(), "{} ref");
    const auto by_axis = [&](Vec3 vector, const char* pattern, auto... numbers) {
        for (int axis = 0; axis < 3; ++axis) {
            if (coordinate.axes[axis] != 0) column(vector[axis], pattern, numbers..., "XYZ"[axis]);
        }
    };
    // GROMACS gives a transformation the columns of one link and one group, all zero like an
    // origin's.
    const int groups = std::max(size_of(coordinate.groups), 1);
    for (int first = 0; output.prints_components && first < groups; first += 2) {
        if (groups <= 2) {
            by_axis(reading.links[0], "{} d{}");
        } else {
            by_axis(reading.links[first / 2], "{} g {}-{} d{}", first + 1, first + 2);
        }
    }
    for (int group = 0; output.prints_centres && group < groups; ++group) {
        const bool has_atoms = !coordinate.groups.empty() && coordinate.groups[group] > 0;
        by_axis(has_atoms ? reading.centres[group] : Vec3{}, "{} g {} {}", group + 1);
    }
}

template <class Column>
void for_each_pull_column(const PullSettings& pull, bool of_forces,
                          const std::vector<PullReading>& readings, Column column) {
    for (int index = 0; index < size_of(readings); ++index) {
        const auto numbered = [&](double value, const char* pattern, auto... arguments) {
            column(value, pattern, index + 1, arguments...);
        };
        if (of_forces) {
            numbered(readings[index].force, "{}");
        } else {
            for_each_value_column(pull.output, pull.coordinates[index], readings[index], numbered);
        }
    }
}

std::string pull_heading(const PullSettings& pull, bool of_forces) {
    const bool has_angles = std::ranges::any_of(pull.coordinates, &PullCoordinate::is_angle);
    const bool averages = of_forces ? pull.output.averages_forces : pull.output.averages_values;
    std::string text = format(
        "# Written by Tessera\n@    title \"Pull {}{}\"\n@    xaxis  label \"Time (ps)\"\n"
        "@    yaxis  label \"{}\"\n@TYPE xy\n",
        averages ? "Average " : "", of_forces ? "force" : "COM",
        of_forces ? format("Force (kJ/mol/nm{})", has_angles ? ", kJ/mol/rad" : "")
                  : format("Position (nm{})", has_angles ? ", deg" : ""));
    std::string legends = "@ legend on\n";
    int columns = 0;
    for_each_pull_column(pull, of_forces, std::vector<PullReading>(pull.coordinates.size()),
                         [&](double, const char* pattern, auto... arguments) {
                             legends += format(
                                 "@ s{} legend \"{}\"\n", columns++,
                                 format_arguments(pattern, fmt::make_format_args(arguments...)));
                         });
    return columns > 1 ? text + legends : text;
}

}  // namespace

std::vector<std::string> PullFiles::suffixes(const Settings& settings) {
    std::vector<std::string> wanted;
    if (!settings.pull.is_on() || settings.minimises()) return wanted;
    if (settings.pull.output.value_interval > 0) wanted.emplace_back(pullx_suffix);
    if (settings.pull.output.force_interval > 0) wanted.emplace_back(pullf_suffix);
    return wanted;
}

PullFiles::PullFiles(const Settings& settings, const Prefix& prefix, const ForceStates& saved)
    : settings_(settings) {
    for (const std::string& suffix : suffixes(settings)) {
        Table& table = tables_.emplace_back(prefix, suffix);
        if (table.file.size() == 0)
            table.file.append(pull_heading(settings.pull, suffix == pullf_suffix));
        if (const auto sums = saved.find(suffix); sums != saved.end()) table.sums = sums->second;
    }
}

// An average is over the steps since the line before, up to and with the line's own.
void PullFiles::append(const std::vector<PullRow>& rows) {
    const PullOutput& output = settings_.pull.output;
    for (Table& table : tables_) {
        const bool of_forces = table.suffix == pullf_suffix;
        const bool averages = of_forces ? output.averages_forces : output.averages_values;
        std::vector<double>& sums = table.sums;
        std::string text;
        for (const PullRow& row : rows) {
            const bool has_line =
                falls_on(row.step, of_forces ? output.force_interval : output.value_interval);
            if (!has_line && !averages) continue;
            std::size_t next = 0;
            const auto add = [&](double value, auto...) {
                if (next == sums.size()) sums.push_back(0);
                sums[next++] += value;
            };
            add(1);
            for_each_pull_column(settings_.pull, of_forces, row.readings, add);
            if (!has_line) continue;
            text += format("{:.4f}", settings_.time_at(row.step));
            for (std::size_t column = 1; column < sums.size(); ++column)
                text += format("\t{:g}", sums[column] / sums[0]);
            text += '\n';
            sums.clear();
        }
        table.file.append(text);
    }
}

void PullFiles::save(ForceStates& states) const {
    for (const Table& table : tables_) {
        states.erase(table.suffix);
        if (!table.sums.empty()) states[table.suffix] = table.sums;
    }
}

std::vector<OutputPosition> PullFiles::output_positions() const {
    std::vector<OutputPosition> positions;
    for (const Table& table : tables_) {
        positions.push_back(position_of(table.file));
        positions.back().suffix = table.suffix;
    }
    return positions;
}

}  // namespace tessera::output
