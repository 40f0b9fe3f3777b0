#include "gpu/kernel_cache.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "support/checksum.h"
#include "support/file.h"
#include "support/format.h"

// An entry is a line with the format's version and the binary's checksum, the whole key, and the
// binary. Loading compares the whole key, so keys whose file names collide only evict each other.
namespace tessera::gpu {
namespace {

namespace fs = std::filesystem;

std::string heading(std::string_view key, std::string_view binary) {
    return format("tessera kernel 2 {:08x}\n{}", checksum(binary), key);
}

}  // namespace

std::string user_cache_folder() {
    const char* cache = std::getenv("XDG_CACHE_HOME");
    if (cache != nullptr && *cache != '\0') return cache;
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? std::string(home) + "/.cache" : "";
}

KernelCache::KernelCache() : folder_(user_cache_folder()) {
    if (!folder_.empty()) folder_ += "/tessera/kernels";
}

std::string KernelCache::path_of(std::string_view key) const {
    return format("{}/{:08x}", folder_, checksum(key));
}

std::optional<std::string> KernelCache::load(std::string_view key) const {
    if (folder_.empty()) return std::nullopt;
    std::string entry;
    try {
        entry = File(path_of(key), File::Mode::read).read_all();
    } catch (const std::system_error&) {
        return std::nullopt;
    }
    const std::size_t start = heading(key, "").size();
    if (entry.size() <= start) return std::nullopt;
    std::string binary = entry.substr(start);
    if (!entry.starts_with(heading(key, binary))) return std::nullopt;
    std::error_code is_read_only;
    fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), is_read_only);
    return binary;
}

void KernelCache::store(std::string_view key, std::string_view binary) const {
    if (folder_.empty()) return;
    try {
        replace_shared_file(path_of(key), heading(key, binary).append(binary));
        keep_to_limit();
    } catch (const std::system_error&) {  // the next run compiles again
    }
}

void KernelCache::keep_to_limit() const {
    struct Entry {
        fs::file_time_type last_use;
        std::uintmax_t bytes;
        fs::path path;
    };
    std::vector<Entry> entries;
    for (const fs::directory_entry& file : fs::directory_iterator(folder_))
        entries.push_back({file.last_write_time(), file.file_size(), file.path()});
    std::ranges::sort(entries, std::greater{}, &Entry::last_use);
    std::uintmax_t bytes = 0;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
        if (bytes > limit_) fs::remove(entry.path);
    }
}

}  // namespace tessera::gpu
