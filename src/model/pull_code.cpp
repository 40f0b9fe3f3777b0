#include "model/pull_code.h"

#include <algorithm>
#include <numeric>

#include "kernels/host_dialect.h"
#include "model/driving.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

// After the dialect:
#include "kernels/formulas/motion.h"
#include "kernels/formulas/pull.h"

namespace tessera {
namespace {

constexpr const char* starts_name = "pull-start";

/// A single atom may be a virtual site, so its mass does not count.
PullCode::Group weighed(const PullGroup& group, const std::vector<double>& masses) {
    PullCode::Group result = {group.atoms, {1}, group.atoms.front()};
    if (group.atoms.size() == 1) return result;
    result.reference_atom = group.reference_atom;
    result.shares.clear();
    for (int index = 0; index < size_of(group.atoms); ++index) {
        result.shares.push_back(masses[group.atoms[index]] *
                                (group.weights.empty() ? 1 : group.weights[index]));
    }
    const double total = std::accumulate(result.shares.begin(), result.shares.end(), 0.0);
    for (double& share : result.shares) share /= total;
    return result;
}

bool is_frozen_along(Vec3 axes, const PullCode::Group& group, const System& system) {
    return std::ranges::any_of(group.atoms,
                               [&](int atom) { return free_part_of(system, atom, axes) != axes; });
}

void find_mobilities(PullCode::Group& group, const std::vector<double>& masses, bool is_frozen) {
    if (is_frozen) {
        group.mobilities.assign(group.atoms.size(), 0);
        group.inverse_mass = 0;
    }
    if (!group.mobilities.empty()) return;
    for (int index = 0; index < size_of(group.atoms); ++index) {
        const double mass = masses[group.atoms[index]];
        group.mobilities.push_back(mass > 0 ? group.shares[index] / mass : 0);
        group.inverse_mass += group.shares[index] * group.mobilities.back();
    }
}

double friction_loss_of(const PullCode::Group& group, const System& system,
                        const Settings& settings) {
    if (settings.integrator != Integrator::langevin || group.inverse_mass == 0) return 0;
    double loss = 0;
    for (int index = 0; index < size_of(group.atoms); ++index) {
        const int bath = system.thermostat_groups[group.atoms[index]];
        if (bath >= size_of(settings.thermostat.baths)) continue;
        loss += group.shares[index] * group.mobilities[index] *
                langevin_loss(settings.time_step, settings.thermostat.baths[bath].coupling_time);
    }
    return loss / group.inverse_mass;
}

PullCell cell_of(const State& state) {
    return {state.box.a, state.box.b, state.box.period_c()};
}

Vec3 offset_of(const State& state, int atom, Vec3 origin) {
    return shortest_image(cell_of(state), state.positions[atom] - origin);
}

Vec3 on_circle(const PullCode::Group& group, int index, const State& state) {
    return place_on_circle(cell_of(state), group.cosine_axis, state.positions[group.atoms[index]]);
}

Vec3 mean_on_circle(const PullCode::Group& group, const State& state) {
    Vec3 mean;
    for (int index = 0; index < size_of(group.atoms); ++index)
        mean += group.shares[index] * on_circle(group, index, state);
    return mean;
}

Vec3 centre_around(Vec3 origin, const PullCode::Group& group, const State& state) {
    if (group.cosine_axis != Vec3{})
        return cosine_centre(cell_of(state), group.cosine_axis, mean_on_circle(group, state));
    Vec3 offset;
    for (int index = 0; index < size_of(group.atoms); ++index)
        offset += group.shares[index] * offset_of(state, group.atoms[index], origin);
    return origin + offset;
}

/// A cylinder's atoms at one step.
struct PullCylinder {
    PullCylinder() = default;
    PullCylinder(const PullCode::Group& group, const PullRule& rule, double radius, Vec3 pulled,
                 const State& state) {
        const Vec3 base = cylinder_base(rule, pulled);
        for (int index = 0; index < size_of(group.atoms); ++index) {
            terms.push_back(cylinder_terms(rule.direction, radius, group.shares[index],
                                           offset_of(state, group.atoms[index], base)));
            add_cylinder_terms(&all, terms.back());
        }
        centre = base + rule.direction * cylinder_height(all);
    }

