#include "output/rerun_record.h"

#include "output/edr.h"
#include "output/log.h"
#include "output/process.h"
#include "output/trr.h"

namespace tessera::output {
namespace {

constexpr int most_waiting_frames = 8;

const std::filesystem::path& backed_up(const std::filesystem::path& path) {
    back_up(path);
    return path;
}

}  // namespace

RerunRecord::RerunRecord(const System& system, const Settings& settings,
                         const std::vector<std::string>& energy_terms, RerunFiles files,
                         const Report& report)
    : system_(system),
      time_step_(settings.time_step),
      files_(std::move(files)),
      thermodynamics_(system, settings),
      quantities_(rerun_quantities_of(system, settings, energy_terms)),
      moments_(quantities_.size()),
      log_(backed_up(files_.log), File::Mode::write),
      edr_(backed_up(files_.energies), File::Mode::write),
      dhdl_(settings, DhdlRecord::has_file(settings) ? backed_up(files_.dhdl) : files_.dhdl, {}),
      background_(most_waiting_frames) {
    if (settings.output.force_interval > 0)
        trr_.emplace(backed_up(files_.forces), File::Mode::write);
    if (!files_.summary.empty()) back_up(files_.summary);
    std::string text = log_heading(files_.command_line);
    for (const std::string& note : files_.notes) text += note + "\n\n";
    text += "A rerun takes no steps, so it has no kinetic energy, temperature or pressure.\n\n";
    if (settings.free_energy.is_on)
        text += "Its dH/dl lacks the shares of any perturbed masses and constraints.\n\n";
    log_.append(text + log_deck(system, settings) + log_device(report));
    edr_.append(encode_edr_header(quantities_));
}

void RerunRecord::add(RerunFrame frame) {
    background_.post([this, frame = std::move(frame)]() mutable { write(frame); });
}

void RerunRecord::write(RerunFrame& frame) {
    Sample& sample = frame.sample;
    sample.group_kinetic.resize(system_.thermostat_groups.count());
    const Observables seen = thermodynamics_.observe(sample);
    std::vector<double> values;
    for (const Quantity& quantity : quantities_) values.push_back(quantity.value(sample, seen));
    for (std::size_t index = 0; index < values.size(); ++index) moments_[index].add(values[index]);
    log_.append(log_energies(sample.step, frame.time, quantities_, values));
    dhdl_.add(frame.time, sample, seen);
    dhdl_.flush();
    edr_.append(encode_edr_frame({.step = sample.step,
                                  .time = frame.time,
                                  .time_step = time_step_,
                                  .steps_since_frame = 1,
                                  .values = std::move(values),
                                  .since_frame = std::vector<Moments>(quantities_.size()),
                                  .blocks = dhdl_.take_blocks(frame.time)}));
    if (frame.forces.empty()) return;
    trr_->append(encode_trr({sample.step,
                             frame.time,
                             sample.box,
                             frame.positions,
                             {},
                             frame.forces,
                             sample.potential.by_lambda.lambdas[LambdaPart::remaining]}));
}

void RerunRecord::end(Report report, const std::vector<std::string>& warnings,
                      const std::string& verdict) {
    wait();
    report.peak_host_bytes = peak_host_bytes();
    Summary summary{.title = system_.title, .atoms = system_.atom_count(), .report = report};
    for (std::size_t index = 0; index < quantities_.size() && report.steps > 0; ++index)
        summary.statistics.emplace_back(quantities_[index].name, moments_[index]);
    std::string text = log_statistics(summary);
    for (const std::string& warning : warnings) text += "Warning: " + warning + "\n\n";
    log_.append(text + verdict + "\n\n");
    if (!files_.summary.empty()) replace_file(files_.summary, to_json(summary));
}

}  // namespace tessera::output
