#include "output/chart.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/format.h"

namespace tessera::output {
namespace {

constexpr int chart_width = 460, height = 230;
constexpr int left = 76, right = chart_width - 22, top = 10, bottom = height - 42;

struct ChartPoint {
    double x, y;
};

/// Maps a range of values to pixels, with ticks at multiples of 1, 2 or 5 times a power of ten.
class Axis {
public:
    Axis(double low, double high, int first_pixel, int last_pixel)
        : low_(low), high_(high), first_pixel_(first_pixel), last_pixel_(last_pixel) {
        if (high_ - low_ <= 1e-12 * std::abs(high_)) {
            const double margin = high_ == 0 ? 1 : 0.01 * std::abs(high_);
            low_ -= margin;
            high_ += margin;
        }
        const double rough = (high_ - low_) / 5;
        const double power = std::pow(10, std::floor(std::log10(rough)));
        spacing_ = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    }

    double pixel(double value) const {
        return std::lerp(first_pixel_, last_pixel_, (value - low_) / (high_ - low_));
    }

    std::vector<double> ticks() const {
        std::vector<double> values;
        for (double count = std::ceil(low_ / spacing_); count * spacing_ <= high_; ++count) {
            values.push_back(count * spacing_ + 0.0);
        }
        return values;
    }

private:
    double low_, high_, first_pixel_, last_pixel_;
    double spacing_;
};

std::string grid(const Axis& across, const Axis& up) {
    std::string svg;
    for (const double tick : up.ticks()) {
        svg += format(R"(<line x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)"
                      R"(<text x="{3}" y="{2:.1f}" dy="4" text-anchor="end">{4:.9g}</text>)",
                      left, right, up.pixel(tick), left - 6, tick);
    }
    for (const double tick : across.ticks()) {
        svg += format(R"(<line y1="{0}" y2="{1}" x1="{2:.1f}" x2="{2:.1f}"/>)"
                      R"(<text x="{2:.1f}" y="{3}" text-anchor="middle">{4:.11g}</text>)",
                      top, bottom, across.pixel(tick), bottom + 16, tick);
    }
    return svg;
}

/// Leaves out what no axis could span.
std::vector<ChartPoint> points_of(std::span<const double> x, std::span<const double> y) {
    constexpr double largest = 1e100;
    std::vector<ChartPoint> points;
    for (std::size_t index = 0; index < x.size(); ++index) {
        if (std::abs(x[index]) < largest && std::abs(y[index]) < largest)
            points.push_back({x[index], y[index]});
    }
    return points;
}

std::string polyline(const std::vector<ChartPoint>& points, const char* style, const Axis& across,
                     const Axis& up) {
    std::string list;
    for (auto first = points.begin(); first != points.end();) {
        const double column = std::floor(across.pixel(first->x));
        const auto end = std::find_if(first + 1, points.end(), [&](const ChartPoint& point) {
            return std::floor(across.pixel(point.x)) != column;
        });
        const auto extremes = std::ranges::minmax_element(first, end, {}, &ChartPoint::y);
        for (const auto point :
             {std::min(extremes.min, extremes.max), std::max(extremes.min, extremes.max)}) {
            list += format("{:.1f},{:.1f} ", across.pixel(point->x), up.pixel(point->y));
        }
        first = end;
    }
    return format(R"(<polyline class="{}" points="{}"/>)", style, list);
}

}  // namespace

std::string escape_html(std::string_view text) {
    std::string escaped;
    for (const char character : text) {
        if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
            escaped += character;
        } else {
            escaped += format("&#{};", static_cast<int>(character));
        }
    }
    return escaped;
}

std::string line_chart(std::span<const double> x, const std::vector<Curve>& curves,
                       const std::string& x_label) {
    std::vector<std::vector<ChartPoint>> lines;
    ChartPoint low{HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL};
    for (const Curve& curve : curves) {
        for (const ChartPoint point : lines.emplace_back(points_of(x, curve.y))) {
            low = {std::min(low.x, point.x), std::min(low.y, point.y)};
            high = {std::max(high.x, point.x), std::max(high.y, point.y)};
        }
    }
    if (low.x > high.x) return "<p>No values yet.</p>";
    const double margin = 0.05 * (high.y - low.y);
    const Axis across(low.x, high.x, left, right);
    const Axis up(low.y - margin, high.y + margin, bottom, top);
    std::string drawing = grid(across, up);
    for (std::size_t index = 0; index < curves.size(); ++index)
        drawing += polyline(lines[index], curves[index].style, across, up);
    return format(R"(<svg viewBox="0 0 {} {}" role="img">{})"
                  R"(<text x="{}" y="{}" text-anchor="middle">{}</text></svg>)",
                  chart_width, height, drawing, (left + right) / 2, height - 6,
                  escape_html(x_label));
}

std::vector<double> running_mean(std::span<const double> values, std::size_t reach) {
    // Sums of differences from the first value keep a constant series exactly constant.
    const double base = !values.empty() && std::isfinite(values[0]) ? values[0] : 0;
    std::vector<double> sum_before = {0}, count_before = {0}, means;
    for (const double value : values) {
        sum_before.push_back(sum_before.back() + (std::isfinite(value) ? value - base : 0));
        count_before.push_back(count_before.back() + (std::isfinite(value) ? 1 : 0));
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::size_t first = index - std::min(index, reach);
        const std::size_t end = std::min(index + reach + 1, values.size());
        means.push_back(base + (sum_before[end] - sum_before[first]) /
                                   (count_before[end] - count_before[first]));
    }
    return means;
}

}  // namespace tessera::output
