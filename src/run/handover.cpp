#include "run/handover.h"

#include <cmath>

#include "model/driving.h"
#include "model/pull_code.h"
#include "output/atom_names.h"
#include "output/cpt_coupling.h"
#include "output/cpt_format.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::run {
namespace {

/// Why a state cannot go on with this deck; empty if it can.
std::string misfit(const System& system, const Settings& settings, const output::CptRun& run,
                   const State& state) {
    if (size_of(state.positions) != system.atom_count())
        return format("has {} atoms, but the .tpr {}", state.positions.size(), system.atom_count());
    if (run.integrator != output::cpt::number_of(settings.integrator))
        return "is of another integrator";
    if (state.step < settings.first_step)
        return format("is of step {}, before the .tpr's first", state.step);
    if (const std::optional<int> wanted = settings.free_energy.state;
        settings.free_energy.is_on && wanted && run.lambda_state.value_or(*wanted) != *wanted)
        return format("is of lambda state {}, but the .tpr of {}", *run.lambda_state, *wanted);
    const std::vector<double>& chains = state.coupling.chain_velocities;
    const std::size_t links = output::thermal_energies_of_links(system, settings, state).size();
    if (!chains.empty() && chains.size() != links) return "is of another thermostat";
    if (state.coupling.box_velocity != Matrix3{} &&
        settings.barostat.method != Barostat::parrinello_rahman)
        return "is of another barostat";
    if (!run.is_own && settings.pull.follows_centres &&
        !state.forces.contains(followed_centres_name))
        return "lacks the centres for pull-pbc-ref-prev-step-com";
    return {};
}

bool is_of_pulling(const ForceStates::value_type& entry) {
    return entry.first.find("pull") != std::string::npos;
}

}  // namespace

std::vector<std::string> fit_to_deck(const System& system, const Settings& settings,
                                     const std::filesystem::path& path, const output::CptRun& run,
                                     output::Checkpoint& checkpoint) {
    State& state = checkpoint.state;
    if (const std::string why = misfit(system, settings, run, state); !why.empty()) {
        throw InputError(format("-cpi {0} {1}. To start a new stage from it, use gmx grompp -t {0}",
                                path.string(), why));
    }
    const output::Fingerprint now = output::fingerprint_of(system, settings);
    checkpoint.outputs.clear();
    checkpoint.statistics = {.frame_step = state.step - 1};
    std::vector<std::string> notes;
    if (run.is_own) {
        for (const std::string& change : output::differences(checkpoint.fingerprint, now)) {
            notes.push_back("Since the checkpoint, " + change + ".");
            if (change.starts_with("pull")) std::erase_if(state.forces, is_of_pulling);
        }
        if (notes.empty()) return notes;
    } else {
        state.coupling.bath_energy += output::energy_of_coupling_variables(system, settings, state);
        notes.push_back(format("Taking over from GROMACS's {}.", path.string()));
    }
    state.lists = {};
    checkpoint.anchor.reset();
    checkpoint.fingerprint = now;
    return notes;
}

void catch_up_velocities(const System& system, const Settings& settings, Simulation& simulation) {
    const std::vector<Vec3> forces = simulation.forces();
    const std::vector<Vec3> accelerations = group_accelerations(system, settings);
    State state = simulation.state();
    if (!state.velocities.empty()) {
        const double lambda = lambdas_at(settings.free_energy, state.step)[LambdaPart::mass];
        output::for_each_numbered_atom(system, [&](const Atom& atom, int index, int) {
            const double mass = std::lerp(atom.mass, atom.state_b().mass, lambda);
            if (mass <= 0) return;
            state.velocities[index] +=
                settings.time_step / 2 *
                (forces[index] / mass + accelerations[system.acceleration_groups[index]]);
        });
    }
    simulation.set_state(std::move(state));
    simulation.constrain_start();
}

}  // namespace tessera::run
