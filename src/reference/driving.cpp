#include "reference/driving.h"

#include "kernels/host_dialect.h"
#include "model/driving.h"

// After the dialect:
#include "kernels/formulas/driving.h"

namespace tessera::reference {
namespace {

Vec3 cosine_along_x(const State& state, int atom) {
    return {cosine_profile(state.positions[atom].z, state.box.c.z), 0, 0};
}

template <class Value>
Vec3 mean_by_mass(const System& system, Value value_of_atom) {
    Vec3 sum;
    double mass = 0;
    system.for_each_atom([&](const Atom& atom, int index) {
        sum += atom.mass * value_of_atom(index);
        mass += atom.mass;
    });
    return sum / mass;
}

}  // namespace

Driving::Driving(const System& system, const Settings& settings)
    : system_(system), settings_(settings), accelerations_(group_accelerations(system, settings)) {}

void Driving::accelerate(double time, State& state) const {
    if (!settings_.driving.is_on()) return;
    system_.for_each_atom([&](const Atom& atom, int index) {
        if (atom.mass <= 0) return;
        state.velocities[index] +=
            time * (accelerations_[system_.acceleration_groups[index]] +
                    settings_.driving.cosine_acceleration * cosine_along_x(state, index));
    });
}

void Driving::move_box(State& state) const {
    const DrivingSettings& driving = settings_.driving;
    const double time = settings_.time_step;
    if (driving.scales_atoms) {
        for (Vec3& position : state.positions)
            position += time * flow_at(driving, state.box, position);
    }
    const auto [a, b, c] = time * driving.box_rates;
    state.box = {state.box.a + a, state.box.b + b, state.box.c + c, state.box.is_periodic_in_z};
}

double Driving::cosine_amplitude(const State& state) const {
    if (settings_.driving.cosine_acceleration == 0) return 0;
    const auto along_cosine = [&](int atom) {
        return cosine_along_x(state, atom) * state.velocities[atom];
    };
    return 2 * mean_by_mass(system_, along_cosine).x;
}

std::vector<Vec3> Driving::thermal_velocities(const State& state) const {
    if (!settings_.driving.is_on()) return state.velocities;
    State still = state;
    remove_flow(system_, settings_, still);
    std::vector<Vec3>& velocities = still.velocities;
    const Vec3 mean = settings_.driving.has_flow()
                          ? mean_by_mass(system_, [&](int atom) { return velocities[atom]; })
                          : Vec3{};
    const double amplitude = cosine_amplitude(state);
    system_.for_each_atom([&](const Atom& atom, int index) {
        if (atom.mass <= 0) return;
        const Vec3 streaming = mean + amplitude * cosine_along_x(state, index);
        velocities[index] = free_part_of(system_, index, velocities[index] - streaming);
    });
    return velocities;
}

}  // namespace tessera::reference
