#include "output/recorder.h"

#include <algorithm>
#include <cctype>

#include "model/driving.h"
#include "output/cpt_writer.h"
#include "output/drift.h"
#include "output/gro.h"
#include "output/log.h"
#include "output/structure.h"
#include "support/format.h"

namespace tessera::output {
namespace {

/// Frames that wait for the disk take about 70 bytes an atom.
int most_waiting_tasks(int atoms) {
    constexpr int atoms_in_queue = 4'000'000;
    return std::clamp(atoms_in_queue / std::max(atoms, 1), 3, 64);
}

/// A lost or edited log is no reason to lose a run: it gets a new one.
bool is_dispensable(const OutputPosition& position) {
    return position.suffix == ".log";
}

/// Clears the way for a run, and returns the path of its log.
std::filesystem::path prepare_files(const Settings& settings, const RecorderOptions& options,
                                    const Checkpoint* resumed) {
    const Prefix& prefix = options.prefix;
    // In this order, a kill at any point leaves something that can be resumed or started afresh.
    back_up(prefix.final_structure());
    if (resumed) {
        for (const OutputPosition& position : resumed->outputs) {
            const std::filesystem::path path = prefix.with(position.suffix);
            if (is_dispensable(position) && !obstacle_to_rewinding(path, position).empty()) {
                back_up(path);
            } else {
                rewind_to(path, position);
            }
        }
    } else {
        back_up(prefix.previous_checkpoint());
        back_up(prefix.checkpoint());
    }
    if (!resumed || resumed->outputs.empty()) back_up(prefix.summary());
    std::vector<std::string> suffixes = Trajectories::suffixes(settings, options.h5md);
    suffixes.insert(suffixes.begin(), {".log", ".edr"});
    if (DhdlRecord::has_file(settings) && !settings.minimises())
        suffixes.emplace_back(DhdlRecord::suffix);
    for (const std::string& suffix : PullFiles::suffixes(settings)) suffixes.push_back(suffix);
    for (const std::string& suffix : suffixes) {
        if (!resumed || std::ranges::count(resumed->outputs, suffix, &OutputPosition::suffix) == 0)
            back_up(prefix.with(suffix));
    }
    return prefix.with(".log");
}

/// Earlier versions spelled a group as the mdp did.
bool is_same_but_for_case(std::string_view first, std::string_view second) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return std::ranges::equal(first, second, {}, lower, lower);
}

/// A resumed run keeps the columns that it began with. They must all be there still, and cover the
/// potential's terms.
std::vector<Quantity> columns_for(std::vector<Quantity> quantities,
                                  const std::vector<std::string>& energy_terms,
                                  const Checkpoint* resumed, const RecorderOptions& options) {
    if (!resumed || resumed->statistics.names.empty()) return quantities;
    const std::vector<std::string>& recorded = resumed->statistics.names;
    std::vector<Quantity> columns;
    std::vector<std::string> causes;
    for (const std::string& name : recorded) {
        const auto found = std::ranges::find_if(quantities, [&](const Quantity& quantity) {
            return is_same_but_for_case(quantity.name, name);
        });
        if (found == quantities.end()) {
            causes.push_back(format("its energy file has other columns: {} is gone", name));
            continue;
        }
        columns.push_back(std::move(*found));
        columns.back().name = name;
        quantities.erase(found);
    }
    for (const std::string& term : energy_terms) {
        if (std::ranges::count(recorded, term) == 0)
            causes.push_back(format("its energy file has other columns: {} is new", term));
    }
    if (!causes.empty()) refuse_to_resume("it is not the same run", causes, options);
    return columns;
}

}  // namespace

void refuse_to_resume(const std::string& what, const std::vector<std::string>& causes,
                      const RecorderOptions& options) {
    std::string message = format("cannot resume {}: {}", options.prefix.text(), what);
    for (const std::string& cause : causes) message += "\n  " + cause;
    const std::string way =
        options.mdrun ? "-noappend"
                      : format("-t {} and another -o", options.prefix.checkpoint().string());
    throw InputError(format("{}\nTo go on from its state in new files, give {}.", message, way));
}

