#include "run/configuration.h"

#include <cmath>
#include <span>
#include <utility>

#include "model/pull_code.h"
#include "model/units.h"

namespace tessera::run {
namespace {

using Messages = std::vector<mpi::Communicator::Message>;

void add_messages(Messages& messages, int peer, Configuration& configuration) {
    const auto add = [&](auto values) {
        if (!values.empty()) messages.push_back({peer, std::as_writable_bytes(values)});
    };
    add(std::span(&configuration.box, 1));
    add(std::span(configuration.positions));
    add(std::span(configuration.velocities));
    add(std::span(configuration.followed_centres));
}

}  // namespace

ThermalScale::ThermalScale(const System& system, const Settings& settings, double temperature)
    : thermal_energy_(units::boltzmann * temperature) {
    const double lambda = lambdas_at(settings.free_energy, 0)[LambdaPart::mass];
    system.for_each_atom([&](const Atom& atom, int) {
        const double mass =
            atom.in_state_b ? mixed(atom.mass, atom.in_state_b->mass, lambda) : atom.mass;
        speeds_.push_back(mass > 0 ? std::sqrt(thermal_energy_ / mass) : 0);
    });
}

Configuration ThermalScale::take_configuration(State& state) const {
    Configuration configuration = {state.box, std::exchange(state.positions, {}),
                                   std::exchange(state.velocities, {})};
    for (int atom = 0; atom < size_of(configuration.velocities); ++atom) {
        Vec3& velocity = configuration.velocities[atom];
        velocity = (speeds_[atom] > 0 ? 1 / speeds_[atom] : 0) * velocity;
    }
    if (const auto centres = state.forces.find(followed_centres_name);
        centres != state.forces.end())
        configuration.followed_centres = centres->second;
    return configuration;
}

State ThermalScale::with(const State& state, const Configuration& configuration) const {
    State changed = state;
    changed.box = configuration.box;
    changed.positions = configuration.positions;
    changed.velocities = configuration.velocities;
    for (int atom = 0; atom < size_of(changed.velocities); ++atom)
        changed.velocities[atom] = speeds_[atom] * changed.velocities[atom];
    if (!configuration.followed_centres.empty())
        changed.forces[followed_centres_name] = configuration.followed_centres;
    return changed;
}

double ThermalScale::kinetic_energy(const Configuration& configuration) const {
    double sum = 0;
    for (const Vec3& velocity : configuration.velocities) sum += dot(velocity, velocity);
    return thermal_energy_ * sum / 2;
}

std::vector<const Configuration*> fetch(const Replicas& replicas, const std::vector<int>& sources,
                                        std::vector<Configuration>& own, int atoms,
                                        std::vector<Configuration>& received) {
    std::vector<const Configuration*> fetched(replicas.count());
    received.assign(replicas.count(), {});
    Messages sends, receives;
    for (int replica = 0; replica < replicas.count(); ++replica) {
        const int source = sources[replica];
        if (source == replica) continue;
        if (replicas.is_local(replica) && replicas.is_local(source)) {
            fetched[replica] = &own[source];
        } else if (replicas.is_local(replica)) {
            received[replica] = {{},
                                 std::vector<Vec3>(atoms),
                                 std::vector<Vec3>(atoms),
                                 own[replica].followed_centres};
            add_messages(receives, replicas.ranks_of(source).front(), received[replica]);
            fetched[replica] = &received[replica];
        } else if (replicas.is_local(source) && replicas.ranks().is_root()) {
            for (const int peer : replicas.ranks_of(replica))
                add_messages(sends, peer, own[source]);
        }
    }
    if (!sends.empty() || !receives.empty()) replicas.world().exchange(sends, receives);
    return fetched;
}

}  // namespace tessera::run
