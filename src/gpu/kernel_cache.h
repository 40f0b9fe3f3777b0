#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tessera::gpu {

/// Compiled programs on disk. Any number of processes may share a folder. An entry that is
/// damaged, or cannot be read or written, only costs a compilation. When the folder outgrows its
/// limit, the entries that have gone unused for longest are removed.
class KernelCache {
public:
    static constexpr std::uintmax_t usual_limit = 512 << 20;  // bytes

    /// In `$XDG_CACHE_HOME/tessera/kernels`, or under `~/.cache`.
    KernelCache();
    explicit KernelCache(std::string folder, std::uintmax_t limit = usual_limit)
        : folder_(std::move(folder)), limit_(limit) {}

    /// The key is all that the binary depends on: compiler, device, options and source.
    std::optional<std::string> load(std::string_view key) const;
    void store(std::string_view key, std::string_view binary) const;

private:
    std::string path_of(std::string_view key) const;
    void keep_to_limit() const;

    std::string folder_;  // empty for no cache
    std::uintmax_t limit_ = usual_limit;
};

/// The user's folder for caches, or nothing if there is no home.
std::string user_cache_folder();

}  // namespace tessera::gpu
