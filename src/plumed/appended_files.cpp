#include "plumed/appended_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "output/file.h"
#include "output/output_position.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::plumed {
namespace {

namespace fs = std::filesystem;

/// For each file its length, its checksum, the length of its name, and the name's bytes.
constexpr const char* files_name = "plumed-files";

std::set<fs::path> files_open_for_writing() {
    std::set<fs::path> paths;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd")) {
        const int flags = fcntl(std::stoi(entry.path().filename()), F_GETFL);
        std::error_code has_closed;
        const fs::path path = fs::read_symlink(entry, has_closed);
        if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY && fs::is_regular_file(path, has_closed))
            paths.insert(path);
    }
    return paths;
}

/// A grid or a state is written anew each time, under the old name.
bool has_been_replaced(const File& file) {
    struct stat held {
    }, named{};
    return fstat(file.descriptor(), &held) != 0 || stat(file.path().c_str(), &named) != 0 ||
           held.st_ino != named.st_ino;
}

/// The suffix of each is its whole path.
std::vector<output::OutputPosition> positions_in(const ForceStates& saved) {
    std::vector<output::OutputPosition> positions;
    const auto found = saved.find(files_name);
    if (found == saved.end()) return positions;
    const std::vector<double>& numbers = found->second;
    for (std::size_t next = 0; next < numbers.size();) {
        output::OutputPosition& position = positions.emplace_back();
        position.length = static_cast<std::int64_t>(numbers.at(next++));
        position.tail_checksum = static_cast<std::uint32_t>(numbers.at(next++));
        for (auto letters = static_cast<int>(numbers.at(next++)); letters > 0; --letters)
            position.suffix += static_cast<char>(numbers.at(next++));
    }
    return positions;
}

}  // namespace

// PLUMED itself says so if it misses a file that it needs.
void AppendedFiles::rewind(const ForceStates& saved) {
    std::vector<output::OutputPosition> positions = positions_in(saved);
    std::erase_if(positions, [](const auto& position) { return !fs::exists(position.suffix); });
    for (const output::OutputPosition& position : positions) {
        const std::string obstacle = output::obstacle_to_rewinding(position.suffix, position);
        if (!obstacle.empty()) throw InputError("cannot resume PLUMED: " + obstacle);
    }
    for (const output::OutputPosition& position : positions) {
        File file(position.suffix, File::Mode::write);
        if (file.size() == position.length) continue;
        const fs::path rest = position.suffix + ".after-checkpoint";
        output::back_up(rest);
        replace_file(rest, file.read(position.length, file.size() - position.length));
        file.truncate(position.length);
    }
}

AppendedFiles::AppendedFiles(const std::function<void()>& start) {
    const std::set<fs::path> earlier = files_open_for_writing();
    start();
    for (const fs::path& path : files_open_for_writing()) {
        // A compressed file cannot be cut.
        if (earlier.contains(path) || path.extension() == ".gz") continue;
        first_lengths_.push_back(
            files_.emplace_back(fs::proximate(path), File::Mode::write).size());
    }
}

void AppendedFiles::save(ForceStates& states) const {
    std::vector<double>& numbers = states[files_name] = {};
    for (const File& file : files_) {
        if (has_been_replaced(file)) continue;
        const output::OutputPosition position = output::position_of(file);
        const std::string name = file.path();
        numbers.insert(numbers.end(), {static_cast<double>(position.length),
                                       static_cast<double>(position.tail_checksum),
                                       static_cast<double>(name.size())});
        numbers.insert(numbers.end(), name.begin(), name.end());
    }
}

void AppendedFiles::drop_new_rows() {
    for (std::size_t index = 0; index < files_.size(); ++index) {
        File& file = files_[index];
        const std::int64_t first = first_lengths_[index];
        if (first == 0 || file.size() < first || has_been_replaced(file)) continue;
        const std::string added = file.read(first, file.size() - first);
        std::size_t heading = 0;
        while (added.compare(heading, 2, "#!") == 0)
            heading = std::min(added.find('\n', heading), added.size() - 1) + 1;
        file.truncate(first + static_cast<std::int64_t>(heading));
    }
}

}  // namespace tessera::plumed
