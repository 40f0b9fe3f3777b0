#include "tuning/store.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

#include "gpu/kernel_cache.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/format.h"

namespace tessera::tuning {
namespace {

namespace fs = std::filesystem;

constexpr int version = 1;
constexpr std::size_t longest_file = 4096;

std::string heading(const std::string& key) {
    return format("tessera tuning {}\n{}\n", version, key);
}

std::string text_of(const std::string& key, const Tuning& tuning) {
    std::string text = heading(key);
    for (const Axis& axis : all_axes()) text += format("{} {}\n", axis.name, tuning.*axis.member);
    return text + format("checksum {:08x}\n", checksum(text));
}

/// Takes only what save() writes for values that are on offer.
std::optional<Tuning> parse(const std::string& key, const std::string& text) {
    if (!text.starts_with(heading(key))) return std::nullopt;
    std::istringstream lines(text.substr(heading(key).size()));
    Tuning tuning;
    for (const Axis& axis : all_axes()) {
        std::string name;
        int value = 0;
        lines >> name >> value;
        if (value != tuning.*axis.member && std::ranges::count(axis.values, value) == 0)
            return std::nullopt;
        tuning.*axis.member = value;
    }
    const bool has_one_interval = (tuning.prune_interval == 0) != (tuning.search_interval == 0);
    if (has_one_interval || text != text_of(key, tuning)) return std::nullopt;
    return tuning;
}

}  // namespace

std::string key_of(const gpu::DeviceInfo& device, const System& system, const Settings& settings) {
    const gpu::Capabilities& can = device.capabilities;
    const std::string mesh = settings.uses_mesh() ? "mesh" : "no mesh";
    return format(
        "device {}, {}, {}, driver {}, {} units, sub-groups of {}, teams of {}, float atomics {}\n"
        "system 2^{} atoms, {}, cut-off {:.1f} nm, time step {:g} ps, buffer tolerance {:g}",
        device.backend, device.platform, device.name, device.driver, can.compute_units,
        can.subgroup_size, can.team_size, can.float_atomics,
        std::ilogb(std::max(system.atom_count(), 1)), mesh, settings.longest_cutoff(),
        settings.time_step, settings.pair_list.drift_tolerance);
}

Store::Store() : folder_(gpu::user_cache_folder()) {
    if (!folder_.empty()) folder_ /= "tessera/tuning";
}

fs::path Store::path_of(const std::string& key) const {
    return folder_ / format("{:08x}.txt", checksum(key));
}

Stored Store::load(const std::string& key) const {
    const std::string path = path_of(key);
    std::ifstream file(path, std::ios::binary);
    if (folder_.empty() || !file) return {{}, "the defaults; `tessera tune` may find better"};
    std::string text(longest_file, '\0');
    text.resize(file.read(text.data(), longest_file).gcount());
    if (const auto tuning = parse(key, text))
        return {*tuning, format("{}, from {}", to_string(*tuning), path)};
    return {
        {},
        format("the defaults, since {} is damaged or of another version; run `tessera tune` again",
               path)};
}

fs::path Store::save(const std::string& key, const Tuning& tuning) const {
    if (folder_.empty())
        throw std::runtime_error("cannot store the tuning: set HOME or XDG_CACHE_HOME");
    replace_shared_file(path_of(key), text_of(key, tuning));
    return path_of(key);
}

}  // namespace tessera::tuning
