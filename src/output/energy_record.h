#pragma once

#include <optional>

#include "output/dhdl_record.h"
#include "output/output_position.h"
#include "output/prefix.h"
#include "output/quantities.h"
#include "output/statistics.h"

namespace tessera::output {

/// Turns samples into the energy file, entries of the log, rows of dH/dl, statistics and miniMD's
/// table.
class EnergyRecord {
public:
    /// With `resumed`, the energy file has been rewound to match it, or is new.
    EnergyRecord(const System& system, const Settings& settings, std::vector<Quantity> quantities,
                 const Prefix& prefix, File& log, DhdlRecord& dhdl, const Statistics* resumed);

    /// The last step of a run is written everywhere, whatever its number.
    void add(const Sample& sample, bool is_last);

    const Statistics& statistics() const { return statistics_; }
    OutputPosition output_position() const { return position_of(edr_); }

private:
    void write_frame(std::int64_t step, std::vector<double> values);
    void print_table_row(std::int64_t step, const Observables& seen);

    const Settings& settings_;
    int atoms_;
    Thermodynamics thermodynamics_;
    std::vector<Quantity> quantities_;
    Statistics statistics_;
    File edr_;
    File& log_;
    DhdlRecord& dhdl_;
    std::optional<double> table_start_;
};

/// Minimisation has no time, so its files count steps instead, as GROMACS's do.
inline double time_in_files(const Settings& settings, std::int64_t step) {
    return settings.minimises() ? static_cast<double>(step) : settings.time_at(step);
}

}  // namespace tessera::output
