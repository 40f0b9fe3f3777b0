#include "support/host.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>

#include "support/format.h"

namespace tessera {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// What follows the label in the first line that holds it.
std::optional<std::string> after_label(const char* path, std::string_view label) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        const std::size_t at = line.find(label);
        if (at != std::string::npos) return line.substr(at + label.size());
    }
    return {};
}

/// Reads a line such as "VmSize: 1024 kB".
double bytes_in(const char* path, std::string_view label, double otherwise = 0) {
    const std::optional<std::string> text = after_label(path, label);
    return text ? 1024 * std::atof(text->c_str()) : otherwise;
}

double left_under_ulimit(int resource, std::string_view label_of_use) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return no_limit;
    return static_cast<double>(limit.rlim_cur) - bytes_in("/proc/self/status", label_of_use);
}

/// The lowest limit of this process's control group and of those above it.
double group_limit(std::string_view hierarchy, const std::string& mount, const char* name) {
    const std::optional<std::string> own = after_label("/proc/self/cgroup", hierarchy);
    double lowest = no_limit;
    for (std::filesystem::path group = own.value_or("/");; group = group.parent_path()) {
        double limit = 0;
        if (std::ifstream(format("{}{}/{}", mount, group.string(), name)) >> limit)
            lowest = std::min(lowest, limit);
        if (!group.has_relative_path()) return lowest;
    }
}

}  // namespace

std::string host_name() {
    std::array<char, 256> name{};
    return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "an unnamed host";
}

double available_host_bytes() {
    const double swap = bytes_in("/proc/meminfo", "SwapFree:");
    const double of_group =
        std::min(group_limit("0::", "/sys/fs/cgroup", "memory.max"),
                 group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
    return std::max(0.0, std::min({bytes_in("/proc/meminfo", "MemAvailable:", no_limit) + swap,
                                   of_group - bytes_in("/proc/self/status", "RssAnon:") + swap,
                                   left_under_ulimit(RLIMIT_AS, "VmSize:"),
                                   left_under_ulimit(RLIMIT_DATA, "VmData:")}));
}

std::string memory_text(double bytes) {
    return bytes < 0x1p30 ? format("{:.1f} MiB", bytes / 0x1p20)
                          : format("{:.1f} GiB", bytes / 0x1p30);
}

}  // namespace tessera
