#pragma once

#include <optional>
#include <string>
#include <vector>

#include "output/background.h"
#include "output/checkpoint.h"
#include "output/energy_record.h"
#include "output/pull_files.h"
#include "output/summary.h"
#include "output/trajectories.h"
#include "output/whole_molecules.h"

namespace tessera::output {

/// A run of `tessera mdrun` writes its checkpoints as .cpt, and speaks as GROMACS does.
struct MdrunOptions {
    int part = 1;  // counts the processes that have taken the run
    bool writes_final_structure = true;
    bool keeps_every_checkpoint = false;  // as NAME_stepN.cpt
};

struct RecorderOptions {
    Prefix prefix;
    bool h5md = false;
    std::string command_line;
    std::vector<std::string> notes;  // for the head of the log
    std::optional<MdrunOptions> mdrun;
};

/// Throws the InputError that lists why a run cannot go on in its files, and says what to do.
[[noreturn]] void refuse_to_resume(const std::string& what, const std::vector<std::string>& causes,
                                   const RecorderOptions& options);

/// Throws InputError, listing every cause, unless the deck and the outputs are the checkpoint's.
void check_resumable(const System& system, const Settings& settings, const RecorderOptions& options,
                     const Checkpoint& checkpoint);

/// Writes all of a run's files, in the background and in the order of the calls. A failure to write
/// is thrown by a later call. The system and the settings must outlive it.
class Recorder {
public:
    /// Backs up an earlier run's files, or rewinds them to `resumed`; but throws InputError first
    /// if that has other energy terms. `input` has the deck's positions and box.
    Recorder(const System& system, const Settings& settings,
             const std::vector<std::string>& energy_terms, const RecorderOptions& options,
             const Box& first_box, const State& input, const Checkpoint* resumed);

    /// Opens the log's account of this process.
    void begin(const Report& report);

    void add_frame(PendingState pending, std::vector<Vec3> forces);
    void add_last_positions(State state);  // to the TRR file, whatever the step
    void add_samples(std::vector<Sample> samples);
    void add_last_sample(Sample sample);
    void add_pull_rows(std::vector<PullRow> rows);
    void add_to_log(std::string text);
    void write_checkpoint(State state, std::optional<State> anchor);
    void write_summary(Report report);

    // These return when all is written.
    void wait();

    /// Closes the log's account. With a final state, the run is complete.
    Summary end(const Report& report, const std::string& verdict, State* final_state);

    /// Writes a structure that is not the run's result, and backs up an earlier one.
    void write_structure(const std::filesystem::path& path, State state);

private:
    Frame whole_frame(State& state) const;
    std::vector<OutputPosition> sync_outputs();
    void write_cpt(const Checkpoint& checkpoint) const;
    Summary summarise(const Report& report) const;

    const System& system_;
    const Settings& settings_;
    RecorderOptions options_;
    Box first_box_;
    Fingerprint fingerprint_;
    std::vector<Quantity> quantities_;
    Description logged_description_;
    WholeMolecules whole_molecules_;
    File log_;
    DhdlRecord dhdl_;
    EnergyRecord energies_;
    Trajectories trajectories_;
    PullFiles pull_files_;
    Background background_;  // last, so that it ends before what its tasks use
};

}  // namespace tessera::output
