#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "app/command.h"
#include "output/prefix.h"

namespace tessera::app {

/// The options of `mdrun` that name files, with GROMACS's defaults and extensions.
class MdrunFiles {
public:
    void declare(Usage& usage);

    /// From here on, names count from this folder.
    void enter(const std::filesystem::path& folder) { folder_ = folder; }
    const std::filesystem::path& folder() const { return folder_; }

    bool is_given(const std::string& flag) const { return given_.at(flag).has_value(); }

    /// Throws InputError for a format that Tessera does not have for this file.
    std::filesystem::path path_of(const std::string& flag) const;

    /// Every output. Those that GROMACS lacks, such as the summary, are named after the log.
    /// Throws InputError if a folder is missing.
    output::Prefix outputs() const;

private:
    std::filesystem::path name_of(const std::string& flag) const;

    std::filesystem::path folder_;
    std::string default_name_;
    std::map<std::string, std::optional<std::string>> given_;  // by flag
};

/// The outputs of an `mdrun` that named none of them, beside the log of this prefix.
output::Prefix with_mdrun_names(const std::filesystem::path& prefix);

}  // namespace tessera::app
