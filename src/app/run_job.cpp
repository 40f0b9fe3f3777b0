#include "app/run_job.h"

#include <algorithm>
#include <limits>

#include "app/signals.h"
#include "mpi/session.h"
#include "output/mdrun_log.h"
#include "output/process.h"
#include "run/make_simulation.h"
#include "run/run.h"

namespace tessera::app {

ExitStatus carry_out(RunJob job) {
    const mpi::Communicator& world = mpi::Session::world();
    job.simulation.deterministic = job.run.deterministic;
    job.run.files.command_line = output::command_line();
    exit_on_stop_signals();
    job.run.stop_signal = listen_for_stop_signals;

    run::Origin origin(job.run, world);
    job.deck.sources.box = origin.first_box();
    job.deck.sources.state_from_elsewhere = origin.first_box().has_value();
    deck::Deck deck = job.deck.load(Warnings::stop, world.is_root());
    Settings& settings = deck.settings;
    settings.steps = job.steps.value_or(settings.steps);
    if (job.counts_from_checkpoint && job.steps >= 0) {
        const std::int64_t room = std::numeric_limits<std::int64_t>::max() - settings.steps;
        settings.steps += std::min(room, origin.first_step(settings) - settings.first_step);
    }
    origin.keep_open_intervals(settings);
    if (job.times_second_half) origin.time_second_half(settings);

    run::Run run(std::move(origin), deck.system, settings, std::move(deck.state), [&](State state) {
        return run::make_simulation(deck.system, settings, std::move(state), job.simulation, world);
    });
    return run.advance_to_end() == run::Outcome::failed ? ExitStatus::failed : ExitStatus::done;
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
    options.max_hours = job.run.max_hours;
    options.stop_signal = listen_for_stop_signals;
    listen_for_stop_signals();

    std::optional<output::PrefixLock> lock;
    if (world.is_root()) lock.emplace(unnumbered);
    const deck::Deck deck = job.deck.load(Warnings::pass, world.is_root());
    run::rerun(deck.system, deck.settings, options, world);
    if (job.run.files.mdrun && world.is_root())
        File(options.files.log, File::Mode::write).append(output::mdrun_finished_line() + '\n');
    return ExitStatus::done;
}

}  // namespace tessera::app
