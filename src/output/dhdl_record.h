#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/state.h"
#include "output/dhdl_columns.h"
#include "output/edr.h"
#include "output/output_position.h"

namespace tessera::output {

/// Writes dH/dl and the energy differences to other lambda states: as the rows of dhdl.xvg, or with
/// separate-dhdl-file = no as blocks of the energy file. The settings must outlive it.
class DhdlRecord {
public:
    static constexpr const char* suffix = ".xvg";

    /// The name under which a checkpoint keeps the rows that wait for a frame of the energy file:
    /// the number of columns, the first row's time, and then the rows.
    static constexpr const char* waiting_rows_name = "dhdl rows";

    static bool has_file(const Settings& settings);

    /// Goes on with a file that exists, and with the waiting rows that `saved` has. Without a path
    /// it records nothing.
    DhdlRecord(const Settings& settings, const std::filesystem::path& path,
               const ForceStates& saved);

    void add(double time, const Sample& sample, const Observables& seen);

    /// Rows reach the file only here, so that many share one write.
    void flush();

    /// For the energy file's frame at this time: the rows since the last one.
    std::vector<EnergyBlock> take_blocks(double time);

    // For a checkpoint.
    void save(ForceStates& states) const;
    std::optional<OutputPosition> output_position() const;

private:
    EnergyBlock collection_block() const;
    EnergyBlock column_block(std::size_t place) const;

    const Settings& settings_;
    std::vector<DhdlColumn> columns_;
    std::optional<File> file_;
    std::string unwritten_;
    double first_time_ = 0;
    std::vector<double> waiting_rows_;
};

}  // namespace tessera::output
