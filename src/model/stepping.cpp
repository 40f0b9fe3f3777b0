#include "model/stepping.h"

#include <algorithm>

#include "model/update_groups.h"
#include "support/format.h"

namespace tessera {
namespace {

bool has_triangle(const UpdateGroups& molecule) {
    std::vector<std::vector<int>> partners(molecule.group_of_atom.size());
    for (const Constraint& constraint : molecule.coupled) {
        std::vector<int>& of_first = partners[constraint.atoms[0]];
        std::vector<int>& of_second = partners[constraint.atoms[1]];
        if (std::ranges::find_first_of(of_first, of_second) != of_first.end()) return true;
        of_first.push_back(constraint.atoms[1]);
        of_second.push_back(constraint.atoms[0]);
    }
    return false;
}

/// Parrinello-Rahman's box leaps half an interval after it has felt the pressure. With no delay it
/// would only feel pressures that have relaxed since the last strain, and swing too widely.
/// Constraints need two steps to recover from a strain, which leaves short intervals no room.
int strain_delay(const BarostatSettings& barostat) {
    const bool leaps = barostat.method == Barostat::parrinello_rahman && barostat.interval >= 5;
    return leaps ? (barostat.interval - 1) / 2 : 0;
}

}  // namespace

StepWorkload workload_at(const Settings& settings, std::int64_t step, bool measured) {
    const BarostatSettings& barostat = settings.barostat;
    const bool has_barostat = barostat.method != Barostat::none;
    const bool couples_box = has_barostat && falls_on(step, barostat.interval);
    const bool sample = measured || falls_on(step, settings.output.measure_interval) ||
                        falls_on(step, settings.output.log_interval);
    return {.virial = sample || couples_box,
            .energies = sample,
            .sample = sample,
            .thermostat = settings.thermostat.method != Thermostat::none &&
                          falls_on(step, settings.thermostat.interval),
            .barostat = couples_box,
            .strain = has_barostat && falls_on(step - strain_delay(barostat), barostat.interval),
            .motion_removal = settings.motion_removal != MotionRemoval::none &&
                              falls_on(step, settings.motion_removal_interval)};
}

std::string temperature_parameter(const System& system, int bath) {
    const std::vector<std::string>& names = system.thermostat_groups.names;
    return "ref-t:" + (names.empty() ? "System" : names[bath]);
}

std::string box_too_small(const Box& box, const Settings& settings) {
    const Vec3 edges = box.diagonal();
    const PairListSettings& list = settings.pair_list;
    return format("the box, {:.3f} x {:.3f} x {:.3f} nm, is too small for a cut-off of {} nm{}",
                  edges.x, edges.y, edges.z, settings.longest_cutoff(),
                  list.drift_tolerance < 0 ? format(" and an rlist of {} nm", list.radius) : "");
}

LincsEffort lincs_effort(const System& system, const ConstraintSettings& settings) {
    const bool triangles = std::ranges::any_of(update_groups_of(system), has_triangle);
    if (!settings.shake_tolerance) {
        const int order = triangles ? 2 * settings.lincs_order : settings.lincs_order;
        const double broken = 0.1;
        return {(order + 1) * (settings.lincs_iterations + 1), broken};
    }
    // Each sweep leaves at most this share of the error: fused rings, and fused triangles.
    const double remainder = triangles ? 0.95 : 0.75;
    const double error_of_a_step = 0.05;
    const double float_resolution = 2e-6;
    const double tolerance = std::max(*settings.shake_tolerance, float_resolution);
    const double sweeps = std::log(tolerance / error_of_a_step) / std::log(remainder);
    return {std::max(10, static_cast<int>(std::ceil(sweeps))), tolerance};
}

}  // namespace tessera
