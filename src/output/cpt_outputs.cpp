#include "output/cpt_outputs.h"

#include <algorithm>
#include <array>

#include "output/dhdl_record.h"
#include "output/xdr.h"
#include "support/format.h"

namespace tessera::output {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t longest_digest = 1 << 20;

std::string obstacle_to_appending(const fs::path& path, const CptOutput& output) {
    if (!fs::is_regular_file(path))
        return format("{} is missing (GROMACS wrote {})", path.string(), output.name.string());
    if (output.digested_bytes < 0 ||
        output.digested_bytes > std::min(output.length, longest_digest) ||
        (output.digested_bytes == 0 && output.length > 0))
        return format("the checkpoint has no digest of {}", path.string());
    const File file(path, File::Mode::read);
    const bool is_same =
        file.size() >= output.length && md5_of(file.read(output.length - output.digested_bytes,
                                                         output.digested_bytes)) == output.digest;
    return is_same ? "" : format("{} has been changed, or belongs to another run", path.string());
}

/// Empty if the file has no header yet.
std::vector<std::string> columns_of_energy_file(const fs::path& path, std::int64_t length) try {
    const std::string head = File(path, File::Mode::read).read(0, std::min(length, longest_digest));
    XdrReader in(head);
    in.get_long();  // the magic number and the version
    std::vector<std::string> names;
    for (int unread = in.get_int(); unread > 0; --unread) {
        names.push_back(in.get_string());
        in.get_string();  // the unit
    }
    return names;
} catch (const XdrEnd&) {
    return {};
}

}  // namespace

std::vector<std::string> adopt_outputs(const CptRun& run, const Prefix& prefix,
                                       Checkpoint& checkpoint) {
    if (run.is_double) return {"its files are in double precision, and Tessera's in single"};
    constexpr std::array known = {".log", ".edr", ".xtc", ".trr"};
    std::vector<std::string> causes;
    Statistics& statistics = checkpoint.statistics;
    for (const CptOutput& output : run.outputs) {
        const std::string suffix = output.name.extension();
        const bool is_dhdl = output.name.filename() == prefix.with(DhdlRecord::suffix).filename();
        if (std::ranges::count(known, suffix) == 0 && !is_dhdl) {
            causes.push_back(format("Tessera cannot append to {}", output.name.string()));
            continue;
        }
        const fs::path path = prefix.with(suffix);
        if (std::string obstacle = obstacle_to_appending(path, output); !obstacle.empty()) {
            if (suffix != ".log") causes.push_back(std::move(obstacle));  // a log is begun anew
            continue;
        }
        checkpoint.outputs.push_back(position_at(File(path, File::Mode::read), output.length));
        if (suffix == ".edr") statistics.names = columns_of_energy_file(path, output.length);
    }
    if (causes.empty() && statistics.names.empty())
        causes.emplace_back("it has no energy file with a header");
    statistics.whole_run.resize(statistics.names.size());
    if (run.since_frame.size() == statistics.names.size()) {
        statistics.since_frame = run.since_frame;
        statistics.frame_step -= run.steps_since_frame;
    }
    statistics.since_frame.resize(statistics.names.size());
    return causes;
}

}  // namespace tessera::output
