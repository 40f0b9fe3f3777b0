#include "output/energy_record.h"

#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "model/stepping.h"
#include "model/units.h"
#include "output/edr.h"
#include "output/log.h"
#include "output/process.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {

EnergyRecord::EnergyRecord(const System& system, const Settings& settings,
                           std::vector<Quantity> quantities, const Prefix& prefix, File& log,
                           DhdlRecord& dhdl, const Statistics* resumed)
    : settings_(settings),
      atoms_(system.atom_count()),
      thermodynamics_(system, settings),
      quantities_(std::move(quantities)),
      edr_(prefix.with(".edr"), File::Mode::write),
      log_(log),
      dhdl_(dhdl) {
    statistics_ = resumed ? *resumed : Statistics{.frame_step = settings.first_step - 1};
    if (edr_.size() == 0) edr_.append(encode_edr_header(quantities_));
    if (!statistics_.names.empty()) return;
    statistics_.names = names_of(quantities_);
    statistics_.whole_run.resize(quantities_.size());
    statistics_.since_frame.resize(quantities_.size());
}

void EnergyRecord::add(const Sample& sample, bool is_last) {
    const OutputSettings& output = settings_.output;
    const auto is_due = [&](int interval) { return is_last || falls_on(sample.step, interval); };
    const double time = time_in_files(settings_, sample.step);
    const Observables seen = thermodynamics_.observe(sample);
    if (!std::isfinite(seen.total))
        throw std::runtime_error(format("the energy at step {} is not finite", sample.step));
    if (falls_on(sample.step, settings_.free_energy.dhdl_interval)) dhdl_.add(time, sample, seen);
    std::vector<double> values;
    values.reserve(quantities_.size());
    for (const Quantity& quantity : quantities_) values.push_back(quantity.value(sample, seen));

    if (is_due(output.log_interval))
        log_.append(log_energies(sample.step, time, quantities_, values));
    // A step that was measured only for the log would bias the statistics.
    if (!settings_.minimises() && !is_due(output.measure_interval)) return;
    for (int index = 0; index < size_of(values); ++index) {
        statistics_.whole_run[index].add(values[index]);
        statistics_.since_frame[index].add(values[index]);
    }
    if (has_conserved_energy(settings_)) statistics_.conserved_energy.add(time, seen.conserved);

    if (!settings_.minimises() && !is_due(output.energy_interval)) return;
    write_frame(sample.step, std::move(values));
    if (settings_.reduced_units) print_table_row(sample.step, seen);
}

void EnergyRecord::write_frame(std::int64_t step, std::vector<double> values) {
    const double time = time_in_files(settings_, step);
    edr_.append(encode_edr_frame({.step = step,
                                  .time = time,
                                  .time_step = settings_.time_step,
                                  .steps_since_frame = step - statistics_.frame_step,
                                  .values = std::move(values),
                                  .since_frame = statistics_.since_frame,
                                  .blocks = dhdl_.take_blocks(time)}));
    statistics_.frame_step = step;
    statistics_.since_frame.assign(quantities_.size(), {});
}

// The reduced units of energy and length are 1 kJ/mol and 1 nm.
void EnergyRecord::print_table_row(std::int64_t step, const Observables& seen) {
    if (!table_start_) {
        table_start_ = process_seconds();
        std::puts("# Timestep T U P Time");
    }
    std::printf("%lld %e %e %e %6.3f\n", static_cast<long long>(step),
                seen.temperature * units::boltzmann, seen.potential / atoms_,
                seen.pressure / units::bar_per_energy_density, process_seconds() - *table_start_);
    std::fflush(stdout);
}

}  // namespace tessera::output
