#include "plumed/plumed.h"

#include <cmath>
#include <utility>

#include "model/units.h"
#include "output/file.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::plumed {
namespace {

/// The last step that the files held at the checkpoint.
constexpr const char* step_name = "plumed-step";

/// For a bias on the energy PLUMED scales the forces and the virial that it is handed, and does not
/// tell the factor. This element of the virial dwarfs all that is added to it, and so shows it.
constexpr double scale_probe = 0x1p100;

template <class T>
void share_value(const mpi::Communicator& ranks, T& value) {
    ranks.broadcast(std::as_writable_bytes(std::span(&value, 1)));
}

template <class T>
void share_list(const mpi::Communicator& ranks, std::vector<T>& values) {
    std::size_t size = values.size();
    share_value(ranks, size);
    values.resize(size);
    ranks.broadcast(std::as_writable_bytes(std::span(values)));
}

}  // namespace

void require_input(const std::filesystem::path& input) {
    if (!is_regular_file(input))
        throw InputError(format("{}: there is no such input for PLUMED", input.string()));
}

Plumed::Plumed(std::filesystem::path input, std::filesystem::path log, mpi::Communicator ranks)
    : input_(std::move(input)), log_path_(std::move(log)), ranks_(std::move(ranks)) {
    if (!ranks_.is_root()) return;
    require_input(input_);
    instance_.emplace();
}

void Plumed::start(const System& system, const Settings& settings, Use use,
                   const ForceStates& saved) {
    minimises_ = settings.minimises();
    is_dynamics_ = !settings.minimises() && use != Use::rerun;
    if (!instance_) return;
    const bool resumes = use == Use::resumed_run;
    if (resumes) {
        AppendedFiles::rewind(saved);
        if (const auto step = saved.find(step_name); step != saved.end())
            repeated_step_ = static_cast<std::int64_t>(step->second.at(0));
    } else {
        output::back_up(log_path_);
    }
    instance_->log_to(log_path_);
    describe(system, settings, resumes);
    files_.emplace([&] {
        try {
            instance_->command("init");
            instance_->flush();
        } catch (const std::runtime_error& error) {
            throw InputError(format("{}: {}", input_.string(), error.what()));
        }
    });
    instance_->command("setStopFlag", &stop_flag_);
}

// PLUMED's default units and precision are ours.
void Plumed::describe(const System& system, const Settings& settings, bool resumes) {
    system.for_each_atom([&](const Atom& atom, int) {
        masses_.push_back(atom.mass);
        charges_.push_back(atom.charge);
    });
    positions_.resize(masses_.size());
    forces_.resize(masses_.size());
    const int atoms = size_of(masses_), restart = resumes ? 1 : 0;
    time_step_ = settings.time_step;
    instance_->command("setMDEngine", "tessera");
    instance_->command("setNatoms", &atoms);
    instance_->command("setTimestep", &time_step_);
    instance_->command("setRestart", &restart);
    instance_->command("setPlumedDat", input_.c_str());
    const std::vector<HeatBath>& baths = settings.thermostat.baths;
    thermal_energy_ = baths.empty() ? 0 : units::boltzmann * baths.front().temperature;
    if (thermal_energy_ > 0) instance_->command("setKbT", &thermal_energy_);
}

void Plumed::note_new_positions() {
    if (is_dynamics_) return;
    seen_step_.reset();
    requested_step_.reset();
}

const Bias::Request& Plumed::request(std::int64_t step) {
    if (requested_step_ == step) return request_;
    requested_step_ = step;
    if (instance_) prepare(minimises_ ? evaluations_ : step);
    share_list(ranks_, request_.atoms);
    share_value(ranks_, request_.needs_potential);
    return request_;
}

void Plumed::prepare(std::int64_t step) {
    conclude_step(false);
    const long number = step;
    instance_->command("setStepLong", &number);
    instance_->command("prepareDependencies");
    int count = 0, needs_energy = 0;
    const int* atoms = nullptr;
    instance_->command("createFullList", &count);
    instance_->command("getFullList", &atoms);
    request_.atoms.assign(atoms, atoms + count);
    instance_->command("clearFullList");
    instance_->command("isEnergyNeeded", &needs_energy);
    request_.needs_potential = needs_energy != 0;
}

void Plumed::see(const Box& box, std::span<const Vec3> positions, const Potential* unbiased) {
    seen_step_ = requested_step_;
    if (instance_) {
        calculate(box, positions, unbiased);
        ++evaluations_;
        unconcluded_step_ = seen_step_;
        if (!is_dynamics_) conclude_step(false);
    }
    share_list(ranks_, response_.atoms);
    share_list(ranks_, response_.forces);
    share_value(ranks_, response_.energy);
    share_value(ranks_, response_.virial);
    share_value(ranks_, response_.scale);
}

void Plumed::calculate(const Box& box, std::span<const Vec3> positions, const Potential* unbiased) {
    for (int index = 0; index < size_of(positions); ++index)
        positions_[request_.atoms[index]] = positions[index];
    box_ = {box.a, box.b, box.c};
    virial_ = {};
    instance_->command("setBox", box_.data());
    instance_->command("setPositions", positions_.data());
    instance_->command("setMasses", masses_.data());
    instance_->command("setCharges", charges_.data());
    instance_->command("setForces", forces_.data());
    instance_->command("setVirial", virial_.data());
    if (unbiased) {
        potential_energy_ = unbiased->energies.potential();
        virial_[0].y = scale_probe;
        instance_->command("setEnergy", &potential_energy_);
    }
    instance_->command("shareData");
    instance_->command("performCalcNoUpdate");
    instance_->command("getBias", &response_.energy);
    if (!std::isfinite(response_.energy)) {
        throw std::runtime_error(format("at step {} the bias of {} is not finite",
                                        seen_step_.value_or(0), input_.string()));
    }

    response_.atoms.clear();
    response_.forces.clear();
    for (const int atom : request_.atoms) {
        if (forces_[atom] == Vec3{}) continue;
        response_.atoms.push_back(atom);
        response_.forces.push_back(std::exchange(forces_[atom], {}));
    }
    response_.scale = unbiased ? std::exchange(virial_[0].y, virial_[1].x) / scale_probe : 1;
    response_.virial = 0.5 * virial_;
    if (unbiased) response_.virial += (response_.scale - 1) * unbiased->virial;
}

/// PLUMED deposits its hills and writes its rows. That waits until it is known whether a checkpoint
/// falls on the step, at which PLUMED also writes its grids and states.
void Plumed::conclude_step(bool for_checkpoint) {
    const std::optional<std::int64_t> step = std::exchange(unconcluded_step_, std::nullopt);
    if (!step) return;
    const int yes = 1, no = 0;
    if (for_checkpoint) instance_->command("doCheckPoint", &yes);
    instance_->command("update");
    if (for_checkpoint) instance_->command("doCheckPoint", &no);
    // A restarted PLUMED expects the checkpoint's step again. It adds no hill there, but its rows.
    if (step != repeated_step_) return;
    instance_->flush();
    files_->drop_new_rows();
}

void Plumed::save(ForceStates& states) {
    if (!instance_) return;
    conclude_step(true);
    instance_->flush();
    files_->save(states);
    states[step_name] = {static_cast<double>(seen_step_.value_or(-1))};
}

void Plumed::finish() {
    if (!instance_ || evaluations_ == 0) return;
    conclude_step(false);
    instance_->command("runFinalJobs");
}

}  // namespace tessera::plumed