void check_resumable(const System& system, const Settings& settings, const RecorderOptions& options,
                     const Checkpoint& checkpoint) {
    auto causes = differences(checkpoint.fingerprint, fingerprint_of(system, settings));
    const bool had_h5md =
        std::ranges::count(checkpoint.outputs, ".h5md", &OutputPosition::suffix) > 0;
    if (had_h5md != options.h5md) {
        causes.push_back(format("it was started {} --h5md", had_h5md ? "with" : "without"));
    }

    if (!causes.empty()) refuse_to_resume("it is not the same run", causes, options);

    for (const OutputPosition& position : checkpoint.outputs) {
        if (is_dispensable(position)) continue;
        std::string obstacle =
            obstacle_to_rewinding(options.prefix.with(position.suffix), position);
        if (!obstacle.empty()) causes.push_back(std::move(obstacle));
    }
    if (!causes.empty())
        refuse_to_resume("its outputs do not match the checkpoint", causes, options);
}

Recorder::Recorder(const System& system, const Settings& settings,
                   const std::vector<std::string>& energy_terms, const RecorderOptions& options,
                   const Box& first_box, const State& input, const Checkpoint* resumed)
    : system_(system),
      settings_(settings),
      options_(options),
      first_box_(first_box),
      fingerprint_(fingerprint_of(system, settings)),
      quantities_(columns_for(quantities_of(system, settings, energy_terms), energy_terms, resumed,
                              options)),
      whole_molecules_(system, settings.periodic_molecules, input),
      log_(prepare_files(settings, options, resumed), File::Mode::write),
      dhdl_(settings, settings.minimises() ? "" : options.prefix.with(DhdlRecord::suffix),
            resumed ? resumed->state.forces : ForceStates{}),
      energies_(system, settings, quantities_, options.prefix, log_, dhdl_,
                resumed ? &resumed->statistics : nullptr),
      trajectories_(system, settings, options.prefix, options.h5md,
                    resumed ? resumed->outputs : std::vector<OutputPosition>{}),
      pull_files_(settings, options.prefix, resumed ? resumed->state.forces : ForceStates{}),
      background_(most_waiting_tasks(system.atom_count())) {}

void Recorder::begin(const Report& report) {
    std::string text = log_heading(options_.command_line);
    for (const std::string& note : options_.notes) text += note + "\n\n";
    if (log_.size() == 0) text += log_deck(system_, settings_);
    add_to_log(text + log_device(report));
    logged_description_ = report.description;
    write_summary(report);
    wait();
}

Frame Recorder::whole_frame(State& state) const {
    remove_flow(system_, settings_, state);  // each periodic image has its own
    whole_molecules_.apply(settings_.slab.bounded(state.box), state.positions);
    add_flow(system_, settings_, state);
    if (settings_.minimises()) state.velocities.clear();
    const Lambdas lambdas =
        lambdas_at(with_parameters(settings_.free_energy, state.parameters), state.step);
    return {.step = state.step,
            .time = time_in_files(settings_, state.step),
            .box = state.box,
            .positions = state.positions,
            .velocities = state.velocities,
            .lambda = lambdas[LambdaPart::remaining]};
}

void Recorder::add_frame(PendingState pending, std::vector<Vec3> forces) {
    background_.post([this, pending = std::move(pending), forces = std::move(forces)] {
        State state = pending();
        Frame frame = whole_frame(state);
        frame.forces = forces;
        trajectories_.append(frame);
    });
}

void Recorder::add_last_positions(State state) {
    background_.post([this, state = std::move(state)]() mutable {
        trajectories_.append_to_trr(whole_frame(state));
    });
}

void Recorder::add_samples(std::vector<Sample> samples) {
    if (samples.empty()) return;
    background_.post([this, samples = std::move(samples)] {
        for (const Sample& sample : samples) energies_.add(sample, false);
        dhdl_.flush();
    });
}

void Recorder::add_last_sample(Sample sample) {
    background_.post([this, sample = std::move(sample)] {
        energies_.add(sample, true);
        dhdl_.flush();
    });
}

void Recorder::add_pull_rows(std::vector<PullRow> rows) {
    if (rows.empty()) return;
    background_.post([this, rows = std::move(rows)] { pull_files_.append(rows); });
}

