#pragma once

#include <list>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/state.h"
#include "output/output_position.h"
#include "output/prefix.h"

namespace tessera::output {

/// PREFIX_pullx.xvg and PREFIX_pullf.xvg, with GROMACS's columns. The settings must outlive it.
class PullFiles {
public:
    /// Of the files that the settings ask for.
    static std::vector<std::string> suffixes(const Settings& settings);

    /// Goes on with files that exist, and with the unfinished averages that `saved` has.
    PullFiles(const Settings& settings, const Prefix& prefix, const ForceStates& saved);

    void append(const std::vector<PullRow>& rows);

    /// For a checkpoint.
    void save(ForceStates& states) const;
    std::vector<OutputPosition> output_positions() const;

private:
    struct Table {
        Table(const Prefix& prefix, const std::string& ending)
            : suffix(ending), file(prefix.with(ending), File::Mode::write) {}

        std::string suffix;
        File file;
        std::vector<double> sums;  // since the last line: the number of steps, and each column
    };

    const Settings& settings_;
    std::list<Table> tables_;
};

}  // namespace tessera::output
