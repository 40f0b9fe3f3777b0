#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/state.h"
#include "output/fingerprint.h"
#include "output/output_position.h"
#include "output/prefix.h"
#include "output/statistics.h"
#include "support/errors.h"

namespace tessera::output {

/// A run as it stood before `state.step`: nothing of that step is in the outputs or the statistics.
/// docs/running.md gives the stored form.
struct Checkpoint {
    State state;
    std::optional<State> anchor;  // an earlier state that a deterministic resume replays from
    Box first_box;                // the PME grid follows from it
    Fingerprint fingerprint;
    Statistics statistics;
    std::vector<OutputPosition> outputs;
};

/// The file is not as it was written.
class DamagedCheckpoint : public InputError {
public:
    using InputError::InputError;
};

/// Writes a new file, syncs it and renames it. The one before it is kept.
void write_checkpoint(const Prefix& prefix, const Checkpoint& checkpoint);

/// Throws DamagedCheckpoint, or InputError for a later format.
Checkpoint read_checkpoint(const std::filesystem::path& path);

/// The bytes of such a file, for one that carries it. `name` is for errors.
std::string encode_checkpoint(const Checkpoint& checkpoint);
Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name);

bool is_finite(const State& state);

}  // namespace tessera::output