void Recorder::add_to_log(std::string text) {
    background_.post([this, text = std::move(text)] { log_.append(text); });
}

std::vector<OutputPosition> Recorder::sync_outputs() {
    std::vector<OutputPosition> positions = trajectories_.output_positions();
    positions.push_back(energies_.output_position());
    positions.push_back(position_of(log_));
    if (const auto position = dhdl_.output_position()) positions.push_back(*position);
    for (const OutputPosition& position : pull_files_.output_positions())
        positions.push_back(position);
    return positions;
}

void Recorder::write_checkpoint(State state, std::optional<State> anchor) {
    background_.post([this, state = std::move(state), anchor = std::move(anchor)]() mutable {
        pull_files_.save(state.forces);
        dhdl_.save(state.forces);
        const Checkpoint checkpoint{.state = std::move(state),
                                    .anchor = std::move(anchor),
                                    .first_box = first_box_,
                                    .fingerprint = fingerprint_,
                                    .statistics = energies_.statistics(),
                                    .outputs = sync_outputs()};
        if (options_.mdrun) return write_cpt(checkpoint);
        output::write_checkpoint(options_.prefix, checkpoint);
    });
}

void Recorder::write_cpt(const Checkpoint& checkpoint) const {
    State whole = checkpoint.state;
    const std::string bytes =
        encode_cpt(system_, settings_, checkpoint, whole_frame(whole), options_.mdrun->part);
    std::filesystem::path path = options_.prefix.checkpoint();
    Draft draft(path);
    draft.file().append(bytes);
    draft.publish(options_.prefix.previous_checkpoint());
    if (options_.mdrun->keeps_every_checkpoint)
        replace_file(path.replace_extension() += format("_step{}.cpt", checkpoint.state.step),
                     bytes);
}

void Recorder::write_summary(Report report) {
    background_.post([this, report = std::move(report)] {
        replace_file(options_.prefix.summary(), to_json(summarise(report)));
    });
}

void Recorder::wait() {
    background_.wait_until_idle();
}

Summary Recorder::summarise(const Report& report) const {
    Summary summary{.title = system_.title, .atoms = system_.atom_count(), .report = report};
    if (!settings_.minimises()) {
        summary.ns_per_day =
            ns_per_day(report.loop_steps, settings_.time_step, report.loop_seconds);
    }
    const Statistics& statistics = energies_.statistics();
    if (statistics.conserved_energy.time.count > 1) {
        summary.drift = statistics.conserved_energy.slope() / summary.atoms;
    }
    summary.targets = targets_of(system_, settings_);
    summary.warning = drift_warning(settings_, summary.atoms, statistics.conserved_energy);
    for (std::size_t index = 0; index < statistics.names.size(); ++index) {
        if (statistics.whole_run[index].count == 0) continue;
        summary.statistics.emplace_back(statistics.names[index], statistics.whole_run[index]);
    }
    return summary;
}

Summary Recorder::end(const Report& report, const std::string& verdict, State* final_state) {
    wait();
    Summary summary = summarise(report);
    if (report.description.choices != logged_description_.choices) log_.append(log_device(report));
    if (!settings_.minimises()) log_.append(log_statistics(summary));
    if (!summary.warning.empty()) log_.append("Warning: " + summary.warning + "\n\n");
    log_.append(log_timing(summary) + verdict + "\n\n");
    if (!final_state || (options_.mdrun && !options_.mdrun->writes_final_structure)) {
        replace_file(options_.prefix.summary(), to_json(summary));
        return summary;
    }
    // Job chains take the structure as the sign that all else is there.
    const std::filesystem::path path = options_.prefix.final_structure();
    Draft structure(path);
    write_structure_as(path.extension(), structure.file(), system_, whole_frame(*final_state));
    sync_outputs();
    replace_file(options_.prefix.summary(), to_json(summary));
    structure.publish();
    return summary;
}

void Recorder::write_structure(const std::filesystem::path& path, State state) {
    wait();
    Draft structure(path);
    write_gro(structure.file(), system_, whole_frame(state));
    back_up(path);
    structure.publish();
}

}  // namespace tessera::output
