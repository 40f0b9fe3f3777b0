#include "output/drift.h"

#include <algorithm>
#include <cmath>

#include "model/stepping.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr double tolerances_allowed = 10;
constexpr double standard_errors = 3;
constexpr int fewest_samples = 5;

/// Neighbouring samples are correlated, so more of them count as no more than these.
constexpr double most_independent_samples = 25;

/// kJ/mol per atom, or 8 K. The first steps of a sound run shift the energy by less.
constexpr double least_change = 0.1;

/// No sound run changes by this much, so it counts even as a jump, which no line fits.
constexpr double certain_change = 1;

/// The work of an electric field, an acceleration or a deformation is not in the conserved energy.
bool should_conserve(const Settings& settings) {
    const auto is_on = [](const ElectricField& field) { return field.amplitude != 0; };
    return has_conserved_energy(settings) && settings.thermostat.method != Thermostat::v_rescale &&
           settings.barostat.method != Barostat::c_rescale &&
           std::ranges::none_of(settings.electric_field, is_on) && !settings.driving.is_on();
}

double error_of_slope(const Trend& trend) {
    const double residuals =
        std::max(0.0, trend.value.squared_deviations - trend.slope() * trend.co_deviations);
    const double samples =
        std::min(static_cast<double>(trend.time.count), most_independent_samples);
    return std::sqrt(residuals / trend.time.squared_deviations / (samples - 2));
}

}  // namespace

std::string drift_warning(const Settings& settings, int atoms, const Trend& conserved_energy) {
    const double tolerance = settings.pair_list.drift_tolerance;
    const Moments& time = conserved_energy.time;
    if (tolerance <= 0 || !should_conserve(settings) || time.count < fewest_samples) return {};

    const double drift = conserved_energy.slope() / atoms;
    const double span = time.max - time.min;
    double at_least = std::abs(drift);
    if (at_least * span < certain_change)
        at_least -= standard_errors * error_of_slope(conserved_energy) / atoms;
    if (at_least <= tolerances_allowed * tolerance || at_least * span <= least_change) return {};
    return format(
        "the conserved energy drifts by {:.2g} kJ/mol/ps per atom, {:.0f} times "
        "verlet-buffer-tolerance, so the results may be wrong. Likely causes are too long a time "
        "step, a strained start, loose constraints, or a potential that jumps at its cut-off.",
        drift, std::abs(drift) / tolerance);
}

}  // namespace tessera::output