    std::vector<CylinderSums> terms;
    CylinderSums all{};
    Vec3 centre;
};

/// Completes the measures, and returns the energy.
double find_pull_forces(const std::vector<PullOperation>& operations,
                        const std::vector<PullRule>& rules, double time,
                        std::vector<PullMeasure>& measures) {
    const auto step_of = [&](int index) {
        const auto& [kind, operands, coordinate, number] = operations[index];
        return PullStep{kind, operands[0], operands[1], operands[2], coordinate, number};
    };
    std::vector<PullResult> results(operations.size());
    std::vector<double> loads(operations.size());
    for (int index = 0; index < size_of(operations); ++index)
        evaluate_pull_step(step_of(index), index, time, results.data(), measures.data());
    double energy = 0;
    for (int index = 0; index < size_of(rules); ++index)
        energy += pull_potential(rules[index], measures[index].value, &measures[index].force);
    for (int index = size_of(operations) - 1; index >= 0; --index)
        hand_down_pull_force(step_of(index), index, results.data(), loads.data(), measures.data());
    return energy;
}

void push_group(const PullCode::Group& group, Vec3 force, const State& state,
                std::span<Vec3> forces) {
    const bool has_cosines = group.cosine_axis != Vec3{};
    const Vec3 mean = has_cosines ? mean_on_circle(group, state) : Vec3{};
    for (int index = 0; index < size_of(group.atoms); ++index) {
        const double weight = has_cosines ? cosine_weight(mean, on_circle(group, index, state)) : 1;
        forces[group.atoms[index]] += weight * group.shares[index] * force;
    }
}

void push_atoms(const std::vector<PullCode::Group>& groups, const PullCoordinate& coordinate,
                const PullMeasure& measure, const PullCylinder& cylinder, const State& state,
                std::span<Vec3> forces) {
    if (coordinate.geometry == PULL_CYLINDER) {
        const auto force_on = [&](const CylinderSums& some) {
            return -measure.force * cylinder_gradient(coordinate.direction, cylinder.all, some);
        };
        const std::vector<int>& atoms = groups[coordinate.groups[0]].atoms;
        for (int index = 0; index < size_of(atoms); ++index)
            forces[atoms[index]] += force_on(cylinder.terms[index]);
        return push_group(groups[coordinate.groups[1]], -force_on(cylinder.all), state, forces);
    }
    for (int place = 0; place < size_of(coordinate.groups); ++place) {
        const Vec3 force = measure.force * measure.by_link[place / 2];
        push_group(groups[coordinate.groups[place]], place % 2 == 0 ? -force : force, state,
                   forces);
    }
}

}  // namespace

void PullCode::Memory::save(ForceStates& states) const {
    states[starts_name] = starts;
    if (followed.empty()) return;
    std::vector<double>& values = states[followed_centres_name] = {};
    for (const Vec3 centre : followed) values.insert(values.end(), {centre.x, centre.y, centre.z});
}

PullCode::PullCode(const System& system, const Settings& settings)
    : pull_(settings.pull),
      free_energy_(free_energy_of(settings)),
      groups_(pull_.groups.size() + 1),
      time_at_step_zero_(settings.time_at_step_zero),
      time_step_(settings.minimises() ? 0 : settings.time_step) {
    std::vector<double> masses;
    const double lambda = lambdas_at(free_energy_, settings.first_step)[LambdaPart::mass];
    system.for_each_atom([&](const Atom& atom, int) {
        masses.push_back(atom.mass + lambda * (atom.state_b().mass - atom.mass));
    });
    for (int index = 0; index < size_of(pull_.coordinates); ++index) {
        PullCoordinate& coordinate = pull_.coordinates[index];
        for (int place = 0; place < size_of(coordinate.groups); ++place) {
            int& group = coordinate.groups[place];
            if (place == 0 && coordinate.geometry == PULL_CYLINDER) {
                groups_.push_back(weighed(pull_.groups[group - 1], masses));
                groups_.back().cylinder = index;
                group = size_of(groups_) - 1;
            } else if (group > 0) {
                Group& used = groups_[group];
                if (used.atoms.empty()) used = weighed(pull_.groups[group - 1], masses);
                if (coordinate.type == PULL_CONSTRAINT)
                    find_mobilities(used, masses, is_frozen_along(coordinate.axes, used, system));
                used.friction_loss = friction_loss_of(used, system, settings);
                if (pull_.groups[group - 1].has_cosine_weights) used.cosine_axis = coordinate.axes;
            }
        }
    }
}

PullCode::Memory PullCode::memory_of(const State& state) const {
    const auto saved = [&](const char* name, std::size_t size) {
        const auto found = state.forces.find(name);
        if (found == state.forces.end()) return std::vector<double>{};
        if (found->second.size() != size)
            throw InputError("the saved state is of other pull groups or coordinates");
        return found->second;
    };
    Memory memory = {saved(starts_name, pull_.coordinates.size())};
    if (memory.starts.empty()) {
        for (const PullCoordinate& coordinate : pull_.coordinates)
            memory.starts.push_back(coordinate.start);
    }
    if (!pull_.follows_centres) return memory;
    const std::vector<double> values = saved(followed_centres_name, 3 * groups_.size());
    for (std::size_t index = 0; index < groups_.size(); ++index) {
        const Group& group = groups_[index];
        memory.followed.push_back(
            values.empty() ? centre_around(state.positions[group.reference_atom], group, state)
                           : Vec3{values[3 * index], values[3 * index + 1], values[3 * index + 2]});
    }
    return memory;
}

Vec3 PullCode::origin_of(int group, const State& state, const Memory& memory) const {
    const bool follows = pull_.follows_centres && groups_[group].atoms.size() > 1;
    return follows ? memory.followed[group] : state.positions[groups_[group].reference_atom];
}

double PullCode::reference_at(int coordinate, std::int64_t step, const Memory& memory) const {
    const PullCoordinate& pulled = pull_.coordinates[coordinate];
    return pulled.reference + memory.starts[coordinate] + pulled.rate * time_at(step);
}

PullCode::Result PullCode::evaluate(const State& state, std::span<Vec3> forces) const {
    Result result = {.next = memory_of(state)};
    std::vector<Vec3> centres(groups_.size());
    for (int group = 1; group <= size_of(pull_.groups); ++group)
        centres[group] = centre_around(origin_of(group, state, result.next), groups_[group], state);
    if (pull_.follows_centres) result.next.followed = centres;

    const int count = size_of(pull_.coordinates);
    const double time = time_at(state.step);
    const double lambda = lambdas_at(with_parameters(free_energy_, state.parameters),
                                     state.step)[LambdaPart::restraint];
    std::vector<PullRule> rules;
    std::vector<PullMeasure> measures;
    std::vector<PullCylinder> cylinders(count);
    result.readings.resize(count);
    for (int index = 0; index < count; ++index) {
        const PullCoordinate& coordinate = pull_.coordinates[index];
        rules.push_back({coordinate.type, coordinate.geometry, coordinate.axes,
                         coordinate.direction, reference_at(index, state.step, result.next),
                         coordinate.k + lambda * coordinate.k_slope()});
        auto& ends = result.readings[index].centres;
        ends.fill(coordinate.origin);
        for (int place = 0; place < size_of(coordinate.groups); ++place) {
            if (coordinate.groups[place] > 0) ends[place] = centres[coordinate.groups[place]];
        }
        const bool is_cylinder = coordinate.geometry == PULL_CYLINDER;
        if (is_cylinder) {
            cylinders[index] = {groups_[coordinate.groups[0]], rules.back(), pull_.cylinder_radius,
                                ends[1], state};
            ends[0] = cylinders[index].centre;
        }
        const std::array separations = {ends[1] - ends[0], ends[3] - ends[2], ends[5] - ends[4]};
        measures.push_back(measure_pull(rules.back(), cell_of(state), separations.data()));
        if (is_cylinder && cylinders[index].all.weight == 0)
            measures.back().fault = PULL_EMPTY_CYLINDER;
    }
    result.energy = find_pull_forces(pull_.operations, rules, time, measures);

    for (int index = 0; index < count; ++index) {
        const PullMeasure& measure = measures[index];
        result.slope += pull_slope(rules[index], pull_.coordinates[index].k_slope(), measure.value);
        PullReading& reading = result.readings[index];
        reading = {measure.value, measure.reference, measure.force, std::to_array(measure.link),
                   reading.centres};
        // GROMACS's order of the factors, which matters for a force along a direction.
        for (int k = 0; k < pull_links_in_virial(rules[index].geometry); ++k)
            result.virial += -0.5 * outer(measure.force * measure.by_link[k], measure.link[k]);
        if (!forces.empty())
            push_atoms(groups_, pull_.coordinates[index], measure, cylinders[index], state, forces);
        if (result.fault != PULL_IS_SOUND) continue;
        result.fault =
            static_cast<PullFault>(pull_fault(measure.fault, measure.value, measure.force));
        result.faulty_coordinate = index;
    }
    return result;
}

// As in grompp, a periodic direction takes its image nearest to `init`, or to zero if it has a
// rate.
std::vector<double> PullCode::starts_at(const State& state) const {
    State fresh = {.step = state.step, .box = state.box, .positions = state.positions};
    std::vector<double>& starts = fresh.forces[starts_name];
    for (const PullCoordinate& coordinate : pull_.coordinates) {
        const bool is_near_zero = coordinate.adds_start && coordinate.rate != 0 &&
                                  coordinate.geometry == PULL_DIRECTION_PERIODIC;
        starts.push_back(
            is_near_zero ? -coordinate.reference - coordinate.rate * time_at(state.step) : 0);
    }
    const Result result = evaluate(fresh);
    for (int index = 0; index < size_of(starts); ++index) {
        if (pull_.coordinates[index].adds_start) starts[index] = result.readings[index].value;
    }
    return starts;
}

/// Whether an atom is over a quarter of the box from the group's origin, along axes that are
/// pulled.
bool PullCode::is_wide(int group, const State& state, const Memory& memory) const {
    Vec3 axes;
    for (const PullCoordinate& coordinate : pull_.coordinates) {
        if (std::ranges::count(coordinate.groups, group) == 0) continue;
        for (int axis = 0; axis < 3; ++axis) axes[axis] = max(axes[axis], coordinate.axes[axis]);
    }
    const Vec3 origin = origin_of(group, state, memory),
               limit = axes * Vec3{state.box.a.x, state.box.b.y, state.box.period_c().z} / 4;
    return std::ranges::any_of(groups_[group].atoms, [&](int atom) {
        const Vec3 offset = axes * offset_of(state, atom, origin);
        if (state.box.is_triclinic()) return length(offset) > length(limit);
        return fabs(offset.x) > limit.x || fabs(offset.y) > limit.y || fabs(offset.z) > limit.z;
    });
}

Findings PullCode::validate(const System& system, const Settings& settings) const {
    Findings findings;
    const auto refuse = [&](const std::string& option, const std::string& why) {
        findings.push_back({Severity::error, option, why});
    };
    const Matrix3& yields = settings.barostat.compressibility;
    const bool box_may_lean =
        settings.driving.shears() || (settings.barostat.method != Barostat::none &&
                                      Vec3{yields[0].y, yields[0].z, yields[1].z} != Vec3{});
    const auto changes_mass = [&](int atom) {
        return free_energy_.lambda_per_step != 0 &&
               system.atom(atom).state_b().mass != system.atom(atom).mass;
    };
    for (int index = 0; index < size_of(pull_.coordinates); ++index) {
        const PullCoordinate& coordinate = pull_.coordinates[index];
        for (const int group : coordinate.groups) {
            const std::vector<int>& atoms = groups_[group].atoms;
            if ((atoms.size() > 1 || coordinate.type == PULL_CONSTRAINT) &&
                std::ranges::any_of(atoms, changes_mass))
                refuse(format("pull-coord{}-groups", index + 1),
                       "the masses of a pull group cannot change with delta-lambda");
            const Vec3 axis = groups_[group].cosine_axis;
            if (axis == Vec3{}) continue;
            const std::string option = format("pull-group{}-pbcatom", group);
            if (axis != coordinate.axes || dot(axis, axis) != 1)
                refuse(option, format("cosine weighting needs one and the same axis in every "
                                      "coordinate of the group; see pull-coord{}-dim",
                                      index + 1));
            if (coordinate.type == PULL_CONSTRAINT || coordinate.geometry == PULL_CYLINDER)
                refuse(option, "cosine weighting does not go with a constraint or a cylinder");
            if (settings.slab.has_walls && axis.z != 0)
                refuse(option, "cosine weighting needs a periodic axis");
            if (box_may_lean && axis.z == 0)
                refuse(option, "cosine weighting along x or y needs a box that cannot shear");
        }
        if (coordinate.type != PULL_CONSTRAINT) continue;
        const int from = coordinate.groups[0], to = coordinate.groups[1];
        if (groups_[from].inverse_mass + groups_[to].inverse_mass == 0)
            refuse(format("pull-coord{}-groups", index + 1),
                   "neither group of the constraint can move");
        for (const int group : {from, to}) {
            if (size_of(groups_[group].atoms) == 1 &&
                system.atom(groups_[group].atoms[0]).mass == 0)
                refuse(format("pull-group{}-name", group),
                       "a constraint cannot move a virtual site");
        }
    }
    return findings;
}

Findings PullCode::validate(const State& state) const {
    Findings findings;
    const Memory memory = memory_of(state);
    for (int group = 1; group <= size_of(pull_.groups); ++group) {
        if (const Vec3 axis = groups_[group].cosine_axis; axis != Vec3{}) {
            const Box& box = state.box;
            if (axis * Vec3{std::hypot(box.b.x, box.c.x), box.c.y, 0} == Vec3{}) continue;
            findings.push_back(
                {Severity::error, format("pull-group{}-pbcatom", group),
                 "cosine weighting needs an axis along which the box does not lean"});
            continue;
        }
        if (pull_.follows_centres && pull_.groups[group - 1].names_reference_atom) continue;
        if (!is_wide(group, state, memory)) continue;
        findings.push_back(
            {Severity::error, format("pull-group{}-name", group),
             format("the group reaches over a quarter of the box from its reference atom, so its "
                    "centre may jump; name a central atom as pull-group{}-pbcatom, and set "
                    "pull-pbc-ref-prev-step-com = yes",
                    group)});
    }
    if (const Result result = evaluate(state); result.fault != PULL_IS_SOUND) {
        findings.push_back({Severity::error,
                            format("pull-coord{}-geometry", result.faulty_coordinate + 1),
                            describe_pull_fault(result.faulty_coordinate, result.fault)});
    }
    return findings;
}

void begin_pulling(const System& system, const Settings& settings, State& state) {
    if (!settings.pull.is_on()) return;
    const PullCode code(system, settings);
    state.forces.erase(followed_centres_name);
    state.forces[starts_name] = code.starts_at(state);
    for (const Finding& finding : code.validate(state))
        throw InputError(format("{}: {}", finding.option, finding.message));
}

std::string describe_pull_fault(int coordinate, PullFault fault) {
    const int number = coordinate + 1;
    switch (fault) {
        case PULL_TOO_FAR:
            return format(
                "the groups of pull coordinate {} are over 0.49 of the box apart; use a larger "
                "box, or the geometry direction-periodic",
                number);
        case PULL_REFERENCE_OUT_OF_RANGE:
            return format(
                "the reference of pull coordinate {0} is a negative distance, or an angle outside "
                "0 to 180 degrees, or a constrained distance of zero; see pull-coord{0}-init and "
                "pull-coord{0}-rate",
                number);
        case PULL_EMPTY_CYLINDER:
            return format("the cylinder of pull coordinate {} is empty; raise pull-cylinder-r",
                          number);
        default:
            return format("the value or the force of pull coordinate {} is not finite", number);
    }
}

}  // namespace tessera
