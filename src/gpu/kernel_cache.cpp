#include "gpu/kernel_cache.h"

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/format.h"

// An entry is a line with the format's version and the binary's checksum, the whole key, and the
// binary.
namespace tessera::gpu {
namespace {

std::uint64_t fnv1a(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return hash;
}

std::string heading(std::string_view key, std::string_view binary) {
    return format("tessera kernel 1 {:016x}\n{}", fnv1a(binary), key);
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
    return format("{}/{:016x}", folder_, fnv1a(key));
}

std::optional<std::string> KernelCache::load(std::string_view key) const {
    if (folder_.empty()) return std::nullopt;
    std::ifstream file(path_of(key), std::ios::binary);
    std::string entry;
    for (char block[16384]; file.read(block, sizeof block) || file.gcount() > 0;) {
        entry.append(block, file.gcount());
    }
    const std::size_t start = heading(key, "").size();
    if (entry.size() <= start) return std::nullopt;
    std::string binary = entry.substr(start);
    if (!entry.starts_with(heading(key, binary))) return std::nullopt;
    return binary;
}

void KernelCache::store(std::string_view key, std::string_view binary) const {
    if (folder_.empty()) return;
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);

    // Readers see a whole entry or none, since renaming is atomic.
    const std::string path = path_of(key);
    std::string draft = path + ".XXXXXX";
    const int file = mkstemp(draft.data());
    if (file < 0) return;
    const std::string entry = heading(key, binary).append(binary);
    const bool written = write(file, entry.data(), entry.size()) == std::ssize(entry);
    if (close(file) != 0 || !written || std::rename(draft.c_str(), path.c_str()) != 0) {
        std::remove(draft.c_str());
    }
}

}  // namespace tessera::gpu
