#include "output/mdrun_log.h"

#include <ctime>

#include "support/format.h"

namespace tessera::output {

std::string mdrun_minimiser_lines(const Settings& settings, const MinimisationReport& lowest,
                                  std::int64_t steps, bool is_stalled, double rms_force) {
    const std::string goal = format("Fmax < {:g}", settings.minimiser.force_tolerance);
    std::string result = format("did not converge to {} in {} steps.", goal, steps);
    if (lowest.converged) result = format("converged to {} in {} steps", goal, steps);
    if (is_stalled) {
        result = format("converged to machine precision in {} steps,\n", steps) +
                 format("but did not reach the requested {}.", goal);
    }
    const bool is_steepest = settings.integrator == Integrator::steepest_descent;
    return format(
        "{} {}\nPotential Energy  = {:14.7e}\nMaximum force     = {:14.7e} on atom {}\n"
        "Norm of force     = {:14.7e}",
        is_steepest ? "Steepest Descents" : "Polak-Ribiere Conjugate Gradients", result,
        lowest.potential, lowest.largest_force, lowest.atom + 1, rms_force);
}

std::string mdrun_performance_lines(const Settings& settings, const Report& report,
                                    double core_seconds) {
    const double speed = ns_per_day(report.loop_steps, settings.time_step, report.loop_seconds);
    if (settings.minimises() || speed <= 0) return {};
    constexpr double hours_per_day = 24;
    return format("{:12} {:>12} {:>12} {:>10}\n", "", "Core t (s)", "Wall t (s)", "(%)") +
           format("{:>12} {:12.3f} {:12.3f} {:10.1f}\n", "Time:", core_seconds, report.loop_seconds,
                  100 * core_seconds / report.loop_seconds) +
           format("{:12} {:>12} {:>12}\n", "", "(ns/day)", "(hour/ns)") +
           format("Performance: {:12.3f} {:12.3f}\n", speed, hours_per_day / speed);
}

std::string mdrun_finished_line() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    char date[64];
    std::strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", localtime_r(&now, &local));
    return format("Finished mdrun on rank 0 {}", date);
}

}  // namespace tessera::output
