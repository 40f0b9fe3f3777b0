#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::output {

/// Escapes the characters that HTML would take for markup.
std::string escape_html(std::string_view text);

struct Curve {
    std::span<const double> y;
    const char* style = "values";  // its class in the page's style sheet
};

/// An SVG chart of curves over one `x`. A long curve keeps the extremes of each column of pixels.
std::string line_chart(std::span<const double> x, const std::vector<Curve>& curves,
                       const std::string& x_label);

/// The mean of the values within `reach` places of each, leaving out those that are not finite.
std::vector<double> running_mean(std::span<const double> values, std::size_t reach);

}  // namespace tessera::output
