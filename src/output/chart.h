#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tessera::output {

/// Escapes the characters that HTML would take for markup.
std::string escape_html(std::string_view text);

/// An SVG line chart. `x` ascends. A long series keeps the extremes of each column of pixels.
std::string line_chart(std::span<const double> x, std::span<const double> y,
                       const std::string& x_label);

}  // namespace tessera::output
