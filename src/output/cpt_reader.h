#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "output/checkpoint.h"
#include "output/md5.h"

namespace tessera::output {

/// A file of GROMACS's run, as it was at the checkpoint.
struct CptOutput {
    std::filesystem::path name;
    std::int64_t length = 0;
    std::int64_t digested_bytes = 0;  // the last of that length
    Md5 digest{};
};

/// What a .cpt says of its run, beside the state.
struct CptRun {
    bool is_own = false;  // Tessera wrote it
    int integrator = 0;   // GROMACS's number
    int part = 0;

    // The rest is for GROMACS's files alone.
    bool is_double = false;
    std::optional<double> lambda_state;
    bool velocities_lag = false;  // by half a step, although the integrator is md-vv
    std::vector<CptOutput> outputs;
    std::vector<Moments> since_frame;  // of each energy term, without minimum and maximum
    std::int64_t steps_since_frame = 0;
};

/// If GROMACS wrote the file, the checkpoint has only a state and a first box. That state has no
/// seed, and its bath_energy lacks energy_of_coupling_variables().
struct Cpt {
    CptRun run;
    Checkpoint checkpoint;
};

/// Reads the files of GROMACS 2018 to 2026, and Tessera's. Throws DamagedCheckpoint, or InputError
/// for another version or a method that Tessera lacks.
Cpt read_cpt(const std::filesystem::path& path);
Cpt decode_cpt(std::string_view bytes, const std::string& name);

}  // namespace tessera::output
