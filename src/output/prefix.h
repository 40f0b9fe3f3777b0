#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include "output/file.h"

namespace tessera::output {

/// The names of a run's files.
class Prefix {
public:
    Prefix() = default;
    explicit Prefix(const std::filesystem::path& prefix) : text_(prefix) {}

    const std::string& text() const { return text_; }
    std::filesystem::path with(const std::string& suffix) const { return text_ + suffix; }

    std::filesystem::path checkpoint() const { return with(".checkpoint.h5"); }
    std::filesystem::path previous_checkpoint() const { return with(".previous.checkpoint.h5"); }
    std::filesystem::path final_structure() const { return with(".gro"); }
    std::filesystem::path summary() const { return with(".json"); }

private:
    std::string text_;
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
