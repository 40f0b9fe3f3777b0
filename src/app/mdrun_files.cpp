#include "app/mdrun_files.h"

#include <algorithm>
#include <vector>

#include "support/errors.h"
#include "support/format.h"

namespace tessera::app {
namespace {

namespace fs = std::filesystem;

struct FileFlag {
    std::string flag;
    std::string stem;                     // without -deffnm
    std::vector<std::string> extensions;  // the first is the default
    std::string help;
    std::string suffix;  // by which a Prefix knows an output
};

const std::vector<FileFlag> file_flags = {
    {"-s", "topol", {".tpr"}, "The run input, from gmx grompp"},
    {"-cpi", "state", {".cpt"}, "Go on from this checkpoint, if it exists"},
    {"-rerun",
     "rerun",
     {".xtc", ".trr", ".gro", ".g96", ".pdb", ".h5md"},
     "Take no steps, but evaluate these frames"},
    {"-plumed", "plumed", {".dat"}, "Bias or analyse the run with this PLUMED input"},
    {"-cpo", "state", {".cpt"}, "The checkpoint to write"},
    {"-o", "traj", {".trr"}, "The trajectory in full precision", ".trr"},
    {"-x", "traj_comp", {".xtc"}, "The compressed trajectory", ".xtc"},
    {"-c", "confout", {".gro", ".g96", ".pdb"}, "The final structure, also .g96 or .pdb", ".gro"},
    {"-e", "ener", {".edr"}, "The energies", ".edr"},
    {"-g", "md", {".log"}, "The log", ".log"},
    {"-dhdl", "dhdl", {".xvg"}, "dH/dl and the energies of other lambda states", ".xvg"},
    {"-px", "pullx", {".xvg"}, "The pull coordinates", "_pullx.xvg"},
    {"-pf", "pullf", {".xvg"}, "The pull forces", "_pullf.xvg"},
};

/// To a name with any other ending, GROMACS adds the default extension.
const std::vector<std::string> known_extensions = {".brk", ".cpt",  ".edr", ".ent", ".esp", ".g96",
                                                   ".gro", ".h5md", ".log", ".mdp", ".ndx", ".pdb",
                                                   ".tng", ".top",  ".tpr", ".trr", ".xtc", ".xvg"};

}  // namespace

void MdrunFiles::declare(Usage& usage) {
    usage.add({"-deffnm", &default_name_, "The name of every file, without its extension", "NAME"});
    for (const FileFlag& file : file_flags) {
        usage.add({file.flag, &given_[file.flag],
                   format("{} ({}{})", file.help, file.stem, file.extensions.front()), "[FILE]"});
    }
}

fs::path MdrunFiles::path_of(const std::string& flag) const {
    return folder_ / name_of(flag);
}

fs::path MdrunFiles::name_of(const std::string& flag) const {
    const FileFlag& file = *std::ranges::find(file_flags, flag, &FileFlag::flag);
    std::string name = given_.at(flag).value_or("");
    if (name.empty()) {
        name = default_name_.empty() ? file.stem : default_name_;
        if (!default_name_.empty() && file.suffix.starts_with('_')) return name + file.suffix;
    } else if (const std::string extension = fs::path(name).extension();
               std::ranges::count(file.extensions, extension) > 0) {
        return name;
    } else if (std::ranges::count(known_extensions, extension) > 0) {
        throw InputError(format("{} {}: Tessera has no {} format for this file; use {}", flag, name,
                                extension, file.extensions.front()));
    }
    for (const std::string& extension : file.extensions) {
        if (flag == "-rerun" && fs::exists(name + extension)) return name + extension;
    }
    return name + file.extensions.front();
}

output::Prefix MdrunFiles::outputs() const {
    const auto writable = [&](const std::string& flag) {
        fs::path path = path_of(flag);
        if (!fs::is_directory(fs::absolute(path).parent_path()))
            throw InputError(format("{} {}: there is no such folder", flag, path.string()));
        return path;
    };
    output::Prefix prefix(path_of("-g").replace_extension());
    for (const FileFlag& file : file_flags) {
        if (!file.suffix.empty()) prefix.rename(file.suffix, writable(file.flag));
    }
    prefix.rename_checkpoint(writable("-cpo"));
    return prefix;
}

output::Prefix with_mdrun_names(const fs::path& prefix) {
    output::Prefix names(prefix);
    for (const FileFlag& file : file_flags) {
        if (file.suffix.empty() || file.suffix == ".log") continue;
        names.rename(file.suffix, prefix.parent_path() / (file.stem + file.extensions.front()));
    }
    return names;
}

}  // namespace tessera::app
