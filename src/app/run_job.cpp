#include "app/run_job.h"

#include <sys/resource.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <sstream>

#include "app/signals.h"
#include "mpi/session.h"
#include "output/mdrun_log.h"
#include "output/process.h"
#include "plumed/plumed.h"
#include "run/ensemble.h"
#include "support/compiling.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

void vary_seeds(Settings& settings, int copy, bool warns) {
    if (settings.seed) *settings.seed += copy;
    std::optional<VelocityGeneration>& generation = settings.generate_velocities;
    if (generation && generation->seed) *generation->seed += copy;
    const bool draws = generation || settings.integrator == Integrator::langevin ||
                       settings.thermostat.method == Thermostat::v_rescale ||
                       settings.barostat.method == Barostat::c_rescale;
    if (!draws && warns) {
        output::tell(
            "tessera: warning: no seed acts in this deck, so replicas that start alike stay alike. "
            "--set gen-vel=yes parts them.");
    }
}

run::Input read_input(RunJob job, run::Origin& origin) {
    const mpi::Communicator& ranks = origin.ranks();
    job.deck.sources.box = origin.first_box();
    job.deck.sources.state_from_elsewhere = origin.first_box().has_value();
    deck::Deck deck = job.deck.load(Warnings::stop, ranks.is_root() && job.copy == 0, ranks);
    Settings& settings = deck.settings;
    settings.steps = job.steps.value_or(settings.steps);
    if (job.counts_from_checkpoint && job.steps >= 0) {
        const std::int64_t room = std::numeric_limits<std::int64_t>::max() - settings.steps;
        settings.steps += std::min(room, origin.first_step(settings) - settings.first_step);
    }
    vary_seeds(settings, job.copy, job.copy == 1 && ranks.is_root() && !origin.first_box());
    origin.keep_open_intervals(settings);
    if (job.times_second_half) origin.time_second_half(settings);
    return {std::move(deck.system), std::move(settings), std::move(deck.state)};
}

void require_own_outputs(const std::vector<RunJob>& jobs) {
    std::map<std::filesystem::path, const RunJob*> writers;
    for (const RunJob& job : jobs) {
        const output::Prefix& prefix = job.run.files.prefix;
        for (const std::filesystem::path& path : prefix.paths_of_its_own()) {
            const RunJob* first =
                writers.emplace(weakly_canonical(absolute(path)), &job).first->second;
            if (first == &job) continue;
            throw InputError(format("{} and {} would both write {}: give each replica a folder",
                                    first->run.name, job.run.name, path.string()));
        }
    }
}

std::shared_ptr<plumed::Plumed> find_bias(const RunJob& job) {
    if (job.plumed.empty()) return nullptr;
    return std::make_shared<plumed::Plumed>(job.plumed, job.run.files.prefix.with("_plumed.log"),
                                            mpi::Session::world());
}

/// GROMACS has -hrex only with PLUMED's patch, so scripts for it name an input that does nothing.
void require_no_bias(const RunJob& job) {
    if (job.plumed.empty()) return;
    plumed::require_input(job.plumed);
    std::istringstream lines(File(job.plumed, File::Mode::read).read_all());
    for (std::string line, word; std::getline(lines, line);) {
        if (!(std::istringstream(line) >> word) || word.starts_with('#')) continue;
        throw InputError(format(
            "{}: PLUMED cannot act on an ensemble. Exchange, also of Hamiltonians, needs no PLUMED "
            "here; to bias replicas, run each by itself",
            job.plumed.string()));
    }
}

/// Each replica keeps half a dozen files open.
void allow_many_open_files() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

ExitStatus carry_out(const std::vector<RunJob>& jobs, const run::ExchangeOptions& exchange) {
    exit_on_stop_signals();
    if (mpi::Session::world().is_root()) Compiling::show_to_user();
    if (jobs.size() > 1) {
        std::ranges::for_each(jobs, require_no_bias);
        require_own_outputs(jobs);
        allow_many_open_files();
    }
    const auto bias = jobs.size() == 1 ? find_bias(jobs.front()) : nullptr;
    std::vector<run::Replica> replicas;
    for (const RunJob& job : jobs) {
        run::RunOptions options = job.run;
        options.files.command_line = output::command_line();
        options.stop_signal = listen_for_stop_signals;
        options.bias = bias;
        if (jobs.size() == 1) {
            options.name.clear();
        } else {
            options.files.notes.push_back(format("This is replica {} of the {} in an ensemble.",
                                                 replicas.size(), jobs.size()));
        }
        replicas.push_back({options, std::bind_front(read_input, job)});
    }
    engine::SimulationOptions simulation = jobs.front().simulation;
    simulation.bias = bias;
    simulation.deterministic = jobs.front().run.deterministic;
    const run::Outcome outcome =
        run::run_ensemble(replicas, simulation, exchange, mpi::Session::world());
    if (outcome == run::Outcome::failed) return ExitStatus::failed;
    if (bias) bias->finish();
    return ExitStatus::done;
}

ExitStatus rerun(const RunJob& job, run::RerunOptions options) {
    const mpi::Communicator& world = mpi::Session::world();
    const output::Prefix& unnumbered = job.run.files.prefix;
    const output::Prefix prefix =
        job.run.appends.value_or(true) ? unnumbered : unnumbered.of_part(1);
    options.files = {.log = prefix.with(".log"),
                     .energies = prefix.with(".edr"),
                     .forces = prefix.with(".trr"),
                     .dhdl = prefix.with(output::DhdlRecord::suffix),
                     .summary = prefix.summary(),
                     .command_line = output::command_line(),
                     .notes = job.run.files.notes};
    options.simulation = job.simulation;
    options.simulation.deterministic = job.run.deterministic;
    const auto bias = find_bias(job);
    options.simulation.bias = bias;
    options.max_hours = job.run.max_hours;
    options.stop_signal = listen_for_stop_signals;
    listen_for_stop_signals();

    std::optional<output::PrefixLock> lock;
    if (world.is_root()) lock.emplace(unnumbered);
    const deck::Deck deck = job.deck.load(Warnings::pass, world.is_root());
    run::rerun(deck.system, deck.settings, options, world);
    if (bias) bias->finish();
    if (job.run.files.mdrun && world.is_root())
        File(options.files.log, File::Mode::write).append(output::mdrun_finished_line() + '\n');
    return ExitStatus::done;
}

}  // namespace tessera::app
