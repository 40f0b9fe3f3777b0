#pragma once

#include <filesystem>
#include <string>

#include "model/state.h"
#include "model/system.h"
#include "tuning/space.h"

namespace tessera::tuning {

/// What a tuning holds for: a device, its driver, and systems of about one size and kind.
std::string key_of(const gpu::DeviceInfo& device, const System& system, const Settings& settings);

struct Stored {
    Tuning tuning;       // the defaults, unless a sound file was found
    std::string remark;  // for the log
};

/// Tunings on disk, one small text file for each key. Any number of processes may share a folder.
class Store {
public:
    /// In `$XDG_CACHE_HOME/tessera/tuning`, or under `~/.cache`.
    Store();
    explicit Store(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// A file that is damaged, or of another version, only costs the tuning.
    Stored load(const std::string& key) const;

    /// Returns the path of the file. Throws if the file cannot be written.
    std::filesystem::path save(const std::string& key, const Tuning& tuning) const;

private:
    std::filesystem::path path_of(const std::string& key) const;

    std::filesystem::path folder_;  // empty without a home
};

}  // namespace tessera::tuning
