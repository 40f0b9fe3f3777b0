#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "output/background.h"
#include "output/dhdl_record.h"
#include "output/file.h"
#include "output/quantities.h"
#include "output/summary.h"

namespace tessera::output {

/// What a rerun writes. Earlier files of these names are backed up.
struct RerunFiles {
    std::filesystem::path log, energies;
    std::filesystem::path forces;   // a TRR file, written only if the deck has nstfout
    std::filesystem::path dhdl;     // only with free energy
    std::filesystem::path summary;  // JSON; may be empty
    std::string command_line;
    std::vector<std::string> notes;  // for the head of the log
};

struct RerunFrame {
    Sample sample;  // its step, box and potential
    double time = 0;
    std::vector<Vec3> positions, forces;  // for the TRR file; may be empty
};

/// Writes a rerun's files in the background. A failure to write is thrown by a later call. The
/// system and the settings must outlive it.
class RerunRecord {
public:
    RerunRecord(const System& system, const Settings& settings,
                const std::vector<std::string>& energy_terms, RerunFiles files,
                const Report& report);

    void add(RerunFrame frame);

    // These return when all is written.
    void wait() { background_.wait_until_idle(); }
    void end(Report report, const std::vector<std::string>& warnings, const std::string& verdict);

private:
    void write(RerunFrame& frame);

    const System& system_;
    double time_step_;
    RerunFiles files_;
    Thermodynamics thermodynamics_;
    std::vector<Quantity> quantities_;
    std::vector<Moments> moments_;
    File log_, edr_;
    std::optional<File> trr_;
    DhdlRecord dhdl_;
    Background background_;  // last, so that it ends before what its tasks use
};

}  // namespace tessera::output
