#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tessera::output {

/// The columns of an .xvg file. Its labels are plain text, with Grace's escapes spelled out.
struct XvgTable {
    struct Column {
        std::string legend;  // may be empty
        std::vector<double> values;
    };

    std::string title, x_label, y_label;
    std::vector<double> x;
    std::vector<Column> columns;
    int faulty_lines = 0;  // left out: they are not numbers, or not as many as the first row has
};

/// Leaves out a last line that is still being written. Throws InputError if it cannot read.
XvgTable read_xvg(const std::filesystem::path& path);

}  // namespace tessera::output
