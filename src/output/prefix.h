#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "output/file.h"

namespace tessera::output {

/// The names of a run's files.
class Prefix {
public:
    Prefix() = default;
    explicit Prefix(const std::filesystem::path& prefix) : text_(prefix) {}

    const std::string& text() const { return text_; }
    std::filesystem::path with(const std::string& suffix) const;

    /// Gives the file with this suffix a name of its own.
    void rename(const std::string& suffix, std::filesystem::path path) {
        names_[suffix] = std::move(path);
    }

    /// Names the checkpoint NAME.cpt, and the one before it NAME_prev.cpt.
    void rename_checkpoint(const std::filesystem::path& path);

    /// The same with .partNNNN before each suffix but the checkpoints'.
    Prefix of_part(int part) const;

    std::filesystem::path checkpoint() const { return with(".checkpoint.h5"); }
    std::filesystem::path previous_checkpoint() const { return with(".previous.checkpoint.h5"); }
    std::filesystem::path final_structure() const { return with(".gro"); }
    std::filesystem::path summary() const { return with(".json"); }

    /// The summary and every file that has been renamed: no other run may have any of them.
    std::vector<std::filesystem::path> paths_of_its_own() const;

private:
    std::string text_;
    std::map<std::string, std::filesystem::path> names_;  // by suffix
};

/// An exclusive lock on a run's output files. The system releases it when the process dies.
///
/// Some file systems keep their locks within one host. So the holder also rewrites the lock file
/// every few seconds, and a run on another host gives way if it sees the file change.
class PrefixLock {
public:
    /// Throws InputError if another run holds the lock, or if the folder cannot be written.
    explicit PrefixLock(const Prefix& prefix);
    ~PrefixLock();

private:
    std::unique_ptr<File> file_;
    std::jthread heartbeat_;
};

}  // namespace tessera::output
