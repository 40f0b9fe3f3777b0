#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tessera::gpu {

/// Compiled programs on disk. Any number of processes may share a folder. An entry that is
/// damaged, or cannot be read or written, only costs a compilation.
class KernelCache {
public:
    /// In `$XDG_CACHE_HOME/tessera/kernels`, or under `~/.cache`.
    KernelCache();
    explicit KernelCache(std::string folder) : folder_(std::move(folder)) {}

    /// The key is all that the binary depends on: compiler, device, options and source.
    std::optional<std::string> load(std::string_view key) const;
    void store(std::string_view key, std::string_view binary) const;

private:
    std::string path_of(std::string_view key) const;

    std::string folder_;  // empty for no cache
};

/// The user's folder for caches, or nothing if there is no home.
std::string user_cache_folder();

}  // namespace tessera::gpu
