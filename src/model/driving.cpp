#include "model/driving.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/thermodynamics.h"
#include "support/format.h"

namespace tessera {
namespace {

void add_multiple_of_flow(double factor, const System& system, const Settings& settings,
                          State& state) {
    if (!settings.driving.has_flow() || state.positions.empty()) return;
    state.velocities.resize(state.positions.size());
    system.for_each_atom([&](const Atom& atom, int index) {
        if (atom.mass <= 0) return;
        state.velocities[index] +=
            factor * flow_at(settings.driving, state.box, state.positions[index]);
    });
}

double sum_of_rates(const DrivingSettings& driving) {
    double sum = 0;
    for (const Vec3& rate : driving.box_rates)
        sum += std::abs(rate.x) + std::abs(rate.y) + std::abs(rate.z);
    return sum;
}

void check_against_barostat(const Settings& settings, Findings& found) {
    if (settings.barostat.method == Barostat::none) return;
    for (int vector = 0; vector < 3; ++vector) {
        for (int axis = 0; axis <= vector; ++axis) {
            if (settings.driving.box_rates[vector][axis] == 0) continue;
            const std::string element = format("{}({})", "abc"[vector], "xyz"[axis]);
            if (settings.barostat.compressibility[vector][axis] != 0) {
                found.push_back({Severity::error, "deform",
                                 format("the barostat moves the box's {} too; make its "
                                        "compressibility zero",
                                        element)});
            } else if (settings.barostat.compressibility[axis][axis] != 0) {
                found.push_back({Severity::warning, "deform",
                                 format("the barostat scales {}, and so changes how far {} has "
                                        "been sheared",
                                        "xyz"[axis], element)});
            }
        }
    }
}

void check_flow(const System& system, const Settings& settings, Findings& found) {
    const DrivingSettings& driving = settings.driving;
    if (settings.generate_velocities && !driving.starts_flow) {
        found.push_back({Severity::error, "deform",
                         "the velocities of gen-vel lack its flow; set deform-init-flow = yes"});
    }
    if (settings.motion_removal == MotionRemoval::angular) {
        found.push_back({Severity::error, "comm-mode", "it would work against the flow of deform"});
    }
    const Matrix3& rates = driving.box_rates;
    for (int axis = 0; axis < 3; ++axis) {
        if (Vec3{rates[0][axis], rates[1][axis], rates[2][axis]} == Vec3{}) continue;
        if (std::ranges::none_of(system.frozen_axes, [&](int axes) { return axes >> axis & 1; }))
            continue;
        found.push_back({Severity::error, "freezegrps",
                         format("atoms that are frozen along {} cannot follow the flow of deform",
                                "xyz"[axis])});
    }
}

void check_deformation(const System& system, const Settings& settings, Findings& found) {
    constexpr double longest_move = 0.1;  // nm
    if (settings.minimises()) {
        return found.push_back({Severity::error, "deform", "a minimiser cannot move the box"});
    }
    if (sum_of_rates(settings.driving) * settings.time_step > longest_move) {
        found.push_back({Severity::error, "deform",
                         format("the box would move by more than {} nm a step", longest_move)});
    }
    if (settings.slab.has_walls && settings.driving.box_rates[2] != Vec3{})
        found.push_back({Severity::error, "deform", "between walls it may move only a and b"});
    check_against_barostat(settings, found);
    if (settings.driving.has_flow()) check_flow(system, settings, found);
}

/// A vector that leans by over half of an earlier one has that subtracted, and keeps its speed. The
/// deformation only stays the same if the earlier one stands still.
void check_leaning(const Settings& settings, const Box& box, Findings& found) {
    const auto steps = static_cast<double>(
        settings.steps < 0 ? std::numeric_limits<std::int64_t>::max() : settings.steps);
    const Matrix3& rates = settings.driving.box_rates;
    const Matrix3 last = Matrix3{box.a, box.b, box.c} + steps * settings.time_step * rates;
    const auto leans = [&](int vector, int axis) {
        return std::abs(last[vector][axis]) > 0.501 * std::max(last[axis][axis], 0.0);
    };
    const bool a_moves = rates[0] != Vec3{}, b_moves = rates[1] != Vec3{};
    if ((a_moves && (leans(1, 0) || leans(2, 0))) || ((a_moves || b_moves) && leans(2, 1))) {
        found.push_back({Severity::error, "deform",
                         "within nsteps a box vector would lean by over half of an earlier one, "
                         "which Tessera supports only while the earlier vectors stand still"});
    }
}

void check_freezing(const System& system, const Settings& settings, Findings& found) {
    if (system.frozen_axes.empty()) return;
    if (settings.barostat.method != Barostat::none) {
        found.push_back({Severity::note, "freezegrps",
                         barostat_skips_frozen(system, settings)
                             ? "the barostat does not scale frozen coordinates, and the pressure "
                               "lacks the forces that hold them"
                             : "Parrinello-Rahman scales frozen coordinates with the box, as in "
                               "GROMACS, and the pressure lacks the forces that hold them"});
    }
}

}  // namespace

Vec3 free_part_of(const System& system, int atom, Vec3 vector) {
    for (int axis = 0; axis < 3; ++axis) {
        if (system.frozen_axes_of(atom) >> axis & 1) vector[axis] = 0;
    }
    return vector;
}

std::vector<Vec3> group_accelerations(const System& system, const Settings& settings) {
    std::vector<Vec3> accelerations = settings.driving.accelerations;
    accelerations.resize(system.acceleration_groups.count());
    if (settings.driving.accelerations.empty() || settings.motion_removal == MotionRemoval::none)
        return accelerations;
    Vec3 force;
    double mass = 0;
    system.for_each_atom([&](const Atom& atom, int index) {
        force += atom.mass * accelerations[system.acceleration_groups[index]];
        mass += atom.mass;
    });
    if (settings.slab.has_walls) force.z = 0;
    for (Vec3& acceleration : accelerations) acceleration -= force / mass;
    return accelerations;
}

Vec3 flow_at(const DrivingSettings& driving, const Box& box, Vec3 position) {
    const auto [a, b, c] = driving.box_rates;
    return Box{a, b, c}.cartesian(box.fractional(position));
}

void add_flow(const System& system, const Settings& settings, State& state) {
    add_multiple_of_flow(1, system, settings, state);
}

void remove_flow(const System& system, const Settings& settings, State& state) {
    add_multiple_of_flow(-1, system, settings, state);
}

double closing_per_step(const Settings& settings, Vec3 edges) {
    // In the most skewed box, a rate enters the flow's gradient with the weights 1, 1/2 and 3/4.
    constexpr double for_skew = 2.25;
    return for_skew * sum_of_rates(settings.driving) * settings.time_step /
           std::min({edges.x, edges.y, edges.z});
}

bool barostat_skips_frozen(const System& system, const Settings& settings) {
    const Barostat method = settings.barostat.method;
    return !system.frozen_axes.empty() &&
           (method == Barostat::berendsen || method == Barostat::c_rescale);
}

void validate_driving(const System& system, const Settings& settings, const std::optional<Box>& box,
                      Findings& found) {
    const DrivingSettings& driving = settings.driving;
    const bool has_cosine = driving.cosine_acceleration != 0;
    if (int{!driving.accelerations.empty()} + int{has_cosine} + int{driving.deforms()} > 1) {
        found.push_back({Severity::error, driving.deforms() ? "deform" : "cos-acceleration",
                         "a run takes only one of accelerate, cos-acceleration and deform"});
    }
    if (has_cosine && settings.integrator != Integrator::leap_frog)
        found.push_back({Severity::error, "cos-acceleration", "it needs integrator = md"});
    if ((has_cosine || driving.has_flow()) && perturbs_masses(system)) {
        found.push_back({Severity::error, has_cosine ? "cos-acceleration" : "deform",
                         "Tessera does not support this with masses that differ in state B"});
    }
    if (driving.deforms()) check_deformation(system, settings, found);
    if (driving.deforms() && box) check_leaning(settings, *box, found);
    check_freezing(system, settings, found);
}

}  // namespace tessera
